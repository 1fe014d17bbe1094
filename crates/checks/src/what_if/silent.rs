use sitegauge_core::evidence::{Experiment, Observed};
use sitegauge_core::tamper::Treatment;
use sitegauge_core::words::{EMPTINESS, FAILURE};

use super::crash::crash;
use super::judge_experiments;
use crate::prelude::*;

check! {
    /// A page says so when a read has failed.
    ///
    /// It warns when, after all retries, a spinner or a skeleton stays, or the page claims that there is nothing, with no
    /// word of an error. A read whose failure changes nothing that shows is not judged.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>The Mill Lane tool library</h1><p id="tools"></p>
    /// <script>fetch('tools.json').then((answer) => answer.ok ? answer.json() : Promise.reject())
    ///   .then((names) => tools.textContent = names.join(), () => tools.textContent = 'No tools yet');</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>The Mill Lane tool library</h1><p id="tools"></p>
    /// <script>fetch('tools.json').then((answer) => answer.ok ? answer.json() : Promise.reject())
    ///   .then((names) => tools.textContent = names.join(), () => tools.textContent = 'The tools could not be loaded');</script>
    /// ```
    "fault.silent",
    needs: &[Need::Faults],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    since: 2,
    fix: "Tell a failed read from an empty one: end the wait, say what went wrong, and offer to try again.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_experiments(evidence, findings, weigh)
}

/// A new line with this many words is a message, in whichever language. A spinner's label is shorter.
const MESSAGE_WORDS: usize = 4;

pub(super) fn weigh(experiment: &Experiment) -> Option<Observation> {
    let Observed::Fault { treatment, good, bad, .. } = &experiment.observed else { return None };
    if *treatment == Treatment::Emptied || crash(experiment, good, bad).is_some() {
        return None;
    }
    let new = bad.beyond(good);
    let is_alert = |line: &str| bad.alerts.iter().any(|alert| alert == line);
    let claim = new.iter().find(|line| EMPTINESS.is_in(line));
    let has_message = new
        .iter()
        .any(|line| line.split(' ').count() >= MESSAGE_WORDS && !line.ends_with(['…']) && !line.ends_with("..."));
    let fault = match claim {
        _ if new.iter().any(|line| FAILURE.is_in(line) || is_alert(line)) => None,
        Some(claim) if !good.beyond(bad).is_empty() => Some(format!("it says \"{claim}\"")),
        _ if bad.spinners.len() > good.spinners.len() && !has_message => Some("it keeps loading for good".into()),
        _ if has_message => None,
        _ => return None,
    };
    let when = format!("when {} {treatment}", experiment.subject);
    Some(match fault {
        Some(fault) => Observation::warn(format!("{when}, {fault}"))
            .expected("word of the error")
            .measured("request", experiment.subject.as_str()),
        None => Observation::pass(format!("{when}, it says so")),
    })
}
