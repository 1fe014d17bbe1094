//! Do lists show what was asked of them?

pub(crate) mod confirm;
pub(crate) mod count;
mod filter;
pub(crate) mod remove;
mod sort;

use sitegauge_core::Finding;
use sitegauge_core::evidence::{ListChange, ListTrial, Listing, Outcome};

use crate::control::second_try::confirmed;
use crate::prelude::*;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&filter::Rule, &sort::Rule, &count::Rule, &remove::Rule, &confirm::Rule];

/// A check's verdicts on one try, each with the change that it is about.
type Weigh = fn(&ListTrial) -> Vec<(&ListChange, Observation)>;

/// Whether any check would flag this try.
pub(crate) fn is_doubtful(trial: &ListTrial) -> bool {
    let all: [Weigh; 3] = [filter::weigh, sort::weigh, count::weigh];
    let on_changes = all.iter().flat_map(|weigh| weigh(trial)).map(|verdict| verdict.1);
    let weighs = [count::weigh_cart, remove::weigh_cart, crate::form::invalid_accepted::weigh_cart];
    let on_cart = weighs.into_iter().filter_map(|weigh| weigh(trial));
    on_changes.chain(on_cart).any(|finding| finding.status().is_flagged())
}

/// Adds one finding for each cart that `weigh` applies to. Unless it names an element, it is about the run's own line.
pub(crate) fn judge_carts(
    evidence: &Evidence,
    findings: &mut Findings,
    weigh: fn(&ListTrial) -> Option<Observation>,
) -> Judged {
    for control in &evidence.controls.get()?.controls {
        let Outcome::Listed(trial) = &control.outcome else { continue };
        if let Some(finding) = confirmed(weigh(trial), trial.earlier.as_deref().and_then(weigh)) {
            let target = finding.target().unwrap_or_else(|| control.target.clone());
            findings.add(finding.on(target).at(&control.viewport));
        }
    }
    Ok(())
}

/// Adds the findings on each control of a list. Of those on one control, the worst stands.
fn judge_lists(evidence: &Evidence, findings: &mut Findings, weigh: Weigh) -> Judged {
    for control in &evidence.controls.get()?.controls {
        let Outcome::Listed(trial) = &control.outcome else { continue };
        let earlier = trial.earlier.as_deref().map(weigh).unwrap_or_default();
        for (change, finding) in weigh(trial) {
            let is_alike = |other: &&(&ListChange, Observation)| {
                other.0.control.selector == change.control.selector && other.1.status() == finding.status()
            };
            let first = earlier.iter().find(is_alike).map(|first| first.1.clone());
            if let Some(finding) = confirmed(Some(finding), first) {
                let finding = finding.steps(&change.steps).picture(change.picture.as_ref());
                findings.add(finding.on(change.control.clone()).at(&control.viewport).via(&control.via));
            }
        }
    }
    Ok(())
}

/// Each change after which the list could be read.
fn answered(trial: &ListTrial) -> impl Iterator<Item = (&ListChange, &Listing)> {
    trial.changes.iter().filter_map(|change| Some((change, change.after.as_ref()?)))
}
