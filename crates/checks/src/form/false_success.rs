use sitegauge_core::evidence::{FormTrial, Purpose};

use sitegauge_core::steps::Step;

use super::{judge_trials, quoted, worst};
use crate::prelude::*;

check! {
    /// A form does not say that it worked when its write has failed.
    ///
    /// sitegauge answers the write with a 500 itself, so nothing reaches the server. An update that shows at once and is
    /// taken back with a message passes.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <p id="note"></p>
    /// <script>form.onsubmit = async (event) => {
    ///   event.preventDefault();
    ///   await fetch('/tools', { method: 'POST', body: tool.value });
    ///   note.textContent = 'Saved';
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
    ///   note.textContent = answer.ok ? 'Saved' : 'It could not be saved';
    /// };</script>
    /// ```
    "form.false-success",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Look at the answer's status before the page says that it worked, and say so when it did not.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    // What went into the browser's storage has been saved, whatever became of a request beside it.
    let sent =
        trial.sendings.iter().filter(|sending| !matches!(sending.purpose, Purpose::Cancelled(_)) && !sending.is_stored);
    worst(sent.filter(|sending| sending.writes.iter().all(|write| write.status >= Some(400))), |sending| {
        let write = sending.failed_write()?;
        Some(match sending.success().filter(|_| sending.failure().is_none()) {
            Some(words) => {
                Observation::fail(format!("{} answers {}, and it says {}", write.request, write.status?, quoted(words)))
                    .expected("word that it failed")
                    .until(Claim::Hides(words.clone()))
                    .proof(|proof| proof.steps = [&[Step::fail(&write.request)], &sending.steps[..]].concat())
            }
            None => Observation::pass("it claims no success when its write fails"),
        })
    })
}
