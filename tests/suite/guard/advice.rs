//! What a report advises to let through, and that taking all of it changes no data.

use std::process::Command;

use serde_json::json;

use super::WORDS;
use crate::support::{Audited, Run, Site, audit, command, tool};

const NEXT: &str = "../../node_modules/next/dist/bin/next";

#[test]
fn taking_every_line_of_advice_leaves_a_next_apps_data_alone() {
    let app = tool("apps/next");
    let quiet = [("NEXT_TELEMETRY_DISABLED", "1")];
    let built = Run::of(Command::new("node").args([NEXT, "build"]).current_dir(&app).envs(quiet));
    assert_eq!(built.exit, 0, "{}{}", built.stdout, built.stderr);
    let folder = tempfile::tempdir().unwrap();
    let (data, report) = (folder.path().join("data"), folder.path().join("report.json"));
    let run = |flags: &[String]| {
        let mut command = command(&app);
        command.args(["audit", "--start", &format!("node {NEXT} start --hostname 127.0.0.1 --port 0"), "--offline"]);
        command.args(["--crawl", "--viewport", "desktop", "--only", "control,form,page,text.contrast"]).args(flags);
        command.arg("--out").arg(folder.path()).arg("--save").arg(&report).envs(quiet).env("PLOT_DATA", &data);
        let text = Run::of(&mut command).stdout;
        (text, Audited(serde_json::from_slice(&std::fs::read(&report).unwrap()).unwrap()))
    };
    let advice = regex::Regex::new(r#"--allow-request '([^']+)'|"(POST [^"]+)"[,\]]"#).unwrap();
    let (text, first) = run(&[]);
    first.expect("control.tab", "events=skip").expect("control.field", "day=skip");
    let said = text + &first.0["findings"].to_string();
    let patterns = advice.captures_iter(&said).filter_map(|found| found.get(1).or(found.get(2)));
    let flags: Vec<_> = patterns.map(|pattern| format!("--allow-request={}", pattern.as_str())).collect();

    let (text, second) = run(&flags);
    second.expect("control.tab", "events=pass").expect("control.button", "rules=pass claim=pass");
    second.expect("text.contrast", "notice=fail");
    assert!(!advice.is_match(&text), "{text}");
    assert!(!data.exists(), "{:?}", std::fs::read_to_string(&data));

    run(&["--allow-writes".into()]);
    assert!(std::fs::read_to_string(&data).unwrap().contains("plot taken"));
}

#[test]
fn a_found_page_that_lacks_a_held_read_is_advised_and_a_write_that_nothing_needs_is_not() {
    let post = |path: &str, then: &str| format!("<script>fetch('{path}', {{method: 'POST'}}){then}</script>");
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&format!("{WORDS}<a href=/orders>Orders</a> <a href=/rota>Rota</a> <a href=/inbox>Inbox</a>")),
            "/orders": Site::page(&format!("<div role=progressbar style=height:40px;background:#999></div>{}", post("/list", ".catch(() => {})"))),
            "/rota": Site::page(&format!("{WORDS}<p id=out></p>{}", post("/days", ".catch(() => out.append('Failed to load.'))"))),
            "/inbox": Site::page(&format!("{WORDS}{}", post("/seen", ""))),
        }),
    );
    let report = audit(&site.url("/"), "page", &["--crawl"]).0;
    let findings = report["findings"].as_array().unwrap();
    let advised: std::collections::BTreeSet<_> =
        findings.iter().filter_map(|it| it["measured"]["allow_request"].as_str()).collect();
    assert_eq!(Vec::from_iter(advised), ["POST /days", "POST /list"], "{report}");
    assert_eq!((&report["counts"]["fail"], &report["counts"]["warn"]), (&json!(0), &json!(0)), "{report}");
    assert!(site.requests().contains(&"GET /inbox".into()) && !site.requests().contains(&"POST /seen".into()));
}
