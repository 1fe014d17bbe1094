//! Findings grouped by cause, in the order to fix them in.

use std::collections::HashMap;

use super::{Record, Report};
use crate::Status;
use crate::check::id_matches;

/// What stops a visitor first is fixed first. Other checks follow these.
const FIX_ORDER: [&str; 13] = [
    "page.load",
    "page",
    "control.nav",
    "control.menu",
    "control.tab",
    "link",
    "media",
    "image",
    "frame",
    "control",
    "form",
    "layout",
    "text.contrast",
];

/// The failures or warnings of one check that share a cause.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Problem<'a> {
    pub check: &'a str,
    pub status: Status,
    /// What is wrong, in words that hold for every finding.
    pub cause: &'a str,
    /// Never empty.
    pub findings: Vec<&'a Record>,
}

impl Report {
    /// Failures, then warnings, grouped by cause and in the order to fix them in.
    pub fn problems(&self) -> Vec<Problem<'_>> {
        let mut problems: Vec<Problem<'_>> = Vec::new();
        let mut places = HashMap::new();
        for record in self.findings.iter().filter(|record| record.status.is_flagged()) {
            let (check, status) = (record.check.as_str(), record.status);
            let cause = record.cause.as_deref().unwrap_or(&record.actual);
            let place = *places.entry((check, status, cause)).or_insert(problems.len());
            match problems.get_mut(place) {
                Some(problem) => problem.findings.push(record),
                None => problems.push(Problem { check, status, cause, findings: vec![record] }),
            }
        }
        problems.sort_by_key(|problem| {
            let rank = FIX_ORDER.iter().position(|pattern| id_matches(problem.check, pattern));
            (problem.status, rank.unwrap_or(FIX_ORDER.len()), problem.check, std::cmp::Reverse(problem.findings.len()))
        });
        problems
    }
}
