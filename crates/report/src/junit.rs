//! The report as JUnit XML, for a CI service's test tab. It keeps to what Jenkins's `junit-10.xsd` allows.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use sitegauge_core::Status;
use sitegauge_core::report::{Record, Report};

use crate::log;
use crate::wording::{self, Places, line};

#[derive(Serialize)]
#[serde(rename = "testsuites")]
struct Suites {
    #[serde(rename = "@name")]
    name: &'static str,
    #[serde(rename = "@tests")]
    tests: usize,
    #[serde(rename = "@failures")]
    failures: usize,
    #[serde(rename = "@errors")]
    errors: usize,
    #[serde(rename = "@time")]
    time: String,
    testsuite: Vec<Suite>,
}

#[derive(Serialize)]
struct Suite {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@tests")]
    tests: usize,
    #[serde(rename = "@failures")]
    failures: usize,
    #[serde(rename = "@errors")]
    errors: usize,
    #[serde(rename = "@skipped")]
    skipped: usize,
    testcase: Vec<Case>,
}

#[derive(Serialize)]
struct Case {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@classname")]
    classname: String,
    #[serde(rename = "$value", skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Failure(Fault),
    Error(Fault),
    Skipped(String),
    SystemOut(String),
}

#[derive(Serialize)]
struct Fault {
    #[serde(rename = "@message")]
    message: String,
    #[serde(rename = "$text")]
    description: String,
}

/// A suite for each page. Each failure is a test case, and so is the rest of each check's work on the page.
pub fn junit(report: &Report) -> String {
    let places = Places::of(report);
    let mut pages: BTreeMap<&str, BTreeMap<&str, Vec<_>>> = BTreeMap::new();
    for entry in log::entries(report) {
        pages.entry(&entry.1.page).or_default().entry(&entry.1.check).or_default().push(entry);
    }
    let mut suites = Vec::new();
    for (page, checks) in pages {
        let cases = checks.iter().flat_map(|(check, entries)| cases(&line(check, 200), entries));
        suites.push(suite(places.page(page), cases));
    }
    if !report.complete {
        let fault =
            Fault { message: "the run was cut short".into(), description: line(&report.warnings.join("; "), 4000) };
        suites.push(suite("sitegauge".into(), [("the run is complete".into(), Some(Outcome::Error(fault)))]));
    }
    document(suites, report.run.duration_ms)
}

/// The one test of a page.
pub struct PageTest {
    /// The page's name.
    pub page: String,
    /// Why it fails, if it does.
    pub failure: Option<String>,
    /// What was found there.
    pub lines: Vec<String>,
}

/// A suite for each page, with one test case of this name.
pub fn junit_of_pages(name: &str, tests: impl Iterator<Item = PageTest>) -> String {
    let suites = tests.map(|test| {
        let description = test.lines.iter().map(|text| line(text, 1000)).collect::<Vec<_>>().join("\n");
        let outcome = match test.failure {
            Some(message) => Some(Outcome::Failure(Fault { message, description })),
            None => (!description.is_empty()).then_some(Outcome::SystemOut(description)),
        };
        suite(line(&test.page, 300), [(name.into(), outcome)])
    });
    document(suites.collect(), 0)
}

fn document(suites: Vec<Suite>, duration_ms: u64) -> String {
    let all = Suites {
        name: "sitegauge",
        tests: suites.iter().map(|suite| suite.tests).sum(),
        failures: suites.iter().map(|suite| suite.failures).sum(),
        errors: suites.iter().map(|suite| suite.errors).sum(),
        time: format!("{:.3}", duration_ms as f64 / 1000.0),
        testsuite: suites,
    };
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let mut writer = quick_xml::se::Serializer::new(&mut xml);
    writer.indent(' ', 2);
    // These types are all that can be at fault, and the tests cover them.
    let _ = all.serialize(writer);
    xml + "\n"
}

fn suite(page: String, outcomes: impl IntoIterator<Item = (String, Option<Outcome>)>) -> Suite {
    // CI services follow a test by its name, so no two may share one.
    let mut names: HashMap<String, usize> = HashMap::new();
    let mut testcase = Vec::new();
    for (name, outcome) in outcomes {
        let nth = names.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1);
        let name = if *nth > 1 { format!("{name} ({nth})") } else { name };
        testcase.push(Case { name, classname: page.clone(), outcome });
    }
    let count = |is: fn(&Outcome) -> bool| testcase.iter().filter(|case| case.outcome.as_ref().is_some_and(is)).count();
    Suite {
        name: page,
        tests: testcase.len(),
        failures: count(|outcome| matches!(outcome, Outcome::Failure(_))),
        errors: count(|outcome| matches!(outcome, Outcome::Error(_))),
        skipped: count(|outcome| matches!(outcome, Outcome::Skipped(_))),
        testcase,
    }
}

fn cases(check: &str, entries: &[(&str, &Record, &str)]) -> Vec<(String, Option<Outcome>)> {
    let with = |status: &'static str| entries.iter().filter(move |entry| entry.0 == status);
    let name = |record: &Record| {
        let element = wording::label(record).or_else(|| wording::element(record));
        format!("{check}: {}", element.as_deref().unwrap_or("the page"))
    };
    let mut cases = Vec::new();
    for (_, record, _) in with(Status::Fail.name()) {
        let fault = Fault { message: wording::measurement(record), description: wording::description(record) };
        cases.push((name(record), Some(Outcome::Failure(fault))));
    }
    for (_, record, reason) in with("ignored") {
        cases.push((name(record), Some(Outcome::Skipped(format!("set aside: {}", line(reason, 1000))))));
    }
    if let Some((_, record, _)) = with(Status::Skip.name()).next() {
        cases.push((format!("{check} (not tested)"), Some(Outcome::Skipped(line(&record.actual, 1000)))));
    }
    let warnings = with(Status::Warn.name()).map(|entry| format!("warning: {}", wording::description(entry.1)));
    let warnings = Some(warnings.collect::<Vec<_>>().join("\n\n")).filter(|warnings| !warnings.is_empty());
    if warnings.is_some() || with(Status::Pass.name()).next().is_some() {
        cases.push((check.into(), warnings.map(Outcome::SystemOut)));
    }
    cases
}
