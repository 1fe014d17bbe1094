//! What was read from a site. Colours are `#rrggbb` and sizes are CSS pixels.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sitegauge_core::Confidence;
use url::Url;

use crate::Grade;

pub const SCHEMA: u32 = 1;

/// A site's design tokens.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TokenReport {
    pub schema: u32,
    /// False when the run was cut short, or a target did not load.
    pub complete: bool,
    /// The first page's title.
    pub title: String,
    pub pages: Vec<Url>,
    pub tokens: Headline,
    /// The same tokens under the site's dark theme, if it has one.
    pub dark: Option<Headline>,
    /// The most used first.
    pub palette: Vec<Swatch>,
    pub type_scale: Vec<TypeStep>,
    pub spacing_scale: Vec<Step>,
    pub radii: Vec<Step>,
    pub shadows: Vec<Shadow>,
    /// The widths at which the site's media queries switch.
    pub breakpoints: Vec<f64>,
    /// How `body`, `heading`, `button`, `link`, `card`, `top_bar`, `side_bar` and `hero` look, where the site has them.
    pub components: BTreeMap<String, Component>,
    /// The site's own custom properties, with their computed values.
    pub custom_properties: BTreeMap<String, String>,
    /// How the tokens did against the expected ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    pub warnings: Vec<String>,
    /// The first screen as a PNG, if it was asked for.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

/// The seven headline tokens. One without evidence is `None`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Headline {
    pub background: Option<Token<String>>,
    pub text: Option<Token<String>>,
    pub accent: Option<Token<String>>,
    pub body_font: Option<Token<String>>,
    pub heading_font: Option<Token<String>>,
    /// 9999 for a pill.
    pub radius: Option<Token<f64>>,
    pub spacing_unit: Option<Token<f64>>,
}

/// A value, and why it was chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token<T> {
    pub value: T,
    pub confidence: Confidence,
    pub reason: String,
    /// The site's custom property that holds this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
}

/// Colours that look the same, under the most used of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Swatch {
    /// The role, numbered where several colours share it.
    pub name: String,
    pub value: String,
    /// `background`, `text`, `accent`, `surface`, `link`, `action` or `border`.
    pub role: String,
    pub area_share: f64,
    pub text_share: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
}

/// One size of the type scale, with the weight and the line height that it most often has.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TypeStep {
    pub size: f64,
    pub weight: u32,
    /// `None` for `normal`.
    pub line_height: Option<f64>,
    pub characters: usize,
}

/// One step of a scale, and how many elements use it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub value: f64,
    pub uses: usize,
}

/// A box shadow, and how many elements use it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shadow {
    /// As CSS.
    pub value: String,
    pub layers: Vec<ShadowLayer>,
    pub uses: usize,
}

/// One layer of a shadow. Its colour may be `#rrggbbaa`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShadowLayer {
    pub color: String,
    pub x: f64,
    pub y: f64,
    pub blur: f64,
    pub spread: f64,
    pub inset: bool,
}

/// How one kind of element looks.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Component {
    /// `None` where a picture fills it.
    pub background: Option<String>,
    pub color: String,
    pub border: Option<String>,
    pub radius: f64,
    pub shadow: Option<String>,
    pub font: Vec<String>,
    pub font_size: f64,
    pub font_weight: u32,
    pub uppercase: bool,
    pub centered: bool,
    pub width: f64,
    pub height: f64,
}
