//! The Chromium engine: the DevTools protocol as `headless_chrome` types it, over a pipelined tokio transport.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

mod accessibility;
mod browser;
mod console;
mod events;
mod guard;
mod input;
mod launch;
mod navigation;
mod profile;
mod proxy;
mod screenshot;
mod script;
mod snapshot;
mod state;
mod styles;
mod tab;
mod transport;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use sitegauge_core::engine::{Capabilities, PageRequest};
use sitegauge_core::{Engine, EngineError, Page};

use crate::browser::Browser;
use crate::tab::Tab;

/// Opens pages in Chromium, each in a browser context of its own.
pub struct CdpEngine {
    choice: Option<String>,
    browser: tokio::sync::Mutex<Option<Arc<Browser>>>,
}

impl CdpEngine {
    /// Starts the browser at a path, connects to one at a `ws://` address, or finds one on this machine.
    pub async fn launch(browser: Option<&str>) -> Result<Self, EngineError> {
        let engine = Self { choice: browser.map(String::from), browser: tokio::sync::Mutex::default() };
        engine.browser().await?;
        Ok(engine)
    }

    /// The running browser, started again if it has died.
    async fn browser(&self) -> Result<Arc<Browser>, EngineError> {
        let mut slot = self.browser.lock().await;
        if let Some(browser) = slot.as_ref().filter(|browser| browser.is_alive()) {
            return Ok(browser.clone());
        }
        Ok(slot.insert(Arc::new(Browser::start(self.choice.as_deref()).await?)).clone())
    }
}

#[async_trait]
impl Engine for CdpEngine {
    fn name(&self) -> &str {
        "cdp"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::BROWSER
    }

    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        let tab = match Tab::open(self.browser().await?, request).await {
            Err(EngineError::Disconnected) => Tab::open(self.browser().await?, request).await,
            first_try => first_try,
        };
        Ok(Box::new(tab?))
    }

    async fn close(&self) {
        if let Some(browser) = self.browser.lock().await.take() {
            browser.stop();
        }
    }
}

/// A panic elsewhere leaves these plain maps and lists usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
