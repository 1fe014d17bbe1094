//! A crawl of the console application in `tests/apps`, with no script, finds its planted bugs and nothing else.

use serde_json::Value;

use crate::support::{Run, command, repository};

/// Builds the application with or without its bugs, serves it and audits it.
fn crawl(bugs: u8) -> Value {
    let (app, out) = (repository("tests/apps/console"), tempfile::tempdir().unwrap());
    let vite = |job: &str| {
        format!("VITE_BUGS={bugs} node node_modules/vite/bin/vite.js {job} --outDir {}/built", out.path().display())
    };
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &vite("build --logLevel error")])
            .current_dir(&app)
            .status()
            .unwrap()
            .success()
    );
    let flags = "--crawl --cookie sid=bench --cookie consent=all --offline --format json --skip design";
    let mut command = command(&app);
    command.args(["audit", "--start", &vite("preview --host 127.0.0.1 --port 0")]).args(flags.split(' '));
    Run::of(command.arg("--out").arg(out.path())).json()
}

fn failures(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == "fail")
}

/// Whether a failure is that of an entry in `bugs.json`.
fn names(failure: &Value, bug: &Value) -> bool {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
    let mut pages = std::iter::once(&failure["page"]).chain(failure["also_on"].as_array().into_iter().flatten());
    let is_its_page = |page: &Value| {
        let path = text(page).parse::<sitegauge::Url>().unwrap().path().to_owned();
        path == bug["page"] || (bug["page"] != "/" && path.starts_with(&text(&bug["page"])))
    };
    bug["checks"].as_array().unwrap().iter().any(|check| text(&failure["check"]).starts_with(&text(check)))
        && pages.any(is_its_page)
        && text(&failure["target"]["label"]).contains(&text(&bug["label"]))
}

fn truth() -> Value {
    serde_json::from_slice(&std::fs::read(repository("tests/apps/console/bugs.json")).unwrap()).unwrap()
}

#[test]
fn the_clean_build_has_no_false_failure() {
    let (report, truth) = (crawl(0), truth());
    let is_known = |failure: &Value| truth["known"].as_array().unwrap().iter().any(|known| names(failure, known));
    let untrue: Vec<_> = failures(&report).filter(|failure| !is_known(failure)).collect();
    assert!(untrue.is_empty() && report["complete"] == true, "{untrue:#?} {}", report["warnings"]);
    let routes = report["pages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|page| page["url"].as_str().unwrap().replace(char::is_numeric, ""));
    assert_eq!(routes.collect::<std::collections::HashSet<_>>().len(), truth["routes"]);
}

#[test]
fn every_planted_bug_is_found() {
    let (report, truth) = (crawl(1), truth());
    let missed =
        truth["bugs"].as_array().unwrap().iter().filter(|bug| !failures(&report).any(|failure| names(failure, bug)));
    assert_eq!(missed.map(|bug| &bug["name"]).collect::<Vec<_>>(), Vec::<&Value>::new());
}
