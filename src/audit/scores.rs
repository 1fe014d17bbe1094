//! Scores the five pillars from a report's findings. `docs/scores.md` publishes the rules.

use std::collections::{BTreeMap, HashSet};

use sitegauge_core::finding::Basis;
use sitegauge_core::report::{Deduction, PillarScore, Record, Report, Scores};
use sitegauge_core::{Confidence, Pillar, Severity, Status, Viewport};
use sitegauge_scoring::pillars::{self, Coverage, Weight};

const PILLARS: [Pillar; 5] =
    [Pillar::Hierarchy, Pillar::Typography, Pillar::Color, Pillar::Responsiveness, Pillar::Accessibility];

pub(super) fn of(report: &Report) -> Scores {
    let mut scores = Scores::default();
    scores.pillars = PILLARS.into_iter().map(|pillar| (pillar, score(report, pillar))).collect();
    scores.total = scores.pillars.values().map(|pillar| pillar.as_ref().map(|pillar| pillar.score)).sum();
    scores.rating = scores.total.map(|total| pillars::rating(total).into());
    scores.confidence = coverage(report).confidence();
    scores
}

/// Every finding, those set aside too: they cost nothing, yet they show that their check was measured.
fn all_findings(report: &Report) -> impl Iterator<Item = &Record> {
    report.findings.iter().chain(report.ignored.iter().map(|ignored| &ignored.finding))
}

fn score(report: &Report, pillar: Pillar) -> Option<PillarScore> {
    let mut flagged: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for record in report.findings.iter().filter(|record| record.status.is_flagged()) {
        if record.pillar == Some(pillar) || is_barrier(record, pillar) {
            flagged.entry(&record.check).or_default().push(record);
        }
    }
    let mut scored = PillarScore::default();
    scored.deductions = flagged.into_iter().map(|(check, records)| deduction(pillar, check, &records)).collect();
    let cap = scored.deductions.iter().filter_map(|deduction| deduction.cap).min();
    scored.score = pillars::score(scored.deductions.iter().map(|deduction| deduction.points).sum(), cap);
    (cap == Some(pillars::BARRIER_CAP) || is_measured(report, pillar)).then_some(scored)
}

/// A pillar whose checks were mostly skipped would score well for what nobody looked at.
fn is_measured(report: &Report, pillar: Pillar) -> bool {
    let mut checks: BTreeMap<&str, bool> = BTreeMap::new();
    for record in all_findings(report).filter(|record| record.pillar == Some(pillar)) {
        *checks.entry(&record.check).or_default() |= record.status != Status::Skip;
    }
    let measured = checks.values().filter(|measured| **measured).count();
    measured > 0 && measured * 2 >= checks.len()
}

fn is_barrier(record: &Record, pillar: Pillar) -> bool {
    let on_a_phone =
        || record.viewports.iter().any(|name| name.parse::<Viewport>().is_ok_and(|viewport| viewport.is_phone()));
    record.status == Status::Fail
        && match pillar {
            Pillar::Accessibility => record.check == "text.contrast",
            Pillar::Responsiveness => record.check == "layout.overflow" && on_a_phone(),
            _ => false,
        }
}

fn deduction(pillar: Pillar, check: &str, records: &[&Record]) -> Deduction {
    let own = || records.iter().filter(|record| record.pillar == Some(pillar));
    let causes: HashSet<_> = own().map(|record| record.cause.as_ref().unwrap_or(&record.actual)).collect();
    let cap = |record: &&Record| match is_barrier(record, pillar) {
        true => Some(pillars::BARRIER_CAP),
        false => (record.status == Status::Fail).then_some(pillars::FAILURE_CAP),
    };
    let mut deduction = Deduction::default();
    deduction.check = check.into();
    deduction.points = pillars::deduction(own().map(|record| points(record)).fold(0.0, f64::max), causes.len());
    deduction.cap = records.iter().filter_map(cap).min();
    deduction.findings = records.iter().map(|record| record.fingerprint.clone()).collect();
    deduction
}

fn points(record: &Record) -> f64 {
    let weight = match record.severity {
        Some(Severity::Critical) => Weight::Critical,
        Some(Severity::High) => Weight::High,
        Some(Severity::Medium) => Weight::Medium,
        _ => Weight::Low,
    };
    weight.points(record.confidence == Some(Confidence::Low))
}

fn coverage(report: &Report) -> Coverage {
    let has = |basis| report.pages.iter().any(|page| page.basis.contains(&basis));
    let viewports: HashSet<_> = all_findings(report)
        .flat_map(|record| &record.viewports)
        .chain(report.pages.iter().flat_map(|page| page.screenshots.keys()))
        .collect();
    Coverage {
        screenshots: has(Basis::Screenshot),
        computed_styles: has(Basis::ComputedStyle),
        contrast: all_findings(report).any(|record| record.check == "text.contrast" && record.status != Status::Skip),
        accessibility_tree: has(Basis::AccessibilityTree),
        source_search: has(Basis::SourceFile),
        several_viewports: viewports.len() > 1,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::json;

    use super::*;

    /// A report of findings written as `check status pillar viewport`.
    pub fn report(findings: &[&str]) -> Report {
        let mut report = Report::default();
        report.pages.push(Default::default());
        for finding in findings {
            let [check, status, pillar, viewport] = finding.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            let record = json!({
                "check": check, "status": status, "pillar": pillar, "viewports": [viewport],
                "severity": "low", "page": "", "actual": "", "fingerprint": finding,
            });
            report.findings.push(serde_json::from_value(record).unwrap());
            report.run.checks.push(check.into());
        }
        report
    }

    fn score_of(pillar: Pillar, findings: &[&str]) -> Option<u32> {
        score(&report(findings), pillar).map(|scored| scored.score)
    }

    #[test]
    fn a_contrast_failure_caps_accessibility_and_is_named() {
        let findings = ["text.contrast fail color desktop", "a11y.name pass accessibility desktop"];
        let scored = score(&report(&findings), Pillar::Accessibility).unwrap();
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
        assert_eq!(of(&report(&findings[..2])).total, None);
    }

    #[test]
    fn an_ignored_finding_costs_nothing() {
        let mut report = report(&["text.contrast fail color desktop"]);
        report.set_aside(|_| Some("brand colour".into()));
        assert_eq!(score(&report, Pillar::Color).map(|scored| scored.score), Some(4));
    }
}
