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
