//! Do the controls do anything?

mod aftermath;
mod button;
mod covered;
pub(crate) mod excuses;
mod field;
mod menu;
mod nav;
pub(crate) mod second_try;
mod sort;
mod tab;

use sitegauge_core::evidence::{Control, ControlKind, Operation, Outcome};
use sitegauge_core::steps::Step;
use sitegauge_core::text::count;

use crate::prelude::*;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&tab::Rule, &nav::Rule, &button::Rule, &field::Rule, &sort::Rule, &covered::Rule, &menu::Rule];

/// Adds one finding for each control of a kind. `weigh` judges those whose click landed.
pub(crate) fn judge_each(
    evidence: &Evidence,
    findings: &mut Findings,
    kind: ControlKind,
    weigh: impl Fn(&Control, &Operation) -> Observation,
) -> Judged {
    let controls = evidence.controls.get()?;
    for control in controls.controls.iter().filter(|control| control.kind == kind) {
        let finding = match &control.outcome {
            Outcome::Operated(operation) => aftermath::judge(control, operation, evidence)
                .unwrap_or_else(|| weigh(control, operation))
                .measured("effects", serde_json::json!(operation.effects))
                .proof(|proof| proof.steps = steps_of(control, operation)),
            Outcome::Untested(reason) => Observation::skip(reason.to_string()),
            Outcome::Disabled => Observation::info("it is disabled"),
            Outcome::Covered(layer) => Observation::skip(format!("{layer} covers it")),
            Outcome::Reachable => Observation::skip("it submits a form, which the form checks judge"),
            Outcome::Played(_) | Outcome::Used(_) | Outcome::Listed(_) => continue,
        };
        let path = [&control.path[..], std::slice::from_ref(&control.target.label)].concat().join(" > ");
        let finding = if kind == ControlKind::Tab { finding.measured("path", path) } else { finding };
        findings.add(about(finding, control));
    }
    let left = controls.over_budget.iter().filter(|left| **left == kind).count();
    if left > 0 {
        findings.add(
            Observation::info(format!("{} over budget; --deep tests more", count(left, "control")))
                .measured("count", left)
                .measured("over_budget", left),
        );
    }
    Ok(())
}

/// How a control was operated.
fn steps_of(control: &Control, operation: &Operation) -> Vec<Step> {
    let name = control.target.locator();
    match operation.choice.as_ref().filter(|choice| choice.chosen.is_some() || choice.is_blocked) {
        Some(choice) => vec![Step::select(name, choice.option.clone().unwrap_or_default())],
        None if control.kind == ControlKind::Search => vec![Step::fill(name, "test"), Step::press("Enter")],
        None => vec![Step::click(name)],
    }
}

/// Ties a finding to a control, in the state and at the viewport where that was tried.
pub(crate) fn about(finding: Observation, control: &Control) -> Observation {
    // An app that draws only the active panel puts different controls in the same place.
    finding.on(control.target.clone()).subject(control.path.join(" > ")).at(&control.viewport).via(&control.via)
}

/// A pass that lists what was seen.
pub(crate) fn worked(operation: &Operation) -> Observation {
    Observation::pass(operation.effects.iter().map(|effect| effect.description()).collect::<Vec<_>>().join("; "))
}

/// The verdict on a control that did nothing: a failure, unless there is a reason that it need not be one.
pub(crate) fn dead(evidence: &Evidence, control: &Control, operation: &Operation, what: &str) -> Observation {
    match (excuses::doubt(operation), excuses::at_rest(control, evidence)) {
        (Some(doubt), _) => Observation::skip(format!("nothing happened, but {doubt}")),
        (_, Some(reason)) if operation.errors.is_empty() => {
            Observation::skip(format!("nothing happened, but {reason}"))
        }
        _ if operation.only_closed_menu => {
            Observation::fail(format!("{what} does nothing but close its menu")).until(Claim::DoesMoreThanClose)
        }
        _ if operation.errors.is_empty() => Observation::fail(format!("{what} does nothing")).until(Claim::Responds),
        _ => Observation::fail(format!("{what} does nothing but raise a script error")).until(Claim::Responds),
    }
}
