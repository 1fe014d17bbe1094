//! What one box paints, read from its computed styles.

use sitegauge_core::{NodeRef, Snapshot};
use sitegauge_scoring::Color;
use sitegauge_scoring::tokens::PILL;

use crate::ShadowLayer;

/// Chromium's canvas under `color-scheme: dark`.
const DARK_CANVAS: Color = Color::rgb(18, 18, 18);
/// A smaller background image is an icon, and leaves the colour around it showing.
const PICTURE_SIDE: f64 = 120.0;

/// A box's fill, with a gradient as the mean of its stops. `None` is a picture.
pub fn fill(node: NodeRef<'_>) -> Option<Color> {
    if node.is_text() || !node.has_box() {
        return Some(Color::TRANSPARENT);
    }
    let (image, rect) = (node.style("background-image"), node.rect());
    let is_media = matches!(node.tag(), "img" | "video" | "canvas" | "iframe");
    let has_picture = image.contains("url(") && !matches!(node.tag(), "html" | "body");
    if (is_media || has_picture) && rect.width.min(rect.height) >= PICTURE_SIDE {
        return None;
    }
    let plain = node.color("background-color").unwrap_or(Color::TRANSPARENT);
    Some(if image.contains("url(") { plain } else { gradient(image).over(plain) })
}

pub fn is_filled(node: NodeRef<'_>) -> bool {
    fill(node).is_none_or(|fill| !fill.is_transparent())
}

/// The mean of a background image's colour stops.
pub fn gradient(image: &str) -> Color {
    let stops: Vec<Color> = colors_in(image).collect();
    let alpha: f64 = stops.iter().map(|stop| stop.alpha).sum();
    if alpha <= 0.0 {
        return Color::TRANSPARENT;
    }
    let mean = |channel: fn(&Color) -> f64| stops.iter().map(|stop| channel(stop) * stop.alpha).sum::<f64>() / alpha;
    let (red, green, blue) = (mean(|stop| stop.red), mean(|stop| stop.green), mean(|stop| stop.blue));
    Color { red, green, blue, alpha: alpha / stops.len() as f64 }
}

/// The colours in a computed value, where each is a function such as `rgb()`.
fn colors_in(value: &str) -> impl Iterator<Item = Color> {
    value.split_inclusive(')').filter_map(|part| {
        let name = part.get(..part.rfind('(')?)?;
        Color::parse(part.get(name.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len()..)?)
    })
}

/// The corner radius, or [`PILL`] when the ends are half circles.
pub fn radius(node: NodeRef<'_>) -> f64 {
    let side = node.rect().width.min(node.rect().height);
    let corner = |property: &str| {
        let radius = node.style(property).split(' ').next().unwrap_or_default();
        let pixels = match radius.strip_suffix('%') {
            Some(share) => share.parse().map(|share: f64| share * side / 100.0),
            None => radius.trim_end_matches("px").parse(),
        };
        pixels.unwrap_or_default()
    };
    // A button that is joined to a field is square on that side.
    let pixels = corner("border-top-left-radius").max(corner("border-top-right-radius"));
    if pixels > 0.0 && pixels >= side / 2.0 - 0.5 { PILL } else { (pixels * 10.0).round() / 10.0 }
}

/// The layers of a shadow that show. Browsers write each as colour, four lengths, `inset`.
pub fn shadow_layers(value: &str) -> Vec<ShadowLayer> {
    let colors =
        colors_in(value).chain(value.split([' ', ',']).filter(|word| word.starts_with('#')).filter_map(Color::parse));
    let geometry = value.split(',').filter(|part| part.contains("px"));
    let layers = colors.zip(geometry).filter_map(|(color, geometry)| {
        let lengths: Vec<f64> = geometry.split(' ').filter_map(|word| word.strip_suffix("px")?.parse().ok()).collect();
        let [x, y, blur, spread] = lengths[..] else { return None };
        let shows = !color.is_transparent() && lengths.iter().any(|length| *length != 0.0) && spread < 500.0;
        shows.then(|| ShadowLayer { color: color.hex(), x, y, blur, spread, inset: geometry.contains("inset") })
    });
    layers.collect()
}

/// A shadow as CSS, without the layers that do not show.
pub fn shadow(value: &str) -> Option<String> {
    let layers = shadow_layers(value).into_iter().map(|ShadowLayer { color, x, y, blur, spread, inset }| {
        format!("{color} {x}px {y}px {blur}px {spread}px{}", if inset { " inset" } else { "" })
    });
    Some(layers.collect::<Vec<_>>().join(", ")).filter(|css| !css.is_empty())
}

/// The colour behind each node's content: its own fill over those of its ancestors.
pub struct Backdrops {
    pub canvas: Color,
    behind: Vec<Option<Color>>,
}

impl Backdrops {
    pub fn of(snapshot: &Snapshot) -> Self {
        let is_dark = snapshot.root().is_some_and(|root| {
            let scheme = root.style("color-scheme");
            let has_light_text = root.color("color").is_some_and(|ink| ink.luminance() > 0.5);
            scheme.contains("dark") && (!scheme.contains("light") || has_light_text)
        });
        let base = if is_dark { DARK_CANVAS } else { Color::WHITE };
        // The root's background fills the canvas, or failing that the body's.
        let source = snapshot.root().filter(|root| is_filled(*root)).or(snapshot.body());
        let canvas = source.and_then(fill).map_or(base, |fill| fill.over(base));
        let mut behind: Vec<Option<Color>> = Vec::new();
        for node in snapshot.nodes() {
            let under = node.parent().and_then(|parent| behind.get(parent.index() as usize).copied());
            let under = under.unwrap_or(Some(canvas));
            behind.push(if Some(node) == source { under } else { layered(fill(node), under) });
        }
        Self { canvas, behind }
    }

    /// `None` over a picture.
    pub fn behind(&self, node: NodeRef<'_>) -> Option<Color> {
        self.behind.get(node.index() as usize).copied().flatten()
    }
}

/// One fill over another, where `None` is a picture.
pub fn layered(top: Option<Color>, under: Option<Color>) -> Option<Color> {
    top.and_then(|top| if top.alpha > 0.9 { Some(top.over(under.unwrap_or(top))) } else { Some(top.over(under?)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gradient_is_the_mean_of_its_stops() {
        assert_eq!(gradient("linear-gradient(90deg, rgb(0, 0, 200) 10%, rgb(100, 0, 0))").hex(), "#320064");
        assert!(gradient("none").is_transparent());
    }

    #[test]
    fn shadows_lose_their_empty_layers() {
        let css = shadow("rgba(0, 0, 0, 0) 0px 0px 0px 0px, rgba(0, 0, 0, 0.5) 0px 1px 2px -1px inset").unwrap();
        assert_eq!(css, "#00000080 0px 1px 2px -1px inset");
        assert_eq!(shadow(&css), Some(css));
        assert_eq!(shadow("none"), None);
    }
}
