//! Runs the schedule's rounds on the pool's pages, and enters what comes of them in the graph.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use sitegauge_core::evidence::{Operation, Outcome, Untested};
use sitegauge_core::{EngineError, Viewport};
use sitegauge_driver::{Heartbeat, lock};
use tokio::time::Instant;
use tracing::{Instrument, debug_span};

use crate::graph::{Control, Edge, Graph, Status};
use crate::pool::Pool;
use crate::restore::{Change, Extent};
use crate::schedule::{self, Schedule};
use crate::stage::Stage;

/// What is done with each control.
pub trait ControlProbe {
    /// What it notes about a control when it finds one.
    type Plan: Clone;

    #[allow(async_fn_in_trait, reason = "it is never used as an object")]
    async fn try_control(
        &self,
        stage: &mut Stage<'_>,
        task: &Task<Self::Plan>,
    ) -> Result<Tried<Self::Plan>, EngineError>;
}

/// One try that is due.
pub struct Task<P> {
    pub control: Control<P>,
    /// For a second try, what came of the first.
    pub earlier: Option<Outcome>,
}

/// What came of a try.
pub struct Tried<P> {
    pub outcome: Outcome,
    /// A second try could come to something else. That of a second try is not read.
    pub is_doubtful: bool,
    pub edge: Option<Edge<P>>,
}

impl<P> Tried<P> {
    pub fn certain(outcome: Outcome) -> Self {
        Self { outcome, is_doubtful: false, edge: None }
    }
}

/// What came of the controls in a site's shared header, navigation and footer, so that they are operated once a run.
pub struct Memory<P>(Mutex<HashMap<String, Remembered<P>>>);

type Remembered<P> = (Outcome, Option<Edge<P>>);

/// A shared control that leads cleanly to another page, in a form that a later run can take over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exit {
    key: String,
    click: Box<Operation>,
    is_routed: bool,
}

impl<P> Memory<P> {
    /// Takes in what a page found in an earlier run, if nothing that the page uses has changed.
    pub fn restore(&self, exits: &[Exit]) {
        for Exit { key, mut click, is_routed } in exits.iter().cloned() {
            click.is_routed = is_routed;
            lock(&self.0).entry(key).or_insert((Outcome::Operated(click), None));
        }
    }
}

impl<P> Default for Memory<P> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// A round that has taken this long gets a further page, if a seat is free.
const SLOW_ROUND: Duration = Duration::from_millis(700);

/// One subject's exploration. What is in its graph when the run is cut short still counts.
pub struct Explorer<'a, P> {
    graph: Mutex<Graph<P>>,
    memory: &'a Memory<P>,
    heartbeat: Heartbeat,
    /// How long all tries may take together, without the waits for a seat.
    time_left: Mutex<Duration>,
    /// Why the page could not be opened again.
    fault: OnceLock<EngineError>,
    /// Those that this page was the first to try.
    exits: Mutex<Vec<Exit>>,
}

impl<'a, P: Clone> Explorer<'a, P> {
    pub fn new(memory: &'a Memory<P>, heartbeat: Heartbeat, time: Duration) -> Self {
        Self {
            graph: Mutex::default(),
            memory,
            heartbeat,
            time_left: time.into(),
            fault: OnceLock::new(),
            exits: Mutex::default(),
        }
    }

    pub fn graph(&self) -> MutexGuard<'_, Graph<P>> {
        lock(&self.graph)
    }

    pub fn exits(&self) -> Vec<Exit> {
        lock(&self.exits).clone()
    }

    pub fn fault(&self) -> Option<&EngineError> {
        self.fault.get()
    }

    /// Tries the graph's controls until the schedule ends. What has had no try by then is over the budget.
    pub async fn run(&self, probe: &impl ControlProbe<Plan = P>, mut schedule: Schedule, pool: &Pool<'_>) {
        loop {
            self.catch_up();
            let mut by_viewport: Vec<(Viewport, Vec<_>)> = Vec::new();
            let round = schedule.next_round(&self.graph());
            for (place, task) in round.into_iter().map(|place| (place, self.task(place))) {
                match by_viewport.iter_mut().find(|(viewport, _)| *viewport == task.control.viewport) {
                    Some((_, tasks)) => tasks.push((place, task)),
                    None => by_viewport.push((task.control.viewport.clone(), vec![(place, task)])),
                }
            }
            if by_viewport.is_empty() {
                break;
            }
            let sharing = by_viewport.into_iter().map(|(viewport, tasks)| self.share_out(probe, pool, viewport, tasks));
            let took = join_all(sharing).await.into_iter().max().unwrap_or_default();
            let mut time_left = lock(&self.time_left);
            *time_left = time_left.saturating_sub(took);
        }
        let mut graph = self.graph();
        for control in graph.controls.iter_mut().filter(|control| control.is_due()) {
            control.status = Status::Done(Outcome::Untested(Untested::OverBudget));
        }
        self.remember(&graph);
    }

    fn task(&self, place: usize) -> Task<P> {
        let control = self.graph().controls[place].clone();
        let earlier = if let Status::Doubted(outcome) = &control.status { Some(outcome.clone()) } else { None };
        Task { control, earlier }
    }

    /// Runs the tasks of one viewport, and says how long that took once it had a seat.
    async fn share_out(
        &self,
        probe: &impl ControlProbe<Plan = P>,
        pool: &Pool<'_>,
        viewport: Viewport,
        tasks: Vec<(usize, Task<P>)>,
    ) -> Duration {
        let mut seats = Vec::new();
        for nth in 0..pool.stages_for(tasks.len()) {
            seats.extend(pool.seat(nth == 0).await);
        }
        let started = Instant::now();
        let time_left = *lock(&self.time_left);
        let tasks = Mutex::new(tasks);
        let next = |stage: &Stage<'_>| {
            let mut tasks = lock(&tasks);
            let nearest =
                schedule::nearest(tasks.iter().map(|(_, task)| &task.control.found.via[..]), &stage.position())?;
            Some(tasks.remove(nearest))
        };
        let work = async |seat| {
            let mut stage = pool.take(&viewport);
            while let Some((place, task)) = next(&stage) {
                let control = &task.control.found.place;
                // A trace gives each span without a parent a track of its own, and tries overlap.
                let span = debug_span!(parent: None, "try", control = control.label, control.selector, is_second = task.earlier.is_some());
                let tried = match self.fault() {
                    Some(_) => Tried::certain(Outcome::Untested(Untested::CutShort)),
                    None if started.elapsed() > time_left => Tried::certain(Outcome::Untested(Untested::TooLate)),
                    None => self.try_one(probe, &mut stage, &task).instrument(span).await,
                };
                tracing::trace!(control = control.label, tried.is_doubtful, outcome = ?tried.outcome);
                match tried.is_doubtful && task.earlier.is_none() {
                    true => self.graph().controls[place].status = Status::Doubted(tried.outcome),
                    false => self.graph().settle(place, tried.outcome, tried.edge),
                }
                self.heartbeat.beat();
            }
            pool.put(stage);
            drop(seat);
        };
        let spare = pool.width().saturating_sub(seats.len());
        let finished = tokio::sync::SetOnce::new();
        let working = async {
            join_all(seats.into_iter().map(&work)).await;
            finished.set(()).ok();
        };
        // Tries that wait for a server leave the machine idle, and then even a few are worth a further page.
        let helping = (1..=spare).map(async |nth| {
            let mut delay = if nth <= pool.ready(&viewport) { Duration::ZERO } else { SLOW_ROUND };
            while tokio::time::timeout(delay, finished.wait()).await.is_err() && lock(&tasks).len() > nth {
                if let Some(seat) = pool.seat(false).await {
                    return work(seat).await;
                }
                delay = SLOW_ROUND;
            }
        });
        tokio::join!(working, join_all(helping));
        started.elapsed()
    }

    async fn try_one(&self, probe: &impl ControlProbe<Plan = P>, stage: &mut Stage<'_>, task: &Task<P>) -> Tried<P> {
        let error = match probe.try_control(stage, task).await {
            Ok(tried) => return tried,
            Err(error) => error,
        };
        if !stage.is_open() && (task.earlier.is_some() || matches!(error, EngineError::SignedOut(_))) {
            self.fault.get_or_init(|| error);
            return Tried::certain(Outcome::Untested(Untested::CutShort));
        }
        stage.leave(Change::reaching(Extent::Context), None);
        // A frozen handler would only freeze again. Anything else may have been another control's doing.
        let is_doubtful = !matches!(error, EngineError::Stalled(_));
        Tried { outcome: Outcome::Untested(Untested::Other(error.to_string())), is_doubtful, edge: None }
    }

    /// Takes in what has been revealed, and what other pages know of the controls that they share with this one.
    fn catch_up(&self) {
        let mut graph = self.graph();
        let memory = lock(&self.memory.0);
        loop {
            let recall = |control: &Control<P>| {
                memory.get(control.traits.shared_key.as_ref().filter(|_| control.is_due())?).cloned()
            };
            let recalled: Vec<_> = graph.controls.iter().map(recall).enumerate().collect();
            for (place, (outcome, edge)) in recalled.into_iter().filter_map(|(place, known)| Some((place, known?))) {
                graph.settle(place, outcome, edge);
            }
            if !graph.grow() {
                return;
            }
        }
    }

    fn remember(&self, graph: &Graph<P>) {
        let mut memory = lock(&self.memory.0);
        for (place, control) in graph.controls.iter().enumerate() {
            let is_settled = |outcome: &&Outcome| match outcome {
                Outcome::Operated(click) => click.unready.is_none(),
                other => matches!(other, Outcome::Used(_)),
            };
            if let (Some(outcome), Some(key)) = (control.outcome().filter(is_settled), &control.traits.shared_key) {
                let Entry::Vacant(entry) = memory.entry(key.clone()) else { continue };
                if let (Outcome::Operated(click), None) =
                    entry.insert((outcome.clone(), graph.edges.get(&place).cloned()))
                    && click.address.is_some()
                    && click.errors.is_empty()
                    && click.failed_requests.is_empty()
                {
                    lock(&self.exits).push(Exit { key: key.clone(), click: click.clone(), is_routed: click.is_routed });
                }
            }
        }
    }
}
