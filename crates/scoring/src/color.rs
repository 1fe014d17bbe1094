//! An sRGB colour with alpha, and the distances between two of them.

use palette::color_difference::{Ciede2000, DeltaE, Wcag21RelativeContrast};
use palette::white_point::D65;
use palette::{FromColor, Hsl, Lab, Srgb};
use serde::{Deserialize, Serialize};

/// An sRGB colour. Channels and alpha run from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Color {
    /// The red channel.
    pub red: f64,
    /// The green channel.
    pub green: f64,
    /// The blue channel.
    pub blue: f64,
    /// 0 is transparent and 1 is opaque.
    pub alpha: f64,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    /// What CSS calls `transparent`.
    pub const TRANSPARENT: Self = Self { alpha: 0.0, ..Self::BLACK };

    /// An opaque colour from channels of 0 to 255.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self { red: red as f64 / 255.0, green: green as f64 / 255.0, blue: blue as f64 / 255.0, alpha: 1.0 }
    }

    /// Reads any CSS colour syntax. A colour outside sRGB is clipped, as on an sRGB screen.
    pub fn parse(css: &str) -> Option<Self> {
        // A missing component paints as zero (CSS Color 4, section 4.4).
        let css = if css.contains('(') { css.replace("none", "0") } else { css.to_owned() };
        let color = csscolorparser::parse(&css).ok()?.clamp();
        let channel = |value: f32| (f64::from(value) * 255.0).round() / 255.0;
        let alpha = (f64::from(color.a) * 1000.0).round() / 1000.0;
        Some(Self { red: channel(color.r), green: channel(color.g), blue: channel(color.b), alpha })
    }

    /// Whether nothing shows through it.
    pub fn is_opaque(self) -> bool {
        self.alpha >= 0.999
    }

    /// Whether it paints nothing.
    pub fn is_transparent(self) -> bool {
        self.alpha <= 0.001
    }

    /// The colour at a share of its own alpha, as CSS `opacity` paints it.
    #[doc(hidden)]
    pub fn faded(self, opacity: f64) -> Self {
        Self { alpha: self.alpha * opacity, ..self }
    }

    /// Source-over compositing on the encoded channels, which is how browsers blend.
    pub fn over(self, backdrop: Self) -> Self {
        let showing = backdrop.alpha * (1.0 - self.alpha);
        let alpha = self.alpha + showing;
        if alpha <= 0.0 {
            return Self::TRANSPARENT;
        }
        let mix = |top: f64, bottom: f64| (top * self.alpha + bottom * showing) / alpha;
        Self {
            red: mix(self.red, backdrop.red),
            green: mix(self.green, backdrop.green),
            blue: mix(self.blue, backdrop.blue),
            alpha,
        }
    }

    /// Red, green and blue from 0 to 255.
    pub fn bytes(self) -> [u8; 3] {
        [self.red, self.green, self.blue].map(|channel| (channel * 255.0).round() as u8)
    }

    /// `#rrggbb`, or `#rrggbbaa` when translucent.
    pub fn hex(self) -> String {
        let [red, green, blue] = self.bytes();
        let alpha =
            if self.is_opaque() { String::new() } else { format!("{:02x}", (self.alpha * 255.0).round() as u8) };
        format!("#{red:02x}{green:02x}{blue:02x}{alpha}")
    }

    /// WCAG 2 relative luminance. Alpha is ignored here and in the distances below: composite first.
    pub fn luminance(self) -> f64 {
        self.srgb().relative_luminance().luma
    }

    /// The WCAG 2 contrast ratio, from 1 to 21.
    pub fn contrast(self, other: Self) -> f64 {
        self.srgb().relative_contrast(other.srgb())
    }

    #[doc(hidden)]
    pub fn delta_e76(self, other: Self) -> f64 {
        self.lab().delta_e(other.lab())
    }

    /// The CIEDE2000 distance. Under about 2, two colours look the same.
    pub fn delta_e2000(self, other: Self) -> f64 {
        ciede2000(self.lab().into(), other.lab().into())
    }

    /// CIELAB chroma: 0 for a grey, over 100 for the most vivid colours.
    #[doc(hidden)]
    pub fn chroma(self) -> f64 {
        let lab = self.lab();
        lab.a.hypot(lab.b)
    }

    /// The HSL hue in degrees.
    #[doc(hidden)]
    pub fn hue(self) -> f64 {
        Hsl::from_color(self.srgb()).hue.into_positive_degrees()
    }

    fn srgb(self) -> Srgb<f64> {
        Srgb::new(self.red, self.green, self.blue)
    }

    fn lab(self) -> Lab<D65, f64> {
        Lab::from_color(self.srgb())
    }
}

fn ciede2000(first: [f64; 3], second: [f64; 3]) -> f64 {
    Lab::<D65, f64>::from(first).difference(Lab::from(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn color(css: &str) -> Color {
        Color::parse(css).unwrap()
    }

    /// Pairs from the test data of Sharma, Wu and Dalal (2005), "The CIEDE2000 color-difference formula".
    #[test]
    fn ciede2000_matches_published_pairs() {
        for (first, second, expected) in [
            ([50.0, 2.6772, -79.7751], [50.0, 0.0, -82.7485], 2.0425),
            ([50.0, 2.49, -0.001], [50.0, -2.49, 0.0011], 7.2195),
            ([50.0, 2.5, 0.0], [73.0, 25.0, -18.0], 27.1492),
            ([2.0776, 0.0795, -1.135], [0.9033, -0.0636, -0.5514], 0.9082),
        ] {
            assert!((ciede2000(first, second) - expected).abs() < 1e-4, "{first:?} against {second:?}");
        }
    }

    #[test]
    fn two_blues_differ_by_known_distances() {
        assert!((color("#1d4ed8").delta_e2000(color("#2563eb")) - 7.13).abs() < 0.01);
        assert!((color("#1d4ed8").delta_e76(color("#2563eb")) - 9.16).abs() < 0.01);
    }

    #[test]
    fn reads_what_browsers_compute() {
        assert_eq!(color("rgba(0, 0, 0, 0.5)").hex(), "#00000080");
        assert_eq!(color("oklch(0.78 0 none)").hex(), "#b7b7b7");
        assert_eq!(color("color(srgb 0 0 0 / 0.28)").over(Color::WHITE).hex(), "#b8b8b8");
        assert!((color("color(display-p3 0.65 0.75 0.7)").contrast(Color::WHITE) - 1.97).abs() < 0.02);
        assert_eq!(Color::parse("none"), None);
    }

    #[test]
    fn translucent_layers_stack() {
        let veil = color("rgb(0 0 0 / 0.4)");
        assert_eq!(veil.over(veil).over(Color::WHITE).hex(), veil.over(veil.over(Color::WHITE)).hex());
        assert_eq!(veil.over(Color::WHITE).hex(), "#999999");
    }
}
