//! Accessible names: the browser's own where it was asked, otherwise computed from the snapshot.

use std::collections::HashMap;

use sitegauge_core::finding::Basis;
use sitegauge_core::snapshot::NodeKind;
use sitegauge_core::text::collapse;
use sitegauge_core::{Evidence, Missing, NodeRef};

use super::aria::{self, lists};
use super::semantics::{is_disclosure, is_marked_decorative, role, stated};

/// The names of one page's elements.
pub struct Names<'a>(HashMap<u32, &'a str>);

impl<'a> Names<'a> {
    pub fn of(evidence: &'a Evidence) -> Result<Self, Missing> {
        let snapshot = evidence.markup()?;
        let tree = evidence.access.tree.get().into_iter().flatten();
        Ok(Self(tree.filter_map(|node| Some((snapshot.node_of(&node.element)?.index(), node.name.as_str()))).collect()))
    }

    pub fn get(&self, node: NodeRef<'_>) -> String {
        // For an image button without a name, browsers make one up.
        let known = self.0.get(&node.index()).filter(|_| node.input_type() != "image");
        let name = known.map_or_else(|| computed(node), |name| name.to_string());
        // Icon fonts draw with characters of the private use area, which no screen reader can say.
        collapse(&name.replace(|letter| matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..), ""))
    }

    /// What a finding about this element's name rests on.
    pub fn basis(&self, node: NodeRef<'_>) -> &'static [Basis] {
        if self.0.contains_key(&node.index()) { &[Basis::Markup, Basis::AccessibilityTree] } else { &[Basis::Markup] }
    }
}

/// The name by the steps of the W3C's Accessible Name Computation.
fn computed(node: NodeRef<'_>) -> String {
    let by_content = || {
        let takes_content = lists(aria::NAMED_BY_CONTENT, role(node)) || is_disclosure(node);
        (takes_content && node.tag() != "input").then(|| content(node, false)).and_then(filled)
    };
    let hints =
        || ["title", "placeholder", "aria-placeholder"].iter().find_map(|name| stated(node, name)).map(String::from);
    collapse(
        &referenced(node)
            .or_else(|| declared(node))
            .or_else(|| labelled(node))
            .or_else(by_content)
            .or_else(hints)
            .unwrap_or_default(),
    )
}

fn filled(text: String) -> Option<String> {
    (!text.trim().is_empty()).then_some(text)
}

/// A hidden element is read whole when it is pointed at.
fn referenced(node: NodeRef<'_>) -> Option<String> {
    let read = |label: NodeRef<'_>| {
        let value = label.is_field().then(|| label.data().to_owned()).and_then(filled);
        let text = value.or_else(|| declared(label)).or_else(|| filled(content(label, !label.is_rendered())));
        text.or_else(|| stated(label, "title").map(String::from)).unwrap_or_default()
    };
    filled(node.references("aria-labelledby").map(read).collect::<Vec<_>>().join(" "))
}

/// The name that an attribute gives, or an SVG element's `title`.
fn declared(node: NodeRef<'_>) -> Option<String> {
    let native = || match (node.tag(), node.input_type()) {
        ("img" | "area", _) | (_, "image") => stated(node, "alt"),
        (_, "submit" | "reset") if !node.has_attr("value") => Some(node.input_type()),
        (_, "button" | "submit" | "reset") => stated(node, "value"),
        _ => stated(node, "xlink:title"),
    };
    let titled = || filled(content(node.children().find(|child| child.tag() == "title")?, true));
    stated(node, "aria-label").or_else(native).map(String::from).or_else(titled)
}

fn labelled(node: NodeRef<'_>) -> Option<String> {
    let labels = node
        .labels()
        .filter(|_| matches!(node.tag(), "input" | "select" | "textarea" | "button" | "meter" | "progress"));
    filled(labels.map(|label| declared(label).unwrap_or_else(|| content(label, false))).collect::<Vec<_>>().join(" "))
}

fn content(outer: NodeRef<'_>, with_hidden: bool) -> String {
    let mut text = String::new();
    let mut skipped: Option<NodeRef<'_>> = None;
    for node in outer.descendants() {
        if skipped.is_some_and(|skipped| skipped.contains(node)) {
            continue;
        }
        let counts = with_hidden || node.is_rendered();
        if node.kind() != NodeKind::Element {
            text.push_str(if counts && node.tag() != "::marker" { node.data() } else { "" });
            continue;
        }
        text.push_str(if node.is_inline() { "" } else { " " });
        let is_silent = matches!(node.tag(), "script" | "style" | "select" | "textarea")
            || (!with_hidden && node.attr_is("aria-hidden", "true"));
        let tooltip = || stated(node, "title").filter(|_| node.children().next().is_none()).map(String::from);
        // An element that points at others is read by their text alone, so that two cannot point at each other for ever.
        let pointed = || filled(node.references("aria-labelledby").map(NodeRef::name).collect::<Vec<_>>().join(" "));
        let has_own = counts && !is_silent && !(is_marked_decorative(node) && role(node) == "none");
        let own = has_own.then(|| pointed().or_else(|| declared(node)).or_else(tooltip)).flatten();
        if is_silent || own.is_some() {
            text.extend([" ", &own.unwrap_or_default(), " "]);
            skipped = Some(node);
        }
    }
    text
}
