//! What a page offers its visitor to do.

use sitegauge_core::Snapshot;
use sitegauge_core::evidence::View;
use sitegauge_core::text::{has_phrase, words};
use sitegauge_core::words::HOUSEKEEPING;
use sitegauge_core::words::INVITATION;

use crate::prelude::*;

/// The computed styles that [`looks_like_button`] reads.
pub const STYLES: &[&str] = &["background-color", "background-image", "border-top-width"];

/// The views of a desktop and of a phone. A tablet adds nothing to a matter of taste.
pub fn desktop_and_phone(evidence: &Evidence) -> Result<impl Iterator<Item = &View>, Missing> {
    let views = evidence.rendered()?;
    Ok(views.iter().filter(|view| views.len() == 1 || view.viewport.is_phone() || !view.viewport.is_touch()))
}

/// Whether the middle of it shows without scrolling.
pub fn in_first_screen(node: NodeRef<'_>) -> bool {
    let (screen, center) = (node.snapshot().viewport(), node.rect().center());
    (screen.x..screen.right()).contains(&center.x) && (screen.y..screen.bottom()).contains(&center.y)
}

pub fn in_navigation(node: NodeRef<'_>) -> bool {
    node.ancestors().any(|outer| outer.role() == "navigation")
}

/// A `button`, or a link with a filled or outlined box of a button's size.
pub fn looks_like_button(node: NodeRef<'_>) -> bool {
    let rect = node.rect();
    let is_link_box = node.is_link() && (24.0..=90.0).contains(&rect.height);
    matches!(node.tag(), "button" | "input") && node.role() == "button"
        || ((is_link_box || node.role() == "button") && has_painted_box(node))
}

fn has_painted_box(node: NodeRef<'_>) -> bool {
    // The box is often drawn by a wrapper inside the link.
    node.self_and_descendants().take(3).filter(|part| part.is_element() && part.tag() != "code").any(|part| {
        let is_painted = || {
            part.color("background-color").is_some_and(|color| color.alpha > 0.05)
                || part.style("background-image").contains("gradient(")
                || part.number("border-top-width") > Some(0.0)
        };
        part.rect().width >= node.rect().width * 0.9 && is_painted()
    })
}

/// A call to action and its label.
pub struct Action<'a> {
    pub node: NodeRef<'a>,
    pub label: String,
    /// It has a box of its own, and is not a plain link with a verb.
    pub stands_out: bool,
}

pub fn actions(snapshot: &Snapshot) -> impl Iterator<Item = Action<'_>> {
    let controls = snapshot.elements().filter(|node| matches!(node.role(), "link" | "button") && node.is_shown());
    controls.filter_map(|node| {
        let opens_a_part = ["aria-expanded", "aria-pressed", "aria-current"].iter().any(|state| node.has_attr(state));
        let shown = node.shown_text();
        // On a phone a button often shrinks to its icon, and keeps its words as its name.
        let is_icon = shown.is_empty() && node.tag() != "input";
        let label = if shown.is_empty() { node.name() } else { shown };
        let label_words = words(&label);
        let has_verb = label_words.first().is_some_and(|first| INVITATION.is_in(first));
        let stands_out = has_painted_box(node) && looks_like_button(node);
        // A lone "Shop" or "Sign in" among other links is navigation, whatever its markup.
        let is_invitation = has_verb && label_words.len() > 1 && !has_phrase(&label, &["sign in", "sign out"]);
        let is_worded = label.chars().filter(|letter| letter.is_alphabetic()).count() >= 2 && label_words.len() <= 7;
        let is_action = is_worded
            && (has_verb || !(opens_a_part || is_icon))
            && (stands_out || ((is_invitation || node.is_submit()) && !in_navigation(node)))
            && !HOUSEKEEPING.is_in(&label)
            && !node.is_disabled();
        is_action.then_some(Action { node, label, stands_out })
    })
}
