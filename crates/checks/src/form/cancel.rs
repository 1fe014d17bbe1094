use sitegauge_core::evidence::{FormTrial, Purpose};

use super::{judge_trials, quoted, worst};
use crate::prelude::*;

check! {
    /// Cancel and Escape leave a form without saving it.
    ///
    /// It fails when the form closes and the typed text then shows on the page, or the write that saves it is made.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p id="shown">Spade</p><button onclick="box.showModal()">Rename</button>
    /// <dialog id="box" onclose="shown.textContent = tool.value"><form method="dialog"><label>Tool <input id="tool" value="Spade"></label>
    /// <button>Save</button><button type="button" onclick="box.close()">Cancel</button></form></dialog>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p id="shown">Spade</p><button onclick="box.showModal()">Rename</button>
    /// <dialog id="box"><form method="dialog"><label>Tool <input id="tool" value="Spade"></label>
    /// <button onclick="shown.textContent = tool.value">Save</button><button type="button" onclick="box.close()">Cancel</button></form></dialog>
    /// ```
    "form.cancel",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Edit a copy, and store it only when the form is sent.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let saves =
        trial.sendings.iter().filter(|sending| sending.purpose == Purpose::Full).flat_map(|sending| &sending.writes);
    let saves: Vec<_> = saves.map(|write| &write.request).collect();
    worst(trial.sendings.iter().filter(|sending| sending.fields.is_none() && !sending.is_blocked), |sending| {
        let Purpose::Cancelled(way) = &sending.purpose else { return None };
        let write = sending.writes.iter().find(|write| saves.contains(&&write.request));
        let shown = || sending.mark().filter(|_| !sending.echoes.is_empty()).map(|mark| Claim::Hides(mark.into()));
        Some(match write.map(|write| Claim::SendsAtMost(write.request.clone(), 0)).or_else(shown) {
            Some(claim) => {
                Observation::fail(format!("{} saves what was typed", quoted(way))).expected("no change").until(claim)
            }
            None => Observation::pass("leaving it saves nothing"),
        })
    })
}
