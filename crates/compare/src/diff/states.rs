//! Hover, focus and active, and the disabled and loading states that the pages are in.

use std::collections::{HashMap, HashSet};

use sitegauge_core::NodeRef;
use sitegauge_scoring::verdict::{Gap, SAME_COLOR};

use super::Difference;
use super::look::follows_font;
use crate::Dimension;
use crate::capture::{Forced, State};
use crate::pairing::{Pair, Pairing};
use crate::side::background;
use crate::values::{BORDERS, distance};

pub const STYLES: [&str; 26] = [
    "display",
    "visibility",
    "background-color",
    "color",
    "background-image",
    "box-shadow",
    "opacity",
    "transform",
    "translate",
    "scale",
    "filter",
    "text-decoration-line",
    "font-weight",
    "outline-style",
    "outline-width",
    "outline-color",
    "fill",
    "stroke",
    "border-top-color",
    "border-right-color",
    "border-bottom-color",
    "border-left-color",
    "border-top-width",
    "border-right-width",
    "border-bottom-width",
    "border-left-width",
];
const INHERITED: [&str; 5] = ["color", "font-weight", "visibility", "fill", "stroke"];

/// A computed style. A node without a box has only its `display` to tell.
pub fn value<'a>(node: NodeRef<'a>, property: &str) -> &'a str {
    if property == "display" && !node.has_box() { "none" } else { node.style(property) }
}

fn in_state<'a>(forced: &'a Forced, node: NodeRef<'a>, property: &str) -> &'a str {
    forced
        .changes
        .get(&node.index())
        .and_then(|changes| changes.get(property))
        .map_or_else(|| value(node, property), String::as_str)
}

/// Whether a property paints anything on a node in this state.
fn applies(forced: &Forced, node: NodeRef<'_>, property: &str) -> bool {
    match BORDERS.iter().find(|edge| edge.color == property) {
        Some(edge) => in_state(forced, node, edge.width) != "0px",
        None if property.starts_with("outline") => {
            in_state(forced, node, "outline-style") != "none" && in_state(forced, node, "outline-width") != "0px"
        }
        None if matches!(property, "fill" | "stroke") => node.tag() == "svg",
        None => true,
    }
}

/// How far apart two values look, or none if they look the same. What is no colour is at no distance.
fn apart(node: NodeRef<'_>, property: &str, first: &str, second: &str) -> Option<f64> {
    let is_paint =
        property.ends_with("color") || matches!(property, "background-image" | "box-shadow" | "fill" | "stroke");
    if first == second || !is_paint {
        return (first != second).then_some(0.0);
    }
    let backdrop = background(node.parent().unwrap_or(node));
    Some(distance((first, backdrop), (second, backdrop))).filter(|distance| *distance >= SAME_COLOR)
}

/// Whether anything in or beside an element looks different in the state.
fn reacts(forced: &Forced, subject: NodeRef<'_>, changed: NodeRef<'_>) -> bool {
    subject.self_and_descendants().chain([changed]).any(|node| {
        let mut changes = forced.changes.get(&node.index()).into_iter().flatten();
        changes.any(|(name, new)| applies(forced, node, name) && apart(node, name, new, value(node, name)).is_some())
    })
}

/// `resting` are the differences at rest, which a state only repeats.
pub fn differences<'a>(
    pairing: &Pairing<'a>,
    states: impl Iterator<Item = (&'a Forced, &'a Forced)>,
    resting: &[Difference],
) -> Vec<Difference> {
    let mut found = Vec::new();
    let known: HashSet<_> = resting.iter().map(|known| (known.actual.as_str(), known.expected.as_str())).collect();
    for (own, other) in states {
        let mut lost: HashMap<u32, bool> = HashMap::new();
        let has_none = own.state == State::Hover
            && own.changes.is_empty()
            && other.subjects.iter().filter(|at| other.changes.contains_key(at)).count() > 2;
        let changes =
            |pair: &Pair<'a>| own.changes.contains_key(&pair.0.index()) || other.changes.contains_key(&pair.1.index());
        for pair in pairing.pairs().filter(changes) {
            let is_forced =
                |of: &Pair<'a>| (own.subjects.contains(&of.0.index()), other.subjects.contains(&of.1.index()));
            let subject = [pair]
                .into_iter()
                .chain(pairing.above(pair.0))
                .find(|of| is_forced(of) != (false, false))
                .unwrap_or(pair);
            let was_left_out = matches!(
                (is_forced(&subject), own.complete, other.complete),
                ((false, true), false, _) | ((true, false), _, false)
            );
            if was_left_out
                || !subject.0.is_shown()
                || !subject.1.is_shown()
                || subject.0.is_disabled() != subject.1.is_disabled()
            {
                continue;
            }
            for property in STYLES {
                let Some(distance) = state_gap(pairing, (own, other), pair, property) else { continue };
                let is_lost = *lost
                    .entry(subject.0.index())
                    .or_insert_with(|| !reacts(own, subject.0, pair.0) && reacts(other, subject.1, pair.1));
                let gap = match (is_lost, own.state) {
                    (true, State::Hover) if has_none => Gap::NoStates,
                    (true, State::Hover | State::Focus) => Gap::MajorState,
                    (true, State::Active) => Gap::MinorState(0.0),
                    (false, _) => Gap::MinorState(distance),
                };
                let mut difference = Difference::style(
                    pair,
                    property,
                    gap,
                    (in_state(own, pair.0, property), in_state(other, pair.1, property)),
                );
                difference.forced = Some(own.state);
                difference.subject = Some(subject.0.index());
                if is_lost {
                    difference.advice = Some(format!("add a :{} rule", own.state.name()));
                }
                if !known.contains(&(difference.actual.as_str(), difference.expected.as_str())) || is_lost {
                    found.push(difference);
                }
            }
        }
    }
    found
}

/// How far apart a property is in a state, where the state is the cause and this node is where it starts.
fn state_gap<'a>(
    pairing: &Pairing<'a>,
    (own, other): (&'a Forced, &'a Forced),
    pair: Pair<'a>,
    property: &str,
) -> Option<f64> {
    let values = |of: Pair<'a>, name: &str| (in_state(own, of.0, name), in_state(other, of.1, name));
    let (forced, resting) = (values(pair, property), (value(pair.0, property), value(pair.1, property)));
    let paints = (applies(own, pair.0, property), applies(other, pair.1, property));
    let follows = match property {
        _ if forced == resting || follows_font(pair, forced) || forced.0.is_empty() || forced.1.is_empty() => true,
        "outline-style" => paints == (false, false),
        // Its pixels follow the element's size.
        "transform" => resting.0 != resting.1,
        _ if paints != (true, true) => true,
        _ if INHERITED.contains(&property)
            && pairing.above(pair.0).next().is_some_and(|up| values(up, property) == forced) =>
        {
            true
        }
        _ => property != "color" && forced == values(pair, "color"),
    };
    if follows { None } else { apart(pair.1, property, forced.0, forced.1) }
}

fn condition(node: NodeRef<'_>) -> Option<&'static str> {
    let has_class = |names: &[&str]| node.classes().any(|class| names.contains(&class));
    if node.attr_is("aria-busy", "true") || has_class(&["loading", "is-loading", "btn-loading"]) {
        return Some("loading");
    }
    (node.is_interactive() && (node.is_disabled() || has_class(&["disabled"]))).then_some("disabled")
}

/// Files the look of disabled and loading controls under their state, and adds the controls that are in the wrong one.
pub fn mark_conditions(pairing: &Pairing<'_>, found: &mut Vec<Difference>) {
    for pair in pairing.shown_pairs().filter(|pair| pair.0.is_element()) {
        let conditions = (condition(pair.0), condition(pair.1));
        let Some(name) = conditions.1.or(conditions.0) else { continue };
        let is_inside = |difference: &Difference| {
            difference.dimension == Dimension::Color
                && pair.0.snapshot().node(difference.node).is_some_and(|node| pair.0.contains(node))
        };
        if conditions.0 != conditions.1 {
            found.retain(|difference| !is_inside(difference));
            let [actual, expected] = [conditions.0, conditions.1].map(|condition| condition.unwrap_or("ready"));
            let difference = Difference::new(pair.0, "state", Gap::MinorState(0.0), actual.into(), expected.into());
            found.push(difference.advising(format!("make it {expected}")));
        }
        for difference in found.iter_mut().filter(|difference| is_inside(difference)) {
            let distance = if let Gap::Color(distance) = difference.gap { distance } else { 0.0 };
            difference.gap = Gap::MinorState(distance);
            difference.dimension = Dimension::Interactive;
            difference.condition = Some(name);
        }
    }
}
