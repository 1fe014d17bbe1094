//! Text that lies over other text, is cut off or sticks out.

use serde::{Deserialize, Serialize};

use super::Picture;
use crate::{Source, Target};

/// What the sweep over all widths found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sweep {
    /// The narrowest and the widest window.
    pub span: (u32, u32),
    /// Those that a fresh load showed too.
    pub flaws: Vec<Flaw>,
    /// How many more were seen, and were over the budget.
    pub over_budget: usize,
}

/// How a layout is broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FlawKind {
    /// A text lies in one place with another, a control, an icon or a bar.
    Overlap,
    /// A neighbour's box hides part of a text or a control.
    Covered,
    /// An ancestor or the window cuts a text or a control off.
    Cut,
    /// A text leaves the box that draws its background or border.
    Spill,
    /// The page scrolls sideways.
    Overflow,
}

/// One place where boxes say that a layout is broken, with what its pixels say.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Flaw {
    /// How it is broken.
    pub kind: FlawKind,
    /// The element with the text, or the one that sticks out.
    pub target: Target,
    /// The other text, or the box. None for the window.
    pub other: Option<Target>,
    /// How far it reaches, in pixels.
    pub amount: f64,
    /// How many pixels the text paints in the doubtful area, and how many of those lie at the other text's.
    pub ink: (u32, u32),
    /// The width of the window at which it was measured.
    pub width: u32,
    /// After a sweep, the ranges of widths at which it holds.
    pub widths: Vec<(u32, u32)>,
    /// The property to blame.
    pub property: Option<String>,
    /// Where that is declared at this width.
    pub source: Option<Source>,
    /// The screen, with both elements.
    #[serde(skip)]
    pub picture: Option<Picture>,
}
