//! Tells what is new on a page, and whether two states are the same, without ids or positions, which differ from load to load.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use sitegauge_core::{NodeRef, Snapshot};

/// An element is known again by itself and this many of its ancestors.
const ANCESTORS: usize = 3;

/// The looks of the nodes that have shown so far.
#[derive(Debug, Clone, Default)]
pub struct Known(Arc<HashSet<u64>>);

impl Known {
    /// This and what a snapshot shows, with the nodes that are new in it.
    pub fn with(&self, snapshot: &Snapshot) -> (Self, Vec<u32>) {
        let mut looks = HashSet::clone(&self.0);
        let mut new_part = Vec::new();
        for node in shown(snapshot) {
            let look = look_of(node, |_| true);
            if !self.0.contains(&look) {
                new_part.push(node.index());
            }
            looks.insert(look);
        }
        (Self(Arc::new(looks)), new_part)
    }
}

/// The same for nodes that differ in their numbers alone, as a clock does, or in how often they repeat.
pub fn identity<'a>(nodes: impl Iterator<Item = NodeRef<'a>>) -> u64 {
    let looks: BTreeSet<_> = nodes.map(|node| look_of(node, |letter| !letter.is_numeric())).collect();
    let mut hasher = DefaultHasher::new();
    looks.hash(&mut hasher);
    hasher.finish()
}

pub fn shown(snapshot: &Snapshot) -> impl Iterator<Item = NodeRef<'_>> {
    // A field that is only transparent still stands for the picture under it.
    let is_styled_field =
        |node: &NodeRef<'_>| node.is_field() && node.is_rendered() && node.parent().is_some_and(NodeRef::is_shown);
    snapshot.nodes().filter(move |node| node.is_shown() || is_styled_field(node))
}

fn look_of(node: NodeRef<'_>, counts: fn(&char) -> bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut add = |text: &str| text.chars().filter(counts).chain(['\0']).for_each(|letter| letter.hash(&mut hasher));
    node.children().filter(|child| child.is_text()).for_each(|text| add(text.data()));
    if node.is_text() {
        add(node.data());
    }
    ["href", "src", "name", "aria-label"].iter().for_each(|name| add(node.attr(name).unwrap_or_default()));
    if node.is_interactive() {
        add(&node.name());
    }
    for part in node.self_and_ancestors().take(ANCESTORS + 1).take_while(|part| part.tag() != "body") {
        // Later classes come and go with the focus and the pointer.
        (part.tag(), part.classes().next()).hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_the_same_whatever_its_clock_its_ids_and_its_number_of_rows() {
        let of = |html: &str| {
            let snapshot = sitegauge_engine_http::parse_html(html, &"https://example.com/".parse().unwrap()).unwrap();
            identity(snapshot.nodes())
        };
        let first = of("<p id=r1>Saved at 9:41</p><ul><li>Plot 1</ul>");
        assert_eq!(first, of("<p id=r7>Saved at 10:02</p><ul><li>Plot 4<li>Plot 5</ul>"));
        assert_ne!(first, of("<p id=r1>Lost at 9:41</p><ul><li>Plot 1</ul>"));
        assert_ne!(first, of("<p id=r1 class=error>Saved at 9:41</p><ul><li>Plot 1</ul>"));
    }
}
