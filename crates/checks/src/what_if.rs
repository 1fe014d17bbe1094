//! Does the page survive a failing server, Back and a reload?

mod back;
mod crash;
mod race;
mod reload;
mod silent;

use sitegauge_core::Finding;
use sitegauge_core::evidence::{ConsoleLevel, ConsoleMessage, Experiment, Screen};

use crate::page::script_error::exception_in;
use crate::prelude::*;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&crash::Rule, &silent::Rule, &race::Rule, &back::Rule, &reload::Rule];

/// A check's verdict on one experiment. None if it does not apply.
type Weigh = fn(&Experiment) -> Option<Observation>;

/// Whether any check would flag this experiment.
pub fn wants_second_experiment(experiment: &Experiment) -> bool {
    let all: [Weigh; 5] = [crash::weigh, silent::weigh, race::weigh, back::weigh, reload::weigh];
    all.iter().filter_map(|weigh| weigh(experiment)).any(|finding| finding.status().is_flagged())
}

fn judge_experiments(evidence: &Evidence, findings: &mut Findings, weigh: Weigh) -> Judged {
    for experiment in evidence.experiments.get()? {
        let Some(mut finding) = weigh(experiment) else { continue };
        if finding.status().is_flagged() && experiment.is_unsteady {
            finding = Observation::skip("it went wrong in only one of two tries");
        }
        if let Some(control) = &experiment.control {
            finding = finding.on(control.clone());
        }
        let stack = thrown(experiment)
            .map(|error| &error.stack)
            .filter(|stack| experiment.stack.is_empty() && !stack.is_empty());
        let finding = finding
            .stack(stack.unwrap_or(&experiment.stack))
            .steps(&experiment.steps)
            .picture(experiment.picture.as_ref());
        findings.add(finding.subject(experiment.subject.replace(char::is_numeric, "")).via(&experiment.via));
    }
    Ok(())
}

/// An exception, whether it went uncaught or a framework logged it.
fn thrown(experiment: &Experiment) -> Option<&ConsoleMessage> {
    experiment.errors.iter().find(|error| error.level == ConsoleLevel::Exception || exception_in(&error.text).is_some())
}

/// That one of the first lines which a screen has lost shows again.
fn shows_again(good: &Screen, bad: &Screen) -> Option<Claim> {
    let is_lost = |line: &&str| bad.lines.iter().all(|shown| !shown.contains(line));
    let lost: Vec<String> = good.beyond(bad).into_iter().filter(is_lost).take(3).map(String::from).collect();
    (!lost.is_empty()).then_some(Claim::Shows(lost))
}

fn first_line(error: &ConsoleMessage) -> String {
    sitegauge_core::text::shorten(error.text.lines().next().unwrap_or_default(), 120)
}
