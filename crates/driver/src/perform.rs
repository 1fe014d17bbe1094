//! Carries out the steps that a user has written, which name their elements in words.

mod actions;
mod expect;
mod hand;
mod seek;

use std::ops::Range;
use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::{Guard, Input, Script};
use sitegauge_core::evidence::{Activity, BrowserEvent, Request, ResourceKind, StepFailure, Unready};
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Point, Target, site};

pub use self::hand::type_into;
pub(crate) use self::hand::{Element, Hand};
pub use self::seek::wait_until_shown;
use crate::locator::{self, Kind, Locator};
use crate::scripts::DOM;
use crate::steps::select;
use crate::{Visit, consent};

pub(crate) static PERFORM: Script =
    Script { name: "perform", source: include_str!("scripts/perform.js"), uses: &[&DOM] };

/// Why steps did not run to their end.
#[derive(Debug)]
pub enum Halt {
    /// The page did not let a step be carried out.
    Step(StepFailure),
    /// The browser or the session was lost, which says nothing about the steps.
    Engine(EngineError),
}

impl From<EngineError> for Halt {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

impl std::fmt::Display for Halt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Step(failure) => failure.fmt(formatter),
            Self::Engine(error) => error.fmt(formatter),
        }
    }
}

/// Carries out one list of steps on one page.
pub struct Performer<'a> {
    visit: &'a Visit,
    page: &'a dyn Page,
    steps: &'a [Step],
    /// How long a step waits for its element.
    patience: Duration,
    /// Every step may write, to any host, and an error status ends them.
    is_login: bool,
    /// The page's activity before the latest step that acts.
    before: Activity,
}

impl<'a> Performer<'a> {
    pub fn new(visit: &'a Visit, page: &'a dyn Page, steps: &'a [Step]) -> Self {
        let before = page.activity().unwrap_or_default();
        Self { visit, page, steps, patience: visit.request.timeout, is_login: false, before }
    }

    pub(crate) fn within(self, patience: Duration) -> Self {
        Self { patience: patience.min(self.patience), ..self }
    }

    pub(crate) fn signing_in(self) -> Self {
        Self { is_login: true, ..self }
    }

    /// Fails for a page that the steps cannot start on.
    pub fn require_loaded(&self) -> Result<(), Halt> {
        let load = self.page.load();
        let absence = self.page.unready().filter(|unready| matches!(unready, Unready::Absent(_)));
        match load.problem().or(absence.map(|absence| absence.to_string())) {
            None => Ok(()),
            Some(refusal) if load.refused => Err(EngineError::Failed(refusal).into()),
            Some(problem) => {
                let step = format!("open {}", self.visit.request.url);
                Err(Halt::Step(StepFailure { number: 0, step, written_at: None, problem, picture: None }))
            }
        }
    }

    /// Carries out some of the steps, and leaves the page ready to be measured.
    pub async fn run(&mut self, leg: Range<usize>) -> Result<(), Halt> {
        for index in leg.clone() {
            self.step(index).await?;
        }
        Ok(self.rest(leg.end).await?)
    }

    /// Carries out one step, and gives the element that it acted on.
    pub async fn step(&mut self, index: usize) -> Result<Option<Target>, Halt> {
        let Some(step) = self.steps.get(index) else { return Ok(None) };
        let outcome = self.try_step(index, step).await;
        self.visit.heartbeat.beat();
        if outcome.is_err() {
            // The step's permission ends with it. A page that does not answer sends nothing either.
            let _ = self.page.guard(self.guard(false)).await;
        }
        match outcome {
            Ok(target) => Ok(target),
            Err(error @ (EngineError::Failed(_) | EngineError::Stalled(_) | EngineError::BadSelector(_))) => {
                Err(self.failure(index, &error.to_string()))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Puts the page back under the usual guard, after this many steps.
    pub async fn rest(&self, done: usize) -> Result<(), EngineError> {
        self.page.guard(Guard::staying(Some(self.visit.safe_mode.clone()))).await?;
        self.greet(done).await;
        // What lies under a forgotten pointer would be measured with its hover styles.
        if !self.steps.iter().take(done).any(|step| matches!(step.action, Action::Hover(_))) {
            self.page.input(Input::Move(Point::default())).await?;
        }
        self.page.settle().await
    }

    async fn try_step(&mut self, index: usize, step: &Step) -> Result<Option<Target>, EngineError> {
        // A `wait` keeps the guard of the step before it, whose write may be what it waits for.
        if acts(step) {
            self.page.guard(self.guard(false)).await?;
            self.greet(index).await;
            self.before = self.page.activity()?;
        }
        let target = self.act(step).await?;
        self.page.follow().await?;
        if acts(step)
            && let Some(address) = self.popup()?
        {
            self.go_to(address.as_str()).await?;
            self.page.follow().await?;
        }
        let load = self.page.load();
        match load.problem().filter(|_| self.is_login || load.error.is_some()) {
            Some(problem) => Err(EngineError::Failed(format!("it led to a page that did not load: {problem}"))),
            None => Ok(target),
        }
    }

    /// A step goes wherever it leads, whatever the words, since the user asked for it.
    fn guard(&self, writes: bool) -> Guard {
        let mut guard = Guard::default();
        guard.send_writes = writes || self.is_login;
        guard.accepts_dialogs = guard.send_writes;
        guard.signs_in = self.is_login;
        guard
    }

    /// Lets the step's own input do what the step may. Scrolling to its element came before, under the plain guard.
    async fn permit(&self, step: &Step) -> Result<(), EngineError> {
        self.page.call(&PERFORM.call("arm", Value::Null)).await?;
        let mut guard = self.guard(step.writes);
        guard.may_renew = true;
        self.page.guard(guard).await
    }

    /// Dismisses a new document's consent overlay, unless one of the steps from `next` on is meant for it.
    async fn greet(&self, next: usize) {
        let greeting = async {
            if !PERFORM.call("isNewDocument", Value::Null).run::<bool>(self.page).await? {
                return Ok(());
            }
            let Some(button) = consent::button(self.page).await? else { return Ok(()) };
            if self.is_for_overlay(next, button).await? { Ok(()) } else { consent::dismiss(self.page).await }
        };
        // If an overlay is still in the way, the next step says so.
        let _: Result<(), EngineError> = greeting.await;
    }

    /// Whether a coming click names something in the layer that has a button at this point.
    async fn is_for_overlay(&self, next: usize, button: Point) -> Result<bool, EngineError> {
        let snapshot = self.page.snapshot(&[]).await?;
        let spot = sitegauge_core::Rect::new(button.x, button.y, 1.0, 1.0).moved(snapshot.scroll());
        let is_in_overlay = |node: &NodeRef<'_>| {
            let layer = node.ancestors().find(|outer| outer.is_dialog()).or(node.pinned_ancestor());
            layer.is_some_and(|layer| layer.rect().overlaps(spot))
        };
        let clicks = self.steps.iter().skip(next).filter(|step| matches!(step.action, Action::Click(_)));
        for name in clicks.flat_map(locators_of) {
            let matches = match Locator::parse(name) {
                Locator::Name(name) => locator::by_name(&snapshot, name, Kind::Control),
                Locator::Css(selector) => {
                    let found = select(self.page, &selector).await.unwrap_or_default();
                    locator::among(found.iter().filter_map(|handle| snapshot.node_of(handle)), Kind::Control)
                }
                Locator::Inside { ancestor, .. } => locator::by_name(&snapshot, ancestor, Kind::Control),
                Locator::XPath(_) => continue,
            };
            if matches.first().is_some_and(|best| best.1.iter().all(is_in_overlay)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where the latest step opened a new window. The window was closed, so the page goes there itself.
    fn popup(&self) -> Result<Option<url::Url>, EngineError> {
        let mut events = self.page.activity()?.events.into_iter().skip(self.before.events.len());
        Ok(events.find_map(|event| if let BrowserEvent::Popup(url) = event { url.filter(site::is_web) } else { None }))
    }

    pub(crate) fn failure(&self, index: usize, problem: &str) -> Halt {
        let step = self.steps.get(index);
        let problem = std::iter::once(problem.to_owned()).chain(self.likely_cause()).collect::<Vec<_>>().join("; ");
        Halt::Step(StepFailure {
            number: index + 1,
            step: step.map(Step::to_string).unwrap_or_default(),
            written_at: step.and_then(|step| step.written_at.clone()),
            problem,
            picture: None,
        })
    }

    /// What went wrong on the wire since the latest step that acts began, or since the one before if that never acted.
    fn likely_cause(&self) -> Option<String> {
        let activity = self.page.activity().ok()?;
        if let Some(write) = held_writes(&activity).last().filter(|_| !self.is_login) {
            return Some(format!("{write} was held back, which writes = true on its step lets through"));
        }
        let is_refusal = |request: &&Request| {
            request.kind == ResourceKind::Fetch && request.method != "GET" && !site::is_tracker(&request.url)
        };
        let requests = activity.requests.iter().skip(self.before.requests.len()).filter(is_refusal);
        let (request, problem) = requests.rev().find_map(|request| Some((request, request.problem()?)))?;
        Some(format!("{} {} ended in {problem}", request.method, request.url.path()))
    }
}

/// Presses the browser's Back button. Says whether the site has an earlier entry.
pub async fn go_back(page: &dyn Page) -> Result<bool, EngineError> {
    PERFORM.call("goBack", Value::Null).run(page).await
}

fn failed(problem: impl ToString) -> EngineError {
    EngineError::Failed(problem.to_string())
}

/// Whether a step does something to the page, and does not only wait or look.
pub fn acts(step: &Step) -> bool {
    !matches!(step.action, Action::Wait(_) | Action::Look(_) | Action::Expect(_) | Action::Fail(_))
}

fn locators_of(step: &Step) -> Vec<&str> {
    std::iter::once(step.action.parts().1).chain(step.fallbacks.iter().map(String::as_str)).collect()
}

/// The site's own writes that the guard kept back, as `POST /path`.
pub(crate) fn held_writes(activity: &Activity) -> Vec<String> {
    let mut writes = Vec::new();
    for event in &activity.events {
        if let BrowserEvent::Held { method, url, .. } = event
            && method != "GET"
            && !site::is_tracker(url)
            && !sitegauge_core::words::PING.is_in(url.path())
            && let write = format!("{method} {}", url.path())
            && !writes.contains(&write)
        {
            writes.push(write);
        }
    }
    writes
}
