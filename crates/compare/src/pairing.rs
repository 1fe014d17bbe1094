//! Pairs the nodes of two pages by what they show.
//!
//! Text, pictures and fields are paired first. An element is then paired with the one that holds the same of those,
//! so tags, classes and wrappers do not matter. What is left is paired by its place.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use imara_diff::{Algorithm, Diff, InternedInput};
use sitegauge_core::{NodeRef, Point, Rect};

use crate::capture::View;
use crate::side::{Ink, Side};

/// The most leftover boxes and pictures that are tried against each other.
const MOST_LEFTOVERS: usize = 1500;

/// A node of the actual page, and its counterpart in the reference.
pub type Pair<'a> = (NodeRef<'a>, NodeRef<'a>);

pub struct Pairing<'a> {
    pub actual: Side<'a>,
    pub reference: Side<'a>,
    /// Leaves of the actual page that stand elsewhere in the reference's order.
    pub reordered: Vec<NodeRef<'a>>,
    /// The pages have nearly the same elements and classes, so a style that differs is a change, not another way
    /// to the same look.
    pub same_markup: bool,
    forward: Vec<Option<NodeRef<'a>>>,
    backward: Vec<Option<NodeRef<'a>>>,
}

/// The places of the items that two sequences have in common, in order.
pub fn common<T: Eq + Hash>(first: &[T], second: &[T]) -> Vec<(usize, usize)> {
    if first == second {
        return (0..first.len()).zip(0..).collect();
    }
    let mut input = InternedInput::default();
    input.update_before(first.iter().map(Some));
    input.update_after(second.iter().map(Some));
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let kept = (0..first.len()).filter(|index| !diff.is_removed(*index as u32));
    kept.zip((0..second.len()).filter(|index| !diff.is_added(*index as u32))).collect()
}

impl<'a> Pairing<'a> {
    /// Pairs two views. A scope or a mask that only one of them has is carried over to the other.
    pub fn of(actual: &'a View, reference: &'a View) -> Option<Self> {
        let is_still = actual.restless.is_empty() && reference.restless.is_empty();
        if is_still
            && actual.scope.is_some() == reference.scope.is_some()
            && actual.masked.len() == reference.masked.len()
        {
            return Some(Self::between(Side::of(actual)?, Side::of(reference)?));
        }
        let whole = Self::between(Side::new(actual, None, &[])?, Side::new(reference, None, &[])?);
        let side = |own: &'a View, other: &View, across: &[Option<NodeRef<'a>>]| {
            let carried = |index: &u32| Some((*across.get(*index as usize)?)?.index());
            let masked: Vec<_> =
                own.left_out().into_iter().chain(other.left_out().iter().filter_map(carried)).collect();
            let scope = own.scope.or_else(|| carried(&other.scope?));
            (scope.is_some() || other.scope.is_none()).then(|| Side::new(own, scope, &masked))?
        };
        Some(Self::between(side(actual, reference, &whole.backward)?, side(reference, actual, &whole.forward)?))
    }

    fn between(actual: Side<'a>, reference: Side<'a>) -> Self {
        let (forward, backward) = (vec![None; actual.size()], vec![None; reference.size()]);
        let mut pairing = Self { actual, reference, forward, backward, reordered: Vec::new(), same_markup: false };
        pairing.link((pairing.actual.root, pairing.reference.root));
        pairing.pair_leaves();
        pairing.pair_holders();
        pairing.pair_children();
        pairing.pair_by_place();
        let elements = || pairing.pairs().filter(|pair| pair.0.is_element());
        let alike = elements().filter(|pair| markup(pair.0) == markup(pair.1)).count();
        pairing.same_markup = alike * 5 >= elements().count() * 4;
        pairing
    }

    /// The counterpart of a node of the actual page.
    pub fn expected(&self, actual: NodeRef<'_>) -> Option<NodeRef<'a>> {
        *self.forward.get(actual.index() as usize)?
    }

    /// The counterpart of a node of the reference.
    pub fn found(&self, reference: NodeRef<'_>) -> Option<NodeRef<'a>> {
        *self.backward.get(reference.index() as usize)?
    }

    /// In the actual page's order.
    pub fn pairs(&self) -> impl Iterator<Item = Pair<'a>> {
        self.actual.nodes().filter_map(|node| Some((node, self.expected(node)?)))
    }

    /// The pairs that both have a box, with something to see in it.
    pub fn shown_pairs(&self) -> impl Iterator<Item = Pair<'a>> {
        self.pairs().filter(|pair| {
            pair.0.has_box() && pair.1.has_box() && (self.actual.shows(pair.0) || self.reference.shows(pair.1))
        })
    }

    /// The pairs with boxes above a node of the actual page, nearest first.
    pub fn above(&self, actual: NodeRef<'a>) -> impl Iterator<Item = Pair<'a>> {
        let pairs = actual.ancestors().filter_map(|node| Some((node, self.expected(node)?)));
        pairs.filter(|pair| pair.0.has_box() && pair.1.has_box())
    }

    /// A computed style on both sides.
    pub fn styles(&self, pair: Pair<'a>, property: &str) -> (&'a str, &'a str) {
        (self.actual.style(pair.0, property), self.reference.style(pair.1, property))
    }

    pub fn rects(&self, pair: Pair<'a>) -> (Rect, Rect) {
        (self.actual.rect(pair.0), self.reference.rect(pair.1))
    }

    fn link(&mut self, (actual, reference): Pair<'a>) {
        if self.expected(actual).is_none() && self.found(reference).is_none() {
            self.forward[actual.index() as usize] = Some(reference);
            self.backward[reference.index() as usize] = Some(actual);
        }
    }

    fn pair_leaves(&mut self) {
        let leaves = |side: &Side<'a>, hidden_too: bool| -> (Vec<_>, Vec<_>) {
            let counts = |node: &NodeRef<'_>| side.leaf(*node).is_some() && (hidden_too || side.shows(*node));
            side.nodes().filter(counts).map(|node| (node, side.key(node))).unzip()
        };
        let (mut actual, mut reference) = (leaves(&self.actual, true), leaves(&self.reference, true));
        // Where the content differs, a hidden copy of a menu must not take the place of the shown one.
        if actual.1 != reference.1 {
            actual = leaves(&self.actual, false);
            reference = leaves(&self.reference, false);
        }
        for (at, expected_at) in common(&actual.1, &reference.1) {
            self.link((actual.0[at], reference.0[expected_at]));
        }
        let mut waiting: HashMap<&str, VecDeque<NodeRef<'a>>> = HashMap::new();
        for (node, key) in reference.0.iter().zip(&reference.1).filter(|leaf| self.found(*leaf.0).is_none()) {
            waiting.entry(key).or_default().push_back(*node);
        }
        for (node, key) in actual.0.iter().zip(&actual.1) {
            if self.expected(*node).is_none()
                && let Some(expected) = waiting.get_mut(key.as_str()).and_then(VecDeque::pop_front)
            {
                self.link((*node, expected));
                self.reordered.push(*node);
            }
        }
    }

    /// Pairs the elements that hold the same paired leaves.
    fn pair_holders(&mut self) {
        let chains = |side: &Side<'a>, name: &dyn Fn(NodeRef<'a>) -> Option<u32>| {
            let mut sums = vec![0u64; side.size()];
            let mut chains: HashMap<u64, Vec<NodeRef<'a>>> = HashMap::new();
            for node in side.nodes().rev().filter(|node| *node != side.root) {
                let mut sum = sums[node.index() as usize];
                if let Some(name) = name(node) {
                    let mut hasher = DefaultHasher::new();
                    name.hash(&mut hasher);
                    sum = hasher.finish();
                } else if sum != 0 {
                    chains.entry(sum).or_default().push(node);
                }
                if let Some(total) = node.parent().map(|parent| &mut sums[parent.index() as usize]) {
                    *total = total.wrapping_add(sum);
                }
            }
            chains
        };
        let actual = chains(&self.actual, &|node| self.expected(node).map(|_| node.index()));
        let reference = chains(&self.reference, &|node| self.found(node).map(NodeRef::index));
        for (own, other) in actual.iter().filter_map(|(sum, chain)| Some((chain, reference.get(sum)?))) {
            if own.iter().map(|node| markup(*node)).eq(other.iter().map(|node| markup(*node))) {
                own.iter().zip(other).for_each(|pair| self.link((*pair.0, *pair.1)));
                continue;
            }
            let mut candidates: Vec<_> = own.iter().flat_map(|a| other.iter().map(move |r| (*a, *r))).collect();
            candidates.sort_by_cached_key(|pair| self.unlikeness(*pair) as u64);
            candidates.into_iter().for_each(|pair| self.link(pair));
        }
    }

    /// Among wrappers around the same content, how poorly two answer to each other.
    fn unlikeness(&self, pair: Pair<'a>) -> f64 {
        let (actual, expected) = self.rects(pair);
        let size = ((actual.width - expected.width).abs() + (actual.height - expected.height).abs()).min(100.0);
        let painted = (self.actual.ink(pair.0).is_some(), self.reference.ink(pair.1).is_some());
        let penalties = [
            (painted.0 != painted.1, 300.0),
            (!painted.0, 120.0),
            ((pair.0.tag() == "body") != (pair.1.tag() == "body"), 900.0),
            (pair.0.is_interactive() != pair.1.is_interactive(), 60.0),
            (pair.0.tag() != pair.1.tag(), 20.0),
            (pair.0.attr("class") != pair.1.attr("class"), 30.0),
        ];
        size + penalties.iter().filter(|penalty| penalty.0).map(|penalty| penalty.1).sum::<f64>()
    }

    /// Pairs the leftover children of paired elements: hidden parts, empty boxes and changed text.
    fn pair_children(&mut self) {
        for parent in self.actual.nodes().collect::<Vec<_>>() {
            let Some(expected) = self.expected(parent) else { continue };
            for by_class in [true, false] {
                // Paired children take part under their pair's number, so leftovers pair only within the same gap.
                let children = |side: &Side<'a>, of: NodeRef<'a>, number: &dyn Fn(NodeRef<'a>) -> Option<u32>| {
                    let key = |node: NodeRef<'a>| match (number(node), by_class) {
                        (Some(number), _) => (Some(number), ("", None)),
                        (None, true) => (None, markup(node)),
                        (None, false) => (None, (node.tag(), side.shows(node).then_some(""))),
                    };
                    of.children().filter(|node| side.counts(*node)).map(|node| (node, key(node))).unzip()
                };
                let own: (Vec<_>, Vec<_>) =
                    children(&self.actual, parent, &|node| self.expected(node).map(|_| node.index()));
                if own.1.iter().all(|key| key.0.is_some()) {
                    break;
                }
                let other: (Vec<_>, Vec<_>) =
                    children(&self.reference, expected, &|node| self.found(node).map(NodeRef::index));
                common(&own.1, &other.1).into_iter().for_each(|(at, to)| self.link((own.0[at], other.0[to])));
            }
        }
    }

    /// Pairs what is still left with what stands in its place, allowing for how far the page has shifted there.
    fn pair_by_place(&mut self) {
        let open = |node: &NodeRef<'a>| self.reference.ink(*node).is_some() && self.found(*node).is_none();
        let leftovers: Vec<_> = self.reference.nodes().filter(open).take(MOST_LEFTOVERS).collect();
        let mut shift = Point::default();
        for node in self.actual.nodes().filter(|node| self.actual.ink(*node).is_some()).collect::<Vec<_>>() {
            let rect = self.actual.rect(node);
            if let Some(expected) = self.expected(node).map(|expected| self.reference.rect(expected)) {
                shift = Point { x: expected.x - rect.x, y: expected.y - rect.y };
                continue;
            }
            let is_in_place = |other: &&NodeRef<'a>| {
                let (there, kinds) =
                    (self.reference.rect(**other), (self.actual.ink(node), self.reference.ink(**other)));
                let covers = |rect: Rect| rect.intersection(there).area() > 0.6 * rect.area().max(there.area());
                (kinds.0 == Some(Ink::Text)) == (kinds.1 == Some(Ink::Text))
                    && (covers(rect) || covers(rect.moved(shift)))
                    && self.found(**other).is_none()
            };
            if let Some(expected) = leftovers.iter().find(is_in_place) {
                self.link((node, *expected));
            }
        }
    }
}

fn markup<'a>(node: NodeRef<'a>) -> (&'a str, Option<&'a str>) {
    (node.tag(), node.attr("class"))
}
