//! The report as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sitegauge_core::report::{Record, Report};
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{CheckInfo, Status};
use url::Url;

use crate::log;
use crate::wording::{self, line};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Failures are errors, warnings are warnings, and what was set aside is suppressed.
pub fn sarif(report: &Report, checks: &[CheckInfo]) -> String {
    let flagged: Vec<_> = log::entries(report).filter(|entry| entry.1.status.is_flagged()).collect();
    let ids: BTreeSet<&str> = flagged.iter().map(|entry| &*entry.1.check).collect();
    let rules: Vec<_> = ids.iter().map(|id| rule(id, checks.iter().find(|info| info.id == *id))).collect();
    let results = flagged.iter().map(|(status, record, note)| {
        let mut result = result(record);
        if *status == "ignored" {
            result["suppressions"] = json!([{"kind": "external", "justification": line(note, 1000)}]);
        }
        result
    });
    let notes = report.warnings.iter().map(|note| json!({"level": "warning", "message": message(&line(note, 1000))}));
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

fn result(record: &Record) -> Value {
    let (file, start) = record.source.as_ref().map_or((&record.page, 1), |source| (&source.file, source.line.max(1)));
    let mut location =
        json!({"physicalLocation": {"artifactLocation": {"uri": relative_uri(file)}, "region": {"startLine": start}}});
    if let Some(selector) = wording::selector(record) {
        location["logicalLocations"] = json!([{"kind": "element", "fullyQualifiedName": selector}]);
    }
    json!({
        "ruleId": record.check,
        "level": if record.status == Status::Fail { "error" } else { "warning" },
        "message": message(&wording::description(record)),
        "locations": [location],
        "partialFingerprints": {"sitegauge/v1": record.fingerprint},
        "properties": {"page": record.page, "viewports": record.viewports, "severity": record.severity},
    })
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))})
}

/// Code scanning takes only paths, so an address becomes the file that a static site would serve for it.
fn relative_uri(place: &str) -> String {
    let path = match Url::parse(place).ok().filter(Url::has_host) {
        Some(url) => {
            let host = url.host_str().filter(|_| !sitegauge_core::site::is_loopback(&url)).unwrap_or_default();
            let index = if url.path().ends_with('/') { "index.html" } else { "" };
            format!("{host}{}{index}", percent_decoded(url.path()))
        }
        None => place.replace('\\', "/"),
    };
    utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_becomes_a_relative_uri() {
        assert_eq!(relative_uri("http://127.0.0.1:4100/docs/?q=[1]"), "docs/index.html");
        assert_eq!(relative_uri("https://shop.example/a|b%20c"), "shop.example/a%7Cb%20c");
        assert_eq!(relative_uri("css\\main site.css"), "css/main%20site.css");
    }

    #[test]
    fn a_message_holds_no_link_or_placeholder() {
        assert_eq!(message("[win](1) {0}")["text"], "\\[win\\](1) {{0}}");
    }
}
