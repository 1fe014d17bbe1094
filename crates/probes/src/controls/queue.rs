//! Which control is tried next, and what has come of each. The order never depends on timing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use sitegauge_core::evidence::{ControlKind, Controls, Effect, Outcome, State, Untested};
use sitegauge_core::steps::Step;
use sitegauge_core::words;
use sitegauge_driver::lock;

use super::attempt::Hints;
use super::candidate::Candidate;
use super::reveal::Revealed;

/// Sorting and paging bring ever more rows. Their controls are left out once a column has this many.
const ROWS_TRIED: usize = 3;
/// Controls past the budget that are still listed by name.
const MOST_LISTED: usize = 100;

/// What came of the controls in the site's shared header, navigation and footer, so that they are operated once a run.
#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, (Outcome, Revealed)>>);

/// Which controls a round takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Phone,
    Tabs,
    All,
    /// Revealed ones, after the thorough tries.
    Late,
}

/// One try that is due.
pub struct Turn {
    /// The candidate's place in the queue.
    pub place: usize,
    pub candidate: Candidate,
    /// Given for a thorough try.
    pub hints: Option<Hints>,
}

pub struct Queue<'a> {
    memory: &'a Memory,
    candidates: Vec<Candidate>,
    /// Places of candidates that have had their quick try.
    taken: HashSet<usize>,
    /// Candidates that need a thorough try, with what the quick one saw.
    doubts: BTreeMap<usize, Hints>,
    /// What each control brought into view.
    revealed: BTreeMap<usize, Revealed>,
    /// The controls whose revealed controls have been taken in.
    adopted: HashSet<usize>,
}

impl<'a> Queue<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        Self {
            memory,
            candidates: Vec::new(),
            taken: HashSet::new(),
            doubts: BTreeMap::new(),
            revealed: BTreeMap::new(),
            adopted: HashSet::new(),
        }
    }

    pub fn add(&mut self, candidates: impl Iterator<Item = Candidate>) {
        self.candidates.extend(candidates);
    }

    /// Adds the controls that show only on a phone, and its menu button.
    pub fn add_from_phone(&mut self, controls: Vec<Candidate>, menu: Option<Candidate>) {
        let is_menu = |candidate: &Candidate| {
            menu.as_ref().is_some_and(|menu| menu.control.target.selector == candidate.control.target.selector)
        };
        self.candidates.retain(|known| !(known.is_hidden && is_menu(known)));
        // A script may lay a page out anew for a phone, which moves its controls.
        let look = |candidate: &Candidate| (candidate.shape.clone(), candidate.control.target.label.clone());
        let shown: HashSet<_> = self.candidates.iter().filter(|known| !known.is_hidden).map(look).collect();
        let is_own = |candidate: &Candidate| {
            !candidate.is_hidden
                && candidate.counts_against_budget()
                && !is_menu(candidate)
                && !shown.contains(&look(candidate))
        };
        for candidate in controls.into_iter().filter(is_own) {
            self.adopt(Candidate { is_new: true, ..candidate });
        }
        self.candidates.extend(menu);
    }

    fn adopt(&mut self, candidate: Candidate) {
        let alike = self
            .candidates
            .iter()
            .filter(|known| candidate.column.is_some() && known.column == candidate.column)
            .count();
        match self.candidates.iter_mut().find(|known| known.is_same_as(&candidate)) {
            Some(known) if known.is_hidden => *known = candidate,
            None if candidate.is_new && alike < ROWS_TRIED => self.candidates.push(candidate),
            _ => {}
        }
    }

    /// Takes in what has been revealed, and what other pages know of the controls that they share with this one.
    fn catch_up(&mut self) {
        loop {
            let memory = lock(&self.memory.0);
            for (place, candidate) in self
                .candidates
                .iter_mut()
                .enumerate()
                .filter(|(place, candidate)| candidate.is_due() && !self.taken.contains(place))
            {
                if let Some((outcome, revealed)) = candidate.shared_key.as_ref().and_then(|key| memory.get(key)) {
                    candidate.settle(outcome.clone());
                    self.revealed.insert(place, revealed.clone());
                }
            }
            drop(memory);
            let fresh = self.revealed.iter().filter(|(place, _)| self.adopted.insert(**place));
            let found: Vec<_> = fresh.flat_map(|(_, revealed)| revealed.candidates.clone()).collect();
            if found.is_empty() {
                return;
            }
            found.into_iter().for_each(|candidate| self.adopt(candidate));
        }
    }

    /// The candidates to try next: distinct kinds first, within the budget.
    pub fn next_round(&mut self, phase: Phase, budget: usize) -> Vec<Turn> {
        self.catch_up();
        let first_viewport = self.candidates.first().map(|first| &first.control.viewport);
        let is_in_phase = |candidate: &Candidate| match phase {
            Phase::Phone => {
                candidate.control.kind == ControlKind::Menu
                    || (candidate.control.viewport.is_phone() && Some(&candidate.control.viewport) != first_viewport)
            }
            Phase::Tabs => candidate.control.kind == ControlKind::Tab,
            Phase::All => true,
            Phase::Late => candidate.depth() > 0,
        };
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let mut due = Vec::new();
        for (place, candidate) in self.candidates.iter().enumerate() {
            if candidate.is_due() && !self.taken.contains(&place) && is_in_phase(candidate) {
                let alike = seen.entry(&candidate.shape).or_default();
                *alike += 1;
                due.push((*alike, candidate.control.kind, place));
            }
        }
        due.sort();
        let mut left = 0..budget;
        let mut places: Vec<_> = due
            .into_iter()
            .map(|(_, _, place)| place)
            .filter(|place| !self.candidates[*place].counts_against_budget() || left.next().is_some())
            .collect();
        places.sort_by_cached_key(|place| {
            let control = &self.candidates[*place].control;
            let name = (control.kind == ControlKind::Tab).then(|| control.target.label.to_lowercase());
            (control.viewport.is_phone(), control.kind, name, *place)
        });
        self.taken.extend(&places);
        places.into_iter().map(|place| Turn { place, candidate: self.candidates[place].clone(), hints: None }).collect()
    }

    pub fn doubt(&mut self, place: usize, hints: Hints) {
        self.doubts.insert(place, hints);
    }

    pub fn take_doubts(&mut self) -> Vec<Turn> {
        let turn = |(place, hints): (usize, Hints)| Turn {
            place,
            candidate: self.candidates[place].clone(),
            hints: Some(hints),
        };
        let mut turns: Vec<_> = std::mem::take(&mut self.doubts).into_iter().map(turn).collect();
        turns.sort_by_key(|turn| (turn.candidate.control.viewport.is_phone(), turn.candidate.action.types()));
        turns
    }

    pub fn settle(&mut self, place: usize, outcome: Outcome, revealed: Revealed) {
        self.candidates[place].settle(outcome);
        self.revealed.insert(place, revealed);
    }

    /// Ends the tries: what has had none is over budget.
    pub fn close(&mut self) {
        self.catch_up();
        self.candidates
            .iter_mut()
            .filter(|candidate| candidate.is_due())
            .for_each(|candidate| candidate.settle(Outcome::Untested(Untested::OverBudget)));
    }

    pub fn has_outcome(&self, test: impl Fn(&Outcome) -> bool) -> bool {
        self.candidates.iter().any(|candidate| test(&candidate.control.outcome))
    }

    pub fn theme_switch(&self) -> Option<Vec<Step>> {
        let darkens = |candidate: &&Candidate| matches!(&candidate.control.outcome, Outcome::Operated(click) if click.darkens && click.address.is_none() && click.choice.as_ref().is_none_or(|choice| choice.opened.is_none()));
        self.candidates
            .iter()
            .filter(|candidate| !candidate.control.viewport.is_phone())
            .find(darkens)
            .map(|switch| switch.found.way_through())
    }

    /// A working neighbour whose click may give this control something to do, as "next" does for "previous".
    pub fn primer_for(&self, candidate: &Candidate) -> Option<Candidate> {
        let changes_the_page = |other: &&Candidate| match &other.control.outcome {
            Outcome::Operated(click) => {
                let in_place = |effect: &Effect| {
                    matches!(effect, Effect::Text | Effect::Content | Effect::State | Effect::Layout | Effect::Scroll)
                };
                !click.expanded && click.effects.iter().any(in_place) && !click.effects.contains(&Effect::Overlay)
            }
            _ => false,
        };
        let neighbours = self
            .candidates
            .iter()
            .filter(|other| other.group == candidate.group && other.control.kind == candidate.control.kind);
        neighbours.filter(changes_the_page).max_by_key(|other| words::is_forward(&other.control.target.label)).cloned()
    }

    /// The controls, and each distinct state once.
    pub fn finish(self) -> (Controls, Vec<Arc<State>>) {
        let mut controls = Controls::default();
        let mut memory = lock(&self.memory.0);
        for (place, candidate) in self.candidates.into_iter().enumerate() {
            match (&candidate.control.outcome, candidate.shared_key) {
                (Outcome::Untested(Untested::OverBudget), _) => controls.over_budget.push(candidate.control.kind),
                (outcome @ Outcome::Operated(click), Some(key)) if click.unready.is_none() => {
                    memory
                        .entry(key)
                        .or_insert_with(|| (outcome.clone(), self.revealed.get(&place).cloned().unwrap_or_default()));
                }
                _ => {}
            }
            if controls.over_budget.len() <= MOST_LISTED
                || !matches!(candidate.control.outcome, Outcome::Untested(Untested::OverBudget))
            {
                controls.controls.push(candidate.control);
            }
        }
        controls.controls.sort_by_cached_key(|control| {
            let path = control.path.iter().chain([&control.target.label]).map(|part| part.to_lowercase());
            (control.kind, (control.kind == ControlKind::Tab).then(|| path.collect::<Vec<_>>()))
        });
        let mut seen = HashSet::new();
        let states =
            self.revealed.into_values().filter_map(|revealed| revealed.state).filter(|(look, _)| seen.insert(*look));
        (controls, states.map(|(_, state)| state).collect())
    }
}
