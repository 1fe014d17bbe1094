//! Events in `dataLayer` pushes and in the requests of analytics vendors.

mod queries;
mod xdm;

use serde_json::{Map, Value, json};
use sitegauge_core::text::has_phrase;
use sitegauge_core::tracking::{collects, is_adobe_edge, json_in, text_of};
use url::{Url, form_urlencoded};

use crate::event::Fired;

pub(crate) const GA4: &str = "ga4";
/// Parameters that a GA4 hit carries under a name of its own. The items are `pr1`, `pr2` and so on.
pub(crate) const GA4_FIELDS: [(&str, &str); 14] = [
    ("currency", "cu"),
    ("items", "pr1"),
    ("page_location", "dl"),
    ("page_referrer", "dr"),
    ("page_title", "dt"),
    ("language", "ul"),
    ("screen_resolution", "sr"),
    ("user_id", "uid"),
    ("campaign_content", "cc"),
    ("campaign_id", "ci"),
    ("campaign_medium", "cm"),
    ("campaign_name", "cn"),
    ("campaign_source", "cs"),
    ("campaign_term", "ck"),
];
const TRACKING_WORDS: [&str; 8] =
    ["track", "tracking", "analytics", "beacon", "pixel", "metrics", "telemetry", "collect"];
const GA4_AUTOMATIC: [&str; 13] = [
    "click",
    "page_view",
    "scroll",
    "user_engagement",
    "session_start",
    "first_visit",
    "file_download",
    "form_start",
    "form_submit",
    "view_search_results",
    "video_start",
    "video_progress",
    "video_complete",
];
const PLAUSIBLE_AUTOMATIC: [&str; 5] =
    ["pageview", "engagement", "Outbound Link: Click", "File Download", "Form: Submission"];

/// Whether a request that was held is likely to be some analytics client's.
pub(crate) fn looks_like_tracking(url: &Url) -> bool {
    collects("POST", url) || has_phrase(url.path(), &TRACKING_WORDS)
}

/// The event in one `dataLayer.push`. A call of `gtag` arrives as a list; a push without `event` only sets data.
pub(crate) fn pushed(entry: &Value) -> Option<Fired> {
    let is_own = |key: &str| !["event", "eventTimeout", "event_timeout"].contains(&key) && !key.starts_with("gtm.");
    if entry[0] == "event" {
        return Some(ga4(&entry[1], parameters(&entry[2], is_own), entry));
    }
    let event = Fired::of_vendor("dataLayer", entry.get("event")?, parameters(entry, is_own), entry);
    Some(Fired { automatic: event.name.starts_with("gtm."), ..event })
}

/// The events in one request, which is known by its shape, since sites proxy these under any address.
pub(crate) fn sent(url: &Url, body: &[u8]) -> Vec<Fired> {
    let text = text_of(body);
    let Some(json) = json_in(&text).or_else(|| json_in(url.query()?)) else {
        let hit = queries::fields(url.query().unwrap_or_default(), &text);
        return queries::matomo(&hit)
            .or_else(|| queries::adobe(url, &hit))
            .map_or_else(|| ga4_hits(url, &text), |event| vec![event]);
    };
    if is_adobe_edge(url) {
        return json["events"].as_array().into_iter().flatten().filter_map(xdm::event).collect();
    }
    if let Some(requests) = json["requests"].as_array() {
        let hits =
            requests.iter().filter_map(Value::as_str).map(|query| queries::fields(query.trim_start_matches('?'), ""));
        return hits.filter_map(|hit| queries::matomo(&hit)).collect();
    }
    if let Some(events) = json["events"].as_array().filter(|_| json.get("api_key").is_some()) {
        return events.iter().filter_map(amplitude).collect();
    }
    if url.path().ends_with("/mp/collect") {
        let events = json["events"].as_array().into_iter().flatten();
        return events.map(|event| ga4(&event["name"], parameters(&event["params"], |_| true), event)).collect();
    }
    let batch = json["batch"].as_array().or(json.as_array()).map_or(std::slice::from_ref(&json), Vec::as_slice);
    batch
        .iter()
        .filter_map(|item| {
            segment(item).or_else(|| mixpanel(url, item)).or_else(|| posthog(item, &json)).or_else(|| plausible(item))
        })
        .collect()
}

/// A hit's query holds what its events share, and each line of its body is one event.
fn ga4_hits(url: &Url, body: &str) -> Vec<Fired> {
    let lines = body.lines().filter(|line| !line.is_empty()).chain(body.trim().is_empty().then_some(""));
    let hits = lines.filter_map(|line| {
        let pairs = url.query_pairs().chain(form_urlencoded::parse(line.as_bytes()));
        let hit: Value = pairs.map(|(key, value)| (key.into_owned(), value.into_owned())).collect();
        let is_ga4 = url.path().ends_with("/g/collect") || (hit["v"] == "2" && hit.get("tid").is_some());
        let is_own = |key: &str| {
            key == "cu"
                || key.starts_with("ep.")
                || key.starts_with("epn.")
                || (key.starts_with("pr") && key.ends_with(char::is_numeric))
        };
        Some(ga4(hit.get("en").filter(|_| is_ga4)?, parameters(&hit, is_own), &hit))
    });
    hits.collect()
}

fn ga4(name: &Value, parameters: Value, payload: &Value) -> Fired {
    let event = Fired::of_vendor(GA4, name, parameters, payload);
    Fired { automatic: GA4_AUTOMATIC.contains(&event.name.as_str()), ..event }
}

fn segment(item: &Value) -> Option<Fired> {
    ["anonymousId", "userId", "messageId", "writeKey"].iter().find_map(|key| item.get(key))?;
    let name = match item["type"].as_str().unwrap_or("track") {
        "track" => item.get("event").or(item.get("type").map(|_| &Value::Null))?,
        "page" | "screen" => &item["type"],
        _ => return None,
    };
    let event = Fired::of_vendor("segment", name, parameters(&item["properties"], |_| true), item);
    Some(Fired { automatic: name == &item["type"], stamp: stamp(item), ..event })
}

fn mixpanel(url: &Url, item: &Value) -> Option<Fired> {
    let properties = &item["properties"];
    let is_at_its_path = url.path().trim_end_matches('/').ends_with("/track");
    properties.get("mp_lib").or(properties.get("token").filter(|_| is_at_its_path))?;
    let is_own = |key: &str| {
        !key.starts_with('$') && !key.starts_with("mp_") && !["token", "distinct_id", "time"].contains(&key)
    };
    let event = Fired::of_vendor("mixpanel", item.get("event")?, parameters(properties, is_own), item);
    // A time in whole seconds cannot tell two clicks apart.
    let stamp = properties["time"].as_f64().filter(|time| time.fract() != 0.0).map(|time| (time * 1000.0).round());
    Some(Fired { automatic: event.name.starts_with('$'), stamp, ..event })
}

fn amplitude(item: &Value) -> Option<Fired> {
    let event =
        Fired::of_vendor("amplitude", item.get("event_type")?, parameters(&item["event_properties"], |_| true), item);
    let automatic = ["$", "[Amplitude]", "session_"].iter().any(|start| event.name.starts_with(start));
    Some(Fired { automatic, stamp: item["time"].as_f64(), ..event })
}

fn posthog(item: &Value, envelope: &Value) -> Option<Fired> {
    let properties = &item["properties"];
    let marks = [&properties["distinct_id"], &properties["token"], &item["distinct_id"], &envelope["api_key"]];
    marks.iter().find(|mark| !mark.is_null())?;
    let is_own = |key: &str| !key.starts_with('$') && !["token", "distinct_id"].contains(&key);
    let event = Fired::of_vendor("posthog", item.get("event")?, parameters(properties, is_own), item);
    let stamp = stamp(item).or_else(|| Some(properties["$time"].as_f64()? * 1000.0));
    Some(Fired { automatic: event.name.starts_with('$'), stamp, ..event }).filter(|event| event.name != "$snapshot")
}

fn plausible(item: &Value) -> Option<Fired> {
    let either = |short: &str, long: &str| item.get(short).or(item.get(long));
    either("d", "domain").and(either("u", "url"))?;
    // Older scripts send the properties as JSON inside the JSON.
    let given = either("p", "props").unwrap_or(&Value::Null);
    let nested = given.as_str().and_then(|text| serde_json::from_str(text).ok());
    let event = Fired::of_vendor(
        "plausible",
        either("n", "name")?,
        parameters(nested.as_ref().unwrap_or(given), |_| true),
        item,
    );
    Some(Fired { automatic: PLAUSIBLE_AUTOMATIC.contains(&event.name.as_str()), ..event })
}

fn parameters(object: &Value, keep: impl Fn(&str) -> bool) -> Value {
    let kept = object.as_object().into_iter().flatten().filter(|entry| keep(entry.0));
    json!(kept.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>())
}

fn stamp(item: &Value) -> Option<f64> {
    Some(item["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond() as f64)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    fn names(path: &str, body: &[u8]) -> String {
        let events = sent(&format!("https://example.com{path}").parse().unwrap(), body);
        let names = events
            .iter()
            .map(|event| format!("{}:{}{}", event.kind, event.name, if event.automatic { "*" } else { "" }));
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn reads_single_and_batched_requests() {
        for (path, body, expected) in [
            ("/g/collect?v=2&tid=G-1&en=a+b", "", "ga4:a b"),
            ("/metrics?v=2&tid=G-1", "en=page_view\r\nen=b&ep.x=1", "ga4:page_view* ga4:b"),
            ("/mp/collect", r#"{"events": [{"name": "a"}]}"#, "ga4:a"),
            ("/v1/t", r#"{"type": "track", "event": "a", "anonymousId": "1"}"#, "segment:a"),
            (
                "/v1/b",
                r#"{"batch": [{"type": "page", "messageId": "1"}, {"type": "identify", "messageId": "2"}]}"#,
                "segment:page*",
            ),
            ("/api/event", r#"{"n": "a", "u": "https://example.com", "d": "example.com", "p": "{}"}"#, "plausible:a"),
            ("/batch/", r#"{"api_key": "k", "batch": [{"event": "$autocapture"}]}"#, "posthog:$autocapture*"),
            ("/api/orders?en=1", r#"{"event": "a", "name": "b", "userName": "c"}"#, ""),
            ("/api/orders?en=1", "", ""),
            ("/track/", r#"data=[{"event": "a", "properties": {"token": "k"}}]"#, "mixpanel:a"),
            (
                "/2/httpapi",
                r#"{"api_key": "k", "events": [{"event_type": "a"}, {"event_type": "$identify"}]}"#,
                "amplitude:a amplitude:$identify*",
            ),
            ("/matomo.php?idsite=1&rec=1&e_c=b&e_a=a", "", "matomo:a"),
            ("/matomo.php", r#"{"requests": ["?idsite=1&action_name=Home", "?idsite=1&ping=1"]}"#, "matomo:page_view*"),
            ("/b/ss/shop/1/JS-2.27.0/s1", "pe=lnk_o&pev2=a", "adobe:a"),
            ("/b/ss/shop/1/JS-2.27.0/s1?pageName=Home", "", "adobe:page_view*"),
        ] {
            assert_eq!(names(path, body.as_bytes()), expected, "{path}");
        }
    }

    #[test]
    fn a_ga4_hit_carries_some_parameters_under_short_names() {
        let carried = |query: &str| {
            let events = sent(&format!("https://example.com/g/collect?en=a&{query}").parse().unwrap(), b"");
            ["currency", "items", "value", "page_title"].map(|name| events[0].carries(name))
        };
        assert_eq!(carried("cu=GBP&pr1=idspade~qt1&epn.value=24&dt=Tools"), [true; 4]);
        assert_eq!(carried("cu=undefined&ep.item_list_name=Tools&dt="), [false; 4]);
        assert!(!pushed(&json!({"event": "a", "cu": "GBP"})).unwrap().carries("currency"));
    }

    #[test]
    fn reads_adobes_web_sdk() {
        let link = json!({"webInteraction": {"name": "rules"}});
        let variables = json!({"analytics": {"customDimensions": {"eVars": {"eVar3": "a"}, "props": {"prop4": "b"}}}});
        let body = json!({"events": [
            {"xdm": {"eventType": "web.webinteraction.linkClicks", "web": link, "_experience": variables, "_shop": {"plot": 7}}},
            {"xdm": {"eventType": "web.webpagedetails.pageViews", "web": link}},
            {"xdm": {"eventType": "commerce.purchases", "web": {"webPageDetails": {"URL": "/"}}}},
            {"xdm": {"eventType": "decisioning.propositionFetch"}},
            {"data": {"__adobe": {"analytics": {"linkName": "map", "eVar1": "c", "events": "event2"}}}},
            {"data": {"__adobe": {"analytics": {"pageName": "Home"}}}},
            {"query": {}},
        ]});
        let path = "/ee/v1/interact?configId=a";
        assert_eq!(
            names(path, body.to_string().as_bytes()),
            "adobe:rules adobe:page_view* adobe:commerce.purchases adobe:decisioning.propositionFetch* adobe:map adobe:page_view*"
        );
        let events = sent(&format!("https://example.com{path}").parse().unwrap(), body.to_string().as_bytes());
        assert_eq!(events[0].parameters, Some(json!({"v3": "a", "c4": "b", "_shop": {"plot": 7}})));
        assert_eq!(events[4].parameters, Some(json!({"v1": "c", "events": "event2"})));
    }

    #[test]
    fn reads_each_wrapping_of_posthog() {
        let json = br#"[{"event": "a>>>", "properties": {"token": "k"}}]"#;
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(json).unwrap();
        let base64 = BASE64_STANDARD.encode(json);
        let form = form_urlencoded::Serializer::new(String::new()).append_pair("data", &base64).finish();
        for body in [json.to_vec(), gzip.finish().unwrap(), base64.into(), form.into()] {
            assert_eq!(names("/e/", &body), "posthog:a>>>");
        }
    }

    #[test]
    fn clients_load_and_their_hits_do_not_leave() {
        let holds = |url: &str| collects("POST", &url.parse().unwrap());
        assert!(!collects("GET", &"http://localhost/api/batch/".parse().unwrap()));
        assert!(
            holds("https://region1.google-analytics.com/g/collect?v=2") && holds("https://example.com/ingest/e/?ip=0")
        );
        assert!(!holds("https://www.googletagmanager.com/gtag/js?id=G-1") && !holds("https://example.com/api/items"));
    }
}
