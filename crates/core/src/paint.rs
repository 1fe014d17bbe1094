//! Finds every text that a visitor can see and, where its backdrop is a plain colour, the colours that are painted.

use std::collections::{HashMap, HashSet};

use sitegauge_scoring::Color;

use crate::snapshot::NodeKind;
use crate::{NodeRef, Rect, Snapshot};

/// Computed styles that the snapshot must have.
pub const STYLES: &[&str] = &[
    "-webkit-text-fill-color",
    "-webkit-text-stroke-width",
    "backdrop-filter",
    "background-color",
    "background-image",
    "box-shadow",
    "color-scheme",
    "filter",
    "font-family",
    "font-size",
    "font-weight",
    "mix-blend-mode",
    "text-shadow",
];
const PICTURES: [&str; 8] = ["img", "video", "canvas", "svg", "iframe", "object", "embed", "progress"];
/// Layers are indexed by the bands of this height that they touch.
const BAND: f64 = 200.0;

/// One text that has a contrast requirement.
pub struct Text<'a> {
    /// A text node, a pseudo-element, or a field that shows a value.
    pub node: NodeRef<'a>,
    /// The text's colour and the backdrop's, where styles alone decide them.
    pub plain: Option<(Color, Color)>,
}

impl Text<'_> {
    /// Whether only pixels can give the answer. Faded text may also be waiting to be scrolled to.
    pub fn needs_pixels(&self) -> bool {
        self.plain.is_none_or(|(text, backdrop)| self.node.opacity() < 1.0 && text.contrast(backdrop) < 7.0)
    }

    /// The boxes of its lines.
    pub fn lines(&self) -> Vec<Rect> {
        lines(self.node)
    }
}

/// What one style paints, worked out once for all nodes that share it.
#[derive(Clone, Copy)]
struct Paint {
    ink: Option<Color>,
    background: Color,
    /// A gradient, a picture or an inner shadow.
    patterned: bool,
    /// It changes the colours of all that it holds.
    filters: bool,
    /// Its glyphs have a shadow or an outline.
    haloed: bool,
    opacity: f64,
}

impl Paint {
    fn of(node: NodeRef<'_>) -> Self {
        let is_set = |property: &str| !matches!(node.style(property), "" | "none" | "normal" | "0px");
        let background = node.color("background-color");
        Self {
            ink: node.color("-webkit-text-fill-color"),
            background: background.unwrap_or(Color::TRANSPARENT),
            patterned: is_set("background-image")
                || is_set("backdrop-filter")
                || has_deep_inset(node.style("box-shadow"))
                || background.is_none(),
            filters: is_set("filter") && !node.style("filter").starts_with("drop-shadow") || is_set("mix-blend-mode"),
            haloed: is_set("text-shadow") || is_set("-webkit-text-stroke-width"),
            opacity: node.number("opacity").unwrap_or(1.0),
        }
    }
}

/// An inner shadow that reaches under the text, as opposed to one that draws a border.
fn has_deep_inset(shadows: &str) -> bool {
    shadows.split("rgb").filter(|shadow| shadow.contains("inset") && !shadow.starts_with("a(0, 0, 0, 0)")).any(
        |shadow| {
            shadow
                .split(' ')
                .filter_map(|part| part.strip_suffix("px")?.parse::<f64>().ok())
                .any(|length| length.abs() > 6.0)
        },
    )
}

struct Scene<'a> {
    paints: HashMap<u32, Paint>,
    /// Everything that paints a surface, by band.
    layers: HashMap<i64, Vec<NodeRef<'a>>>,
    /// Layers that stay on screen, so that any text can pass over them.
    fixed: Vec<NodeRef<'a>>,
    canvas: Color,
}

/// Every visible text that has a contrast requirement, in document order.
pub fn texts(snapshot: &Snapshot) -> Vec<Text<'_>> {
    let mut texts = all_texts(snapshot);
    // Text in the very colour of its backdrop is hidden on purpose.
    texts.retain(|text| text.plain.is_none_or(|(ink, backdrop)| ink.bytes() != backdrop.bytes()));
    texts
}

/// The same, with the texts that have the very colour of their backdrop.
pub fn all_texts(snapshot: &Snapshot) -> Vec<Text<'_>> {
    let scene = Scene::of(snapshot);
    let disabled = snapshot.elements().filter(|node| node.is_interactive() && node.is_disabled());
    let labels: HashSet<u32> =
        disabled.flat_map(|node| node.labels().chain(node.references("aria-labelledby"))).map(NodeRef::index).collect();
    let is_exempt = |node: NodeRef<'_>| {
        let is_inactive = |outer: NodeRef<'_>| {
            labels.contains(&outer.index()) || (outer.tag() == "fieldset" && outer.has_attr("disabled"))
        };
        node.self_and_ancestors().any(|outer| {
            is_inactive(outer)
                || (outer.has_attr("disabled") && outer.is_disabled())
                || outer.attr_is("aria-disabled", "true")
        }) || is_icon(node)
    };
    let readable = snapshot
        .nodes()
        .filter(|node| shows_words(*node) && node.is_shown() && !lines(*node).is_empty() && !is_exempt(*node));
    readable.map(|node| Text { node, plain: scene.plain_colors(node) }).collect()
}

/// A placeholder has a colour of its own, which a snapshot does not hold.
fn shows_placeholder(node: NodeRef<'_>) -> bool {
    node.is_field()
        && node.data().is_empty()
        && node.input_type() != "password"
        && node.attr("placeholder").is_some_and(|hint| hint.contains(char::is_alphanumeric))
}

fn shows_words(node: NodeRef<'_>) -> bool {
    let shows_data = match node.kind() {
        NodeKind::Element => {
            node.tag() == "textarea"
                || matches!(
                    node.input_type(),
                    "button" | "submit" | "reset" | "text" | "email" | "search" | "tel" | "url" | "number"
                )
        }
        _ => node.tag() != "::marker",
    };
    let is_list =
        || node.tag() == "select" && node.descendants().any(|option| option.data().contains(char::is_alphanumeric));
    // A stray letter in a long row of symbols does not make it words.
    let has_words = || {
        let marks = node.data().chars().filter(|mark| !mark.is_whitespace());
        marks.clone().filter(|mark| mark.is_alphanumeric()).count() * 10 > marks.count()
    };
    (shows_data && has_words()) || shows_placeholder(node) || is_list()
}

/// A ligature of an icon font, or one letter in a control that is named otherwise.
fn is_icon(node: NodeRef<'_>) -> bool {
    let family = node.style("font-family").split(',').next().unwrap_or_default().to_lowercase();
    let is_named_control = |outer: NodeRef<'_>| {
        (outer.is_interactive() || outer.role() == "img") && outer.attr("aria-label").is_some_and(|name| name.len() > 2)
    };
    let is_one_letter = node.data().trim().chars().count() == 1 && node.data().chars().any(char::is_alphabetic);
    ["icon", "material symbols", "awesome"].iter().any(|mark| family.contains(mark))
        || (is_one_letter && node.self_and_ancestors().take(4).any(is_named_control))
}

/// The part of each line that glyphs fill, as far as it shows.
fn lines(node: NodeRef<'_>) -> Vec<Rect> {
    let (visible, whole) = (node.visible_rect(), [node.rect().grown(-3.0)]);
    let boxes = if node.is_element() { &whole[..] } else { node.lines() };
    let bands = boxes.iter().map(|line| Rect::new(line.x, line.y + line.height * 0.15, line.width, line.height * 0.7));
    bands.map(|band| band.intersection(visible)).filter(|band| band.width > 1.0 && band.height > 1.0).collect()
}

/// Whether an inline element's box holds this line only because it spans the element's own two or more lines.
fn wraps_around(layer: NodeRef<'_>, line: Rect) -> bool {
    let is_words = |inner: NodeRef<'_>| inner.is_text() || (inner.is_inline() && !PICTURES.contains(&inner.tag()));
    if !layer.is_element() || !layer.self_and_descendants().all(is_words) {
        return false;
    }
    let own = || layer.descendants().flat_map(NodeRef::lines);
    let Some(first) = own().next().filter(|first| own().any(|other| other.y >= first.bottom() - 1.0)) else {
        return false;
    };
    let padding = (first.y - layer.rect().y).max(0.0);
    !own().any(|piece| Rect::new(piece.x, piece.y - padding, piece.width, piece.height + 2.0 * padding).overlaps(line))
}

fn bands(rect: Rect) -> std::ops::RangeInclusive<i64> {
    let band = |y: f64| (y.clamp(-1e4, 2e6) / BAND).floor() as i64;
    band(rect.y)..=band(rect.bottom())
}

impl<'a> Scene<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let scheme = snapshot.root().map_or("", |root| root.style("color-scheme"));
        // Which canvas a page that allows a dark scheme gets depends on the visitor, so pixels must tell.
        let canvas = if scheme.contains("dark") { Color::TRANSPARENT } else { Color::WHITE };
        let asks_for_dark = |meta: NodeRef<'_>| {
            meta.attr_is("name", "color-scheme") && meta.attr("content").is_some_and(|content| content.contains("dark"))
        };
        let canvas = if snapshot.elements().take(200).any(asks_for_dark) { Color::TRANSPARENT } else { canvas };
        let mut scene = Self { paints: HashMap::new(), layers: HashMap::new(), fixed: Vec::new(), canvas };
        for node in snapshot.nodes() {
            let Some(style) = node.style_id() else { continue };
            let paint = *scene.paints.entry(style).or_insert_with(|| Paint::of(node));
            let paints = !paint.background.is_transparent() || paint.patterned || PICTURES.contains(&node.tag());
            if node.is_text() || !paints || !node.is_shown() {
                continue;
            }
            if node.self_and_ancestors().any(|outer| outer.style("position") == "fixed") {
                scene.fixed.push(node);
            }
            bands(node.visible_rect()).for_each(|band| scene.layers.entry(band).or_default().push(node));
        }
        scene
    }

    fn paint(&self, node: NodeRef<'_>) -> Option<Paint> {
        self.paints.get(&node.style_id()?).copied()
    }

    /// Composites the text and its ancestors' backgrounds, unless something else is painted there.
    fn plain_colors(&self, text: NodeRef<'a>) -> Option<(Color, Color)> {
        let own = self.paint(text).filter(|paint| !paint.haloed && !shows_placeholder(text))?;
        let lines = lines(text);
        let (mut ink, mut backdrop) = (own.ink?, Color::TRANSPARENT);
        // The nearest ancestor that hides all that is under it, and the nearest that scrolls.
        let (mut floor, mut scroller) = (None, None);
        for outer in text.self_and_ancestors().filter(|outer| !outer.is_text()) {
            let Some(paint) = self.paint(outer) else { continue };
            if matches!(outer.style("overflow-y"), "auto" | "scroll")
                || (outer.is_document_root() && !outer.in_main_frame())
            {
                scroller = scroller.or(Some(outer));
            }
            let is_canvas = matches!(outer.tag(), "html" | "body");
            let covers =
                is_canvas || scroller.is_some() || lines.iter().all(|line| outer.rect().grown(1.0).contains(*line));
            let shows = !backdrop.is_opaque() && (covers || lines.iter().any(|line| line.overlaps(outer.rect())));
            let is_uneven = paint.patterned || (!covers && !paint.background.is_transparent());
            if paint.filters || outer.tag() == "svg" || (shows && is_uneven) {
                return None;
            }
            let background = if covers { paint.background } else { Color::TRANSPARENT };
            ink = ink.over(background).faded(paint.opacity);
            backdrop = backdrop.over(background).faded(paint.opacity);
            floor = if backdrop.is_opaque() { floor.or(Some(outer).filter(|_| !is_canvas)) } else { None };
        }
        let (ink, backdrop) = (ink.over(self.canvas), backdrop.over(self.canvas));
        let is_gradient_text = own.ink?.is_transparent()
            && text.ancestors().take(3).any(|outer| self.paint(outer).is_some_and(|paint| paint.patterned));
        (backdrop.is_opaque() && !is_gradient_text && !self.is_overlapped(text, &lines, floor, scroller))
            .then_some((ink, backdrop))
    }

    /// Whether something other than the text's ancestors is painted where it is.
    fn is_overlapped(
        &self,
        text: NodeRef<'a>,
        lines: &[Rect],
        floor: Option<NodeRef<'a>>,
        scroller: Option<NodeRef<'a>>,
    ) -> bool {
        let is_above = |layer: NodeRef<'_>| layer.paint_order() > text.paint_order();
        let matters = |layer: NodeRef<'a>| {
            let under_floor =
                floor.is_some_and(|floor| (layer.paint_order(), layer.index()) < (floor.paint_order(), floor.index()));
            let scrolls_clear = is_above(layer) && layer.pinned_ancestor().is_some_and(|bar| !bar.contains(text));
            let scrolled_away =
                scroller.is_some_and(|area| !area.contains(layer) && !area.rect().overlaps(text.rect()));
            !layer.contains(text) && !under_floor && !scrolls_clear && !scrolled_away
        };
        let touches = |layer: NodeRef<'_>, line: &Rect| {
            line.grown(-1.0).overlaps(layer.visible_rect()) && !wraps_around(layer, line.grown(-1.0))
        };
        let lies_behind_the_page = |layer: NodeRef<'_>| {
            !is_above(layer)
                && text.pinned_ancestor().is_none()
                && layer.rect().x < text.rect().right()
                && text.rect().x < layer.rect().right()
        };
        self.fixed.iter().any(|layer| lies_behind_the_page(*layer) && matters(*layer))
            || lines.iter().any(|line| {
                let mut nearby = bands(*line).filter_map(|band| self.layers.get(&band)).flatten();
                nearby.any(|layer| touches(*layer, line) && matters(*layer))
            })
    }
}
