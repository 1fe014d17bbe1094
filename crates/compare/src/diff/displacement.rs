//! Where the visible layout parts from the reference's.
//!
//! Each thing on the screen is measured from the one before it, so what is only pushed along does not count.

use sitegauge_core::{NodeRef, Rect};
use sitegauge_scoring::verdict::SAME_LENGTH;

use crate::pairing::{Pair, Pairing};
use crate::side::Ink;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Across,
    Down,
}

impl Axis {
    pub const BOTH: &[Self] = &[Self::Across, Self::Down];

    pub fn start(self, rect: Rect) -> f64 {
        if self == Self::Across { rect.x } else { rect.y }
    }

    pub fn length(self, rect: Rect) -> f64 {
        if self == Self::Across { rect.width } else { rect.height }
    }

    fn end(self, rect: Rect) -> f64 {
        self.start(rect) + self.length(rect)
    }
}

/// A gap or a size that differs.
#[derive(Clone, Copy)]
pub struct Break<'a> {
    pub node: NodeRef<'a>,
    /// The thing before it, from which a gap is measured; none for a size.
    pub after: Option<NodeRef<'a>>,
    pub axis: Axis,
    pub actual: f64,
    pub expected: f64,
}

impl Break<'_> {
    pub fn size(&self) -> f64 {
        (self.actual - self.expected).abs()
    }
}

pub fn breaks<'a>(pairing: &Pairing<'a>) -> Vec<Break<'a>> {
    let is_comparable = |pair: &Pair<'a>| match (pairing.actual.ink(pair.0), pairing.reference.ink(pair.1)) {
        (Some(Ink::Text), Some(_)) => pairing.actual.key(pair.0) == pairing.reference.key(pair.1),
        (own, other) => own.is_some() && other.is_some(),
    };
    let inks: Vec<_> = pairing.pairs().filter(is_comparable).collect();
    let roots = (pairing.actual.root, pairing.reference.root);
    let mut found = Vec::new();
    for (at, &pair) in inks.iter().enumerate() {
        let (rect, expected) = pairing.rects(pair);
        let before = at.checked_sub(1).map_or(roots, |before| inks[before]);
        // What follows a box is measured from that box, not from the last thing in it.
        let closed = pairing.above(before.0).take_while(|outer| !outer.0.contains(pair.0)).filter(is_comparable).last();
        let before = closed.unwrap_or(before);
        let holder = pairing.above(pair.0).find(is_comparable).unwrap_or(roots);
        let last_inside = inks[at..].iter().take_while(|inner| pair.0.contains(inner.0)).skip(1);
        for &axis in Axis::BOTH {
            let from = |other: Pair<'a>, edge: fn(Axis, Rect) -> f64| {
                let (start, expected_start) = pairing.rects(other);
                let (actual, expected) =
                    (axis.start(rect) - edge(axis, start), axis.start(expected) - edge(axis, expected_start));
                Break { node: pair.0, after: Some(before.0), axis, actual, expected }
            };
            let mut gaps = vec![from(before, Axis::start), from(holder, Axis::start)];
            if !before.0.contains(pair.0) {
                gaps.insert(0, from(before, Axis::end));
            }
            let gap = gaps.into_iter().min_by(|a, b| a.size().total_cmp(&b.size()));
            let size =
                Break { node: pair.0, after: None, axis, actual: axis.length(rect), expected: axis.length(expected) };
            // A box that grows with what it holds has not changed by itself.
            let grows_along = |inner: &Pair<'a>| {
                let (own, other) = pairing.rects(*inner);
                ((axis.end(rect) - axis.end(own)) - (axis.end(expected) - axis.end(other))).abs() < SAME_LENGTH
            };
            let size = (size.size() >= SAME_LENGTH && !last_inside.clone().any(grows_along)).then_some(size);
            found.extend(gap.filter(|gap| gap.size() >= SAME_LENGTH).into_iter().chain(size));
        }
    }
    found
}

/// The most that an element's box, its contents or its next sibling have moved or grown, each from its own parent.
pub fn local_change<'a>(pairing: &Pairing<'a>, pair: Pair<'a>, axis: Axis) -> f64 {
    let change = |inner: Pair<'a>, outer: Pair<'a>| {
        let ((own, other), (own_frame, other_frame)) = (pairing.rects(inner), pairing.rects(outer));
        let moved = (axis.start(own) - axis.start(own_frame)) - (axis.start(other) - axis.start(other_frame));
        moved.abs().max((axis.length(own) - axis.length(other)).abs())
    };
    let paired =
        |node: NodeRef<'a>| Some((node, pairing.expected(node)?)).filter(|pair| pair.0.has_box() && pair.1.has_box());
    let parent = pairing.above(pair.0).next().unwrap_or(pair);
    let next = parent.0.children().filter(|node| node.index() > pair.0.index()).find_map(paired);
    let inside = pair.0.descendants().filter(|node| pairing.actual.ink(*node).is_some()).filter_map(paired).take(200);
    let around = [pair].into_iter().chain(next).map(|near| change(near, parent));
    inside.map(|inner| change(inner, pair)).chain(around).fold(0.0, f64::max)
}
