//! Runs a journey once, and stops at each state that a job is to look at.

use std::sync::Arc;

use sitegauge_core::Viewport;
use sitegauge_core::engine::Area;
use sitegauge_core::journey::Journey;
use sitegauge_core::steps::{Action, Step, Subject};

use crate::Visit;
use crate::kept::Kept;
use crate::perform::{Halt, Performer, held_writes};
use crate::way::Way;

/// One run through a journey's steps. Its writes are sent here and nowhere else.
pub struct Tour {
    visit: Visit,
    name: String,
    steps: Vec<Step>,
    viewport: Viewport,
    page: Option<Arc<Kept>>,
    /// How many steps are done or given up.
    done: usize,
}

/// A state of the journey, or the failure on the way to it.
pub struct Stop {
    /// The name of its `look` step.
    pub look: Option<String>,
    pub is_last: bool,
    /// Entering this visit gives the state. It must not be used once the tour has gone on.
    pub reached: Result<Visit, Halt>,
    /// What the screen showed when a step failed.
    pub picture: Option<Vec<u8>>,
    /// The writes that the guard has kept back so far.
    pub held: Vec<String>,
}

impl Tour {
    /// `visit` is for the journey's first page.
    pub fn new(visit: Visit, journey: &Journey, viewport: &Viewport) -> Self {
        let viewport = journey.home(viewport);
        Self { visit, name: journey.name.clone(), steps: journey.steps.clone(), viewport, page: None, done: 0 }
    }

    /// Goes on to the next state. There is none after the last, or after a failure.
    pub async fn next(&mut self) -> Option<Stop> {
        let name_of = |step: &Step| if let Action::Look(name) = &step.action { Some(name.clone()) } else { None };
        let left = self.steps.get(self.done..).filter(|left| !left.is_empty())?;
        let end = self.done + left.iter().position(|step| name_of(step).is_some()).map_or(left.len(), |last| last + 1);
        let look = name_of(&self.steps[end - 1]);
        let reached = self.go_to(end).await;
        self.done = if reached.is_ok() { end } else { self.steps.len() };
        let mut stop = Stop { look, is_last: end == self.steps.len(), reached, picture: None, held: Vec::new() };
        if let Some(page) = self.page.as_ref().map(|kept| kept.lend(&self.viewport)) {
            stop.held = held_writes(&page.activity().unwrap_or_default());
            if matches!(stop.reached, Err(Halt::Step(_))) {
                stop.picture = page.screenshot(Area::Viewport).await.ok();
            }
        }
        Some(stop)
    }

    async fn go_to(&mut self, end: usize) -> Result<Visit, Halt> {
        let kept = match self.page.clone() {
            Some(kept) => kept,
            None => Arc::new(Kept::new(self.visit.open(&self.viewport).await?, self.viewport.clone())),
        };
        self.page = Some(kept.clone());
        let mut performer = Performer::new(&self.visit, kept.at(&self.viewport).await?, &self.steps);
        if self.done == 0 {
            performer.require_loaded()?;
        }
        performer.run(self.done..end).await?;
        let steps = self.steps[..end].to_vec();
        let kept = steps.iter().any(|step| step.writes).then(|| kept.clone());
        let subject = Subject { url: self.visit.request.url.clone(), steps };
        Ok(Visit {
            way: Some(Arc::new(Way::new(self.name.clone(), subject, self.viewport.clone(), kept))),
            ..self.visit.clone()
        })
    }
}
