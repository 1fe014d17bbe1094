//! What a visitor can see of each node, scrolling as they please.

use super::{NodeRef, Snapshot};
use crate::Rect;

const EVERYWHERE: Rect = Rect::new(-1e9, -1e9, 2e9, 2e9);
const WIDEST_TOUCH_SCREEN: f64 = 1024.0;
const NEVER_RENDERED: [&str; 8] = ["head", "script", "style", "template", "noscript", "title", "datalist", "desc"];

#[derive(Debug, Clone, Copy)]
pub(super) struct Visibility {
    /// An ancestor keeps it from being rendered, whatever box it has.
    suppressed: bool,
    opacity: f64,
    /// What clips the node itself.
    clip: Rect,
    /// What clips its descendants, by their `position`.
    inside: Clips,
}

#[derive(Debug, Clone, Copy)]
struct Clips {
    in_flow: Rect,
    absolute: Rect,
    fixed: Rect,
}

impl Visibility {
    const HIDDEN: Self = Self { suppressed: true, opacity: 0.0, ..Self::OPEN };
    const OPEN: Self = Self {
        suppressed: false,
        opacity: 1.0,
        clip: EVERYWHERE,
        inside: Clips { in_flow: EVERYWHERE, absolute: EVERYWHERE, fixed: EVERYWHERE },
    };

    fn of_all(snapshot: &Snapshot) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(snapshot.nodes.len());
        for node in snapshot.nodes() {
            let parent = node.node.parent.and_then(|parent| all.get(parent as usize)).copied().unwrap_or(Self::OPEN);
            all.push(if parent.suppressed || is_suppressed(node) { Self::HIDDEN } else { Self::of(node, parent) });
        }
        all
    }

    fn of(node: NodeRef<'_>, mut parent: Self) -> Self {
        if node.is_document_root() && node.snapshot.has_layout() {
            if node.parent().is_some_and(|frame| frame.visible_rect_given(parent).area() <= 4.0) {
                return Self::HIDDEN;
            }
            let (page, screen) = node.frame().map_or((EVERYWHERE, EVERYWHERE), |frame| (frame.content, frame.viewport));
            // A phone lays a page that is too wide out for its whole width, fixed bars too.
            let width = if screen.width <= WIDEST_TOUCH_SCREEN { screen.width.max(page.width) } else { screen.width };
            let screen = Rect { width, ..screen };
            parent.inside = Clips { in_flow: page, absolute: page, fixed: screen };
        }
        if node.is_text() || !node.has_box() {
            return Self { clip: parent.inside.in_flow, ..parent };
        }
        let position = node.style("position");
        let shape = own_clip(node);
        let clip = shape.intersection(match position {
            "fixed" => parent.inside.fixed,
            "absolute" => parent.inside.absolute,
            _ => parent.inside.in_flow,
        });
        let in_flow = clip_of_contents(node, clip);
        let absolute = if position == "static" { parent.inside.absolute.intersection(shape) } else { in_flow };
        Self {
            suppressed: false,
            opacity: parent.opacity * node.number("opacity").unwrap_or(1.0),
            clip,
            inside: Clips { in_flow, absolute, fixed: parent.inside.fixed.intersection(shape) },
        }
    }
}

fn is_suppressed(node: NodeRef<'_>) -> bool {
    let parent = node.parent();
    let in_closed_details =
        parent.is_some_and(|parent| parent.tag() == "details" && !parent.has_attr("open")) && node.tag() != "summary";
    if node.snapshot.has_layout() {
        return in_closed_details || parent.is_some_and(|parent| parent.style("content-visibility") == "hidden");
    }
    let inline_style = node.attr("style").unwrap_or_default().replace(' ', "").to_ascii_lowercase();
    in_closed_details
        || NEVER_RENDERED.contains(&node.tag())
        || node.has_attr("hidden")
        || node.input_type() == "hidden"
        || (node.tag() == "dialog" && !node.has_attr("open"))
        || inline_style.contains("display:none")
        || inline_style.contains("visibility:hidden")
}

/// What `overflow` leaves of an element's contents. A scroller hides nothing, so long as it shows at all.
fn clip_of_contents(node: NodeRef<'_>, clip: Rect) -> Rect {
    // The root's overflow, or failing that the body's, applies to the viewport.
    let passes_to_viewport = node.is_document_root()
        || (node.tag() == "body" && node.parent().is_some_and(|root| root.style("overflow-x") == "visible"));
    let (across, down) = (node.style("overflow-x"), node.style("overflow-y"));
    if (across, down) == ("visible", "visible") || passes_to_viewport || node.style("display") == "inline" {
        return clip;
    }
    let window = node.rect().intersection(clip);
    let span = |overflow: &str, outer: (f64, f64), own: (f64, f64)| match overflow {
        "visible" => outer,
        "auto" | "scroll" if window.width > 1.0 && window.height > 1.0 => (own.0.min(0.0) - 4e3, EVERYWHERE.right()),
        _ => own,
    };
    let (left, right) = span(across, (clip.x, clip.right()), (window.x, window.right()));
    let (top, bottom) = span(down, (clip.y, clip.bottom()), (window.y, window.bottom()));
    Rect::between(left, top, right, bottom)
}

/// What `clip: rect()` and `clip-path: inset()` leave: the usual ways to hide text from sight alone.
fn own_clip(node: NodeRef<'_>) -> Rect {
    let rect = node.rect();
    let arguments = |value: &'_ str, function: &str| -> Option<Vec<String>> {
        let inner = value.strip_prefix(function)?.split([')', 'r']).next()?;
        Some(inner.split([',', ' ']).filter(|part| !part.is_empty()).map(String::from).collect())
    };
    let length = |text: &str, whole: f64| match text.strip_suffix('%') {
        Some(share) => share.parse::<f64>().ok().map(|share| share * whole / 100.0),
        None => text.trim_end_matches("px").parse().ok(),
    };
    if let Some([top, right, bottom, left]) = arguments(node.style("clip"), "rect(").as_deref()
        && matches!(node.style("position"), "absolute" | "fixed")
    {
        let edge = |text: &str, auto: f64| length(text, 0.0).unwrap_or(auto);
        let (right, bottom) = (rect.x + edge(right, rect.width), rect.y + edge(bottom, rect.height));
        return Rect::between(rect.x + edge(left, 0.0), rect.y + edge(top, 0.0), right, bottom);
    }
    let path = node.style("clip-path");
    if path.starts_with("circle(0px")
        || path.starts_with("circle(0%")
        || path.starts_with("polygon(0px 0px, 0px 0px, 0px 0px")
    {
        return Rect::new(rect.x, rect.y, 0.0, 0.0);
    }
    let Some(sides) = arguments(path, "inset(") else { return EVERYWHERE };
    let side = |choices: [usize; 3], whole: f64| {
        choices.iter().find_map(|at| sides.get(*at)).and_then(|side| length(side, whole)).unwrap_or(0.0)
    };
    let (top, bottom) = (side([0, 0, 0], rect.height), side([2, 0, 0], rect.height));
    let (right, left) = (side([1, 0, 0], rect.width), side([3, 1, 0], rect.width));
    Rect::between(rect.x + left, rect.y + top, rect.right() - right, rect.bottom() - bottom)
}

impl NodeRef<'_> {
    /// Whether it is rendered at all, even if off screen, clipped or transparent: what a screen reader gets.
    ///
    /// Without layout this goes by the markup alone.
    pub fn is_rendered(self) -> bool {
        let rendered = || match self.has_box() {
            true => self.style("visibility") == "visible",
            // `display: contents` gives no box, yet its children are rendered.
            false => self.descendants().any(|inner| inner.has_box() && inner.style("visibility") == "visible"),
        };
        !self.visibility().suppressed && (!self.snapshot.has_layout() || rendered())
    }

    /// Whether a visitor can see some of its own box, scrolling if need be. Other layers may still cover it.
    pub fn is_shown(self) -> bool {
        let seen = || {
            let visible = self.visible_rect();
            self.has_box() && self.opacity() > 0.01 && visible.width > 1.0 && visible.height > 1.0
        };
        (!self.snapshot.has_layout() || seen()) && self.is_rendered()
    }

    /// The part of its box that nothing clips away.
    pub fn visible_rect(self) -> Rect {
        self.visible_rect_given(self.visibility())
    }

    /// Its opacity multiplied by that of its ancestors.
    pub fn opacity(self) -> f64 {
        self.visibility().opacity
    }

    /// The nearest element, itself included, that stays in place when the page scrolls.
    #[doc(hidden)]
    pub fn pinned_ancestor(self) -> Option<Self> {
        self.self_and_ancestors().find(|node| node.is_element() && matches!(node.style("position"), "fixed" | "sticky"))
    }

    fn visible_rect_given(self, visibility: Visibility) -> Rect {
        self.rect().intersection(visibility.clip)
    }

    fn visibility(self) -> Visibility {
        let all = self.snapshot.visibility.get_or_init(|| Visibility::of_all(self.snapshot));
        all.get(self.index as usize).copied().unwrap_or(Visibility::HIDDEN)
    }
}
