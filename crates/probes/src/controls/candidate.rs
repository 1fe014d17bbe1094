//! A control that has been found, with the plan for operating it.

use sitegauge_core::NodeRef;
use sitegauge_core::evidence::{Control, ControlKind, Outcome};
use sitegauge_core::text::has_phrase;

use super::forms::Filling;
use super::kinds::is_backward;

/// Finds an element again on a fresh page.
#[derive(Debug, Clone, PartialEq)]
pub struct Locator {
    pub selector: String,
    /// For pages that make up new ids at every load.
    pub structural: String,
    /// The first word of its own text, if it has any.
    word: Option<String>,
}

impl Locator {
    pub fn of(node: NodeRef<'_>) -> Self {
        let own_texts = node
            .descendants()
            .take(40)
            .filter(|inner| inner.is_text() && inner.scope() == node.scope() && !node.is_field());
        let word = own_texts
            .flat_map(|text| text.data().split(|letter: char| !letter.is_alphabetic()))
            .find(|word| word.len() > 1);
        Self { selector: node.selector(), structural: node.structural_selector(), word: word.map(String::from) }
    }

    /// Whether an element with this text, found by this selector, is the one that was meant. Safe mode judged that one.
    pub fn matches(&self, text: &str, selector: &str) -> bool {
        let is_by_id = selector.starts_with('#') && !selector.contains(' ');
        is_by_id || self.word.as_ref().is_none_or(|word| text.contains(word))
    }
}

/// How a control is operated.
#[derive(Debug, Clone)]
pub enum Action {
    /// Only find out whether a click would reach it.
    Aim,
    Click,
    Play,
    Search,
    Submit(Vec<Filling>),
}

impl Action {
    pub fn types(&self) -> bool {
        matches!(self, Self::Search | Self::Submit(_))
    }
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub control: Control,
    /// What is clicked or typed into. For a form, its submit button or its last field.
    pub locator: Locator,
    pub action: Action,
    /// The controls to click first, so that it shows.
    pub via: Vec<Locator>,
    /// A neighbour whose click puts things back, such as the tab that was selected.
    pub undo: Option<Locator>,
    /// An empty field beside it, which it may act on.
    pub field: Option<Locator>,
    /// The same for controls that look alike.
    pub shape: String,
    /// The same for neighbours.
    pub group: String,
    /// Set for a control that other pages of the site are likely to share.
    pub shared_key: Option<String>,
    /// The user lifted safe mode's words for it.
    pub is_allowed: bool,
    pub is_hidden: bool,
    pub is_menu_item: bool,
    pub is_settled: bool,
}

impl Candidate {
    pub fn is_due(&self) -> bool {
        !self.is_settled
    }

    pub fn settle(&mut self, outcome: Outcome) {
        (self.control.outcome, self.is_settled) = (outcome, true);
    }

    /// Jumps have a budget of their own, and aiming is cheap.
    pub fn counts_against_budget(&self) -> bool {
        !matches!(self.control.kind, ControlKind::Jump | ControlKind::Link | ControlKind::Menu)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let (own, others) = (&self.control, &other.control);
        // An app that draws only the active panel puts other controls in the same place.
        own.kind == others.kind
            && own.target.selector == others.target.selector
            && own.target.label == others.target.label
    }

    pub fn is_forward(&self) -> bool {
        has_phrase(
            &self.control.target.label,
            &["next", "forward", "more", "increase", "weiter", "suivant", "siguiente"],
        ) || matches!(self.control.target.label.as_str(), "+" | "›" | "»" | "→" | ">")
    }

    pub fn is_backward(&self) -> bool {
        is_backward(&self.control.target.label)
    }
}
