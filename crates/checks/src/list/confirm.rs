use sitegauge_core::evidence::FormTrial;

use crate::form::judge_trials;
use crate::prelude::*;

check! {
    /// Removing a saved item takes a confirmation, or can be undone.
    ///
    /// It warns when one click removes the item that a `--throwaway` run has made, and the page offers no Undo.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool"></label><button>Add</button></form><ul id="list"></ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   list.innerHTML = '<li><span></span> <button onclick="list.replaceChildren()">Delete</button>';
    ///   list.querySelector('span').textContent = tool.value;
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool"></label><button>Add</button></form><ul id="list"></ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   list.innerHTML = '<li><span></span> <button onclick="confirm(`Sure?`) && list.replaceChildren()">Delete</button>';
    ///   list.querySelector('span').textContent = tool.value;
    /// };</script>
    /// ```
    "list.confirm",
    needs: &[Need::Saves],
    severity: Severity::Medium,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Ask before removing, or offer Undo afterwards.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(crate) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let removal = trial.removal.as_ref().filter(|removal| !removal.was_held && !removal.remains)?;
    if removal.has_asked || removal.offers_undo {
        return Some(Observation::pass("removing its item takes a confirmation, or can be undone"));
    }
    let made = trial.sendings.iter().find(|sending| sending.is_saved())?;
    let finding = Observation::warn("one click removes the item that it made, for good");
    let finding = finding.expected("a question, or Undo").picture(removal.picture.as_ref());
    Some(finding.steps(&[&made.steps[..], &removal.steps].concat()))
}
