//! Asks what if: the server fails, answers come late, the visitor goes back or reloads.

mod faults;
mod history;

use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{Activity, ConsoleLevel, Exchange, Experiment, Observed, Screen};
use sitegauge_core::tamper::Tamper;
use sitegauge_core::{EngineError, Page, Target, Viewport};
use sitegauge_driver::scripts::WATCH;
use sitegauge_driver::{Visit, screen, steps};
use sitegauge_explore::Found;
use tracing::{Instrument, debug_span};
use url::Url;

use self::faults::{Fault, Race};
use self::history::Move;
use crate::forms::harmless::PROBE_VALUES;

/// A control that worked, and what it did.
#[derive(Clone)]
pub struct Lead {
    pub found: Found,
    pub target: Target,
    /// For a search, words that the page knows.
    pub words: Vec<String>,
    /// The address that it wrote, without a new document.
    pub address: Option<Url>,
    /// The reads that it made, and what the page then showed.
    pub reads: Option<(Vec<Exchange>, Arc<Screen>)>,
}

/// One experiment that is due.
#[derive(Clone)]
pub enum Question {
    Fault(Box<Fault>),
    Race(Box<Race>),
    Back(Move),
    Reload(Move),
}

/// The page as it loaded, before anything was done to it.
pub struct Start {
    pub screen: Arc<Screen>,
    pub activity: Activity,
}

impl Question {
    /// The questions about a server, each under a key that is the same wherever in a site it comes up.
    pub async fn about_faults(visit: &Visit, start: &Start, leads: &[Lead]) -> Vec<(String, Self)> {
        let used = match &visit.request.usage {
            Some(usage) => usage.log().await,
            None => Default::default(),
        };
        let faults =
            faults::faults(visit, start, leads, &used).into_iter().map(|(key, fault)| (key, Self::Fault(fault.into())));
        faults.chain(faults::races(leads).into_iter().map(|(key, race)| (key, Self::Race(race.into())))).collect()
    }

    pub fn is_about_history(&self) -> bool {
        matches!(self, Self::Back(_) | Self::Reload(_))
    }

    /// The same about the history. Those about Back come first, since they need no load.
    pub fn about_history(start: &Start, leads: &[Lead]) -> Vec<(String, Self)> {
        let moves = history::moves(start, leads);
        let backs = moves.iter().map(|(key, step)| (format!("back {key}"), Self::Back(step.clone())));
        backs.chain(moves.iter().map(|(key, step)| (format!("reload {key}"), Self::Reload(step.clone())))).collect()
    }
}

/// Gives what an address showed, if the run has opened it afresh already.
pub type Opened<'a> = &'a (dyn Fn(&Url) -> Option<Screen> + Sync);

/// Makes experiments on one page. Nothing that it does there is part of any other evidence.
pub struct Lab<'a> {
    visit: &'a Visit,
    viewport: &'a Viewport,
    start: &'a Start,
    opened: Opened<'a>,
    page: Option<Arc<dyn Page>>,
    /// The page shows what it does when it has just loaded.
    is_at_start: bool,
    /// What each address that a click wrote showed, with the screen before it.
    trips: Vec<(Url, Screen, Screen)>,
}

impl<'a> Lab<'a> {
    /// `page` is one that is no longer needed.
    pub fn new(
        visit: &'a Visit,
        viewport: &'a Viewport,
        start: &'a Start,
        opened: Opened<'a>,
        page: Option<Arc<dyn Page>>,
    ) -> Self {
        Self { visit, viewport, start, opened, page, is_at_start: false, trips: Vec::new() }
    }

    /// None if the question turned out not to apply. What `doubts` takes for a fault is tried a second time.
    pub async fn answer(&mut self, question: &Question, doubts: fn(&Experiment) -> bool) -> Option<Experiment> {
        let first = self.ask(question).await?;
        if !doubts(&first) {
            return Some(first);
        }
        self.is_at_start = false;
        let Some(mut second) = self.ask(question).await.filter(doubts) else {
            return Some(Experiment { is_unsteady: true, ..first });
        };
        second.picture = screen::picture(&**self.page.as_ref()?).await;
        Some(second)
    }

    async fn ask(&mut self, question: &Question) -> Option<Experiment> {
        let asking = async {
            match question {
                Question::Fault(fault) => self.fail(fault).await,
                Question::Race(race) => self.race(race).await,
                Question::Back(step) => self.go_back(step).await,
                Question::Reload(step) => self.reload(step).await,
            }
        };
        let answer = asking.instrument(debug_span!(parent: None, "experiment")).await;
        self.visit.heartbeat.beat();
        answer.inspect_err(|error| tracing::debug!(%error)).unwrap_or_else(|_| {
            self.page = None;
            self.is_at_start = false;
            None
        })
    }

    fn guard(&self) -> Guard {
        let mut guard = Guard::staying(Some(self.visit.safe_mode.clone()));
        guard.probe_values = PROBE_VALUES.map(String::from).into();
        guard
    }

    async fn any_page(&mut self) -> Result<Arc<dyn Page>, EngineError> {
        match &self.page {
            Some(page) => Ok(page.clone()),
            None => {
                self.is_at_start = true;
                Ok(self.page.insert(self.visit.enter(self.viewport).await?.into()).clone())
            }
        }
    }

    /// The page as it loads under these tampers. It no longer counts as being at its start.
    async fn load(&mut self, tampers: Vec<Tamper>) -> Result<Arc<dyn Page>, EngineError> {
        let page = self.any_page().await?;
        if !(std::mem::take(&mut self.is_at_start) && tampers.is_empty()) {
            page.tamper(tampers)?;
            page.reload(self.viewport).await?;
            self.visit.enter_again(&*page, self.viewport).await?;
        }
        page.call_in_frames(&WATCH.call("start", Value::Null)).await?;
        page.guard(self.guard()).await?;
        Ok(page)
    }

    /// The page in the state that shows a control. None if the way there no longer works.
    async fn reach(&mut self, lead: &Lead) -> Result<Option<Arc<dyn Page>>, EngineError> {
        let page = self.load(Vec::new()).await?;
        Ok(steps::replay(&*page, &lead.found.via).await?.then_some(page))
    }

    /// An experiment whose errors are those that the page has had since `before`.
    fn experiment(
        &self,
        lead: Option<&Lead>,
        subject: String,
        observed: Observed,
        before: &Activity,
        now: &Activity,
    ) -> Experiment {
        let is_known = |text: &String| self.start.activity.console.iter().any(|known| known.text == *text);
        let errors =
            now.console.iter().skip(before.console.len()).filter(|message| message.level <= ConsoleLevel::Error);
        Experiment {
            control: lead.map(|lead| lead.target.clone()),
            via: lead.map(|lead| lead.found.via.clone()).unwrap_or_default(),
            steps: Vec::new(),
            subject,
            observed,
            errors: errors.filter(|error| !is_known(&error.text)).cloned().collect(),
            is_unsteady: false,
            stack: Vec::new(),
            picture: None,
        }
    }
}
