use sitegauge_core::evidence::{ControlKind, FormTrial, Passage, Purpose, Sending};
use sitegauge_core::text::shorten;

use super::{judge_trials, quoted, worst};
use crate::control::{dead, judge_each, worked};
use crate::page::error_screen::error_message;
use crate::prelude::*;

check! {
    /// A form answers when it is filled in and sent.
    ///
    /// It is sent with every field filled, and with the required ones alone. It fails on a 5xx, an uncaught error, an
    /// error screen, or nothing at all. A write that safe mode holds passes, and a form that refuses every value is
    /// skipped with its words. Forms for logins, passwords and payment cards are skipped.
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
    judge_trials(evidence, findings, weigh)?;
    judge_each(evidence, findings, ControlKind::Form, |control, submission| match submission.effects.is_empty() {
        true => {
            dead(evidence, control, submission, "submitting it").expected("a request, thanks or a validation message")
        }
        false => worked(submission),
    })
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let has_written = trial
        .sendings
        .iter()
        .any(|sending| sending.purpose == Purpose::Full && !sending.writes.is_empty() && !sending.was_stopped());
    let is_valid = |sending: &&Sending| matches!(sending.purpose, Purpose::Full | Purpose::RequiredOnly);
    worst(trial.sendings.iter().filter(is_valid), |sending| {
        let is_full = sending.purpose == Purpose::Full;
        let it = if is_full { "submitting it" } else { "submitting it with the required fields alone" };
        let fail = |what: String, claim| {
            Some(
                Observation::fail(format!("{it} {what}"))
                    .expected("a request, thanks or a validation message")
                    .until(claim),
            )
        };
        let refusal = sending.writes.iter().find(|write| write.passage == Passage::Sent && write.status >= Some(500));
        if let Some((request, status)) = refusal.and_then(|write| Some((&write.request, write.status?))) {
            return fail(format!("fails: {request}: HTTP {status}"), Claim::Succeeds(request.clone()))
                .map(|it| it.fix("Mend what the server answers to these values."));
        }
        if sending.was_stopped() {
            return (!has_written).then(|| Observation::pass("it sends a request, which was held"));
        }
        let is_silent = sending.is_silent();
        match (sending.errors.first(), sending.screen.as_ref().and_then(error_message), &trial.refused_script) {
            _ if sending.is_blocked => {
                is_full.then(|| Observation::skip("its button stays disabled with every field filled"))
            }
            (error, _, Some(host)) if error.is_some() || is_silent => {
                Some(Observation::skip(format!("it may need a script from {host}, which was not loaded")))
            }
            (Some(error), ..) => {
                fail(format!("throws {}", shorten(error.text.lines().next()?, 120)), Claim::ThrowsNothing)
                    .map(|finding| finding.stack(&error.stack).fix("Fix the code that throws this."))
            }
            (_, Some(message), _) => {
                fail(format!("leads to an error screen: {}", quoted(&message)), Claim::Hides(message))
            }
            _ if is_silent => fail("does nothing".into(), Claim::Responds),
            _ => match sending.complaint() {
                Some(words) => is_full.then(|| Observation::skip(format!("it refuses the values: {}", quoted(words)))),
                None => Some(Observation::pass("it takes the values")),
            },
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::form::status_of;

    #[test]
    fn only_the_servers_own_error_fails_a_form() {
        let with =
            |passage| status_of(weigh, json!([{"writes": [{"request": "POST /", "passage": passage, "status": 500}]}]));
        assert_eq!((with("sent"), with("answered")), (Some(Status::Fail), Some(Status::Pass)));
        assert_eq!(status_of(weigh, json!([{}])), Some(Status::Fail));
        assert_eq!(status_of(weigh, json!([{"is_blocked": true}])), Some(Status::Skip));
    }
}
