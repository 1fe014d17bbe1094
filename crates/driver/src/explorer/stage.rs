//! A page to try controls on, made fresh again whenever one has left its mark.

use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::evidence::{Request, ResourceKind};
use sitegauge_core::{EngineError, Page, Viewport, site};

use crate::scripts::WATCH;
use crate::{Visit, consent};

/// A page in its first state, for one control after another.
pub struct Stage {
    visit: Visit,
    open: Option<Open>,
}

struct Open {
    page: Arc<dyn Page>,
    viewport: Viewport,
    /// It drew itself with reads alone, so a reload under guard shows the same as a new context would.
    reloads_alike: bool,
    is_used: bool,
    is_spoiled: bool,
}

impl Stage {
    pub fn new(visit: Visit) -> Self {
        Self { visit, open: None }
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
            Some(open) if open.reloads_alike => self.load_again(open.page, viewport).await,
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
    async fn load_again(&self, page: Arc<dyn Page>, viewport: &Viewport) -> Option<Open> {
        let earlier_requests = page.activity().ok()?.requests.len();
        page.reload(viewport).await.ok().filter(|load| load.problem().is_none())?;
        consent::dismiss(&*page).await.ok()?;
        self.watch(page, viewport, earlier_requests).await.ok().filter(|open| open.reloads_alike)
    }

    async fn open_new(&self, viewport: &Viewport) -> Result<Open, EngineError> {
        let page = self.visit.enter(viewport).await?;
        if let Some(problem) = page.load().problem() {
            return Err(EngineError::Failed(format!("the page did not load again: {problem}")));
        }
        self.watch(page.into(), viewport, 0).await
    }

    /// Starts watching a page whose latest load followed this many requests.
    async fn watch(&self, page: Arc<dyn Page>, viewport: &Viewport, earlier: usize) -> Result<Open, EngineError> {
        let uses_sockets = page.call_in_frames(&WATCH.call("start", Value::Null)).await?.contains(&Value::Bool(true));
        let origin = page.load().final_url.origin();
        let would_be_held = |request: &Request| {
            (request.method != "GET" || self.visit.safe_mode.forbids_url(&request.url).is_some())
                && !site::is_tracker(&request.url)
        };
        let may_store_elsewhere =
            |request: &Request| request.kind == ResourceKind::Document && request.url.origin() != origin;
        let mut requests = page.activity()?.requests.into_iter().skip(earlier);
        let reloads_alike =
            !uses_sockets && !requests.any(|request| would_be_held(&request) || may_store_elsewhere(&request));
        Ok(Open { page, viewport: viewport.clone(), reloads_alike, is_used: false, is_spoiled: false })
    }

    /// The page no longer shows its first state.
    pub fn spoil(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_spoiled = true);
    }

    /// What follows must not depend on anything that was done before.
    pub fn retire_if_used(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_spoiled |= open.is_used);
    }

    /// The page is broken, or its context must not be used again.
    pub fn discard(&mut self) {
        self.open = None;
    }
}
