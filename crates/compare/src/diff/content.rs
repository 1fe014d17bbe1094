//! Text, pictures and boxes that are missing, extra or changed.

use std::collections::HashMap;

use sitegauge_core::NodeRef;
use sitegauge_core::text::shorten;
use sitegauge_scoring::verdict::{Gap, SAME_COLOR};

use super::Difference;
use super::look::transformed;
use crate::pairing::{Pair, Pairing};
use crate::side::{Ink, Side, background, has_trim, outline};
use crate::values::{file_name, quoted, unhashed};

/// Vector pictures up to this size are icons. Larger ones are often charts, whose shapes follow their size.
const ICON: f64 = 96.0;
/// The mean difference of two thumbnails' channels, out of 255, from which they are different pictures.
const OTHER_PICTURE: f64 = 5.0;

struct Content<'p, 'a> {
    pairing: &'p Pairing<'a>,
    /// For blocks of the actual page: whether they read the same as their counterparts.
    reads_alike: HashMap<u32, bool>,
}

pub fn differences(pairing: &Pairing<'_>) -> Vec<Difference> {
    let mut content = Content { pairing, reads_alike: HashMap::new() };
    let mut found: Vec<_> = pairing.shown_pairs().filter_map(|pair| content.changed(pair)).collect();
    found.extend(content.one_sided(true));
    found.extend(content.one_sided(false));
    found
}

impl<'a> Content<'_, 'a> {
    fn changed(&mut self, pair: Pair<'a>) -> Option<Difference> {
        let Pairing { actual, reference, .. } = self.pairing;
        let ink = actual.ink(pair.0).filter(|ink| Some(*ink) == reference.ink(pair.1))?;
        let (own, other) = (actual.text(pair.0), reference.text(pair.1));
        if ink == Ink::Picture {
            let name = |node: NodeRef<'_>| shorten(node.attr("src").map_or("a drawing", file_name), 60);
            let (own, other) = (name(pair.0), name(pair.1));
            let own = if own == other { format!("{own} that looks different") } else { own };
            let difference = Difference::new(pair.0, "picture", Gap::MinorContent, own, other);
            return self.pictures_differ(pair).then(|| difference.advising("use the reference's picture"));
        }
        if own == other || transformed(pair.0, own) == transformed(pair.1, other) {
            return None;
        }
        if ink == Ink::Glyph {
            return Some(Difference::style(pair, "content", Gap::MinorContent, (&quoted(own), &quoted(other))));
        }
        let is_split_otherwise =
            ink == Ink::Text && own.to_lowercase() != other.to_lowercase() && self.block_reads_alike(pair.0);
        let difference = Difference::new(pair.0, "text", Gap::MinorContent, excerpt(own, other), excerpt(other, own));
        (!is_split_otherwise).then(|| difference.advising(format!("change the text to \"{}\"", excerpt(other, own))))
    }

    fn pictures_differ(&self, (own, other): Pair<'a>) -> bool {
        if let Some(thumbnails) =
            self.pairing.actual.view.thumbnail(own).zip(self.pairing.reference.view.thumbnail(other))
        {
            let channels = |text: &'a str| {
                (0..text.len() / 2).filter_map(move |at| u8::from_str_radix(text.get(at * 2..at * 2 + 2)?, 16).ok())
            };
            let apart: f64 =
                channels(thumbnails.0).zip(channels(thumbnails.1)).map(|(a, b)| f64::from(a.abs_diff(b))).sum();
            return thumbnails.0.len() != thumbnails.1.len() || apart > OTHER_PICTURE * thumbnails.0.len() as f64 / 2.0;
        }
        let name = |node: NodeRef<'_>| unhashed(file_name(node.attr("src").unwrap_or_default()));
        match (own.tag(), other.tag()) {
            ("svg", "svg") => own.rect().width.max(own.rect().height) <= ICON && outline(own) != outline(other),
            (tag, expected_tag) => tag == expected_tag && name(own) != name(other),
        }
    }

    /// Whether the block around a node has the same words on both sides, however they are split into nodes.
    fn block_reads_alike(&mut self, actual: NodeRef<'a>) -> bool {
        let own = Some(actual).filter(|node| node.is_element()).zip(self.pairing.expected(actual));
        let Some(block) = own.into_iter().chain(self.pairing.above(actual)).find(|pair| !pair.0.is_inline()) else {
            return false;
        };
        let letters = |node: NodeRef<'_>| node.shown_text().to_lowercase().replace(' ', "");
        *self.reads_alike.entry(block.0.index()).or_insert_with(|| letters(block.0) == letters(block.1))
    }

    /// What only the reference shows, or only the actual page, each as the largest block that is wholly so.
    fn one_sided(&mut self, missing: bool) -> Vec<Difference> {
        let pairing = self.pairing;
        let (side, other) =
            if missing { (&pairing.reference, &pairing.actual) } else { (&pairing.actual, &pairing.reference) };
        let across = |node: NodeRef<'a>| if missing { pairing.found(node) } else { pairing.expected(node) };
        // A box that lost its paint is still there, and its colour is what differs.
        let is_on_both = |node: NodeRef<'a>| {
            across(node).is_some_and(|twin| {
                other.shows(twin) || (twin.is_shown() && other.leaf(twin).is_none() && side.ink(node).is_some())
            })
        };
        let mut survives = vec![false; side.size()];
        for node in side.nodes().rev() {
            survives[node.index() as usize] |= side.shows(node) && is_on_both(node);
            if let Some(parent) = node.parent() {
                survives[parent.index() as usize] |= survives[node.index() as usize];
            }
        }
        let mut found = Vec::new();
        let mut last: Option<NodeRef<'a>> = None;
        for node in side.nodes().filter(|node| side.ink(*node).is_some()) {
            let is_gone =
                |node: &NodeRef<'a>| !survives[node.index() as usize] && *node != side.root && node.tag() != "body";
            let is_box = side.ink(node) == Some(Ink::Box);
            if is_on_both(node)
                || last.is_some_and(|block| block.contains(node))
                || (is_box && !stands_out(node, other))
            {
                continue;
            }
            let block = node.self_and_ancestors().take_while(is_gone).last();
            last = block;
            let block = block.unwrap_or(node);
            let twin = block.self_and_ancestors().find_map(|up| Some((up, across(up)?)));
            let Some(pair) = twin.map(|(own, twin)| if missing { (twin, own) } else { (own, twin) }) else { continue };
            if node.is_text() && self.block_reads_alike(pair.0) {
                continue;
            }
            let gap = if missing { weight(side, block, last.is_some()) } else { Gap::MinorContent };
            let down_to_node = node.self_and_ancestors().take_while(|up| block.contains(*up));
            let twins: Vec<_> = down_to_node.filter_map(|up| Some((up, across(up)?))).collect();
            let hidden = twins.iter().rev().find_map(|&(own, twin)| Some((own, twin, hiding_style(own, twin)?)));
            found.push(match hidden {
                Some((own, twin, property)) => {
                    let pair = if missing { (twin, own) } else { (own, twin) };
                    let value = |node: NodeRef<'a>| if node.has_box() { node.style(property) } else { "none" };
                    Difference::style(pair, property, gap, (value(pair.0), value(pair.1)))
                }
                None => {
                    let name = name(block);
                    let mut difference = match missing {
                        true => Difference::new(pair.0, "element", gap, "missing".into(), name.clone())
                            .advising(format!("add {name}")),
                        false => Difference::new(block, "element", gap, name.clone(), "absent".into())
                            .advising(format!("remove {name}")),
                    };
                    // It is in both pages, and something else has clipped it or pushed it away.
                    difference.doubtful = across(node).is_some();
                    difference.expected_boxes.extend(missing.then(|| (String::new(), side.rect(block))));
                    difference
                }
            });
        }
        found
    }
}

/// The style that hides the twin of a shown node.
fn hiding_style(shown: NodeRef<'_>, twin: NodeRef<'_>) -> Option<&'static str> {
    match twin.has_box() {
        _ if shown.is_text() || !shown.has_box() => None,
        false => Some("display"),
        true if twin.style("visibility") != shown.style("visibility") => Some("visibility"),
        true => twin.number("opacity").is_some_and(|opacity| opacity <= 0.01).then_some("opacity"),
    }
}

/// Whether a box can be told from its backdrop, and the other page paints none like it there.
fn stands_out(node: NodeRef<'_>, other: &Side<'_>) -> bool {
    let color = background(node);
    let is_like = |twin: NodeRef<'_>| {
        let same_place = twin.rect().contains(node.rect()) && node.rect().contains(twin.rect());
        same_place && other.ink(twin).is_some() && background(twin).delta_e2000(color) < SAME_COLOR
    };
    let backdrop = node.parent().map_or(color, background);
    (has_trim(node) || color.delta_e2000(backdrop) >= SAME_COLOR) && !other.nodes().any(is_like)
}

/// How much it matters that a block is missing, `whole` or only its own paint.
fn weight(side: &Side<'_>, block: NodeRef<'_>, whole: bool) -> Gap {
    let inside = || block.self_and_descendants().filter(|node| whole && side.counts(*node) && side.shows(*node));
    let leads = |node: NodeRef<'_>| {
        let is_button = node.role() == "button" || (node.is_link() && side.ink(node) == Some(Ink::Box));
        node.role() == "heading" || (is_button && (node.tag() == "input" || !node.shown_text().is_empty()))
    };
    match (inside().filter(|node| leads(*node)).count(), inside().filter(|node| side.leaf(*node).is_some()).count()) {
        (2.., _) | (_, 6..) => Gap::MuchContent,
        (1, _) => Gap::MajorContent,
        _ => Gap::MinorContent,
    }
}

fn name(node: NodeRef<'_>) -> String {
    let pseudo = if node.is_element() { "" } else { node.tag() };
    match shorten(&node.target().label, 50) {
        label if node.is_text() => format!("the text \"{label}\""),
        label if label.is_empty() || !pseudo.is_empty() => format!("{}{pseudo}", node.describe()),
        label => format!("{} \"{label}\"", node.describe()),
    }
}

/// The part of a text where it first parts from another.
fn excerpt(text: &str, other: &str) -> String {
    let shared = text.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > 50 { shared - 20 } else { 0 };
    shorten(&(skipped > 0).then_some('…').into_iter().chain(text.chars().skip(skipped)).collect::<String>(), 80)
}
