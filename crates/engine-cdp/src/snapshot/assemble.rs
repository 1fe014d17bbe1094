//! Turns the browser's column-wise documents into one tree in page coordinates.

use std::collections::HashMap;

use sitegauge_core::snapshot::{DomPlace, Frame, Layout, Node, NodeKind};
use sitegauge_core::{Point, Rect, Snapshot, libraries};

use super::reply::{Captured, Document, FlatDom, Text};
use super::{Metrics, Piece};

const ELEMENT: u8 = 1;
const TEXT: u8 = 3;
/// Inline pictures can make one attribute megabytes long.
const LONGEST_DATA_URL: usize = 200;

struct Assembler<'a> {
    pieces: &'a HashMap<usize, Piece>,
    metrics: &'a Metrics,
    snapshot: Snapshot,
    /// Style rows already stored, by piece and the browser's string indices.
    styles: HashMap<(usize, &'a [Text]), u32>,
    places: HashMap<usize, HashMap<i64, (i64, DomPlace)>>,
}

pub(super) fn assemble(pieces: &HashMap<usize, Piece>, properties: Vec<String>, metrics: &Metrics) -> Snapshot {
    let places = pieces.iter().filter_map(|(index, piece)| Some((*index, dom_places(piece.dom.as_ref()?)))).collect();
    let mut assembler =
        Assembler { pieces, metrics, snapshot: Snapshot::new(properties), styles: HashMap::new(), places };
    assembler.add_document(0, 0, None);
    assembler.snapshot
}

fn rect([x, y, width, height]: [f64; 4]) -> Rect {
    Rect::new(x, y, width, height)
}

impl<'a> Assembler<'a> {
    /// Adds a document, under the `iframe` with this index and box if it has one.
    fn add_document(&mut self, piece: usize, document: usize, owner: Option<(u32, Rect)>) -> Option<()> {
        let captured = &self.pieces.get(&piece)?.captured;
        let document = captured.documents.get(document)?;
        let (frame, offset) = self.frame(captured, document, owner.map(|owner| owner.1));
        let frame = self.snapshot.add_frame(frame);
        let mut layouts = self.layouts(piece, captured, document, offset);
        let nodes = &document.nodes;
        let (clickable, subdocuments) = (nodes.is_clickable.by_node(), nodes.content_document_index.by_node());
        let mut values = nodes.input_value.by_node();
        values.extend(nodes.text_value.by_node());
        // Where each of the browser's nodes went. The document node stands for its owner.
        let mut added: Vec<Option<u32>> = Vec::with_capacity(nodes.node_type.len());
        let mut by_key: HashMap<i64, u32> = HashMap::new();
        for (at, &node_type) in nodes.node_type.iter().enumerate() {
            added.push(None);
            let parent_at = usize::try_from(*nodes.parent_index.get(at)?).ok();
            let parent = parent_at.and_then(|parent| *added.get(parent)?);
            let is_root = parent_at == Some(0) && node_type == ELEMENT;
            let (layout, generated) = layouts.get_mut(at).and_then(Option::take).unzip();
            let mut node = match node_type {
                _ if parent.is_none() && !is_root => continue,
                ELEMENT => element(captured, captured.text(*nodes.node_name.get(at)?), nodes.attributes.get(at)?),
                TEXT => Node::text(None, captured.text(*nodes.node_value.get(at)?)),
                _ => continue,
            };
            let in_code = || {
                parent
                    .and_then(|parent| self.snapshot.node(parent))
                    .is_some_and(|parent| matches!(parent.tag(), "script" | "style"))
            };
            if node_type == TEXT && layout.is_none() && (node.text.trim().is_empty() || in_code()) {
                continue;
            }
            let is_password =
                node.attributes.iter().any(|(name, value)| name == "type" && value.eq_ignore_ascii_case("password"));
            match values.get(&at) {
                Some(value) if !is_password => node.text = captured.text(*value).into(),
                _ if node.kind == NodeKind::Pseudo => node.text = generated.unwrap_or_default(),
                _ => {}
            }
            node.parent = if is_root { owner.map(|owner| owner.0) } else { parent };
            node.frame = frame;
            node.key = *nodes.backend_node_id.get(at)?;
            node.listens = clickable.contains_key(&at);
            let place = self.places.get(&piece).and_then(|places| places.get(&node.key));
            node.place = place.and_then(|&(parent, mut place)| {
                place.parent = *by_key.get(&parent)?;
                Some(place)
            });
            let (key, bounds) = (node.key, layout.as_ref().map(|layout| layout.rect).unwrap_or_default());
            let may_own_frame = matches!(node.tag.as_str(), "iframe" | "frame" | "object" | "embed");
            node.layout = layout;
            // The driver has hidden it. Its content is left out too, since even hidden links are followed.
            let is_dev_tool = node.layout.is_none() && libraries::is_dev_tool(&node.tag, &node.attributes);
            let index = self.snapshot.add_node(node);
            if is_dev_tool {
                continue;
            }
            added[at] = Some(index);
            if self.places.contains_key(&piece) {
                by_key.insert(key, index);
            }
            if let Some(subdocument) = subdocuments.get(&at) {
                self.add_document(piece, *subdocument as usize, Some((index, bounds)));
            } else if may_own_frame
                && let Some((other, _)) = self.pieces.iter().find(|other| other.1.owner == Some((piece, key)))
            {
                self.add_document(*other, 0, Some((index, bounds)));
            }
        }
        Some(())
    }

    /// The frame's record, and what to add to its coordinates to get the page's.
    fn frame(&self, captured: &Captured, document: &Document, owner: Option<Rect>) -> (Frame, Point) {
        let mut frame = Frame::default();
        frame.id = captured.text(document.frame_id).into();
        frame.url = captured.text(document.url).parse().ok();
        frame.base = captured.text(document.base).parse().ok();
        frame.title = captured.text(document.title).into();
        let (scroll_x, scroll_y) = (document.scroll_offset_x, document.scroll_offset_y);
        let Some(owner) = owner else {
            let Metrics { width, height, scroll_width, right_to_left, .. } = *self.metrics;
            frame.content_type = self.metrics.content_type.clone();
            frame.viewport = Rect::new(scroll_x, scroll_y, width, height);
            let left = if right_to_left { width - scroll_width } else { 0.0 };
            frame.content = Rect::new(left, 0.0, scroll_width, document.content_height.max(height));
            return (frame, Point::default());
        };
        // The document's own box is the frame's inside; the rest of the owner is border and padding.
        let inside = document.layout.bounds.first().map_or(owner, |bounds| rect(*bounds));
        let edge = |outer: f64, inner: f64| ((outer - inner) / 2.0).max(0.0);
        let (x, y) = (owner.x + edge(owner.width, inside.width), owner.y + edge(owner.height, inside.height));
        let offset = Point { x: x - scroll_x, y: y - scroll_y };
        frame.viewport = Rect::new(x, y, inside.width, inside.height);
        frame.content = Rect::new(offset.x, offset.y, document.content_width, document.content_height);
        (frame, offset)
    }

    /// Each node's box with its generated text, by its index. A node with several boxes keeps the first, and the lines of all.
    fn layouts(
        &mut self,
        piece: usize,
        captured: &'a Captured,
        document: &'a Document,
        offset: Point,
    ) -> Vec<Option<(Layout, String)>> {
        let boxes = &document.layout;
        let mut layouts = vec![None; document.nodes.node_type.len()];
        for (at, ((node, bounds), style)) in boxes.node_index.iter().zip(&boxes.bounds).zip(&boxes.styles.0).enumerate()
        {
            let Some(slot) = layouts.get_mut(*node) else { continue };
            let (_, generated) = slot.get_or_insert_with(|| {
                let values = || style.iter().map(|value| captured.text(*value).to_owned()).collect();
                let mut layout = Layout::default();
                layout.style = *self.styles.entry((piece, style)).or_insert_with(|| self.snapshot.add_style(values()));
                layout.rect = rect(*bounds).moved(offset);
                layout.paint_order = boxes.paint_orders.get(at).copied().unwrap_or_default();
                (layout, String::new())
            });
            if document.nodes.node_type.get(*node) == Some(&ELEMENT) {
                generated.push_str(boxes.text.get(at).map_or("", |text| captured.text(*text)));
            }
        }
        for (at, bounds) in document.text_boxes.layout_index.iter().zip(&document.text_boxes.bounds) {
            if let Some((layout, _)) = boxes.node_index.get(*at).and_then(|node| layouts.get_mut(*node)?.as_mut()) {
                // Most texts have one line, and a vector starts with room for four.
                layout.lines.reserve_exact(usize::from(layout.lines.is_empty()));
                layout.lines.push(rect(*bounds).moved(offset));
            }
        }
        layouts
    }
}

fn element(captured: &Captured, name: &str, attributes: &[Text]) -> Node {
    let attributes = attributes.chunks_exact(2).map(|pair| {
        let value = captured.text(pair[1]);
        let end = if value.starts_with("data:") { value.floor_char_boundary(LONGEST_DATA_URL) } else { value.len() };
        (captured.text(pair[0]).to_owned(), value[..end].to_owned())
    });
    // HTML tags arrive in capitals; SVG tags keep their case, as selectors need.
    let tag =
        if name.contains(|letter: char| letter.is_ascii_lowercase()) { name.into() } else { name.to_ascii_lowercase() };
    let mut node = Node::element(None, tag, attributes.collect());
    if name.starts_with("::") {
        node.kind = NodeKind::Pseudo;
    }
    node
}

/// For each node's key: its DOM parent's key, and its place there.
fn dom_places(dom: &FlatDom) -> HashMap<i64, (i64, DomPlace)> {
    let mut parents: HashMap<i64, (i64, bool)> = HashMap::new();
    let mut totals: HashMap<(i64, &str), u32> = HashMap::new();
    for node in &dom.nodes {
        parents.entry(node.node_id).or_insert((node.backend_node_id, false));
        parents.extend(node.shadow_roots.iter().map(|root| (root.node_id, (node.backend_node_id, true))));
        *totals.entry((node.parent_id, &node.node_name)).or_default() += 1;
    }
    let mut seen: HashMap<(i64, &str), u32> = HashMap::new();
    let places = dom.nodes.iter().filter_map(|node| {
        let siblings = (node.parent_id, node.node_name.as_str());
        let nth = seen.entry(siblings).or_default();
        *nth += 1;
        let (parent, in_shadow_root) = *parents.get(&node.parent_id)?;
        let mut place = DomPlace::default();
        place.in_shadow_root = in_shadow_root;
        place.nth_of_type = if totals.get(&siblings) == Some(&1) { 0 } else { *nth };
        Some((node.backend_node_id, (parent, place)))
    });
    places.collect()
}
