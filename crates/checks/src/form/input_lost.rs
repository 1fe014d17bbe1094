use sitegauge_core::evidence::{FormTrial, Purpose, is_marked};

use super::{judge_trials, worst};
use crate::prelude::*;

check! {
    /// What was typed is still there after a form has refused it, or its write has failed.
    ///
    /// It warns when the form still shows and none of the typed text does.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <p id="note"></p>
    /// <script>form.onsubmit = async (event) => {
    ///   event.preventDefault();
    ///   const answer = await fetch('/tools', { method: 'POST', body: tool.value });
    ///   form.reset();
    ///   if (!answer.ok) note.textContent = 'It could not be saved';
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
    ///   const answer = await fetch('/tools', { method: 'POST', body: tool.value });
    ///   if (answer.ok) form.reset();
    ///   else note.textContent = 'It could not be saved';
    /// };</script>
    /// ```
    "form.input-lost",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Empty the form only once the write has succeeded.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    worst(trial.sendings.iter().filter(|sending| !matches!(sending.purpose, Purpose::Cancelled(_))), |sending| {
        let cause =
            sending.failed_write().map(|_| "its write fails").or(sending.complaint().map(|_| "it refuses a value"))?;
        // A false success is another check's finding.
        let fields = sending.fields.as_ref().filter(|_| sending.success().is_none() && !sending.is_stored)?;
        sending.values.iter().find(|value| is_marked(&value.text))?;
        Some(match fields.iter().any(|field| is_marked(&field.1)) || !sending.echoes.is_empty() {
            true => Observation::pass("it keeps what was typed"),
            false => Observation::warn(format!("when {cause}, what was typed is gone")).expected("the typed values"),
        })
    })
}
