//! What a comparison found.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::{Rect, Severity, Source, Target};

/// The result of a comparison. It serialises to the JSON that the command prints.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of this format.
    pub schema: u32,
    /// What the score and the mismatches come to.
    pub verdict: Verdict,
    /// The weighted sum of the dimensions, from 0 to 100.
    pub score: f64,
    /// The page, as it was entered.
    pub actual: String,
    /// The reference, as it was entered.
    pub reference: String,
    /// The names of the viewports that were compared.
    pub viewports: Vec<String>,
    /// For a picture: how many of its pixels make one CSS pixel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// For a named comparison: its number since the last pass, from 1.
    pub attempt: Option<u32>,
    /// For a named comparison: the score of the attempt before.
    pub previous_score: Option<f64>,
    /// Present from the fifth attempt without a pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub escalation: Option<Escalation>,
    /// Each dimension's score; none where the reference cannot answer it.
    pub dimensions: BTreeMap<Dimension, Option<u32>>,
    /// One for each cause, by impact.
    pub mismatches: Vec<Mismatch>,
    /// For a site: each page's own result, by path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<PageVerdict>,
    /// What was left out because it changes by itself.
    #[serde(default)]
    pub masked: Vec<Target>,
    /// For a part of a site: its number from 1, and the number of parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<(usize, usize)>,
    /// The file in which the page was stored as a baseline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_baseline: Option<String>,
    /// What the reader should know about the run itself.
    pub warnings: Vec<String>,
    /// The requests that safe mode did not send.
    #[serde(default)]
    pub held: Vec<HeldRequest>,
    #[serde(skip)]
    pub(crate) pictures: Vec<Pictures>,
}

/// The result for one page of a site, with the states of its journeys.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageVerdict {
    /// Its address from the site's root, or a story's id.
    pub path: String,
    /// What became of it.
    pub change: Change,
    /// Its own verdict.
    pub verdict: Verdict,
    /// Its own score, from 0 to 100.
    pub score: f64,
}

/// What became of a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// It has no mismatch.
    Same,
    /// It has one or more.
    Changed,
    /// The reference lacks it.
    Added,
    /// Only the reference has it.
    Removed,
}

/// Both sides at one viewport, as picture files.
#[derive(Debug, Clone)]
pub struct Pictures {
    /// The viewport's name.
    pub viewport: String,
    /// The part of the page that the actual picture shows.
    pub area: Rect,
    /// The page, as a PNG.
    pub actual: Vec<u8>,
    /// The reference, as a PNG.
    pub reference: Vec<u8>,
    /// The part of the reference that its picture shows, in CSS pixels.
    pub reference_area: Rect,
}

/// PASS from 90 without a high-severity mismatch, REVISE from 60, FAIL below.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The page matches its reference.
    Pass,
    /// It is close, and the mismatches say what to change.
    Revise,
    /// It is far from its reference.
    #[default]
    Fail,
}

/// One of the six scored aspects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dimension {
    /// Positions, sizes, spacing and order.
    Layout,
    /// Fonts, and the size, weight and spacing of type.
    Typography,
    /// The colours of text, backgrounds and borders.
    Color,
    /// What differs at some viewports only.
    Responsive,
    /// Hover, focus and other states.
    Interactive,
    /// Text, pictures and elements that are missing, added or changed.
    Content,
}

impl Dimension {
    /// In the order of their weights.
    pub(crate) const ALL: [Self; 6] =
        [Self::Layout, Self::Typography, Self::Color, Self::Responsive, Self::Interactive, Self::Content];

    /// Its name in lower case, as in JSON.
    pub fn name(self) -> &'static str {
        ["layout", "typography", "color", "responsive", "interactive", "content"][self as usize]
    }
}

/// One cause of difference, however many elements show it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Mismatch {
    /// The dimension whose score it lowers.
    pub dimension: Dimension,
    /// A high one holds the verdict at REVISE.
    pub severity: Severity,
    /// The first element of the actual page that shows it. For something missing, the element that should hold it.
    pub target: Target,
    /// For a site: the paths of the pages that show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<String>,
    /// The journey that leads to the state in which it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journey: Option<String>,
    /// The journey's `look` step; none for the state after its last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look: Option<String>,
    /// A CSS property, or one of `text`, `picture`, `pixels`, `font`, `element`, `position`, `size`, `order`, `state`,
    /// `viewport` and `page`.
    pub property: String,
    /// `hover`, `focus`, `active`, `disabled` or `loading`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// What the reference has.
    pub expected: String,
    /// What the page has.
    pub actual: String,
    /// The names of the viewports at which it shows.
    pub viewports: Vec<String>,
    /// How many elements show it.
    pub elements: usize,
    /// The line to change, where that is known.
    pub source: Option<Source>,
    /// What to change, in words.
    pub fix: String,
    /// The score once this mismatch and all before it are fixed.
    pub score_after_fix: f64,
    /// Where it shows at each viewport.
    #[serde(skip)]
    pub(crate) boxes: Vec<(String, Rect)>,
    /// Where the reference has what is missing.
    #[serde(skip)]
    pub(crate) expected_boxes: Vec<(String, Rect)>,
}

/// What to do after five attempts without a pass.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Escalation {
    /// The highest score of these attempts.
    pub best_score: f64,
    /// The number of the attempt that had it.
    pub best_attempt: u32,
    /// The mismatch that most attempts had.
    pub recurring: Option<String>,
    /// What to try next, in words.
    pub recommendation: String,
}

impl Comparison {
    /// Whether the verdict is PASS.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}

/// Gives the HTML report its pictures.
pub fn attach_pictures(comparison: &mut Comparison, pictures: Vec<Pictures>) {
    comparison.pictures = pictures;
}
