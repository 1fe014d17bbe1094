//! Findings grouped by cause, in the order to fix them in.

use std::collections::{HashMap, HashSet};

use super::{Record, Report};
use crate::Status;
use crate::check::{FixOrder, id_matches};

/// The first release saved no `fix_order` with a finding, and sorted by these ids. They stand for its reports alone, so
/// a new check is never added here.
const FIRST_RELEASE_ORDER: [(&str, FixOrder); 13] = [
    ("page.load", FixOrder::Load),
    ("page", FixOrder::Page),
    ("control.nav", FixOrder::Navigation),
    ("control.menu", FixOrder::Menu),
    ("control.tab", FixOrder::Tabs),
    ("link", FixOrder::Links),
    ("media", FixOrder::Media),
    ("image", FixOrder::Images),
    ("frame", FixOrder::Frames),
    ("control", FixOrder::Controls),
    ("form", FixOrder::Forms),
    ("layout", FixOrder::Layout),
    ("text.contrast", FixOrder::Contrast),
];

/// The failures or warnings of one check that share a cause.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The check's id.
    pub check: &'a str,
    /// A failure or a warning.
    pub status: Status,
    /// What is wrong, in words that hold for every finding.
    pub cause: &'a str,
    /// Never empty.
    pub findings: Vec<&'a Record>,
    /// What other checks have seen of the same fault.
    pub signs: Vec<&'a Record>,
}

impl Report {
    /// Failures, then warnings, grouped by cause and in the order to fix them in.
    pub fn problems(&self) -> Vec<Problem<'_>> {
        let mut problems: Vec<Problem<'_>> = Vec::new();
        let mut places = HashMap::new();
        let flagged = || self.findings.iter().filter(|record| record.status.is_flagged());
        let leads: HashSet<_> = flagged().map(|record| &record.fingerprint).collect();
        let (signs, own): (Vec<_>, Vec<_>) =
            flagged().partition(|it| it.follows.as_ref().is_some_and(|lead| leads.contains(lead)));
        for record in own {
            let check = record.check.as_str();
            let status = record.status;
            let cause = record.cause.as_deref().unwrap_or(&record.actual);
            let place = *places.entry((check, status, cause)).or_insert(problems.len());
            match problems.get_mut(place) {
                Some(problem) => problem.findings.push(record),
                None => problems.push(Problem { check, status, cause, findings: vec![record], signs: Vec::new() }),
            }
        }
        for sign in signs {
            let has_its_lead = |problem: &&mut Problem<'_>| {
                problem.findings.iter().any(|it| Some(&it.fingerprint) == sign.follows.as_ref())
            };
            problems.iter_mut().find(has_its_lead).into_iter().for_each(|problem| problem.signs.push(sign));
        }
        problems.sort_by_key(|problem| {
            let order = fix_order(problem.findings[0]);
            (problem.status, order.is_none(), order, problem.check, std::cmp::Reverse(problem.findings.len()))
        });
        problems
    }
}

fn fix_order(record: &Record) -> Option<FixOrder> {
    let as_first_released = || FIRST_RELEASE_ORDER.iter().find(|(pattern, _)| id_matches(&record.check, pattern));
    record.fix_order.or_else(|| as_first_released().map(|(_, order)| *order))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn problems_follow_their_own_order_or_that_of_the_first_release() {
        let record = |(check, order): (&str, Option<FixOrder>)| {
            let saved = json!({"check": check, "fix_order": order, "status": "fail", "page": "", "actual": "", "fingerprint": ""});
            serde_json::from_value(saved).unwrap()
        };
        let checks =
            [("a11y.name", None), ("link.status", None), ("shop.menu", Some(FixOrder::Menu)), ("page.load", None)];
        let report = Report { findings: checks.map(record).into(), ..Report::default() };
        let order: Vec<_> = report.problems().iter().map(|problem| problem.check).collect();
        assert_eq!(order, ["page.load", "shop.menu", "link.status", "a11y.name"]);
    }
}
