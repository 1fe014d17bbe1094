//! Finds where a page shows a mark again.

use sitegauge_core::evidence::{Echo, MARKUP, RAW_MARKUP, Sending, blocks};
use sitegauge_core::{NodeRef, Snapshot, words};

/// How far above a text its item is looked for, and how large an item is at most.
const LEVELS: usize = 9;
const MOST_NODES: usize = 250;
const MOST_NEIGHBOURS: usize = 50;
const NOTICES: [&str; 6] = ["toast", "snack", "notification", "flash", "alert", "messagelist"];

/// What a sending is found by. Without a mark, a text that no page has.
pub fn mark_of(sending: &Sending) -> &str {
    sending.mark().unwrap_or("\0")
}

pub fn holds(text: &str, mark: &str) -> bool {
    text.to_lowercase().contains(&mark.to_lowercase())
}

pub fn is_in_a_field(snapshot: &Snapshot, mark: &str) -> bool {
    snapshot.elements().any(|node| node.is_field() && holds(node.data(), mark))
}

/// Each row, card or section that shows the mark. Notices, and the links that lead back to a page, are none.
pub fn places<'a>(snapshot: &'a Snapshot, mark: &str) -> Vec<(NodeRef<'a>, bool)> {
    let is_aside = |outer: NodeRef<'_>| {
        let is_classed = || outer.classes().any(|class| NOTICES.iter().any(|notice| holds(class, notice)));
        matches!(outer.role(), "alert" | "status") || outer.has_attr("data-sonner-toast") || is_classed()
    };
    let mut places = Vec::new();
    let marked = snapshot.nodes().filter(|node| node.is_text() && holds(node.data(), mark));
    for (block, _) in blocks(marked).into_iter().filter(|block| !block.0.self_and_ancestors().take(6).any(is_aside)) {
        let is_small = |outer: &NodeRef<'_>| outer.descendants().nth(MOST_NODES).is_none() && outer.tag() != "body";
        let around: Vec<_> = block.self_and_ancestors().take(LEVELS).take_while(is_small).collect();
        let by_role =
            around.iter().find(|outer| matches!(outer.tag(), "li" | "tr" | "article") || outer.role() == "row");
        let item = by_role.or_else(|| around.iter().find(|outer| is_card(**outer)));
        let place = item.map_or((around.get(1).copied().unwrap_or(block), false), |item| (*item, true));
        if !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

/// Whether it has several lines, and neighbours that are built like it.
fn is_card(node: NodeRef<'_>) -> bool {
    let build = |node: NodeRef<'_>| {
        node.descendants().filter(|inner| inner.is_element()).take(3).map(NodeRef::tag).collect::<String>()
    };
    node.descendants().filter(|inner| inner.is_element()).nth(2).is_some()
        && fellows(node).any(|other| build(other) == build(node))
}

/// The siblings with its tag and first class.
pub fn fellows(item: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    let siblings = item.parent().into_iter().flat_map(NodeRef::children);
    siblings.filter(move |other| *other != item && kind_of(*other) == kind_of(item) && other.is_shown())
}

/// The same for the items of one list.
pub fn kind_of(item: NodeRef<'_>) -> String {
    let describe = |node: NodeRef<'_>| format!("{}.{}", node.tag(), node.classes().next().unwrap_or_default());
    item.self_and_ancestors().take(2).map(describe).collect::<Vec<_>>().join("<")
}

/// The tag is compared first, since a page has thousands of elements.
pub fn is_of(node: NodeRef<'_>, kind: &str) -> bool {
    kind.starts_with(node.tag()) && kind_of(node) == kind
}

pub fn lines_of(node: NodeRef<'_>) -> Vec<String> {
    blocks(node.descendants()).into_iter().map(|block| block.1).collect()
}

/// What an item says, without the numbers, which may be its rank or its age.
pub fn gist(item: NodeRef<'_>) -> String {
    sitegauge_core::text::shorten(&lines_of(item).join(" ").replace(char::is_numeric, ""), 80)
}

pub fn find(snapshot: &Snapshot, mark: &str) -> Vec<Echo> {
    let is_markup = |node: NodeRef<'_>| node.tag() == "b" && node.text() == MARKUP.1;
    let echo = |(place, is_item): (NodeRef<'_>, bool)| Echo {
        lines: lines_of(place),
        is_item,
        has_markup: place.descendants().any(|node| is_markup(node) && !node.has_attr(RAW_MARKUP.1)),
        has_raw_markup: place.descendants().any(|node| is_markup(node) && node.has_attr(RAW_MARKUP.1)),
        neighbours: fellows(place).filter(|_| is_item).take(MOST_NEIGHBOURS).map(gist).collect(),
    };
    places(snapshot, mark).into_iter().map(echo).collect()
}

/// Whether the list of an item shows, with no further page that the item could be on.
pub fn shows_all_of(snapshot: &Snapshot, item: &Echo) -> bool {
    let page = snapshot.body().map(lines_of).unwrap_or_default().join(" ").replace(char::is_numeric, "");
    let leads_on = |node: NodeRef<'_>| node.is_interactive() && node.is_shown() && words::is_forward(&node.name());
    let shows_neighbours = item.neighbours.iter().all(|line| page.contains(line.trim_end_matches('…').trim()));
    shows_neighbours && !snapshot.elements().filter(|node| !node.is_disabled()).any(leads_on)
}
