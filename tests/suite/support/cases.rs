//! Runs the small sites under `tests/cases`, whose README gives the format.

use std::path::Path;

use serde_json::{Value, json};

use super::{Site, job, repository};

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
    let list = |key: &str| case[key].as_array().into_iter().flatten();
    let site = Site::new(Some(folder), case["routes"].clone());
    let mut arguments: Vec<&str> = list("run").filter_map(Value::as_str).collect();
    if arguments.is_empty() {
        arguments = vec!["audit", "{url}/"];
    }
    arguments.extend(case["only"].as_str().into_iter().flat_map(|only| ["--only", only]));
    let filled = |argument: &&str| argument.replace("{url}", &site.url("")).replace("{dir}", folder.to_str().unwrap());
    let arguments: Vec<String> = arguments.iter().map(filled).collect();
    let run = job(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    let report = run.json();
    let mut misses: Vec<String> = list("expect").filter_map(|wanted| finding_miss(&report, wanted)).collect();
    let parts = case["report"].as_object().into_iter().flatten().filter(|(key, pattern)| !fits(&report[key], pattern));
    misses.extend(parts.map(|(key, pattern)| format!("{key}: wanted {pattern}, got {}", report[key])));
    let forbidden =
        |request: &String| list("never").any(|never| never == request || request.split(' ').nth(1) == never.as_str());
    misses
        .extend(site.requests().into_iter().filter(forbidden).map(|request| format!("the server received {request}")));
    if !case["exit"].as_i64().map_or(matches!(run.exit, 0 | 1), |exit| exit == i64::from(run.exit)) {
        misses.push(format!("exit status {}: {}", run.exit, report["warnings"]));
    }
    misses
}

fn finding_miss(report: &Value, wanted: &Value) -> Option<String> {
    let mut pattern = json!({"check": wanted["check"]});
    if let Some(id) = wanted["id"].as_str() {
        pattern["target"] = json!({"selector": {"$ends": format!("#{id}")}});
    }
    if let Some(page) = wanted.get("page") {
        pattern["page"] = json!({"$ends": page});
    }
    let found: Vec<&Value> =
        report["findings"].as_array().unwrap().iter().filter(|finding| fits(finding, &pattern)).collect();
    let near = |ratio: f64| {
        found.iter().any(|finding| finding["measured"]["ratio"].as_f64().is_some_and(|got| (got - ratio).abs() <= 0.1))
    };
    let holds = has_status(&found, wanted["status"].as_str().unwrap()) && wanted["ratio"].as_f64().is_none_or(near);
    (!holds).then(|| format!("wanted {wanted}, got {}", json!(found)))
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
        "clean" => !flagged,
        "no-fail" => !has("fail"),
        unknown => panic!("no such status: {unknown}"),
    }
}

fn fits(value: &Value, pattern: &Value) -> bool {
    let Some(pattern) = pattern.as_object() else {
        return value == pattern || value.as_f64().is_some_and(|number| Some(number) == pattern.as_f64());
    };
    pattern.iter().all(|(key, wanted)| {
        let within = |number: f64| wanted[0].as_f64() <= Some(number) && Some(number) <= wanted[1].as_f64();
        let mut options = wanted.as_array().into_iter().flatten();
        let items = value.as_array();
        match key.as_str() {
            "$between" => value.as_f64().is_some_and(within),
            "$count" => items.is_some_and(|items| within(items.len() as f64)),
            "$has" => items.is_some_and(|items| options.all(|option| items.iter().any(|item| fits(item, option)))),
            "$lacks" => items.is_some_and(|items| !options.any(|option| items.iter().any(|item| fits(item, option)))),
            "$first" => value.get(0).is_some_and(|first| fits(first, wanted)),
            "$ends" => value.as_str().is_some_and(|text| text.ends_with(wanted.as_str().unwrap())),
            "$any" => options.any(|option| fits(value, option)),
            _ => value.is_object() && fits(&value[key], wanted),
        }
    })
}
