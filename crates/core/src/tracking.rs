//! Knows a tracker by its host, by a vendor's own endpoint, or by what it is sent.

mod body;

use url::Url;

pub use self::body::{json_in, text_of};
use crate::evidence::ResourceKind;
use crate::words;

/// Domains of analytics, advertising and session-recording services, one a line.
const HOSTS: &str = include_str!("trackers.txt");
/// Path endings that only these vendors use, and that sites also serve from their own host.
const VENDOR_PATHS: [&str; 9] = [
    "/g/collect",
    "/j/collect",
    "/mp/collect",
    "/matomo.php",
    "/piwik.php",
    "/cdn-cgi/rum",
    "/_vercel/insights/view",
    "/_vercel/insights/event",
    "/i/v0/e",
];
/// Parameters that together make a hit: Google Analytics, Matomo, Sentry and PostHog.
const VENDOR_PARAMETERS: [&[&str]; 4] = [&["v", "tid"], &["idsite", "rec"], &["sentry_key"], &["ver", "compression"]];
/// JSON fields that together make an event: Segment, Plausible twice, PostHog and Mixpanel, Amplitude and Umami.
const VENDOR_FIELDS: [&[&str]; 6] = [
    &["/type", "/anonymousId"],
    &["/n", "/u", "/d"],
    &["/name", "/url", "/domain", "/referrer"],
    &["/event", "/properties/distinct_id"],
    &["/api_key", "/events"],
    &["/type", "/payload/website"],
];
/// The field that names an event in a site's own format.
const EVENT_FIELDS: [&str; 5] = ["event", "events", "event_name", "eventName", "event_type"];
/// Endpoints, beyond those of [`is_tracker`], that sites also proxy on their own host.
const ENDPOINTS: [&str; 27] = [
    "/track/",
    "/engage/",
    "/2/httpapi",
    "/matomo.php",
    "/piwik.php",
    "/collect",
    "/api/event",
    "/v1/t",
    "/v1/p",
    "/v1/track",
    "/v1/page",
    "/beacon",
    "/telemetry",
    "/analytics/track",
    "/analytics/event",
    "/e/",
    "/s/",
    "/batch/",
    "/capture/",
    "/v1/b",
    "/v1/i",
    "/v1/g",
    "/v1/a",
    "/v1/s",
    "/v1/m",
    "/v1/batch",
    "/v1/identify",
];
/// What a client must load before it sends anything.
const CLIENT_FILES: [&str; 8] = [".js", ".mjs", ".css", ".js.gz", "/js", "/gtag/destination", "/settings", "/config"];

/// Whether this request would deliver analytics.
pub fn collects(method: &str, url: &Url) -> bool {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| url.path().ends_with(ending));
    // A site may have a page or an API of its own at such a short path.
    let carries_data = method != "GET" || url.query_pairs().any(|(name, _)| name == "data" || name == "idsite");
    (is_tracker(url) || (ends_with(&ENDPOINTS) && carries_data)) && !ends_with(&CLIENT_FILES)
}

/// Whether it is an Adobe Analytics hit, which goes to a host of each site's own.
pub fn is_adobe(url: &Url) -> bool {
    url.path().contains("/b/ss/")
}

/// Whether it is a call of Adobe's Web SDK. A site may choose the host, and another start of the path than `/ee`.
pub fn is_adobe_edge(url: &Url) -> bool {
    let Some((start, action)) = url.path().rsplit_once("/v1/") else { return false };
    let is_usual_start = start.split('/').any(|part| part == "ee");
    let names_datastream = url.query_pairs().any(|(name, _)| name == "configId");
    let sends_events = matches!(action, "interact" | "collect");
    (sends_events && (is_usual_start || names_datastream)) || (is_usual_start && names_datastream)
}

/// Whether the address belongs to analytics or advertising, whose faults are not the site's.
pub fn is_tracker(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let path = url.path().trim_end_matches('/');
    let under = |domain: &str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let has = |name: &&str| url.query_pairs().any(|pair| pair.0 == *name);
    HOSTS.lines().any(under)
        || VENDOR_PATHS.iter().any(|ending| path.ends_with(ending))
        || VENDOR_PARAMETERS.iter().any(|names| names.iter().all(has))
        || is_adobe(url)
        || is_adobe_edge(url)
}

/// Whether a request only reports what a visitor does.
///
/// A path such as `/api/analytics` may be the site's own data. It counts only when an event is sent there, or when the
/// answer cannot be read, as with a beacon or a pixel.
pub fn is_tracking(url: &Url, method: &str, kind: ResourceKind, body: &[u8]) -> bool {
    let json = json_in(&text_of(body)).unwrap_or_default();
    let event = json.get(0).or(json.pointer("/batch/0")).unwrap_or(&json);
    let is_vendors = VENDOR_FIELDS.iter().any(|fields| fields.iter().all(|field| event.pointer(field).is_some()));
    let is_one_way = match kind {
        ResourceKind::Other => method == "POST",
        ResourceKind::Image => url.query().is_some(),
        _ => EVENT_FIELDS.iter().any(|field| event.get(field).is_some()),
    };
    is_tracker(url) || is_vendors || (is_one_way && words::PING.is_in(url.path()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    #[test]
    fn a_tracker_is_known_by_its_host_or_its_payload() {
        use ResourceKind::{Fetch, Other, Script};
        for (address, method, kind, body, expected) in [
            ("https://www.google-analytics.com/analytics.js", "GET", Script, "", true),
            ("https://nothotjar.com/app.js", "GET", Script, "", false),
            ("/m?v=2&tid=G-1", "GET", Fetch, "", true),
            ("/s", "POST", Fetch, r#"{"batch": [{"type": "track", "anonymousId": "a"}]}"#, true),
            ("/api/track", "POST", Fetch, r#"{"event": "share"}"#, true),
            ("/analytics/event", "POST", Other, "", true),
            ("/b/ss/shop/1/JS-2.27.0/s1", "POST", Fetch, "", true),
            ("/ee/irl1/v1/interact?configId=a&requestId=b", "POST", Fetch, "{}", true),
            ("/ee/v1/privacy/set-consent?configId=a&requestId=b", "POST", Fetch, "{}", true),
            ("/data/v1/collect?configId=a&requestId=b", "POST", Other, "{}", true),
            ("/ee/v1/orders", "POST", Fetch, "{}", false),
            ("/api/v1/interact", "POST", Fetch, "{}", false),
            ("/api/v1/builds?configId=a&requestId=b", "POST", Fetch, "{}", false),
            ("/api/analytics", "GET", Fetch, "", false),
            ("/api/analytics", "POST", Fetch, r#"{"from": "2031-01-01"}"#, false),
            ("/api/bookings", "POST", Fetch, r#"{"event": "Seed swap"}"#, false),
        ] {
            let url = Url::parse("https://example.com").unwrap().join(address).unwrap();
            assert_eq!(is_tracking(&url, method, kind, body.as_bytes()), expected, "{address} {body}");
        }
    }

    #[test]
    fn a_payload_is_judged_inside_its_wrapping() {
        let url = Url::parse("https://example.com/ingest/e/").unwrap();
        let event = r#"{"api_key": "k", "batch": [{"event": "$autocapture", "properties": {"distinct_id": "1"}}]}"#;
        for (json, expected) in [(event, true), (r#"{"plot": 7}"#, false)] {
            let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            gzip.write_all(json.as_bytes()).unwrap();
            let mut form = url::form_urlencoded::Serializer::new(String::new());
            let form = form.append_pair("data", &BASE64_STANDARD.encode(json)).finish();
            for body in [gzip.finish().unwrap(), form.into_bytes()] {
                assert_eq!(is_tracking(&url, "POST", ResourceKind::Fetch, &body), expected, "{json}");
            }
        }
    }
}
