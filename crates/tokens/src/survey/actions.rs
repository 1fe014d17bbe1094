//! Controls that look like buttons, and how loudly each calls for a click.

use sitegauge_core::NodeRef;
use sitegauge_core::text::shorten;
use sitegauge_core::words::OTHER_BRAND;
use sitegauge_core::words::SKIP_LINK;
use sitegauge_scoring::Color;

use super::{Scene, paint};
use crate::Component;

/// The fill of a button that nobody styled, in the light and the dark scheme.
const UNSTYLED: [&str; 2] = ["rgb(239, 239, 239)", "rgb(107, 107, 107)"];

/// A control that looks like a button.
#[derive(Debug)]
pub(crate) struct Action {
    pub label: String,
    /// The colour that marks it out: its fill or, if that blends in, its outline or its label.
    pub color: Color,
    pub is_filled: bool,
    pub prominence: f64,
    pub look: Component,
}

impl Action {
    pub(super) fn of(node: NodeRef<'_>, scene: &Scene<'_>) -> Option<Self> {
        let is_control = node.is_link() || node.tag() == "button" || node.input_type() == "submit";
        let is_control = is_control || node.input_type() == "button" || node.attr_is("role", "button");
        if !is_control || node.is_disabled() || UNSTYLED.contains(&node.style("background-color")) {
            return None;
        }
        // Site builders paint the button on an element inside the link, or on a wrapper.
        let same_size = |other: &NodeRef<'_>| (0.8..1.25).contains(&(other.rect().area() / node.rect().area()));
        let inner = node.descendants().take(6).filter(|inner| inner.rect().area() >= 0.8 * node.rect().area());
        let mut faces = std::iter::once(node).chain(inner).chain(node.parent().filter(same_size));
        let face = faces.find(|face| paint::is_filled(*face)).unwrap_or(node);
        let rect = face.rect();
        let label = if node.tag() == "input" { node.name() } else { node.shown_text() };
        let is_button_sized = (18.0..=100.0).contains(&rect.height) && (18.0..=720.0).contains(&rect.width);
        if !is_button_sized || label.chars().count() > 60 || SKIP_LINK.is_in(&label) {
            return None;
        }
        let canvas = scene.backdrops.canvas;
        let around = face.parent().and_then(|parent| scene.backdrops.behind(parent));
        let fill = scene.backdrops.behind(face).filter(|_| paint::is_filled(face));
        let mut look = scene.look(face);
        let stands_out = |color: &Color| {
            (color.chroma() > 20.0 || color.delta_e76(canvas) > 15.0) && color.delta_e76(around.unwrap_or(canvas)) > 8.0
        };
        let ink = Color::parse(&look.color).filter(|ink| ink.chroma() > 20.0);
        let outline = scene.border(face).filter(|_| face.number("border-top-width") > Some(0.0));
        let (color, loudness) = match (fill.filter(stands_out), outline) {
            (Some(fill), _) => (fill, 1.0),
            (None, Some(outline)) if outline.chroma() > 20.0 => (outline, 0.3),
            (None, _) if fill.is_some() && ink.is_some() => (ink?, 0.3),
            (None, _) => (outline.or(fill)?, 0.02),
        };
        let vividness = 0.45 + (color.chroma() / 40.0).min(1.0) * 0.55;
        let distance = (color.delta_e76(around.unwrap_or(canvas)) / 50.0).min(1.0);
        let screens_down = rect.y.max(0.0) / scene.snapshot.viewport().height.max(1.0);
        let place = if screens_down < 1.0 { 1.0 } else { 0.6 / screens_down.sqrt() };
        let is_state = ["aria-current", "aria-selected", "aria-pressed"].iter().any(|name| node.has_attr(name));
        let kind =
            if label.chars().filter(|letter| letter.is_alphabetic()).count() < 2 || is_state { 0.3 } else { 1.0 };
        let kind = if OTHER_BRAND.is_in(&label) { 0.3 } else { kind };
        let kind = if floats_in_a_corner(face) { 0.05 } else { kind };
        let size = (rect.width.min(260.0) * rect.height.min(64.0)).sqrt();
        look.centered = true;
        Some(Self {
            label: shorten(&if label.is_empty() { node.name() } else { label }, 40),
            color,
            is_filled: loudness == 1.0,
            prominence: size * loudness * vividness * distance.max(0.1) * place * kind,
            look,
        })
    }
}

/// A chat or help button is pinned by itself near the bottom of the screen, in its vendor's colour.
fn floats_in_a_corner(face: NodeRef<'_>) -> bool {
    let screen = face.snapshot().viewport();
    let pinned = face.self_and_ancestors().find(|outer| outer.style("position") == "fixed");
    pinned.is_some_and(|pinned| pinned.rect().y > screen.height * 0.7 && pinned.rect().width < screen.width * 0.5)
}
