use sitegauge_core::evidence::{FormTrial, Purpose};

use super::{judge_trials, quoted, worst};
use crate::prelude::*;

check! {
    /// An edit that was cancelled does not come back.
    ///
    /// It warns when the form opens again with what was typed, in place of the saved values.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="box.showModal()">Rename</button>
    /// <dialog id="box"><form method="dialog"><label>Tool <input value="Spade"></label>
    /// <button>Save</button><button type="button" onclick="box.close()">Cancel</button></form></dialog>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="box.firstChild.reset();box.showModal()">Rename</button>
    /// <dialog id="box"><form method="dialog"><label>Tool <input value="Spade"></label>
    /// <button>Save</button><button type="button" onclick="box.close()">Cancel</button></form></dialog>
    /// ```
    "form.draft",
    needs: &[Need::Saves],
    severity: Severity::Medium,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Fill the form from what is saved each time that it opens.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    // What a cancel has saved is another check's finding.
    worst(trial.sendings.iter().filter(|sending| sending.echoes.is_empty()), |sending| {
        let Purpose::Cancelled(way) = &sending.purpose else { return None };
        Some(match sending.reopened.as_ref()?.iter().any(|field| sending.is_in(&field.1)) {
            true => Observation::warn(format!("after {}, the form opens with what was typed", quoted(way)))
                .expected("the saved values"),
            false => Observation::pass("it opens with the saved values"),
        })
    })
}
