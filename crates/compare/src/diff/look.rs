//! Type and paint, read from computed styles.

use sitegauge_core::NodeRef;
use sitegauge_scoring::Color;
use sitegauge_scoring::verdict::{Gap, SAME_COLOR, SAME_LENGTH};

use super::Difference;
use crate::pairing::{Pair, Pairing};
use crate::side::{Ink, background};
use crate::values::{BORDERS, RESHAPED, distance, is_scaled, pixels};

pub const STYLES: [&str; 22] = [
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "line-height",
    "letter-spacing",
    "word-spacing",
    "text-transform",
    "text-shadow",
    "list-style-type",
    "background-size",
    "background-position",
    "object-fit",
    "border-top-style",
    "border-right-style",
    "border-bottom-style",
    "border-left-style",
    "border-top-left-radius",
    "border-top-right-radius",
    "border-bottom-right-radius",
    "border-bottom-left-radius",
    "stroke-width",
];
pub const TYPE: [&str; 8] = [
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "line-height",
    "letter-spacing",
    "word-spacing",
    "text-transform",
];
const CORNERS: [&str; 4] =
    ["border-top-left-radius", "border-top-right-radius", "border-bottom-right-radius", "border-bottom-left-radius"];

struct Look<'p, 'a> {
    pairing: &'p Pairing<'a>,
    found: Vec<Difference>,
}

pub fn differences(pairing: &Pairing<'_>) -> Vec<Difference> {
    let mut look = Look { pairing, found: Vec::new() };
    for pair in pairing.shown_pairs() {
        let inks = (pairing.actual.ink(pair.0), pairing.reference.ink(pair.1));
        if inks.0 == inks.1 && matches!(inks.0, Some(Ink::Text | Ink::Glyph | Ink::Field)) {
            look.lettering(pair);
        }
        if !pair.0.is_text() && !pair.1.is_text() {
            look.surface(pair, inks.0.or(inks.1).is_some());
            look.decoration(pair);
        }
        if (pair.0.tag(), pair.1.tag()) == ("svg", "svg") {
            look.drawing(pair);
        }
    }
    look.found
}

/// How many times larger the actual node's font is.
pub fn font_factor(pair: Pair<'_>) -> f64 {
    pair.0.number("font-size").zip(pair.1.number("font-size")).map_or(1.0, |sizes| sizes.0 / sizes.1.max(0.01))
}

/// Whether two values are equal, or differ only because they are given in `em` or `rem` and that size differs.
pub fn follows_font(pair: Pair<'_>, (actual, expected): (&str, &str)) -> bool {
    let roots = || pair.0.snapshot().root().zip(pair.1.snapshot().root()).unwrap_or(pair);
    actual == expected || [pair, roots()].into_iter().any(|of| is_scaled(actual, expected, font_factor(of)))
}

/// The outermost pair from which an inherited difference comes down unchanged.
pub fn origin<'a>(pairing: &Pairing<'a>, pair: Pair<'a>, property: &str) -> Pair<'a> {
    let start = if pair.0.is_text() { pairing.above(pair.0).next().unwrap_or(pair) } else { pair };
    let values = |of: Pair<'a>| (of.0.style(property), of.1.style(property));
    let passes_down = |outer: &Pair<'a>| match property {
        "font-size" => (font_factor(*outer) - font_factor(pair)).abs() < 0.002,
        "line-height" if pairing.styles(*outer, property) == pairing.styles(start, property) => true,
        _ => values(*outer) == values(pair),
    };
    let roots = pairing.above(pair.0).last().filter(|roots| property == "font-size" && passes_down(roots));
    let own = if pair.0.is_text() { (pair.0.element(), pair.1.element()) } else { pair };
    roots.or_else(|| pairing.above(pair.0).take_while(passes_down).last()).unwrap_or(own)
}

fn first_family(families: &str) -> String {
    families.split(',').next().unwrap_or_default().trim_matches('"').to_lowercase()
}

impl<'a> Look<'_, 'a> {
    fn add(&mut self, pair: Pair<'a>, property: &'static str, gap: Gap) {
        self.found.push(Difference::style(pair, property, gap, self.pairing.styles(pair, property)));
    }

    fn add_inherited(&mut self, pair: Pair<'a>, property: &'static str, gap: Gap) {
        let origin = origin(self.pairing, pair, property);
        // An element with `display: contents` has no styles of its own to quote.
        let quoted = if origin.0.has_box() && origin.1.has_box() { origin } else { pair };
        self.found.push(Difference::style(origin, property, gap, self.pairing.styles(quoted, property)));
    }

    /// The gap in a paint property, unless it looks the same.
    fn paint_gap(pair: Pair<'a>, property: &str) -> Option<Gap> {
        let (actual, expected) = (pair.0.style(property), pair.1.style(property));
        if follows_font(pair, (actual, expected)) {
            return None;
        }
        let backdrop = background(pair.1);
        let distance = distance((actual, backdrop), (expected, backdrop));
        (distance >= SAME_COLOR).then_some(Gap::Color(distance))
    }

    /// A paint that may be `currentcolor`, in which case `color` is the cause.
    fn paint(&mut self, pair: Pair<'a>, property: &'static str) {
        let Some(gap) = Self::paint_gap(pair, property) else { return };
        let is_current = |node: NodeRef<'_>| node.style(property) == node.style("color");
        match property {
            _ if is_current(pair.0) && is_current(pair.1) => self.add_inherited(pair, "color", gap),
            "fill" | "stroke" | "text-shadow" => self.add_inherited(pair, property, gap),
            _ => self.add(pair, property, gap),
        }
    }

    fn lettering(&mut self, pair: Pair<'a>) {
        let (rect, expected_rect) = self.pairing.rects(pair);
        let texts = (self.pairing.actual.text(pair.0), self.pairing.reference.text(pair.1));
        for property in TYPE {
            let (actual, expected) = (pair.0.style(property), pair.1.style(property));
            let length = |value: &str| pixels(value).unwrap_or_default();
            let apart = (length(actual) - length(expected)).abs();
            let differs = match property {
                _ if actual == expected => false,
                // Later families matter only where the first is not there to use, which the text's width shows.
                "font-family" if first_family(actual) == first_family(expected) => {
                    texts.0 == texts.1 && self.pairing.same_markup && (rect.width - expected_rect.width).abs() > 1.0
                }
                "font-size" => apart > 0.1,
                // These are one step bolder than their surroundings, which have their own difference.
                "font-weight" if matches!(pair.0.element().tag(), "b" | "strong") => self
                    .pairing
                    .above(pair.0.element())
                    .next()
                    .is_none_or(|up| up.0.style(property) == up.1.style(property)),
                "line-height" => apart > 0.4 && !follows_font(pair, (actual, expected)),
                "letter-spacing" | "word-spacing" => apart > 0.04 && !follows_font(pair, (actual, expected)),
                "text-transform" => transformed(pair.0, texts.0) != transformed(pair.1, texts.1),
                _ => true,
            };
            if differs {
                let gap = if property == "font-family" { Gap::Family } else { Gap::Type(property) };
                self.add_inherited(pair, property, gap);
            }
        }
        self.paint(pair, "color");
        self.paint(pair, "text-shadow");
    }

    fn decoration(&mut self, pair: Pair<'a>) {
        let differs = |property: &str| pair.0.style(property) != pair.1.style(property);
        // A line is drawn through all that an element holds, so it does not matter which wrapper asks for it.
        let line = |node: NodeRef<'a>| {
            let text = node.descendants().find(|inner| inner.is_text() && !inner.data().trim().is_empty())?;
            text.ancestors().map(|up| up.style("text-decoration-line")).find(|line| !matches!(*line, "none" | ""))
        };
        if differs("text-decoration-line") && line(pair.0) != line(pair.1) {
            self.add(pair, "text-decoration-line", Gap::Type("text-decoration-line"));
        }
        if differs("list-style-type") && [pair.0, pair.1].iter().all(|node| node.style("display") == "list-item") {
            self.add_inherited(pair, "list-style-type", Gap::Type("list-style-type"));
        }
        let faded = (pair.0.opacity() - pair.1.opacity()).abs() * 60.0;
        let both_show = self.pairing.actual.shows(pair.0) && self.pairing.reference.shows(pair.1);
        if differs("opacity") && faded >= SAME_COLOR && both_show {
            self.add(pair, "opacity", Gap::Color(faded));
        }
        self.paint(pair, "filter");
    }

    fn surface(&mut self, pair: Pair<'a>, has_ink: bool) {
        let differs = |property: &str| !follows_font(pair, (pair.0.style(property), pair.1.style(property)));
        let is_page = pair.0.is_document_root() || pair.0.tag() == "body";
        if !(has_ink || is_page || pair.0.style("overflow-x") != "visible") || !pair.0.is_shown() || !pair.1.is_shown()
        {
            return;
        }
        if differs("background-color") {
            self.background(pair, is_page);
        }
        self.paint(pair, "background-image");
        self.paint(pair, "box-shadow");
        for property in ["background-size", "background-position"] {
            if differs(property) && [pair.0, pair.1].iter().all(|node| node.style("background-image").contains("url("))
            {
                self.add(pair, property, Gap::Color(RESHAPED));
            }
        }
        if differs("object-fit") && pair.0.tag() == "img" {
            self.add(pair, "object-fit", Gap::Offset(8.0));
        }
        for edge in BORDERS.iter().filter(|edge| [pair.0, pair.1].iter().all(|node| node.style(edge.width) != "0px")) {
            self.paint(pair, edge.color);
            if differs(edge.style) {
                self.add(pair, edge.style, Gap::Color(RESHAPED));
            }
        }
        for corner in CORNERS.into_iter().filter(|corner| differs(corner)) {
            let apart = (radius(pair.0, corner) - radius(pair.1, corner)).abs();
            let are_round = [pair.0, pair.1].iter().all(|node| radius(*node, corner) >= shortest_side(*node) / 2.0);
            if apart >= SAME_LENGTH && !are_round {
                self.add(pair, corner, Gap::Offset(apart.min(16.0)));
            }
        }
    }

    fn background(&mut self, pair: Pair<'a>, is_page: bool) {
        // The body's background and the root's paint the same canvas.
        let shown = |node: NodeRef<'a>| match node.snapshot().body() {
            Some(body)
                if node.parent().is_none() && node.color("background-color").is_some_and(Color::is_transparent) =>
            {
                background(body)
            }
            _ => background(node),
        };
        let (actual, expected) = (shown(pair.0), shown(pair.1));
        // Over a picture, a veil of the backdrop's own colour still shows.
        let over_grey =
            |node: NodeRef<'_>| node.color("background-color").map(|own| own.over(Color::rgb(128, 128, 128)));
        let is_veil =
            [pair.0, pair.1].iter().all(|node| node.color("background-color").is_some_and(|own| !own.is_transparent()));
        let veiled =
            over_grey(pair.0).zip(over_grey(pair.1)).filter(|_| is_veil).map_or(0.0, |(a, b)| a.delta_e2000(b));
        let distance = actual.delta_e2000(expected).max(veiled);
        if distance >= SAME_COLOR {
            let fills_screen = is_page || pair.0.rect().area() > 0.7 * pair.0.snapshot().content().area();
            let gap =
                if fills_screen && actual.contrast(expected) > 7.0 { Gap::Inverted } else { Gap::Color(distance) };
            self.add(pair, "background-color", gap);
        }
    }

    /// The paint of the shapes in a vector picture.
    fn drawing(&mut self, pair: Pair<'a>) {
        let shapes = |svg: NodeRef<'a>| {
            let is_shape = |tag: &str| {
                matches!(tag, "path" | "circle" | "ellipse" | "rect" | "line" | "polygon" | "polyline" | "use")
            };
            svg.descendants().filter(move |node| is_shape(node.tag()) && node.has_box()).collect::<Vec<_>>()
        };
        let (own, other) = (shapes(pair.0), shapes(pair.1));
        for shape in own.iter().copied().zip(other.iter().copied()).filter(|_| own.len() == other.len()) {
            // A gradient is named by an id, which chart libraries make up anew at each load.
            for property in ["fill", "stroke"].into_iter().filter(|name| !shape.0.style(name).starts_with("url(")) {
                self.paint(shape, property);
            }
            if shape.0.style("stroke") != "none" && shape.0.style("stroke-width") != shape.1.style("stroke-width") {
                self.add_inherited(shape, "stroke-width", Gap::Offset(1.0));
            }
        }
    }
}

fn shortest_side(node: NodeRef<'_>) -> f64 {
    node.rect().width.min(node.rect().height)
}

/// A corner's radius as it is drawn.
fn radius(node: NodeRef<'_>, corner: &str) -> f64 {
    let value = node.style(corner).split(' ').next().unwrap_or_default();
    let share = || Some(value.strip_suffix('%')?.parse::<f64>().ok()? / 100.0 * shortest_side(node));
    pixels(value).or_else(share).unwrap_or_default().min(shortest_side(node) / 2.0)
}

/// Text as `text-transform` shows it.
pub fn transformed(node: NodeRef<'_>, text: &str) -> String {
    let capital = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    match node.style("text-transform") {
        "uppercase" => text.to_uppercase(),
        "lowercase" => text.to_lowercase(),
        "capitalize" => text.split_inclusive(' ').map(capital).collect(),
        _ => text.into(),
    }
}
