//! A state that cannot be reached again, since a step on the way to it writes. Its one page is lent out, and resized
//! for each viewport.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Guard, Input, Key};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::evidence::{Activity, Load, Unready};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::{EngineError, Page, Point, Snapshot, Viewport};

use crate::lock;

/// Why nothing is operated in such a state.
pub const ONLY_LOOKED_AT: &str = "this state follows a step that writes, so it is only looked at";

pub(crate) struct Kept {
    page: Box<dyn Page>,
    viewport: tokio::sync::Mutex<Viewport>,
}

impl Kept {
    pub fn new(page: Box<dyn Page>, viewport: Viewport) -> Self {
        Self { page, viewport: viewport.into() }
    }

    /// The page, resized if it is at another viewport.
    pub async fn at(&self, viewport: &Viewport) -> Result<&dyn Page, EngineError> {
        let mut present = self.viewport.lock().await;
        if *present != *viewport {
            self.page.resize(viewport).await?;
            *present = viewport.clone();
            self.page.settle().await?;
        }
        Ok(&*self.page)
    }

    /// A page that is at this viewport whenever it is used. Use one at a time.
    pub fn lend(self: &Arc<Self>, viewport: &Viewport) -> Box<dyn Page> {
        Box::new(Loan { kept: self.clone(), viewport: viewport.clone().into() })
    }
}

struct Loan {
    kept: Arc<Kept>,
    viewport: Mutex<Viewport>,
}

impl Loan {
    async fn page(&self) -> Result<&dyn Page, EngineError> {
        let viewport = lock(&self.viewport).clone();
        self.kept.at(&viewport).await
    }
}

#[async_trait]
impl Page for Loan {
    fn load(&self) -> Load {
        self.kept.page.load()
    }

    fn activity(&self) -> Result<Activity, EngineError> {
        self.kept.page.activity()
    }

    fn unready(&self) -> Option<Unready> {
        self.kept.page.unready()
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        self.kept.page.cookies().await
    }

    async fn guard(&self, guard: Guard) -> Result<(), EngineError> {
        self.kept.page.guard(guard).await
    }

    async fn reload(&self, _viewport: &Viewport) -> Result<Load, EngineError> {
        Err(EngineError::Failed(ONLY_LOOKED_AT.into()))
    }

    async fn resize(&self, viewport: &Viewport) -> Result<(), EngineError> {
        *lock(&self.viewport) = viewport.clone();
        self.page().await.map(drop)
    }

    async fn input(&self, input: Input<'_>) -> Result<(), EngineError> {
        match input {
            Input::Move(_) | Input::Press(Key::Tab | Key::ShiftTab) => self.page().await?.input(input).await,
            _ => Err(EngineError::Failed(ONLY_LOOKED_AT.into())),
        }
    }

    async fn settle(&self) -> Result<(), EngineError> {
        self.page().await?.settle().await
    }

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError> {
        self.page().await?.snapshot(styles).await
    }

    async fn screenshot(&self, area: Area) -> Result<Vec<u8>, EngineError> {
        self.page().await?.screenshot(area).await
    }

    async fn find(&self, selector: &str) -> Result<Option<Handle>, EngineError> {
        self.page().await?.find(selector).await
    }

    async fn find_all(&self, selector: &str) -> Result<Vec<Handle>, EngineError> {
        self.page().await?.find_all(selector).await
    }

    async fn frame_origin(&self, element: &Handle) -> Result<Point, EngineError> {
        self.page().await?.frame_origin(element).await
    }

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError> {
        self.page().await?.call(call).await
    }

    async fn call_in_frames(&self, call: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        self.page().await?.call_in_frames(call).await
    }

    async fn accessibility(&self, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        self.page().await?.accessibility(only).await
    }

    async fn force_states(&self, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError> {
        self.page().await?.force_states(element, states).await
    }

    async fn declarations(&self, element: &Handle) -> Result<Vec<Declaration>, EngineError> {
        self.page().await?.declarations(element).await
    }

    async fn source_maps(&self, scripts: &[url::Url]) -> Result<Vec<Option<String>>, EngineError> {
        self.kept.page.source_maps(scripts).await
    }
}
