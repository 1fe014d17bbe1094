use sitegauge_core::evidence::{ControlKind, Outcome};
use sitegauge_core::finding::Basis;
use sitegauge_core::words::STATUS;

use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// A message that a click brings up is in a live region, or gets the focus.
    ///
    /// Otherwise a screen reader says nothing. A short new text counts as a message by its words, such as "saved", or by a
    /// class such as `toast`. That is an inference, so it warns.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="note.innerText = 'Copied'">Copy</button><p id="note"></p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="note.innerText = 'Copied'">Copy</button><p id="note" role="status"></p>
    /// ```
    "a11y.status",
    needs: &[Need::Buttons],
    wcag: &["4.1.3"],
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Put the message into an element with `role=\"status\"` that is on the page beforehand.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let messages = evidence.controls.get()?.controls.iter().filter_map(|control| {
        let Outcome::Operated(click) = &control.outcome else { return None };
        let discloses = control.markup.discloses || click.revealed_links > 0;
        let stays = click.address.is_none() && click.held.is_empty() && click.screen.is_none();
        let message =
            click.message.as_ref().filter(|message| message.looks_like_notice || STATUS.is_in(&message.text))?;
        (matches!(control.kind, ControlKind::Button | ControlKind::Form) && stays && !discloses)
            .then_some((control, message))
    });
    judge_each(findings, messages, ("message", "that screen readers announce"), |(control, message)| {
        let finding = Observation::warn(format!("it brings up {}, outside any live region", quoted(&message.text)));
        let finding = finding.cause("a message is not announced").on(control.target.clone()).via(&control.via);
        (!message.is_announced).then(|| finding.basis(&[Basis::Interaction]))
    });
    Ok(())
}
