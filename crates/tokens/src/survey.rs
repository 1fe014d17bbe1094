//! Counts what a visitor sees on one page or several: painted area, text, actions and spacing.

mod actions;
mod area;
mod components;
pub mod paint;

use std::collections::BTreeMap;

use sitegauge_core::text::has_phrase;
use sitegauge_core::words::CONSENT;
use sitegauge_core::words::ICON_FONT;
use sitegauge_core::{NodeRef, Snapshot};
use sitegauge_scoring::Color;
use sitegauge_scoring::tokens::families;

pub(crate) use self::actions::Action;
use self::paint::Backdrops;
use crate::tally::{Px, Rgb, Tally};
use crate::{Component, Sheets};

/// The computed styles that a survey needs of a snapshot.
pub const STYLES: [&str; 27] = [
    "background-color",
    "background-image",
    "border-top-color",
    "border-top-width",
    "border-top-left-radius",
    "border-top-right-radius",
    "box-shadow",
    "color",
    "color-scheme",
    "font-family",
    "font-size",
    "font-weight",
    "line-height",
    "text-align",
    "text-transform",
    "padding-top",
    "padding-right",
    "padding-bottom",
    "padding-left",
    "margin-top",
    "margin-right",
    "margin-bottom",
    "margin-left",
    "row-gap",
    "column-gap",
    "border-bottom-color",
    "border-bottom-width",
];
/// Anything wider is layout, or an `auto` margin.
const LARGEST_SPACING: f64 = 128.0;

/// What a run of text is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    Prose,
    Heading,
    Link,
    /// Labels of controls and navigation.
    Chrome,
    Code,
}

/// Text that looks alike.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    pub purpose: Purpose,
    pub color: Rgb,
    /// `None` over a picture.
    pub backdrop: Option<Rgb>,
    /// Its colour is that of `body`.
    pub inherits_color: bool,
    pub font: Vec<String>,
    pub size: Px,
    pub weight: u32,
    pub line_height: Option<Px>,
}

/// The evidence for a site's tokens. Pages are pooled by adding each.
#[derive(Debug, Default)]
pub struct Survey {
    /// Square pixels of each colour on top; `None` is a picture.
    pub(crate) area: Tally<Option<Rgb>>,
    /// The same with cards and controls lifted off.
    pub(crate) ground: Tally<Rgb>,
    /// Letters and digits.
    pub(crate) text: Tally<Run>,
    pub(crate) actions: Vec<Action>,
    pub(crate) borders: Tally<Rgb>,
    pub(crate) spacings: Tally<Px>,
    pub(crate) radii: Tally<Px>,
    pub(crate) shadows: Tally<String>,
    pub(crate) components: BTreeMap<String, Component>,
    pub(crate) sheets: Sheets,
}

/// One page while it is surveyed.
struct Scene<'a> {
    snapshot: &'a Snapshot,
    /// What a visitor sees, in document order, without overlays and embedded pages.
    nodes: Vec<NodeRef<'a>>,
    backdrops: Backdrops,
}

impl Survey {
    /// Adds a page, whose snapshot holds [`STYLES`].
    pub fn add(&mut self, snapshot: &Snapshot, sheets: Sheets) {
        self.add_scene(snapshot, sheets, false);
    }

    /// Adds a state that the user's steps led to. Its dialogs count, since they may be what the steps were for.
    pub fn add_state(&mut self, snapshot: &Snapshot, sheets: Sheets) {
        self.add_scene(snapshot, sheets, true);
    }

    fn add_scene(&mut self, snapshot: &Snapshot, sheets: Sheets, with_dialogs: bool) {
        let scene = Scene { snapshot, nodes: seen_nodes(snapshot, with_dialogs), backdrops: Backdrops::of(snapshot) };
        area::measure(&scene, self);
        for node in &scene.nodes {
            match node.is_text() {
                true => self.add_text(*node, &scene),
                false => self.add_box(*node, &scene),
            }
        }
        self.actions.extend(scene.nodes.iter().filter_map(|node| Action::of(*node, &scene)));
        for (name, component) in components::find(&scene) {
            self.components.entry(name.into()).or_insert(component);
        }
        self.sheets.merge(sheets);
    }

    fn add_text(&mut self, node: NodeRef<'_>, scene: &Scene<'_>) {
        let letters = node.data().chars().filter(|letter| letter.is_alphanumeric()).count();
        let font = families(node.style("font-family"));
        let is_icon = font.first().is_some_and(|family| ICON_FONT.is_in(family));
        let Some(ink) = scene.ink(node).filter(|_| letters > 0 && !is_icon) else { return };
        let run = Run {
            purpose: purpose(node),
            color: ink.bytes(),
            backdrop: scene.backdrops.behind(node).map(Color::bytes),
            inherits_color: scene.snapshot.body().is_some_and(|body| body.style("color") == node.style("color")),
            font,
            size: Px::new(node.number("font-size").unwrap_or_default()),
            weight: node.number("font-weight").unwrap_or(400.0) as u32,
            line_height: node.number("line-height").map(Px::new),
        };
        self.text.add(run, letters as f64);
    }

    fn add_box(&mut self, node: NodeRef<'_>, scene: &Scene<'_>) {
        let spacings =
            STYLES.iter().filter(|name| ["padding", "margin", "-gap"].iter().any(|kind| name.contains(kind)));
        let spacings = spacings.filter_map(|name| node.number(name));
        let mut spacings: Vec<Px> =
            spacings.filter(|size| (2.0..=LARGEST_SPACING).contains(size)).map(Px::new).collect();
        spacings.sort();
        spacings.dedup();
        spacings.into_iter().for_each(|size| self.spacings.add(size, 1.0));
        let (border, shadow) = (scene.border(node), paint::shadow(node.style("box-shadow")));
        let radius = paint::radius(node);
        if radius > 0.0 && (border.is_some() || shadow.is_some() || paint::is_filled(node)) {
            self.radii.add(Px::new(radius), 1.0);
        }
        border.into_iter().for_each(|border| self.borders.add(border.bytes(), 1.0));
        shadow.into_iter().for_each(|shadow| self.shadows.add(shadow, 1.0));
    }
}

impl Scene<'_> {
    /// A colour as it shows on a node's backdrop.
    fn composited(&self, color: Color, node: NodeRef<'_>) -> Color {
        color.over(self.backdrops.behind(node).unwrap_or(self.backdrops.canvas))
    }

    fn ink(&self, node: NodeRef<'_>) -> Option<Color> {
        let ink = node.color("color").filter(|ink| !ink.is_transparent())?;
        Some(self.composited(ink, node))
    }

    fn border(&self, node: NodeRef<'_>) -> Option<Color> {
        let sides = [("border-top-width", "border-top-color"), ("border-bottom-width", "border-bottom-color")];
        let mut drawn =
            sides.iter().filter(|side| node.number(side.0) > Some(0.0)).filter_map(|side| node.color(side.1));
        drawn.find(|color| !color.is_transparent()).map(|color| self.composited(color, node))
    }
}

fn seen_nodes(snapshot: &Snapshot, with_dialogs: bool) -> Vec<NodeRef<'_>> {
    let mut overlay: Option<NodeRef<'_>> = None;
    let fold = snapshot.viewport().bottom();
    let seen = snapshot.nodes().filter(|node| node.has_box() && node.in_main_frame()).filter(|node| {
        if overlay.is_some_and(|overlay| overlay.contains(*node)) {
            return false;
        }
        if node.is_element() && (is_overlay(*node) || (is_dialog(*node) && !with_dialogs)) {
            overlay = Some(*node);
            return false;
        }
        // Below the first screen, what is transparent is usually waiting to be scrolled to.
        node.is_shown() || (node.rect().y > fold && node.is_rendered() && node.visible_rect().area() > 4.0)
    });
    seen.collect()
}

fn is_dialog(node: NodeRef<'_>) -> bool {
    matches!(node.attr("role"), Some("dialog" | "alertdialog")) || node.tag() == "dialog"
}

/// Whether it is a veil or a consent banner, which like dialogs are rarely in the site's own design.
fn is_overlay(node: NodeRef<'_>) -> bool {
    let screen = node.snapshot().viewport();
    let floats = matches!(node.style("position"), "fixed" | "sticky");
    let is_veil = || {
        let is_translucent = node.color("background-color").is_some_and(|fill| !fill.faded(node.opacity()).is_opaque());
        node.rect().contains(screen.grown(-20.0)) && paint::is_filled(node) && is_translucent
    };
    // An app's shell floats too, and may link to its privacy page, but it holds the page's content.
    let holds_content = || node.descendants().any(|inner| matches!(inner.tag(), "main" | "nav" | "h1"));
    let is_named = ["id", "class", "aria-label"]
        .iter()
        .filter_map(|name| node.attr(name))
        .any(|name| has_phrase(name, &["consent", "gdpr", "cookie banner", "cookie notice", "cookie bar"]));
    let asks_consent = || CONSENT.is_in(&node.text()) && !matches!(node.tag(), "nav" | "header" | "aside");
    (is_named || (floats && (is_veil() || asks_consent()))) && !holds_content() && node.tag() != "body"
}

fn purpose(text: NodeRef<'_>) -> Purpose {
    let mut found = Purpose::Prose;
    for outer in text.ancestors() {
        match (outer.tag(), outer.attr("role").unwrap_or_default()) {
            ("pre" | "code" | "kbd" | "samp" | "svg", _) => return Purpose::Code,
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) | (_, "heading") => return Purpose::Heading,
            ("button" | "nav" | "select" | "footer", _) | (_, "button" | "navigation" | "tab") => {
                found = Purpose::Chrome
            }
            ("a", _) if found == Purpose::Prose && outer.is_link() => found = Purpose::Link,
            _ => {}
        }
    }
    found
}
