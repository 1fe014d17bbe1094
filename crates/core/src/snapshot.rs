//! A page frozen at one moment: its flat tree through shadow roots and frames, with layout and computed styles.

mod naming;
mod node;
mod selector;
mod visibility;

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::node::NodeRef;
use crate::{Point, Rect};

/// The computed styles that every rendered snapshot has: those that decide what shows and what looks clickable.
pub const BASE_STYLES: [&str; 10] = [
    "display",
    "visibility",
    "opacity",
    "position",
    "overflow-x",
    "overflow-y",
    "clip",
    "clip-path",
    "content-visibility",
    "cursor",
];

/// A page frozen at one moment. Read it through [`Snapshot::nodes`] and [`NodeRef`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    frames: Vec<Frame>,
    /// In document order, so a node's descendants follow it directly.
    nodes: Vec<Node>,
    properties: Vec<String>,
    /// The distinct rows of computed values, in the order of `properties`.
    styles: Vec<Vec<String>>,
    #[serde(skip)]
    structure: OnceLock<Structure>,
    #[serde(skip)]
    places: OnceLock<selector::Places>,
    #[serde(skip)]
    visibility: OnceLock<Vec<visibility::Visibility>>,
}

/// The main document, or that of a frame.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The engine's name for it.
    pub id: String,
    /// Its document's address.
    pub url: Option<Url>,
    /// What relative addresses resolve against.
    pub base: Option<Url>,
    /// Its document's title.
    pub title: String,
    /// The media type, such as `text/html`.
    pub content_type: String,
    /// The layout viewport in page coordinates. A phone lays out a page without a viewport tag 980 px wide.
    pub viewport: Rect,
    /// All that can be scrolled to, in page coordinates.
    pub content: Rect,
}

/// What kind of node it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeKind {
    /// A tag with its attributes.
    #[default]
    Element,
    /// A run of text.
    Text,
    /// `::before`, `::after`, `::marker` and the like.
    Pseudo,
}

/// One node, as an engine records it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Node {
    /// Whether it is an element or text.
    pub kind: NodeKind,
    /// The parent in the flat tree. A frame's root element is a child of its `iframe`.
    pub parent: Option<u32>,
    /// The tag in lower case (SVG tags keep their case), or `::before`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tag: String,
    /// A text node's data, a pseudo-element's content or a field's value.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// Names and values, in the order written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<(String, String)>,
    /// An index into the snapshot's frames.
    pub frame: u32,
    /// The engine's number for the node.
    pub key: i64,
    /// It has a mouse listener of its own, or is a link or a field.
    pub listens: bool,
    /// None if it is not rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    /// Where it stands in the DOM, which selectors follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<DomPlace>,
}

impl Node {
    /// An element inside the node at index `parent`.
    pub fn element(parent: Option<u32>, tag: impl Into<String>, attributes: Vec<(String, String)>) -> Self {
        Self { parent, tag: tag.into(), attributes, ..Self::default() }
    }

    /// Text inside the node at index `parent`.
    pub fn text(parent: Option<u32>, text: impl Into<String>) -> Self {
        Self { kind: NodeKind::Text, parent, text: text.into(), ..Self::default() }
    }
}

/// A node's box.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Layout {
    /// The border box after transforms, in page coordinates.
    pub rect: Rect,
    /// What [`Snapshot::add_style`] returned.
    pub style: u32,
    /// Layers with a higher number are painted later.
    pub paint_order: u32,
    /// For text, the box of each line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Rect>,
}

/// Where an element stands in the DOM, on pages where shadow roots make that differ from the flat tree.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DomPlace {
    /// The DOM parent or, for the child of a shadow root, the host.
    pub parent: u32,
    /// It lies in a shadow root.
    pub in_shadow_root: bool,
    /// Its place among siblings with its tag, from 1; 0 when it is the only one.
    pub nth_of_type: u32,
}

/// Names a node to the page that it came from, for as long as that document lives.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    /// The engine's id of its frame.
    pub frame: String,
    /// The engine's id of the node.
    pub key: i64,
}

#[derive(Debug)]
struct Structure {
    /// For each node, the index after its last descendant.
    ends: Vec<u32>,
    columns: HashMap<String, usize>,
    by_key: HashMap<(u32, i64), u32>,
}

impl Snapshot {
    /// An empty snapshot that will hold these computed styles; none for an engine that does not render.
    pub fn new(properties: Vec<String>) -> Self {
        Self { properties, ..Self::default() }
    }

    /// Adds a document, the main one first, and returns its index.
    pub fn add_frame(&mut self, frame: Frame) -> u32 {
        self.frames.push(frame);
        self.frames.len() as u32 - 1
    }

    /// Adds a row of computed values, in the order of the snapshot's properties, and returns its index.
    pub fn add_style(&mut self, values: Vec<String>) -> u32 {
        self.styles.push(values);
        self.styles.len() as u32 - 1
    }

    /// Adds the next node in document order and returns its index.
    pub fn add_node(&mut self, node: Node) -> u32 {
        (self.structure, self.places, self.visibility) = Default::default();
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Whether every index in it points where it should, which a file from disk need not.
    #[doc(hidden)]
    pub fn is_consistent(&self) -> bool {
        self.nodes.iter().enumerate().all(|(index, node)| {
            let mut parents = node.parent.into_iter().chain(node.place.map(|place| place.parent));
            parents.all(|parent| (parent as usize) < index) && (node.frame as usize) < self.frames.len()
        })
    }

    /// How many ancestors the deepest node has.
    #[doc(hidden)]
    pub fn depth(&self) -> usize {
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(node.parent.and_then(|parent| depths.get(parent as usize)).map_or(0, |depth| depth + 1));
        }
        depths.into_iter().max().unwrap_or_default()
    }

    /// Whether it has boxes and styles, which markup alone has not.
    pub fn has_layout(&self) -> bool {
        !self.properties.is_empty()
    }

    /// The names of the computed styles that it holds.
    pub fn properties(&self) -> &[String] {
        &self.properties
    }

    /// The main frame first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The main frame's address.
    pub fn url(&self) -> Option<&Url> {
        self.frames.first()?.url.as_ref()
    }

    /// The main frame's title.
    pub fn title(&self) -> &str {
        self.frames.first().map_or("", |frame| &frame.title)
    }

    /// The main frame's layout viewport, in page coordinates.
    pub fn viewport(&self) -> Rect {
        self.frames.first().map(|frame| frame.viewport).unwrap_or_default()
    }

    /// All of the main frame that can be scrolled to.
    pub fn content(&self) -> Rect {
        self.frames.first().map(|frame| frame.content).unwrap_or_default()
    }

    /// How far the page was scrolled.
    pub fn scroll(&self) -> Point {
        Point { x: self.viewport().x, y: self.viewport().y }
    }

    /// The node with this [`NodeRef::index`].
    pub fn node(&self, index: u32) -> Option<NodeRef<'_>> {
        self.nodes.get(index as usize).map(|node| NodeRef { snapshot: self, node, index })
    }

    /// The node that the engine knows by this handle.
    pub fn node_of(&self, handle: &Handle) -> Option<NodeRef<'_>> {
        let frame = self.frames.iter().position(|frame| frame.id == handle.frame)?;
        self.node(*self.structure().by_key.get(&(frame as u32, handle.key))?)
    }

    /// Elements, text and pseudo-elements in document order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeRef<'_>> + Clone {
        self.range(0, self.nodes.len() as u32)
    }

    /// All elements of all frames, in order.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = NodeRef<'_>> + Clone {
        self.nodes().filter(|node| node.is_element())
    }

    /// The main document's root element.
    pub fn root(&self) -> Option<NodeRef<'_>> {
        self.node(0)
    }

    /// The main frame's `body`.
    pub fn body(&self) -> Option<NodeRef<'_>> {
        self.root()?.children().find(|child| matches!(child.tag(), "body" | "frameset"))
    }

    /// Ids and `a` names of the main document: what a fragment can point at.
    #[doc(hidden)]
    pub fn anchors(&self) -> impl Iterator<Item = (&str, NodeRef<'_>)> {
        self.elements().filter(|node| node.scope().is_none()).flat_map(|node| {
            let name = node.attr("name").filter(|_| node.tag() == "a");
            node.attr("id").into_iter().chain(name).map(move |anchor| (anchor, node))
        })
    }

    fn range(&self, from: u32, to: u32) -> impl DoubleEndedIterator<Item = NodeRef<'_>> + Clone {
        (from..to).filter_map(|index| self.node(index))
    }

    fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| {
            let mut ends: Vec<u32> = (1..=self.nodes.len() as u32).collect();
            for (index, node) in self.nodes.iter().enumerate().rev() {
                if let Some(parent) = node.parent.map(|parent| parent as usize).filter(|parent| *parent < index) {
                    ends[parent] = ends[parent].max(ends[index]);
                }
            }
            let by_key = self.nodes.iter().zip(0..).map(|(node, index)| ((node.frame, node.key), index)).collect();
            Structure { ends, columns: self.properties.iter().cloned().zip(0..).collect(), by_key }
        })
    }
}
