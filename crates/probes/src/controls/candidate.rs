//! A control that has been found, with the plan for operating it.

use sitegauge_core::evidence::{Control, ControlKind, Outcome};
use sitegauge_core::steps::{self, Place, Step};
use sitegauge_driver::explorer::{Compartment, Found};

use super::forms::Filling;
use super::reveal::Known;

/// How a control is operated.
#[derive(Debug, Clone)]
pub enum Action {
    /// Only find out whether a click would reach it.
    Aim,
    Click,
    Play,
    Search,
    Submit(Vec<Filling>),
    /// Choose another value in a field.
    Choose,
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
    pub found: Found,
    pub action: Action,
    /// A neighbour whose click puts things back, such as the tab that was selected.
    pub undo: Option<Place>,
    /// An empty field beside it, which it may act on.
    pub field: Option<Place>,
    /// Words from the page, for a search that answers nonsense with silence.
    pub search_words: Vec<String>,
    /// What showed in the state where it was found, and on the way there.
    pub known: Known,
    /// It did not show in any state before that one.
    pub is_new: bool,
    /// It heads a table's column.
    pub is_header: bool,
    /// The same for controls that look alike.
    pub shape: String,
    /// The same for the controls in one column of a table.
    pub column: Option<String>,
    /// Its frame or, failing that, its row.
    pub compartment: Option<Compartment>,
    /// The same for neighbours.
    pub group: String,
    /// Set for a control that other pages of the site are likely to share.
    pub shared_key: Option<String>,
    pub is_hidden: bool,
    pub is_menu_item: bool,
    pub is_settled: bool,
}

impl Candidate {
    pub fn is_due(&self) -> bool {
        !self.is_settled
    }

    pub fn settle(&mut self, outcome: Outcome) {
        self.control.outcome = outcome;
        self.is_settled = true;
    }

    /// How many clicks it takes to reveal it.
    pub fn depth(&self) -> usize {
        self.found.via.iter().filter(|step| !types(step)).count()
    }

    /// Whether harmless values are typed before it is operated.
    pub fn types_values(&self) -> bool {
        matches!(self.action, Action::Submit(_)) || self.field.is_some() || self.found.via.iter().any(types)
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
}

fn types(step: &Step) -> bool {
    !matches!(step.action, steps::Action::Click(_) | steps::Action::Hover(_))
}
