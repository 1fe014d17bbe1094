//! The net under all other differences: what still looks different in the two screenshots, and whose doing that is.

mod screens;

use std::collections::HashSet;

use sitegauge_core::{NodeRef, Point, Rect};
use sitegauge_scoring::verdict::Gap;

use self::screens::{Blot, Screens};
use super::look::origin;
use super::{Difference, layout, look};
use crate::Dimension;
use crate::pairing::{Pair, Pairing};
use crate::side::{Ink, Side};
use crate::values::{RESHAPED, readable};

/// Styles that are only asked about where pixels differ, since most changes to them show nothing.
pub const STYLES: [&str; 28] = [
    "z-index",
    "isolation",
    "mask-image",
    "mix-blend-mode",
    "backdrop-filter",
    "background-repeat",
    "background-attachment",
    "background-clip",
    "background-blend-mode",
    "object-position",
    "outline-offset",
    "text-decoration-color",
    "text-decoration-style",
    "text-decoration-thickness",
    "text-overflow",
    "rotate",
    "border-image-source",
    "appearance",
    "text-underline-offset",
    "accent-color",
    "font-stretch",
    "font-variant-caps",
    "font-variant-numeric",
    "font-feature-settings",
    "list-style-position",
    "border-collapse",
    "stroke-dasharray",
    "fill-opacity",
];
/// The place in [`STYLES`] from which they are inherited.
const FIRST_INHERITED: usize = 18;
/// The like among the styles that are recorded for other purposes.
const SHARED_STYLES: [&str; 9] = [
    "clip-path",
    "clip",
    "overflow-x",
    "overflow-y",
    "outline-style",
    "outline-width",
    "outline-color",
    "translate",
    "scale",
];
/// How far beyond its box an element paints, in pixels: by smoothing and italics, or by a shadow or a list's marker.
const FRINGE: f64 = 4.0;
const WIDE_FRINGE: f64 = 64.0;
/// A picture has changed a lot from this many pixels, if they are a quarter of it.
const MANY_PIXELS: f64 = 2500.0;

/// `known` are the view's other differences, whose pixels need no explaining.
pub fn differences(pairing: &Pairing<'_>, known: &[Difference]) -> Vec<Difference> {
    let Some(screens) = Screens::of(pairing.actual.view, pairing.reference.view) else { return Vec::new() };
    let snapshot = &pairing.actual.view.snapshot;
    // What is missing is named by the element that should hold it, which has not changed itself.
    let changed = known.iter().filter(|difference| difference.expected_boxes.is_empty());
    let changed: Vec<_> =
        changed.filter_map(|difference| Some((snapshot.node(difference.node)?, difference))).collect();
    let moved: Vec<_> = pairing.shown_pairs().filter(|pair| has_moved(pairing, *pair)).collect();
    let has_masks = !pairing.actual.masked.is_empty() || !pairing.reference.masked.is_empty();
    // Where nothing is known to differ, even a shift by a fraction of a pixel needs a cause.
    let is_strict = known.is_empty() && pairing.same_markup && !has_masks && pairing.actual.view.scope.is_none();
    let mut found = Vec::new();
    if !is_strict {
        let is_repainted = |node: NodeRef<'_>| {
            changed.iter().any(|(own, difference)| {
                *own == node || (own.contains(node) && difference.dimension != Dimension::Layout)
            })
        };
        let pictures = moved.iter().filter(|pair| is_picture(pairing, **pair) && !is_repainted(pair.0));
        found.extend(pictures.filter_map(|pair| moved_picture(pairing, &screens, *pair)));
    }
    let roots = pairing.rects((pairing.actual.root, pairing.reference.root));
    if (roots.0.x, roots.0.y) != (roots.1.x, roots.1.y)
        || changed.iter().any(|entry| is_page(entry.0) && entry.1.dimension != Dimension::Layout)
    {
        return found;
    }
    let mut ignored = restless_parts(pairing);
    if !is_strict {
        for (node, difference) in &changed {
            // What a change of layout moves is among the moved.
            let whole = difference.dimension != Dimension::Layout;
            let twins = std::iter::once(*node).chain(pairing.expected(*node));
            ignored.extend(
                twins.flat_map(|twin| twin.self_and_descendants().take(if whole { usize::MAX } else { 1 })).map(reach),
            );
        }
        let paints = |pair: &&Pair<'_>| pairing.actual.ink(pair.0).is_some() || pair.0.style("display") == "list-item";
        ignored.extend(
            moved
                .iter()
                .filter(paints)
                .flat_map(|pair| [reach_in(&pairing.actual, pair.0), reach_in(&pairing.reference, pair.1)]),
        );
        ignored.extend(one_sided(pairing));
    }
    let blots = screens.blots(&ignored);
    let suspects = if blots.is_empty() { Vec::new() } else { suspects(pairing) };
    // Once things have moved, so has whatever they paint outside their boxes.
    let may_be_anything = is_strict || moved.is_empty();
    let mut named = HashSet::new();
    let explained = blots.iter().filter_map(|blot| {
        by_style(pairing, &suspects, blot, is_strict).or_else(|| by_owner(pairing, &screens, blot, may_be_anything))
    });
    found.extend(explained.filter(|difference| named.insert((difference.node, difference.property))));
    found
}

fn is_page(node: NodeRef<'_>) -> bool {
    node.parent().is_none() || (node.tag() == "body" && node.in_main_frame())
}

fn has_moved<'a>(pairing: &Pairing<'a>, pair: Pair<'a>) -> bool {
    let (own, other) = pairing.rects(pair);
    [own.x - other.x, own.y - other.y, own.width - other.width, own.height - other.height]
        .iter()
        .any(|by| by.abs() > 0.01)
}

fn is_picture<'a>(pairing: &Pairing<'a>, pair: Pair<'a>) -> bool {
    [pairing.actual.ink(pair.0), pairing.reference.ink(pair.1)] == [Some(Ink::Picture); 2] && !plays(pair.0)
}

/// Whether no script can hold it at one frame.
fn plays(node: NodeRef<'_>) -> bool {
    matches!(node.tag(), "video" | "audio" | "marquee" | "embed" | "object")
        || (node.tag() == "progress" && !node.has_attr("value"))
        || node.attr("src").is_some_and(|source| source.to_lowercase().contains(".gif"))
}

/// All that a node may paint on.
fn reach(node: NodeRef<'_>) -> Rect {
    let casts = ["box-shadow", "text-shadow", "filter"].iter().any(|name| !matches!(node.style(name), "none" | ""));
    let fringe = if casts || node.style("display") == "list-item" { WIDE_FRINGE } else { FRINGE };
    let rect = node.visible_rect();
    if rect.is_empty() { rect } else { rect.grown(fringe) }
}

/// A run of text is several nodes.
fn reach_in(side: &Side<'_>, node: NodeRef<'_>) -> Rect {
    if node.is_text() { reach(node).union(side.rect(node).grown(FRINGE)) } else { reach(node) }
}

fn restless_parts(pairing: &Pairing<'_>) -> Vec<Rect> {
    let parts = [&pairing.actual, &pairing.reference].into_iter().flat_map(|side| {
        let masked = side.masked.iter().flat_map(|node| node.self_and_descendants());
        masked.chain(side.nodes().filter(|node| node.is_element() && plays(*node))).map(reach)
    });
    parts.collect()
}

/// What shows on one side only.
fn one_sided(pairing: &Pairing<'_>) -> Vec<Rect> {
    let Pairing { actual, reference, .. } = pairing;
    let extra = actual.nodes().filter(|node| {
        actual.ink(*node).is_some() && pairing.expected(*node).and_then(|twin| reference.ink(twin)).is_none()
    });
    let missing = reference.nodes().filter(|node| {
        reference.ink(*node).is_some() && pairing.found(*node).and_then(|twin| actual.ink(twin)).is_none()
    });
    extra.map(|node| reach_in(actual, node)).chain(missing.map(|node| reach_in(reference, node))).collect()
}

/// A picture that was pushed along is set against its counterpart where that stands.
fn moved_picture<'a>(pairing: &Pairing<'a>, screens: &Screens, pair: Pair<'a>) -> Option<Difference> {
    let (own, other) = pairing.rects(pair);
    let is_whole = pair.0.visible_rect().contains(own) && pair.1.visible_rect().contains(other);
    if !is_whole || (own.width - other.width).abs().max((own.height - other.height).abs()) > 0.01 {
        return None;
    }
    let count = screens.plainly_different(own.grown(-2.0), Point { x: other.x - own.x, y: other.y - own.y });
    (count >= own.area() * 0.01 + 16.0).then(|| redrawn(pair.0, count))
}

/// The styles that differ, although no rule has found them at fault.
fn suspects<'a>(pairing: &Pairing<'a>) -> Vec<(Pair<'a>, &'static str)> {
    let of_same_markup = layout::PROPERTIES.iter().map(|entry| entry.0).chain(look::STYLES);
    let properties: Vec<_> =
        STYLES.into_iter().chain(SHARED_STYLES).chain(of_same_markup.filter(|_| pairing.same_markup)).collect();
    let drawn = pairing.pairs().filter(|pair| (pair.0.tag(), pair.1.tag()) == ("svg", "svg"));
    let shapes = drawn.flat_map(|pair| pair.0.descendants().zip(pair.1.descendants()));
    let pairs =
        pairing.shown_pairs().chain(shapes).filter(|pair| !pair.0.is_text() && pair.0.has_box() && pair.1.has_box());
    let differing = pairs.flat_map(|pair| {
        let differs = move |property: &&&str| {
            let (own, other) = pairing.styles(pair, property);
            let follows_color = own == pair.0.style("color") && other == pair.1.style("color");
            own != other && !follows_color && readable(own) != readable(other)
        };
        properties.iter().filter(differs).map(move |property| (pair, *property))
    });
    differing.collect()
}

/// The differing style of the smallest element that paints on a blot.
fn by_style<'a>(
    pairing: &Pairing<'a>,
    suspects: &[(Pair<'a>, &'static str)],
    blot: &Blot,
    is_strict: bool,
) -> Option<Difference> {
    let moves = |property: &str| layout::PROPERTIES.iter().any(|entry| entry.0 == property);
    let extent = |pair: Pair<'a>| pair.0.rect().union(pair.1.rect()).grown(WIDE_FRINGE / 4.0);
    let paints_there = |pair: Pair<'a>| {
        extent(pair).overlaps(blot.rect)
            || pair.0.descendants().any(|inner| inner.has_box() && inner.rect().overlaps(blot.rect))
    };
    let near = suspects
        .iter()
        .filter(|(pair, property)| (is_strict || !moves(property) || *property == "position") && paints_there(*pair));
    let &(pair, property) = near.min_by_key(|(pair, property)| (moves(property), extent(*pair).area() as u64))?;
    let gap = match property {
        "z-index" | "isolation" => Gap::Swapped,
        _ if moves(property) => Gap::Offset(1.0),
        _ if property.starts_with("font") || property.starts_with("text") => Gap::Type(property),
        _ => Gap::Color(RESHAPED),
    };
    let is_inherited = STYLES[FIRST_INHERITED..].contains(&property) || look::TYPE.contains(&property);
    let start = if is_inherited { origin(pairing, pair, property) } else { pair };
    Some(Difference::style(start, property, gap, pairing.styles(pair, property)))
}

/// Blames the smallest thing that paints on all of a blot.
fn by_owner(pairing: &Pairing<'_>, screens: &Screens, blot: &Blot, may_be_anything: bool) -> Option<Difference> {
    let side = &pairing.actual;
    let holders = side.nodes().filter(|node| side.shows(*node) && side.rect(*node).grown(FRINGE).contains(blot.rect));
    let owner = holders
        .rev()
        .min_by_key(|node| (side.rect(*node).area() as u64, side.ink(*node).is_none()))
        .unwrap_or(side.root);
    let has_backdrop = |node: &NodeRef<'_>| !node.is_text() && node.style("background-image").contains("url(");
    if side.ink(owner) == Some(Ink::Picture) || (has_backdrop(&owner) && (may_be_anything || !is_page(owner))) {
        return Some(redrawn(owner, blot.pixels));
    }
    // Two machines smooth the same letters differently.
    let is_plain = screens.plainly_different(blot.rect, Point::default()) >= (blot.pixels * 0.1).max(4.0);
    let texts = side.nodes().filter(|node| matches!(side.ink(*node), Some(Ink::Text | Ink::Glyph | Ink::Field)));
    let lettered: f64 = texts.map(|node| side.rect(node).grown(FRINGE).intersection(blot.rect).area()).sum();
    let is_smoothing = !is_plain && (lettered * 2.0 > blot.rect.area() || !pairing.same_markup);
    (may_be_anything && !is_smoothing).then(|| redrawn(owner, blot.pixels))
}

fn redrawn(node: NodeRef<'_>, pixels: f64) -> Difference {
    let is_much = pixels >= MANY_PIXELS && pixels * 4.0 >= node.rect().area();
    let gap = if is_much { Gap::MajorContent } else { Gap::MinorContent };
    let (property, advice) = match node.tag() {
        "img" | "svg" | "canvas" => ("picture", "make it draw what the reference draws"),
        _ if !node.is_text() && node.style("background-image").contains("url(") => {
            ("background-image", "use the reference's picture")
        }
        _ => ("pixels", "no style explains it; look at both sides in the HTML report"),
    };
    let actual = format!("different in {}", node.describe());
    Difference::new(node, property, gap, actual, "as in the reference".into()).advising(advice)
}
