//! Operates a page's controls: those of a phone first, then tabs, navigation, buttons, media, search, forms and fields.
//!
//! Every control gets a quick try on a page that is restored after each. Whatever does not plainly work gets a
//! thorough try on a fresh page, and only that decides a failure.

mod attempt;
mod candidate;
mod dialog;
mod discover;
mod fields;
pub(crate) mod forms;
mod kinds;
mod media;
mod menu;
mod operate;
mod pixels;
mod queue;
mod record;
mod restore;
mod reveal;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use futures_util::future::join_all;
use sitegauge_core::evidence::{ControlKind, Controls, Effect, Outcome, State, Untested};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, Level, NodeRef, Page, Viewport};
use sitegauge_driver::explorer::{Stage, Survey};
use sitegauge_driver::{Visit, click, decoy, lock};
use tokio::time::Instant;

use self::attempt::{Attempt, Hints, Tried};
use self::candidate::Action;
use self::discover::Discovery;
pub use self::discover::Wanted;
pub use self::kinds::is_in_navigation;
pub use self::queue::Memory;
use self::queue::{Phase, Queue, Turn};
use self::reveal::Known;

/// Pages that one page's controls are tried on at once. Much of a try is waiting for frames.
const STAGES: usize = 2;
/// How many clicks deep a hidden control is still sought.
const DEEPEST: usize = 4;
/// Dead controls of one page that get pictures.
const PICTURED: usize = 2;

/// One page's controls while they are operated. What is here when the run is cut short still counts.
pub struct Operator<'a> {
    visit: Visit,
    wanted: Wanted,
    styles: Vec<&'static str>,
    level: Level,
    deadline: Instant,
    pictures_left: AtomicUsize,
    queue: Mutex<Queue<'a>>,
    fault: OnceLock<EngineError>,
    /// Set once decoys have been clicked on this page.
    decoy: tokio::sync::OnceCell<()>,
}

/// What came of a page's controls.
pub struct Operated {
    pub controls: Controls,
    pub states: Vec<Arc<State>>,
    /// Why the page could not be opened again, if it could not.
    pub fault: Option<EngineError>,
}

impl<'a> Operator<'a> {
    /// The visit's pages must be opened with [`sitegauge_driver::scripts::HOOKS`]. States are recorded with `styles`,
    /// to be judged at `level`.
    pub fn new(visit: &Visit, wanted: Wanted, styles: Vec<&'static str>, level: Level, memory: &'a Memory) -> Self {
        Self {
            visit: visit.clone(),
            wanted,
            styles,
            level,
            deadline: Instant::now() + visit.budget.page_time,
            pictures_left: AtomicUsize::new(if wanted.pictures { PICTURED } else { 0 }),
            queue: Mutex::new(Queue::new(memory)),
            fault: OnceLock::new(),
            decoy: Default::default(),
        }
    }

    /// Finds the controls of the page as loaded: at the first viewport, and then on the first phone.
    pub async fn discover(
        &self,
        page: &dyn Page,
        viewport: &Viewport,
        survey: Survey<'_>,
        is_first: bool,
    ) -> Result<(), EngineError> {
        let known = Known::default().with(survey.snapshot).0;
        let discovery =
            Discovery { survey, viewport, wanted: self.wanted, known, new_part: &[], opened_navigation: false };
        let menu = discovery.menu().filter(|_| viewport.is_phone());
        if is_first || !self.wanted.explore {
            let found = if is_first { discovery.controls() } else { Vec::new() };
            lock(&self.queue).add(found.into_iter().chain(menu));
            return Ok(());
        }
        lock(&self.queue).add_from_phone(discovery.controls(), menu);
        if self.wanted.cover {
            let is_control = |node: &NodeRef<'_>| match kinds::kind_of(*node) {
                Some(ControlKind::Link) => kinds::has_button_class(*node) || !node.is_inline(),
                kind => matches!(kind, Some(ControlKind::Button | ControlKind::Tab | ControlKind::Navigation)),
            };
            let shown = discovery
                .survey
                .elements()
                .filter(|node| node.in_main_frame() && node.is_shown() && !node.is_disabled());
            let controls: Vec<_> = shown.filter(is_control).take(self.visit.budget.controls * 2).collect();
            let handles: Vec<_> = controls.iter().map(|control| control.handle()).collect();
            let suspects = controls
                .into_iter()
                .zip(click::may_be_covered(page, &handles).await?)
                .filter(|(_, is_covered)| *is_covered);
            lock(&self.queue).add(suspects.map(|(control, _)| discovery.aimed_at(control)));
        }
        Ok(())
    }

    /// Operates what was discovered. `spare` are measured pages that nothing else needs.
    pub async fn run(&self, spare: Vec<(Viewport, Box<dyn Page>)>) {
        let mut stages = Vec::new();
        for (viewport, page) in spare {
            stages.push(Stage::adopt(self.visit.clone(), page, &viewport).await);
        }
        // The phone's page comes last, and its controls are tried on it as it stands.
        stages.reverse();
        stages.resize_with(STAGES, || Stage::new(self.visit.clone()));
        let usual = self.visit.budget.controls;
        self.try_quickly(&mut stages[..1], Phase::Phone, usual / 2).await;
        let budget = if self.wanted.explore { usual * 2 } else { usual };
        // Tabs go first and to their full depth, since they hide the rest; they may take two thirds of the budget.
        let spent = self.try_quickly(&mut stages, Phase::Tabs, budget - budget / 3).await;
        self.try_quickly(&mut stages, Phase::All, budget - spent).await;
        let mut left = usual / 2;
        // A thorough try may reveal further controls.
        loop {
            let doubts = lock(&self.queue).take_doubts();
            if doubts.is_empty() {
                break;
            }
            stages.iter_mut().for_each(Stage::retire_if_used);
            self.share_out(&mut stages, doubts).await;
            left -= self.try_quickly(&mut stages, Phase::Late, left).await;
        }
        lock(&self.queue).close();
    }

    /// Says how much of the budget it spent.
    async fn try_quickly(&self, stages: &mut [Stage], phase: Phase, budget: usize) -> usize {
        let mut spent = 0;
        let mut last = Vec::new();
        loop {
            let mut round = lock(&self.queue).next_round(phase, budget - spent);
            if round.is_empty() {
                break;
            }
            spent += round.iter().filter(|turn| turn.candidate.counts_against_budget()).count();
            // Typing costs a reload, which the thorough tries need anyway.
            last.extend(round.extract_if(.., |turn| turn.candidate.action.types()));
            self.share_out(stages, round).await;
        }
        self.share_out(stages, last).await;
        spent
    }

    /// Whether some control was left untried for lack of time.
    pub fn reached_ceiling(&self) -> bool {
        lock(&self.queue).has_outcome(|outcome| matches!(outcome, Outcome::Untested(Untested::TooLate)))
    }

    /// The steps that turn the page dark, if a control did that.
    pub fn theme_switch(&self) -> Option<Vec<Step>> {
        lock(&self.queue).theme_switch()
    }

    pub fn finish(self) -> Operated {
        let (controls, states) = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner).finish();
        Operated { controls, states, fault: self.fault.into_inner() }
    }

    async fn share_out(&self, stages: &mut [Stage], work: Vec<Turn>) {
        let wanted_stages = work.len().div_ceil(if work.iter().any(|turn| turn.hints.is_some()) { 2 } else { 4 });
        let work = Mutex::new(work.into_iter());
        let next = || lock(&work).next();
        let working = stages.iter_mut().take(wanted_stages).map(|stage| async {
            while let Some(turn) = next() {
                self.try_one(stage, turn).await;
                self.visit.heartbeat.beat();
            }
        });
        join_all(working).await;
    }

    /// A request that follows any click is no effect. The first control that makes a request has that looked into.
    async fn run_without_ambient_requests(
        &self,
        attempt: &Attempt<'_>,
        stage: &mut Stage,
    ) -> Result<Tried, EngineError> {
        let ledger = &self.visit.request.safety.ledger;
        let known = ledger.ambient_count();
        let tried = attempt.run(stage).await?;
        let Outcome::Operated(click) = &tried.outcome else { return Ok(tried) };
        if click.held.is_empty() && click.effects != [Effect::Request] {
            return Ok(tried);
        }
        let learning = async || {
            let (page, _) = stage.page(&attempt.candidate.control.viewport).await?;
            if !decoy::learn(&self.visit, &*page).await? {
                stage.spoil();
            }
            Ok::<_, EngineError>(())
        };
        self.decoy.get_or_try_init(learning).await?;
        if ledger.ambient_count() == known { Ok(tried) } else { Box::pin(attempt.run(stage)).await }
    }

    async fn try_one(&self, stage: &mut Stage, Turn { place, candidate, hints }: Turn) {
        let leave = |reason| lock(&self.queue).settle(place, Outcome::Untested(reason), Default::default());
        if self.fault.get().is_some() {
            return leave(Untested::CutShort);
        } else if Instant::now() > self.deadline {
            return leave(Untested::TooLate);
        }
        let is_thorough = hints.is_some();
        let primer = lock(&self.queue).primer_for(&candidate).filter(|_| is_thorough);
        let take_picture = || {
            self.pictures_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
        };
        let may_be_pictured = hints.as_ref().is_some_and(Hints::may_be_pictured);
        let pictured = may_be_pictured && matches!(candidate.action, Action::Click) && take_picture();
        let attempt = Attempt {
            candidate: &candidate,
            visit: &self.visit,
            wanted: self.wanted,
            styles: &self.styles,
            level: self.level,
            hints,
            primer: primer.as_ref(),
            pictured,
        };
        match self.run_without_ambient_requests(&attempt, stage).await {
            Ok(mut tried) if tried.is_conclusive || is_thorough => {
                tried.revealed.candidates.retain(|_| candidate.depth() < DEEPEST);
                lock(&self.queue).settle(place, tried.outcome, tried.revealed);
            }
            Ok(tried) => lock(&self.queue).doubt(place, tried.hints),
            Err(error) => {
                let did_not_open = !stage.is_open();
                stage.discard();
                if did_not_open && (is_thorough || matches!(error, EngineError::SignedOut(_))) {
                    self.fault.get_or_init(|| error);
                    leave(Untested::CutShort);
                // A frozen handler would only freeze again; anything else may have been another control's doing.
                } else if is_thorough || matches!(error, EngineError::Stalled(_)) {
                    leave(Untested::Other(error.to_string()));
                } else {
                    lock(&self.queue).doubt(place, Hints::default());
                }
            }
        }
    }
}
