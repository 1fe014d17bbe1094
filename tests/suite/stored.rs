//! What earlier releases stored still opens whole. The files under `tests/stored` are never written again: a new
//! format version gets a folder of its own beside them.

use std::path::Path;

use serde_json::Value;

use crate::support::{Audited, Run, command, repository};

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Whether `now` holds all that `then` did. Later releases may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&now[key], value)),
        (Value::Array(all), Value::Array(items)) => {
            all.len() == items.len() && all.iter().zip(items).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn files_of_version_2_open_whole() {
    let folder = tempfile::tempdir().unwrap();
    copy(&repository("tests/stored/v2"), folder.path());
    let run = |line: &str| Run::of(command(folder.path()).args(line.split(' ')).arg("--format=json")).json();
    let replayed = Audited(run("audit --from-evidence evidence.json --no-history"));
    replayed.expect("text.contrast", "faint=fail").expect("control.button", "opens=pass dead=fail");
    assert_eq!(replayed.findings("text.contrast", "faint")[0]["via"][0]["click"], "Terms");
    for baseline in ["home", "site"] {
        assert_eq!(run(&format!("compare site baseline:{baseline}"))["score"], 100.0, "{baseline}");
    }
}

#[test]
fn files_of_version_1_open_whole() {
    let folder = tempfile::tempdir().unwrap();
    copy(&repository("tests/stored/v1"), folder.path());
    let run = |line: &str| Run::of(command(folder.path()).args(line.split(' ')).arg("--format=json")).json();
    let stored: Value = serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    assert!(holds(&run("report report.json"), &stored), "the report");
    assert!(holds(&run("report latest"), &stored), "the history");

    let replayed = Audited(run("audit --from-evidence evidence.json --no-history"));
    replayed.expect("text.contrast", "faint=fail").expect("control.button", "dead=fail");
    assert_eq!(replayed.0["ignored"][0]["reason"], "The price list comes in May");

    let against_report = run("audit site --only text.contrast,control.button --baseline report.json --no-history");
    assert_eq!((&against_report["counts"]["fail"], &against_report["counts"]["ignored"]), (&0.into(), &2.into()));
    assert_eq!(run("compare site baseline:home")["score"], 100.0);
    // These were taken with no mouse, so what only a mouse brings is no change.
    let page = folder.path().join("site/index.html");
    let styled = std::fs::read_to_string(&page).unwrap() + "<style>@media (hover: hover) { h1 { color: red } }</style>";
    std::fs::write(page, styled).unwrap();
    assert_eq!(run("compare site baseline:home")["score"], 100.0);
}
