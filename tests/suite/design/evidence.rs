//! `--evidence` and `--from-evidence`.

use std::path::Path;

use serde_json::{Value, json};
use sitegauge::{Audit, Cancel, EngineChoice, Options};

use crate::support::{Audited, Run, Site, command};

const PAGE: &str = "<h1>Bikes</h1><p style='color: #aaa; font-size: 11px'>We fix bikes of every age.</p>
                    <a href=/gone>Prices</a> <button>Colours</button>";

fn audit_in(folder: &Path, arguments: &[&str]) -> Run {
    Run::of(command(folder).args(["audit", "--format", "json", "--offline"]).args(arguments))
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// A folder that holds `saved.json`, from the HTTP engine.
fn saved(only: &str) -> tempfile::TempDir {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::with_body(PAGE));
    audit_in(folder.path(), &[&site.url("/"), "--engine", "http", "--only", only, "--evidence", "saved.json"]).json();
    folder
}

#[test]
fn a_saved_bundle_gives_the_findings_of_the_live_run() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::with_body(PAGE));
    let live = audit_in(folder.path(), &[&site.url("/"), "--engine", "cdp", "--evidence", "new/saved.json"]);
    let requests = site.requests().len();
    let again = audit_in(folder.path(), &["--from-evidence", "new/saved.json", "--engine", "cdp", "--browser", "none"]);
    assert_eq!((live.exit, again.exit, site.requests().len()), (1, 1, requests), "{}", again.stderr);
    for part in ["findings", "pages", "counts", "scores", "personas", "engine", "complete", "warnings"] {
        assert_eq!(live.json()[part], again.json()[part], "{part}");
    }
    let summary = &read(&folder.path().join("new/saved.json"))["pages"][0]["summary"];
    let type_sets = summary["typography"]["value"]["items"].as_array().unwrap();
    assert!(type_sets.iter().any(|set| set["tag"] == "p" && set["font-size"] == "11px"), "{summary:#}");
    assert_eq!(summary["interactive"]["value"]["count"], 2);
    assert!(summary["source_patterns"]["reason"].as_str().unwrap().contains("`root`"));
}

#[test]
fn a_check_whose_evidence_was_not_saved_is_skipped() {
    let replayed = audit_in(saved("link.scheme").path(), &["--from-evidence", "saved.json", "--only", "link.status"]);
    Audited(replayed.json()).expect("link.status", "skip");
}

#[test]
fn a_run_that_cannot_start_leaves_the_earlier_bundle_alone() {
    let folder = saved("page.load");
    let before = read(&folder.path().join("saved.json"));
    assert_eq!(audit_in(folder.path(), &["./missing", "--evidence", "saved.json"]).exit, 2);
    assert_eq!(read(&folder.path().join("saved.json")), before);
}

#[tokio::test]
async fn a_stopped_run_saves_its_evidence_beside_an_earlier_bundle() {
    let (folder, site) = (saved("page.load"), Site::with_body(PAGE));
    let (file, cancel) = (folder.path().join("saved.json"), Cancel::new());
    let before = read(&file);
    let options = Options::new().engine(EngineChoice::Http).offline(true).jobs(1).cancel_with(cancel.clone());
    let audit = Audit::new().target(site.url("/")).target(site.url("/gone")).only("page.load").save_evidence(&file);
    let report = audit.options(options.on_progress(move |_| cancel.cancel())).run().await.unwrap();
    assert!(report.warnings.iter().any(|warning| warning.contains("saved.json.partial")), "{:?}", report.warnings);
    assert_eq!(read(&file), before);
    let again = Audit::new().replay(folder.path().join("saved.json.partial")).run().await.unwrap();
    assert_eq!((again.complete, again.findings), (false, report.findings));
}

#[test]
fn a_bundle_is_read_in_any_key_order_and_a_damaged_one_is_refused_in_a_line() {
    let folder = saved("page.load");
    let bundle = read(&folder.path().join("saved.json"));
    let replay = |text: &str| {
        std::fs::write(folder.path().join("edited.json"), text).unwrap();
        audit_in(folder.path(), &["--from-evidence", "edited.json"])
    };
    assert_eq!(replay(&format!("\u{feff}{bundle:#}")).json()["counts"]["pass"], 1);
    let with = |pointer: &str, value: Value| {
        let mut edited = bundle.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        edited.to_string()
    };
    for (text, cause) in [
        (with("/version", json!(3)), "upgrade"),
        (with("/pages/0/evidence/views/value/0/snapshot/nodes/1/parent", json!(1)), "damaged"),
        (with("/pages/0/pictures", json!({"a": ["../private.png"]})), "outside the output folder"),
        (bundle.to_string()[..200].to_owned(), "not a whole evidence bundle"),
        ("[]".into(), "not a whole evidence bundle"),
        (json!({"schema": 1, "pages": []}).to_string(), "not a whole evidence bundle"),
    ] {
        let refused = replay(&text);
        assert!(refused.exit == 2 && refused.stderr.lines().count() == 1, "{}", refused.stderr);
        assert!(refused.stderr.contains(cause), "{}", refused.stderr);
    }
}
