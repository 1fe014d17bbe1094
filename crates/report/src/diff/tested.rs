//! What a run tested, so that silence is never taken for a fix.

use std::collections::HashSet;

use sitegauge_core::check::id_matches;
use sitegauge_core::report::{Record, Report};
use sitegauge_core::steps::Action;
use sitegauge_core::{Level, Status};

use super::pages::Pages;

/// The ACT rule of a contrast that falls short at AAA alone.
const ENHANCED_CONTRAST: &str = "09o5cg";

/// What names an element from one run to the next.
type Element<'a> = (&'a str, &'a str);

/// What a run really looked at.
pub(super) struct Tested<'a> {
    pub report: &'a Report,
    pub pages: &'a Pages,
    visited: HashSet<String>,
    /// Check, page and element; no element where the whole check was skipped.
    skipped: HashSet<(&'a str, String, Option<Element<'a>>)>,
    passed: HashSet<(&'a str, String, Option<Element<'a>>)>,
    /// Checks that ran out of budget on a page, where only a pass shows that an element was tested.
    over_budget: HashSet<(&'a str, String)>,
}

pub(super) fn element(record: &Record) -> Option<(&str, &str)> {
    record.target.as_ref().map(|target| (&*target.element, &*target.label))
}

/// Whether a finding says that its check's budget was spent.
pub(super) fn is_over_budget(record: &Record) -> bool {
    // The first release gave a plain `count`, which meant a spent budget in the only checks that had one.
    let had_a_budget = id_matches(&record.check, "control") || record.check == "link.status";
    let is_of_first_release = had_a_budget && record.target.is_none() && record.measured.contains_key("count");
    record.status == Status::Info && (record.measured.contains_key("over_budget") || is_of_first_release)
}

impl<'a> Tested<'a> {
    pub(super) fn by(report: &'a Report, pages: &'a Pages) -> Self {
        let skips = report.findings.iter().filter(|record| record.status == Status::Skip);
        let passes = report.findings.iter().filter(|record| record.status == Status::Pass);
        let passed = passes.map(|record| (&*record.check, pages.own(record), element(record))).collect();
        let cut = report.findings.iter().filter(|record| is_over_budget(record));
        let over_budget = cut.map(|record| (&*record.check, pages.own(record))).collect();
        let skipped = skips.map(|record| (&*record.check, pages.own(record), element(record))).collect();
        Self { report, pages, visited: pages.visited(report), skipped, passed, over_budget }
    }

    pub(super) fn visited_a_page_of(&self, record: &Record) -> bool {
        self.pages.with(record).any(|page| self.visited.contains(&page))
    }

    /// Whether this run has a verdict of the same check on the same element.
    pub(super) fn had(&self, record: &'a Record) -> bool {
        let is_same = |own: &Record| {
            own.check == record.check
                && element(own) == element(record)
                && own.scheme == record.scheme
                && (record.via.is_empty() || own.target.is_some())
        };
        let verdicts = self
            .report
            .findings
            .iter()
            .filter(|own| own.status <= Status::Pass && (own.status.is_flagged() || own.target.is_some()));
        verdicts
            .filter(|own| is_same(own))
            .any(|own| self.pages.with(own).any(|page| self.pages.with(record).any(|other| other == page)))
    }

    /// Whether this run judged the state in which a finding holds, on this page.
    pub(super) fn reached_state(&self, record: &Record, page: &str) -> bool {
        let coverage = self
            .report
            .pages
            .iter()
            .filter(|own| self.pages.name(&own.url) == page)
            .find_map(|own| own.coverage.as_ref());
        let is_of_pointer = record.via.len() == 1
            && record.measured.contains_key("ratio")
            && matches!(record.via[0].action, Action::Hover(_));
        match coverage {
            _ if is_of_pointer || record.measured.contains_key("state") => self.report.run.explore,
            Some(coverage) if record.scheme.is_some() => coverage.dark,
            Some(coverage) if !record.via.is_empty() => coverage.has_state(&record.via),
            _ => record.via.is_empty() && record.scheme.is_none(),
        }
    }

    pub(super) fn covers(&self, record: &'a Record) -> bool {
        let run = &self.report.run;
        let was_skipped = |page: &String, element| self.skipped.contains(&(&record.check, page.clone(), element));
        let was_reached = |page: &String| {
            let passed = |element| self.passed.contains(&(&record.check, page.clone(), element));
            // In a run that was cut short, silence proves nothing.
            let is_whole = self.report.complete && !self.over_budget.contains(&(&record.check, page.clone()));
            (is_whole && self.reached_state(record, page)) || passed(element(record))
        };
        let needs_aaa = record.act == [ENHANCED_CONTRAST];
        run.checks.contains(&record.check)
            && (run.level >= Level::Aaa || !needs_aaa)
            && record.viewports.iter().all(|viewport| run.viewports.contains(viewport))
            && self.pages.with(record).any(|page| {
                self.visited.contains(&page)
                    && was_reached(&page)
                    && !was_skipped(&page, None)
                    && !was_skipped(&page, element(record))
            })
    }
}
