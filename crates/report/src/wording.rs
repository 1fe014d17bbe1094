//! Words and phrases that all formats share.

use std::collections::BTreeSet;

use sitegauge_core::finding::Basis;
use sitegauge_core::report::{CodeCoverage, Coverage, Gap, Problem, Record, Report, Stale};
use sitegauge_core::text::{collapse, count, percent_decoded, printable, shorten};
use sitegauge_core::{Pillar, Source, Status};
use url::{Position, Url};

/// Under this, a report says that it rests on little evidence.
pub(crate) const LOW_CONFIDENCE: u32 = 65;

/// One line of at most `limit` characters, without any that steer a terminal, reorder text or break XML.
pub fn line(text: &str, limit: usize) -> String {
    shorten(&collapse(&printable(text)), limit)
}

/// Advice in parts, each with whether it stood between backticks.
pub(crate) fn code_spans(advice: &str) -> Vec<(bool, String)> {
    let advice = line(advice, 1000);
    match advice.matches('`').count() % 2 {
        0 => advice.split('`').enumerate().map(|(nth, part)| (nth % 2 == 1, part.into())).collect(),
        _ => vec![(false, advice)],
    }
}

/// "0.4 s", "2 min 5 s".
pub fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        ..60 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

/// An RFC 3339 time in UTC, to the minute.
pub fn moment(time: &str) -> String {
    time.get(..16).map_or_else(String::new, |minute| format!("{} UTC", line(&minute.replace('T', " "), 16)))
}

/// "a.example and 2 more".
pub fn targets(targets: &[String]) -> String {
    match targets {
        [] => String::new(),
        [only] => line(only, 120),
        [first, rest @ ..] => format!("{} and {} more", line(first, 80), rest.len()),
    }
}

/// The first page's title, or failing that what was entered.
pub(crate) fn title(report: &Report) -> String {
    let first = report.pages.first().map(|page| line(&page.title, 80)).filter(|title| !title.is_empty());
    match (first, report.run.targets.len()) {
        (Some(title), ..=1) => title,
        (Some(title), several) => format!("{} and {}", line(&title, 40), count(several - 1, "more page")),
        (None, 0) => "Audit".into(),
        (None, _) => targets(&report.run.targets),
    }
}

/// The result in a few words. A run that proved nothing does not read as a pass.
pub(crate) fn verdict(report: &Report) -> String {
    let counts = report.counts;
    match (counts.fail, counts.warn) {
        (0, _) if !report.complete => "Cut short, with no failure so far".into(),
        (0, 0) if counts.pass == 0 && counts.ignored == 0 && counts.skip > 0 => "Nothing could be tested".into(),
        (0, 0) => "No failures".into(),
        (0, warnings) => format!("No failures, {}", count(warnings, "warning")),
        (failures, 0) => count(failures, "failure"),
        (failures, warnings) => format!("{}, {}", count(failures, "failure"), count(warnings, "warning")),
    }
}

/// The status whose colour the verdict takes.
pub(crate) fn mood(report: &Report) -> Status {
    match report.counts {
        counts if counts.fail > 0 => Status::Fail,
        counts if !report.complete || (counts.pass == 0 && counts.skip > 0) => Status::Warn,
        _ => Status::Pass,
    }
}

/// "41 passed, 2 not tested, 1 set aside".
pub(crate) fn other_counts(report: &Report) -> String {
    let counts = report.counts;
    let optional = [(counts.skip, "not tested"), (counts.info, "noted"), (counts.ignored, "set aside")];
    let shown = std::iter::once((counts.pass, "passed")).chain(optional.into_iter().filter(|part| part.0 > 0));
    shown.map(|(number, word)| format!("{number} {word}")).collect::<Vec<_>>().join(", ")
}

/// Pages, engine, viewports, depth and time.
pub(crate) fn run_facts(report: &Report) -> String {
    let run = &report.run;
    let facts = [
        Some(count(report.pages.len(), "page")),
        match report.engine.as_str() {
            "cdp" => None,
            "http" => Some("without a browser".into()),
            name => Some(format!("{name} engine")),
        },
        (report.engine != "http" && !run.viewports.is_empty()).then(|| run.viewports.join(", ")),
        run.deep.then(|| "deep".into()),
        run.shard.map(|(index, total)| format!("shard {index}/{total}")),
        Some(duration(run.duration_ms)),
    ];
    line(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), 200)
}

pub(crate) fn pillar_name(pillar: Pillar) -> String {
    if pillar == Pillar::Color { "colour".into() } else { format!("{pillar:?}").to_lowercase() }
}

/// Names places as briefly as one report allows.
pub(crate) struct Places {
    /// The origin that all pages share, if they do.
    origin: Option<String>,
    several_pages: bool,
    viewports: usize,
}

impl Places {
    pub fn of(report: &Report) -> Self {
        let origin = |page: &str| Some(Url::parse(page).ok()?[..Position::BeforePath].to_owned());
        let first = report.pages.first().and_then(|page| origin(&page.url));
        let shared = report.pages.iter().all(|page| origin(&page.url) == first);
        let (several_pages, viewports) = (report.pages.len() > 1, report.run.viewports.len());
        Self { origin: first.filter(|_| shared), several_pages, viewports }
    }

    pub fn page(&self, url: &str) -> String {
        let path =
            self.origin.as_ref().and_then(|origin| url.strip_prefix(origin)).filter(|path| path.starts_with('/'));
        line(&percent_decoded(path.unwrap_or(url)), 160)
    }

    /// A page, with the state of a journey that starts on it.
    pub fn subject(&self, url: &str, state: Option<String>) -> String {
        self.page(url) + &state.map(|state| format!(" (journey {})", line(&state, 80))).unwrap_or_default()
    }

    /// A finding's pages; nothing where the report has only one, or the finding is on none.
    pub fn pages(&self, record: &Record) -> Option<String> {
        (self.several_pages && !is_about_a_file(record)).then(|| match record.also_on.len() {
            0 => self.subject(&record.page, record.state()),
            more => format!("{} and {}", self.subject(&record.page, record.state()), count(more, "more page")),
        })
    }

    /// A finding's widths or else its viewports; nothing where it holds at all of them.
    pub fn viewports(&self, record: &Record) -> Option<String> {
        if !record.widths.is_empty() {
            return Some(widths(record));
        }
        (1..self.viewports).contains(&record.viewports.len()).then(|| line(&record.viewports.join(", "), 80))
    }
}

/// Such as "320–479, 1000 px".
pub(crate) fn widths(record: &Record) -> String {
    let range = |(from, to): &(u32, u32)| if from == to { from.to_string() } else { format!("{from}–{to}") };
    line(&record.widths.iter().map(range).collect::<Vec<_>>().join(", "), 76) + " px"
}

/// Whether a finding comes from reading the source, and has a page only because every finding must.
pub(crate) fn is_about_a_file(record: &Record) -> bool {
    record.basis == [Basis::SourceFile]
}

/// What a visitor would call a finding's element, in quotes.
pub(crate) fn label(record: &Record) -> Option<String> {
    let label = line(&record.target.as_ref()?.label, 60);
    (!label.is_empty() && Some(&label) != element(record).as_ref()).then(|| format!("“{label}”"))
}

/// A finding's element in short, such as `a.nav-link`.
pub(crate) fn element(record: &Record) -> Option<String> {
    let target = record.target.as_ref()?;
    Some(line(if target.element.is_empty() { &target.selector } else { &target.element }, 60))
}

pub(crate) fn selector(record: &Record) -> Option<String> {
    record.target.as_ref().map(|target| line(&target.selector, 1000))
}

/// The line to change, and where the element is written if that is another.
pub(crate) fn source(record: &Record) -> Option<String> {
    let written_at = record.written_at.as_ref().filter(|written_at| Some(*written_at) != record.source.as_ref());
    match (record.source.as_ref().map(place), written_at.map(place)) {
        (Some(source), Some(element)) if source != element => Some(format!("{source} (element: {element})")),
        (source, element) => source.or(element),
    }
}

/// The same or, for a failure that has no line, why not.
pub(crate) fn source_or_reason(record: &Record) -> Option<String> {
    source(record).or_else(|| record.no_source.as_ref().map(|reason| format!("(no line: {})", line(reason, 200))))
}

/// What other checks have seen of a problem.
pub(crate) fn signs(problem: &Problem<'_>) -> Option<String> {
    let checks: BTreeSet<_> = problem.signs.iter().map(|sign| line(&sign.check, 100)).collect();
    (!checks.is_empty()).then(|| format!("It also fails {}", Vec::from_iter(checks).join(" and ")))
}

/// How many pages were tested and how many carried, in a run that tested only what had changed.
pub(crate) fn changes(report: &Report) -> Option<String> {
    let since = line(report.run.changed_since.as_ref()?, 80);
    let carried = report.pages.iter().filter(|page| page.carried.is_some()).count();
    let failures = report.failures().filter(|record| record.carried.is_some()).count();
    let failures = if failures > 0 { format!(" with {}", count(failures, "failure")) } else { String::new() };
    Some(format!(
        "{} tested, {carried} carried{failures}, since run {since}",
        count(report.pages.len() - carried, "page")
    ))
}

/// The share of the site's own code that ran.
pub(crate) fn code_share(coverage: &CodeCoverage) -> String {
    let unmapped = match &coverage.unmapped[..] {
        [] => String::new(),
        [one] => format!("; {} has no source map, and is counted as served", line(one, 80)),
        all => format!("; {} scripts have no source map, and are counted as served", all.len()),
    };
    match coverage.files.is_empty() {
        true => "none of the site's own was found".into(),
        false => format!("{} of functions and {} of lines ran{unmapped}", coverage.functions, coverage.lines),
    }
}

/// A part that did not run: its place, and what would reach it.
pub(crate) fn gap(gap: &Gap) -> (String, String) {
    let way = match gap.setting.as_deref() {
        Some("targets") => "; name it as a target".into(),
        Some("journey") => "; a journey can reach it".into(),
        Some(setting) => format!("; --{setting} reaches it"),
        None => String::new(),
    };
    let behind = gap.behind.as_ref().map(|behind| format!(", behind {behind}{way}")).unwrap_or_default();
    let name = gap.name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
    (
        format!("{}:{}", line(&gap.file, 200), gap.line),
        line(&format!("{name}{}{behind}", count(gap.lines as usize, "line")), 300),
    )
}

/// An ignore rule or a baseline entry that can be removed.
pub(crate) fn stale(stale: &Stale) -> String {
    line(&format!("{}: {}", if stale.kind == "ignore" { "[[ignore]]" } else { &stale.kind }, stale.about), 300)
}

/// `file:line`, and in a minified file `file:line:column rule`.
fn place(source: &Source) -> String {
    let column = source.column.map(|column| format!(":{column}")).unwrap_or_default();
    let rule = source.selector.as_ref().map(|selector| format!(" {}", line(selector, 60))).unwrap_or_default();
    format!("{}:{}{column}{rule}", line(&source.file, 200), source.line)
}

/// As much of a fingerprint as tells it from the others of a run.
pub(crate) fn short_fingerprint(record: &Record) -> String {
    line(record.fingerprint.get(..8).unwrap_or(&record.fingerprint), 8)
}

/// The state in which a finding holds: "after you click \"Book\"", "in the dark theme".
pub(crate) fn way(record: &Record) -> Option<String> {
    let steps: Vec<_> = record.via.iter().chain(&record.steps).map(|step| line(&step.to_string(), 60)).collect();
    let steps = (!steps.is_empty()).then(|| format!("after you {}", steps.join(", then ")));
    let scheme = record.scheme.as_ref().map(|scheme| format!("in the {} theme", line(scheme, 20)));
    scheme.into_iter().chain(steps).reduce(|scheme, steps| format!("{scheme}, {steps}"))
}

/// What the run reached, and what would reach the rest.
pub(crate) fn reach(report: &Report) -> Option<String> {
    let sum = Coverage::sum(report.pages.iter().filter_map(|page| page.coverage.as_ref()));
    let states =
        if sum.states.is_empty() { String::new() } else { format!(", {}", count(sum.states.len(), "further state")) };
    let dark = if sum.dark { ", a dark theme" } else { "" };
    let left = sum.unreached.iter().map(|left| {
        let are = if left.count == 1 { "is" } else { "are" };
        let why = match left.reason.as_str() {
            "hidden" => "stayed hidden (a journey can reach them)".into(),
            "unsafe" => format!("{are} left alone by safe mode (--allow lifts that)"),
            "budget" => format!("{are} over the budget (--deep raises it)"),
            "covered" => format!("{are} covered"),
            _ => "could not be tried".into(),
        };
        format!("; {} {why}", left.count)
    });
    let reached = format!(
        "{} of {} operated{states}{dark}, {}",
        sum.operated,
        count(sum.controls, "control"),
        count(report.pages.len(), "page")
    );
    (sum.controls > 0).then(|| left.fold(reached, |all, left| all + &left))
}

/// What was measured, and what was expected.
pub(crate) fn measurement(record: &Record) -> String {
    let expected = record.expected.as_ref().map(|expected| format!("; expected {}", line(expected, 300)));
    line(&record.actual, 1000) + &expected.unwrap_or_default()
}

/// Everything about a finding, a fact to a line, for formats that have one field of plain text.
pub(crate) fn description(record: &Record) -> String {
    let pages = std::iter::once(&record.page).chain(&record.also_on).map(String::as_str);
    let facts = [
        ("Element", label(record)),
        ("Selector", selector(record)),
        ("Page", (!is_about_a_file(record)).then(|| pages.collect::<Vec<_>>().join(", "))),
        ("Journey", record.state()),
        ("Viewports", Some(record.viewports.join(", "))),
        ("Widths", (!record.widths.is_empty()).then(|| widths(record))),
        ("State", way(record)),
        ("Source", source_or_reason(record)),
        ("Carried from run", record.carried.clone()),
        ("Fix", record.fix.clone()),
    ];
    let stated = facts.into_iter().filter_map(|(name, fact)| {
        fact.filter(|fact| !fact.is_empty()).map(|fact| format!("\n{name}: {}", line(&fact, 1000)))
    });
    std::iter::once(measurement(record)).chain(stated).collect()
}
