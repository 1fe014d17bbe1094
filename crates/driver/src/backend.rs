//! What the driver needs of a browser. A backend has no rules of its own: it carries out single commands, and tells
//! a tab's [`Monitor`] what happens.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Input};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::{EngineError, Point, Snapshot, Viewport};
use url::Url;

use crate::monitor::Monitor;

/// A browser.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Whether it runs on this machine, and so can reach the driver's proxy.
    fn is_local(&self) -> bool;

    /// Opens a blank tab that shares no state with any other.
    ///
    /// Every request of the tab, its frames, popups and workers must wait for [`Monitor::decide`].
    async fn open_tab(&self, monitor: Arc<Monitor>, setup: &Setup) -> Result<Box<dyn Tab>, EngineError>;
}

/// What a tab starts with.
pub struct Setup {
    /// Scripts to run in every frame before the page's own.
    pub preloads: Vec<String>,
    /// The SOCKS5 proxies that all of its connections must use. Without them, each call of the page's global
    /// `__sitegaugeHeld` must reach [`Monitor::held_in_page`].
    pub proxy: Option<ProxyAddresses>,
}

/// Each kind of traffic has a proxy of its own, so that it is known before a byte is sent, and even when encrypted.
#[derive(Debug, Clone, Copy)]
pub struct ProxyAddresses {
    pub plain: SocketAddr,
    pub secure: SocketAddr,
    pub sockets: SocketAddr,
}

/// How the browser took the order to navigate.
#[derive(Debug, Clone, PartialEq)]
pub enum Navigation {
    Started,
    /// The address is a file to download.
    Download,
    /// No document will come, for this reason.
    Failed(String),
}

/// One tab, which closes when dropped. Methods that share a name with one of [`sitegauge_core::Page`] do the same.
#[async_trait]
pub trait Tab: Send + Sync {
    /// Returns once the server has answered. No answer within `timeout` is [`EngineError::Stalled`].
    async fn navigate(&self, url: &str, timeout: Duration) -> Result<Navigation, EngineError>;

    fn stop_loading(&self);

    /// Ends the script that is running, if one is.
    fn stop_script(&self);

    /// Adds a script for documents that are loaded from now on.
    fn add_preload(&self, source: &str);

    /// The same, in place of the one that was last given this way.
    async fn replace_preload(&self, source: &str) -> Result<(), EngineError>;

    /// Clears all cookies, and what this origin has stored.
    async fn clear_storage(&self, origin: &Url) -> Result<(), EngineError>;

    async fn set_cookie(&self, cookie: &Cookie) -> Result<(), EngineError>;

    async fn resize(&self, viewport: &Viewport) -> Result<(), EngineError>;

    async fn input(&self, input: Input<'_>, is_touch: bool) -> Result<(), EngineError>;

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError>;

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError>;

    async fn screenshot(&self, area: Area) -> Result<Vec<u8>, EngineError>;

    async fn find(&self, selector: &str) -> Result<Option<Handle>, EngineError>;

    async fn find_all(&self, selector: &str) -> Result<Vec<Handle>, EngineError>;

    async fn frame_origin(&self, element: &Handle) -> Result<Point, EngineError>;

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError>;

    async fn call_in_frames(&self, call: &Call<'_>) -> Result<Vec<Value>, EngineError>;

    async fn accessibility(&self, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError>;

    async fn force_states(&self, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError>;

    async fn declarations(&self, element: &Handle) -> Result<Vec<Declaration>, EngineError>;

    async fn source_maps(&self, scripts: &[Url]) -> Result<Vec<Option<String>>, EngineError>;
}
