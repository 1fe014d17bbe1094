//! Whatever axe-core's default WCAG A and AA rules find, sitegauge finds too.

use std::collections::BTreeSet;

use serde_json::Value;
use sitegauge::engine::{CdpEngine, Engine, PageRequest, Policy, Script};

use super::*;
use crate::support::{job, repository, tool};

/// Each line has a rule, the check that answers it, and markup that breaks it: a whole page, or an element with the
/// rule for its id.
const RULES: &str = include_str!("axe-rules.tsv");
static AXE: Script = Script {
    name: "axe",
    source: "({ async run() {
        const runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
        const { violations, incomplete } = await axe.run({ runOnly });
        const isDefault = ({ ruleId, tags }) => !tags.includes('experimental') && !tags.includes('deprecated') && ruleId !== 'target-size';
        return [axe.getRules(runOnly).filter(isDefault).map((rule) => rule.ruleId), [...violations, ...incomplete].map((it) => it.id)];
    } })",
    uses: &[],
};

/// Five seconds of an 8-bit tone.
fn tone() -> Vec<u8> {
    let numbers = |all: &[u32]| all.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let format = numbers(&[16, 0x1_0001, 8000, 8000, 0x8_0001]);
    let header = [b"RIFF", &numbers(&[40_036])[..], b"WAVEfmt ", &format, b"data", &numbers(&[40_000])].concat();
    header.into_iter().chain((0..40_000).map(|at| 120 + (at % 16) as u8)).collect()
}

#[test]
fn each_default_rule_is_answered() {
    let rules: Vec<Vec<_>> = RULES.lines().map(|line| line.split('\t').collect()).collect();
    let is_page = |rule: &&Vec<&str>| rule[2].starts_with("<html");
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: &[u8]| std::fs::write(folder.path().join(name), content).unwrap();
    let page = |name: &str, html: &str| {
        write(&format!("{name}.html"), format!("<!doctype html>{html}<script src=axe.js></script>").as_bytes())
    };
    write("axe.js", &std::fs::read(tool("node_modules/axe-core/axe.min.js")).unwrap());
    write("dot.svg", b"<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/>");
    write("tone.wav", &tone());
    page("frame", "<html lang=en><title>Pier</title><a href=/>North pier</a>");
    let elements: String =
        rules.iter().filter(|rule| !is_page(rule)).map(|rule| format!("<div>{}</div>", rule[2])).collect();
    page("index", &format!("<html lang=en><title>Ferry</title><main><h1>Ferry</h1>{elements}</main>"));
    rules.iter().filter(is_page).for_each(|rule| page(rule[0], rule[2]));
    let site = Site::new(Some(folder.path()), json!({}));
    let names = std::iter::once("index").chain(rules.iter().filter(is_page).map(|rule| rule[0]));
    let urls: Vec<_> = names.map(|name| site.url(&format!("/{name}.html"))).collect();

    let (defaults, broken) = tokio::runtime::Runtime::new().unwrap().block_on(run_axe(&urls));
    let listed: BTreeSet<_> = rules.iter().map(|rule| rule[0].to_owned()).collect();
    assert_eq!(listed, defaults);
    assert_eq!(&listed - &broken, BTreeSet::new(), "these pages do not break their rule");

    let flags = ["audit", "--only=a11y,text.contrast", "--viewport=desktop", "--no-explore"];
    let report = job(&flags.into_iter().chain(urls.iter().map(String::as_str)).collect::<Vec<_>>()).json();
    let answers = |finding: &Value, rule: &Vec<&str>| {
        let is_there = match is_page(&rule) {
            true => [&finding["page"], &finding["also_on"]].iter().any(|pages| pages.to_string().contains(rule[0])),
            false => finding["target"]["selector"] == format!("#{}", rule[0]),
        };
        is_there && finding["check"] == rule[1] && matches!(finding["status"].as_str(), Some("fail" | "warn"))
    };
    let findings = report["findings"].as_array().unwrap();
    let missed: Vec<_> =
        rules.iter().filter(|rule| !findings.iter().any(|it| answers(it, rule))).map(|rule| rule[0]).collect();
    assert!(missed.is_empty(), "{missed:?}");

    let manual = std::fs::read_to_string(repository("docs/standards.md")).unwrap();
    for rule in &rules {
        let row = manual.lines().rfind(|line| line.starts_with(&format!("| `{}` |", rule[1])));
        assert!(row.is_some_and(|row| row.split([' ', ',']).any(|word| word == rule[0])), "{} in the manual", rule[0]);
    }
}

/// The ids of its default rules, and of those that it finds broken or in doubt.
async fn run_axe(urls: &[String]) -> (BTreeSet<String>, BTreeSet<String>) {
    let engine = CdpEngine::launch(None).await.unwrap();
    let mut all = (BTreeSet::new(), BTreeSet::new());
    for url in urls.iter().map(|url| url.parse::<sitegauge::Url>().unwrap()) {
        let page = engine.open(&PageRequest::new(url.clone(), Policy::offline(&url).await.unwrap())).await.unwrap();
        let call = AXE.call("run", Value::Null).in_main_world().within(std::time::Duration::from_secs(60));
        let [defaults, broken]: [Vec<String>; 2] = call.run(&*page).await.unwrap();
        all.0.extend(defaults);
        all.1.extend(broken);
    }
    all
}
