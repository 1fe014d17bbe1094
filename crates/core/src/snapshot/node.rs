//! Reading one node: its relatives, attributes, styles and box.

use sitegauge_scoring::Color;
use url::Url;

use super::{Frame, Handle, Layout, Node, NodeKind, Snapshot};
use crate::Rect;

/// A node of a [`Snapshot`].
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) node: &'a Node,
    pub(super) index: u32,
}

impl PartialEq for NodeRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.node, other.node)
    }
}

impl std::fmt::Debug for NodeRef<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.selector())
    }
}

impl<'a> NodeRef<'a> {
    /// The snapshot that it is part of.
    pub fn snapshot(self) -> &'a Snapshot {
        self.snapshot
    }

    /// Its place in document order.
    pub fn index(self) -> u32 {
        self.index
    }

    /// Whether it is an element or text.
    pub fn kind(self) -> NodeKind {
        self.node.kind
    }

    /// Whether it is an element.
    pub fn is_element(self) -> bool {
        self.node.kind == NodeKind::Element
    }

    /// Whether it is a run of text.
    pub fn is_text(self) -> bool {
        self.node.kind == NodeKind::Text
    }

    /// The tag, `::before` for a pseudo-element, or nothing for text.
    pub fn tag(self) -> &'a str {
        &self.node.tag
    }

    /// A text node's data, a pseudo-element's content or a field's value.
    pub fn data(self) -> &'a str {
        &self.node.text
    }

    /// Whether it has a mouse listener of its own, or is a link or a field.
    pub fn listens(self) -> bool {
        self.node.listens
    }

    /// The frame that it lies in.
    pub fn frame(self) -> Option<&'a Frame> {
        self.snapshot.frames.get(self.node.frame as usize)
    }

    /// Whether it lies outside every `iframe`.
    pub fn in_main_frame(self) -> bool {
        self.node.frame == 0
    }

    /// Whether it is the root element of the page or of a frame.
    pub fn is_document_root(self) -> bool {
        self.parent().is_none_or(|parent| parent.node.frame != self.node.frame)
    }

    /// Names it to the page that the snapshot was taken of.
    pub fn handle(self) -> Handle {
        Handle { frame: self.frame().map(|frame| frame.id.clone()).unwrap_or_default(), key: self.node.key }
    }

    /// Names and values, in the order written.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.node.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// An attribute's value.
    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.node.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str())
    }

    /// Whether it has the attribute, with any value.
    pub fn has_attr(self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    /// Whether the attribute has this value, ignoring ASCII case and surrounding space.
    pub fn attr_is(self, name: &str, value: &str) -> bool {
        self.attr(name).is_some_and(|found| found.trim().eq_ignore_ascii_case(value))
    }

    /// The words of its `class`.
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attr("class").unwrap_or_default().split_ascii_whitespace()
    }

    /// An attribute as an absolute address.
    pub fn url_attr(self, name: &str) -> Option<Url> {
        let base = self.frame().and_then(|frame| frame.base.as_ref().or(frame.url.as_ref()));
        Url::options().base_url(base).parse(self.attr(name)?).ok()
    }

    /// Whether it is an `a` or an `area` with an `href`.
    pub fn is_link(self) -> bool {
        matches!(self.tag(), "a" | "area") && self.has_attr("href")
    }

    /// Where a link leads.
    pub fn href(self) -> Option<Url> {
        self.is_link().then(|| self.url_attr("href")).flatten()
    }

    /// The parent in the flat tree; for a frame's root element, its `iframe`.
    pub fn parent(self) -> Option<Self> {
        self.snapshot.node(self.node.parent?)
    }

    /// The node itself if it is an element, otherwise the element that holds it.
    pub fn element(self) -> Self {
        self.self_and_ancestors().find(|node| node.is_element()).unwrap_or(self)
    }

    /// Itself, then outwards.
    pub fn self_and_ancestors(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// Nearest first, up through shadow hosts and frames.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        self.self_and_ancestors().skip(1)
    }

    /// Child elements, text and pseudo-elements.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let inside = move |index: u32| self.snapshot.node(index).filter(|_| index < self.end());
        std::iter::successors(inside(self.index + 1), move |child| inside(child.end()))
    }

    /// Itself, then all inside it, in order.
    pub fn self_and_descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.snapshot.range(self.index, self.end())
    }

    /// All inside it, in order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.snapshot.range(self.index + 1, self.end())
    }

    /// Whether `other` is this node or lies inside it.
    pub fn contains(self, other: Self) -> bool {
        (self.index..self.end()).contains(&other.index)
    }

    /// Whether it has a box. `display: none` and `display: contents` give none.
    pub fn has_box(self) -> bool {
        self.node.layout.is_some()
    }

    /// The border box in page coordinates; empty without a box.
    pub fn rect(self) -> Rect {
        self.layout().map(|layout| layout.rect).unwrap_or_default()
    }

    /// For text, the box of each line.
    pub fn lines(self) -> &'a [Rect] {
        self.layout().map_or(&[], |layout| &layout.lines)
    }

    /// Layers with a higher number are painted later.
    #[doc(hidden)]
    pub fn paint_order(self) -> u32 {
        self.layout().map_or(0, |layout| layout.paint_order)
    }

    /// A computed style; empty without a box. Text has the styles of its element.
    ///
    /// The property must be one that the snapshot was asked for.
    pub fn style(self, property: &str) -> &'a str {
        let Some(layout) = self.layout() else { return "" };
        let column = self.snapshot.structure().columns.get(property);
        debug_assert!(column.is_some(), "the snapshot was not asked for {property}");
        let row = self.snapshot.styles.get(layout.style as usize);
        row.zip(column).and_then(|(row, column)| row.get(*column)).map_or("", String::as_str)
    }

    /// A computed style that is a number or a length in pixels.
    pub fn number(self, property: &str) -> Option<f64> {
        self.style(property).trim_end_matches("px").parse().ok()
    }

    /// A computed style that is a colour.
    pub fn color(self, property: &str) -> Option<Color> {
        Color::parse(self.style(property))
    }

    /// Nodes with the same number have the same computed styles, which makes it a key for caches.
    #[doc(hidden)]
    pub fn style_id(self) -> Option<u32> {
        self.layout().map(|layout| layout.style)
    }

    fn layout(self) -> Option<&'a Layout> {
        self.node.layout.as_ref()
    }

    pub(super) fn end(self) -> u32 {
        self.snapshot.structure().ends.get(self.index as usize).copied().unwrap_or(self.index + 1)
    }
}
