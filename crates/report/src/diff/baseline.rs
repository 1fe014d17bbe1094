//! A baseline that is fit to commit: small, sorted, and the same for two runs that found the same.

use serde_json::{Value, json};
use sitegauge_core::report::{Record, Report};
use sitegauge_core::site::is_loopback;
use url::{Position, Url};

/// What matching a finding takes, and what a reviewer needs to know it by.
const FIELDS: [&str; 12] = [
    "check",
    "status",
    "page",
    "also_on",
    "viewports",
    "via",
    "scheme",
    "target",
    "actual",
    "cause",
    "act",
    "fingerprint",
];
/// What differs between two runs of one build.
const OF_THE_RUN_ALONE: [&str; 5] = ["id", "started", "duration_ms", "targets", "changed_since"];

/// A report's failures and warnings as a JSON report of their own, one to a line. It reads back as any report does.
pub fn baseline_file(report: &Report) -> String {
    let mut run = json!(report.run);
    run.as_object_mut().into_iter().for_each(|run| run.retain(|name, _| !OF_THE_RUN_ALONE.contains(&name.as_str())));
    let pages = report.pages.iter().map(|page| json!({"url": page.url}));
    let findings = report.findings.iter().filter(|record| record.status.is_flagged()).map(slim);
    format!(
        "{{\n\"schema\": {},\n\"engine\": {},\n\"complete\": {},\n\"run\": {run},\n\"counts\": {{}},\n\"pages\": [\n{}\n],\n\"findings\": [\n{}\n]\n}}\n",
        report.schema,
        json!(report.engine),
        report.complete,
        lines(pages, report),
        lines(findings, report),
    )
}

fn slim(record: &Record) -> Value {
    let mut record = record.clone();
    record.target.iter_mut().for_each(|target| target.rect = None);
    // A crawl lists a repeated fault under whichever page came first, and pairing takes any of them.
    record.also_on.sort();
    let mut slim = json!(record);
    slim.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| FIELDS.contains(&name.as_str())));
    slim
}

/// A folder is served on another port each time, so local addresses lose theirs.
fn lines(items: impl Iterator<Item = Value>, report: &Report) -> String {
    let local = report.pages.iter().filter_map(|page| Url::parse(&page.url).ok()).filter(is_loopback);
    let origins: std::collections::BTreeSet<_> =
        local.map(|url| format!("{}/", &url[..Position::BeforePath])).collect();
    let line =
        |item: Value| origins.iter().fold(item.to_string(), |line, origin| line.replace(origin, "http://localhost/"));
    let mut lines: Vec<_> = items.map(line).collect();
    lines.sort();
    lines.join(",\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::apply_baseline;
    use crate::testing::{finding, report_of};

    #[test]
    fn two_runs_give_one_file_which_excuses_what_they_found() {
        let run = |port: u16, order: [&str; 3]| {
            let page = json!({"page": format!("http://127.0.0.1:{port}/"), "fix": "Advice"});
            let mut report =
                report_of(order.map(|id| finding("a.b", if id == "#c" { "pass" } else { "fail" }, id, page.clone())));
            report.run.id = port.to_string();
            report
        };
        let file = baseline_file(&run(4001, ["#a", "#b", "#c"]));
        let mut later = run(4002, ["#c", "#b", "#a"]);
        assert_eq!(file, baseline_file(&later));
        assert!(!file.contains("#c") && !file.contains("Advice"), "{file}");
        apply_baseline(&mut later, &serde_json::from_str(&file).unwrap());
        assert_eq!((later.counts.fail, later.counts.ignored, later.warnings.len()), (0, 2, 0));
    }
}
