//! One side of a comparison: which of a view's nodes count, and what each puts on the screen.

use sitegauge_core::snapshot::NodeKind;
use sitegauge_core::text::collapse;
use sitegauge_core::{NodeRef, Rect};
use sitegauge_scoring::Color;

use crate::capture::View;
use crate::values::{BORDERS, file_name};

const PICTURE_TAGS: [&str; 7] = ["img", "svg", "canvas", "video", "audio", "object", "embed"];
const UNSEEN_TAGS: [&str; 6] = ["head", "script", "style", "template", "noscript", "::marker"];

/// What a node shows by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Text,
    /// Generated text, which is most often an icon.
    Glyph,
    Picture,
    Field,
    /// A background, a border or a shadow.
    Box,
}

#[derive(Default, Clone)]
struct Facts {
    counts: bool,
    /// What the node is, shown or not.
    leaf: Option<Ink>,
    ink: Option<Ink>,
    /// For the first of adjacent text nodes, the text and the box of them all.
    text: String,
    rect: Rect,
    has_ink_inside: bool,
}

pub struct Side<'a> {
    pub view: &'a View,
    pub root: NodeRef<'a>,
    pub masked: Vec<NodeRef<'a>>,
    facts: Vec<Facts>,
}

impl<'a> Side<'a> {
    /// The view under its own scope and masks.
    pub fn of(view: &'a View) -> Option<Self> {
        Self::new(view, view.scope, &view.left_out())
    }

    pub fn new(view: &'a View, scope: Option<u32>, masked: &[u32]) -> Option<Self> {
        let root = view.snapshot.node(scope.unwrap_or(0))?;
        let mut facts = vec![Facts::default(); view.snapshot.nodes().count()];
        let mut run: Option<NodeRef<'_>> = None;
        for node in root.self_and_descendants() {
            let parent = node.parent().map(|parent| &facts[parent.index() as usize]);
            let inside = node == root || parent.is_some_and(|parent| parent.counts && parent.leaf.is_none());
            run = run.filter(|first| node.is_text() && first.parent() == node.parent());
            if !inside || UNSEEN_TAGS.contains(&node.tag()) || masked.contains(&node.index()) {
                continue;
            }
            if let Some(first) = run.map(|first| &mut facts[first.index() as usize]) {
                first.text.push_str(node.data());
                first.rect = if node.rect().is_empty() { first.rect } else { first.rect.union(node.rect()) };
            } else if !node.is_text() || !node.data().trim().is_empty() {
                let leaf = leaf(node);
                let ink = leaf.or_else(|| is_painted(node).then_some(Ink::Box)).filter(|_| node.is_shown());
                let (text, rect) = (node.data().into(), node.rect());
                facts[node.index() as usize] = Facts { counts: true, leaf, ink, text, rect, has_ink_inside: false };
                run = node.is_text().then_some(node);
            }
        }
        for node in root.self_and_descendants().rev() {
            let own = &mut facts[node.index() as usize];
            own.text = collapse(&own.text);
            own.has_ink_inside = own.has_ink_inside || own.ink.is_some();
            if let Some(parent) = node.parent().filter(|_| own.has_ink_inside) {
                facts[parent.index() as usize].has_ink_inside = true;
            }
        }
        Some(Self { view, root, masked: masked.iter().filter_map(|index| view.snapshot.node(*index)).collect(), facts })
    }

    /// One more than the highest index of a node.
    pub fn size(&self) -> usize {
        self.facts.len()
    }

    /// The nodes that count, in document order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeRef<'a>> {
        self.root.self_and_descendants().filter(|node| self.counts(*node))
    }

    pub fn counts(&self, node: NodeRef<'_>) -> bool {
        self.facts(node).counts
    }

    pub fn leaf(&self, node: NodeRef<'_>) -> Option<Ink> {
        self.facts(node).leaf
    }

    pub fn ink(&self, node: NodeRef<'_>) -> Option<Ink> {
        self.facts(node).ink
    }

    /// Whether it or anything in it is on the screen.
    pub fn shows(&self, node: NodeRef<'_>) -> bool {
        self.facts(node).has_ink_inside
    }

    pub fn rect(&self, node: NodeRef<'_>) -> Rect {
        self.facts(node).rect
    }

    /// The words of a run of text, a glyph or a field.
    pub fn text(&self, node: NodeRef<'a>) -> &str {
        match self.facts(node).text.as_str() {
            "" => node.attr("placeholder").unwrap_or_default(),
            text => text,
        }
    }

    /// What a leaf shows, whatever markup shows it.
    pub fn key(&self, node: NodeRef<'a>) -> String {
        match (self.leaf(node), node.tag()) {
            (Some(Ink::Picture), "svg") => format!("\0svg {}", outline(node).chars().take(80).collect::<String>()),
            (Some(Ink::Picture), tag) => format!("\0{tag} {}", file_name(node.attr("src").unwrap_or_default())),
            (Some(Ink::Field), _) => format!("\0{} {}", node.role(), self.text(node)),
            _ => self.text(node).to_lowercase(),
        }
    }

    /// A computed style, before layout where that is known.
    pub fn style(&self, node: NodeRef<'a>, property: &str) -> &'a str {
        self.view.unresolved(node, property).unwrap_or_else(|| node.style(property))
    }

    fn facts(&self, node: NodeRef<'_>) -> &Facts {
        &self.facts[node.index() as usize]
    }
}

fn leaf(node: NodeRef<'_>) -> Option<Ink> {
    match node.kind() {
        NodeKind::Text => Some(Ink::Text),
        NodeKind::Pseudo => (!node.data().trim().is_empty()).then_some(Ink::Glyph),
        _ if PICTURE_TAGS.contains(&node.tag()) => Some(Ink::Picture),
        _ => matches!(node.tag(), "input" | "select" | "textarea" | "progress" | "meter").then_some(Ink::Field),
    }
}

/// The page's own background is no box: it has no edges to be in the wrong place.
fn is_painted(node: NodeRef<'_>) -> bool {
    let is_page = node.is_document_root() || node.tag() == "body";
    node.has_box() && !is_page && (has_trim(node) || !is_clear(node.style("background-color")))
}

/// Whether it paints more than a plain background.
pub fn has_trim(node: NodeRef<'_>) -> bool {
    let has_border = BORDERS.iter().any(|edge| node.style(edge.width) != "0px" && !is_clear(node.style(edge.color)));
    has_border || node.style("background-image") != "none" || node.style("box-shadow") != "none"
}

fn is_clear(color: &str) -> bool {
    color.starts_with("rgba(") && color.ends_with(", 0)") || color.ends_with("/ 0)")
}

/// The shapes of a vector picture.
pub fn outline(svg: NodeRef<'_>) -> String {
    let shapes = svg.descendants().filter_map(|part| part.attr("d").or(part.attr("points")));
    shapes.flat_map(str::chars).filter(|letter| !letter.is_whitespace() && *letter != ',').collect()
}

/// The colour that shows in a node: its own background over those of its ancestors.
pub fn background(node: NodeRef<'_>) -> Color {
    let mut color = Color::TRANSPARENT;
    for layer in node.self_and_ancestors().filter(|node| !node.is_text()) {
        let own = layer.style("background-color");
        if !is_clear(own) {
            color = color.over(Color::parse(own).unwrap_or(Color::TRANSPARENT));
        }
        if color.is_opaque() {
            break;
        }
    }
    color.over(Color::WHITE)
}
