//! What was read from a site. Colours are `#rrggbb` and sizes are CSS pixels.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sitegauge_core::Confidence;
use sitegauge_core::safety::HeldRequest;
use url::Url;

use crate::Grade;

pub const SCHEMA: u32 = 1;

/// A site's design tokens.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TokenReport {
    /// The version of this format.
    pub schema: u32,
    /// False when the run was cut short, or a target did not load.
    pub complete: bool,
    /// The first page's title.
    pub title: String,
    /// The pages that were read.
    pub pages: Vec<Url>,
    /// The seven headline tokens.
    pub tokens: Headline,
    /// The same tokens under the site's dark theme, if it has one.
    pub dark: Option<Headline>,
    /// The most used first.
    pub palette: Vec<Swatch>,
    /// The most used sizes of text.
    pub type_scale: Vec<TypeStep>,
    /// The most used margins, paddings and gaps.
    pub spacing_scale: Vec<Step>,
    /// The most used corner radii.
    pub radii: Vec<Step>,
    /// The most used box shadows.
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
    /// What the reader should know about the run itself.
    pub warnings: Vec<String>,
    /// The requests that safe mode did not send.
    #[serde(default)]
    pub held: Vec<HeldRequest>,
    /// The first screen as a PNG, if it was asked for.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
    /// The width and height at which the site was read, for the specimen's mock.
    #[doc(hidden)]
    #[serde(skip)]
    pub screen: Option<(u32, u32)>,
}

/// The seven headline tokens. One without evidence is `None`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Headline {
    /// The colour of the page's background.
    pub background: Option<Token<String>>,
    /// The colour of its running text.
    pub text: Option<Token<String>>,
    /// The colour that marks its main actions.
    pub accent: Option<Token<String>>,
    /// The font family of its running text.
    pub body_font: Option<Token<String>>,
    /// The font family of its headings.
    pub heading_font: Option<Token<String>>,
    /// 9999 for a pill.
    pub radius: Option<Token<f64>>,
    /// The length of which its spacing is a multiple.
    pub spacing_unit: Option<Token<f64>>,
}

/// A value, and why it was chosen.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Token<T> {
    /// A colour, a font family or a size.
    pub value: T,
    /// How clearly the evidence points to it.
    pub confidence: Confidence,
    /// That evidence, in words.
    pub reason: String,
    /// The site's custom property that holds this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
}

/// Colours that look the same, under the most used of them.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Swatch {
    /// The role, numbered where several colours share it.
    pub name: String,
    /// The colour.
    pub value: String,
    /// `background`, `text`, `accent`, `surface`, `link`, `action` or `border`.
    pub role: String,
    /// How much of the painted area has it, from 0 to 1.
    pub area_share: f64,
    /// How much of the text has it, from 0 to 1.
    pub text_share: f64,
    /// The site's custom property that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
}

/// One size of the type scale, with the weight and the line height that it most often has.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TypeStep {
    /// The font size.
    pub size: f64,
    /// The font weight, such as 400.
    pub weight: u32,
    /// `None` for `normal`.
    pub line_height: Option<f64>,
    /// How much text is set at this size.
    pub characters: usize,
}

/// One step of a scale, and how many elements use it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// The length.
    pub value: f64,
    /// How often it is used.
    pub uses: usize,
}

/// A box shadow, and how many elements use it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shadow {
    /// As CSS.
    pub value: String,
    /// Its layers, the topmost first.
    pub layers: Vec<ShadowLayer>,
    /// How many elements have it.
    pub uses: usize,
}

/// One layer of a shadow. Its colour may be `#rrggbbaa`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ShadowLayer {
    /// Its colour.
    pub color: String,
    /// The offset to the right.
    pub x: f64,
    /// The offset downwards.
    pub y: f64,
    /// The blur radius.
    pub blur: f64,
    /// How far it is grown before it is blurred.
    pub spread: f64,
    /// It falls inside the box.
    pub inset: bool,
}

/// How one kind of element looks.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Component {
    /// `None` where a picture fills it.
    pub background: Option<String>,
    /// The colour of its text.
    pub color: String,
    /// The colour of its border, if it has one.
    pub border: Option<String>,
    /// Its corner radius.
    pub radius: f64,
    /// Its box shadow as CSS, if it has one.
    pub shadow: Option<String>,
    /// Its font families, the preferred one first.
    pub font: Vec<String>,
    /// The size of its text.
    pub font_size: f64,
    /// The weight of its text, such as 400.
    pub font_weight: u32,
    /// Its text is set in capitals.
    pub uppercase: bool,
    /// Its text is centred.
    pub centered: bool,
    /// The width of its box.
    pub width: f64,
    /// The height of its box.
    pub height: f64,
}
