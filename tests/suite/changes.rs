//! `--changed`, and what has gone stale.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Run, Site, command};

/// Three pages, with a style sheet and a script that they share, and a script and a late read each.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for name in ["index", "plots", "tools"] {
            let page = format!(
                "<!doctype html><html lang=en><title>{name}</title><link rel=stylesheet href=site.css>\
                 <nav><a href=plots.html>Plots</a> <a href=tools.html>Tools</a> <a href=rules.txt>Rules</a></nav>\
                 <main><h1>All about {name}</h1><button id=more>More on {name}</button><p id=out></p></main>\
                 <script src={name}.js></script>"
            );
            project.write(&format!("{name}.html"), &page);
            let read = format!(
                "more.onclick = async () => out.append((await (await fetch('{name}.json')).json()).text.trim())"
            );
            project.write(&format!("{name}.js"), &read);
            project.write(&format!("{name}.json"), r#"{"text": "Open on Saturdays"}"#);
        }
        project.write("site.css", "h1 { color: #222 }");
        project.write("rules.txt", "Return what you borrow.");
        project
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::create_dir_all(self.0.path().join("site")).unwrap();
        std::fs::write(self.0.path().join("site").join(file), text).unwrap();
    }

    fn run(&self, flags: &str) -> Run {
        let fixed = "audit site --crawl --offline --format json --viewport desktop --only control.button,text.contrast,link.status";
        Run::of(command(self.0.path()).args(fixed.split(' ')).args(flags.split_whitespace()))
    }

    /// Asserts which pages `--changed` tests, and that it finds what a whole run finds.
    #[track_caller]
    fn assert_tests(&self, pages: &[&str], failures: usize) {
        let changed = self.run("--changed").json();
        assert_eq!(tested(&changed), pages, "{:#}", changed["pages"]);
        let found = flagged(&changed);
        assert_eq!((found.len(), &found), (failures, &flagged(&self.run("--out whole").json())));
    }
}

fn tested(report: &Value) -> Vec<&str> {
    let pages = report["pages"].as_array().unwrap().iter().filter(|page| page["carried"].is_null());
    pages.map(|page| page["title"].as_str().unwrap()).collect()
}

fn flagged(report: &Value) -> BTreeSet<String> {
    let failures = report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == "fail");
    failures.map(|it| format!("{} {} {}", it["check"], it["fingerprint"], it["source"])).collect()
}

#[test]
fn only_the_pages_that_use_what_has_changed_are_tested() {
    let project = Project::new();
    let first = project.run("").json();
    project.write("tools.js", "");
    project.assert_tests(&["tools"], 1);

    let again = project.run("--changed");
    let report = again.json();
    assert_eq!((again.exit, tested(&report).len()), (1, 0), "a carried failure still fails");
    assert_eq!(report["pages"][0]["carried"], first["run"]["id"]);
    assert!(report["findings"].as_array().unwrap().iter().all(|finding| finding["carried"].is_string()));

    project.write("plots.json", r#"{"text": "Open on Sundays"}"#);
    project.assert_tests(&[], 1);
    project.write("plots.json", r#"{"text": null}"#);
    project.assert_tests(&["plots"], 2);
    project.write("site.css", "h1 { color: #ddd }");
    project.assert_tests(&["index", "plots", "tools"], 5);
}

#[test]
fn links_are_probed_again_and_other_settings_test_all() {
    let project = Project::new();
    project.run("");
    std::fs::remove_file(project.0.path().join("site/rules.txt")).unwrap();
    project.assert_tests(&["index", "plots", "tools"], 1);
    let report = project.run("--changed --dark").json();
    assert_eq!(tested(&report).len(), 3);
    assert!(report["warnings"][0].as_str().unwrap().contains("settings"), "{}", report["warnings"]);
}

#[test]
fn the_earlier_run_may_come_from_an_artifact() {
    let project = Project::new();
    project.run("--out artifact");
    let file = project.0.path().join("artifact/last-run.json");
    let with_mark = format!("\u{feff}{}\r\n", std::fs::read_to_string(&file).unwrap());
    std::fs::write(&file, with_mark).unwrap();
    assert_eq!(tested(&project.run("--changed=artifact/last-run.json").json()).len(), 0);
    assert_eq!(tested(&project.run("--changed=not-yet/last-run.json").json()).len(), 3);
    for (flags, cause) in [("--changed=site/site.css", "last-run.json"), ("--changed --coverage", "every page")] {
        let refused = project.run(flags);
        assert!(refused.exit == 2 && refused.stderr.contains(cause), "{}", refused.stderr);
    }
}

#[test]
fn a_write_is_not_repeated_and_no_secret_is_kept() {
    let page = "<h1>Plots</h1><button onclick=\"fetch('/notes', {method: 'POST'}); fetch('/read?key=open-sesame')\">More</button>";
    let site = Site::new(None, json!({"/": Site::page(page), "/read?key=open-sesame": {"body": "{}"}}));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sitegauge.toml"), "[values]\nKey = \"${KEY}\"").unwrap();
    for _ in 0..2 {
        let mut audit = command(folder.path());
        Run::of(
            audit
                .args(["audit", &site.url("/"), "--offline", "--only=control.button", "--changed"])
                .env("KEY", "open-sesame"),
        );
    }
    assert!(!site.requests().contains(&"POST /notes".into()));
    assert!(!std::fs::read_to_string(folder.path().join(".sitegauge/last-run.json")).unwrap().contains("sesame"));
}

fn stale(folder: &Path, flags: &[&str]) -> Vec<String> {
    let report =
        Run::of(command(folder).args(["audit", ".", "--offline", "--engine=http", "--format=json"]).args(flags)).json();
    let stale = report["stale"].as_array().into_iter().flatten();
    stale.map(|entry| format!("{} {}", entry["kind"].as_str().unwrap(), entry["about"].as_str().unwrap())).collect()
}

#[test]
fn a_rule_or_an_entry_is_stale_only_where_its_place_was_tested() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| std::fs::write(folder.path().join(file), text).unwrap();
    write("index.html", "<!doctype html><title>Plots</title><img id=logo src=a.png><img id=map src=b.png>");
    stale(folder.path(), &["--only=a11y.image-alt", "--write-baseline=known.json"]);
    write("index.html", "<!doctype html><title>Plots</title><img id=logo src=a.png alt=Logo><img id=map src=b.png>");
    assert_eq!(
        stale(folder.path(), &["--only=a11y.image-alt", "--baseline=known.json"]),
        ["baseline a11y.image-alt “a.png” img#logo"]
    );
    assert!(stale(folder.path(), &["--only=link.status", "--baseline=known.json"]).is_empty());
    let rules = [
        ("a11y.image-alt", "selector = '#logo'"),
        ("a11y.image-alt", "selector = '#map'"),
        ("a11y.image-alt", "page = '/other'"),
        ("link", ""),
    ];
    write(
        "sitegauge.toml",
        &rules.map(|(check, rest)| format!("[[ignore]]\ncheck = '{check}'\nreason = 'old'\n{rest}\n")).concat(),
    );
    assert_eq!(
        stale(folder.path(), &["--only=a11y.image-alt"]),
        ["ignore check a11y.image-alt, selector #logo, because old"]
    );
}
