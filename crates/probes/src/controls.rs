//! Operates a page's controls: tabs first, then navigation, buttons, media, search and forms.
//!
//! Every control gets a quick try on a page that is restored after each. Whatever does not plainly work gets a
//! thorough try on a fresh page, and only that decides a failure.

mod attempt;
mod candidate;
mod discover;
mod forms;
mod kinds;
mod media;
mod pixels;
mod restore;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use futures_util::future::join_all;
use sitegauge_core::evidence::{ControlKind, Controls, Effect, Outcome, Untested};
use sitegauge_core::{EngineError, Page, Viewport, words};
use sitegauge_driver::explorer::{Stage, Survey};
use sitegauge_driver::lock;
use tokio::time::Instant;

use self::attempt::{Attempt, Hints};
use self::candidate::{Action, Candidate};
use self::discover::Discovery;
pub use self::discover::Wanted;
pub use self::kinds::is_in_navigation;
use sitegauge_driver::Visit;

/// Pages that one page's controls are tried on at once. Much of a try is waiting for frames.
const STAGES: usize = 2;
/// How many controls deep a hidden control is still sought.
const DEEPEST: usize = 3;
/// Dead controls of one page that get pictures.
const PICTURED: usize = 2;

/// What came of the controls in the site's shared header, navigation and footer, so that they are operated once a run.
#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, Outcome>>);

/// One page's controls while they are operated. What is here when the run is cut short still counts.
pub struct Operator<'a> {
    visit: Visit,
    wanted: Wanted,
    memory: &'a Memory,
    deadline: Instant,
    pictures_left: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    candidates: Vec<Candidate>,
    /// Places of candidates that have had their turn, or never get one.
    taken: HashSet<usize>,
    /// Candidates that need a thorough try, with what the quick one saw.
    doubts: Vec<(usize, Hints)>,
    /// Controls that each control brought into view.
    revealed: Vec<(usize, Vec<Candidate>)>,
    over_budget: HashSet<usize>,
}

impl<'a> Operator<'a> {
    /// The visit's pages must be opened with [`sitegauge_driver::scripts::HOOKS`].
    pub fn new(visit: &Visit, wanted: Wanted, memory: &'a Memory) -> Self {
        let visit = visit.clone();
        let deadline = Instant::now() + visit.budget.page_time;
        let pictures_left = AtomicUsize::new(if wanted.pictures { PICTURED } else { 0 });
        Self { visit, wanted, memory, deadline, pictures_left, state: Mutex::default() }
    }

    /// Finds the controls in the page as loaded, at each viewport.
    pub fn discover(&self, views: Vec<(&Viewport, Survey<'_>)>) {
        let first_phone = views.iter().position(|(viewport, _)| viewport.is_phone());
        for (index, (viewport, survey)) in views.into_iter().enumerate() {
            let discovery = Discovery { survey, viewport, wanted: self.wanted };
            let is_first_phone = first_phone == Some(index);
            let found = if index == 0 { discovery.controls() } else { Vec::new() };
            lock(&self.state).candidates.extend(found.into_iter().chain(discovery.menu().filter(|_| is_first_phone)));
        }
    }

    /// Operates what was discovered. `spare` are measured pages that nothing else needs.
    pub async fn run(&self, spare: Vec<(Viewport, Box<dyn Page>)>) {
        let mut stages = Vec::new();
        for (viewport, page) in spare {
            let mut stage = Stage::adopt(self.visit.clone(), page, &viewport).await;
            // The phone's one control is tried on the page as it stands.
            if let Some((place, menu)) = self.take_menu(&viewport) {
                self.try_one(&mut stage, place, &menu, None).await;
            }
            stages.push(stage);
        }
        stages.resize_with(STAGES, || Stage::new(self.visit.clone()));
        self.try_quickly(&mut stages).await;
        let doubts = self.take_doubts();
        stages.iter_mut().for_each(Stage::retire_if_used);
        self.share_out(&mut stages, doubts).await;
    }

    fn take_menu(&self, viewport: &Viewport) -> Option<(usize, Candidate)> {
        let state = &mut *lock(&self.state);
        let is_menu = |candidate: &Candidate| {
            candidate.control.kind == ControlKind::Menu && candidate.control.viewport == *viewport && candidate.is_due()
        };
        let place = state.candidates.iter().position(is_menu)?;
        state.taken.insert(place).then(|| (place, state.candidates[place].clone()))
    }

    async fn try_quickly(&self, stages: &mut [Stage]) {
        let (mut budget, mut last) = (self.visit.budget.controls, Vec::new());
        // Tabs go first and to their full depth, since they hide the rest; they may take two thirds of the budget.
        for (tabs_only, reserved) in [(true, budget / 3), (false, 0)] {
            while let round = self.next_round(tabs_only, budget.saturating_sub(reserved))
                && !round.is_empty()
            {
                budget = budget
                    .saturating_sub(round.iter().filter(|(_, candidate)| candidate.counts_against_budget()).count());
                let mut work: Vec<_> = round.into_iter().map(|(place, candidate)| (place, candidate, None)).collect();
                last.extend(work.extract_if(.., |item| item.1.action.types()));
                self.share_out(stages, work).await;
                self.adopt_revealed();
            }
        }
        // Typing costs a reload, which the thorough tries need anyway.
        self.share_out(stages, last).await;
    }

    /// Ends the quick tries: what has had none is over budget.
    fn take_doubts(&self) -> Vec<(usize, Candidate, Option<Hints>)> {
        let state = &mut *lock(&self.state);
        state.over_budget = (0..state.candidates.len())
            .filter(|place| !state.taken.contains(place) && state.candidates[*place].is_due())
            .collect();
        state.doubts.sort_by_key(|doubt| (state.candidates[doubt.0].action.types(), doubt.0));
        state.doubts.drain(..).map(|(place, hints)| (place, state.candidates[place].clone(), Some(hints))).collect()
    }

    /// Whether some control was left untried for lack of time.
    pub fn reached_ceiling(&self) -> bool {
        let is_late = |candidate: &Candidate| matches!(candidate.control.outcome, Outcome::Untested(Untested::TooLate));
        lock(&self.state).candidates.iter().any(is_late)
    }

    pub fn finish(self) -> Controls {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut controls = Controls::default();
        let mut memory = lock(&self.memory.0);
        for (place, candidate) in state.candidates.into_iter().enumerate() {
            if state.over_budget.contains(&place) {
                controls.over_budget.push(candidate.control.kind);
                continue;
            }
            if let (Some(key), Outcome::Operated(_)) = (candidate.shared_key, &candidate.control.outcome) {
                memory.entry(key).or_insert_with(|| candidate.control.outcome.clone());
            }
            controls.controls.push(candidate.control);
        }
        controls.controls.sort_by_cached_key(|control| {
            let name = [&control.path[..], std::slice::from_ref(&control.target.label)].concat();
            (
                control.kind,
                (control.kind == ControlKind::Tab)
                    .then(|| name.iter().map(|part| part.to_lowercase()).collect::<Vec<_>>()),
            )
        });
        controls
    }

    /// The candidates to try next: distinct kinds first, within the budget.
    fn next_round(&self, tabs_only: bool, budget: usize) -> Vec<(usize, Candidate)> {
        let (state, memory) = (&mut *lock(&self.state), lock(&self.memory.0));
        let mut seen: HashMap<String, usize> = HashMap::new();
        let mut due = Vec::new();
        for (place, candidate) in state.candidates.iter_mut().enumerate() {
            if let Some(outcome) = candidate.shared_key.as_ref().and_then(|key| memory.get(key))
                && (candidate.is_due() || candidate.is_hidden)
            {
                candidate.is_hidden = false;
                candidate.settle(outcome.clone());
            }
            if candidate.is_due()
                && !state.taken.contains(&place)
                && (!tabs_only || candidate.control.kind == ControlKind::Tab)
            {
                let alike = seen.entry(candidate.shape.clone()).or_default();
                *alike += 1;
                due.push((*alike, candidate.control.kind, place));
            }
        }
        due.sort();
        let mut left = budget;
        due.retain(|(_, _, place)| {
            !state.candidates[*place].counts_against_budget() || left.checked_sub(1).map(|less| left = less).is_some()
        });
        due.sort_by_cached_key(|(_, kind, place)| {
            (
                *kind,
                (*kind == ControlKind::Tab).then(|| state.candidates[*place].control.target.label.to_lowercase()),
                *place,
            )
        });
        state.taken.extend(due.iter().map(|due| due.2));
        due.into_iter().map(|(_, _, place)| (place, state.candidates[place].clone())).collect()
    }

    /// Takes in what the last round brought into view, in an order that does not depend on timing.
    fn adopt_revealed(&self) {
        let state = &mut *lock(&self.state);
        state.revealed.sort_by_key(|revealed| revealed.0);
        for candidate in state.revealed.drain(..).flat_map(|revealed| revealed.1) {
            match state.candidates.iter_mut().find(|known| known.is_same_as(&candidate)) {
                Some(known) if known.is_hidden => *known = candidate,
                Some(_) => {}
                None => state.candidates.push(candidate),
            }
        }
    }

    async fn share_out(&self, stages: &mut [Stage], work: Vec<(usize, Candidate, Option<Hints>)>) {
        let wanted_stages = work.len().div_ceil(if work.iter().any(|item| item.2.is_some()) { 2 } else { 4 });
        let queue = Mutex::new(work.into_iter());
        let next = || lock(&queue).next();
        let working = stages.iter_mut().take(wanted_stages).map(|stage| async {
            while let Some((place, candidate, hints)) = next() {
                self.try_one(stage, place, &candidate, hints).await;
                self.visit.heartbeat.beat();
            }
        });
        join_all(working).await;
    }

    async fn try_one(&self, stage: &mut Stage, place: usize, candidate: &Candidate, hints: Option<Hints>) {
        let settle = |outcome| lock(&self.state).candidates[place].settle(outcome);
        if Instant::now() > self.deadline {
            return settle(Outcome::Untested(Untested::TooLate));
        }
        let is_thorough = hints.is_some();
        let primer = self.primer_for(candidate).filter(|_| is_thorough);
        let pictured = is_thorough
            && matches!(candidate.action, Action::Click)
            && self
                .pictures_left
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1))
                .is_ok();
        let attempt =
            Attempt { candidate, visit: &self.visit, wanted: self.wanted, hints, primer: primer.as_ref(), pictured };
        match attempt.run(stage).await {
            Ok(tried) if tried.is_conclusive || is_thorough => {
                let state = &mut *lock(&self.state);
                state.candidates[place].settle(tried.outcome);

                if candidate.found.via.len() < DEEPEST {
                    state.revealed.push((place, tried.revealed));
                }
            }
            Ok(tried) => lock(&self.state).doubts.push((place, tried.hints)),
            Err(error) => {
                stage.discard();
                // A frozen handler would only freeze again; anything else may have been another control's doing.
                match error {
                    EngineError::Stalled(_) => settle(Outcome::Untested(Untested::Other(error.to_string()))),
                    _ if is_thorough => settle(Outcome::Untested(Untested::Other(error.to_string()))),
                    _ => lock(&self.state).doubts.push((place, Hints::default())),
                }
            }
        }
    }

    /// A working neighbour whose click may give this control something to do, as "next" does for "previous".
    fn primer_for(&self, candidate: &Candidate) -> Option<Candidate> {
        let state = lock(&self.state);
        let changes_the_page = |other: &&Candidate| match &other.control.outcome {
            Outcome::Operated(click) => {
                let in_place = |effect: &Effect| {
                    matches!(effect, Effect::Text | Effect::Content | Effect::State | Effect::Layout | Effect::Scroll)
                };
                !click.expanded && click.effects.iter().any(in_place) && !click.effects.contains(&Effect::Overlay)
            }
            _ => false,
        };
        let neighbours = state
            .candidates
            .iter()
            .filter(|other| other.group == candidate.group && other.control.kind == candidate.control.kind);
        neighbours.filter(changes_the_page).max_by_key(|other| words::is_forward(&other.control.target.label)).cloned()
    }
}
