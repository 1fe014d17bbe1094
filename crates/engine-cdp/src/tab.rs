//! One page in a browser context of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use headless_chrome::protocol::cdp::{self, Debugger, Emulation, Log, Network, Runtime, Security, Storage, Target};
use serde_json::{Value, json};
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Input};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::{EngineError, Point, Snapshot, Viewport};
use sitegauge_driver::backend::{self, Navigation, ProxyAddresses, Setup};
use sitegauge_driver::monitor::Monitor;
use url::Url;

use crate::browser::Browser;
use crate::state::{FrameTarget, Shared};
use crate::transport::Session;
use crate::{accessibility, cookies, input, intercept, lock, network, screenshot, script, snapshot, styles, usage};

pub struct Tab {
    pub shared: Arc<Shared>,
    pub session: Session,
    pub styles: styles::Sheets,
    context: Context,
    is_touch: AtomicBool,
    /// The id of the preload that can be replaced.
    preload: Mutex<Option<Value>>,
}

/// Disposes of the browser context when dropped, whichever way the tab ends.
struct Context {
    browser: Arc<Browser>,
    shared: Arc<Shared>,
    id: String,
}

impl Context {
    async fn create(browser: &Arc<Browser>, shared: &Arc<Shared>, setup: &Setup) -> Result<Self, EngineError> {
        let mut options = json!({"disposeOnDetach": true});
        if let Some(ProxyAddresses { plain, secure, sockets }) = setup.proxy {
            // Chromium sends WebSockets to the `socks` entry.
            options["proxyServer"] =
                format!("http=socks5://{plain};https=socks5://{secure};socks=socks5://{sockets}").into();
            options["proxyBypassList"] = "<-loopback>".into();
        }
        let id = text(&browser.session.call::<Target::CreateBrowserContext>(options).await?["browserContextId"]);
        browser.router.register(&id, shared);
        let refuse_downloads = json!({"behavior": "deny", "browserContextId": id, "eventsEnabled": true});
        browser.session.fire::<cdp::Browser::SetDownloadBehavior>(refuse_downloads);
        // A visitor's browser lets a click write to the clipboard without asking. Here that would be denied, and throw.
        let may_copy = json!({"permission": {"name": "clipboard-write"}, "setting": "granted", "browserContextId": id});
        browser.session.fire::<cdp::Browser::SetPermission>(may_copy);
        Ok(Self { browser: browser.clone(), shared: shared.clone(), id })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let counted = usage::take_counts(&self.shared);
        let session = self.browser.session.clone();
        let router = self.browser.router.clone();
        let shared = self.shared.clone();
        let id = json!({"browserContextId": self.id});
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                counted.await;
                let _ = session.call::<Target::DisposeBrowserContext>(id).await;
                router.forget(&shared);
            });
        }
    }
}

impl Tab {
    pub async fn open(browser: Arc<Browser>, monitor: Arc<Monitor>, setup: &Setup) -> Result<Self, EngineError> {
        let shared = Arc::new(Shared::new(monitor, setup));
        let context = Context::create(&browser, &shared, setup).await?;
        let blank = json!({"url": "about:blank", "browserContextId": context.id});
        let target = text(&browser.session.call::<Target::CreateTarget>(blank).await?["targetId"]);
        let attached =
            browser.session.call::<Target::AttachToTarget>(json!({"targetId": target, "flatten": true})).await?;
        let session = browser.session.sibling(attached["sessionId"].as_str());
        browser.router.register(session.id().unwrap_or_default(), &shared);
        browser.router.register(&target, &shared);
        shared.update(|state| {
            state.targets.push(FrameTarget { session: session.clone(), root_frame: target.clone(), parent: None });
            state.main_frame = target;
        });
        instrument(&session, &shared);
        usage::start_counting(&session, &shared);
        // A tab that is not in front must still paint, and show focus.
        session.fire::<Emulation::SetFocusEmulationEnabled>(json!({"enabled": true}));
        if shared.monitor.request.policy.is_insecure() {
            session.fire::<Security::SetIgnoreCertificateErrors>(json!({"ignore": true}));
        }
        Ok(Self {
            shared,
            session,
            styles: Default::default(),
            context,
            is_touch: AtomicBool::new(false),
            preload: Mutex::default(),
        })
    }
}

/// Turns on events and preloads scripts, for a tab or one of its out-of-process frames.
pub fn instrument(session: &Session, tab: &Shared) {
    session.fire::<cdp::Page::Enable>(json!({}));
    session.fire::<Runtime::Enable>(json!({}));
    session.fire::<Log::Enable>(json!({}));
    session.fire::<Network::Enable>(json!({"maxPostDataSize": 1}));
    session.fire::<cdp::Page::SetInterceptFileChooserDialog>(json!({"enabled": true}));
    let scheme =
        json!({"name": "prefers-color-scheme", "value": if tab.monitor.request.dark { "dark" } else { "light" }});
    session.fire::<Emulation::SetEmulatedMedia>(json!({"features": [scheme]}));
    session.fire::<Target::SetAutoAttach>(json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}));
    if tab.lacks_proxy {
        session.fire::<Runtime::AddBinding>(json!({"name": "__sitegaugeHeld"}));
    }
    for source in tab.preloads.iter().map(String::as_str).chain([intercept::KEEP_INTERCEPTED]) {
        session.fire::<cdp::Page::AddScriptToEvaluateOnNewDocument>(json!({"source": source}));
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

#[async_trait]
impl backend::Tab for Tab {
    async fn navigate(&self, url: &str, timeout: Duration) -> Result<Navigation, EngineError> {
        usage::take_counts(&self.shared).await;
        let reply: Value =
            self.session.call_within::<cdp::Page::Navigate>(json!({"url": url}), timeout).await?.parse()?;
        Ok(match reply["errorText"].as_str() {
            _ if reply["isDownload"] == true => Navigation::Download,
            Some(code) => Navigation::Failed(network::explain(code)),
            None => Navigation::Started,
        })
    }

    fn stop_loading(&self) {
        self.session.fire::<cdp::Page::StopLoading>(json!({}));
    }

    fn stop_script(&self) {
        self.session.fire::<Runtime::TerminateExecution>(json!({}));
    }

    fn add_preload(&self, source: &str) {
        self.session.fire::<cdp::Page::AddScriptToEvaluateOnNewDocument>(json!({"source": source}));
    }

    async fn replace_preload(&self, source: &str) -> Result<(), EngineError> {
        if let Some(earlier) = lock(&self.preload).take() {
            self.session.fire::<cdp::Page::RemoveScriptToEvaluateOnNewDocument>(earlier);
        }
        let added = self.session.call::<cdp::Page::AddScriptToEvaluateOnNewDocument>(json!({"source": source})).await?;
        *lock(&self.preload) = Some(added);
        Ok(())
    }

    async fn clear_storage(&self, origin: &Url) -> Result<(), EngineError> {
        let kinds = "local_storage,indexeddb,cache_storage,service_workers,file_systems";
        let stored = json!({"origin": origin.origin().ascii_serialization(), "storageTypes": kinds});
        let storage = self.session.call::<Storage::ClearDataForOrigin>(stored);
        tokio::try_join!(storage, self.session.call::<Network::ClearBrowserCookies>(json!({}))).map(drop)
    }

    async fn set_cookie(&self, cookie: &Cookie) -> Result<(), EngineError> {
        self.session.call::<Network::SetCookie>(cookies::parameters(cookie)).await.map(drop)
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        let Context { browser, id, .. } = &self.context;
        let stored = browser.session.call::<Storage::GetCookies>(json!({"browserContextId": id})).await?;
        Ok(stored["cookies"].as_array().into_iter().flatten().map(cookies::read).collect())
    }

    async fn resize(&self, viewport: &Viewport) -> Result<(), EngineError> {
        let (width, height, touch) = (viewport.width(), viewport.height(), viewport.is_touch());
        let was_touch = self.is_touch.swap(touch, Ordering::Relaxed);
        if touch || was_touch {
            self.session.fire::<Emulation::SetTouchEmulationEnabled>(json!({"enabled": touch}));
        }
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 1, "mobile": touch,
        });
        self.session.call::<Emulation::SetDeviceMetricsOverride>(metrics).await?;
        if was_touch && !touch {
            screenshot::bring_mouse_back(&self.session).await?;
        }
        Ok(())
    }

    async fn input(&self, input: Input<'_>, is_touch: bool) -> Result<(), EngineError> {
        input::send(self, input, is_touch).await
    }

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError> {
        snapshot::capture(self, styles).await
    }

    async fn screenshot(&self, area: Area) -> Result<Vec<u8>, EngineError> {
        screenshot::capture(&self.session, area, self.is_touch.load(Ordering::Relaxed)).await
    }

    async fn find(&self, selector: &str) -> Result<Option<Handle>, EngineError> {
        script::find(self, selector).await
    }

    async fn find_all(&self, selector: &str) -> Result<Vec<Handle>, EngineError> {
        script::find_all(self, selector).await
    }

    async fn frame_origin(&self, element: &Handle) -> Result<Point, EngineError> {
        script::frame_origin(self, &element.frame).await
    }

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError> {
        script::call(self, call.elements.first().map(|element| element.frame.as_str()), call).await
    }

    async fn call_in_frames(&self, call: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        script::call_in_frames(self, call).await
    }

    async fn accessibility(&self, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        accessibility::nodes(self, only).await
    }

    async fn force_states(&self, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError> {
        styles::force_states(self, element, states).await
    }

    async fn declarations(&self, element: &Handle) -> Result<Vec<Declaration>, EngineError> {
        styles::declarations(self, element).await
    }

    /// The debugger names every script as it is turned on. It slows a page down, so it is turned off at once.
    async fn source_maps(&self, scripts: &[Url]) -> Result<Vec<Option<String>>, EngineError> {
        self.shared.update(|state| state.source_maps = scripts.iter().map(|script| (script.clone(), None)).collect());
        let enabled = self.session.call::<Debugger::Enable>(json!({}));
        let disabled = self.session.call::<Debugger::Disable>(json!({}));
        tokio::try_join!(enabled, disabled)?;
        let found = self.shared.update(|state| std::mem::take(&mut state.source_maps));
        Ok(scripts.iter().map(|script| found.get(script).cloned().flatten()).collect())
    }
}
