use sitegauge_core::finding::Basis;

use super::naming::Names;
use super::semantics::{is_focusable, tab_index};
use crate::prelude::*;

check! {
    /// A modal dialog takes the focus and keeps it from the page behind.
    ///
    /// Each dialog that a click opens is tried with the keyboard. It fails if the focus stays behind it or Tab leaves
    /// it, and only warns of that if it merely looks like a modal. It warns if the dialog has no name, if neither
    /// Escape nor a control that keys reach can close it, or if the focus is lost when it closes. It also fails
    /// if it leaves the page deaf to clicks.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="box.hidden = false">Rules</button>
    /// <div id="box" role="dialog" aria-modal="true" aria-label="Rules" hidden><button>Agree</button></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="box.showModal()">Rules</button>
    /// <dialog id="box" aria-label="Rules"><button>Agree</button></dialog>
    /// ```
    "a11y.dialog",
    needs: &[Need::Dialogs],
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["2.4.3", "2.1.2"],
    personas: &[Persona::ScreenReaderUser, Persona::KeyboardUser],
    in_states: true,
    since: 1,
    fix: "Use `<dialog>` with `showModal()`, or move the focus into it and make the rest of the page `inert`.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(trial) = &evidence.dialog else { return evidence.controls.get().map(drop) };
    let Some(dialog) = evidence.markup()?.node(trial.node) else { return Ok(()) };
    let is_stop =
        |node: NodeRef<'_>| node.is_shown() && is_focusable(node) && tab_index(node).is_none_or(|index| index >= 0);
    let escapes = if trial.is_modal { Status::Fail } else { Status::Warn };
    let finding = if trial.leaves_page_frozen {
        Observation::fail("once it has closed, the page takes no clicks")
            .fix("Take `pointer-events: none` off the body when the dialog closes.")
    } else if !trial.takes_focus {
        Observation::new(escapes, "it opens, and leaves the focus on the page behind")
    } else if trial.loses_focus {
        Observation::new(escapes, "Tab leaves it for the page behind")
    } else if Names::of(evidence)?.get(dialog).is_empty() {
        Observation::warn("it has no name").fix("Point `aria-labelledby` at its heading.")
    } else if !trial.closes_on_escape && !dialog.descendants().any(is_stop) {
        Observation::warn("neither Escape nor a control that keys reach closes it")
    } else if trial.closes_on_escape && !trial.returns_focus {
        Observation::warn("the focus is lost when it closes").fix("Give the focus back to the control that opened it.")
    } else {
        Observation::pass("it takes the focus and keeps it")
    };
    findings.add(finding.on(dialog).basis(&[Basis::Interaction]));
    Ok(())
}
