//! The report for a coding agent: plain, short, and starting with what to change.

use sitegauge_core::Status;
use sitegauge_core::report::{Problem, Record, Report};

use crate::diff::Diff;
use crate::outline;
use crate::wording::{self, Places, line};

/// Problems in all, problems of one check, and places of one problem.
const PROBLEMS: usize = 15;
const CAUSES: usize = 3;
const PLACES: usize = 3;

/// `since` is the difference from the run before. With a single check, its problems get the whole reply.
pub fn brief(report: &Report, since: Option<&Diff>) -> String {
    let (places, groups) = (Places::of(report), outline::groups(report));
    let causes = if groups.len() > 2 { CAUSES } else { PROBLEMS };
    // Every check gets a turn before any gets a second.
    let mut shown: Vec<_> = groups
        .iter()
        .enumerate()
        .flat_map(|(rank, group)| {
            group.problems.iter().take(causes).enumerate().map(move |(nth, problem)| (rank, nth, problem))
        })
        .collect();
    shown.sort_by_key(|(rank, nth, problem)| (problem.status, *nth, *rank));
    shown.truncate(PROBLEMS);
    shown.sort_by_key(|(rank, nth, _)| (*rank, *nth));

    let mut lines = vec![wording::verdict(report) + if shown.is_empty() { "." } else { ". Change, in this order:" }];
    lines.extend(shown.iter().zip(1..).map(|(entry, number)| format!("{number}. {}", problem(entry.2, &places))));
    let left_out = groups.iter().enumerate().filter_map(|(rank, group)| {
        let left = group.problems.len() - shown.iter().filter(|entry| entry.0 == rank).count();
        (left > 0).then(|| format!("{} {left}", group.check))
    });
    let left_out = left_out.collect::<Vec<_>>().join(", ");
    lines.extend(
        (!left_out.is_empty()).then(|| format!("More problems, shown when `only` names the check: {left_out}.")),
    );
    lines.extend(since.map(|diff| format!("Since the last audit of this target: {}.", diff.summary())));
    lines.extend(wording::changes(report).map(|changes| changes + "."));
    if let Some(coverage) = &report.coverage {
        lines.push(format!("Code: {}.", wording::code_share(coverage)));
        let gaps = coverage.unreached.iter().take(PLACES).map(wording::gap);
        lines.extend(gaps.map(|(place, what)| format!("Not run: {place} {what}")));
    }
    lines.extend(report.stale.iter().take(PLACES).map(|stale| format!("Stale {}", wording::stale(stale))));
    lines.extend((!report.complete).then(|| "The run was cut short, so this is incomplete.".into()));
    lines.extend(report.warnings.iter().take(3).map(|warning| format!("Note: {}", line(warning, 300))));
    let untested = outline::reasons(report, Status::Skip);
    lines.extend(
        untested.iter().take(3).map(|skip| format!("Not tested: {} ({})", line(skip.reason, 120), skip.checks(2))),
    );
    lines.push(format!("{}. Run {}.", wording::other_counts(report), report.run.id));
    lines.join("\n")
}

fn problem(problem: &Problem<'_>, places: &Places) -> String {
    let Some(first) = problem.findings.first() else { return String::new() };
    let place = |record: &&Record| {
        let parts = [
            wording::source_or_reason(record),
            wording::selector(record).map(|selector| line(&selector, 200)),
            wording::label(record),
            places.pages(record).map(|pages| format!("on {pages}")),
            places.viewports(record).map(|viewports| format!("at {viewports}")),
            wording::way(record),
            Some(format!("[{}]", wording::short_fingerprint(record))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let mut lines =
        vec![format!("{} {}: {}", problem.status.name(), problem.check, line(&wording::measurement(first), 300))];
    lines.extend(first.fix.as_ref().map(|fix| format!("Fix: {}", line(fix, 300))));
    lines.extend(problem.findings.iter().take(PLACES).map(place).map(|place| format!("- {place}")));
    lines.extend((problem.findings.len() > PLACES).then(|| format!("- and {} more", problem.findings.len() - PLACES)));
    lines.join("\n   ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{finding, report_of};

    #[test]
    fn a_long_report_stays_short_and_names_every_check() {
        let findings =
            (0..900).map(|n| finding(&format!("check.n{}", n % 30), "fail", "#a", json!({"cause": n.to_string()})));
        let reply = brief(&report_of(findings), None);
        assert!(reply.starts_with("900 failures. Change") && reply.len() < 2000, "{reply}");
        assert!((0..30).all(|n| reply.contains(&format!("check.n{n} "))), "{reply}");
    }
}
