//! The queue of audits. One runs at a time, since each already uses every core.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use sitegauge::{Cancel, Error, Progress, Viewport};
use sitegauge_report::wording::line;
use tokio::sync::{Semaphore, watch};
use tokio_util::task::TaskTracker;

use crate::Setup;

/// The most scans that are running or waiting.
pub(super) const QUEUE: usize = 8;
/// How many ended scans still have their page. Their runs stay in the history.
const REMEMBERED: u64 = 100;

/// What the URL bar sends.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Order {
    pub target: String,
    #[serde(default)]
    pub scope: Scope,
    #[serde(default)]
    pub screens: Screens,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    #[default]
    Page,
    Site,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Screens {
    #[default]
    Both,
    Desktop,
    Mobile,
}

/// How far a scan has come.
#[derive(Clone, Default, Serialize)]
pub(super) struct State {
    pub step: String,
    pub done: usize,
    pub total: usize,
    pub end: Option<End>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum End {
    /// With the id of its run.
    Stored(String),
    Cancelled,
    Failed(String),
}

pub(super) struct Scan {
    pub number: u64,
    pub order: Order,
    pub cancel: Cancel,
    pub state: watch::Sender<State>,
}

pub(super) struct Scans {
    setup: Setup,
    all: Mutex<BTreeMap<u64, Arc<Scan>>>,
    turn: Arc<Semaphore>,
    tasks: TaskTracker,
}

impl Scan {
    fn is_open(&self) -> bool {
        self.state.borrow().end.is_none()
    }

    async fn run(self: Arc<Self>, setup: Setup, turn: Arc<Semaphore>) -> Result<String, Error> {
        let _turn = tokio::select! {
            turn = turn.acquire() => turn,
            () = self.cancel.cancelled() => return Err(Error::Cancelled),
        };
        self.state.send_modify(|state| state.step = "Starting the browser".into());
        let viewports = match self.order.screens {
            Screens::Both => vec![Viewport::desktop(), Viewport::mobile()],
            Screens::Desktop => vec![Viewport::desktop()],
            Screens::Mobile => vec![Viewport::mobile()],
        };
        let state = self.state.clone();
        let options = viewports.into_iter().fold(setup.options.clone(), sitegauge::Options::viewport);
        let options = options.crawl(self.order.scope == Scope::Site).cancel_with(self.cancel.clone());
        let options = options.on_progress(move |progress| match progress {
            Progress::Step { page, step, .. } => {
                state.send_modify(|state| state.step = line(&format!("{step}: {page}"), 200))
            }
            Progress::PageDone { done, total, .. } => state.send_modify(|state| {
                state.done = done;
                state.total = total;
            }),
            _ => {}
        });
        let report = setup.audit.clone().target(&self.order.target).options(options).run().await?;
        setup.with_history(move |history| history.add(&report).map(|()| report.run.id)).await
    }
}

/// The time in milliseconds, so that a tab that is left over from an earlier server never finds a scan of this one.
fn first_number() -> u64 {
    UNIX_EPOCH.elapsed().map_or(1, |elapsed| elapsed.as_millis() as u64)
}

impl Scans {
    pub fn new(setup: Setup) -> Self {
        Self { setup, all: Mutex::default(), turn: Arc::new(Semaphore::new(1)), tasks: TaskTracker::new() }
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Scan>>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The new scan's number, unless the queue is full.
    pub fn add(&self, order: Order) -> Option<u64> {
        let mut all = self.all();
        if all.values().filter(|scan| scan.is_open()).count() >= QUEUE {
            return None;
        }
        let number = all.last_key_value().map_or_else(first_number, |last| last.0 + 1);
        all.retain(|earlier, scan| earlier + REMEMBERED > number || scan.is_open());
        let state = watch::Sender::new(State { step: "Waiting for earlier scans".into(), ..State::default() });
        let scan = Arc::new(Scan { number, order, cancel: Cancel::new(), state });
        all.insert(number, scan.clone());
        // A task of its own, so that even a panic ends the scan and frees its place.
        let running = tokio::spawn(scan.clone().run(self.setup.clone(), self.turn.clone()));
        self.tasks.spawn(async move {
            let end = match running.await.unwrap_or_else(|fault| Err(Error::Job(fault.to_string()))) {
                Ok(run) => End::Stored(run),
                Err(Error::Cancelled) => End::Cancelled,
                Err(error) => End::Failed(line(&error.to_string(), 600)),
            };
            scan.state.send_modify(|state| state.end = Some(end));
        });
        Some(number)
    }

    pub fn get(&self, number: u64) -> Option<Arc<Scan>> {
        self.all().get(&number).cloned()
    }

    /// Those that are running or waiting, in order.
    pub fn open(&self) -> Vec<Arc<Scan>> {
        self.all().values().filter(|scan| scan.is_open()).cloned().collect()
    }

    /// Cancels every scan, and waits until each has stored what it had.
    pub async fn close(&self) {
        self.open().iter().for_each(|scan| scan.cancel.cancel());
        self.tasks.close();
        self.tasks.wait().await;
    }
}
