//! Failures and journeys as Playwright tests.

mod code;
mod script;

use std::collections::BTreeSet;

use sitegauge_core::Viewport;
use sitegauge_core::journey::{Journey, Login};
use sitegauge_core::report::{Record, Report};
use sitegauge_core::steps::{Action, Step};
use url::{Position, Url};

use self::code::Code;
use self::script::Script;
use crate::wording::{self, Places, line};

const FIXTURE: &str = include_str!("playwright/sitegauge.ts");
const CONFIG: &str = include_str!("playwright/playwright.config.ts");

/// Tests, and the files that they share.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Export {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// How many of them are tests.
    pub tests: usize,
    /// The environment variables that the tests read.
    pub variables: BTreeSet<String>,
}

/// What the settings say about the site.
pub struct Setup<'a> {
    /// It runs before each test.
    pub login: Option<&'a Login>,
    /// All that a finding may name.
    pub journeys: &'a [Journey],
    /// The `allow-request` patterns.
    pub reads: &'a [String],
}

struct Writer<'a> {
    report: &'a Report,
    setup: &'a Setup<'a>,
    /// The first page, whose origin the tests can be pointed away from.
    home: Url,
    export: Export,
}

/// A test for each of these failures that has a proof, and for each of these journeys. None if the run has no page.
pub fn export(report: &Report, failures: &[&Record], journeys: &[&Journey], setup: &Setup<'_>) -> Option<Export> {
    let home = report.pages.first()?.url.parse().ok()?;
    let mut writer = Writer { report, setup, home, export: Export::default() };
    failures.iter().for_each(|record| writer.add_failure(record));
    journeys.iter().for_each(|journey| writer.add_journey(journey));
    writer.export.tests = writer.export.files.len();
    writer.add_shared_files();
    Some(writer.export)
}

impl Writer<'_> {
    fn add_failure(&mut self, record: &Record) {
        let Some(proof) = &record.proof else { return };
        let made_up = self.report.own_steps_to(record);
        let lead = match &record.journey {
            Some(name) if made_up.is_none() => {
                self.setup.journeys.iter().find(|journey| journey.name == *name).map(|it| steps_to(it, record))
            }
            _ => Some(made_up.unwrap_or_default()),
        };
        let Some(lead) = lead else { return };
        let writes = proof.writes || made_up.is_some() || lead.iter().any(|step| step.writes);
        let mut script = self.begin(Code::text(&self.path(&record.page)), writes);
        script.add_written(lead);
        script.roles = proof.roles.clone();
        script.add_found(&record.via, None);
        script.prepare(&proof.claim);
        script.add_found(&proof.steps, proof.in_own_item);
        script.expect(&proof.claim, &record.via);
        let subject = wording::label(record).or_else(|| wording::element(record)).unwrap_or_else(|| "the page".into());
        let page = Places::of(self.report).page(&record.page);
        let title = format!("{}: {subject} on {page} is mended ({})", record.check, line(&record.actual, 100));
        let name = format!("{}-{}", record.check, wording::short_fingerprint(record));
        let viewport =
            record.viewports.first().or(self.report.run.viewports.first()).and_then(|name| name.parse().ok());
        self.add_test(&name, &title, writes, viewport, script);
    }

    fn add_journey(&mut self, journey: &Journey) {
        let mut start = Script::default();
        let address = start.written(&self.path(journey.url.as_deref().unwrap_or(self.home.as_str())));
        let mut script = self.begin(address, journey.has_writes());
        script.variables.extend(start.variables);
        script.add_written(&journey.steps);
        script.add("expectContent", []);
        let first = self.report.run.viewports.first().and_then(|name| name.parse().ok());
        let viewport = journey.home(&first.unwrap_or_else(Viewport::desktop));
        let title = format!("journey: {}", line(&journey.name, 100));
        self.add_test(&format!("journey-{}", journey.name), &title, journey.has_writes(), Some(viewport), script);
    }

    fn begin(&self, address: Code, writes: bool) -> Script {
        let mut script = Script::default();
        if writes {
            script.add("allowWrites", []);
        }
        script.add("open", [address]);
        script
    }

    /// An address on the first page's site loses its origin.
    fn path(&self, address: &str) -> String {
        let own = address.strip_prefix(&self.home[..Position::BeforePath]);
        own.filter(|path| path.starts_with('/') && !path.starts_with("//")).unwrap_or(address).into()
    }

    fn add_test(&mut self, name: &str, title: &str, writes: bool, viewport: Option<Viewport>, script: Script) {
        let viewport = viewport.unwrap_or_else(Viewport::desktop);
        let touch = if viewport.is_touch() { ", hasTouch: true" } else { "" };
        let dark = if self.report.run.dark { "test.use({ colorScheme: \"dark\" });\n" } else { "" };
        let title = Code::text(&format!("{title}{}", if writes { " [writes]" } else { "" })).flat();
        let fixtures = &["page", "site"][usize::from(!script.uses_page)..];
        let head = match format!("test({title}, async ({{ {} }}) => {{", fixtures.join(", ")) {
            head if code::fits(&head) => head,
            _ => format!("test({title}, async ({{\n  {},\n}}) => {{", fixtures.join(",\n  ")),
        };
        let text = format!(
            "import {{ test }} from \"./sitegauge\";\n\ntest.use({{ viewport: {{ width: {}, height: {} }}{touch} }});\n{dark}\n{head}\n{}}});\n",
            viewport.width(),
            viewport.height(),
            script.statements,
        );
        let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = line(&words.collect::<Vec<_>>().join("-").to_lowercase(), 60);
        while self.export.files.iter().any(|file| file.0 == format!("{stem}.spec.ts")) {
            stem += "-2";
        }
        self.export.files.push((format!("{stem}.spec.ts"), text));
        self.export.variables.extend(script.variables);
    }

    fn add_shared_files(&mut self) {
        let mut script = Script::default();
        script.add("serveFrom", [Code::text(&self.home[..Position::BeforePath])]);
        self.setup.reads.iter().for_each(|request| script.add("allowRequest", [Code::text(request)]));
        if let Some(login) = self.setup.login {
            let address = script.written(&self.path(login.url.as_deref().unwrap_or(self.home.as_str())));
            script.add("allowWrites", []);
            script.add("open", [address]);
            script.add_written(&login.steps);
            script.add("holdWrites", []);
        }
        let setup = format!(
            "import type {{ Site }} from \"./sitegauge\";\n\n/** Runs before each test. */\nexport async function setUp(site: Site) {{\n{}}}\n",
            script.statements
        );
        self.export.variables.extend(script.variables);
        let shared = [("setup.ts", setup), ("sitegauge.ts", FIXTURE.into()), ("playwright.config.ts", CONFIG.into())];
        self.export.files.extend(shared.map(|(name, text)| (name.into(), text)));
    }
}

/// A journey's steps up to the state in which a finding holds.
fn steps_to<'a>(journey: &'a Journey, record: &Record) -> &'a [Step] {
    let is_its_look = |step: &Step| matches!(&step.action, Action::Look(name) if Some(name) == record.look.as_ref());
    journey.steps.split(is_its_look).next().unwrap_or_default()
}
