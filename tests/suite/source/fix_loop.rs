//! Audit, edit, recheck; and what a pull request gets to see.

use std::path::Path;

use serde_json::Value;

use super::{folder_with, write};
use crate::support::{Run, command, node};

const PICTURE: &str = "<img src=map.svg width=90 height=90>";
const MAP: (&str, &str) = ("site/map.svg", "<svg xmlns='http://www.w3.org/2000/svg'><circle r='40'/></svg>");

fn run(folder: &Path, arguments: &str) -> Run {
    Run::of(command(folder).args(arguments.split(' ')).arg("--offline"))
}

#[test]
fn recheck_opens_only_the_findings_page_and_exits_by_what_became_of_them() {
    let twins = format!("<h1>Tools</h1>\n<p>{PICTURE}\n<p>{PICTURE}");
    let folder = folder_with(&[("site/index.html", "<a href=tools.html>Tools</a>"), ("site/tools.html", &twins), MAP]);
    let folder = folder.path();
    let report = run(folder, "audit site --crawl --only a11y.image-alt --format json").json();
    let failures: Vec<_> = report["findings"].as_array().unwrap().iter().filter(|it| it["status"] == "fail").collect();
    let first = &failures[0]["fingerprint"].as_str().unwrap()[..8];
    assert_eq!(run(folder, &format!("recheck {first}")).exit, 1);

    write(folder, "site/index.html", PICTURE);
    write(folder, "site/tools.html", &twins.replacen("<img", "<img alt=Map", 1));
    let one = run(folder, &format!("recheck {first}"));
    assert!(one.exit == 0 && one.stdout.starts_with("1 fixed.") && !one.stdout.contains("new:"), "{}", one.stdout);
    let all = run(folder, "recheck --format json");
    let fates: Vec<_> = all.json()["findings"].as_array().unwrap().iter().map(|it| it["fate"].clone()).collect();
    assert_eq!((all.exit, fates), (1, vec!["fixed".into(), "still-there".into()]));

    std::fs::remove_file(folder.join("site/tools.html")).unwrap();
    let gone = run(folder, "recheck");
    assert!(gone.exit == 2 && gone.stdout.starts_with("2 not tested."), "{}", gone.stdout);
    assert!(run(folder, "recheck zz").stderr.contains("no failure or warning with the fingerprint 'zz'"));
}

#[test]
fn an_agent_with_a_real_client_fixes_the_named_line_from_a_folder_that_cannot_be_written_to() {
    // A file in the output folder's place stops even root from writing there.
    let page = format!("<h1>Plots</h1>\n<p>\n{PICTURE}");
    let folder = folder_with(&[("site/index.html", &page), MAP, (".sitegauge", "")]);
    let told = node("fix-loop.mjs", folder.path(), &[env!("CARGO_BIN_EXE_sitegauge"), "site"]);
    let told: Value = serde_json::from_str(&told).unwrap();
    let says = |reply: &Value, part: &str| assert!(reply.as_str().unwrap().contains(part), "{part}: {told:#}");
    says(&told["audit"], "- index.html:3 ");
    says(&told["finding"][0], "\"written_at\"");
    says(&told["finding"][1], "image/png");
    says(&told["before"], "1 still there.");
    says(&told["after"], "1 fixed.");
    says(&told["misspelt"], "onyl");
}

#[test]
fn a_written_baseline_leaves_only_what_is_new_in_sarif_with_its_path_in_the_repository() {
    let repository = folder_with(&[(".git/HEAD", ""), ("web/site/index.html", PICTURE)]);
    let folder = repository.path().join("web");
    let audit = "audit site --engine http --only a11y.image-alt";
    let baseline = || {
        assert_eq!(run(&folder, &format!("{audit} --write-baseline known.json")).exit, 0);
        std::fs::read_to_string(folder.join("known.json")).unwrap()
    };
    assert_eq!(baseline(), baseline());
    write(&folder, "site/index.html", &format!("{PICTURE}\n<img id=new src=new.png>"));
    let later = run(&folder, &format!("{audit} --baseline known.json --format sarif"));
    let results = later.json()["runs"][0]["results"].take();
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!((later.exit, results.as_array().unwrap().len()), (1, 1));
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"web/site/index.html".into(), &2.into())
    );
}
