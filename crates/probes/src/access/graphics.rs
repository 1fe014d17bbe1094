//! Reads from pixels how well fields, lone icons and focus indicators stand out.

use std::collections::HashMap;

use image::RgbImage;
use serde_json::Value;
use sitegauge_core::engine::Area;
use sitegauge_core::evidence::access::Graphic;
use sitegauge_core::{EngineError, NodeRef, Rect};
use sitegauge_scoring::Color;

use super::indicator::INDICATOR;
use super::{Subject, one_of_each};
use crate::picture;

/// How many kinds of each are measured. A focus indicator takes two screenshots.
const FIELDS: usize = 4;
const ICONS: usize = 6;
const INDICATORS: usize = 2;
/// How far outside a field its edge is looked for, in pixels.
const MARGIN: f64 = 3.0;

/// `stops` are those that draw their focus indicator themselves.
pub async fn measure(subject: Subject<'_>, stops: &[u32]) -> Result<Vec<(u32, Graphic, f64)>, EngineError> {
    let usable = || {
        subject
            .snapshot
            .elements()
            .filter(|node| subject.holds(*node))
            .filter(|node| node.in_main_frame() && node.is_shown() && !node.is_disabled())
    };
    let fields = one_of_each(usable().filter(|node| takes_text(*node)), FIELDS).into_iter();
    let icons = one_of_each(usable().filter(|node| lone_icon(*node).is_some()), ICONS).into_iter();
    let parts = fields.map(|node| (node, Graphic::Field, outline_of(node)));
    let parts = parts.chain(icons.filter_map(|node| Some((node, Graphic::Icon, lone_icon(node)?))));
    let mut measured = Vec::new();
    let mut screen: Option<RgbImage> = None;
    for (node, graphic, part) in parts.collect::<Vec<_>>() {
        let Some((rect, has_scrolled)): Option<(Rect, bool)> =
            subject.call(&INDICATOR, "show", Value::Null, part).await?
        else {
            continue;
        };
        let shot = match screen.take().filter(|_| !has_scrolled) {
            Some(shot) => shot,
            None => picture::take(subject.page, Area::Viewport).await?,
        };
        let ratio = if graphic == Graphic::Field { edge_contrast(&shot, rect) } else { ink_contrast(&shot, rect) };
        measured.extend(ratio.map(|ratio| (node.index(), graphic, ratio)));
        screen = Some(shot);
    }
    let stops = stops.iter().filter_map(|stop| subject.snapshot.node(*stop)).filter(|node| node.in_main_frame());
    for node in one_of_each(stops.filter(|node| node.is_shown()), INDICATORS) {
        measured.extend(focus_contrast(subject, node).await?.map(|ratio| (node.index(), Graphic::Focus, ratio)));
    }
    Ok(measured)
}

fn takes_text(node: NodeRef<'_>) -> bool {
    let is_typed = matches!(node.input_type(), "text" | "email" | "tel" | "url" | "number" | "password" | "search");
    (is_typed || node.tag() == "textarea")
        && !node.has_attr("readonly")
        && node.rect().width > 20.0
        && !node.attr_is("aria-hidden", "true")
}

/// Libraries draw the edge on a wrapper, or on an element that lies over it.
fn outline_of(field: NodeRef<'_>) -> NodeRef<'_> {
    let is_wrapper = |outer: &NodeRef<'_>| {
        let has_label_above =
            outer.children().any(|child| child.tag() == "label" && child.rect().bottom() <= field.rect().y + 1.0);
        outer.rect().height <= field.rect().height + 36.0
            && !has_label_above
            && outer.descendants().filter(|inner| takes_text(*inner)).count() == 1
    };
    let has_edge = |node: &NodeRef<'_>| {
        let lies_over = |inner: &NodeRef<'_>| {
            inner.style("position") == "absolute" && inner.rect().width >= node.rect().width - 4.0
        };
        let overlays = node.children().filter(lies_over).flat_map(NodeRef::self_and_descendants);
        let has_border = |part: NodeRef<'_>| !part.is_text() && part.number("border-bottom-width") > Some(0.0);
        has_border(*node) || overlays.take(8).any(has_border)
    };
    std::iter::once(field).chain(field.ancestors().take(3).take_while(is_wrapper)).find(has_edge).unwrap_or(field)
}

/// The picture that is all that a button or a link shows.
fn lone_icon(control: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let is_icon =
        |node: &NodeRef<'_>| matches!(node.tag(), "svg" | "i") && node.is_shown() && node.rect().width <= 64.0;
    let has_words =
        || control.descendants().any(|node| node.is_text() && node.is_shown() && !node.data().trim().is_empty());
    (matches!(control.role(), "button" | "link") && !has_words()).then(|| control.descendants().find(is_icon))?
}

fn color(image: &RgbImage, x: f64, y: f64) -> Option<Color> {
    let [red, green, blue] = image.get_pixel_checked(x as u32, y as u32).filter(|_| x >= 0.0 && y >= 0.0)?.0;
    Some(Color::rgb(red, green, blue))
}

/// The highest contrast on the way through the bottom edge and the left one.
fn edge_contrast(image: &RgbImage, rect: Rect) -> Option<f64> {
    let steps = || (0..=2 * MARGIN as u32).map(f64::from);
    let up = steps().filter_map(|step| color(image, rect.x + rect.width * 0.6, rect.bottom() + MARGIN - 1.0 - step));
    let across = steps().filter_map(|step| color(image, rect.x - MARGIN + step, rect.center().y));
    let highest =
        |line: Vec<Color>| line.iter().flat_map(|one| line.iter().map(|other| one.contrast(*other))).reduce(f64::max);
    [highest(up.collect()), highest(across.collect())].into_iter().flatten().reduce(f64::max)
}

/// The highest contrast with the commonest colour. None where nothing is drawn.
fn ink_contrast(image: &RgbImage, rect: Rect) -> Option<f64> {
    let points = (0..rect.height as u32).flat_map(|y| (0..rect.width as u32).map(move |x| (x, y)));
    let mut counts: HashMap<[u8; 3], usize> = HashMap::new();
    for found in points.filter_map(|(x, y)| color(image, rect.x + f64::from(x), rect.y + f64::from(y))) {
        *counts.entry(found.bytes()).or_default() += 1;
    }
    let of = |[red, green, blue]: [u8; 3]| Color::rgb(red, green, blue);
    let ground = of(*counts.iter().max_by_key(|entry| (entry.1, entry.0))?.0);
    counts.keys().map(|ink| of(*ink).contrast(ground)).reduce(f64::max).filter(|ratio| *ratio > 1.05)
}

/// The highest contrast between a pixel with the focus and without. None where nothing changes.
async fn focus_contrast(subject: Subject<'_>, node: NodeRef<'_>) -> Result<Option<f64>, EngineError> {
    let area: Option<Rect> = subject.call(&INDICATOR, "stage", (), node).await?;
    let Some(area) = area.filter(|area| !area.is_empty()) else { return Ok(None) };
    let focused = picture::take(subject.page, Area::OnScreen(area)).await?;
    subject.call::<()>(&INDICATOR, "release", (), node).await?;
    let at_rest = picture::take(subject.page, Area::OnScreen(area)).await?;
    let changed: std::collections::HashSet<_> = focused
        .pixels()
        .zip(at_rest.pixels())
        .filter(|pair| pair.0 != pair.1)
        .map(|pair| (pair.0.0, pair.1.0))
        .collect();
    let of = |[red, green, blue]: [u8; 3]| Color::rgb(red, green, blue);
    Ok(changed.into_iter().map(|(now, then)| of(now).contrast(of(then))).reduce(f64::max))
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn an_edge_and_an_icon_are_read_at_their_strongest() {
        let rect = Rect::new(10.0, 10.0, 40.0, 20.0);
        let underlined = |grey| RgbImage::from_fn(60, 40, |x, y| Rgb([if y == 29 && x >= 10 { grey } else { 255 }; 3]));
        let ratios = [0x76, 0xcc].map(|grey| edge_contrast(&underlined(grey), rect).unwrap());
        assert!(ratios[0] > 4.5 && ratios[1] < 1.7, "{ratios:?}");
        assert_eq!(ink_contrast(&underlined(0), rect).map(f64::round), Some(21.0));
        assert_eq!(ink_contrast(&underlined(255), rect), None);
    }
}
