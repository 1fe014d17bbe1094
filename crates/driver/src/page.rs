//! A backend's tab as a [`Page`]: loaded, guarded and kept answering.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Guard, Input, PageRequest};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::evidence::{Activity, Load, Unready};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::tamper::Tamper;
use sitegauge_core::{EngineError, Page, Point, Snapshot, Viewport};
use url::Url;

use crate::backend::{Backend, Setup, Tab};
use crate::monitor::Monitor;
use crate::perform::wait_until_shown;
use crate::proxy::Proxy;
use crate::scripts::{self, PRELOADED};
use crate::session::Share;
use crate::settle::Futile;
use crate::{follow, load, lock, settle, veil};

/// Opens pages in a backend's tabs.
pub struct Driver<B> {
    pub backend: B,
    futile: Arc<Mutex<Futile>>,
}

impl<B: Backend> Driver<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, futile: Arc::default() }
    }

    /// What [`sitegauge_core::Engine::open`] asks for.
    pub async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        let monitor = Arc::new(Monitor::new(request.clone(), !self.backend.is_local()));
        let proxy = if self.backend.is_local() { Some(Proxy::start(&monitor).await?) } else { None };
        let setup = Setup { preloads: scripts::preloads(request), proxy: proxy.as_ref().map(|proxy| proxy.addresses) };
        let page = DrivenPage {
            proxy,
            tab: self.backend.open_tab(monitor.clone(), &setup).await?,
            monitor,
            viewport: Mutex::new(request.viewport.clone()),
            load: Mutex::new(Load::failed(request.url.clone(), "not loaded")),
            futile: self.futile.clone(),
            share: Mutex::default(),
            unready: Mutex::default(),
        };
        page.resize(&request.viewport).await?;
        page.sign_in_and_load().await?;
        Ok(Box::new(page))
    }
}

pub(crate) struct DrivenPage {
    /// Dropped before the tab, so that nothing which the page saves on its way out can arrive.
    proxy: Option<Proxy>,
    pub tab: Box<dyn Tab>,
    pub monitor: Arc<Monitor>,
    viewport: Mutex<Viewport>,
    load: Mutex<Load>,
    pub unready: Mutex<Option<Unready>>,
    pub futile: Arc<Mutex<Futile>>,
    pub share: Mutex<Share>,
}

impl DrivenPage {
    async fn sign_in_and_load(&self) -> Result<Load, EngineError> {
        self.begin_with_session().await?;
        let load = load::load(self, &self.monitor.request.url).await?;
        *lock(&self.load) = load.clone();
        self.await_wanted().await?;
        self.guard_from_now_on().await;
        self.hand_session_on().await;
        Ok(load)
    }

    /// The user's own condition of readiness.
    async fn await_wanted(&self) -> Result<(), EngineError> {
        let request = &self.monitor.request;
        let Some(wanted) = request.wait_for.as_ref().filter(|_| self.load().problem().is_none()) else { return Ok(()) };
        if !Box::pin(wait_until_shown(self, wanted, request.timeout)).await? {
            *lock(&self.unready) = Some(Unready::Absent(wanted.clone()));
        }
        Ok(())
    }

    async fn wait_until_ready(&self, waits_for_timers: bool) -> Result<(), EngineError> {
        *lock(&self.unready) = self.attempt(settle::settle(self, waits_for_timers)).await?;
        Ok(())
    }

    fn plain_guard(&self) -> Guard {
        Guard::staying(Some(self.monitor.request.safety.words.clone()))
    }

    /// Whatever a ready page sends may be sitegauge's doing: scrolling marks a message as read.
    async fn guard_from_now_on(&self) {
        self.monitor.update(|state| {
            state.guard.get_or_insert_with(|| self.plain_guard());
        });
        if self.proxy.is_none() && lock(&self.load).error.is_none() {
            // A page that does not answer this sends no messages either.
            let _ = self.hold_sockets().await;
        }
    }

    /// Without the proxy, WebSocket sends can only be stopped inside the page.
    async fn hold_sockets(&self) -> Result<(), EngineError> {
        self.call_in_frames(&PRELOADED.call("holdSockets", Value::Null).in_main_world()).await.map(drop)
    }

    /// Fails at once for a tab that has crashed, where a call would hang. Frees a tab that a script has frozen.
    async fn attempt<T>(&self, work: impl Future<Output = Result<T, EngineError>>) -> Result<T, EngineError> {
        self.monitor.read(|state| state.gone.clone()).map_or(Ok(()), Err)?;
        let result = work.await;
        if matches!(result, Err(EngineError::Stalled(_))) {
            self.tab.stop_script();
        }
        result
    }
}

#[async_trait]
impl Page for DrivenPage {
    fn load(&self) -> Load {
        lock(&self.load).clone()
    }

    fn activity(&self) -> Result<Activity, EngineError> {
        Ok(self.monitor.read(|state| state.activity.clone()))
    }

    async fn settle(&self) -> Result<(), EngineError> {
        self.wait_until_ready(true).await
    }

    async fn settle_after_input(&self) -> Result<(), EngineError> {
        self.wait_until_ready(false).await
    }

    fn unready(&self) -> Option<Unready> {
        lock(&self.unready).clone()
    }

    async fn follow(&self) -> Result<(), EngineError> {
        let load = self.attempt(follow::follow(self)).await;
        self.end_step_with_session().await;
        *lock(&self.load) = load?;
        Ok(())
    }

    async fn reload(&self, viewport: &Viewport) -> Result<Load, EngineError> {
        self.attempt(async {
            load::leave_and_forget(self).await?;
            self.monitor.update(|state| state.guard = state.guard.take().filter(|_| state.is_operated));
            if *lock(&self.viewport) != *viewport {
                self.resize(viewport).await?;
            }
            self.sign_in_and_load().await
        })
        .await
        // A load that failed must not keep other pages waiting.
        .inspect_err(|_| *lock(&self.share) = Share::default())
    }

    async fn revisit(&self, url: &Url) -> Result<Load, EngineError> {
        let load = self.attempt(load::revisit(self, url)).await?;
        *lock(&self.load) = load.clone();
        Ok(load)
    }

    fn tamper(&self, tampers: Vec<Tamper>) -> Result<(), EngineError> {
        self.monitor.update(|state| state.tampers = tampers);
        Ok(())
    }

    async fn resize(&self, viewport: &Viewport) -> Result<(), EngineError> {
        *lock(&self.viewport) = viewport.clone();
        self.attempt(self.tab.resize(viewport)).await
    }

    async fn input(&self, input: Input<'_>) -> Result<(), EngineError> {
        if !matches!(input, Input::Move(_)) && self.monitor.read(|state| !state.is_operated) {
            self.guard(self.plain_guard()).await?;
        }
        if !matches!(input, Input::Move(_)) {
            self.monitor.update(|state| {
                state.prompted = Some(tokio::time::Instant::now());
                state.was_kept_here = false;
            });
        }
        let is_touch = lock(&self.viewport).is_touch();
        self.attempt(self.tab.input(input, is_touch)).await
    }

    async fn guard(&self, guard: Guard) -> Result<(), EngineError> {
        match guard.may_renew {
            true => self.catch_up_with_session().await?,
            false => self.end_step_with_session().await,
        }
        let is_new = self.monitor.update(|state| {
            state.sockets.forget_held();
            state.guard = Some(guard);
            state.submitted = None;
            !std::mem::replace(&mut state.is_operated, true)
        });
        if is_new && self.proxy.is_none() {
            self.tab.add_preload("globalThis.__sitegaugePreload.holdSockets()");
            self.hold_sockets().await?;
        }
        Ok(())
    }

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError> {
        self.attempt(self.tab.snapshot(styles)).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        self.attempt(self.tab.cookies()).await
    }

    async fn screenshot(&self, area: Area) -> Result<Vec<u8>, EngineError> {
        self.attempt(veil::screenshot(self, area)).await
    }

    async fn find(&self, selector: &str) -> Result<Option<Handle>, EngineError> {
        self.attempt(self.tab.find(selector)).await
    }

    async fn find_all(&self, selector: &str) -> Result<Vec<Handle>, EngineError> {
        self.attempt(self.tab.find_all(selector)).await
    }

    async fn frame_origin(&self, element: &Handle) -> Result<Point, EngineError> {
        self.attempt(self.tab.frame_origin(element)).await
    }

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError> {
        self.attempt(self.tab.call(call)).await
    }

    async fn call_in_frames(&self, call: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        self.attempt(self.tab.call_in_frames(call)).await
    }

    async fn accessibility(&self, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        self.attempt(self.tab.accessibility(only)).await
    }

    async fn force_states(&self, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError> {
        self.attempt(self.tab.force_states(element, states)).await
    }

    async fn declarations(&self, element: &Handle) -> Result<Vec<Declaration>, EngineError> {
        self.attempt(self.tab.declarations(element)).await
    }

    async fn source_maps(&self, scripts: &[Url]) -> Result<Vec<Option<String>>, EngineError> {
        self.attempt(self.tab.source_maps(scripts)).await
    }
}
