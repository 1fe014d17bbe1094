//! How a control that has been found is to be operated.

use sitegauge_core::evidence::{Control, ControlKind};
use sitegauge_core::steps::{Place, Step};
use sitegauge_explore::graph;

use crate::forms::harmless::Submission;

/// A control in the explorer's graph.
pub type Candidate = graph::Control<Plan>;

/// How a control is operated.
#[derive(Debug, Clone)]
pub enum Action {
    /// Only find out whether a click would reach it.
    Aim,
    Click,
    Play,
    Search,
    /// Send a harmless form once, to the server.
    Submit(Submission),
    /// Fill a form in, and send it in several ways.
    Use,
    /// Search, filter and sort a list.
    List,
    /// Change and remove the run's own item in a cart.
    Cart,
    /// Choose another value in a field.
    Choose,
}

#[derive(Debug, Clone)]
pub struct Plan {
    /// What the evidence says of it, but for the outcome.
    pub record: Control,
    pub action: Action,
    /// A neighbour whose click puts things back, such as the tab that was selected.
    pub undo: Option<Place>,
    /// The steps that fill the fields which it sends or may act on.
    pub fillings: Vec<Step>,
    /// Words from the page, for a search that answers nonsense with silence.
    pub search_words: Vec<String>,
    /// The same for neighbours.
    pub neighbourhood: String,
    /// It links to the page that it is on, and so does something else on any other.
    pub leads_here: bool,
    /// It heads a table's column.
    pub is_header: bool,
    pub is_menu_item: bool,
}

impl Plan {
    pub fn kind(&self) -> ControlKind {
        self.record.kind
    }

    pub fn label(&self) -> &str {
        &self.record.target.label
    }
}
