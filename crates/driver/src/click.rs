//! Aims at an element, clicks it with trusted input, and tells what that did from what the page
//! does by itself.
//!
//! Pages must be opened with [`crate::scripts::HOOKS`] preloaded. The hooks follow cause and effect through timers and requests, so
//! a change can be put down to the click, to the pointer's arrival, or to the page.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::engine::Input;
use sitegauge_core::evidence::{
    Activity, BrowserEvent, ConsoleLevel, ConsoleMessage, Effect, Exchange, Passage, Request, RequestEnd, ResourceKind,
    StackFrame,
};
use sitegauge_core::safety::Hold;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Point, site};
use tokio::time::Instant;
use url::Url;

use crate::guard::MESSAGE;
use crate::scripts::{AIM, WATCH};

/// How much of a page's time passes between two looks while a click only waits for timers.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Where an element can be clicked, or why it cannot.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    /// In the page's viewport.
    At(Point),
    Hidden,
    Disabled,
    /// An open dialog takes all clicks.
    Modal,
    /// This layer takes its clicks wherever it is scrolled to.
    Covered(String),
}

/// Scrolls an element to where a click reaches it.
pub async fn aim(page: &dyn Page, element: &Handle) -> Result<Aim, EngineError> {
    aim_with(page, element, Value::Null).await
}

/// The same, but never at another control inside it, and if it can at this offset from its top left corner.
pub async fn aim_at_own_part(page: &dyn Page, element: &Handle, offset: Option<Point>) -> Result<Aim, EngineError> {
    aim_with(page, element, json!({"offset": offset})).await
}

async fn aim_with(page: &dyn Page, element: &Handle, wish: Value) -> Result<Aim, EngineError> {
    let aim = AIM.call("at", wish).on(std::slice::from_ref(element)).run(page).await?;
    let Aim::At(Point { x, y }) = aim else { return Ok(aim) };
    let frame = page.frame_origin(element).await?;
    Ok(Aim::At(Point { x: x + frame.x, y: y + frame.y }))
}

/// A quick look at many elements of the main frame: whether each is worth [`aim`]'s closer one for being covered.
pub async fn may_be_covered(page: &dyn Page, elements: &[Handle]) -> Result<Vec<bool>, EngineError> {
    AIM.call("mayBeCovered", Value::Null).on(elements).run(page).await
}

/// Asks the page for the source maps of the calls whose scripts have no address to fetch, while it still has them.
pub async fn add_source_maps(page: &dyn Page, stack: &mut [StackFrame]) {
    let mut frames: Vec<_> =
        stack.iter_mut().filter(|frame| !site::is_web(&frame.url) && frame.map.is_none()).collect();
    let scripts: Vec<_> = frames.iter().map(|frame| frame.url.clone()).collect();
    if !scripts.is_empty()
        && let Ok(maps) = page.source_maps(&scripts).await
    {
        frames.iter_mut().zip(maps).for_each(|(frame, map)| frame.map = map);
    }
}

/// What has happened since a watch began.
#[derive(Debug, Default)]
pub struct Seen {
    pub effects: BTreeSet<Effect>,
    /// Elements that changed in a task which the click did not start, and had not been changing before.
    pub unexplained: BTreeSet<String>,
    /// The click changed the DOM, visibly or not.
    pub wrote: bool,
    /// The click started an animation.
    pub animated: bool,
    /// Timers or requests that the click started are still to end.
    pub busy: bool,
    /// One of those is no timer.
    awaits_answer: bool,
    /// Some media's time has advanced.
    pub playing: bool,
    pub control: ControlState,
    /// Where the page set off for, or what a popup was to show.
    pub address: Option<Url>,
    /// The page changed its address without leaving.
    pub routed: bool,
    pub errors: Vec<ConsoleMessage>,
    /// Requests to the site that the click started, and that failed.
    pub failed_requests: Vec<Request>,
    /// The click's requests that were held.
    pub held: Vec<Hold>,
    /// The reads of the site's data that it made.
    pub reads: Vec<Exchange>,
    /// Code or data has been asked for since the click.
    has_asked: bool,
}

/// What the watched control says and shows now.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlState {
    pub selected: bool,
    pub newly_selected: bool,
    /// Something new shows outside its tab list, menu or list of options.
    pub shows_new: bool,
    /// Text or a picture came into view.
    pub revealed_content: bool,
    /// Most of the main content has gone or changed.
    pub lost_most: bool,
    pub message: Option<sitegauge_core::evidence::Message>,
    /// The start of the text of an alert that came up.
    pub alert: Option<String>,
    /// A spinner or a skeleton has come, and is still there.
    pub shows_placeholder: bool,
    /// The page turned from light to dark.
    pub darkens: bool,
    /// It began to say that it is expanded.
    pub expanded: bool,
    /// Whether the panel that it names shows, if it names one.
    pub panel_shown: Option<bool>,
    pub revealed_links: u32,
    pub concealed_links: u32,
    pub revealed_controls: u32,
    /// A canvas beside it draws by itself, so what a click changes there cannot be told.
    pub by_moving_canvas: bool,
    /// It had moved when the press came down.
    pub missed: bool,
    /// It started a worker, whose requests may come at any time and name no cause.
    pub started_worker: bool,
}

/// One frame's account.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Look {
    effects: Vec<Effect>,
    unexplained: Vec<String>,
    /// Each address that a script asked for, and whether the click started that.
    requests: Vec<(String, bool)>,
    wrote: bool,
    animated: bool,
    busy: bool,
    awaits_answer: bool,
    /// How many milliseconds of the page's time have passed at once.
    skipped: u64,
    playing: bool,
    address: Option<String>,
    control: Option<ControlState>,
    /// How many controls came into view in this frame, and whether text or a picture did.
    revealed: (u32, bool),
}

/// Watches a page for what one click or key press does.
pub struct Watch<'a> {
    page: &'a dyn Page,
    before: Activity,
    pub seen: Seen,
}

impl<'a> Watch<'a> {
    /// Brings the pointer and the focus to the control first, so that what they change is not put down to the click.
    pub async fn begin(page: &'a dyn Page, control: &Handle, point: Option<Point>) -> Result<Self, EngineError> {
        page.call(&WATCH.call("approach", Value::Null).on(std::slice::from_ref(control))).await?;
        if let Some(point) = point {
            page.input(Input::Move(point)).await?;
        }
        page.call_in_frames(&WATCH.call("arm", Value::Null)).await?;
        Ok(Self { page, before: page.activity()?, seen: Seen::default() })
    }

    /// Watches until `enough` holds, or nothing that the click started is left and `grace` has passed, or `patience` ends.
    pub async fn until(
        &mut self,
        grace: Duration,
        patience: Duration,
        enough: impl Fn(&Seen) -> bool,
    ) -> Result<(), EngineError> {
        let started = Instant::now();
        let mut last_busy = started;
        let mut skipped = Duration::ZERO;
        loop {
            let skip = if self.seen.busy && !self.seen.awaits_answer { BETWEEN_LOOKS } else { Duration::ZERO };
            skipped += crate::clock::wait("what a click does", self.look(skip)).await?;
            if self.seen.busy {
                last_busy = Instant::now();
            }
            let is_over = !self.seen.busy && last_busy.elapsed() >= grace;
            if enough(&self.seen) || is_over || started.elapsed() + skipped >= patience {
                return Ok(());
            }
        }
    }

    /// Watches on until what the click has asked for is answered and drawn.
    pub async fn follow(&mut self) -> Result<(), EngineError> {
        let seen = &self.seen;
        if seen.has_asked || seen.routed || (seen.wrote && seen.busy) {
            match self.page.settle_after_input().await {
                Ok(()) | Err(EngineError::Failed(_)) => return self.look(Duration::ZERO).await.map(drop),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Lets this much of the page's time pass, waits for the next frame, and takes stock. Says how much did pass.
    async fn look(&mut self, skip: Duration) -> Result<Duration, EngineError> {
        let looks = match self
            .page
            .call_in_frames(&WATCH.call("look", json!(skip.as_millis())).within(Duration::from_secs(6)))
            .await
        {
            Ok(looks) => looks,
            // The document went away under the call, as when a form's probe is let through.
            Err(EngineError::Failed(_)) if self.has_set_off()? => vec![json!({"effects": ["url"]})],
            Err(error) => return Err(error),
        };
        let (seen, mut scripted) = (&mut self.seen, Vec::new());
        seen.busy = false;
        seen.awaits_answer = false;
        let mut revealed = (0, false);
        let mut skipped = 0;
        for look in looks.into_iter().filter_map(|look| serde_json::from_value::<Look>(look).ok()) {
            seen.effects.extend(look.effects);
            seen.unexplained.extend(look.unexplained);
            seen.wrote |= look.wrote;
            seen.animated |= look.animated;
            seen.busy |= look.busy;
            seen.awaits_answer |= look.awaits_answer;
            seen.playing |= look.playing;
            skipped = skipped.max(look.skipped);
            revealed = (revealed.0 + look.revealed.0, revealed.1 || look.revealed.1);
            if let Some(address) = look.address {
                seen.address = address.parse().ok();
                seen.routed = true;
            }
            if let Some(control) = look.control {
                seen.control = control;
            }
            scripted
                .extend(look.requests.into_iter().filter_map(|(url, by_click)| Some((url.parse().ok()?, by_click))));
        }
        // A control may change another frame than its own.
        seen.control.revealed_controls = revealed.0;
        seen.control.revealed_content = revealed.1;
        self.add_browser_events(&self.page.activity()?, &scripted);
        Ok(Duration::from_millis(skipped))
    }

    /// The page's activity as the watch began.
    pub fn before(&self) -> &Activity {
        &self.before
    }

    fn has_set_off(&self) -> Result<bool, EngineError> {
        let events = self.page.activity()?.events;
        Ok(events.iter().skip(self.before.events.len()).any(|event| matches!(event, BrowserEvent::Navigation(_))))
    }

    fn add_browser_events(&mut self, now: &Activity, scripted: &[(Url, bool)]) {
        let (seen, page) = (&mut self.seen, self.page.load().final_url);
        let is_ping = |url: &Url| now.is_tracker(url);
        let is_the_pages_own =
            |url: &Url| scripted.contains(&(url.clone(), false)) && !scripted.contains(&(url.clone(), true));
        let holds = now.holds.iter().skip(self.before.holds.len());
        seen.held = holds.filter(|hold| !hold.url.as_ref().is_some_and(is_the_pages_own)).cloned().collect();
        seen.effects.extend((!seen.held.is_empty()).then_some(Effect::HeldRequest));
        let is_own_read = |read: &&Exchange| {
            !read.writes
                && read.passage == Passage::Sent
                && scripted.contains(&(site::without_fragment(&read.url), true))
        };
        seen.reads = now.exchanges.iter().skip(self.before.exchanges.len()).filter(is_own_read).cloned().collect();
        seen.failed_requests.clear();
        for event in now.events.iter().skip(self.before.events.len()) {
            seen.effects.extend(match event {
                BrowserEvent::Dialog(_) => Some(Effect::NativeDialog),
                BrowserEvent::Download => Some(Effect::Download),
                BrowserEvent::FileChooser => Some(Effect::FileChooser),
                BrowserEvent::Popup(url) => {
                    seen.address = url.clone();
                    seen.routed = false;
                    Some(Effect::Popup)
                }
                BrowserEvent::Navigation(url) => {
                    seen.address = Some(url.clone());
                    seen.routed = false;
                    Some(Effect::Url)
                }
                _ => None,
            });
        }
        let started = now.requests.iter().skip(self.before.requests.len());
        let loads_code = |kind| matches!(kind, ResourceKind::Script | ResourceKind::Document);
        for request in started.filter(|request| !is_ping(&request.url) && request.end != RequestEnd::Held) {
            let by_click = loads_code(request.kind) || scripted.contains(&(request.url.clone(), true));
            let is_awaited = by_click && request.end == RequestEnd::Pending;
            seen.busy |= is_awaited;
            seen.awaits_answer |= is_awaited;
            seen.has_asked |= loads_code(request.kind) || request.kind.is_data();
            if by_click
                && request.kind != ResourceKind::Document
                && site::same_site(&request.url, &page)
                && request.problem().is_some()
            {
                seen.failed_requests.push(request.clone());
            }
            // An offline run refuses the site's API on another host, but the attempt was made.
            let counts = site::same_site(&request.url, &page) || matches!(request.end, RequestEnd::Refused(_));
            // A write that is still pending is about to be held, and is counted then. A message may never be answered.
            let is_decided = matches!(request.method.as_str(), "GET" | MESSAGE) || request.end != RequestEnd::Pending;
            if by_click && counts && is_decided && request.kind != ResourceKind::Document {
                seen.effects.insert(Effect::Request);
            }
        }
        let said = now.console.iter().skip(self.before.console.len());
        seen.errors = said.filter(|message| message.level <= ConsoleLevel::Error).cloned().collect();
    }
}
