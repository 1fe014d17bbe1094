//! Explains displacement by the styles that differ. A style that differs and moves nothing is no mismatch.

use sitegauge_core::NodeRef;
use sitegauge_scoring::verdict::{Gap, SAME_LENGTH};

use super::Difference;
use super::displacement::{Axis, Break, breaks, local_change};
use super::look::{follows_font, origin};
use crate::Dimension;
use crate::capture::UNRESOLVED;
use crate::pairing::{Pair, Pairing};
use crate::values::{BORDERS, pixels, px};

/// How a property moves things.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// By its own length.
    Space,
    Size,
    Arrangement,
}

const ACROSS: &[Axis] = &[Axis::Across];
const DOWN: &[Axis] = &[Axis::Down];

pub const PROPERTIES: [(&str, Effect, &[Axis]); 50] = {
    use Effect::{Arrangement, Size, Space};
    [
        ("display", Arrangement, Axis::BOTH),
        ("position", Arrangement, Axis::BOTH),
        ("float", Arrangement, Axis::BOTH),
        ("box-sizing", Arrangement, Axis::BOTH),
        ("flex-direction", Arrangement, Axis::BOTH),
        ("flex-wrap", Arrangement, Axis::BOTH),
        ("justify-content", Arrangement, Axis::BOTH),
        ("justify-items", Arrangement, ACROSS),
        ("align-items", Arrangement, Axis::BOTH),
        ("align-content", Arrangement, Axis::BOTH),
        ("align-self", Arrangement, Axis::BOTH),
        ("order", Arrangement, Axis::BOTH),
        ("grid-template-columns", Arrangement, Axis::BOTH),
        ("grid-template-rows", Arrangement, DOWN),
        ("grid-column", Arrangement, Axis::BOTH),
        ("grid-row", Arrangement, Axis::BOTH),
        ("column-count", Arrangement, Axis::BOTH),
        ("text-align", Arrangement, ACROSS),
        ("vertical-align", Arrangement, DOWN),
        ("white-space", Arrangement, Axis::BOTH),
        ("transform", Arrangement, Axis::BOTH),
        ("flex-basis", Size, Axis::BOTH),
        ("flex-grow", Size, Axis::BOTH),
        ("flex-shrink", Size, Axis::BOTH),
        ("aspect-ratio", Size, Axis::BOTH),
        ("width", Size, ACROSS),
        ("min-width", Size, ACROSS),
        ("max-width", Size, ACROSS),
        ("height", Size, DOWN),
        ("min-height", Size, DOWN),
        ("max-height", Size, DOWN),
        ("padding-top", Space, DOWN),
        ("padding-right", Space, ACROSS),
        ("padding-bottom", Space, DOWN),
        ("padding-left", Space, ACROSS),
        ("margin-top", Space, DOWN),
        ("margin-right", Space, ACROSS),
        ("margin-bottom", Space, DOWN),
        ("margin-left", Space, ACROSS),
        ("border-top-width", Space, DOWN),
        ("border-right-width", Space, ACROSS),
        ("border-bottom-width", Space, DOWN),
        ("border-left-width", Space, ACROSS),
        ("row-gap", Space, DOWN),
        ("column-gap", Space, ACROSS),
        ("top", Space, DOWN),
        ("right", Space, ACROSS),
        ("bottom", Space, DOWN),
        ("left", Space, ACROSS),
        ("text-indent", Space, ACROSS),
    ]
};
/// Type properties that also move things where there is no text to show them, as in an empty or a taller line.
const STRUT: [(&str, Effect, &[Axis]); 2] =
    [("font-size", Effect::Size, Axis::BOTH), ("line-height", Effect::Size, DOWN)];

/// A style that differs, and may be why something has moved.
struct Suspect<'a> {
    pair: Pair<'a>,
    property: &'static str,
    effect: Effect,
    axes: &'static [Axis],
    /// By how much, if both values are lengths.
    apart: Option<f64>,
}

/// `known` are the differences of type and content, which move things too.
pub fn differences(pairing: &Pairing<'_>, known: &[Difference]) -> Vec<Difference> {
    let mut breaks = breaks(pairing);
    let mut found = borders(pairing);
    // Space after the last thing that shows moves nothing but the end of the page.
    let ends_elsewhere =
        pairing.same_markup && pairing.actual.view.area().height != pairing.reference.view.area().height;
    if breaks.is_empty() && !ends_elsewhere {
        return found;
    }
    found.extend(reordered(pairing));
    let mut suspects = suspects(pairing, &PROPERTIES);
    if known.iter().all(|difference| difference.dimension != Dimension::Typography) && pairing.same_markup {
        suspects.extend(self::suspects(pairing, &STRUT));
    }
    if pairing.same_markup {
        found.extend(suspects.iter().filter_map(|suspect| Some(suspect.blame(pairing, suspect.reach(pairing)?))));
    } else {
        // A rebuild reaches the same look by other styles, so each suspect must account for a break of its own.
        suspects.sort_by_key(|suspect| (suspect.apart.is_none(), std::cmp::Reverse(suspect.pair.0.index())));
        breaks.retain(|gap| !known.iter().any(|cause| is_near(pairing, cause, gap)));
        for suspect in &suspects {
            let size = breaks.extract_if(.., |gap| suspect.accounts_for(gap)).map(|gap| gap.size()).reduce(f64::max);
            found.extend(size.map(|size| suspect.blame(pairing, size)));
        }
    }
    let causes = || known.iter().chain(&found).filter(|cause| cause.dimension != Dimension::Color);
    // What a mask hides may change size from run to run.
    let masks = pairing.actual.masked.iter().map(|node| node.rect());
    let expected_masks = pairing.reference.masked.iter().map(|node| node.rect());
    let mask_grew =
        !masks.map(|rect| (rect.width, rect.height)).eq(expected_masks.map(|rect| (rect.width, rect.height)));
    if mask_grew || (pairing.same_markup && causes().next().is_some()) {
        return found;
    }
    breaks.retain(|gap| !causes().any(|cause| is_near(pairing, cause, gap)));
    found.extend(unexplained(&breaks));
    found
}

fn suspects<'a>(pairing: &Pairing<'a>, properties: &[(&'static str, Effect, &'static [Axis])]) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for pair in pairing.pairs().filter(|pair| [pair.0, pair.1].iter().all(|node| node.has_box() && !node.is_text())) {
        let differs = |of: Pair<'a>, property: &str| of.0.style(property) != of.1.style(property);
        for &(property, effect, axes) in properties {
            let values = pairing.styles(pair, property);
            let is_nothing = |value: &str| {
                value == "0px"
                    || (value == "auto" && property.starts_with("min-"))
                    || (value == "normal" && property.ends_with("gap"))
            };
            let follows = match property {
                _ if values.0 == values.1 => true,
                "font-size" | "line-height" | "text-align" | "white-space" | "text-indent" => {
                    origin(pairing, pair, property) != pair
                }
                // Children of a flex box, floats and positioned elements are blocks whatever they ask for.
                "display" => {
                    let in_other_box = pairing.above(pair.0).next().is_some_and(|parent| differs(parent, "display"));
                    let is_made_block = values.0.contains("inline") != values.1.contains("inline");
                    is_made_block && (in_other_box || differs(pair, "position") || differs(pair, "float"))
                }
                _ => {
                    (is_nothing(values.0) && is_nothing(values.1))
                        || follows_font(pair, values)
                        || property.starts_with("border")
                }
            };
            if !follows {
                let length = |value: &str| pixels(value).or(is_nothing(value).then_some(0.0));
                let apart = length(values.0).zip(length(values.1)).map(|(own, other)| (own - other).abs());
                suspects.push(Suspect { pair, property, effect, axes, apart });
            }
        }
    }
    suspects
}

impl<'a> Suspect<'a> {
    /// How far it moves things, if at all.
    fn reach(&self, pairing: &Pairing<'a>) -> Option<f64> {
        let most = |measure: &dyn Fn(Axis) -> f64| self.axes.iter().map(|axis| measure(*axis)).fold(0.0, f64::max);
        let (rect, expected) = pairing.rects(self.pair);
        let resized = most(&|axis| (axis.length(rect) - axis.length(expected)).abs());
        let local = || most(&|axis| local_change(pairing, self.pair, axis));
        let reach = match (self.effect, self.apart) {
            // A margin can pass through its parents and move what lies beyond them.
            (Effect::Space, Some(apart)) if self.property.starts_with("margin") || local() >= SAME_LENGTH => apart,
            (Effect::Size, _) => resized,
            _ => local(),
        };
        (reach >= 0.3).then_some(reach)
    }

    /// Whether a break lies at one of the element's edges or between its children, and is of the right size.
    fn accounts_for(&self, gap: &Break<'a>) -> bool {
        let element = self.pair.0;
        let crosses = |of: NodeRef<'a>| {
            gap.after.is_some_and(|after| (of.contains(after) && after != of) != of.contains(gap.node) || after == of)
        };
        let between_children = || element.contains(gap.node) && element.children().any(crosses);
        let is_placed = match (self.effect, gap.after) {
            (Effect::Size, None) => gap.node == element,
            (_, None) => gap.node.contains(element) && self.apart.is_some(),
            (Effect::Size, _) => crosses(element) && self.apart.is_some(),
            _ => crosses(element) || between_children(),
        };
        let fits = |apart: f64| [0.5, 1.0, 2.0].iter().any(|times| (apart * times - gap.size()).abs() <= 1.0);
        self.axes.contains(&gap.axis) && self.apart.is_none_or(fits) && is_placed
    }

    fn blame(&self, pairing: &Pairing<'a>, reach: f64) -> Difference {
        let Self { pair, property, .. } = *self;
        let gap = if STRUT.iter().any(|entry| entry.0 == property) { Gap::Type(property) } else { Gap::Offset(reach) };
        let mut difference = Difference::style(pair, property, gap, pairing.styles(pair, property));
        // Pixels that came out of layout, or that a script measured and wrote back, are more often effect than cause.
        let is_outcome = UNRESOLVED.contains(&property) && pairing.actual.view.unresolved(pair.0, property).is_none();
        let is_inline =
            pair.0.attr("style").is_some_and(|style| style.contains(property)) || pair.0.attr(property).is_some();
        let is_measure =
            self.effect == Effect::Size || matches!(property, "top" | "right" | "bottom" | "left" | "transform");
        let is_from_attributes = property == "aspect-ratio" && pair.0.has_attr("width");
        difference.doubtful = is_measure && (is_outcome || is_inline || is_from_attributes);
        difference
    }
}

/// A border shows by itself, whether or not it moves anything.
fn borders(pairing: &Pairing<'_>) -> Vec<Difference> {
    let mut found = Vec::new();
    for pair in pairing.shown_pairs().filter(|pair| !pair.0.is_text() && !pair.1.is_text()) {
        for edge in &BORDERS {
            let widths = (pair.0.style(edge.width), pair.1.style(edge.width));
            let is_seen = |node: NodeRef<'_>| {
                node.style(edge.width) != "0px" && node.color(edge.color).is_some_and(|color| !color.is_transparent())
            };
            if !follows_font(pair, widths) && (pairing.same_markup || is_seen(pair.0) || is_seen(pair.1)) {
                let apart = (pixels(widths.0).unwrap_or_default() - pixels(widths.1).unwrap_or_default()).abs();
                let property = if pair.0.style(edge.style) == "none" { edge.style } else { edge.width };
                found.push(Difference::style(pair, property, Gap::Offset(apart), pairing.styles(pair, property)));
            }
        }
    }
    found
}

/// What has changed places in the markup and on the screen, each as the largest block that moved whole.
fn reordered(pairing: &Pairing<'_>) -> Vec<Difference> {
    let moved: std::collections::HashSet<_> = pairing.reordered.iter().map(|node| node.index()).collect();
    let mut found: Vec<Difference> = Vec::new();
    let mut last: Option<NodeRef<'_>> = None;
    for leaf in &pairing.reordered {
        let Some(expected) = pairing.expected(*leaf).filter(|_| last.is_none_or(|block| !block.contains(*leaf))) else {
            continue;
        };
        let stays = |node: NodeRef<'_>| {
            pairing.actual.leaf(node).is_some() && pairing.actual.shows(node) && !moved.contains(&node.index())
        };
        let block = pairing.above(*leaf).take_while(|outer| !outer.0.descendants().any(stays)).last();
        let block = block.unwrap_or((*leaf, expected));
        let (rect, expected) = pairing.rects(block);
        last = Some(block.0);
        if !rect.overlaps(expected) {
            let place = |rect: sitegauge_core::Rect| format!("at {:.0}, {:.0}", rect.x, rect.y);
            let difference = Difference::new(block.0, "order", Gap::Swapped, place(rect), place(expected));
            found.push(difference.advising("move it back to its place in the markup"));
        }
    }
    found
}

/// Whether a break lies in, around or just after the surroundings of a known cause.
fn is_near(pairing: &Pairing<'_>, cause: &Difference, gap: &Break<'_>) -> bool {
    let Some(node) = pairing.actual.view.snapshot.node(cause.node).filter(|_| cause.dimension != Dimension::Color)
    else {
        return false;
    };
    let around = node.parent().filter(|parent| cause.is_style && parent.tag() != "body").unwrap_or(node);
    around.contains(gap.node) || gap.node.contains(node) || gap.after.is_some_and(|after| around.contains(after))
}

/// Breaks that no style explains. Each size of step is named once, where it first occurs.
fn unexplained(breaks: &[Break<'_>]) -> Vec<Difference> {
    let mut found: Vec<(&Break<'_>, Difference)> = Vec::new();
    for gap in breaks {
        let is_echo = |first: &Break<'_>| {
            first.axis == gap.axis && ((first.size() - gap.size()).abs() < 1.0 || first.node.contains(gap.node))
        };
        if let Some((_, first)) = found.iter_mut().find(|entry| is_echo(entry.0)) {
            first.nodes.push(gap.node.element().index());
            continue;
        }
        let (step, more) = (px(gap.size()), gap.actual > gap.expected);
        let words = match (gap.after.is_some(), gap.axis) {
            (true, Axis::Across) => ["position", "across", "right", "left"],
            (true, Axis::Down) => ["position", "down", "down", "up"],
            (false, Axis::Across) => ["size", "wide", "wider", "narrower"],
            (false, Axis::Down) => ["size", "high", "taller", "shorter"],
        };
        let value = |length: f64| format!("{} {}", px(length), words[1]);
        let verb = if gap.after.is_some() { "move" } else { "make" };
        let difference =
            Difference::new(gap.node, words[0], Gap::Offset(gap.size()), value(gap.actual), value(gap.expected));
        found.push((gap, difference.advising(format!("{verb} it {step} {}", words[if more { 3 } else { 2 }]))));
    }
    found.into_iter().map(|entry| entry.1).collect()
}
