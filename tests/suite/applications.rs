//! The jobs find the planted bugs of the console application in `tests/apps`, and nothing else.

use serde_json::{Value, json};

use crate::support::{Run, command, repository};

const SIGNED_IN: &str = "--cookie sid=bench --cookie consent=all";
const LOGIN_AND_FORM: &str = r#"
[login]
url = "/login"
steps = [{ fill = "Email", with = "demo@acme.test" }, { fill = "Password", with = "demo" }, { click = "Sign in" }]

[[journey]]
name = "project"
url = "/projects"
steps = [{ click = "New project" }, { fill = "css=[name=name]", with = "Dock" }, { click = "Create", writes = true }, { wait = "Project created" }]

[[journey]]
name = "setup"
url = "/setup"
steps = [{ fill = "Workspace name", with = "Quay" }, { click = "Next" }, { click = "Finish", writes = true }]
"#;

/// Builds the application with or without its bugs, serves it and runs a job on it.
fn run(bugs: u8, arguments: &str, settings: &str) -> Run {
    let (app, out) = (repository("tests/apps/console"), tempfile::tempdir().unwrap());
    let vite = |job: &str| {
        format!("VITE_BUGS={bugs} node node_modules/vite/bin/vite.js {job} --outDir {}/built", out.path().display())
    };
    let mut build = std::process::Command::new("sh");
    assert!(build.args(["-c", &vite("build --logLevel error")]).current_dir(&app).status().unwrap().success());
    let file = out.path().join("sitegauge.toml");
    std::fs::write(&file, settings).unwrap();
    let mut command = command(&app);
    command.args(arguments.split(' ')).args(["--offline", "--format", "json"]);
    command.args(["--start", &format!("cd {} && {}", app.display(), vite("preview --host 127.0.0.1 --port 0"))]);
    Run::of(command.arg("--out").arg(out.path()).arg("--config").arg(file))
}

fn crawl(bugs: u8) -> Value {
    run(bugs, &format!("audit --crawl --skip design {SIGNED_IN}"), "").json()
}

fn against_the_plan(bugs: u8) -> Run {
    run(bugs, "events / /customers /projects /settings --allow-writes --plan analytics-plan.csv", LOGIN_AND_FORM)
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

#[test]
fn the_clean_build_meets_its_tracking_plan() {
    let run = against_the_plan(0);
    let report = run.json();
    assert_eq!(report["plan"], json!({"missing": [], "unplanned": [], "faulty": [], "not_tested": []}));
    assert_eq!((run.exit, &report["ambiguous"], &report["page_views"]), (0, &json!([]), &json!([])), "{}", run.stderr);
}

#[test]
fn each_analytics_bug_is_reported_as_what_it_is() {
    let report = against_the_plan(1).json();
    let rows = |list: &str| {
        let rows = report["plan"][list].as_array().unwrap().iter().filter(|row| row["slide"] != "/setup");
        rows.map(|row| json!([row["name"], row["reason"]])).collect::<Value>()
    };
    assert_eq!(rows("missing"), json!([["tips_open", null]]));
    let faulty = json!([
        ["refresh_stats", "one click fires it twice"],
        ["tab_select", "a parameter is undefined"],
        ["virtual_page_view", "a change of route does not fire it"]
    ]);
    assert_eq!(rows("faulty"), faulty);
}

#[test]
fn tokens_are_those_of_both_themes() {
    let report = run(0, &format!("tokens {SIGNED_IN}"), "").json();
    let colors = |theme: &str| ["background", "text", "accent"].map(|name| report[theme][name]["value"].clone());
    assert_eq!(colors("tokens"), ["#ffffff", "#212121", "#4338ca"]);
    assert_eq!(colors("dark"), ["#121212", "#ffffff", "#a5b4fc"]);
}

#[test]
fn events_completes_the_wizard_with_no_journey() {
    let report = run(0, &format!("events /setup --allow-writes {SIGNED_IN}"), "").json();
    assert!(report["events"].to_string().contains("setup_complete"), "{report}");
}

#[test]
fn a_crawl_for_a_comparison_reaches_every_route() {
    let report = run(0, &format!("compare / / --crawl --viewport desktop {SIGNED_IN}"), "").json();
    let paths = report["pages"].as_array().unwrap().iter().map(|page| page["path"].as_str().unwrap());
    let routes: std::collections::BTreeSet<_> = paths.map(|path| path.replace(char::is_numeric, "")).collect();
    assert_eq!(routes.len(), truth()["routes"], "{routes:?}");
}
