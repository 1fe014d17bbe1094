//! The report as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sitegauge_core::report::{Record, Report};
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{CheckInfo, Source, Status};
use url::Url;

use crate::log;
use crate::wording::{self, line};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub shows no more results of one run than this.
const MOST_RESULTS: usize = 5000;

/// Failures are errors and warnings are warnings. What was set aside is left out, since GitHub ignores `suppressions`.
pub fn sarif(report: &Report, checks: &[CheckInfo]) -> String {
    let mut flagged: Vec<_> = report.problems().into_iter().flat_map(|problem| problem.findings).collect();
    let too_many = (flagged.len() > MOST_RESULTS)
        .then(|| format!("only the first {MOST_RESULTS} of {} findings, in fix order, are listed", flagged.len()));
    flagged.truncate(MOST_RESULTS);
    let ids: BTreeSet<&str> = flagged.iter().map(|record| &*record.check).collect();
    let rules: Vec<_> = ids.iter().map(|id| rule(id, checks.iter().find(|info| info.id == *id))).collect();
    let results = flagged.iter().map(|record| result(record, &report.run.root));
    let notes = report.warnings.iter().chain(&too_many);
    let notes = notes.map(|note| json!({"level": "warning", "message": message(&line(note, 1000))}));
    log::json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sitegauge", "version": report.run.version, "rules": rules}},
            "invocations": [{
                "executionSuccessful": report.complete,
                "toolExecutionNotifications": notes.collect::<Vec<_>>(),
            }],
            "results": results.collect::<Vec<_>>(),
        }],
    }))
}

fn rule(id: &str, info: Option<&CheckInfo>) -> Value {
    let Some(info) = info else { return json!({"id": id}) };
    let family = id.split('.').next().unwrap_or(id).to_owned();
    let tags: BTreeSet<_> = info.wcag.iter().map(|criterion| format!("wcag-{criterion}")).chain([family]).collect();
    let help = format!("{}\n\n{}", info.documentation.trim(), info.fix);
    json!({
        "id": id,
        "shortDescription": {"text": id},
        "fullDescription": {"text": info.summary()},
        "help": {"text": help, "markdown": help},
        "properties": {"tags": tags},
    })
}

fn result(record: &Record, root: &str) -> Value {
    // Only a file of the repository can be annotated, so a served address comes last.
    let mut sources = record.source.iter().chain(&record.written_at);
    let page = Source::new(&record.page, 1);
    let source = sources.find(|source| !source.file.contains("://")).or(record.source.as_ref()).unwrap_or(&page);
    let mut region = json!({"startLine": source.line.max(1)});
    if let Some(column) = source.column {
        region["startColumn"] = column.into();
    }
    let uri = relative_uri(root, &source.file);
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}});
    if let Some(selector) = wording::selector(record) {
        location["logicalLocations"] = json!([{"kind": "element", "fullyQualifiedName": selector}]);
    }
    let mut fingerprints = json!({"sitegauge/v1": record.fingerprint});
    // GitHub follows an alert from commit to commit by this key alone. Its upload works the key out for a file of the
    // repository, and warns of any other value there.
    if source.file.contains("://") {
        fingerprints["primaryLocationLineHash"] = format!("{}:1", record.fingerprint).into();
    }
    json!({
        "ruleId": record.check,
        "level": if record.status == Status::Fail { "error" } else { "warning" },
        "message": message(&wording::description(record)),
        "locations": [location],
        "partialFingerprints": fingerprints,
        "properties": {"page": record.page, "viewports": record.viewports, "severity": record.severity},
    })
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))})
}

/// Code scanning takes only paths, so an address becomes the file that a static site would serve for it.
fn relative_uri(root: &str, place: &str) -> String {
    let path = match Url::parse(place).ok().filter(Url::has_host) {
        Some(url) => {
            let host = url.host_str().filter(|_| !sitegauge_core::site::is_loopback(&url)).unwrap_or_default();
            let index = if url.path().ends_with('/') { "index.html" } else { "" };
            format!("{host}{}{index}", percent_decoded(url.path()))
        }
        None => place.replace('\\', "/"),
    };
    let path = format!("{root}/{}", path.trim_start_matches('/'));
    utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{finding, report_of};

    #[test]
    fn results_are_what_github_takes() {
        let served = json!({"source": {"file": "http://cdn.example/a.css", "line": 1}, "written_at": {"file": "a.html", "line": 7}});
        let warnings = (0..MOST_RESULTS).map(|n| finding("a.a", "warn", &format!("#w{n}"), json!({})));
        let failures = [finding("a.b", "fail", "#known", json!({})), finding("a.b", "fail", "#new", served)];
        let mut report = report_of(warnings.chain(failures));
        report.run.root = "web".into();
        report.set_aside(|record| record.fingerprint.ends_with("#known").then(String::new));
        let sarif: Value = serde_json::from_str(&sarif(&report, &[])).unwrap();
        let results = sarif["runs"][0]["results"].as_array().unwrap();
        assert_eq!((results.len(), &results[1]["level"]), (MOST_RESULTS, &json!("warning")));
        let expected = json!({"artifactLocation": {"uri": "web/a.html"}, "region": {"startLine": 7}});
        assert_eq!(results[0]["locations"][0]["physicalLocation"], expected);
        assert_eq!(results[0]["partialFingerprints"], json!({"sitegauge/v1": "a.b#new"}));
        let without_file = &results[1]["partialFingerprints"];
        assert_eq!(
            without_file["primaryLocationLineHash"],
            format!("{}:1", without_file["sitegauge/v1"].as_str().unwrap())
        );
    }

    #[test]
    fn every_place_becomes_a_relative_uri() {
        assert_eq!(relative_uri("", "http://127.0.0.1:4100/docs/?q=[1]"), "docs/index.html");
        assert_eq!(relative_uri("", "https://shop.example/a|b%20c"), "shop.example/a%7Cb%20c");
        assert_eq!(relative_uri("apps/shop", "css\\main site.css"), "apps/shop/css/main%20site.css");
    }

    #[test]
    fn a_message_holds_no_link_or_placeholder() {
        assert_eq!(message("[win](1) {0}")["text"], "\\[win\\](1) {{0}}");
    }
}
