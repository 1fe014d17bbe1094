//! A comparison as text, Markdown and HTML. Text from a page stays text in each.

mod html;

use std::fmt::Write;

use sitegauge_core::Severity;
use sitegauge_core::evidence::state_name;
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::text::{count, markdown, printable, shorten};
use sitegauge_report::{PageTest, junit_of_pages};
use sitegauge_scoring::verdict::WEIGHTS;

use crate::attempts::MOST_ATTEMPTS;
use crate::{Change, Comparison, Dimension, Mismatch, PageVerdict, Verdict};

/// The most mismatches that the text form lists.
const LISTED: usize = 12;
/// The most pages or masks that one line names.
const NAMED: usize = 5;
/// The most changed pages and mismatches in Markdown, which must fit a comment on a pull request.
const IN_MARKDOWN: usize = 60;

/// A dimension's line in the score table.
struct Row {
    name: &'static str,
    score: String,
    weight: String,
    weighted: String,
    issue: String,
}

impl Comparison {
    /// The verdict, the dimensions and the main mismatches, for a terminal or an agent.
    pub fn to_text(&self) -> String {
        let scores: Vec<_> = self.rows().iter().map(|row| format!("{} {}", row.name, row.score)).collect();
        let mut lines = vec![self.headline(), scores.join("  ")];
        lines.extend(self.changed_pages().take(LISTED).map(|page| format!("  {} {}", page.result(), page.path)));
        for (mismatch, number) in self.mismatches.iter().take(LISTED).zip(1..) {
            lines.extend([
                String::new(),
                format!("{number}. {} {}: {}", mismatch.level(), mismatch.dimension.name(), mismatch.subject()),
                format!("   {}", mismatch.difference()),
                format!("   {}", mismatch.remedy()),
            ]);
        }
        if self.mismatches.len() > LISTED {
            lines.extend([String::new(), format!("and {} more in the other formats", self.mismatches.len() - LISTED)]);
        }
        lines.extend(self.notes().into_iter().flat_map(|note| [String::new(), note]));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    /// The score table, the changed pages, the mismatches by impact, and the next steps.
    pub fn to_markdown(&self) -> String {
        let (actual, reference) = (markdown(&self.actual), markdown(&self.reference));
        let mut out = format!("# {}\n\n{actual} against {reference}\n\n", self.headline());
        out.push_str("| Dimension | Score | Weight | Weighted | Issue |\n|---|--:|--:|--:|---|\n");
        for Row { name, score, weight, weighted, issue } in self.rows() {
            let _ = writeln!(out, "| {name} | {score} | {weight} | {weighted} | {} |", markdown(&issue));
        }
        for (page, place) in self.changed_pages().take(IN_MARKDOWN).zip(0..) {
            out.push_str(if place == 0 { "\n## Pages\n\n| Page | Result |\n|---|---|\n" } else { "" });
            let _ = writeln!(out, "| {} | {} |", markdown(&page.path), page.result());
        }
        if !self.mismatches.is_empty() {
            out.push_str(
                "\n## Mismatches\n\n| # | Severity | Dimension | Element | Difference |\n|--:|---|---|---|---|\n",
            );
            for (mismatch, number) in self.mismatches.iter().take(IN_MARKDOWN).zip(1..) {
                let (level, dimension) = (mismatch.level(), mismatch.dimension.name());
                let (subject, difference) = (markdown(&mismatch.subject()), markdown(&mismatch.difference()));
                let _ = writeln!(out, "| {number} | {level} | {dimension} | {subject} | {difference} |");
            }
            out.push_str("\n## Next steps\n\n");
            for (mismatch, number) in self.mismatches.iter().take(IN_MARKDOWN).zip(1..) {
                let score = mismatch.score_after_fix.floor();
                let _ = writeln!(out, "{number}. {} (score then {score})", markdown(&mismatch.remedy()));
            }
        }
        if self.mismatches.len() > IN_MARKDOWN {
            let _ = writeln!(out, "\n{} more are in the other formats.", self.mismatches.len() - IN_MARKDOWN);
        }
        self.notes().iter().fold(out, |out, note| format!("{out}\n{}\n", markdown(note)))
    }

    /// A suite for each page, which fails with its verdict or, if `strict`, with any mismatch.
    pub fn to_junit(&self, strict: bool) -> String {
        let own =
            [PageVerdict { path: self.actual.clone(), change: Change::Same, verdict: self.verdict, score: self.score }];
        let pages = (if self.pages.is_empty() { &own } else { &self.pages[..] }).iter().map(|page| {
            let shown = self.mismatches.iter().filter(|it| it.pages.is_empty() || it.pages.contains(&page.path));
            let lines: Vec<_> =
                shown.map(|it| format!("{}: {}; {}", it.subject(), it.difference(), it.remedy())).collect();
            let fails = page.verdict != Verdict::Pass || (strict && !lines.is_empty());
            PageTest { page: page.path.clone(), failure: fails.then(|| page.result()), lines }
        });
        junit_of_pages("looks like its reference", pages)
    }

    /// The worst first.
    fn changed_pages(&self) -> impl Iterator<Item = &PageVerdict> {
        let mut changed: Vec<_> = self.pages.iter().filter(|page| page.change != Change::Same).collect();
        changed.sort_by(|first, second| first.score.total_cmp(&second.score));
        changed.into_iter()
    }

    /// "REVISE 85/100, 2 causes; attempt 2 of 5, was 72, +13".
    fn headline(&self) -> String {
        let mut line = format!("{} {}/100", self.verdict.name(), self.score.floor());
        if !self.mismatches.is_empty() {
            let _ = write!(line, ", {}", count(self.mismatches.len(), "cause"));
        }
        if !self.pages.is_empty() {
            let _ = write!(line, ", {} of {} changed", self.changed_pages().count(), count(self.pages.len(), "page"));
        }
        let _ = match self.attempt {
            Some(attempt @ ..=MOST_ATTEMPTS) => write!(line, "; attempt {attempt} of {MOST_ATTEMPTS}"),
            Some(attempt) => write!(line, "; attempt {attempt}"),
            None => Ok(()),
        };
        if let Some(previous) = self.previous_score.map(f64::floor) {
            let _ = write!(line, ", was {previous}, {:+}", self.score.floor() - previous);
        }
        line
    }

    fn rows(&self) -> Vec<Row> {
        let score = |dimension: &Dimension| self.dimensions.get(dimension).copied().flatten().map(f64::from);
        let weighed = || Dimension::ALL.into_iter().zip(WEIGHTS);
        let measured: f64 = weighed().filter(|entry| score(&entry.0).is_some()).map(|entry| entry.1).sum();
        let row = |(dimension, weight): (Dimension, f64)| {
            let (score, weight) = (score(&dimension), weight / measured);
            let cell = |text: &dyn Fn(f64) -> String| score.map_or("–".into(), text);
            let first = self.mismatches.iter().find(|mismatch| mismatch.dimension == dimension);
            Row {
                name: dimension.name(),
                score: cell(&|score| score.to_string()),
                weight: cell(&|_| format!("{weight:.2}")),
                weighted: cell(&|score| format!("{:.2}", score * weight)),
                issue: score.map_or("not measured".into(), |_| first.map(Mismatch::difference).unwrap_or_default()),
            }
        };
        weighed().map(row).collect()
    }

    fn notes(&self) -> Vec<String> {
        let escalation = self.escalation.iter().map(|escalation| {
            let (score, attempt) = (escalation.best_score.floor(), escalation.best_attempt);
            let recurring = escalation.recurring.as_ref().map(|what| format!(" What keeps coming back: {what}."));
            let (recurring, advice) = (recurring.unwrap_or_default(), &escalation.recommendation);
            format!("Escalated. The best score was {score}, at attempt {attempt}.{recurring} {advice}")
        });
        let scale = self
            .scale
            .iter()
            .map(|scale| format!("The picture was read at {scale}×, as {}.", self.viewports.join(", ")));
        let saved = self.saved_baseline.iter().map(|file| format!("Saved as a baseline: {file}"));
        let masked: Vec<_> = self.masked.iter().map(|target| target.element.clone()).collect();
        let masked = (!masked.is_empty()).then(|| format!("Masked, for changing by itself: {}.", first_of(&masked)));
        escalation
            .chain(masked)
            .chain(scale)
            .chain(saved)
            .chain(HeldRequest::lines(&self.held))
            .chain(self.warnings.iter().map(|warning| format!("Note: {warning}")))
            .collect()
    }
}

fn first_of(names: &[String]) -> String {
    match names.len().checked_sub(NAMED) {
        Some(more @ 1..) => format!("{} and {more} more", names[..NAMED].join(", ")),
        _ => names.join(", "),
    }
}

impl Verdict {
    fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Revise => "REVISE",
            Self::Fail => "FAIL",
        }
    }
}

impl PageVerdict {
    fn result(&self) -> String {
        match self.change {
            Change::Added => "added".into(),
            Change::Removed => "removed".into(),
            _ => format!("{} {}", self.verdict.name(), self.score.floor()),
        }
    }
}

impl Mismatch {
    fn level(&self) -> &'static str {
        match self.severity {
            Severity::Medium => "medium",
            Severity::Low => "low",
            _ => "high",
        }
    }

    /// `a#cta "Book a visit" and 2 more, at mobile`.
    fn subject(&self) -> String {
        let mut subject = self.target.element.clone();
        if !self.target.label.is_empty() {
            let _ = write!(subject, " \"{}\"", shorten(&self.target.label, 40));
        }
        if self.elements > 1 {
            let _ = write!(subject, " and {} more", self.elements - 1);
        }
        if let Some(journey) = &self.journey {
            let _ = write!(subject, ", in {}", state_name(journey, self.look.as_deref()));
        }
        if !self.pages.is_empty() {
            let _ = write!(subject, ", on {}", first_of(&self.pages));
        }
        if !self.viewports.is_empty() {
            let _ = write!(subject, ", at {}", self.viewports.join(", "));
        }
        subject
    }

    fn difference(&self) -> String {
        let state = self.state.as_ref().map(|state| format!(" ({state})")).unwrap_or_default();
        format!("{}{state} is {}, expected {}", self.property, shorten(&self.actual, 90), shorten(&self.expected, 90))
    }

    fn remedy(&self) -> String {
        let place = self.source.as_ref().map(|source| format!("{}:{}: ", source.file, source.line));
        format!("{}{}", place.unwrap_or_default(), self.fix)
    }
}
