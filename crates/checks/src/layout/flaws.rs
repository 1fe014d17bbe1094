//! What the checks of overlap, cut-off text and overflow share.

use sitegauge_core::evidence::{Flaw, FlawKind, View};

use crate::prelude::*;

/// Fewer pixels than this are a letter's tip.
const LEAST_INK: u32 = 12;

/// Whether the pixels bear out what the boxes say.
pub fn is_real_flaw(flaw: &Flaw) -> bool {
    match flaw.kind {
        FlawKind::Overflow => true,
        FlawKind::Overlap => flaw.ink.1 >= LEAST_INK,
        FlawKind::Covered | FlawKind::Cut | FlawKind::Spill => flaw.ink.0 >= LEAST_INK,
    }
}

/// Adds a finding for each flaw of these kinds: those of the sweep or, without one, those of each view.
pub(super) fn judge_flaws(
    evidence: &Evidence,
    findings: &mut Findings,
    kinds: [FlawKind; 2],
    otherwise: &str,
) -> Judged {
    let views = evidence.rendered()?;
    let is_wanted = |flaw: &&Flaw| kinds.contains(&flaw.kind) && is_real_flaw(flaw);
    match &evidence.sweep {
        Some(sweep) => {
            sweep.flaws.iter().filter(is_wanted).for_each(|flaw| findings.add(across(finding(flaw), flaw, views)))
        }
        None => {
            for view in views {
                view.flaws
                    .get()?
                    .iter()
                    .filter(is_wanted)
                    .for_each(|flaw| findings.add(finding(flaw).at(&view.viewport)));
            }
        }
    }
    match evidence.sweep.as_ref().map_or(0, |sweep| sweep.over_budget) {
        0 if findings.is_empty() => findings.add(Observation::pass(otherwise)),
        0 => {}
        left => findings
            .add(Observation::info(format!("{left} more places were over the budget")).measured("over_budget", left)),
    }
    Ok(())
}

fn finding(flaw: &Flaw) -> Observation {
    let other = flaw.other.as_ref().map_or("the window", |other| &other.element);
    let actual = match flaw.kind {
        FlawKind::Overlap if flaw.other.as_ref() == Some(&flaw.target) => "its lines are drawn over each other".into(),
        FlawKind::Overlap => format!("its text is drawn over {other}"),
        FlawKind::Covered => format!("{other} hides part of it"),
        FlawKind::Spill => format!("its text spills out of {other}"),
        FlawKind::Cut | FlawKind::Overflow => format!("{other} cuts it off"),
    };
    let finding = Observation::fail(actual).expected("text that can be read").on(flaw.target.clone());
    let finding = finding.measured("px", flaw.amount.round()).measured("at_width", flaw.width);
    with_cause(finding.measured("other", flaw.other.as_ref().map(|other| other.selector.as_str())), flaw)
}

/// Adds a flaw's picture and the line to change.
pub(super) fn with_cause(finding: Observation, flaw: &Flaw) -> Observation {
    flaw.source.iter().cloned().fold(finding.picture(flaw.picture.as_ref()), Observation::source)
}

/// Adds a flaw's widths, and the named viewports among them.
fn across(finding: Observation, flaw: &Flaw, views: &[View]) -> Observation {
    let within =
        views.iter().filter(|view| flaw.widths.iter().any(|(from, to)| (*from..=*to).contains(&view.viewport.width())));
    within.fold(finding.widths(&flaw.widths), |finding, view| finding.at(&view.viewport))
}
