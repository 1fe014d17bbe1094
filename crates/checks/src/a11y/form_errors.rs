use sitegauge_core::evidence::access::{AccessNeed, FormTrial};
use sitegauge_core::finding::Basis;
use sitegauge_core::words::FORM_ERROR;

use super::quoted;
use crate::prelude::*;

check! {
    /// A form that is sent empty says what is wrong in text that is tied to the field, or in an alert.
    ///
    /// Up to three forms are sent with their empty fields, and no request gets out. Marking a field with no new words
    /// fails. Words pass if a field points at them, if they lie in its label, or if an alert or a live region reads them
    /// out and they name the field or lie beside it. Other words warn. The browser's own validation passes.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form novalidate onsubmit="tool.ariaInvalid = true; return false">
    /// <label>Tool <input id="tool" required></label><button>Ask</button></form>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form><label>Tool <input required></label><button>Ask</button></form>
    /// ```
    "a11y.form-errors",
    needs: &[Need::Markup, Need::Access(AccessNeed::FormErrors)],
    wcag: &["3.3.1", "1.4.1"],
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Say in words what is wrong, and point the field's `aria-describedby` at them.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    for (index, trial) in evidence.access.form_trials.get()? {
        let finding = match trial.get().map(|trial| (trial, &trial.message)) {
            Err(reason) => Observation::skip(reason.to_string()),
            Ok((trial, _)) if trial.is_native => Observation::pass("the browser says what is wrong"),
            Ok((trial, Some(_))) if trial.is_tied => Observation::pass("its message is tied to the field"),
            Ok((trial, _)) if trial.announcement.as_ref().is_some_and(|words| is_error(trial, words)) => {
                Observation::pass("an alert or a live region says what is wrong")
            }
            Ok((trial, Some(message))) if is_error(trial, message) => {
                Observation::warn(format!("{} is tied to no field", quoted(message)))
                    .cause("an error is tied to no field")
                    .wcag("3.3.1")
            }
            Ok((trial, None)) if trial.marks_field => {
                Observation::fail("it marks an empty field, and says nothing in words")
            }
            Ok(_) => Observation::skip("it showed no error when it was sent empty"),
        };
        findings.extend(snapshot.node(*index).map(|form| finding.on(form).basis(&[Basis::Interaction])));
    }
    Ok(())
}

/// A form that takes empty fields answers too, with its thanks.
fn is_error(trial: &FormTrial, words: &str) -> bool {
    trial.marks_field || FORM_ERROR.is_in(words)
}
