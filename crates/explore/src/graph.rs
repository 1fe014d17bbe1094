//! The controls that have been found, and the states that they lead to. It is plain data.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use sitegauge_core::Viewport;
use sitegauge_core::evidence::{Outcome, State, Untested};
use sitegauge_core::steps::{Action, Step};

use crate::look::Known;
use crate::restore::{Change, Compartment, Extent};
use crate::survey::Found;

/// A control in one state. `P` is a probe's plan for it.
#[derive(Debug, Clone)]
pub struct Control<P> {
    pub found: Found,
    pub viewport: Viewport,
    /// What each step of the way to it changes.
    pub changes: Vec<Change>,
    /// What shows in its state, and has shown on the way there.
    pub known: Known,
    pub traits: Traits,
    pub plan: P,
    pub status: Status,
}

/// What the graph and the schedule need to know of a control.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// The same for this control, in whichever state it is found.
    pub identity: String,
    /// The same for controls that look alike. Each shape gets a try before any gets a second.
    pub shape: String,
    pub group: Group,
    /// Controls are tried in the order of this number, and then of this name.
    pub rank: (u8, String),
    /// Trying it is cheap, and costs none of the budget.
    pub is_free: bool,
    /// It does not show in its state, though the pointer may bring it out.
    pub is_hidden: bool,
    /// It did not show in any state before its own.
    pub is_new: bool,
    /// It may work on one screen and not on another, as a link in a phone's drawer does.
    pub is_tried_on_each_screen: bool,
    /// The same for the controls in one column of a table, or for the forms that its rows open, with how many are wanted.
    pub series: Option<(String, usize)>,
    pub compartment: Option<Compartment>,
    /// Set for a control that other pages of the site are likely to share.
    pub shared_key: Option<String>,
}

/// Which share of the budget a control has first claim to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Group {
    Phone,
    Tabs,
    #[default]
    Rest,
}

/// How far a control has got.
#[derive(Debug, Clone)]
pub enum Status {
    Due,
    /// Its first try came to this, which only a second try may confirm.
    Doubted(Outcome),
    Done(Outcome),
}

/// What operating a control leads to.
#[derive(Clone)]
pub struct Edge<P> {
    pub change: Change,
    /// The state as it was measured, if it was.
    pub state: Option<Arc<State>>,
    /// The controls that show there.
    pub controls: Vec<Control<P>>,
}

pub struct Graph<P> {
    /// In the order in which they were taken in.
    pub controls: Vec<Control<P>>,
    /// By the place of the control that each starts from.
    pub edges: BTreeMap<usize, Edge<P>>,
    /// The edges whose controls are still to be taken in.
    unread: BTreeSet<usize>,
}

impl<P> Control<P> {
    pub fn new(found: Found, viewport: Viewport, traits: Traits, plan: P) -> Self {
        Self { found, viewport, changes: Vec::new(), known: Known::default(), traits, plan, status: Status::Due }
    }

    /// How many clicks it takes to reveal it.
    pub fn depth(&self) -> usize {
        self.found.via.iter().filter(|step| !is_typed(step)).count()
    }

    pub fn is_due(&self) -> bool {
        matches!(self.status, Status::Due)
    }

    fn was_left_hidden(&self) -> bool {
        matches!(self.status, Status::Done(Outcome::Untested(Untested::Hidden)))
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        if let Status::Done(outcome) = &self.status { Some(outcome) } else { None }
    }
}

/// Whether a step puts a value in a field.
pub fn is_typed(step: &Step) -> bool {
    !matches!(step.action, Action::Click(_) | Action::Hover(_))
}

impl<P> Default for Graph<P> {
    fn default() -> Self {
        Self { controls: Vec::new(), edges: BTreeMap::new(), unread: BTreeSet::new() }
    }
}

impl<P: Clone> Graph<P> {
    /// Takes in a control that some state shows, unless it is known to show in another.
    pub fn adopt(&mut self, control: Control<P>) {
        let traits = &control.traits;
        let fellows = self.controls.iter().filter(|known| known.traits.series == traits.series);
        let is_wanted = traits.is_new && traits.series.as_ref().is_none_or(|(_, wanted)| fellows.count() < *wanted);
        let is_the_same = |known: &&mut Control<P>| {
            let is_elsewhere = traits.is_tried_on_each_screen && known.viewport != control.viewport;
            known.traits.identity == traits.identity && (known.traits.is_hidden || !is_elsewhere)
        };
        match self.controls.iter_mut().find(is_the_same) {
            Some(known) if known.traits.is_hidden && (!traits.is_hidden || known.was_left_hidden()) => *known = control,
            None if is_wanted => self.controls.push(control),
            _ => {}
        }
    }

    /// Notes what came of a control.
    pub fn settle(&mut self, place: usize, outcome: Outcome, edge: Option<Edge<P>>) {
        let Some(control) = self.controls.get_mut(place) else { return };
        control.status = Status::Done(outcome);
        let Some(mut edge) = edge else { return };
        let mut changes = control.changes.clone();
        changes.resize(control.found.via.len(), Change::default());
        changes.push(edge.change.clone());
        for revealed in &mut edge.controls {
            revealed.changes = changes.clone();
            // A form's edge has many steps, of which none can be taken back.
            if edge.change.extent == Extent::Lasting {
                revealed.changes.resize(revealed.found.via.len(), edge.change.clone());
            }
        }
        self.edges.insert(place, edge);
        self.unread.insert(place);
    }

    /// Takes in what has been revealed, in an order that does not depend on which try ended first. Says whether there was any.
    pub fn grow(&mut self) -> bool {
        let unread = std::mem::take(&mut self.unread);
        let revealed: Vec<_> =
            unread.iter().filter_map(|place| self.edges.get(place)).flat_map(|edge| edge.controls.clone()).collect();
        let has_grown = !revealed.is_empty();
        revealed.into_iter().for_each(|control| self.adopt(control));
        has_grown
    }

    /// Each distinct state once, with the first way to it.
    pub fn states(&self) -> Vec<Arc<State>> {
        let mut seen = HashSet::new();
        self.edges.values().filter_map(|edge| edge.state.clone()).filter(|state| seen.insert(state.identity)).collect()
    }
}
