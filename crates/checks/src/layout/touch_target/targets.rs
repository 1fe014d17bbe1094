//! What takes a tap on a page, and where.

use std::collections::HashMap;

use sitegauge_core::{NodeRef, Rect, Snapshot};

/// A finger does not notice a gap this narrow between a field and its label.
const BRIDGED_GAP: f64 = 8.0;

pub struct Target<'a> {
    pub node: NodeRef<'a>,
    /// The box around all that takes its tap.
    pub area: Rect,
    /// What it surely occupies: its own box or, for a link that wraps, that of each line.
    pub pieces: Vec<Rect>,
    pub in_sentence: bool,
    /// Targets in different layers move against each other as the page scrolls.
    pub layer: u32,
}

impl<'a> Target<'a> {
    /// Where a link leads, unless a script decides that.
    pub fn destination(&self) -> Option<&'a str> {
        self.node.attr("href").filter(|href| !matches!(*href, "" | "#" | "#!") && !href.starts_with("javascript:"))
    }
}

/// What a node inherits from the elements around it.
#[derive(Clone, Copy, Default)]
struct Around {
    /// The element whose lines it flows in.
    flow: u32,
    layer: u32,
    in_target: bool,
    inert: bool,
}

pub fn targets(snapshot: &Snapshot) -> Vec<Target<'_>> {
    let mut around: Vec<Around> = Vec::new();
    let mut candidates = Vec::new();
    let mut words_by_flow: HashMap<u32, Vec<NodeRef<'_>>> = HashMap::new();
    for node in snapshot.nodes() {
        let outer = node.parent().and_then(|parent| around.get(parent.index() as usize)).copied().unwrap_or_default();
        let mut own = outer;
        if node.is_element() {
            let (display, takes_taps) = (node.style("display"), takes_taps(node, outer.in_target));
            let is_layer = matches!(node.style("position"), "fixed" | "sticky")
                || matches!(node.style("overflow-y"), "auto" | "scroll")
                || node.is_document_root();
            own.flow = if display.is_empty() || display.starts_with("inline") { outer.flow } else { node.index() };
            own.layer = if is_layer { node.index() } else { outer.layer };
            own.in_target |= takes_taps || node.tag() == "label";
            own.inert |= node.has_attr("inert");
            candidates.extend((takes_taps && !own.inert).then_some((node, own)));
        } else if node.is_text() && !own.in_target && node.data().contains(char::is_alphanumeric) && node.is_shown() {
            words_by_flow.entry(own.flow).or_default().push(node);
        }
        around.push(own);
    }
    let measured = candidates.into_iter().filter(|(node, _)| !node.is_disabled()).filter_map(|(node, own)| {
        let words = words_by_flow.get(&own.flow).map_or(&[][..], Vec::as_slice);
        let in_sentence = !node.is_field() && has_words_beside(node, words);
        Some(Target { node, area: area(node)?, pieces: pieces(node), in_sentence, layer: own.layer })
    });
    measured.collect()
}

fn takes_taps(node: NodeRef<'_>, in_target: bool) -> bool {
    let is_scripted = || !in_target && node.listens() && node.tag() != "label" && node.style("cursor") == "pointer";
    node.is_interactive() || is_scripted()
}

/// `words` are the texts of the target's own block that belong to no target, in document order.
fn has_words_beside(node: NodeRef<'_>, words: &[NodeRef<'_>]) -> bool {
    let after = words.partition_point(|text| text.index() < node.index());
    // A sentence may break right before or after the target, which leaves it on a line of its own.
    let rect = node.rect().grown(node.number("font-size").unwrap_or_default());
    let nearest = words.iter().skip(after.saturating_sub(1)).take(2);
    nearest.map(|text| text.rect()).any(|text| text.y < rect.bottom() && rect.y < text.bottom())
}

fn area(node: NodeRef<'_>) -> Option<Rect> {
    let labels = node.is_field().then(|| node.labels()).into_iter().flatten();
    let parts = std::iter::once(node).chain(labels).filter(|part| part.is_shown()).filter_map(reach);
    parts.reduce(|one, other| {
        let shorter_side = |rect: Rect| rect.width.min(rect.height);
        match one.grown(BRIDGED_GAP + 0.5).overlaps(other) {
            true => one.union(other),
            false => std::cmp::max_by(one, other, |a, b| shorter_side(*a).total_cmp(&shorter_side(*b))),
        }
    })
}

/// An element's box with the children and pseudo-elements that stick out of it.
fn reach(element: NodeRef<'_>) -> Option<Rect> {
    let is_solid = |node: &NodeRef<'_>| node.style("pointer-events") != "none" && node.style("visibility") == "visible";
    let own = element.rect();
    let inner = element.descendants().filter(is_solid).map(NodeRef::visible_rect);
    let touching = inner.filter(|rect| !rect.is_empty() && rect.grown(1.0).overlaps(own));
    Some(element).filter(is_solid).map(|_| own).into_iter().chain(touching).reduce(Rect::union)
}

fn pieces(node: NodeRef<'_>) -> Vec<Rect> {
    let lines: Vec<Rect> = match node.is_inline() {
        true => node.descendants().flat_map(NodeRef::lines).copied().collect(),
        false => Vec::new(),
    };
    let visible = node.visible_rect();
    let all = if lines.iter().any(|line| line.y >= visible.center().y) { lines } else { vec![visible] };
    all.into_iter().map(|piece| piece.intersection(visible)).filter(|piece| !piece.is_empty()).collect()
}
