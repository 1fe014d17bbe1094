use sitegauge_core::evidence::{FormTrial, Purpose};

use super::{judge_trials, quoted, worst};
use crate::prelude::*;

check! {
    /// A form does not save a value that breaks its own rule.
    ///
    /// It fails for a rule that the markup states: a required field with only spaces, a malformed email address, a number
    /// below its minimum. It warns where only the label implies the rule, as for a negative price.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   list.appendChild(document.createElement('li')).textContent = tool.value;
    ///   form.reset();
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   if (!tool.value.trim()) return;
    ///   list.appendChild(document.createElement('li')).textContent = tool.value;
    ///   form.reset();
    /// };</script>
    /// ```
    "form.invalid-accepted",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Check the trimmed value before it is saved, and say what is wrong with it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    worst(&trial.sendings, |sending| {
        let Purpose::Invalid(breach) = &sending.purpose else { return None };
        if !sending.is_saved() {
            return Some(Observation::pass("it does not save values that break its rules"));
        }
        let status = if breach.is_stated { Status::Fail } else { Status::Warn };
        let finding = Observation::new(status, format!("it saves {} in {}", breach.what, quoted(&breach.field)));
        let shown = sending.mark().filter(|_| !sending.echoes.is_empty());
        let sign = sending.success().cloned().or(shown.map(String::from));
        let request = || sending.writes.first().map(|write| Claim::SendsAtMost(write.request.clone(), 0));
        let claim = sign.map(Claim::Hides).or_else(request);
        Some(claim.into_iter().fold(finding.expected("a refusal"), Observation::until))
    })
}
