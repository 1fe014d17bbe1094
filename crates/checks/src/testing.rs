//! Evidence made from markup, for tests that need no browser.

use sitegauge_core::evidence::{Activity, Load, View};
use sitegauge_core::{Check, Evidence, Part, Status, Viewport};

/// A page that loaded at `https://example.com/` with this markup and did nothing.
pub fn page(html: &str) -> Evidence {
    let url: url::Url = "https://example.com/".parse().unwrap();
    let mut evidence = Evidence::new(url.clone());
    let snapshot = sitegauge_engine_http::parse_html(html, &url).unwrap();
    evidence.views = Part::of(vec![View::new(Viewport::desktop(), snapshot)]);
    evidence.load = Part::of(Load::answered(url, 200));
    evidence.activity = Part::of(Activity::default());
    evidence
}

pub fn statuses(check: &dyn Check, evidence: &Evidence) -> Vec<Status> {
    sitegauge_core::report::judge(check, evidence).iter().map(|record| record.status).collect()
}

/// A page with one control of this kind, whose click came to this.
pub fn clicked(kind: &str, click: serde_json::Value) -> Evidence {
    let mut evidence = page("<h1>Allotments</h1><p>Sixty plots by the river.</p>");
    let control = serde_json::json!({
    "kind": kind, "target": {"selector": "#it", "label": "Hours"}, "viewport": Viewport::desktop(), "promise": "",
    "path": [], "markup": {}, "plays": false, "outcome": {"operated": click},
    });
    evidence.controls = Part::of(serde_json::from_value(serde_json::json!({"controls": [control]})).unwrap());
    evidence
}
