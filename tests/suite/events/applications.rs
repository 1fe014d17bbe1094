//! Events behind consent, selects and routers, and from vendors' own clients.

use serde_json::json;

use super::{fired, labels, read};
use crate::support::{Site, cases, repository};

#[test]
fn extract_cases() {
    cases::run_group("extract");
}

#[test]
fn consent_by_a_link_is_followed_and_consent_that_is_held_is_doubted() {
    let button = "<button onclick=\"window.shopLayer?.at(0) && shopLayer.push({event: 'opened'})\">Open</button>";
    let banner = |control: &str| {
        format!("<div id=cookies style='position:fixed;inset:auto 0 0'>We use cookies. {control}</div>")
    };
    let script = "<script>if (document.cookie) { cookies.remove(); shopLayer = [{'gtm.start': 1}] }</script>";
    let page = |control| Site::page(&format!("{button}{}{script}", banner(control)));
    let agreed = json!({"status": 302, "location": "/", "headers": {"set-cookie": "consent=1"}});
    let site = Site::new(None, json!({"/": page("<a href=/agreed>Accept all</a>"), "/agreed": agreed}));
    assert_eq!(fired(&read(&site, &[])), ["opened=Open"]);

    let site =
        Site::new(None, json!({"/": page("<form method=post action=/agreed><button>Accept all</button></form>")}));
    assert!(read(&site, &[])["warnings"][0].as_str().unwrap().starts_with("tracking may still be off"));
    assert!(site.requests().iter().all(|request| request == "GET /"), "{:?}", site.requests());
}

#[test]
fn selects_are_changed_and_page_views_are_counted() {
    let site = Site::with_body(
        "<select aria-label=Pier onchange=\"dataLayer.push({event: 'pier'})\"><option>North<option>South</select>
         <a href=/none data-views=0>None</a> <a href=/one data-views=1>One</a> <a href=/two data-views=2>Two</a>
         <script>dataLayer = []; onclick = (event) => {
           if (event.defaultPrevented || !event.target.href) return
           event.preventDefault(); history.pushState(0, '', event.target.href)
           for (let sent = 0; sent < event.target.dataset.views; sent++) dataLayer.push({event: 'page_view'})
         }</script>",
    );
    let report = read(&site, &[]);
    assert_eq!(fired(&report), ["page_view=One+Two", "pier=Pier"]);
    let views = report["page_views"].as_array().unwrap().iter().map(|views| json!([views["to"], views["count"]]));
    assert_eq!(views.collect::<Vec<_>>(), [json!(["/none", 0]), json!(["/two", 2])]);
}

#[test]
fn the_clients_of_mixpanel_and_amplitude_are_read() {
    let client = |file: &str| {
        let source = std::fs::read_to_string(repository("tests/tools/node_modules").join(file)).unwrap();
        json!({"body": source, "headers": {"content-type": "text/javascript; charset=utf-8"}})
    };
    let page = Site::page(
        "<script src=/one.js></script><script src=/two.js></script>
         <script>mixpanel.init('token'); amplitude.init('0123456789abcdef0123456789abcdef', {fetchRemoteConfig: false, autocapture: false})</script>
         <button onclick=\"mixpanel.track('plot_kept', {plot: 4})\">Plot</button>
         <button onclick=\"amplitude.track('tool_chosen')\">Tool</button><button>Quiet</button>",
    );
    let (mixpanel, amplitude) =
        ("mixpanel-browser/dist/mixpanel.umd.js", "@amplitude/analytics-browser/lib/scripts/amplitude-min.js");
    let report =
        read(&Site::new(None, json!({"/": page, "/one.js": client(mixpanel), "/two.js": client(amplitude)})), &[]);
    assert_eq!(fired(&report), ["tool_chosen=Tool", "plot_kept=Plot"]);
    assert_eq!(labels(&report["untracked"]), ["Quiet"]);
}
