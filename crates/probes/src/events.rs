//! Clicks through a page without leaving it, and records what it says and sends, and when.

mod discover;
mod journey;
mod tab;

use std::collections::{HashSet, VecDeque};

use serde_json::Value;
use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::ConsoleMessage;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Snapshot, Target, Viewport};
use url::Url;

use self::discover::Clickable;
pub use self::journey::{JourneyRecording, record_journey};
use self::tab::Tab;
use sitegauge_core::steps::Step;
use sitegauge_core::text::Setting;
use sitegauge_driver::Visit;
use sitegauge_driver::click::Aim;
use sitegauge_driver::steps::find_again;

/// How often one page is loaded again, to reach controls that earlier clicks took away.
const RELOADS: usize = 60;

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

/// What a page did. Times are its own, in milliseconds since 1970.
#[derive(Debug, Default)]
pub struct Recording {
    pub controls: Vec<Clicked>,
    pub not_tested: Vec<(Target, String)>,
    /// When each cause began to hold, in order.
    pub causes: Vec<(f64, Cause)>,
    pub signals: Vec<Signal>,
    pub console: Vec<ConsoleMessage>,
    /// The selectors that found an element.
    pub matched: HashSet<String>,
    /// The page before any click.
    pub snapshot: Option<Snapshot>,
    /// It asked for consent.
    pub asked_consent: bool,
}

/// A control that was clicked.
#[derive(Debug, Clone, Default)]
pub struct Clicked {
    pub target: Target,
    /// The selectors of the controls around it.
    pub within: Vec<String>,
    /// How many clicks came before it was found.
    pub found_after: usize,
    /// The other page that a router showed for it.
    pub led_to: Option<Url>,
    /// Its click may have stopped short of what it does for a visitor.
    pub obstacle: Option<Obstacle>,
}

/// What stood between a click and its result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// Safe mode held its request.
    HeldWrite,
    /// It sends fields that were empty.
    EmptyForm,
}

/// Why a page did something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    Page,
    /// A click on the control with this index.
    Control(usize),
    /// A load or a click that was repeated, to get back to a control.
    Replay,
}

/// Something that may be an event.
#[derive(Debug)]
pub struct Signal {
    /// When it happened or, in a timer, when that was started.
    pub at: f64,
    pub content: Content,
}

/// Where a signal turned up.
#[derive(Debug)]
pub enum Content {
    /// A line, with logged objects as JSON.
    Console(String),
    DataLayer(Value),
    /// The address changed without a load.
    Route,
    /// A request that was held back.
    Request {
        url: Url,
        body: Vec<u8>,
    },
}

/// Why a page was not recorded in full.
#[derive(Debug)]
pub enum Fault {
    /// This selector is no CSS.
    Selector(String),
    Page(String),
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::BadSelector(selector) => Self::Selector(selector),
            error => Self::Page(error.to_string()),
        }
    }
}

/// A control that is still to be clicked.
struct Pending {
    control: Clickable,
    /// It has been put at the end of the queue once.
    deferred: bool,
}

struct Walk<'a> {
    visit: &'a Visit,
    settings: &'a Settings,
    tab: Tab<'a>,
    /// What has been queued: by element while its document lives, and by place and label beyond that.
    known_elements: HashSet<Handle>,
    known_places: HashSet<(String, String)>,
    queue: VecDeque<Pending>,
    reloads: usize,
    /// The links that a router has been let follow. Each costs a reload, so only some are.
    routes: HashSet<Url>,
    most_routes: usize,
}

/// Clicks every control once, and what a click reveals before the rest. `recording` keeps what was done by then if
/// this fails or is dropped.
pub async fn record(
    visit: &Visit,
    settings: &Settings,
    most_routes: usize,
    recording: &mut Recording,
) -> Result<(), Fault> {
    let tab = Tab::open(visit, settings, recording).await?;
    let mut walk = Walk {
        visit,
        settings,
        tab,
        known_elements: HashSet::new(),
        known_places: HashSet::new(),
        queue: VecDeque::new(),
        reloads: 0,
        routes: HashSet::new(),
        most_routes,
    };
    recording.snapshot = Some(walk.enqueue(&[], recording).await?);
    while let Some(pending) = walk.queue.pop_front() {
        let target = pending.control.clicked.target.clone();
        let untested = match pending.control.found.forbidden.clone() {
            Some(reason) => Some(format!("{reason}; {} lets it be clicked", Setting("allow"))),
            None if recording.controls.len() >= settings.most_controls => {
                Some(format!("over the page's budget; raise {}", Setting("max-controls")))
            }
            None => match walk.operate(pending, recording).await {
                Err(Fault::Page(reason)) if walk.reload(recording).await? => Some(reason),
                outcome => outcome?,
            },
        };
        recording.not_tested.extend(untested.map(|reason| (target, reason)));
        visit.heartbeat.beat();
    }
    Ok(walk.tab.leave(recording).await?)
}

impl Walk<'_> {
    /// Puts the controls that are new at the front of the queue.
    async fn enqueue(&mut self, via: &[Step], recording: &mut Recording) -> Result<Snapshot, Fault> {
        let (snapshot, mut controls) =
            discover::controls(self.tab.page(), self.visit, self.settings, via, &mut recording.matched).await?;
        controls.retain(|Clickable { found, handle, .. }| {
            let is_new_element = handle.clone().is_some_and(|handle| self.known_elements.insert(handle));
            // An only child becomes the first when a toast or a dialog is added after it.
            let place = found.place.structural.replace(":nth-of-type(1)", "");
            let is_new_place = self.known_places.insert((place, found.place.label.clone()));
            is_new_element && is_new_place
        });
        controls.sort_by_key(|control| (!control.in_dialog, control.closes));
        for mut control in controls.into_iter().rev() {
            control.clicked.found_after = recording.controls.len();
            self.queue.push_front(Pending { control, deferred: false });
        }
        Ok(snapshot)
    }

    /// Clicks a control, or says why it could not be.
    async fn operate(&mut self, mut pending: Pending, recording: &mut Recording) -> Result<Option<String>, Fault> {
        let point = match self.reach(&mut pending.control, recording).await? {
            Aim::At(point) => point,
            // What covers a page from the start may have a close control further down the queue.
            Aim::Modal | Aim::Covered(_) if !pending.deferred && self.tab.is_untouched => {
                self.queue.push_back(Pending { deferred: true, ..pending });
                return Ok(None);
            }
            Aim::Modal => return Ok(Some("a dialog that does not close covers it".into())),
            Aim::Covered(layer) => return Ok(Some(format!("{layer} covers it"))),
            Aim::Hidden | Aim::Disabled => return Ok(Some("it could not be brought within reach of a click".into())),
        };
        let Clickable { found, handle: Some(element), clicked, href, .. } = pending.control else { return Ok(None) };
        let href = href.filter(|href| href.origin() == self.visit.request.url.origin() && self.tab.is_elsewhere(href));
        if href.is_some_and(|href| self.routes.len() < self.most_routes && self.routes.insert(href)) {
            self.tab.let_route().await?;
        }
        let seen = self.tab.click(&found, &element, point, recording).await?;
        let obstacle = (!seen.held.is_empty()).then_some(Obstacle::HeldWrite).or(clicked.obstacle);
        let led_to = seen.address.filter(|address| seen.routed && self.tab.is_elsewhere(address));
        recording.controls.push(Clicked { led_to: led_to.clone(), obstacle, ..clicked });
        if led_to.is_some() {
            self.reload(recording).await?;
        } else if seen.wrote || seen.routed || seen.control.revealed_controls > 0 {
            self.enqueue(&found.way_through(), recording).await?;
        }
        Ok(None)
    }

    /// Aims at a control, going to more trouble each time that fails.
    async fn reach(&mut self, control: &mut Clickable, recording: &mut Recording) -> Result<Aim, Fault> {
        let via = control.found.via.clone();
        let mut aim = self.aim(control).await?;
        if matches!(aim, Aim::At(_)) || (self.tab.is_untouched && via.is_empty()) {
            return Ok(aim);
        }
        if matches!(aim, Aim::Modal | Aim::Covered(_)) {
            self.tab.page().input(Input::Press(Key::Escape)).await?;
            self.tab.page().settle().await?;
            self.tab.harvest(Cause::Replay, recording).await?;
            aim = self.aim(control).await?;
        }
        if !matches!(aim, Aim::At(_))
            && let Some(opener) = via.last()
        {
            self.tab.replay(std::slice::from_ref(opener), recording).await?;
            aim = self.aim(control).await?;
        }
        if !matches!(aim, Aim::At(_)) && self.reload(recording).await? {
            control.handle = None;
            self.tab.replay(&via, recording).await?;
            aim = self.aim(control).await?;
        }
        Ok(aim)
    }

    /// Aims at a control or, if the page has replaced its element, at the new one.
    async fn aim(&mut self, control: &mut Clickable) -> Result<Aim, EngineError> {
        if let Some(element) = &control.handle
            && let aim = self.tab.aim(element).await?
            && aim != Aim::Hidden
        {
            return Ok(aim);
        }
        let Some(element) = find_again(self.tab.page(), &control.found.place).await? else { return Ok(Aim::Hidden) };
        self.known_elements.insert(element.clone());
        self.tab.aim(control.handle.insert(element)).await
    }

    /// Starts again on a fresh page, unless that has been done too often.
    async fn reload(&mut self, recording: &mut Recording) -> Result<bool, Fault> {
        if self.reloads == RELOADS {
            return Ok(false);
        }
        self.reloads += 1;
        // A page that has stalled has nothing more to say.
        let _ = self.tab.leave(recording).await;
        self.tab = Tab::open(self.visit, self.settings, recording).await?;
        self.known_elements.clear();
        self.queue.iter_mut().for_each(|pending| pending.control.handle = None);
        Ok(true)
    }
}
