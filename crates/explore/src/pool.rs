//! The pages on which one subject's controls are tried, and how many may work at once in the whole run.

use std::sync::Mutex;

use sitegauge_core::Viewport;
use sitegauge_driver::{Visit, clock, lock};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::stage::{Opener, Stage};

/// A further page costs a load, which fewer tries than this do not win back.
const TRIES_WORTH_A_LOAD: usize = 10;

/// One seat for each page that may be tried on at a time.
pub struct Seats {
    free: Semaphore,
    count: usize,
}

impl Seats {
    pub fn new(count: usize) -> Self {
        Self { free: Semaphore::new(count), count }
    }
}

pub struct Pool<'a> {
    visit: &'a Visit,
    seats: &'a Seats,
    opener: Option<&'a dyn Opener>,
    idle: Mutex<Vec<Stage<'a>>>,
}

impl<'a> Pool<'a> {
    pub fn new(visit: &'a Visit, seats: &'a Seats, opener: Option<&'a dyn Opener>) -> Self {
        Self { visit, seats, opener, idle: Mutex::default() }
    }

    /// An idle stage at this viewport, if it can one that needs no load. Otherwise a new one.
    pub fn take(&self, viewport: &Viewport) -> Stage<'a> {
        let mut idle = lock(&self.idle);
        let fitting = idle.iter().enumerate().filter(|(_, stage)| stage.viewport() == viewport);
        match fitting.min_by_key(|(_, stage)| stage.is_spent()).map(|(place, _)| place) {
            Some(place) => idle.remove(place),
            None => Stage::new(self.visit, viewport, self.opener),
        }
    }

    pub fn put(&self, stage: Stage<'a>) {
        lock(&self.idle).push(stage);
    }

    /// How many of its pages may work side by side. Tries that write would see each other's work.
    pub fn width(&self) -> usize {
        if self.visit.request.safety.writable.is_some() { 1 } else { self.seats.count.max(1) }
    }

    /// How many stages this many tries at one viewport are worth.
    pub(crate) fn stages_for(&self, tries: usize) -> usize {
        (tries / TRIES_WORTH_A_LOAD).clamp(1, self.width())
    }

    /// How many idle stages at this viewport need no load.
    pub(crate) fn ready(&self, viewport: &Viewport) -> usize {
        lock(&self.idle).iter().filter(|stage| stage.viewport() == viewport && !stage.is_spent()).count()
    }

    /// The first stage of a round waits for its seat. A further one takes only a seat that nobody needs.
    pub async fn seat(&self, is_first: bool) -> Option<SemaphorePermit<'a>> {
        if is_first {
            clock::wait("a seat", self.seats.free.acquire()).await.ok()
        } else {
            self.seats.free.try_acquire().ok()
        }
    }
}
