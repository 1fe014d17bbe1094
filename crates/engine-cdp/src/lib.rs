//! The driver's backend for Chromium: the DevTools protocol as `headless_chrome` types it, over a pipelined tokio transport.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod accessibility;
mod browser;
mod console;
mod cookies;
mod events;
mod find;
mod input;
mod intercept;
mod launch;
mod network;
mod profile;
mod screenshot;
mod script;
mod snapshot;
mod state;
mod styles;
mod tab;
mod transport;
mod usage;

use std::sync::Arc;

use async_trait::async_trait;
use sitegauge_core::engine::{Capabilities, PageRequest};
use sitegauge_core::{Engine, EngineError, Page};
use sitegauge_driver::backend::{self, Backend, Setup};
use sitegauge_driver::monitor::Monitor;
use sitegauge_driver::{Driver, lock};

use crate::browser::Browser;
pub use crate::launch::Launch;
use crate::tab::Tab;

/// Opens pages in Chromium, each in a browser context of its own.
pub struct CdpEngine(Driver<Chromium>);

impl CdpEngine {
    /// Starts the browser at a path, connects to one at a `ws://` address, or finds one on this machine.
    pub async fn launch(browser: Option<&str>) -> Result<Self, EngineError> {
        Self::start(Launch { browser: browser.map(String::from), ..Launch::default() }).await
    }

    #[doc(hidden)]
    pub async fn start(launch: Launch) -> Result<Self, EngineError> {
        let chromium = Chromium { launch, browser: tokio::sync::Mutex::default() };
        chromium.browser().await?;
        Ok(Self(Driver::new(chromium)))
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
        match self.0.open(request).await {
            Err(EngineError::Disconnected) => self.0.open(request).await,
            first_try => first_try,
        }
    }

    async fn close(&self) {
        if let Some(browser) = self.0.backend.browser.lock().await.take() {
            browser.stop();
        }
    }
}

struct Chromium {
    launch: Launch,
    browser: tokio::sync::Mutex<Option<Arc<Browser>>>,
}

impl Chromium {
    /// The running browser, started again if it has died.
    async fn browser(&self) -> Result<Arc<Browser>, EngineError> {
        let mut slot = self.browser.lock().await;
        if let Some(browser) = slot.as_ref().filter(|browser| browser.is_alive()) {
            return Ok(browser.clone());
        }
        Ok(slot.insert(Arc::new(Browser::start(&self.launch).await?)).clone())
    }
}

#[async_trait]
impl Backend for Chromium {
    fn is_local(&self) -> bool {
        !self.launch.is_remote()
    }

    async fn open_tab(&self, monitor: Arc<Monitor>, setup: &Setup) -> Result<Box<dyn backend::Tab>, EngineError> {
        if self.browser.lock().await.as_ref().is_some_and(|browser| !browser.is_alive()) {
            monitor.request.loss.get_or_init(|| EngineError::Disconnected);
        }
        Ok(Box::new(Tab::open(self.browser().await?, monitor, setup).await?))
    }
}
