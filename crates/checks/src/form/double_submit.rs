use sitegauge_core::evidence::{FormTrial, Passage};

use super::{judge_trials, worst};
use crate::prelude::*;

check! {
    /// A double click on a form's button does not make two of a thing.
    ///
    /// The first write is kept waiting while the button is clicked again. It warns when the write is made a second time, and
    /// fails when two items then exist. `PUT`, a repeated idempotency key and a form that edits are fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <p id="note"></p>
    /// <script>form.onsubmit = async (event) => {
    ///   event.preventDefault();
    ///   await fetch('/tools', { method: 'POST', body: tool.value });
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <p id="note"></p>
    /// <script>form.onsubmit = async (event) => {
    ///   event.preventDefault();
    ///   event.submitter.disabled = true;
    ///   await fetch('/tools', { method: 'POST', body: tool.value });
    ///   event.submitter.disabled = false;
    /// };</script>
    /// ```
    "form.double-submit",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Ignore the button while its write is under way, or send an idempotency key.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    worst(trial.sendings.iter().filter(|_| !trial.is_edit), |sending| {
        let Some(doubled) = sending.doubled.as_ref().filter(|doubled| !doubled.is_idempotent) else {
            let was_slow = sending.writes.iter().any(|write| write.passage == Passage::Answered);
            return was_slow.then(|| Observation::pass("a double click makes one write"));
        };
        let actual = format!("a double click sends {} twice", doubled.request);
        let finding = match sending.is_saved() && sending.echoes.iter().filter(|echo| echo.is_item).count() > 1 {
            true => Observation::fail(actual + ", and makes two items"),
            false => Observation::warn(actual),
        };
        let finding = finding.expected("one write").until(Claim::SendsAtMost(doubled.request.clone(), 1));
        Some(finding.proof(|proof| proof.steps = sending.steps.iter().chain(sending.steps.last()).cloned().collect()))
    })
}
