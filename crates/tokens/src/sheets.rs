//! What a page's style sheets declare, as opposed to what is painted.

use std::collections::BTreeMap;

use serde::Deserialize;
use sitegauge_core::text::words;
use sitegauge_scoring::Color;

use crate::tally::{Px, Tally};

const BREAKPOINTS: usize = 8;

/// What a page script read from the style sheets.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sheets {
    /// Custom properties with their computed values.
    pub properties: BTreeMap<String, String>,
    /// Each media condition, with the number of rules under it.
    pub media: BTreeMap<String, f64>,
    /// The page follows the visitor's colour scheme through `color-scheme`.
    pub both_schemes: bool,
    /// The class or attribute selector that turns a dark theme on.
    pub dark_switch: Option<String>,
    /// Addresses of the sheets that scripts may not read.
    pub unread: Vec<String>,
}

impl Sheets {
    /// Whether any rule asks for the visitor's colour scheme.
    pub fn follows_color_scheme(&self) -> bool {
        self.both_schemes || self.media.keys().any(|condition| condition.contains("prefers-color-scheme"))
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, value) in other.properties {
            self.properties.entry(name).or_insert(value);
        }
        self.media.extend(other.media);
    }

    /// The widths that the most rules hang on, narrowest first.
    pub(crate) fn breakpoints(&self) -> Vec<f64> {
        let mut widths = Tally::default();
        for (condition, rules) in &self.media {
            for feature in condition.split(['(', ')']).filter(|feature| feature.contains("width")) {
                for width in feature.split([':', ' ', '<', '>', '=']).filter_map(length) {
                    // `max-width: 767px` and `767.98px` are the other side of `min-width: 768px`.
                    let below = feature.contains("max-") && width.ceil() % 2.0 == 1.0;
                    widths.add(Px::new(width.ceil() + f64::from(below)), if width >= 200.0 { *rules } else { 0.0 });
                }
            }
        }
        let mut widths: Vec<Px> = widths.ranked().into_iter().take(BREAKPOINTS).map(|vote| vote.0).collect();
        widths.sort();
        widths.dedup_by(|wider, narrower| wider.get() - narrower.get() <= 1.0);
        widths.into_iter().map(Px::get).collect()
    }

    /// The custom property whose value passes a test, preferring one with a word of `hints`, then a short name.
    pub(crate) fn holder(&self, hints: &[&str], test: impl Fn(&str) -> bool) -> Option<&str> {
        let holders = self.properties.iter().filter(|property| test(property.1)).map(|property| property.0.as_str());
        holders.min_by_key(|name| (!is_hinted(name, hints), name.len()))
    }

    pub(crate) fn holder_of_color(&self, hints: &[&str], wanted: Color) -> Option<&str> {
        self.holder(hints, |value| declared_color(value).is_some_and(|color| color.hex() == wanted.hex()))
    }
}

pub(crate) fn is_hinted(name: &str, hints: &[&str]) -> bool {
    words(name).iter().any(|word| hints.contains(&word.as_str()))
}

/// A length in `px`, `rem` or `em` as pixels, at 16 to the `rem`.
pub(crate) fn length(text: &str) -> Option<f64> {
    let (number, scale) = [("px", 1.0), ("rem", 16.0), ("em", 16.0)]
        .into_iter()
        .find_map(|(unit, scale)| Some((text.trim().strip_suffix(unit)?, scale)))?;
    number.trim().parse::<f64>().ok().map(|number| number * scale).filter(|pixels| pixels.is_finite())
}

/// A custom property's colour, which may be bare channels such as `222 47% 11%`.
fn declared_color(value: &str) -> Option<Color> {
    match value.starts_with(|first: char| first.is_ascii_digit()) {
        true => Color::parse(&format!("{}({value})", if value.contains('%') { "hsl" } else { "rgb" })),
        false => Color::parse(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_breakpoint_are_one() {
        let conditions =
            ["(max-width: 767px)", "(min-width: 48em)", "(max-width: 991.98px)", "(40rem <= width < 80rem)", "print"];
        let sheets = Sheets { media: conditions.map(|text| (text.into(), 1.0)).into(), ..Sheets::default() };
        assert_eq!(sheets.breakpoints(), [640.0, 768.0, 992.0, 1280.0]);
    }

    #[test]
    fn a_font_weight_is_not_a_colour() {
        assert_eq!(declared_color("400"), None);
        assert_eq!(declared_color("0 100% 50%").map(Color::hex).as_deref(), Some("#ff0000"));
    }
}
