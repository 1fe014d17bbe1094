//! One page on which controls are tried. It knows which state it is in, and takes the cheapest way to the next.

mod loading;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::Activity;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, Page, Viewport};
use sitegauge_driver::scripts::WATCH;
use sitegauge_driver::{Visit, clock, steps};
use tracing::{Instrument, debug, debug_span};

use self::loading::{Loaded, Loader};
use crate::look::{self, Known};
use crate::restore::{self, Change, Compartment, Extent};

/// Opens a stage's pages, for a probe that has to listen from their start.
#[async_trait]
pub trait Opener: Send + Sync {
    async fn open(&self) -> Result<Arc<dyn Page>, EngineError>;
}

/// The way to a state.
#[derive(Clone, Copy)]
pub struct Way<'a> {
    pub steps: &'a [Step],
    /// What each of them changes, as far as that is known.
    pub changes: &'a [Change],
    /// What may show there.
    pub known: &'a Known,
    /// Where in that state the try takes place.
    pub compartment: Option<&'a Compartment>,
}

/// What a try asks of its page.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    /// It has proved to be in the state, whatever was done to it before.
    State,
    /// Since it was loaded, nothing but the way there has had any effect on it.
    Fresh,
}

/// A page in the state that was asked for.
pub struct Entered {
    pub page: Arc<dyn Page>,
    /// It was loaded for this try.
    pub is_new: bool,
    /// A request of its own was held as it loaded.
    pub was_hindered: bool,
    /// What it wrote to the console as it loaded, which is no try's doing.
    pub said_at_load: Arc<[String]>,
    /// The steps could be taken.
    pub has_arrived: bool,
}

pub struct Stage<'a> {
    loader: Loader,
    opener: Option<&'a dyn Opener>,
    open: Option<Open>,
}

struct Open {
    loaded: Loaded,
    wear: Wear,
    /// What has been done since the page was last in its first state.
    trail: Vec<Move>,
    /// The parts that still show an earlier try's change.
    leftovers: Vec<Compartment>,
    /// A state was left with a change in it, which may show when it is entered again.
    has_hidden_change: bool,
}

/// How much a page has been through. The later, the less it is good for.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Wear {
    New,
    /// Only second tries have run on it, with no effect.
    Fresh,
    Used,
    /// It cannot be taken back to its first state.
    Spent,
}

struct Move {
    /// None if the page is no longer as that step leaves it.
    step: Option<Step>,
    change: Change,
}

impl<'a> Stage<'a> {
    pub fn new(visit: &Visit, viewport: &Viewport, opener: Option<&'a dyn Opener>) -> Self {
        Self { loader: Loader::new(visit.clone(), viewport.clone()), opener, open: None }
    }

    /// Starts on a page that has been measured. With `first`, that was at another viewport: the page is resized, and used
    /// as it is if it then has that identity.
    pub async fn adopt(&mut self, page: Box<dyn Page>, first: Option<u64>) {
        let page: Arc<dyn Page> = page.into();
        let fits = async {
            let Some(first) = first else { return Ok(true) };
            page.resize(self.viewport()).await?;
            page.settle_after_input().await?;
            Ok::<_, EngineError>(look::identity(look::shown(&page.snapshot(&[]).await?)) == first)
        };
        let wear = if fits.await == Ok(true) { Wear::Used } else { Wear::Spent };
        self.open =
            Loaded::watch(page, &Activity::default()).await.ok().map(|loaded| Open { wear, ..Open::new(loaded) });
    }

    pub fn viewport(&self) -> &Viewport {
        &self.loader.viewport
    }

    /// False before the first page, and after one could not be opened.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// The page, whatever has been done to it, for a caller that loads it again.
    pub fn into_page(self) -> Option<Arc<dyn Page>> {
        self.open.map(|open| open.loaded.page)
    }

    /// Whether the next try must load a page.
    pub fn is_spent(&self) -> bool {
        self.open.as_ref().is_none_or(|open| open.wear == Wear::Spent)
    }

    /// The steps that the page has taken from its first state.
    pub fn position(&self) -> Vec<&Step> {
        self.open.iter().flat_map(|open| open.trail.iter().map_while(|taken| taken.step.as_ref())).collect()
    }

    /// The page as the last try left it, or a new one if that is spent.
    pub async fn as_it_is(&mut self) -> Result<Arc<dyn Page>, EngineError> {
        let open = match self.open.take() {
            Some(open) if open.wear < Wear::Spent => open,
            spent => self.load(spent, "the last page is spent").await?,
        };
        Ok(self.open.insert(open).loaded.page.clone())
    }

    /// Takes the page to a state, under this guard. What the try then changes must be told to [`Stage::leave`].
    pub async fn enter(&mut self, way: Way<'_>, need: Need, guard: &Guard) -> Result<Entered, EngineError> {
        let mut taken = self.open.take();
        let obstacle = match &mut taken {
            None => Some("there is no page yet"),
            Some(open) => open.obstacle(way, need).instrument(debug_span!("restore")).await,
        };
        let open = match (taken, obstacle) {
            (Some(open), None) => open,
            (spent, reason) => self.load(spent, reason.unwrap_or_default()).await?,
        };
        let open = self.open.insert(open);
        let is_new = open.wear == Wear::New;
        let mut entered = Entered {
            page: open.loaded.page.clone(),
            is_new,
            was_hindered: open.loaded.was_hindered,
            said_at_load: open.loaded.said_at_load.clone(),
            has_arrived: false,
        };
        if is_new && entered.page.unready().is_some() {
            return Ok(entered);
        }
        open.wear = if need == Need::Fresh { Wear::Fresh } else { Wear::Used };
        entered.page.guard(guard.clone()).await?;
        if need == Need::Fresh {
            entered.page.call(&WATCH.call("beThorough", serde_json::Value::Null)).await?;
            clock::finish_start(&*entered.page).await?;
        }
        let was_there = open.trail.len() == way.steps.len();
        entered.has_arrived = open.walk(way).await?;
        let may_differ = open.has_hidden_change && entered.has_arrived && !was_there;
        if may_differ && !way.known.with(&entered.page.snapshot(&[]).await?).1.is_empty() {
            open.wear = Wear::Spent;
            return Box::pin(self.enter(way, need, guard)).await;
        }
        open.mark(false).await?;
        Ok(entered)
    }

    /// Notes what a try changed. With a `step`, the page is in the state that this leads to.
    pub fn leave(&mut self, change: Change, step: Option<Step>) {
        let Some(open) = &mut self.open else { return };
        match change.extent {
            Extent::Context => self.open = None,
            Extent::Lasting => open.wear = Wear::Spent,
            Extent::Nothing => {}
            _ => open.trail.push(Move { step, change }),
        }
    }

    /// The try had an effect, so the page no longer serves one that needs it fresh.
    pub fn wear_out(&mut self) {
        self.open.iter_mut().filter(|open| open.wear < Wear::Used).for_each(|open| open.wear = Wear::Used);
    }

    /// Whether parts of the page still show what earlier tries changed.
    pub fn has_leftovers(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.leftovers.is_empty())
    }

    async fn load(&mut self, spent: Option<Open>, reason: &str) -> Result<Open, EngineError> {
        let loading = async {
            match self.opener {
                Some(opener) => Loaded::watch(opener.open().await?, &Activity::default()).await,
                None => self.loader.load(spent.map(|open| open.loaded)).await,
            }
        };
        loading.instrument(debug_span!("renew", reason)).await.map(Open::new)
    }
}

impl Open {
    fn new(loaded: Loaded) -> Self {
        Self { loaded, wear: Wear::New, trail: Vec::new(), leftovers: Vec::new(), has_hidden_change: false }
    }

    /// Goes back to a state on the way, or says why only a load will do.
    async fn obstacle(&mut self, way: Way<'_>, need: Need) -> Option<&'static str> {
        if self.wear == Wear::Spent {
            return Some("the last change cannot be undone");
        } else if need == Need::Fresh && self.wear > Wear::Fresh {
            return Some("a second try needs a fresh page");
        }
        let shared =
            self.trail.iter().zip(way.steps).take_while(|(taken, step)| taken.step.as_ref() == Some(step)).count();
        if self.go_back(shared).await != Ok(true) {
            return Some("no way back worked");
        }
        let is_apart = |left: &Compartment| {
            way.compartment.is_some_and(|next| next.series == left.series && next.selector != left.selector)
        };
        (!self.leftovers.iter().all(is_apart)).then_some("an earlier row or frame is still changed")
    }

    /// Undoes moves until at most `kept` are left.
    async fn go_back(&mut self, mut kept: usize) -> Result<bool, EngineError> {
        let page = &*self.loaded.page;
        while self.trail.len() > kept
            && let Some(Move { change, .. }) = self.trail.pop()
        {
            let level = self.trail.len();
            let mut reached = None;
            // Where rows are being left as they are, no more time is spent on undoing one.
            for way in change.extent.ways_back().iter().filter(|_| self.leftovers.is_empty()) {
                reached = way.take(page, &change, level).await?;
                debug!(?way, extent = ?change.extent, level, ?reached, "way back");
                if reached.is_some() {
                    break;
                }
            }
            match (reached, change.compartment) {
                (Some(reached), _) => self.trail.truncate(reached),
                (None, Some(part)) if level == 0 && restore::is_confined(page).await? => self.leftovers.push(part),
                (None, _) if level == 0 => return Ok(false),
                // Closing what it lies in may take the change away too.
                (None, _) => {
                    kept = kept.min(level - 1);
                    self.has_hidden_change = true;
                }
            }
        }
        Ok(true)
    }

    /// Takes the steps of a way that are still missing.
    async fn walk(&mut self, way: Way<'_>) -> Result<bool, EngineError> {
        for (level, step) in way.steps.iter().enumerate().skip(self.trail.len()) {
            self.mark(!matches!(step.action, Action::Click(_))).await?;
            if !steps::replay(&*self.loaded.page, std::slice::from_ref(step)).await? {
                return Ok(false);
            }
            self.trail
                .push(Move { step: Some(step.clone()), change: way.changes.get(level).cloned().unwrap_or_default() });
        }
        Ok(true)
    }

    /// Has the page remember its present state, to prove a return to it. A click does that as it is aimed, after any scrolling.
    async fn mark(&self, at_once: bool) -> Result<(), EngineError> {
        let page = &self.loaded.page;
        page.call_in_frames(&WATCH.call("rest", json!(self.trail.len()))).await?;
        if at_once {
            page.call_in_frames(&WATCH.call("arm", serde_json::Value::Null)).await?;
        }
        Ok(())
    }
}
