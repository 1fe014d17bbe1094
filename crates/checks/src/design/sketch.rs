//! Rendered evidence sketched in markup, for tests that need no browser.
//!
//! `box="x y width height"` places an element, which otherwise fills its parent. `style` gives computed values, and
//! `lines` the number of lines that its text takes.

use std::collections::BTreeMap;

use sitegauge_core::evidence::View;
use sitegauge_core::snapshot::{BASE_STYLES, Frame, Layout, Node};
use sitegauge_core::{Check, Evidence, NodeRef, Part, Rect, Snapshot, Viewport};

const INHERITED: [(&str, &str); 4] =
    [("visibility", "visible"), ("font-size", "16px"), ("font-family", "serif"), ("color", "black")];
const INITIAL: [(&str, &str); 3] = [("position", "static"), ("overflow-x", "visible"), ("overflow-y", "visible")];

pub fn desktop(body: &str) -> Evidence {
    sketch(body, Viewport::desktop())
}

pub fn phone(body: &str) -> Evidence {
    sketch(body, Viewport::mobile())
}

/// Each failure and warning as its status and selector.
pub fn flagged(check: &dyn Check, evidence: &Evidence) -> Vec<String> {
    let records = sitegauge_core::report::judge(check, evidence).into_iter().filter(|found| found.status.is_flagged());
    records.map(|found| format!("{} {}", found.status.name(), found.target.unwrap_or_default().selector)).collect()
}

fn sketch(body: &str, viewport: Viewport) -> Evidence {
    let mut evidence = crate::testing::page(body);
    let properties: Vec<_> = crate::all().flat_map(|check| check.info().styles).chain(&BASE_STYLES).collect();
    let mut snapshot = Snapshot::new(properties.iter().map(|name| name.to_string()).collect());
    let mut frame = Frame::default();
    frame.content_type = "text/html".into();
    frame.viewport = Rect::new(0.0, 0.0, viewport.width().into(), viewport.height().into());
    frame.content = Rect::new(0.0, 0.0, 2000.0, 9000.0);
    let first_line = Rect { height: 20.0, ..frame.viewport };
    snapshot.add_frame(frame);
    for parsed in evidence.markup().unwrap().nodes() {
        let styles = styles(parsed.element());
        let mut layout = Layout::default();
        layout.style =
            snapshot.add_style(properties.iter().map(|name| styles.get(*name).unwrap_or(&"").to_string()).collect());
        layout.rect = parsed.self_and_ancestors().find_map(placed).unwrap_or(first_line);
        let parent = parsed.parent().map(NodeRef::index);
        let attributes = parsed.attributes().map(|(name, value)| (name.into(), value.into())).collect();
        let mut node = Node::element(parent, parsed.tag(), attributes);
        if parsed.is_text() {
            let (lines, rect) = (parsed.element().attr("lines").map_or(1, |lines| lines.parse().unwrap()), layout.rect);
            let height = rect.height / f64::from(lines);
            layout.lines = (0..lines).map(|nth| Rect { y: rect.y + f64::from(nth) * height, height, ..rect }).collect();
            node = Node::text(parent, parsed.data());
        }
        node.layout = Some(layout);
        snapshot.add_node(node);
    }
    evidence.views = Part::of(vec![View::new(viewport, snapshot)]);
    evidence
}

fn placed(node: NodeRef<'_>) -> Option<Rect> {
    let sides: Vec<f64> = node.attr("box")?.split(' ').map(|side| side.parse().unwrap()).collect();
    Some(Rect::new(sides[0], sides[1], sides[2], sides[3]))
}

fn styles(element: NodeRef<'_>) -> BTreeMap<&str, &str> {
    let mut styles = element.parent().map_or(INHERITED.into(), styles);
    styles.retain(|name, _| INHERITED.iter().any(|inherited| inherited.0 == *name));
    styles.extend(INITIAL);
    styles.insert("display", if element.is_inline() { "inline" } else { "block" });
    styles.extend(element.attr("style").unwrap_or_default().split(';').filter_map(|rule| rule.split_once(':')));
    styles
}
