//! A page to try controls on, made fresh again whenever one has left its mark.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::evidence::{Fault, Request, RequestEnd, ResourceKind};
use sitegauge_core::{EngineError, Page, Viewport};

use crate::Visit;
use crate::scripts::WATCH;

/// A page in its first state, for one control after another.
pub struct Stage {
    visit: Visit,
    open: Option<Open>,
    /// A reload once needed a request that the guard held, so only a new context shows the page as it is.
    needs_new_contexts: bool,
}

/// A frame or a table's row. A click that changes nothing outside its own leaves the others of its series fit for use.
#[derive(Debug, Clone)]
pub struct Compartment {
    /// The same for a page's frames, and for the controls in one column.
    pub series: String,
    /// The structural selector of the frame or the row.
    pub selector: String,
}

struct Open {
    page: Arc<dyn Page>,
    viewport: Viewport,
    /// It uses no other origin's storage, so a reload may show the same as a new context would.
    reloads_alike: bool,
    /// What became of the requests of its first load.
    fates: Fates,
    is_used: bool,
    is_spoiled: bool,
    /// The parts that are no longer in their first state, while the rest of the page is.
    soiled: Vec<Compartment>,
}

impl Stage {
    pub fn new(visit: Visit) -> Self {
        Self { visit, open: None, needs_new_contexts: false }
    }

    /// A stage that starts on a page which has been measured. Loading that again takes a quarter of a first load.
    pub async fn adopt(visit: Visit, page: Box<dyn Page>, viewport: &Viewport) -> Self {
        let mut stage = Self::new(visit);
        stage.open = stage.watch(page.into(), viewport, 0).await.ok().map(|open| Open { is_used: true, ..open });
        stage
    }

    /// A page in its first state, and whether no control has been operated on it.
    pub async fn page(&mut self, viewport: &Viewport) -> Result<(Arc<dyn Page>, bool), EngineError> {
        let reused = match self.open.take() {
            Some(open) if !open.is_spoiled && open.viewport == *viewport => Some(open),
            Some(open) if open.reloads_alike && !self.needs_new_contexts => self.load_again(open, viewport).await,
            _ => None,
        };
        let mut open = match reused {
            Some(open) => open,
            None => self.open_new(viewport).await?,
        };
        let is_fresh = !std::mem::replace(&mut open.is_used, true);
        Ok((self.open.insert(open).page.clone(), is_fresh))
    }

    /// None if the page cannot be trusted to show what a new context would.
    async fn load_again(&mut self, Open { page, fates, .. }: Open, viewport: &Viewport) -> Option<Open> {
        let earlier_requests = page.activity().ok()?.requests.len();
        page.reload(viewport).await.ok().filter(|load| load.problem().is_none())?;
        self.visit.enter_again(&*page, viewport).await.ok()?;
        let open = self.watch(page, viewport, earlier_requests).await.ok()?;
        self.needs_new_contexts = open.fates.lost_any_of(&fates);
        (open.reloads_alike && !self.needs_new_contexts).then_some(Open { fates, ..open })
    }

    async fn open_new(&self, viewport: &Viewport) -> Result<Open, EngineError> {
        let page = self.visit.enter(viewport).await?;
        if let Some(problem) =
            page.load().problem().filter(|_| page.unready().is_none() || page.load().fault != Some(Fault::Throttled))
        {
            return Err(EngineError::Failed(format!("the page did not load again: {problem}")));
        }
        self.watch(page.into(), viewport, 0).await
    }

    /// Starts watching a page whose latest load followed this many requests.
    async fn watch(&self, page: Arc<dyn Page>, viewport: &Viewport, earlier: usize) -> Result<Open, EngineError> {
        page.call_in_frames(&WATCH.call("start", Value::Null)).await?;
        let origin = page.load().final_url.origin();
        let may_store_elsewhere =
            |request: &Request| request.kind == ResourceKind::Document && request.url.origin() != origin;
        let activity = page.activity()?;
        let requests = activity.requests.get(earlier..).unwrap_or_default();
        let reloads_alike = !requests.iter().any(may_store_elsewhere);
        let fates = Fates::of(requests.iter().filter(|request| !activity.is_tracker(&request.url)));
        let viewport = viewport.clone();
        Ok(Open { page, viewport, reloads_alike, fates, is_used: false, is_spoiled: false, soiled: Vec::new() })
    }

    /// Nothing was done to the page that was last handed out.
    pub fn keep_fresh(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_used = false);
    }

    /// The page no longer shows its first state.
    pub fn spoil(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_spoiled = true);
    }

    /// Only this part of the page has left its first state.
    pub fn soil(&mut self, compartment: &Compartment) {
        self.open.iter_mut().for_each(|open| open.soiled.push(compartment.clone()));
    }

    pub fn is_soiled(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.soiled.is_empty())
    }

    /// Says where the next control lies. A soiled page serves only an untouched compartment of the same series.
    pub fn expect(&mut self, next: Option<&Compartment>) {
        let is_apart = |soiled: &Compartment| {
            next.is_some_and(|next| next.series == soiled.series && next.selector != soiled.selector)
        };
        self.open.iter_mut().for_each(|open| open.is_spoiled |= !open.soiled.iter().all(is_apart));
    }

    /// What follows must not depend on anything that was done before.
    pub fn retire_if_used(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_spoiled |= open.is_used);
    }

    /// False after a page could not be opened.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// The page is broken, or its context must not be used again.
    pub fn discard(&mut self) {
        self.open = None;
    }
}

/// How many requests of each method and path were sent, and how many held.
struct Fates(HashMap<String, (usize, usize)>);

impl Fates {
    fn of<'a>(requests: impl Iterator<Item = &'a Request>) -> Self {
        let mut fates = HashMap::<_, (usize, usize)>::new();
        for request in requests {
            let key = format!("{} {}", request.method, &request.url[..url::Position::AfterPath]);
            let (sent, held) = fates.entry(key).or_default();
            *if request.end == RequestEnd::Held { held } else { sent } += 1;
        }
        Self(fates)
    }

    /// Whether the guard held something here that it sent in the `first` load.
    fn lost_any_of(&self, first: &Self) -> bool {
        let mut sent_at_first = first.0.iter().filter(|(_, (sent, _))| *sent > 0);
        sent_at_first.any(|(key, (_, held))| self.0.get(key).is_some_and(|now| now.1 > *held))
    }
}
