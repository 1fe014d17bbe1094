use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::evidence::{ControlKind, Effect, Outcome};
use sitegauge_core::finding::Basis;

use super::judge_each;
use crate::prelude::*;

check! {
    /// Giving a control the focus, or choosing in a field, does not leave the page.
    ///
    /// Leaving on focus fails. Leaving on a choice warns, since WCAG allows it if the page says so beforehand. A choice that
    /// only changes the address's query or fragment, as a filter does, stays on the page.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onfocus="location = 'about.html'">About</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="location = 'about.html'">About</button>
    /// ```
    "a11y.context-change",
    needs: &[Need::Markup, Need::Fields, Need::Access(AccessNeed::Walk)],
    wcag: &["3.2.1", "3.2.2"],
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Leave the page only when a link or a button is pressed.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    findings.add(match evidence.access.focus.get()?.leaving.and_then(|stop| snapshot.node(stop)) {
        Some(stop) => Observation::fail("the focus alone leaves the page or opens a window")
            .on(stop)
            .wcag("3.2.1")
            .basis(&[Basis::Interaction]),
        None => Observation::pass("the focus stays on the page").subject("focus"),
    });
    let choices = evidence.controls.get()?.controls.iter().filter_map(|control| match &control.outcome {
        Outcome::Operated(click) if control.kind == ControlKind::Field => Some((control, click)),
        _ => None,
    });
    judge_each(findings, choices, ("field", "whose choice stays on the page"), |(control, click)| {
        let elsewhere = click.address.as_ref().is_some_and(|to| to.path() != evidence.final_url().path());
        let finding = Observation::warn("a choice in it leaves the page or opens a window").wcag("3.2.2");
        let finding = finding.on(control.target.clone()).via(&control.via).basis(&[Basis::Interaction]);
        (elsewhere || click.effects.contains(&Effect::Popup)).then_some(finding)
    });
    Ok(())
}
