//! The events job's probe for controls: it clicks each, and records what the page says and sends, and when.

mod discover;
mod journey;
mod tab;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::{Outcome, Untested};
use sitegauge_core::recording::{Cause, Clicked, Obstacle, Recording};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::Step;
use sitegauge_core::text::Setting;
use sitegauge_core::{EngineError, Page, Snapshot, Viewport};
use sitegauge_driver::Visit;
use sitegauge_driver::click::Aim;
use sitegauge_driver::steps::find_again;
use sitegauge_explore::graph::{Control, Edge};
use sitegauge_explore::restore::{Change, Extent};
use sitegauge_explore::schedule::Schedule;
use sitegauge_explore::{ControlProbe, Explorer, Memory, Opener, Pool, Seats, Stage, Task, Tried};
use tokio::sync::Mutex;
use url::Url;

use self::discover::Plan;
pub use self::journey::{JourneyRecording, record_journey};
use self::tab::Tab;

/// How often one page is loaded, to reach controls that earlier clicks took away.
const MOST_LOADS: usize = 60;

/// What to click, and what to hold back.
pub struct Settings {
    pub selectors: Vec<String>,
    /// Also operate menu items, switches, selects and their options.
    pub explores: bool,
    pub viewport: Viewport,
    pub most_controls: usize,
    /// The attribute of links that navigate by script, and the one that stops them.
    pub gotoslide: String,
    pub navigate_disabled: String,
    /// Whether a request would deliver analytics.
    pub hold: fn(&str, &Url) -> bool,
}

/// Hears one page through all of its loads.
struct Listener<'a> {
    visit: &'a Visit,
    settings: &'a Settings,
    most_routes: usize,
    heard: Mutex<Heard<'a>>,
}

struct Heard<'a> {
    recording: &'a mut Recording,
    tab: Option<Tab<'a>>,
    loads: usize,
    /// The elements of this load that are in the graph, under whatever label they had then.
    elements: HashSet<Handle>,
    /// The links that a router has been let follow. Each costs a load, so only some are.
    routes: HashSet<Url>,
}

/// Clicks every control once, and what a click reveals before the rest. `recording` keeps what was done by then if
/// this fails or is dropped.
pub async fn record(
    visit: &Visit,
    settings: &Settings,
    most_routes: usize,
    recording: &mut Recording,
) -> Result<(), EngineError> {
    let heard = Heard { recording, tab: None, loads: 0, elements: HashSet::new(), routes: HashSet::new() };
    let listener = Listener { visit, settings, most_routes, heard: Mutex::new(heard) };
    let memory = Memory::default();
    // Events are put down to clicks by their times, so there is one page, and no way back but a load.
    let seats = Seats::new(1);
    let pool = Pool::new(visit, &seats, Some(&listener));
    let explorer = Explorer::new(&memory, visit.heartbeat.clone(), Duration::MAX);
    let mut stage = pool.take(&settings.viewport);
    let page = stage.as_it_is().await?;
    pool.put(stage);
    let (snapshot, controls) = listener.find(&*page, &[]).await?;
    listener.heard.lock().await.recording.snapshot = Some(snapshot);
    controls.into_iter().for_each(|control| explorer.graph().adopt(control));
    explorer.run(&listener, Schedule::Deep, &pool).await;

    let untested: Vec<_> = explorer
        .graph()
        .controls
        .iter()
        .filter_map(|control| Some((control.plan.clicked.target.clone(), why_not_clicked(control.outcome()?)?)))
        .collect();
    let mut heard = listener.heard.lock().await;
    let Heard { recording, tab, .. } = &mut *heard;
    recording.not_tested = untested;
    match (explorer.fault(), tab) {
        (Some(fault), _) => Err(fault.clone()),
        (None, Some(tab)) => tab.leave(recording).await,
        (None, None) => Ok(()),
    }
}

fn why_not_clicked(outcome: &Outcome) -> Option<String> {
    Some(match outcome {
        Outcome::Untested(Untested::Unsafe(reason)) => format!("{reason}; {} lets it be clicked", Setting("allow")),
        Outcome::Untested(Untested::OverBudget) => format!("over the page's budget; raise {}", Setting("max-controls")),
        Outcome::Untested(Untested::UnderDialog) => "a dialog that does not close covers it".into(),
        Outcome::Untested(Untested::Unreachable) => "it could not be brought within reach of a click".into(),
        Outcome::Untested(reason) => reason.to_string(),
        Outcome::Covered(layer) => format!("{layer} covers it"),
        _ => return None,
    })
}

#[async_trait]
impl Opener for Listener<'_> {
    async fn open(&self) -> Result<Arc<dyn Page>, EngineError> {
        let mut heard = self.heard.lock().await;
        if let Some(mut tab) = heard.tab.take() {
            // A page that has stalled has nothing more to say.
            let _ = tab.leave(heard.recording).await;
        }
        heard.loads += 1;
        heard.elements.clear();
        let tab = Tab::open(self.visit, self.settings, heard.recording).await?;
        Ok(heard.tab.insert(tab).shared_page())
    }
}

impl ControlProbe for Listener<'_> {
    type Plan = Plan;

    async fn try_control(&self, stage: &mut Stage<'_>, task: &Task<Plan>) -> Result<Tried<Plan>, EngineError> {
        let Control { found, plan, .. } = &task.control;
        if self.heard.lock().await.recording.controls.len() >= self.settings.most_controls {
            return Ok(Tried::certain(Outcome::Untested(Untested::OverBudget)));
        }
        let (element, aim) = self.reach(stage, &task.control).await?;
        let mut heard = self.heard.lock().await;
        let Heard { recording, tab: Some(tab), routes, loads, .. } = &mut *heard else {
            return Err(EngineError::Disconnected);
        };
        let (Some(element), Aim::At(point)) = (element, &aim) else {
            // What covers a page from the start may have a close control that is yet to be clicked.
            let is_doubtful = tab.is_untouched && matches!(aim, Aim::Modal | Aim::Covered(_));
            let outcome = match aim {
                Aim::Modal => Outcome::Untested(Untested::UnderDialog),
                Aim::Covered(layer) => Outcome::Covered(layer),
                _ => Outcome::Untested(Untested::Unreachable),
            };
            return Ok(Tried { outcome, is_doubtful, edge: None });
        };
        let href =
            plan.href.clone().filter(|href| href.origin() == self.visit.request.url.origin() && tab.is_elsewhere(href));
        if href.is_some_and(|href| routes.len() < self.most_routes && routes.insert(href)) {
            tab.let_route().await?;
        }
        let seen = tab.click(found, &element, *point, recording).await?;
        let obstacle = (!seen.held.is_empty()).then_some(Obstacle::HeldWrite).or(plan.clicked.obstacle);
        let led_to = seen.address.filter(|address| seen.routed && tab.is_elsewhere(address));
        recording.controls.push(Clicked { led_to: led_to.clone(), obstacle, ..plan.clicked.clone() });
        let mut tried = Tried::certain(Outcome::Operated(Box::default()));
        if led_to.is_some() && *loads < MOST_LOADS {
            stage.leave(Change::reaching(Extent::Lasting), None);
        } else if led_to.is_none() && (seen.wrote || seen.routed || seen.control.revealed_controls > 0) {
            let page = tab.shared_page();
            drop(heard);
            let (_, controls) = self.find(&*page, &found.way_through()).await?;
            tried.edge = Some(Edge { change: Change::default(), state: None, controls });
        }
        Ok(tried)
    }
}

impl Listener<'_> {
    /// The controls that show, but for elements that have been found before.
    async fn find(&self, page: &dyn Page, via: &[Step]) -> Result<(Snapshot, Vec<Control<Plan>>), EngineError> {
        let mut heard = self.heard.lock().await;
        let (snapshot, mut controls) =
            discover::controls(page, self.visit, self.settings, via, heard.recording).await?;
        controls.retain(|control| heard.elements.insert(control.plan.element.clone()));
        controls.iter_mut().for_each(|control| control.plan.load = heard.loads);
        Ok((snapshot, controls))
    }

    /// Aims at a control where the last click has left the page, going to more trouble each time that fails.
    async fn reach(
        &self,
        stage: &mut Stage<'_>,
        control: &Control<Plan>,
    ) -> Result<(Option<Handle>, Aim), EngineError> {
        let via = &control.found.via;
        let (way, fillings) = via.split_at(via.len() - control.plan.fillings);
        let page = stage.as_it_is().await?;
        let mut aimed = self.aim(control, fillings).await?;
        let is_untouched = self.heard.lock().await.tab.as_ref().is_some_and(|tab| tab.is_untouched);
        if matches!(aimed.1, Aim::At(_)) || (is_untouched && way.is_empty()) {
            return Ok(aimed);
        }
        if matches!(aimed.1, Aim::Modal | Aim::Covered(_)) {
            page.input(Input::Press(Key::Escape)).await?;
            self.replay(&[]).await?;
            aimed = self.aim(control, fillings).await?;
        }
        if !matches!(aimed.1, Aim::At(_)) && !way.is_empty() {
            aimed = self.aim(control, &via[way.len() - 1..]).await?;
        }
        if !matches!(aimed.1, Aim::At(_)) && self.heard.lock().await.loads < MOST_LOADS {
            stage.leave(Change::reaching(Extent::Lasting), None);
            stage.as_it_is().await?;
            aimed = self.aim(control, via).await?;
        }
        Ok(aimed)
    }

    /// Takes these steps, and aims at a control or, if the page has replaced its element, at the new one.
    async fn aim(&self, control: &Control<Plan>, steps: &[Step]) -> Result<(Option<Handle>, Aim), EngineError> {
        if !steps.is_empty() {
            self.replay(steps).await?;
        }
        let mut heard = self.heard.lock().await;
        let Heard { tab: Some(tab), elements, loads, .. } = &mut *heard else { return Err(EngineError::Disconnected) };
        if control.plan.load == *loads
            && let aim = tab.aim(&control.plan.element).await?
            && aim != Aim::Hidden
        {
            return Ok((Some(control.plan.element.clone()), aim));
        }
        let Some(element) = find_again(tab.page(), &control.found.place).await? else { return Ok((None, Aim::Hidden)) };
        elements.insert(element.clone());
        let aim = tab.aim(&element).await?;
        Ok((Some(element), aim))
    }

    /// Repeats steps, as far as they can be. What they fire has been recorded before.
    async fn replay(&self, steps: &[Step]) -> Result<(), EngineError> {
        let mut heard = self.heard.lock().await;
        let Heard { recording, tab: Some(tab), .. } = &mut *heard else { return Ok(()) };
        tab.replay(steps).await?;
        tab.harvest(Cause::Replay, recording).await
    }
}
