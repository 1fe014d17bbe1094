//! Small reports for tests.

use serde_json::{Value, json};
use sitegauge_core::report::{PageSummary, Record, Report};

/// A finding on the home page, with `more` laid over its fields.
pub fn finding(check: &str, status: &str, selector: &str, more: Value) -> Record {
    let mut record = json!({
        "check": check, "status": status, "page": "http://localhost/", "actual": "measured",
        "target": {"selector": selector, "label": "Label", "element": selector},
        "fingerprint": format!("{check}{selector}"),
    });
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(record).unwrap()
}

/// A complete report that visited the pages and ran the checks of these findings.
pub fn report_of(findings: impl IntoIterator<Item = Record>) -> Report {
    let mut report = Report::default();
    report.complete = true;
    report.findings = findings.into_iter().collect();
    for record in &report.findings {
        report.run.checks.push(record.check.clone());
        for url in std::iter::once(&record.page).chain(&record.also_on) {
            let mut page = PageSummary::default();
            page.url = url.clone();
            page.final_url = url.clone();
            report.pages.retain(|earlier| earlier.url != *url);
            report.pages.push(page);
        }
    }
    report.set_aside(|_| None);
    report
}
