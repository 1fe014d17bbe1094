//! One load of a page: its clicks, and the moving of what it noted into the recording.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Input, Script};
use sitegauge_core::evidence::{Activity, BrowserEvent};
use sitegauge_core::site::hash_route;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Point, Viewport, site};
use url::Url;

use super::Settings;
use crate::forms::harmless::PROBE_VALUES;
use sitegauge_core::recording::{Cause, Content, Recording, Signal};
use sitegauge_core::steps::Step;
use sitegauge_driver::Visit;
use sitegauge_driver::click::{self, Aim, Seen, Watch};
use sitegauge_driver::scripts::{ACT, HOOKS};
use sitegauge_driver::{consent, steps};
use sitegauge_explore::Found;
use sitegauge_explore::graph::is_typed;

const LISTEN: &str = include_str!("listen.js");
static LISTENER: Script = Script { name: "listener", source: include_str!("listener.js"), uses: &[] };
/// How long after a click its events are collected.
const LATE_EVENTS: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(20);

/// What one frame has noted since it was last asked.
#[derive(Deserialize)]
struct Taken {
    now: f64,
    notes: Vec<(String, f64, Value)>,
}

pub struct Tab<'a> {
    page: Arc<dyn Page>,
    visit: &'a Visit,
    settings: &'a Settings,
    pub is_untouched: bool,
    /// Its fields hold values that must not reach the server.
    has_typed: bool,
    /// How much of the page's activity is in the recording: messages, then browser events.
    read: (usize, usize),
    /// Requests that scripts have begun and the engine has not reported, with their times.
    begun: Vec<(Url, f64)>,
}

impl<'a> Tab<'a> {
    pub async fn open(
        visit: &'a Visit,
        settings: &'a Settings,
        recording: &mut Recording,
    ) -> Result<Self, EngineError> {
        let listening = listening(visit, settings);
        let mut page = listening.open(&settings.viewport).await?;
        if asked_for_reload(&*page) {
            page = listening.open(&settings.viewport).await?;
        }
        sitegauge_driver::require_loaded(&*page).map_err(EngineError::Failed)?;
        let own = page.load().final_url;
        recording.asked_consent |= consent::accept(&*page, visit.safe_mode.clone()).await.unwrap_or(true);
        // A consent link that does not lead back has taken the page away.
        if is_another_page(&page.load().final_url, &own) {
            page = listening.enter(&settings.viewport).await?;
        }
        let attributes = json!({"gotoslide": settings.gotoslide, "navigateDisabled": settings.navigate_disabled});
        let given = json!({"attributes": attributes, "devTools": sitegauge_core::libraries::DEV_TOOLS});
        page.call_in_frames(&LISTENER.call("prepare", given).in_main_world()).await?;
        let mut tab = Self::on(page, visit, settings);
        tab.guard(false).await?;
        tab.harvest(if recording.causes.is_empty() { Cause::Page } else { Cause::Replay }, recording).await?;
        Ok(tab)
    }

    /// A page as it has loaded, for a journey's steps, which see to its overlay and its guard themselves.
    pub async fn open_for_steps(
        visit: &'a Visit,
        settings: &'a Settings,
        viewport: &Viewport,
    ) -> Result<Self, EngineError> {
        let listening = listening(visit, settings);
        let mut page = listening.open(viewport).await?;
        if asked_for_reload(&*page) {
            page = listening.open(viewport).await?;
        }
        Ok(Self::on(page, visit, settings))
    }

    fn on(page: Box<dyn Page>, visit: &'a Visit, settings: &'a Settings) -> Self {
        Self {
            page: page.into(),
            visit,
            settings,
            is_untouched: true,
            has_typed: false,
            read: (0, 0),
            begun: Vec::new(),
        }
    }

    /// Lets links take the page away, and keeps what is noted on the way.
    pub async fn follow_links(&self) -> Result<(), EngineError> {
        self.page.call_in_frames(&LISTENER.call("followLinks", Value::Null).in_main_world()).await.map(drop)
    }

    /// Lets a router, if there is one, follow the link that is clicked next.
    pub async fn let_route(&self) -> Result<(), EngineError> {
        self.page.call(&LISTENER.call("letRoute", Value::Null).in_main_world()).await.map(drop)
    }

    pub fn shared_page(&self) -> Arc<dyn Page> {
        self.page.clone()
    }

    pub fn page(&self) -> &dyn Page {
        &*self.page
    }

    pub fn is_elsewhere(&self, address: &Url) -> bool {
        is_another_page(address, &self.page.load().final_url)
    }

    /// A handle from a frame that has gone cannot be aimed at.
    pub async fn aim(&self, element: &Handle) -> Result<Aim, EngineError> {
        match click::aim(self.page(), element).await {
            Err(EngineError::Failed(_)) => Ok(Aim::Hidden),
            aim => aim,
        }
    }

    pub async fn click(
        &mut self,
        control: &Found,
        element: &Handle,
        point: Point,
        recording: &mut Recording,
    ) -> Result<Seen, EngineError> {
        self.is_untouched = false;
        self.guard(control.is_allowed).await?;
        let mut watch = Watch::begin(self.page(), element, Some(point)).await?;
        if control.place.tag == "select" {
            self.page.call(&ACT.call("chooseAnother", Value::Null).on(std::slice::from_ref(element))).await?;
        } else {
            self.page.input(Input::Click(point)).await?;
        }
        watch.until(Duration::ZERO, LATE_EVENTS, |_| false).await?;
        let seen = watch.seen;
        // A route that is loaded late sends its page view when it has been drawn.
        if seen.routed {
            self.page.settle().await?;
        }
        self.harvest(Cause::Control(recording.controls.len()), recording).await?;
        Ok(seen)
    }

    /// Repeats steps, as far as they can be.
    pub async fn replay(&mut self, via: &[Step]) -> Result<(), EngineError> {
        self.has_typed |= via.iter().any(is_typed);
        self.guard(false).await?;
        for step in via {
            self.is_untouched = false;
            // A dialog that is open already covers its opener, and the next step may still be possible.
            steps::replay(self.page(), std::slice::from_ref(step)).await?;
        }
        self.page.settle().await
    }

    async fn guard(&self, is_allowed: bool) -> Result<(), EngineError> {
        let mut guard = Guard::staying((!is_allowed).then(|| self.visit.safe_mode.clone()));
        guard.probe_values.extend(PROBE_VALUES.into_iter().filter(|_| self.has_typed).map(String::from));
        self.page.guard(guard).await
    }

    /// Collects what comes at the page's end.
    pub async fn leave(&mut self, recording: &mut Recording) -> Result<(), EngineError> {
        self.page.call_in_frames(&LISTENER.call("leave", Value::Null).in_main_world()).await?;
        let deadline = tokio::time::Instant::now() + LATE_EVENTS;
        loop {
            self.harvest(Cause::Page, recording).await?;
            if tokio::time::Instant::now() > deadline
                || !self.begun.iter().any(|request| (self.settings.hold)("POST", &request.0))
            {
                return Ok(());
            }
            sitegauge_driver::clock::pause("the last analytics requests", POLL).await;
        }
    }

    /// Records what has happened since the last harvest. It is put down to `cause` from the press on, if there was one.
    pub async fn harvest(&mut self, cause: Cause, recording: &mut Recording) -> Result<(), EngineError> {
        let frames = self.page.call_in_frames(&LISTENER.call("take", Value::Null).in_main_world()).await?;
        let since = recording.causes.last().map_or(0.0, |cause| cause.0);
        let (mut now, mut pressed) = (since, None);
        for taken in frames.into_iter().filter_map(|frame| serde_json::from_value::<Taken>(frame).ok()) {
            now = now.max(taken.now);
            for (kind, at, content) in taken.notes {
                match (kind.as_str(), content) {
                    ("route", _) => recording.signals.push(Signal { at, content: Content::Route }),
                    ("press", _) => pressed = Some(at),
                    ("request", Value::String(url)) => self.begun.extend(url.parse().ok().map(|url| (url, at))),
                    ("console", Value::String(line)) => {
                        recording.signals.push(Signal { at, content: Content::Console(line) })
                    }
                    ("data-layer", entry) => recording.signals.push(Signal { at, content: Content::DataLayer(entry) }),
                    _ => {}
                }
            }
        }
        let start = pressed.filter(|_| matches!(cause, Cause::Control(_))).unwrap_or(since);
        // The clock counts whole milliseconds, and this one still belongs to the cause.
        recording.causes.extend([(start, cause), (now + 0.5, Cause::Page)]);
        let Activity { console, events, .. } = self.page.activity()?;
        let read = std::mem::replace(&mut self.read, (console.len(), events.len()));
        recording.console.extend(console.into_iter().skip(read.0));
        for event in events.into_iter().skip(read.1) {
            let BrowserEvent::Held { url, body, .. } = event else { continue };
            let begun = self.begun.iter().position(|request| request.0 == url).map(|index| self.begun.remove(index));
            recording
                .signals
                .push(Signal { at: begun.map_or(now, |request| request.1), content: Content::Request { url, body } });
        }
        Ok(())
    }
}

fn listening(visit: &Visit, settings: &Settings) -> Visit {
    let mut listening = visit.clone();
    listening.request.preload.extend([HOOKS, LISTEN]);
    listening.request.hold = Some(settings.hold);
    listening
}

/// Whether two addresses differ in their path or their hash route.
pub fn is_another_page(address: &Url, own: &Url) -> bool {
    address.path().trim_end_matches('/') != own.path().trim_end_matches('/') || hash_route(address) != hash_route(own)
}

/// A dev server that has only just bundled a page's packages answers for the old ones with 504, and asks for a reload.
fn asked_for_reload(page: &dyn Page) -> bool {
    let (activity, own) = (page.activity().unwrap_or_default(), page.load().final_url);
    activity.requests.iter().any(|request| request.status == Some(504))
        || activity
            .events
            .iter()
            .any(|event| matches!(event, BrowserEvent::Navigation(url) if site::same_document(url, &own)))
}
