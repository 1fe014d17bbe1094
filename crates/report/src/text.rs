//! The report for a terminal. It ends on the verdict, which is what stays on screen.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use sitegauge_core::Status;
use sitegauge_core::report::{Problem, Record, Report};
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::text::{count, printable};

use crate::diff::Diff;
use crate::outline::{self, Group, Reason};
use crate::wording::{self, LOW_CONFIDENCE, Places, line};

const WIDTH: usize = 100;
/// How many untested controls are named for each reason.
const NAMED: usize = 3;
const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

/// How much of a long list is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// A few causes of each check, a few places of each cause, and a line for each check that only warns.
    Short,
    /// Every cause and place.
    Full,
}

/// The report, with colour codes.
pub fn report(report: &Report, length: Length) -> String {
    let mut screen = Screen::new(report, length);
    screen.identity();
    if !report.complete {
        screen.write(0, 0, &[(colour(Status::Warn), "This run was cut short; the notes at the end say why.")]);
    }
    if let Some(caveat) = report.caveat() {
        screen.write(0, 0, &[(colour(Status::Warn), &caveat)]);
    }
    screen.groups(&outline::groups(report));
    screen.reasons("Set aside", &outline::set_aside(report));
    screen.reasons("Not tested", &outline::reasons(report, Status::Skip));
    if length == Length::Full {
        screen.reasons("Noted", &outline::reasons(report, Status::Info));
    }
    screen.out.push('\n');
    screen.held();
    screen.measures();
    screen.verdict();
    screen.out
}

/// What changed between two runs, with colour codes.
pub fn diff(diff: &Diff, length: Length) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}\n", wording::title(&diff.new), diff.runs());
    for (heading, part) in [
        ("New", &diff.new),
        ("Not tested before", &diff.not_tested_before),
        ("Fixed", &diff.fixed),
        ("Not tested again", &diff.untested),
    ]
    .into_iter()
    .chain((length == Length::Full).then_some(("Unchanged", &diff.unchanged)))
    .filter(|part| !part.1.findings.is_empty())
    {
        let mut screen = Screen::new(part, length);
        screen.advises = heading != "Fixed";
        screen.groups(&outline::groups(part));
        let style = BOLD.underline();
        out += &format!("\n{style}{heading}{style:#}\n{}", screen.out);
    }
    let style = colour(if diff.new.has_failures() { Status::Fail } else { Status::Pass });
    out + &format!("\n{style}{}{style:#}\n", diff.summary())
}

fn colour(status: Status) -> Style {
    match status {
        Status::Fail => AnsiColor::Red.on_default().bold(),
        Status::Warn => AnsiColor::Yellow.on_default().bold(),
        _ => AnsiColor::Green.on_default().bold(),
    }
}

struct Screen<'a> {
    report: &'a Report,
    places: Places,
    length: Length,
    advises: bool,
    /// Something was left out to keep it short.
    shortened: bool,
    out: String,
}

impl<'a> Screen<'a> {
    fn new(report: &'a Report, length: Length) -> Self {
        Self { report, places: Places::of(report), length, advises: true, shortened: false, out: String::new() }
    }

    /// Writes styled pieces as one paragraph, whose further lines hang at `hang`. All text passes through here.
    fn write(&mut self, indent: usize, hang: usize, pieces: &[(Style, &str)]) {
        let mut column = indent;
        self.out += &" ".repeat(indent);
        let mut gap = "";
        for (style, text) in pieces.iter().filter(|piece| !piece.1.is_empty()) {
            let mut words = String::new();
            for word in line(text, self.limit(400)).split(' ') {
                let width = word.chars().count();
                if column + gap.len() + width > WIDTH && column > hang {
                    words = format!("{words}\n{:hang$}", "");
                    column = hang;
                    gap = "";
                }
                words = words + gap + word;
                column = column + gap.len() + width;
                gap = " ";
            }
            self.out += &format!("{style}{words}{style:#}");
            gap = if text.ends_with(':') { " " } else { "  " };
        }
        self.out.push('\n');
    }

    fn limit(&self, short: usize) -> usize {
        if self.length == Length::Short { short } else { usize::MAX }
    }

    /// Says how many of `total` were left out after `shown`.
    fn more(&mut self, indent: usize, total: usize, shown: usize, noun: &str) {
        if total > shown {
            self.shortened = true;
            self.write(indent, indent, &[(DIM, &format!("… and {}", count(total - shown, &format!("more {noun}"))))]);
        }
    }

    fn identity(&mut self) {
        let report = self.report;
        let (title, entered) = (wording::title(report), wording::targets(&report.run.targets));
        let moved = report.pages.first().filter(|page| page.final_url != page.url && report.run.targets.len() == 1);
        let moved = moved.map(|page| format!("→ {}", page.final_url)).unwrap_or_default();
        self.write(0, 0, &[(BOLD, &title), (CODE, if entered == title { "" } else { &entered }), (CODE, &moved)]);
        self.write(0, 0, &[(DIM, &format!("{} · run {}", wording::run_facts(report), report.run.id))]);
    }

    fn groups(&mut self, groups: &[Group<'_>]) {
        let mut after_brief = false;
        for group in groups {
            let brief = group.status == Status::Warn && self.length == Length::Short;
            if !after_brief {
                self.out.push('\n');
            }
            after_brief = brief;
            if brief { self.brief_group(group) } else { self.group(group) }
        }
    }

    /// A check's warnings, by the most widespread one.
    fn brief_group(&mut self, group: &Group<'_>) {
        let Some((problem, first)) = group.problems.first().zip(group.findings().next()) else { return };
        let others = group.findings().count() - 1;
        self.shortened = true;
        let place = wording::label(first).or_else(|| wording::element(first)).or_else(|| wording::source(first));
        let place = place.or_else(|| self.places.pages(first));
        let more = if others > 0 { format!(" +{others}") } else { String::new() };
        let place = place.unwrap_or_default() + &more;
        let cause = line(problem.cause, 150);
        self.write(0, 6, &[(colour(Status::Warn), "warn"), (BOLD, group.check), (PLAIN, &cause), (DIM, place.trim())]);
    }

    fn group(&mut self, group: &Group<'_>) {
        let word = if group.status == Status::Fail { "FAIL" } else { "warn" };
        let style = if self.advises { colour(group.status) } else { colour(Status::Pass) };
        self.write(
            0,
            6,
            &[(style, if self.advises { word } else { "gone" }), (BOLD, group.check), (DIM, &group.size())],
        );
        let (shown, fix) = (self.limit(3), outline::shared_fix(group.findings()));
        for problem in group.problems.iter().take(shown) {
            self.problem(problem);
            let first = problem.findings.first().and_then(|record| record.fix.as_deref());
            self.fix(8, first.filter(|_| fix.is_none()));
        }
        self.more(6, group.problems.len(), shown, "cause");
        self.fix(6, fix);
    }

    fn fix(&mut self, indent: usize, fix: Option<&str>) {
        if let Some(fix) = fix.filter(|_| self.advises) {
            self.write(indent, indent + 5, &[(AnsiColor::Green.on_default(), "fix:"), (PLAIN, fix)]);
        }
    }

    fn problem(&mut self, problem: &Problem<'_>) {
        let expected = problem.findings.first().and_then(|record| record.expected.as_ref());
        let expected = expected.map(|expected| format!("(expected {expected})")).unwrap_or_default();
        self.write(6, 6, &[(PLAIN, problem.cause), (DIM, &expected)]);
        // Without their selectors, many places would read alike.
        let mut named = HashSet::new();
        let distinct = problem.findings.iter().filter(|record| {
            self.length == Length::Full
                || named.insert((
                    wording::label(record),
                    wording::element(record),
                    &record.page,
                    wording::source(record),
                ))
        });
        let shown: Vec<_> = distinct.take(self.limit(3)).collect();
        let mut said = problem.cause;
        for record in &shown {
            self.place(8, record, if record.actual == said { "" } else { &record.actual });
            said = &record.actual;
        }
        self.more(8, problem.findings.len(), shown.len(), "place");
        wording::signs(problem).into_iter().for_each(|signs| self.write(8, 8, &[(DIM, &signs)]));
    }

    fn place(&mut self, indent: usize, record: &Record, actual: &str) {
        let element = if self.length == Length::Full { wording::selector(record) } else { wording::element(record) };
        let [label, element, pages, viewports, source] = [
            wording::label(record),
            element,
            self.places.pages(record).map(|pages| format!("on {pages}")),
            self.places.viewports(record).map(|viewports| format!("at {viewports}")),
            wording::source_or_reason(record),
        ]
        .map(Option::unwrap_or_default);
        let is_identified = self.length == Length::Full && record.status.is_flagged();
        let id = if is_identified { wording::short_fingerprint(record) } else { String::new() };
        let way = wording::way(record).unwrap_or_default();
        let pieces = [
            (PLAIN, &*label),
            (CODE, &element),
            (DIM, &pages),
            (DIM, &viewports),
            (PLAIN, &way),
            (if record.no_source.is_some() { DIM } else { BOLD }, &source),
            (DIM, if record.carried.is_some() && record.status.is_flagged() { "carried" } else { "" }),
            (DIM, actual),
            (DIM, &id),
        ];
        if pieces.iter().any(|piece| !piece.1.is_empty()) {
            self.write(indent, indent + 2, &pieces);
        }
    }

    fn reasons(&mut self, heading: &str, reasons: &[Reason<'_>]) {
        if reasons.is_empty() {
            return;
        }
        self.out.push('\n');
        self.write(0, 0, &[(BOLD, heading)]);
        let shown = self.limit(3);
        for reason in reasons.iter().take(shown) {
            let (number, checks) = (reason.findings.len().to_string(), reason.checks(self.limit(2)));
            let text = line(reason.reason, self.limit(120));
            self.write(4usize.saturating_sub(number.len()), 6, &[(DIM, &number), (PLAIN, &text), (DIM, &checks)]);
            let labels: Vec<_> = reason.findings.iter().filter_map(|record| wording::label(record)).collect();
            if self.length == Length::Short && !labels.is_empty() {
                let more = if labels.len() > NAMED { ", …" } else { "" };
                self.write(8, 8, &[(DIM, &format!("{}{more}", labels[..labels.len().min(NAMED)].join(", ")))]);
            }
            if self.length == Length::Full {
                let on_elements = reason.findings.iter().filter(|record| record.target.is_some());
                on_elements.for_each(|record| self.place(8, record, ""));
            }
        }
        self.more(6, reasons.len(), shown, "reason");
    }

    fn held(&mut self) {
        if let Some((list, _)) = HeldRequest::notes(&self.report.written, |_| false) {
            self.write(0, 6, &[(BOLD, "Wrote"), (PLAIN, &list)]);
        }
        let advised: Vec<_> =
            self.report.findings.iter().filter_map(|record| record.measured.get("allow_request")).collect();
        let is_advised = |held: &HeldRequest| advised.iter().any(|pattern| **pattern == held.pattern());
        let Some((list, setting)) = HeldRequest::notes(&self.report.held, is_advised) else { return };
        self.write(0, 6, &[(BOLD, "Held"), (PLAIN, &list)]);
        if let Some(setting) = setting {
            self.write(6, 6, &[(PLAIN, HeldRequest::ADVICE)]);
            // Never wrapped or cut, since it is there to be pasted.
            self.out += &format!("      {CODE}{}{CODE:#}\n", printable(&setting));
        }
    }

    fn measures(&mut self) {
        let (report, scores) = (self.report, &self.report.scores);
        let pillars = scores.pillars.iter().filter_map(|(pillar, score)| {
            score.as_ref().map(|score| format!("{} {}/4", wording::pillar_name(*pillar), score.score))
        });
        let pillars = pillars.collect::<Vec<_>>().join(", ");
        if !pillars.is_empty() {
            let total =
                scores.total.map(|total| format!("{total}/20 {}", scores.rating.as_deref().unwrap_or_default()));
            self.write(0, 2, &[(BOLD, "Design score"), (BOLD, &total.unwrap_or_else(|| "in part".into()))]);
            self.write(2, 2, &[(PLAIN, &pillars)]);
            if scores.confidence < LOW_CONFIDENCE {
                let doubt = format!("confidence {}%: these scores rest on little evidence", scores.confidence);
                self.write(2, 2, &[(colour(Status::Warn), &doubt)]);
            }
        }
        let hindered = report.personas.iter().filter(|persona| !persona.unmet.is_empty());
        let hindered = hindered.map(|persona| persona.name.replace('-', " ")).collect::<Vec<_>>().join(", ");
        if !hindered.is_empty() && self.length == Length::Full {
            self.write(0, 10, &[(BOLD, "Hard to use for"), (PLAIN, &hindered)]);
        }
        if let Some(reach) = wording::reach(report) {
            self.write(0, 2, &[(BOLD, "Reached"), (PLAIN, &reach)]);
        }
        if let Some(tabs) = outline::tab_summary(report) {
            self.write(0, 6, &[(BOLD, "Tabs"), (PLAIN, &tabs)]);
        }
        if let Some(changes) = wording::changes(report) {
            self.write(0, 2, &[(BOLD, "Changed"), (PLAIN, &changes)]);
            let changed =
                report.pages.iter().filter_map(|page| Some((self.places.page(&page.url), page.changed.clone()?)));
            self.list(changed.collect(), "page");
        }
        if let Some(coverage) = &report.coverage {
            self.write(0, 2, &[(BOLD, "Code"), (PLAIN, &wording::code_share(coverage))]);
            self.list(coverage.unreached.iter().map(wording::gap).collect(), "part");
        }
        if !report.stale.is_empty() {
            self.write(0, 2, &[(BOLD, "Stale"), (PLAIN, "these matched nothing, and can be removed")]);
            self.list(report.stale.iter().map(|stale| (String::new(), wording::stale(stale))).collect(), "line");
        }
    }

    /// Places, each with what is said of it.
    fn list(&mut self, rows: Vec<(String, String)>, noun: &str) {
        let shown = self.limit(5);
        rows.iter().take(shown).for_each(|(place, text)| self.write(2, 4, &[(CODE, place), (PLAIN, text)]));
        self.more(2, rows.len(), shown, noun);
    }

    fn verdict(&mut self) {
        let report = self.report;
        let shown = self.limit(5);
        // The caveat is the first note, and stands here a second time, where it stays on screen.
        for warning in report.warnings.iter().take(shown) {
            self.write(0, 6, &[(colour(Status::Warn), "Note"), (PLAIN, warning)]);
        }
        self.more(6, report.warnings.len(), shown, "note");
        if !report.complete {
            self.write(0, 0, &[(colour(Status::Warn), "The run was cut short, so this report is incomplete.")]);
        }
        let hint = if self.shortened { "(--all lists everything)" } else { "" };
        let (verdict, others) = (wording::verdict(report), wording::other_counts(report));
        self.write(0, 0, &[(colour(wording::mood(report)), &verdict), (PLAIN, &others), (DIM, hint)]);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{finding, report_of};

    #[test]
    fn many_problems_of_one_check_are_shortened_and_counted() {
        let many = (0..50)
            .map(|n| finding("text.contrast", "fail", &format!("#p{n}"), json!({"cause": format!("c{}", n % 10)})));
        let many = report_of(many);
        let short = report(&many, Length::Short);
        assert!(short.contains("50 failures, 10 causes") && short.contains("7 more causes"), "{short}");
        assert!(short.lines().count() < 32 && short.contains("--all"), "{short}");
        assert_eq!(report(&many, Length::Full).matches("#p").count(), 50);
    }

    #[test]
    fn controls_that_were_left_are_counted_by_reason() {
        let mut run = report_of([finding("text.contrast", "pass", "#a", json!({}))]);
        let unreached = json!([{"reason": "unsafe", "count": 1}, {"reason": "budget", "count": 2}]);
        let coverage = json!({"controls": 7, "operated": 4, "unreached": unreached});
        run.pages[0].coverage = Some(serde_json::from_value(coverage).unwrap());
        let short = sitegauge_core::text::collapse(&report(&run, Length::Short));
        for phrase in ["4 of 7 controls operated", "1 is left alone by safe mode", "2 are over the budget"] {
            assert!(short.contains(phrase), "{phrase}: {short}");
        }
    }

    #[test]
    fn a_run_that_proved_nothing_does_not_read_as_a_pass() {
        let mut skipped = report_of([finding("link.status", "skip", "#a", json!({}))]);
        assert!(report(&skipped, Length::Short).contains("Nothing could be tested"));
        skipped.complete = false;
        assert!(report(&skipped, Length::Short).contains("cut short"));
    }
}
