//! From a finding to its file and line, and from a fix back to the finding.

mod dev_servers;
mod fix_loop;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Audited, audit};

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| write(folder.path(), name, text));
    folder
}

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

/// `file:line` of one field of the failure that this check has on the element with this label.
#[track_caller]
fn line(report: &Audited, check: &str, label: &str, field: &str) -> String {
    let is_meant =
        |finding: &&Value| finding["status"] == "fail" && finding["target"]["label"].as_str().unwrap_or("") == label;
    let finding = report.findings(check, "").into_iter().find(is_meant);
    let place = &finding.unwrap_or_else(|| panic!("{check} did not fail on '{label}': {:#}", report.0))[field];
    format!("{}:{}", place["file"].as_str().unwrap_or_default(), place["line"])
}

#[test]
fn cases() {
    crate::support::cases::run_group("source");
}

#[test]
fn an_error_goes_through_an_index_map_and_past_a_package() {
    let section = |line: u32, source: &str, mappings: &str| {
        let map = json!({"version": 3, "sources": [source], "names": [], "mappings": mappings});
        json!({"offset": {"line": line, "column": 0}, "map": map})
    };
    let sections = [
        section(0, "turbopack:///[project]/node_modules/kit/a.js", "AAAA"),
        section(1, "turbopack:///[project]/src/plots.js", "AAEA"),
    ];
    let folder = folder_with(&[
        ("index.html", "<h1>Plots</h1><script src=chunk.js></script>"),
        ("chunk.js", "function kit() { throw new Error('No plot') }\nkit()\n//# sourceMappingURL=chunk.js.map"),
        ("chunk.js.map", &json!({"version": 3, "sections": sections}).to_string()),
        ("src/plots.js", "import { kit } from 'kit';\n\nkit();\n"),
    ]);
    let report = audit(folder.path().to_str().unwrap(), "page.script-error", &["--viewport", "desktop"]);
    assert_eq!(line(&report, "page.script-error", "", "source"), "src/plots.js:3");
}

#[test]
fn a_minified_sheet_gives_the_rule_and_its_column_and_a_replay_keeps_the_lines() {
    let folder = folder_with(&[
        ("index.html", "<link rel=stylesheet href=site.min.css>\n<p class=note>Closed in May</p>"),
        ("site.min.css", "b{top:0}.note{color:#ccc}"),
    ]);
    let bundle = folder.path().join("evidence.json");
    let bundle = bundle.to_str().unwrap();
    let live =
        audit(folder.path().to_str().unwrap(), "text.contrast", &["--viewport", "desktop", "--evidence", bundle]);
    for report in [live, Audited(crate::support::job(&["audit", "--from-evidence", bundle]).json())] {
        let finding = report.findings("text.contrast", "").into_iter().find(|it| it["status"] == "fail").unwrap();
        assert_eq!(finding["source"], json!({"file": "site.min.css", "line": 1, "column": 15, "selector": ".note"}));
        assert_eq!(finding["written_at"], json!({"file": "index.html", "line": 2}));
    }
}

#[test]
fn a_style_is_traced_in_the_state_in_which_it_fails() {
    let page = "<link rel=stylesheet href=site.css><p class=lead>Sixty plots by the river</p><a href=/>Waiting list</a>\n\
                <button onclick=\"this.insertAdjacentHTML('afterend', `<p class=note>Closed in May</p>`)\">Show hours</button>";
    let styles = "body { background: white }\n.lead, a { color: #111 }\na:hover { color: #ccc }\n.note { color: #ccc }\n\
                  @media (prefers-color-scheme: dark) {\n.lead { color: #ddd }\n}";
    let folder = folder_with(&[("index.html", page), ("site.css", styles)]);
    let report = audit(folder.path().to_str().unwrap(), "text.contrast", &["--viewport", "desktop"]);
    let lines = ["Waiting list", "Closed in May", "Sixty plots by the river"]
        .map(|label| line(&report, "text.contrast", label, "source"));
    assert_eq!(lines, ["site.css:3", "site.css:4", "site.css:6"]);
}
