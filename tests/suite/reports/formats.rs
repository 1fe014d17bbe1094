//! One audit of a site with awkward text, in every format.

use std::path::Path;

use serde_json::{Value, json};

use super::{Visitor, assert_passes_own_audit, run};
use crate::support::{Site, node};

/// A formula, markup, a table's bar, a link, a mention, and characters that steer a terminal or break XML.
const AWKWARD: &str = "=1+1 </script><u id=live>u</u> ]]> a|b [l](x) @all \u{1b}[35;5m\u{7}\u{9b}\u{202e}\u{ffff}";

/// Audits the site into `folder`.
fn audit_awkward_site(folder: &Path) -> Value {
    let text = json!(AWKWARD).to_string().replace('<', "\\u003c");
    let body = format!(
        "<a id=gone href='/gone|=<u>'></a><p style='height:1200px'>A page with a link and a picture that lead nowhere.</p>\
         <img id=lost src=/lost.png width=120 height=80>\
         <script>document.title = gone.textContent = lost.alt = {text}; throw new Error({text})</script>"
    );
    let site = Site::with_body(&body);
    let checks = "--only link.status,image.broken,page --viewport desktop --engine cdp --offline";
    let audited = run(folder, &format!("audit {} {checks} --format json --save saved/index.html", site.url("/")));
    assert_eq!(audited.exit, 1, "{}", audited.stderr);
    audited.json()
}

#[test]
fn a_sites_text_stays_text_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let report = audit_awkward_site(folder.path());
    let rendered = |format: &str| {
        let mut command = crate::support::command(folder.path());
        let output =
            crate::support::Run::of(command.args(["report", "--format", format]).env("CLICOLOR_FORCE", "1")).stdout;
        assert!(output.contains("=1+1"), "{format}: {output}");
        assert!(
            !output.contains(['\u{7}', '\u{9b}', '\u{202e}', '\u{ffff}']) && !output.contains("\u{1b}[35"),
            "{format}"
        );
        output
    };
    assert!(rendered("text").contains("\u{1b}[31m") && !run(folder.path(), "report").stdout.contains('\u{1b}'));
    assert_eq!(serde_json::from_str::<Value>(&rendered("json")).unwrap(), report);
    for format in ["html", "md", "junit"] {
        assert!(!rendered(format).contains("<u id"), "{format}");
    }
    let markdown = rendered("md");
    assert!(markdown.contains("a\\|b \\[l\\](x) `@all`"), "{markdown}");
    let table = rendered("csv");
    assert!(table.contains(",\"'=1+1") && !table.contains(",=") && !table.contains(",\"="), "{table}");
    assert_eq!(table.lines().count(), report["findings"].as_array().unwrap().len() + 1);

    let failures = report["counts"]["fail"].as_u64().unwrap() as usize;
    assert_eq!(rendered("junit").matches("<failure ").count(), failures);
    run(folder.path(), "report --save audit.sarif --save junit.xml");
    let validity = node("validate.mjs", folder.path(), &["audit.sarif", "junit.xml"]);
    assert_eq!(validity, "audit.sarif: valid\njunit.xml: valid\n");
    let sarif: Value = serde_json::from_str(&rendered("sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.iter().filter(|result| result["level"] == "error").count(), failures);
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(results.iter().all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"])));
}

#[tokio::test]
async fn the_html_report_shows_pictures_filters_its_log_and_passes_its_own_audit() {
    let folder = tempfile::tempdir().unwrap();
    let report = audit_awkward_site(folder.path());
    let broken =
        report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == "image.broken").unwrap();
    let picture = image::open(folder.path().join(".sitegauge").join(broken["pictures"][0].as_str().unwrap())).unwrap();
    assert!(picture.into_rgb8().pixels().filter(|pixel| pixel.0 == [230, 0, 90]).count() > 2 * (120 + 80));

    let saved = Site::new(Some(&folder.path().join("saved")), json!({}));
    let visitor = Visitor::open(&saved.url("/")).await;
    visitor.see("h1", "<u id=live>").await;
    visitor.see("#log tbody", "page.load").await;
    assert_eq!(visitor.ask("count", json!("u, #live")).await, 0);
    assert_eq!(visitor.ask("count", json!(".card img")).await, 4, "the link, the picture, and the page twice");
    visitor.type_into("#log input", "image.broken").await;
    visitor.see("#log [role=status]", "1 of 1 rows").await;
    visitor.click("#copy").await;
    visitor.see("#copy", "Checklist ").await;
    visitor.see("#checklist", "- [ ] fail `link.status`").await;
    drop(visitor);
    assert!(saved.requests().iter().all(|request| request == "GET /"), "{:?}", saved.requests());
    assert_passes_own_audit(&saved.url("/"));
}

#[test]
fn a_report_cannot_embed_files_from_outside_the_output_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("out")).unwrap();
    for file in ["out/inside.png", "outside.png"] {
        image::RgbImage::new(1, 1).save(folder.path().join(file)).unwrap();
    }
    let embeds = |picture: &str| {
        let finding = json!({"check": "a.b", "status": "fail", "page": "", "actual": "", "fingerprint": "", "pictures": [picture]});
        let report =
            json!({"schema": 1, "engine": "cdp", "complete": true, "pages": [], "counts": {}, "findings": [finding]});
        std::fs::write(folder.path().join("report.json"), report.to_string()).unwrap();
        run(folder.path(), "report report.json --out out --format html").stdout.contains("data:image/png")
    };
    assert!(embeds("inside.png"));
    assert!(!embeds("../outside.png") && !embeds(folder.path().join("outside.png").to_str().unwrap()));
}

#[test]
fn the_schema_and_the_completions_describe_the_command() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run(folder.path(), "schema").json()["$defs"]["Record"]["properties"]["fingerprint"].is_object());
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(folder.path(), &format!("completions {shell}")).stdout.contains("baseline"), "{shell}");
    }
}
