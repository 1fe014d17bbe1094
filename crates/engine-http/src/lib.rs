//! The engine that needs no browser, and the fetching of links for both engines.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod fetch;
mod markup;

use async_trait::async_trait;
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Capabilities, PageRequest};
use sitegauge_core::evidence::Load;
pub use sitegauge_core::policy::SystemResolver;
use sitegauge_core::{Engine, EngineError, Page, Snapshot};

pub use crate::fetch::{Ask, Body, Fetched, Fetcher};
pub use crate::markup::parse_html;

/// Fetches and parses a page's HTML. It runs no scripts and lays nothing out.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HttpEngine;

impl HttpEngine {
    /// An engine that needs no browser.
    pub fn new() -> Self {
        Self
    }
}

#[async_trait]
impl Engine for HttpEngine {
    fn name(&self) -> &str {
        "http"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::MARKUP
    }

    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        let fetcher = Fetcher::new(request.policy.clone(), request.credentials.clone(), request.timeout);
        Ok(Box::new(fetcher.under(request.safety.clone()).fetch(&request.url, Ask::Page, &[]).await))
    }
}

#[async_trait]
impl Page for Fetched {
    fn load(&self) -> Load {
        self.load.clone()
    }

    async fn snapshot(&self, _styles: &[&str]) -> Result<Snapshot, EngineError> {
        let body = self.body.clone().ok_or_else(|| EngineError::Failed("it is not an HTML page".into()))?;
        let url = self.load.final_url.clone();
        let parsing = tokio::task::spawn_blocking(move || body.parse(&url));
        parsing.await.map_err(|error| EngineError::Failed(error.to_string()))?
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        Ok(self.cookies.clone())
    }
}
