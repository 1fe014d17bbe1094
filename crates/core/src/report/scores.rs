//! Hands a report's findings to the scoring rules, which `docs/scores.md` publishes.

use std::collections::{BTreeMap, HashSet};

use sitegauge_scoring::pillars::{self, Checked, Cost, Coverage, Fault, Weight};

use super::{Deduction, PillarScore, Record, Report, Scores};
use crate::check::{Barrier, FixOrder};
use crate::finding::Basis;
use crate::{CheckInfo, Confidence, Need, Pillar, Severity, Status, Viewport};

const PILLARS: [Pillar; 5] =
    [Pillar::Hierarchy, Pillar::Typography, Pillar::Color, Pillar::Responsiveness, Pillar::Accessibility];

impl Scores {
    /// The scores of a report. `checks` say which failures are barriers.
    #[doc(hidden)]
    pub fn of(report: &Report, checks: &[CheckInfo]) -> Self {
        let pillars: BTreeMap<_, _> = PILLARS.map(|pillar| (pillar, score(report, pillar, checks))).into();
        let total: Option<u32> = pillars.values().map(|pillar| pillar.as_ref().map(|pillar| pillar.score)).sum();
        // A site that does not work is not excellent, however it looks.
        let is_broken = report.failures().any(|record| record.fix_order.is_some_and(|order| order <= FixOrder::Forms));
        let best = if is_broken { pillars::BEST_WHEN_BROKEN } else { u32::MAX };
        let rating = total.filter(|_| report.complete).map(|total| pillars::rating(total.min(best)).into());
        Self { pillars, total, rating, confidence: coverage(report, checks).confidence() }
    }
}

/// Every finding, those set aside too: they cost nothing, yet they show that their check was measured.
fn all_findings(report: &Report) -> impl Iterator<Item = &Record> {
    report.findings.iter().chain(report.ignored.iter().map(|ignored| &ignored.finding))
}

fn score(report: &Report, pillar: Pillar, checks: &[CheckInfo]) -> Option<PillarScore> {
    let flagged = report.findings.iter().filter(|record| record.status.is_flagged());
    let sum = pillars::add_up(flagged.filter_map(|record| fault(record, pillar, checks)), checked(report, pillar))?;
    let deduction = |cost: Cost<'_>| Deduction {
        check: cost.check.into(),
        points: cost.points,
        cap: cost.cap,
        findings: cost.fingerprints.into_iter().map(String::from).collect(),
    };
    Some(PillarScore { score: sum.score, deductions: sum.costs.into_iter().map(deduction).collect() })
}

fn checked(report: &Report, pillar: Pillar) -> Checked {
    let mut was_measured: BTreeMap<&str, bool> = BTreeMap::new();
    for record in all_findings(report).filter(|record| record.pillar == Some(pillar)) {
        *was_measured.entry(&record.check).or_default() |= record.status != Status::Skip;
    }
    Checked { reported: was_measured.len(), measured: was_measured.values().filter(|measured| **measured).count() }
}

/// A failure or a warning as this pillar sees it, if it bears on it.
fn fault<'a>(record: &'a Record, pillar: Pillar, checks: &[CheckInfo]) -> Option<Fault<'a>> {
    let is_own = record.pillar == Some(pillar);
    let is_failure = record.status == Status::Fail;
    let is_barrier = is_failure && barred_pillar(record, checks) == Some(pillar);
    let weight = match record.severity {
        Some(Severity::Critical) => Weight::Critical,
        Some(Severity::High) => Weight::High,
        Some(Severity::Medium) => Weight::Medium,
        _ => Weight::Low,
    };
    (is_own || is_barrier).then(|| Fault {
        check: &record.check,
        cause: record.cause.as_ref().unwrap_or(&record.actual),
        fingerprint: &record.fingerprint,
        weight: is_own.then_some(weight),
        may_be_intended: record.confidence == Some(Confidence::Low),
        is_failure,
        is_barrier,
    })
}

fn barred_pillar(failure: &Record, checks: &[CheckInfo]) -> Option<Pillar> {
    let is_phone = |name: &String| name.parse::<Viewport>().is_ok_and(|viewport| viewport.is_phone());
    match checks.iter().find(|info| info.id == failure.check)?.barrier? {
        Barrier::Always(pillar) => Some(pillar),
        Barrier::OnPhones(pillar) => failure.viewports.iter().any(is_phone).then_some(pillar),
    }
}

fn coverage(report: &Report, checks: &[CheckInfo]) -> Coverage {
    let has = |basis| report.pages.iter().any(|page| page.basis.contains(&basis));
    let has_measured =
        |info: &CheckInfo| all_findings(report).any(|record| record.check == info.id && record.status != Status::Skip);
    let viewports: HashSet<_> = all_findings(report)
        .flat_map(|record| &record.viewports)
        .chain(report.pages.iter().flat_map(|page| page.screenshots.keys()))
        .collect();
    Coverage {
        screenshots: has(Basis::Screenshot),
        computed_styles: has(Basis::ComputedStyle),
        contrast: checks.iter().filter(|info| info.needs.contains(&Need::TextPaint)).any(has_measured),
        accessibility_tree: has(Basis::AccessibilityTree),
        source_search: has(Basis::SourceFile),
        several_viewports: viewports.len() > 1,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const CHECKS: [CheckInfo; 2] = [
        CheckInfo::new("text.contrast", "").barrier(Barrier::Always(Pillar::Accessibility)),
        CheckInfo::new("layout.overflow", "").barrier(Barrier::OnPhones(Pillar::Responsiveness)),
    ];

    /// A report of findings written as `check status pillar viewport`.
    fn report(findings: &[&str]) -> Report {
        let mut report = Report::default();
        report.pages.push(Default::default());
        for finding in findings {
            let [check, status, pillar, viewport] = finding.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            let record = json!({
                "check": check, "status": status, "pillar": pillar, "viewports": [viewport],
                "severity": "low", "page": "", "actual": "", "fingerprint": finding,
            });
            report.findings.push(serde_json::from_value(record).unwrap());
        }
        report
    }

    fn score_of(pillar: Pillar, findings: &[&str]) -> Option<u32> {
        score(&report(findings), pillar, &CHECKS).map(|scored| scored.score)
    }

    #[test]
    fn a_contrast_failure_caps_accessibility_and_is_named() {
        let findings = ["text.contrast fail color desktop", "a11y.name pass accessibility desktop"];
        let scored = score(&report(&findings), Pillar::Accessibility, &CHECKS).unwrap();
        assert_eq!((scored.score, &scored.deductions[0].findings[0][..]), (2, findings[0]));
        assert_eq!(score_of(Pillar::Color, &findings), Some(3));
    }

    #[test]
    fn sideways_scroll_caps_responsiveness_on_a_phone_alone() {
        assert_eq!(score_of(Pillar::Responsiveness, &["layout.overflow fail responsiveness mobile"]), Some(2));
        assert_eq!(score_of(Pillar::Responsiveness, &["layout.overflow fail responsiveness tablet"]), Some(3));
    }

    #[test]
    fn a_pillar_that_was_mostly_skipped_has_no_score_and_there_is_no_total() {
        let findings = ["t.a pass typography desktop", "t.b skip typography desktop", "t.c skip typography desktop"];
        assert_eq!(score_of(Pillar::Typography, &findings), None);
        assert_eq!(score_of(Pillar::Typography, &findings[..2]), Some(4));
        assert_eq!(Scores::of(&report(&findings[..2]), &CHECKS).total, None);
    }

    #[test]
    fn an_ignored_finding_costs_nothing() {
        let mut report = report(&["text.contrast fail color desktop"]);
        report.set_aside(|_| Some("brand colour".into()));
        assert_eq!(score(&report, Pillar::Color, &CHECKS).map(|scored| scored.score), Some(4));
    }
}
