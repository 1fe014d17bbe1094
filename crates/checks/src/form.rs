//! Do forms answer, and keep what they are given?

mod cancel;
mod double_submit;
mod draft;
mod false_success;
mod input_lost;
pub(crate) mod invalid_accepted;
mod saved;
mod search;
mod submit;

use sitegauge_core::Finding;
use sitegauge_core::evidence::{Control, FormTrial, Outcome, Sending};

use crate::control::about;
use crate::control::second_try::confirmed;
use crate::prelude::*;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[
    &search::Rule,
    &submit::Rule,
    &saved::Rule,
    &false_success::Rule,
    &input_lost::Rule,
    &invalid_accepted::Rule,
    &double_submit::Rule,
    &cancel::Rule,
    &draft::Rule,
];

/// A check's verdict on one try. None if it does not apply.
type Weigh = fn(&FormTrial) -> Option<Observation>;

/// Whether any check would flag this try.
pub(crate) fn is_doubtful(trial: &FormTrial) -> bool {
    let all: [Weigh; 11] = [
        submit::weigh,
        saved::weigh,
        false_success::weigh,
        input_lost::weigh,
        invalid_accepted::weigh,
        double_submit::weigh,
        cancel::weigh,
        draft::weigh,
        crate::list::remove::weigh,
        crate::list::confirm::weigh,
        crate::list::count::weigh_saves,
    ];
    all.iter().filter_map(|weigh| weigh(trial)).any(|finding| finding.status().is_flagged())
}

/// Each form that was used.
fn trials(evidence: &Evidence) -> Result<impl Iterator<Item = (&Control, &FormTrial)>, Missing> {
    Ok(evidence.controls.get()?.controls.iter().filter_map(|control| match &control.outcome {
        Outcome::Used(trial) => Some((control, &**trial)),
        _ => None,
    }))
}

/// Adds one finding for each form that `weigh` applies to.
pub(crate) fn judge_trials(evidence: &Evidence, findings: &mut Findings, weigh: Weigh) -> Judged {
    for (control, trial) in trials(evidence)? {
        let finding = confirmed(weigh(trial), trial.earlier.as_deref().and_then(weigh));
        findings.extend(finding.map(|finding| about(finding, control)));
    }
    Ok(())
}

/// The worst of the verdicts on single sendings, with the values, the request and the steps of its sending.
fn worst<'a>(
    sendings: impl IntoIterator<Item = &'a Sending>,
    weigh: impl Fn(&Sending) -> Option<Observation>,
) -> Option<Observation> {
    let verdicts = sendings.into_iter().filter_map(|sending| Some((weigh(sending)?, sending)));
    let (finding, sending) = verdicts.min_by_key(|verdict| (!verdict.0.status().is_flagged(), verdict.0.status()))?;
    if !finding.status().is_flagged() {
        return Some(finding);
    }
    let values = sending.values.iter().map(|value| (value.field.clone(), value.text.as_str().into()));
    let requests: Vec<_> = sending.writes.iter().map(|write| write.request.as_str()).collect();
    let finding = finding.measured("values", serde_json::Map::from_iter(values)).measured("requests", requests);
    let finding = finding.proof(|proof| proof.writes |= sending.has_written());
    Some(finding.steps(&sending.steps).picture(sending.picture.as_ref()))
}

/// A line of the page as a finding quotes it, the same in every run.
fn quoted(line: &str) -> String {
    format!("\"{}\"", sitegauge_core::text::shorten(&sitegauge_core::evidence::without_marks(line), 80))
}

#[cfg(test)]
fn status_of(weigh: Weigh, sendings: serde_json::Value) -> Option<Status> {
    weigh(&serde_json::from_value(serde_json::json!({"sendings": sendings})).unwrap()).map(|finding| finding.status())
}
