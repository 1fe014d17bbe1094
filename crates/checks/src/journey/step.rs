use sitegauge_core::evidence::JourneyProgress;
use sitegauge_core::text::count;

use crate::prelude::*;

check! {
    /// A journey runs to its end.
    ///
    /// It fails at the first step whose element does not show, cannot be used or is one of several, with a picture
    /// and the nearest names. A journey that may not run, such as one that writes to a site on another machine, is
    /// skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <!-- steps = [{ click = "Borrow" }] -->
    /// <button>Lend</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <!-- steps = [{ click = "Borrow" }] -->
    /// <button>Borrow</button>
    /// ```
    "journey.step",
    needs: &[],
    severity: Severity::Critical,
    fix_order: FixOrder::Page,
    since: 1,
    fix: "Repair what keeps a visitor from taking this step or, if the page has changed on purpose, correct the step.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(state) = &evidence.journey else { return Ok(()) };
    findings.extend(match &state.progress {
        JourneyProgress::UnderWay => None,
        JourneyProgress::Finished { steps, held } => {
            let unsent = if held.is_empty() { String::new() } else { format!("; not sent: {}", held.join(", ")) };
            Some(Observation::pass(format!("it ran to its end in {}{unsent}", count(*steps, "step"))))
        }
        JourneyProgress::Failed(failure) => {
            Some(Observation::fail(failure.to_string()).measured("step", failure.number))
        }
        JourneyProgress::NotRun(reason) => Some(Observation::skip(reason)),
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use sitegauge_core::evidence::JourneyState;

    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn only_the_end_of_a_journey_passes() {
        let mut evidence = page("");
        assert_eq!(statuses(&Rule, &evidence), []);
        for (progress, expected) in [
            (JourneyProgress::UnderWay, None),
            (JourneyProgress::NotRun("it writes".into()), Some(Status::Skip)),
            (JourneyProgress::Finished { steps: 2, held: Vec::new() }, Some(Status::Pass)),
        ] {
            evidence.journey = Some(JourneyState { name: "order".into(), look: None, progress, steps: Vec::new() });
            assert_eq!(statuses(&Rule, &evidence), Vec::from_iter(expected));
        }
    }
}
