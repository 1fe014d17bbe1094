use sitegauge_core::evidence::{Experiment, Observed, Trip};

use super::judge_experiments;
use crate::page::error_screen::error_message;
use crate::prelude::*;

check! {
    /// An address that the page wrote shows the same view when it is opened afresh.
    ///
    /// It fails on an error status, an error screen, a blank page, or the view from before the click. An address that leads
    /// on to another, such as a login, is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="history.pushState(null, '', '?part=fees'); draw()">Fees</button><p id="part">Opening hours</p>
    /// <script>const draw = () => part.textContent = location.search ? 'Five pounds a week' : 'Opening hours';
    /// onpopstate = draw;</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="history.pushState(null, '', '?part=fees'); draw()">Fees</button><p id="part">Opening hours</p>
    /// <script>const draw = () => part.textContent = location.search ? 'Five pounds a week' : 'Opening hours';
    /// onpopstate = draw; draw();</script>
    /// ```
    "history.reload",
    needs: &[Need::History],
    severity: Severity::High,
    fix_order: FixOrder::Navigation,
    since: 2,
    fix: "Have the server answer the app's routes with the app, and draw the first view from the address.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_experiments(evidence, findings, weigh)
}

pub(super) fn weigh(experiment: &Experiment) -> Option<Observation> {
    let Observed::Reload(Trip { from, to, then, problem, was_hindered }) = &experiment.observed else { return None };
    // A click that led to an error screen is a finding on its control.
    if error_message(&to.content).is_some() || to.lines.is_empty() {
        return None;
    }
    let (earlier, later) = (from.beyond(to), to.beyond(from));
    let shows_the_earlier = then.count_of(&earlier) * 2 > earlier.len();
    let fault = match (problem, error_message(&then.content)) {
        _ if *was_hindered => return Some(Observation::skip("the page needs a request that was held")),
        (Some(problem), _) => format!("does not load: {problem}"),
        _ if then.address != to.address || (then.content.is_login && !to.content.is_login) => {
            return Some(Observation::skip(format!("{} leads elsewhere when it is opened afresh", experiment.subject)));
        }
        (_, Some(message)) => format!("shows an error screen: \"{message}\""),
        _ if then.lines.is_empty() => "is blank".into(),
        _ if !later.is_empty() && then.count_of(&later) == 0 && shows_the_earlier => {
            "shows the view from before the click".into()
        }
        _ => return Some(Observation::pass("its address shows the same view when it is opened afresh")),
    };
    let finding = Observation::fail(format!("opened afresh, {} {fault}", experiment.subject));
    Some(finding.expected("the view that wrote it").until(super::shows_again(to, then).unwrap_or(Claim::HasContent)))
}
