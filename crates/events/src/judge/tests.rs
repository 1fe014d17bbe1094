use serde_json::json;
use sitegauge_core::Target;
use sitegauge_core::recording::{Cause, Content, Signal};

use super::*;

/// A page whose controls are clicked a second apart, from second 1 on, each causing these signals.
fn page(route: &str, controls: Vec<Vec<Content>>) -> Visited {
    let mut recording = Recording::default();
    for (index, contents) in controls.into_iter().enumerate() {
        let at = (index + 1) as f64 * 1000.0;
        recording.controls.push(Clicked { target: Target::new(format!("#c{index}"), ""), ..Clicked::default() });
        recording.causes.push((at, Cause::Control(index)));
        recording.signals.extend(contents.into_iter().map(|content| Signal { at, content }));
    }
    Visited { route: route.into(), recording }
}

fn track(fields: &str) -> Vec<Content> {
    let fields: Vec<&str> = fields.split('|').collect();
    vec![Content::Console(format!(
        "DEBUG: track {}",
        json!({"slide": fields[0], "type": fields[1], "name": fields[2]})
    ))]
}

fn request(path: &str, body: &str) -> Content {
    Content::Request { url: format!("https://example.com{path}").parse().unwrap(), body: body.into() }
}

fn report(pages: &[Visited]) -> EventReport {
    judge(pages, &Marker::default(), None)
}

#[test]
fn each_reason_applies_where_it_should() {
    use Reason::*;
    for (route, fields, expected) in [
        ("/", "index|button|cta", vec![]),
        ("/index.html", "home|button|tabs", vec![]),
        ("/about/team/", "team|button|cta", vec![]),
        ("/about/team/", "/about/team|button|cta", vec![]),
        ("/about/team/", "about|button|cta", vec![SlideMismatch]),
        ("/about/", "home|card|Item12", vec![GenericName, SlideMismatch]),
        ("/", "home|card|card", vec![NameEqualsType]),
        ("/", "home|card|undefined", vec![MissingField, GenericName]),
        ("/", "||", vec![MissingField]),
    ] {
        let found: Vec<_> =
            report(&[page(route, vec![track(fields)])]).ambiguous.into_iter().flat_map(|event| event.reasons).collect();
        assert_eq!(found, expected, "{fields} on {route}");
    }
}

#[test]
fn duplicates_take_distinct_controls_and_equal_parameters() {
    let push = |size: u32| vec![Content::DataLayer(json!({"event": "pick", "size": size}))];
    let automatic = || vec![Content::DataLayer(json!({"event": "gtm.click"})), request("/g/collect?en=click", "")];
    let count = |controls| report(&[page("/", controls)]).ambiguous.len();
    assert_eq!(count(vec![track("home|card|flip"), track("home|button|flip")]), 2);
    assert_eq!(count(vec![push(1), push(1)]), 1);
    assert_eq!(count(vec![push(1), push(2), automatic(), automatic()]), 0);
    let mut nested = page("/", vec![track("home|card|flip"), track("home|card|flip")]);
    nested.recording.controls[1].within = vec!["#c0".into()];
    assert!(report(&[nested]).ambiguous.is_empty());
    let mut sorted = page("/", vec![push(1), push(1)]);
    sorted.recording.controls[1].found_after = 1;
    assert!(report(std::slice::from_ref(&sorted)).ambiguous.is_empty());
    sorted.recording.controls[1].target.label = "Another".into();
    assert_eq!(report(&[sorted]).ambiguous.len(), 1);
}

#[test]
fn an_event_on_four_pages_of_five_is_global() {
    let pages = (0..5).map(|number| {
        let events =
            [(4, "button|help"), (3, "button|more"), (1, "nav-link|logo")].into_iter().filter(|event| number < event.0);
        page(&format!("/p{number}"), events.map(|event| track(&format!("p{number}|{}", event.1))).collect())
    });
    let expected =
        "slide,type,name\nGLOBAL,button,help\nGLOBAL,nav-link,logo\np0,button,more\np1,button,more\np2,button,more\n";
    assert_eq!(report(&pages.collect::<Vec<_>>()).to_csv(), expected);
}

#[test]
fn late_batches_go_to_the_controls_that_caused_them() {
    let late = vec![
        request("/g/collect?v=2", "en=called\nen=pushed"),
        request(
            "/e/",
            r#"[{"event": "stamped", "timestamp": "1970-01-01T00:00:03.010Z", "properties": {"token": "k"}}]"#,
        ),
    ];
    let pushes = [json!(["event", "called"]), json!({"event": "pushed"})].map(|entry| vec![Content::DataLayer(entry)]);
    let report = report(&[page("/", pushes.into_iter().chain([vec![], late]).collect())]);
    let fired = |event: &Event| format!("{} {} {}", event.kind, event.name, event.elements[0].target.selector);
    let expected = ["dataLayer pushed #c1", "ga4 called #c0", "ga4 pushed #c1", "posthog stamped #c2"];
    assert_eq!(report.events.iter().map(fired).collect::<Vec<_>>(), expected);
    assert_eq!((report.untracked.len(), report.fired_twice.len()), (1, 0));
}

#[test]
fn a_report_meets_its_own_csv_and_no_other() {
    let pages =
        [page("/", vec![track("home|nav-link|logo"), track("home|card|=1,\"2\""), track("home|button|button")])];
    let against = |csv: &str| judge(&pages, &Marker::default(), Some(&Plan::parse(csv).unwrap()));
    let csv = report(&pages).to_csv();
    assert!(csv.ends_with("home,card,\"'=1,\"\"2\"\"\"\n") && !against(&csv).has_failures());
    let plan = against("slide,type,name\nhome,nav-link,logo\nabout,card,gone").plan.unwrap();
    assert_eq!((plan.missing[0].name.as_str(), plan.missing.len(), plan.unplanned.len()), ("gone", 1, 1));
}

#[test]
fn markdown_keeps_a_name_as_text() {
    let markdown = report(&[page("/", vec![track("home|card|<b>a</b>\n[x](y)")])]).to_markdown();
    assert!(
        markdown.contains(r"&lt;b&gt;a&lt;/b&gt; \[x\](y)") && markdown.contains("## Errors\n\n_None_"),
        "{markdown}"
    );
}

fn push(name: &str) -> Content {
    Content::DataLayer(json!({"event": name}))
}

#[test]
fn each_change_of_route_sends_one_page_view() {
    let view = || push("virtual_page_view");
    let counts = |controls: Vec<Vec<Content>>| {
        let mut page = page("/", controls);
        for control in &mut page.recording.controls {
            control.led_to = "https://example.com/next".parse().ok();
        }
        report(&[page]).page_views.iter().map(|views| views.count).collect::<Vec<_>>()
    };
    let both = vec![Content::Route, view(), request("/api/event", r#"{"n": "pageview", "u": "/next", "d": "a"}"#)];
    assert_eq!(counts(vec![both, vec![Content::Route], vec![Content::Route, view(), view()]]), [0, 2]);
    assert!(counts(vec![vec![Content::Route, push("nav")]]).is_empty());
}

#[test]
fn a_planned_event_is_missing_only_if_the_run_got_as_far() {
    let twice = vec![push("refresh"), push("refresh")];
    let mut pages = [page("/", vec![vec![], vec![], twice, vec![push("café")], vec![request("/api/metrics", "?")]])];
    let controls = &mut pages[0].recording.controls;
    (controls[0].target.label, controls[1].target.label) = ("Show tips".into(), "Save".into());
    controls[1].obstacle = Some(sitegauge_core::recording::Obstacle::HeldWrite);
    let rows = ["/,tips_open,", "/,settings_stored,", "/far,look,", "/,refresh,", "/,cafe\u{301},size"];
    let csv = format!("type,slide,name,parameters\n{}", rows.map(|row| format!("dataLayer,{row}\n")).concat());
    let report = judge(&pages, &Marker::default(), Some(&Plan::parse(&csv).unwrap()));
    let names = |rows: &[crate::Planned]| rows.iter().map(|row| row.name.as_str()).collect::<Vec<_>>().join(" ");
    let plan = report.plan.as_ref().unwrap();
    assert_eq!(
        [&plan.missing, &plan.not_tested, &plan.faulty].map(|rows| names(rows)),
        ["tips_open", "settings_stored look", "cafe\u{301} refresh"]
    );
    assert_eq!((report.unreadable.len(), report.untracked.len()), (1, 2));
    assert!(!report.to_markdown().contains("Slide"));
}
