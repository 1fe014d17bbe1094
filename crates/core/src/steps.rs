//! The way to a state of a page: what a journey is written in, and how the explorer says what revealed something.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::NodeRef;

/// A page, and the steps that lead from it to the state that is meant.
#[derive(Debug, Clone, PartialEq)]
pub struct Subject {
    pub url: Url,
    pub steps: Vec<Step>,
}

/// One thing that a visitor does. As JSON or TOML it reads `{"click": "Next"}` or `{"fill": "Email", "with": "…"}`.
///
/// An element is named as a visitor would name it: by its accessible name, its label or its text. `css=` and
/// `testid=` in front of a name are for the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    #[serde(flatten)]
    #[doc(hidden)]
    pub action: Action,
    /// The text to type, or the option to choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub with: Option<String>,
    /// The step may send requests that write.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub writes: bool,
    /// The very element, where the explorer has seen it.
    #[serde(skip)]
    #[doc(hidden)]
    pub place: Option<Place>,
}

/// What a step does, and to what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Click(String),
}

impl Step {
    fn new(action: Action) -> Self {
        Self { action, with: None, writes: false, place: None }
    }

    /// Clicks a control.
    pub fn click(control: impl Into<String>) -> Self {
        Self::new(Action::Click(control.into()))
    }

    /// The same step, on an element that has been seen.
    #[doc(hidden)]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::Click(control) => write!(formatter, "click \"{control}\""),
        }
    }
}

/// Where an element stood and what it looked like: enough to find it again on a fresh page.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub selector: String,
    /// A selector without ids, for pages that make up new ones at every load.
    pub structural: String,
    pub tag: String,
    pub label: String,
    /// The first words of its own text.
    words: Vec<String>,
}

impl Place {
    /// How far into an element its first words are looked for, and how many are kept.
    const NODES_READ: usize = 40;
    const WORDS_KEPT: usize = 3;

    pub fn of(node: NodeRef<'_>) -> Self {
        let is_own_text = |inner: &NodeRef<'_>| inner.is_text() && inner.scope() == node.scope() && !node.is_field();
        let texts = node.descendants().take(Self::NODES_READ).filter(is_own_text);
        let words = texts.flat_map(|text| text.data().split(|letter: char| !letter.is_alphabetic()));
        Self {
            selector: node.selector(),
            structural: node.structural_selector(),
            tag: node.tag().into(),
            label: node.target().label,
            words: words.filter(|word| word.len() > 1).take(Self::WORDS_KEPT).map(String::from).collect(),
        }
    }

    /// Whether an element with this text, found by this selector, is the one that was meant. Safe mode judged that one.
    pub fn matches(&self, text: &str, selector: &str) -> bool {
        let is_by_id = selector.starts_with('#') && !selector.contains(' ');
        is_by_id || self.words.iter().all(|word| text.contains(word))
    }
}
