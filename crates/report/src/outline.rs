//! How a report is arranged for reading, whatever the format.

use std::collections::{BTreeMap, BTreeSet};

use sitegauge_core::Status;
use sitegauge_core::report::{Problem, Record, Report, TabCoverage};
use sitegauge_core::text::count;

/// One check's failures, or its warnings.
pub(crate) struct Group<'a> {
    pub check: &'a str,
    pub status: Status,
    /// The most widespread first. Never empty.
    pub problems: Vec<Problem<'a>>,
}

impl<'a> Group<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Record> {
        self.problems.iter().flat_map(|problem| problem.findings.iter().copied())
    }

    /// "12 findings, 3 causes".
    pub fn size(&self) -> String {
        let findings = count(self.findings().count(), if self.status == Status::Fail { "failure" } else { "warning" });
        match self.problems.len() {
            causes if causes == 1 || causes == self.findings().count() => findings,
            causes => format!("{findings}, {causes} causes"),
        }
    }
}

/// Failures, then warnings, in the order to fix them in.
pub(crate) fn groups(report: &Report) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for problem in report.problems() {
        match groups.last_mut().filter(|group| (group.check, group.status) == (problem.check, problem.status)) {
            Some(group) => group.problems.push(problem),
            None => groups.push(Group { check: problem.check, status: problem.status, problems: vec![problem] }),
        }
    }
    groups
}

/// The advice that holds for all of these findings, if there is one.
pub(crate) fn shared_fix<'a>(mut findings: impl Iterator<Item = &'a Record>) -> Option<&'a str> {
    let first = findings.next()?.fix.as_deref()?;
    findings.all(|record| record.fix.as_deref() == Some(first)).then_some(first)
}

/// Findings that were left out for one reason.
pub(crate) struct Reason<'a> {
    pub reason: &'a str,
    pub findings: Vec<&'a Record>,
}

impl Reason<'_> {
    /// The checks concerned, naming at most `limit`.
    pub fn checks(&self, limit: usize) -> String {
        let checks: BTreeSet<&str> = self.findings.iter().map(|record| record.check.as_str()).collect();
        let named = checks.iter().copied().take(limit).collect::<Vec<_>>().join(", ");
        if checks.len() > limit { format!("{named} and {} more", checks.len() - limit) } else { named }
    }
}

/// The findings of one status, such as skips, without repeats and the commonest first.
pub(crate) fn reasons(report: &Report, status: Status) -> Vec<Reason<'_>> {
    let chosen = report.findings.iter().filter(|record| record.status == status);
    by_reason(chosen.map(|record| (record.actual.as_str(), record)))
}

/// What ignore rules and a baseline set aside.
pub(crate) fn set_aside(report: &Report) -> Vec<Reason<'_>> {
    by_reason(report.ignored.iter().map(|ignored| (ignored.reason.as_str(), &ignored.finding)))
}

fn by_reason<'a>(findings: impl Iterator<Item = (&'a str, &'a Record)>) -> Vec<Reason<'a>> {
    let mut grouped: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for (reason, record) in findings {
        grouped.entry(reason).or_default().push(record);
    }
    let mut reasons: Vec<_> = grouped.into_iter().map(|(reason, findings)| Reason { reason, findings }).collect();
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.findings.len()));
    reasons
}

/// A tree of tabs as rows, each with its depth.
pub(crate) fn tab_rows(tabs: &[TabCoverage]) -> Vec<(usize, &TabCoverage)> {
    let below = |tab| tab_rows(tab).into_iter().map(|(depth, tab)| (depth + 1, tab));
    tabs.iter().flat_map(|tab| std::iter::once((0, tab)).chain(below(&tab.tabs))).collect()
}

/// "3 of 4 tabs activated", where the site has any.
pub(crate) fn tab_summary(report: &Report) -> Option<String> {
    let tabs: Vec<_> = report.pages.iter().flat_map(|page| tab_rows(&page.tabs)).collect();
    let activated = tabs.iter().filter(|row| row.1.activated).count();
    (!tabs.is_empty()).then(|| format!("{activated} of {} activated", count(tabs.len(), "tab")))
}
