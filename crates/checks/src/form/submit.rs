use sitegauge_core::evidence::ControlKind;

use crate::control::{dead, judge_each, worked};
use crate::prelude::*;

check! {
    /// Contact, newsletter and postcode forms answer when they are submitted.
    ///
    /// They get harmless values, such as an `example.com` address. Thanks, a validation message, a new address or a
    /// request passes; the request is held back unless `--submit-forms` is given. Any other form is skipped, naming
    /// its password or payment-like fields.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form onsubmit="return false"><input type="email" aria-label="Email"><button>Join</button></form>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form method="post"><input type="email" name="email" aria-label="Email"><button>Join</button></form>
    /// ```
    "form.submit",
    needs: &[Need::Forms],
    severity: Severity::Critical,
    fix_order: FixOrder::Forms,
    fix: "Give the form an action, or attach the script that sends it and tells the visitor.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Form, |control, submission| match submission.effects.is_empty() {
        true => {
            dead(evidence, control, submission, "submitting it").expected("a request, thanks or a validation message")
        }
        false => worked(submission),
    })
}
