use sitegauge_core::evidence::{Experiment, Observed, Trip};

use super::{first_line, judge_experiments, thrown};
use crate::prelude::*;

check! {
    /// Back brings back what the earlier address showed.
    ///
    /// It is pressed after each kind of click that changes the address without a new document. It fails when the page is then
    /// blank, throws, keeps the later content or tab, or goes forward again. Scroll positions, menus and input need not return.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="history.pushState(null, '', '?part=fees'); draw()">Fees</button><p id="part">Opening hours</p>
    /// <script>const draw = () => part.textContent = location.search ? 'Five pounds a week' : 'Opening hours';
    /// draw();</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="history.pushState(null, '', '?part=fees'); draw()">Fees</button><p id="part">Opening hours</p>
    /// <script>const draw = () => part.textContent = location.search ? 'Five pounds a week' : 'Opening hours';
    /// onpopstate = draw; draw();</script>
    /// ```
    "history.back",
    needs: &[Need::History],
    severity: Severity::High,
    fix_order: FixOrder::Navigation,
    since: 2,
    fix: "Draw the page from its address on popstate.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_experiments(evidence, findings, weigh)
}

pub(super) fn weigh(experiment: &Experiment) -> Option<Observation> {
    let Observed::Back(Trip { from, to, then, was_hindered, .. }) = &experiment.observed else { return None };
    let (earlier, later) = (from.beyond(to), to.beyond(from));
    // Steps on the way may have changed the page too, and need not be undone.
    let is_direct = experiment.via.is_empty();
    let is_gone = !earlier.is_empty() && then.count_of(&earlier) == 0;
    let fault = match thrown(experiment) {
        _ if *was_hindered => return Some(Observation::skip("the page needs a request that was held")),
        _ if then.address == to.address => "goes forward again".into(),
        _ if then.address != from.address => return None,
        Some(error) if then.count_of(&earlier) < earlier.len() => format!("throws {}", first_line(error)),
        _ if then.lines.is_empty() && !from.lines.is_empty() => "leaves the page blank".into(),
        _ if is_gone && !later.is_empty() && then.lines == to.lines => "keeps the later content".into(),
        _ if is_gone && is_direct => "does not bring the earlier content back".into(),
        _ if is_direct && then.selected == to.selected && from.selected != to.selected && !from.selected.is_empty() => {
            "keeps the later tab selected".into()
        }
        _ => return Some(Observation::pass("Back brings the earlier page back")),
    };
    let finding = Observation::fail(format!("Back from {} {fault}", experiment.subject));
    Some(finding.expected("what that address showed").until(super::shows_again(from, then).unwrap_or(Claim::Restores)))
}
