//! Runs the small sites under `tests/cases`, whose README gives the format.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use super::pattern::{fits, holds_text};
use super::{Run, Site, job_with_environment, repository};

/// A mistyped key would check nothing, so any other is an error.
const KEYS: [&str; 13] = [
    "why",
    "run",
    "only",
    "env",
    "routes",
    "take_advice",
    "expect",
    "report",
    "never_reported",
    "never",
    "never_sent",
    "received",
    "exit",
];

/// Runs every case of a group, and fails with all that they miss.
pub fn run_group(group: &str) {
    let mut folders: Vec<_> =
        repository("tests/cases").join(group).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    assert!(!folders.is_empty());
    let named = |folder: &Path| {
        misses(folder).into_iter().map(|miss| format!("{}: {miss}\n", folder.display())).collect::<String>()
    };
    let missed: String = folders.iter().map(|folder| named(folder)).collect();
    assert!(missed.is_empty(), "{missed}");
}

fn misses(folder: &Path) -> Vec<String> {
    let case: Value = serde_json::from_str(&std::fs::read_to_string(folder.join("case.json")).unwrap()).unwrap();
    for (key, _) in entries(&case) {
        assert!(KEYS.contains(&key.as_str()), "{}: a case has no key '{key}'", folder.display());
    }
    let site = Site::new(Some(folder), case["routes"].clone());
    let mut run = run_command(&case, &site, folder, &[]);
    if case["take_advice"] == true {
        run = run_command(&case, &site, folder, &advice(&run.json()));
    }
    let report = run.json();
    let mut misses = unknown_ids(&case, &sources(folder));
    misses.extend(report_misses(&case, &report));
    misses.extend(traffic_misses(&case, &site));
    if !case["exit"].as_i64().map_or(matches!(run.exit, 0 | 1), |exit| exit == i64::from(run.exit)) {
        misses.push(format!("exit status {}: {}", run.exit, report["warnings"]));
    }
    misses
}

fn run_command(case: &Value, site: &Site, folder: &Path, flags: &[String]) -> Run {
    let mut arguments: Vec<&str> = texts(&case["run"]).collect();
    if arguments.is_empty() {
        arguments = vec!["audit", "{url}/"];
    }
    arguments.extend(case["only"].as_str().into_iter().flat_map(|only| ["--only", only]));
    let filled = |argument: &&str| argument.replace("{url}", &site.url("")).replace("{dir}", folder.to_str().unwrap());
    let arguments: Vec<String> = arguments.iter().map(filled).chain(flags.iter().cloned()).collect();
    let environment: Vec<_> =
        entries(&case["env"]).map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect();
    job_with_environment(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), &environment)
}

/// The `--allow-request` flags that a report's findings tell the user to add.
fn advice(report: &Value) -> Vec<String> {
    let flag = Regex::new("--allow-request '([^']+)'").unwrap();
    let said = report["findings"].as_array().unwrap().iter().filter_map(|finding| finding["actual"].as_str());
    let advised = said.flat_map(|text| flag.captures_iter(text)).map(|found| format!("--allow-request={}", &found[1]));
    advised.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The text of all files in a case's folder. That of `case.json` holds the bodies of its routes.
fn sources(folder: &Path) -> String {
    let read = |path: &Path| match path.is_dir() {
        true => sources(path),
        false => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
    };
    folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

/// Nothing is ever found on an element that is not there, which must not count as `clean`.
fn unknown_ids(case: &Value, sources: &str) -> Vec<String> {
    let attribute = Regex::new(r#"[\s.]id\s*=\s*\\?["']?([\w-]+)"#).unwrap();
    let is_literal = |id: &str| attribute.captures_iter(sources).any(|found| &found[1] == id);
    // A template may derive one id from another, as in `${opener.id}-box`.
    let is_derived = |(stem, ending): (&str, &str)| is_literal(stem) && sources.contains(&format!(".id}}-{ending}\""));
    let is_written = |id: &str| is_literal(id) || id.rsplit_once('-').is_some_and(is_derived);
    let wanted = case["expect"].as_array().into_iter().flatten().filter_map(|wanted| wanted["id"].as_str());
    wanted.filter(|id| !is_written(id)).map(|id| format!("no page has an element with the id '{id}'")).collect()
}

fn report_misses(case: &Value, report: &Value) -> Vec<String> {
    let expected = case["expect"].as_array().into_iter().flatten();
    let mut misses: Vec<String> = expected.filter_map(|wanted| finding_miss(report, wanted)).collect();
    for (key, pattern) in entries(&case["report"]).filter(|(key, pattern)| !fits(&report[key], pattern)) {
        misses.push(format!("{key}: wanted {pattern}, got {}", report[key]));
    }
    for secret in texts(&case["never_reported"]).filter(|secret| holds_text(report, secret)) {
        misses.push(format!("the report holds '{secret}'"));
    }
    misses
}

fn traffic_misses(case: &Value, site: &Site) -> Vec<String> {
    let mut misses = Vec::new();
    for seen in site.seen() {
        let request = format!("{} {}", seen.method, seen.path);
        if texts(&case["never"]).any(|never| never == request || never == seen.path) {
            misses.push(format!("the server received {request}"));
        }
        for text in texts(&case["never_sent"]).filter(|text| seen.body.contains(text)) {
            misses.push(format!("the server received '{text}' in {request}"));
        }
    }
    for (request, bounds) in entries(&case["received"]) {
        let times = site.requests().iter().filter(|seen| *seen == request).count();
        if !fits(&json!(times), &json!({"$between": bounds})) {
            misses.push(format!("the server received {request} {times} times, outside {bounds}"));
        }
    }
    misses
}

fn finding_miss(report: &Value, wanted: &Value) -> Option<String> {
    let check = wanted["check"].as_str().unwrap();
    if !has_run(report, check) {
        return Some(format!("wanted {wanted}, but {check} did not run"));
    }
    let mut pattern = json!({"check": check});
    if let Some(page) = wanted.get("page") {
        if !fits(&report["pages"], &json!({"$has": [{"url": {"$ends": page}}]})) {
            return Some(format!("wanted {wanted}, but that page was not visited"));
        }
        pattern["page"] = json!({"$ends": page});
    }
    let mut found: Vec<&Value> =
        report["findings"].as_array().unwrap().iter().filter(|finding| fits(finding, &pattern)).collect();
    if let Some(id) = wanted["id"].as_str() {
        let on_element = json!({"target": {"selector": {"$ends": format!("#{id}")}}});
        // A check that skipped a whole page has not found any of its elements clean.
        let skips_page = |finding: &Value| finding["status"] == "skip" && finding["target"].is_null();
        found.retain(|finding| fits(finding, &on_element) || (wanted["status"] == "clean" && skips_page(finding)));
    }
    let one_fits = |pattern: &Value| found.iter().any(|finding| fits(finding, pattern));
    let has_ratio = |ratio: f64| one_fits(&json!({"measured": {"ratio": {"$between": [ratio - 0.1, ratio + 0.1]}}}));
    let is_met = has_status(&found, wanted["status"].as_str().unwrap())
        && wanted.get("with").is_none_or(one_fits)
        && wanted["ratio"].as_f64().is_none_or(has_ratio);
    (!is_met).then(|| format!("wanted {wanted}, got {}", json!(found)))
}

/// A check that was mistyped or left out finds nothing, which must not count as `clean`.
pub fn has_run(report: &Value, check: &str) -> bool {
    texts(&report["run"]["checks"]).any(|id| id == check)
}

pub fn has_status(found: &[&Value], wanted: &str) -> bool {
    let has = |status: &str| found.iter().any(|finding| finding["status"] == status);
    let flagged = has("fail") || has("warn");
    match wanted {
        "fail" => has("fail"),
        "warn" => has("warn") && !has("fail"),
        "flagged" => flagged,
        "pass" => has("pass") && !flagged,
        "skip" | "info" => has(wanted) && found.iter().all(|finding| finding["status"] == wanted),
        "clean" => !flagged && !has("skip"),
        "no-fail" => !has("fail"),
        unknown => panic!("no such status: {unknown}"),
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().map(|text| text.as_str().unwrap())
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[test]
fn a_check_that_did_not_run_is_not_clean() {
    let report = json!({"run": {"checks": ["page.load"]}, "findings": []});
    for status in ["clean", "no-fail"] {
        assert_eq!(finding_miss(&report, &json!({"check": "page.load", "status": status})), None);
        assert!(finding_miss(&report, &json!({"check": "page.lode", "status": status})).is_some());
    }
}

#[test]
fn what_was_skipped_or_is_not_there_is_not_clean() {
    let skips = json!([
        {"check": "a.b", "status": "skip", "page": "/one", "target": {"selector": "#far"}},
        {"check": "a.b", "status": "skip", "page": "/two"},
    ]);
    let report = json!({"run": {"checks": ["a.b"]}, "pages": [{"url": "/one"}, {"url": "/two"}], "findings": skips});
    let is_clean =
        |page, id| finding_miss(&report, &json!({"check": "a.b", "status": "clean", "page": page, "id": id})).is_none();
    assert!(is_clean("/one", "near"));
    assert!(!is_clean("/one", "far") && !is_clean("/two", "near") && !is_clean("/three", "near"));
    let is_known = |id| unknown_ids(&json!({"expect": [{"id": id}]}), "<p id=near data-id='far'>").is_empty();
    assert_eq!(["near", "nea", "far"].map(is_known), [true, false, false]);
}

#[test]
fn each_piece_of_advice_is_taken_once() {
    let finding = json!({"actual": "add --allow-request 'POST /a' or --allow-request 'POST /b'"});
    let report = json!({"findings": [finding, finding, {"actual": null}]});
    assert_eq!(advice(&report), ["--allow-request=POST /a", "--allow-request=POST /b"]);
}

#[test]
fn a_finding_must_fit_its_pattern_and_the_report_must_keep_secrets() {
    let report = json!({"run": {"checks": ["a.b"]}, "findings": [{"check": "a.b", "status": "fail", "actual": "x=1"}]});
    let with = |text| json!({"expect": [{"check": "a.b", "status": "fail", "with": {"actual": {"$holds": text}}}]});
    let cases = [with("x="), with("y="), json!({"never_reported": ["y=1"]}), json!({"never_reported": ["x=1"]})];
    assert_eq!(cases.map(|case| report_misses(&case, &report).len()), [0, 1, 0, 1]);
}

#[tokio::test]
async fn the_site_answers_by_what_was_sent_and_its_log_is_checked() {
    let site = Site::new(None, json!({"/door": {"status": 401, "when": {"key=brass": {"status": 204}}}}));
    let client = super::http_client().build().unwrap();
    let knock = || client.post(site.url("/door"));
    let mut statuses = Vec::new();
    for request in [knock().body("key=tin"), knock().body("key=brass"), knock().header("cookie", "key=brass")] {
        statuses.push(request.send().await.unwrap().status().as_u16());
    }
    assert_eq!(statuses, [401, 204, 204]);
    let met = json!({"received": {"POST /door": [3, 3]}, "never_sent": ["key=gold"], "never": ["GET /door"]});
    assert_eq!(traffic_misses(&met, &site), [""; 0]);
    let missed = json!({"received": {"POST /door": [0, 2], "GET /door": [1, 1]}, "never_sent": ["key=tin"]});
    assert_eq!(traffic_misses(&missed, &site).len(), 3);
}
