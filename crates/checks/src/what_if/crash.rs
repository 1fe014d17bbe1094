use sitegauge_core::evidence::{ConsoleLevel, Experiment, Observed, Screen};
use sitegauge_core::tamper::Treatment;

use super::{first_line, judge_experiments, thrown};
use crate::page::error_screen::error_message;
use crate::prelude::*;
use crate::text::leftover::leftover_in;

check! {
    /// One read that fails does not take the whole page with it.
    ///
    /// sitegauge answers each kind of read itself, once a run. With a 500, it fails when the page that showed before goes
    /// blank or to a crash screen. With the real answer's lists emptied, it warns of that, of an uncaught error and of `NaN`.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>The Mill Lane tool library</h1><p id="tools"></p>
    /// <script>fetch('tools.json').then((answer) => answer.ok ? answer.json() : Promise.reject())
    ///   .then((names) => tools.textContent = names.join(), () => document.body.replaceChildren());</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>The Mill Lane tool library</h1><p id="tools"></p>
    /// <script>fetch('tools.json').then((answer) => answer.ok ? answer.json() : Promise.reject())
    ///   .then((names) => tools.textContent = names.join(), () => tools.textContent = 'The tools could not be loaded');</script>
    /// ```
    "fault.crash",
    needs: &[Need::Faults],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    since: 2,
    fix: "Handle the failed or empty answer where it is read, and put an error boundary around that part.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_experiments(evidence, findings, weigh)
}

pub(super) fn weigh(experiment: &Experiment) -> Option<Observation> {
    let Observed::Fault { treatment, good, bad, letters_before } = &experiment.observed else { return None };
    let when = format!("when {} {treatment}", experiment.subject);
    let crash = crash(experiment, good, bad).filter(|_| *letters_before > 0 || thrown(experiment).is_some());
    let is_emptied = *treatment == Treatment::Emptied;
    let uncaught = experiment.errors.iter().find(|error| error.level == ConsoleLevel::Exception);
    let finding = match (crash, uncaught, bad.beyond(good).into_iter().find_map(leftover_in)) {
        (Some(crash), ..) if !is_emptied && *letters_before > 0 => Observation::fail(format!("{when}, {crash}")),
        (Some(crash), ..) if is_emptied => Observation::warn(format!("{when}, {crash}")),
        (_, Some(error), _) if is_emptied => Observation::warn(format!("{when}, it throws {}", first_line(error))),
        (.., Some(leftover)) if is_emptied => Observation::warn(format!("{when}, it shows \"{leftover}\"")),
        _ if bad.lines == good.lines => return None,
        _ => return Some(Observation::pass(format!("the page stands when {} fails", experiment.subject))),
    };
    Some(
        finding
            .expected("the rest of the page, and word of what is missing")
            .until(super::shows_again(good, bad).unwrap_or(Claim::HasContent))
            .measured("request", experiment.subject.as_str()),
    )
}

/// How the whole page has gone, if it has. An error page that nothing threw is the app's own word.
pub(super) fn crash(experiment: &Experiment, good: &Screen, bad: &Screen) -> Option<&'static str> {
    let lines: Vec<_> = good.lines.iter().map(String::as_str).collect();
    match bad.lines.is_empty() && bad.spinners.is_empty() && !bad.content.has_media {
        _ if bad.count_of(&lines) * 4 >= lines.len() => None,
        true => Some("the whole page goes blank"),
        false => error_message(&bad.content).and(thrown(experiment)).map(|_| "the whole page becomes a crash screen"),
    }
}
