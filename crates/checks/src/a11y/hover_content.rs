use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// What the pointer shows, the focus shows too; it can be pointed at, and dismissed where it covers something.
    ///
    /// The pointer is really moved to one of each kind of element that a style rule or its attributes give a tooltip or a
    /// menu. It fails if neither Tab nor a widget's arrow keys lead there, and warns of the rest.
    ///
    /// Bad:
    ///
    /// ```html
    /// <style>i { display: none } span:hover i { display: inline }</style>
    /// <span>Deposit <i>is paid back</i></span>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <details><summary>Deposit</summary>is paid back</details>
    /// ```
    "a11y.hover-content",
    needs: &[Need::Markup, Need::Access(AccessNeed::HoverContent)],
    wcag: &["1.4.13", "2.1.1"],
    pillar: Pillar::Accessibility,
    since: 1,
    in_states: true,
    fix: "Show it on focus too, keep it while the pointer is on it, and let Escape hide it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    let trials =
        evidence.access.hover_trials.get()?.iter().filter_map(|(index, trial)| Some((snapshot.node(*index)?, trial)));
    judge_each(findings, trials, ("tooltip", "or menu in order"), |(node, trial)| {
        let (status, fault, criterion) = match trial {
            _ if !trial.takes_focus && !trial.shows_on_focus => (Status::Fail, "the keyboard cannot reach it", "2.1.1"),
            _ if !trial.shows_on_focus => (Status::Warn, "the focus does not show it", "2.1.1"),
            _ if !trial.can_be_pointed_at => (Status::Warn, "it goes when the pointer moves on to it", "1.4.13"),
            _ if trial.covers && !trial.can_be_dismissed => {
                (Status::Warn, "Escape does not take it off what it covers", "1.4.13")
            }
            _ => return None,
        };
        let finding = Observation::new(status, format!("the pointer shows {}, and {fault}", quoted(&trial.text)));
        Some(
            finding
                .cause(format!("content under the pointer: {fault}"))
                .on(node)
                .wcag(criterion)
                .basis(&[Basis::Interaction]),
        )
    });
    Ok(())
}
