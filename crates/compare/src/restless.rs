//! What differs between two looks at the same page, and so is no difference between two pages.

use std::collections::BTreeSet;

use sitegauge_core::NodeRef;

use crate::capture::{Capture, Loads, View};
use crate::diff::{Difference, in_view};
use crate::pairing::Pairing;

/// What a carousel changes. The mask then goes round all of its slides, since only some were seen to turn.
const OF_SLIDES: [&str; 9] =
    ["display", "visibility", "opacity", "element", "position", "order", "z-index", "background-color", "margin-left"];
/// What a script sets to push a track along.
const OF_TRACKS: [&str; 3] = ["transform", "left", "top"];
/// How deep inside its slide a difference may show.
const DEEPEST_IN_SLIDE: usize = 4;
/// Masking one thing can uncover the next, which seemed only to follow from it.
const MOST_ROUNDS: usize = 3;

/// Adds selectors of all that differs between the two views, and masks it in both.
pub fn find(first: &mut View, later: &mut View, selectors: &mut BTreeSet<String>) {
    let loads = Loads::default();
    for _ in 0..MOST_ROUNDS {
        mask_view(first, selectors);
        mask_view(later, selectors);
        let known = selectors.len();
        for (own, other, loads) in [(&*first, &*later, Some((&loads, &loads))), (&*later, &*first, None)] {
            let found = Pairing::of(own, other).map(|pairing| in_view(&pairing, loads)).unwrap_or_default();
            let nodes = found.iter().filter_map(|difference| to_mask(own.snapshot.node(difference.node)?, difference));
            selectors.extend(nodes.map(NodeRef::structural_selector));
            // With the same elements on both sides, the other direction has nothing to add.
            if found.is_empty() {
                break;
            }
        }
        if selectors.len() == known {
            return;
        }
    }
}

/// Leaves out what these selectors name, at every width.
pub fn mask(capture: &mut Capture, selectors: &BTreeSet<String>) {
    capture.views.iter_mut().for_each(|view| mask_view(view, selectors));
}

fn mask_view(view: &mut View, selectors: &BTreeSet<String>) {
    let elements = view.snapshot.elements().filter(|_| !selectors.is_empty());
    let mut outermost: Vec<NodeRef<'_>> = Vec::new();
    for node in elements.filter(|node| selectors.contains(&node.structural_selector())) {
        outermost.extend(outermost.last().is_none_or(|outer| !outer.contains(node)).then_some(node));
    }
    view.restless = outermost.into_iter().map(NodeRef::index).collect();
}

fn to_mask<'a>(node: NodeRef<'a>, difference: &Difference) -> Option<NodeRef<'a>> {
    let property = difference.property;
    let only_follows = difference.doubtful && property != "element" && !OF_TRACKS.contains(&property);
    // What is missing here is found as an extra from the other side.
    if only_follows || !difference.expected_boxes.is_empty() {
        return None;
    }
    let node = node.element();
    let depth = if matches!(property, "element" | "position") { DEEPEST_IN_SLIDE } else { 1 };
    let slide =
        node.self_and_ancestors().take(depth).find(|outer| OF_SLIDES.contains(&property) && has_its_like(*outer));
    slide.and_then(NodeRef::parent).into_iter().chain([node]).find(|masked| !is_most_of_the_page(*masked))
}

fn has_its_like(node: NodeRef<'_>) -> bool {
    let is_like = |other: NodeRef<'_>| {
        let shares_a_class = other.classes().any(|class| node.classes().any(|own| own == class));
        other != node && other.tag() == node.tag() && (shares_a_class || matches!(node.tag(), "li" | "img" | "figure"))
    };
    node.parent().is_some_and(|parent| parent.children().any(is_like))
}

/// To mask this would pass a page unseen.
fn is_most_of_the_page(node: NodeRef<'_>) -> bool {
    let shown = |outer: NodeRef<'_>| outer.descendants().filter(|inner| inner.is_element() && inner.is_shown()).count();
    matches!(node.tag(), "html" | "body" | "main")
        || node.snapshot().body().is_some_and(|body| shown(node) * 5 > shown(body) * 4)
}
