//! One page in a browser context of its own.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use headless_chrome::protocol::cdp::{self, Emulation, Log, Network, Runtime, Security, Storage, Target};
use serde_json::{Value, json};
use sitegauge_core::credentials::Cookie;
use sitegauge_core::engine::{Area, Call, Guard, Input, PageRequest, Script};
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::evidence::{Activity, Load};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};
use sitegauge_core::{EngineError, Page, Point, Snapshot, Viewport, limits};

use crate::browser::Browser;
use crate::proxy::Proxy;
use crate::state::{FrameTarget, Shared};
use crate::transport::Session;
use crate::{accessibility, input, lock, navigation, screenshot, script, snapshot, styles};

const PRELOAD: &str = include_str!("scripts/preload.js");
const CEILINGS: &str = include_str!("scripts/ceilings.js");
pub static PRELOADED: Script = Script { name: "preloaded", source: include_str!("scripts/preloaded.js"), uses: &[] };

pub struct Tab {
    pub browser: Arc<Browser>,
    pub shared: Arc<Shared>,
    pub session: Session,
    pub viewport: Mutex<Viewport>,
    pub styles: styles::Sheets,
    load: Mutex<Load>,
    context: Context,
}

/// Disposes of the browser context when dropped, whichever way the tab ends.
struct Context {
    browser: Arc<Browser>,
    shared: Arc<Shared>,
    id: String,
    proxy: Mutex<Option<Proxy>>,
}

impl Context {
    async fn create(browser: &Arc<Browser>, shared: &Arc<Shared>) -> Result<Self, EngineError> {
        let mut options = json!({"disposeOnDetach": true});
        let mut proxy = None;
        if !browser.router.remote {
            let started =
                Proxy::start(shared).await.map_err(|error| EngineError::Failed(format!("no local port: {error}")))?;
            (options["proxyServer"], options["proxyBypassList"]) = (started.rules().into(), "<-loopback>".into());
            proxy = Some(started);
        }
        let id = text(&browser.session.call::<Target::CreateBrowserContext>(options).await?["browserContextId"]);
        browser.router.register(&id, shared);
        let refuse_downloads = json!({"behavior": "deny", "browserContextId": id, "eventsEnabled": true});
        browser.session.fire::<cdp::Browser::SetDownloadBehavior>(refuse_downloads);
        Ok(Self { browser: browser.clone(), shared: shared.clone(), id, proxy: Mutex::new(proxy) })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // The wire is cut first, so that nothing which the page saves on its way out can arrive.
        lock(&self.proxy).take();
        let disposed = self.browser.session.call::<Target::DisposeBrowserContext>(json!({"browserContextId": self.id}));
        let (router, shared) = (self.browser.router.clone(), self.shared.clone());
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                let _ = disposed.await;
                router.forget(&shared);
            });
        }
    }
}

impl Tab {
    pub async fn open(browser: Arc<Browser>, request: &PageRequest) -> Result<Self, EngineError> {
        let shared = Arc::new(Shared::new(request.clone()));
        let context = Context::create(&browser, &shared).await?;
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
        instrument(&session, request);
        // A tab that is not in front must still paint, and show focus.
        session.fire::<Emulation::SetFocusEmulationEnabled>(json!({"enabled": true}));
        if request.policy.is_insecure() {
            session.fire::<Security::SetIgnoreCertificateErrors>(json!({"ignore": true}));
        }
        let (viewport, load) = (Mutex::new(request.viewport.clone()), Load::failed(request.url.clone(), "not loaded"));
        let tab =
            Self { browser, shared, session, viewport, styles: Default::default(), load: Mutex::new(load), context };
        tab.resize(&request.viewport).await?;
        tab.sign_in_and_load().await?;
        Ok(tab)
    }

    async fn sign_in_and_load(&self) -> Result<Load, EngineError> {
        for cookie in &self.shared.request.credentials.cookies {
            let Cookie { name, value, domain, path, secure, http_only, .. } = cookie;
            let mut params =
                json!({"name": name, "value": value, "path": path, "secure": secure, "httpOnly": http_only});
            match cookie.source_url().filter(|_| !domain.starts_with('.')) {
                Some(host_only) => params["url"] = host_only.as_str().into(),
                None => params["domain"] = domain.as_str().into(),
            }
            let set = self.session.call::<Network::SetCookie>(params).await;
            set.map_err(|error| EngineError::Failed(format!("the browser refused the cookie {name}: {error}")))?;
        }
        let load = navigation::load(self).await?;
        *lock(&self.load) = load.clone();
        Ok(load)
    }

    /// Fails at once for a tab that has crashed, where a call would hang. Frees a tab that a script has frozen.
    pub async fn attempt<T>(&self, work: impl Future<Output = Result<T, EngineError>>) -> Result<T, EngineError> {
        self.shared.read(|state| state.gone.clone()).map_or(Ok(()), Err)?;
        let result = work.await;
        if matches!(result, Err(EngineError::Stalled(_))) {
            self.session.fire::<Runtime::TerminateExecution>(json!({}));
        }
        result
    }
}

/// Turns on events and preloads scripts, for a tab or one of its out-of-process frames.
pub fn instrument(session: &Session, request: &PageRequest) {
    session.fire::<cdp::Page::Enable>(json!({}));
    session.fire::<Runtime::Enable>(json!({}));
    session.fire::<Log::Enable>(json!({}));
    session.fire::<Network::Enable>(json!({"maxPostDataSize": 1}));
    session.fire::<cdp::Page::SetInterceptFileChooserDialog>(json!({"enabled": true}));
    let scheme = json!({"name": "prefers-color-scheme", "value": if request.dark { "dark" } else { "light" }});
    session.fire::<Emulation::SetEmulatedMedia>(json!({"features": [scheme]}));
    session.fire::<Target::SetAutoAttach>(json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}));
    let storage = json!({"origin": request.credentials.origin, "items": request.credentials.local_storage});
    let own = format!("{}({storage});", script::expression(PRELOAD));
    let limits =
        json!({"elements": limits::ELEMENTS, "nesting": limits::NESTING, "consoleLines": limits::CONSOLE_LINES});
    let ceilings = format!("{}({limits});", script::expression(CEILINGS));
    for source in [own.as_str(), ceilings.as_str()].into_iter().chain(request.preload.iter().copied()) {
        session.fire::<cdp::Page::AddScriptToEvaluateOnNewDocument>(json!({"source": source}));
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

#[async_trait]
impl Page for Tab {
    fn load(&self) -> Load {
        lock(&self.load).clone()
    }

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError> {
        self.attempt(snapshot::capture(self, styles)).await
    }

    fn activity(&self) -> Result<Activity, EngineError> {
        Ok(self.shared.read(|state| state.activity.clone()))
    }

    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        let stored =
            self.browser.session.call::<Storage::GetCookies>(json!({"browserContextId": self.context.id})).await?;
        let cookies = stored["cookies"].as_array().into_iter().flatten().map(|stored| {
            let mut cookie = Cookie::new(text(&stored["name"]), text(&stored["value"]), text(&stored["domain"]));
            (cookie.path, cookie.secure) = (text(&stored["path"]), stored["secure"] == true);
            cookie
        });
        Ok(cookies.collect())
    }

    async fn settle(&self) -> Result<(), EngineError> {
        self.attempt(navigation::settle(self)).await
    }

    async fn reload(&self, viewport: &Viewport) -> Result<Load, EngineError> {
        self.attempt(async {
            navigation::leave_and_forget(self).await?;
            if *lock(&self.viewport) != *viewport {
                self.resize(viewport).await?;
            }
            self.sign_in_and_load().await
        })
        .await
    }

    async fn resize(&self, viewport: &Viewport) -> Result<(), EngineError> {
        *lock(&self.viewport) = viewport.clone();
        let (width, height, touch) = (viewport.width(), viewport.height(), viewport.is_touch());
        self.session.fire::<Emulation::SetTouchEmulationEnabled>(json!({"enabled": touch}));
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 1, "mobile": touch,
        });
        self.attempt(self.session.call::<Emulation::SetDeviceMetricsOverride>(metrics)).await.map(drop)
    }

    async fn screenshot(&self, area: Area) -> Result<Vec<u8>, EngineError> {
        self.attempt(screenshot::capture(&self.session, area)).await
    }

    async fn find(&self, selector: &str) -> Result<Option<Handle>, EngineError> {
        self.attempt(script::find(self, selector)).await
    }

    async fn find_all(&self, selector: &str) -> Result<Vec<Handle>, EngineError> {
        self.attempt(script::find_all(self, selector)).await
    }

    async fn frame_origin(&self, element: &Handle) -> Result<Point, EngineError> {
        self.attempt(script::frame_origin(self, &element.frame)).await
    }

    async fn call(&self, call: &Call<'_>) -> Result<Value, EngineError> {
        self.attempt(script::call(self, call.elements.first().map(|element| element.frame.as_str()), call)).await
    }

    async fn call_in_frames(&self, call: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        self.attempt(script::call_in_frames(self, call)).await
    }

    async fn input(&self, input: Input<'_>) -> Result<(), EngineError> {
        if !matches!(input, Input::Move(_)) && self.shared.read(|state| state.guard.is_none()) {
            let mut staying = Guard::default();
            (staying.stay, staying.words) = (true, Some(Arc::default()));
            self.guard(staying).await?;
        }
        self.attempt(input::send(self, input)).await
    }

    async fn guard(&self, guard: Guard) -> Result<(), EngineError> {
        self.browser.router.any_guarded.store(true, Ordering::Relaxed);
        let is_new = self.shared.update(|state| state.guard.replace(guard).is_none());
        // Without the proxy, WebSocket sends can only be stopped inside the page.
        if is_new && self.browser.router.remote {
            let source = "globalThis.__sitegaugePreload.holdSockets()";
            self.session.fire::<cdp::Page::AddScriptToEvaluateOnNewDocument>(json!({"source": source}));
            self.call_in_frames(&PRELOADED.call("holdSockets", Value::Null).in_main_world()).await?;
        }
        Ok(())
    }

    async fn accessibility(&self, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        self.attempt(accessibility::nodes(self, only)).await
    }

    async fn force_states(&self, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError> {
        self.attempt(styles::force_states(self, element, states)).await
    }

    async fn declarations(&self, element: &Handle) -> Result<Vec<Declaration>, EngineError> {
        self.attempt(styles::declarations(self, element)).await
    }
}
