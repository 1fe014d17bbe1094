//! One page at one viewport.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sitegauge_scoring::Color;
use url::Url;

use super::Part;
use crate::{Snapshot, Viewport};

/// One page at one viewport. Nodes are named by their index in `snapshot`.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// The screen that it was seen on.
    pub viewport: Viewport,
    /// The page once it was ready.
    pub snapshot: Snapshot,
    /// The file, relative to the output folder.
    #[serde(default)]
    pub screenshot: Part<PathBuf>,
    #[serde(default)]
    #[doc(hidden)]
    pub scroll: Part<Scroll>,
    #[serde(default)]
    #[doc(hidden)]
    pub images: Part<Vec<Image>>,
    #[serde(default)]
    #[doc(hidden)]
    pub text_paint: Part<Vec<TextPaint>>,
    #[serde(default)]
    #[doc(hidden)]
    pub hover: Part<Vec<Hover>>,
    #[serde(default)]
    #[doc(hidden)]
    pub flaws: Part<Vec<super::Flaw>>,
}

impl View {
    /// A view in which no probe has measured anything yet.
    pub fn new(viewport: Viewport, snapshot: Snapshot) -> Self {
        Self {
            viewport,
            snapshot,
            screenshot: Part::default(),
            scroll: Part::default(),
            images: Part::default(),
            text_paint: Part::default(),
            hover: Part::default(),
            flaws: Part::default(),
        }
    }
}

/// What scrolling through the page showed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scroll {
    /// Screens that the page is long.
    pub folds: u32,
    /// Places that were scrolled to.
    pub stops: u32,
    /// The content scrolls in a container, not in the window.
    pub inner: bool,
    /// How many pictures load only when scrolled to.
    pub lazy_images: u32,
    /// The largest share of the screen that fixed and sticky bars took, from 0 to 1.
    pub pinned_share: f64,
    /// Those bars, such as `header.site`.
    pub pinned: Vec<String>,
    /// Time was up before the end of the page.
    pub reached_ceiling: bool,
}

/// Whether a picture arrived.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageState {
    /// It loaded, and has pixels.
    Decoded,
    /// It did not, for this reason.
    Broken(String),
    /// Nothing is known, for this reason.
    Untested(String),
}

/// One `img` that has a source.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Image {
    /// Its index in the snapshot.
    pub node: u32,
    /// The candidate that the browser chose.
    pub url: Option<Url>,
    /// Whether it loaded.
    pub state: ImageState,
    /// In image pixels; 0 when unknown or a vector picture.
    pub natural_width: u32,
}

/// The painted colours of one text whose backdrop is not a plain colour.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TextPaint {
    /// The text's index in the snapshot.
    pub node: u32,
    /// One reading for each stretch about a letter wide. Empty when the text paints nothing.
    pub readings: Part<Vec<Reading>>,
}

/// The colours of a glyph and of what lies right behind it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The glyph's red, green and blue.
    pub text: [u8; 3],
    /// Those of what lies behind it.
    pub backdrop: [u8; 3],
}

impl Reading {
    /// The text colour and the backdrop colour.
    pub fn colors(self) -> (Color, Color) {
        let color = |[red, green, blue]: [u8; 3]| Color::rgb(red, green, blue);
        (color(self.text), color(self.backdrop))
    }

    /// Their contrast, from 1 to 21.
    pub fn ratio(self) -> f64 {
        let (text, backdrop) = self.colors();
        text.contrast(backdrop)
    }
}

/// What the pointer changes about one control.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hover {
    /// Its index in the snapshot.
    pub node: u32,
    /// Each property that changed in or around it, with its value before and after.
    pub changes: Vec<(String, String, String)>,
}
