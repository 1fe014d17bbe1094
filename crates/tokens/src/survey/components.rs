//! The large parts that give a page its look: bars, a hero, cards and the main heading.

use sitegauge_core::NodeRef;
use sitegauge_scoring::Color;
use sitegauge_scoring::tokens::families;

use super::{Scene, paint};
use crate::Component;
use crate::tally::Tally;

pub(super) fn find(scene: &Scene<'_>) -> Vec<(&'static str, Component)> {
    let screen = scene.snapshot.viewport();
    let boxes =
        || scene.nodes.iter().copied().filter(|node| node.is_element() && !matches!(node.tag(), "html" | "body"));
    let has_links =
        |node: &NodeRef<'_>| node.descendants().filter(|inner| inner.is_shown()).filter(is_pointer).count() > 2;
    let painted_first = |node: &NodeRef<'_>| !paint::is_filled(*node);
    let top_bars = boxes().filter(|node| {
        let rect = node.rect();
        rect.y < 40.0 && rect.width > screen.width * 0.7 && (24.0..160.0).contains(&rect.height)
    });
    let side_bars = boxes().filter(|node| {
        let rect = node.rect();
        rect.x < 40.0 && rect.y < 160.0 && (150.0..420.0).contains(&rect.width) && rect.height > screen.height * 0.6
    });
    let heading = boxes()
        .filter(|node| node.heading_level().is_some() && !node.shown_text().is_empty())
        .min_by_key(|node| (node.rect().y > screen.height, -node.number("font-size").unwrap_or_default() as i64));
    let hero = heading.into_iter().flat_map(NodeRef::ancestors).find(|outer| {
        let rect = outer.rect();
        let differs = scene.backdrops.behind(*outer).is_none_or(|fill| fill.delta_e76(scene.backdrops.canvas) > 10.0);
        rect.width > screen.width * 0.9 && (200.0..screen.height * 1.3).contains(&rect.height) && differs
    });
    let parts = [
        ("top_bar", top_bars.filter(has_links).min_by_key(painted_first)),
        ("side_bar", side_bars.filter(has_links).min_by_key(painted_first)),
        ("hero", hero),
        ("heading", heading),
        ("card", card(scene, boxes())),
    ];
    parts.into_iter().filter_map(|(name, node)| Some((name, scene.look(node?)))).collect()
}

fn is_pointer(node: &NodeRef<'_>) -> bool {
    node.style("cursor") == "pointer"
}

/// One of the most common kind of raised or outlined box.
fn card<'a>(scene: &Scene<'_>, boxes: impl Iterator<Item = NodeRef<'a>>) -> Option<NodeRef<'a>> {
    let kind =
        |node: NodeRef<'a>| ["background-color", "border-top-left-radius", "box-shadow"].map(|name| node.style(name));
    let cards = boxes.filter(|node| !matches!(node.tag(), "pre" | "textarea")).filter(|node| {
        let (rect, is_raised) = (node.rect(), node.style("box-shadow") != "none");
        let has_edge = is_raised || paint::radius(*node) > 0.0 || node.number("border-top-width") > Some(0.0);
        let is_card_sized =
            (160.0..scene.snapshot.viewport().width * 0.85).contains(&rect.width) && rect.height >= 64.0;
        is_card_sized && has_edge && (is_raised || paint::fill(*node).is_some_and(|fill| !fill.is_transparent()))
    });
    let cards: Vec<_> = cards.collect();
    let common = cards.iter().map(|node| (kind(*node), 1.0)).collect::<Tally<_>>().winner()?;
    // A few boxes in a long text are notes, not the page's layout.
    let area: f64 = cards.iter().filter(|node| kind(**node) == common).map(|node| node.rect().area()).sum();
    cards.into_iter().find(|node| kind(*node) == common && area > scene.snapshot.content().area() * 0.04)
}

impl Scene<'_> {
    /// A box's look, with the type of its longest text.
    pub(super) fn look(&self, node: NodeRef<'_>) -> Component {
        let texts = node.descendants().take(400).filter(|inner| inner.is_text() && inner.is_shown());
        let text = texts.min_by_key(|text| std::cmp::Reverse(text.data().trim().len())).unwrap_or(node);
        let backdrop = self.backdrops.behind(node);
        // A picture is often dimmed by a gradient, which is the best hint at its tone.
        let tint = Some(paint::gradient(node.style("background-image"))).filter(|tint| tint.alpha > 0.5);
        let ink = text.color("color").unwrap_or(Color::BLACK);
        let background = backdrop.or(tint.map(|tint| tint.over(Color::rgb(128, 128, 128))));
        Component {
            background: background.map(Color::hex),
            color: ink.over(background.unwrap_or(Color::rgb(128, 128, 128))).hex(),
            border: self.border(node).map(Color::hex),
            radius: paint::radius(node),
            shadow: paint::shadow(node.style("box-shadow")),
            font: families(text.style("font-family")),
            font_size: text.number("font-size").unwrap_or(16.0),
            font_weight: text.number("font-weight").unwrap_or(400.0) as u32,
            uppercase: text.style("text-transform") == "uppercase",
            centered: text.style("text-align").ends_with("center"),
            width: node.rect().width.round(),
            height: node.rect().height.round(),
        }
    }
}
