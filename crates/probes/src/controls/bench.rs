//! A page to try controls on, made fresh again whenever one has left its mark.

use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::evidence::{Request, ResourceKind};
use sitegauge_core::{EngineError, Page, Viewport};

use crate::click::WATCH;
use crate::{Visit, consent};

pub struct Bench<'a> {
    visit: Visit,
    open: Option<Open<'a>>,
}

/// A page that the bench opened, or one that was lent to it and must not be loaded again.
#[derive(Clone)]
pub enum Held<'a> {
    Own(Arc<dyn Page>),
    Lent(&'a dyn Page),
}

impl<'a> std::ops::Deref for Held<'a> {
    type Target = dyn Page + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Own(page) => &**page,
            Self::Lent(page) => *page,
        }
    }
}

struct Open<'a> {
    page: Held<'a>,
    viewport: Viewport,
    /// It drew itself with reads alone, so a reload under guard shows the same as a new context would.
    reloads_alike: bool,
    is_used: bool,
    is_spoiled: bool,
}

impl<'a> Bench<'a> {
    /// A bench that starts on a page which has been measured, and not operated.
    pub fn lent(visit: Visit, page: &'a dyn Page, viewport: Viewport) -> Self {
        let open = Open { page: Held::Lent(page), viewport, reloads_alike: false, is_used: true, is_spoiled: false };
        Self { visit, open: Some(open) }
    }
    pub fn new(visit: Visit) -> Self {
        Self { visit, open: None }
    }

    /// A page in its first state, and whether no control has been operated on it.
    pub async fn page(&mut self, viewport: &Viewport) -> Result<(Held<'a>, bool), EngineError> {
        let mut open = match self.open.take().filter(|open| open.viewport == *viewport) {
            Some(open) if !open.is_spoiled => open,
            Some(open) if open.reloads_alike && open.page.reload().await.is_ok_and(|load| load.problem().is_none()) => {
                consent::dismiss(&*open.page).await?;
                open.page.call_in_frames(&WATCH.call("start", Value::Null)).await?;
                Open { is_used: false, is_spoiled: false, ..open }
            }
            other => {
                drop(other);
                self.open_new(viewport).await?
            }
        };
        let is_fresh = !std::mem::replace(&mut open.is_used, true);
        Ok((self.open.insert(open).page.clone(), is_fresh))
    }

    async fn open_new(&self, viewport: &Viewport) -> Result<Open<'a>, EngineError> {
        let page = Held::Own(self.visit.enter(viewport).await?.into());
        if let Some(problem) = page.load().problem() {
            return Err(EngineError::Failed(format!("the page did not load again: {problem}")));
        }
        let uses_sockets = page.call_in_frames(&WATCH.call("start", Value::Null)).await?.contains(&Value::Bool(true));
        let requests = page.activity()?.requests;
        let would_be_held =
            |request: &Request| request.method != "GET" || self.visit.safe_mode.forbids_url(&request.url).is_some();
        let writes =
            requests.iter().any(|request| would_be_held(request) && !sitegauge_core::site::is_tracker(&request.url));
        let may_store_elsewhere = requests.iter().any(|request| {
            request.kind == ResourceKind::Document && request.url.origin() != page.load().final_url.origin()
        });
        let reloads_alike = !uses_sockets && !writes && !may_store_elsewhere;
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
