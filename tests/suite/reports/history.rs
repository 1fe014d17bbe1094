//! Stored runs, their differences and baselines.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use sitegauge::Report;
use sitegauge::history::History;

use super::run;
use crate::support::{Run, command};

const AUDIT: &str = "audit site --engine http --offline --only link.status --format json";

/// Writes a site whose page has a dead link for each name.
fn write_site(folder: &Path, dead_links: &[&str]) {
    let links: String = dead_links.iter().map(|name| format!("<p><a href=/{name}>{name}</a>")).collect();
    std::fs::create_dir_all(folder.join("site")).unwrap();
    std::fs::write(folder.join("site/index.html"), format!("<!doctype html><title>Shop</title>{links}")).unwrap();
}

fn labels(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|finding| finding["target"]["label"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_refused(refused: Run, cause: &str) {
    assert!(refused.exit == 2 && refused.stderr.contains(cause), "exit {}: {}", refused.exit, refused.stderr);
    assert_eq!(refused.stderr.lines().count(), 1, "{}", refused.stderr);
}

#[test]
fn a_diff_and_a_baseline_survive_edits_to_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_site(folder, &["hours", "prices"]);
    let first = run(folder, &format!("{AUDIT} --save baseline.json")).json();
    write_site(folder, &["prices"]);
    let known = run(folder, &format!("{AUDIT} --baseline baseline.json --no-history"));
    assert_eq!((known.exit, &known.json()["counts"]["ignored"]), (0, &1.into()));

    write_site(folder, &["jobs", "press", "prices"]);
    let second = run(folder, &format!("{AUDIT} --baseline {}", first["run"]["id"].as_str().unwrap()));
    assert_eq!((second.exit, labels(&second.json()["findings"])), (1, vec!["jobs", "press"]));
    let diff = run(folder, "diff --format json");
    let parts = diff.json();
    let parts = ["new", "fixed", "unchanged"].map(|part| labels(&parts[part]).join(" "));
    assert_eq!((diff.exit, parts), (1, ["jobs press", "hours", "prices"].map(String::from)));
    for format in ["text", "md", "html"] {
        let shown = run(folder, &format!("diff baseline.json latest --format {format}")).stdout;
        assert!(shown.contains("2 new, 1 fixed, 1 unchanged"), "{shown}");
    }
    assert_eq!(run(folder, "diff latest latest").exit, 0);
    assert_eq!(run(folder, "report previous --format json").json(), first);
}

#[test]
fn what_cannot_be_read_is_refused_in_one_line_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_site(folder, &["hours"]);
    assert_refused(run(folder, "report"), "no runs");
    assert_refused(run(folder, &format!("{AUDIT} --baseline missing.json")), "missing.json");
    assert_refused(run(folder, &format!("{AUDIT} --baseline site/index.html")), "not an audit report");
    assert_refused(run(folder, &format!("{AUDIT} --save report.pdf")), ".html");
    std::fs::write(folder.join("newer.json"), r#"{"schema": 2}"#).unwrap();
    assert_refused(run(folder, "report newer.json"), "update sitegauge");

    run(folder, AUDIT);
    run(folder, AUDIT);
    assert_refused(run(folder, "report nothing"), "no run 'nothing'");
    assert_refused(run(folder, "report 2"), "fits 2 runs");
    let database = folder.join(".sitegauge/history.db");
    let mut bytes = std::fs::read(&database).unwrap();
    // The last byte of SQLite's `user_version`.
    bytes[63] = 2;
    std::fs::write(&database, &bytes).unwrap();
    assert_refused(run(folder, AUDIT), "newer sitegauge");
    assert_eq!(std::fs::read(&database).unwrap(), bytes);
}

fn report_with_screenshot(id: &str, file: &str) -> Report {
    let mut page = sitegauge::report::PageSummary::default();
    page.screenshots.insert("desktop".into(), file.into());
    let mut report = Report::default();
    report.run.id = id.into();
    report.pages = vec![page];
    report
}

#[test]
fn pruning_removes_only_the_pictures_that_no_kept_run_uses() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let mut history = History::open(&out).unwrap();
    let files = ["old.png", "../outside.png", "shared.png", "shared.png"];
    for (number, file) in files.into_iter().enumerate() {
        std::fs::write(out.join(file), "").unwrap();
        history.add(&report_with_screenshot(&format!("run-{number}"), file)).unwrap();
    }
    std::fs::write(folder.path().join("sitegauge.toml"), "out = 'elsewhere'").unwrap();
    assert_eq!(run(folder.path(), "history prune --keep 2 --out out").exit, 0);
    assert_eq!(run(folder.path(), "history --out out prune --keep 1").exit, 0);
    assert_eq!(files.map(|file| out.join(file).exists()), [false, true, true, true]);
    let listed = run(folder.path(), "history --out out").stdout;
    assert!(listed.contains("run-3") && !listed.contains("run-2"), "{listed}");
}

#[test]
fn four_runs_at_once_are_all_stored() {
    let folder = tempfile::tempdir().unwrap();
    write_site(folder.path(), &["hours"]);
    let start = |_| command(folder.path()).args(AUDIT.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    let reports = [(); 4].map(start).map(|child| Run::from(child.wait_with_output().unwrap()).json());
    assert_eq!(run(folder.path(), "history --format json").json().as_array().unwrap().len(), 4);
    for report in reports {
        let id = report["run"]["id"].as_str().unwrap();
        assert_eq!(run(folder.path(), &format!("report {id} --format json")).json(), report);
    }
}

/// The test starts itself again as the writer, which adds runs without end and names each one that it finished.
#[test]
fn writers_that_are_killed_in_a_transaction_lose_no_finished_run() {
    const WRITE_TO: &str = "SITEGAUGE_TEST_WRITE_TO";
    if let Some(out) = std::env::var_os(WRITE_TO) {
        let mut history = History::open(out).unwrap();
        for number in 0..100_000 {
            let id = format!("{}-{number}", std::process::id());
            history.add(&report_with_screenshot(&id, "page.png")).unwrap();
            println!("\nfinished {id}");
        }
        return;
    }
    let out = tempfile::tempdir().unwrap();
    let (journal, mut finished) = (out.path().join("history.db-journal"), Vec::new());
    let killed_while_writing = (0..50).any(|_| {
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer.args(["killed_in_a_transaction", "--nocapture"]).env(WRITE_TO, out.path()).stdout(Stdio::piped());
        let mut writer = writer.spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut ids = lines.filter_map(|line| line.strip_prefix("finished ").map(String::from));
        finished.extend(ids.by_ref().take(3));
        while !journal.exists() && writer.try_wait().unwrap().is_none() {}
        writer.kill().and_then(|()| writer.wait()).unwrap();
        finished.extend(ids);
        journal.exists()
    });
    assert!(killed_while_writing && finished.len() >= 3);
    let mut history = History::open(out.path()).unwrap();
    history.add(&report_with_screenshot("after", "page.png")).unwrap();
    for id in finished.into_iter().chain(history.runs().unwrap().into_iter().map(|run| run.id)) {
        assert_eq!(history.report(&id).unwrap().run.id, id);
    }
}

#[test]
fn merged_shards_print_and_exit_like_an_audit() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_site(folder, &["hours"]);
    std::fs::write(folder.join("site/fine.html"), "<!doctype html><title>Fine</title><a href=/>Home</a>").unwrap();
    let exits =
        [1, 2].map(|part| run(folder, &format!("{AUDIT} site/fine.html --shard {part}/2 --save {part}.json")).exit);
    assert_eq!(exits, [1, 0]);
    let merged = run(folder, "merge 2.json 1.json --format junit");
    assert_eq!((merged.exit, merged.stdout.matches("<testsuite ").count()), (1, 2), "{}", merged.stderr);
    assert_eq!(run(folder, "merge 1.json 2.json --baseline latest").exit, 0);
    assert_refused(run(folder, "merge 1.json"), "shard");
}
