//! Finds the button that opens the navigation on a phone.

use sitegauge_core::evidence::ControlKind;
use sitegauge_core::text::has_phrase;
use sitegauge_core::{NodeRef, Rect, Snapshot, libraries, words};

use super::kinds::{goes_nowhere, kind_of};

const CONTROL_WORDS: [&str; 9] =
    ["menu", "toggle", "toggler", "button", "btn", "switch", "dropdown", "icon", "trigger"];

pub fn button(snapshot: &Snapshot) -> Option<NodeRef<'_>> {
    // A page that is too wide carries its menu button off to the side.
    let screen = Rect { width: snapshot.content().width.max(snapshot.viewport().width), ..snapshot.viewport() };
    let likelihood = |node: NodeRef<'_>| {
        let marks = node
            .self_and_descendants()
            .take(6)
            .flat_map(|part| [part.attr("class"), part.attr("id")])
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let opens_navigation = node
            .references("aria-controls")
            .any(|panel| panel.self_and_descendants().take(5).any(|part| part.role() == "navigation"));
        let name = node.name();
        // A library may put the class of its theme on every control.
        let names_a_control = |mark: &&str| has_phrase(mark, &CONTROL_WORDS) || words::OTHER_MENU.whole(mark).is_some();
        let is_other_menu =
            marks.split(' ').filter(names_a_control).chain([&*name]).any(|it| words::OTHER_MENU.is_in(it));
        let signs = [
            name.contains(['☰', '≡']),
            words::MENU.is_in(&name) && name.len() < 30,
            words::MENU.is_in(&marks) || has_phrase(&marks, &[libraries::MENU_ICON]),
            opens_navigation,
        ];
        if is_other_menu { 0 } else { signs.into_iter().filter(|sign| *sign).count() }
    };
    let is_toggle = |node: &NodeRef<'_>| {
        (kind_of(*node) == Some(ControlKind::Button)
            || node.tag() == "label"
            || (node.listens() && !node.is_link() && !node.is_field() && node.rect().width < 120.0)
            || (node.is_link() && goes_nowhere(*node)))
            && node.in_main_frame()
    };
    let near_top = |node: &NodeRef<'_>| {
        node.is_shown() && node.rect().overlaps(screen) && (node.rect().y < 220.0 || node.pinned_ancestor().is_some())
    };
    let toggles = snapshot.elements().filter(is_toggle).filter(near_top);
    let (_, button) =
        toggles.map(|node| (likelihood(node), node)).filter(|rated| rated.0 > 0).rev().max_by_key(|rated| rated.0)?;
    Some(button)
}
