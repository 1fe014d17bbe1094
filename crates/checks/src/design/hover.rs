use sitegauge_core::Confidence;
use sitegauge_core::text::count;

use super::actions::{self, looks_like_button};
use super::listing::add_listed;
use crate::prelude::*;

check! {
    /// A button changes under the pointer.
    ///
    /// Buttons and links that look like them are styled as hovered, with their wrappers, and compared with how they
    /// looked before. Plain links, selected items and buttons that the browser draws need nothing more. Feedback that
    /// only a script gives is not seen, so these findings have low confidence.
    ///
    /// Bad:
    ///
    /// ```html
    /// <style>button { background: gold }</style><button>Borrow</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <style>button { background: gold } button:hover { background: orange }</style><button>Borrow</button>
    /// ```
    "design.hover",
    needs: &[Need::Viewports, Need::Hover],
    styles: actions::STYLES,
    pillar: Pillar::Color,
    personas: &[Persona::DesignCritic],
    fix: "Add a :hover rule that changes the colour, the border or the shadow.",
}

/// What Chromium computes for a button that it draws itself, in the light and the dark scheme.
const NATIVE_FACES: [&str; 2] = ["rgb(239, 239, 239)", "rgb(107, 107, 107)"];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.rendered()?.iter().find(|view| !view.viewport.is_touch());
    let view = view.ok_or_else(|| Missing::new("every chosen viewport is a touch device"))?;
    let (mut flagged, mut lively) = (Vec::new(), 0);
    for hover in view.hover.get()? {
        let Some(node) = view.snapshot.node(hover.node) else { continue };
        if !hover.changes.is_empty() {
            lively += 1;
        } else if looks_like_button(node) && !is_excused(node) {
            let finding = Observation::warn("nothing changes under the pointer").expected("visible hover feedback");
            flagged.push((node, finding.confidence(Confidence::Low)));
        }
    }
    let fine = match lively {
        0 => Observation::info("the page has no styled button"),
        _ => Observation::pass(format!("the pointer changes {}", count(lively, "control"))).measured("count", lively),
    };
    add_listed(findings, &view.viewport, flagged, fine);
    Ok(())
}

fn is_excused(node: NodeRef<'_>) -> bool {
    let is_selected = |node: NodeRef<'_>| {
        ["aria-selected", "aria-pressed", "aria-checked"].iter().any(|state| node.attr_is(state, "true"))
            || node.attr("aria-current").is_some_and(|current| current != "false")
            || node.classes().any(|class| matches!(class, "active" | "selected" | "current" | "is-active" | "disabled"))
    };
    let is_native = node.tag() != "a"
        && NATIVE_FACES.contains(&node.style("background-color"))
        && node.number("border-top-width") == Some(2.0);
    let is_scripted = ["onmouseover", "onmouseenter", "onpointerenter"].iter().any(|handler| node.has_attr(handler));
    is_native || is_scripted || node.self_and_ancestors().take(2).any(is_selected)
}
