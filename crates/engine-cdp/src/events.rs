//! Routes each of the browser's events to the tab that it is about.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use headless_chrome::protocol::cdp::{Page, Runtime, Target};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sitegauge_core::EngineError;
use sitegauge_core::evidence::BrowserEvent;
use url::Url;

use crate::state::{FrameTarget, FrameWorld, Shared, State};
use crate::transport::{Listener, Session};
use crate::{console, guard, lock, tab};

/// Frequent events that nothing reads, which are not worth parsing.
const UNREAD: [&str; 4] = ["CSS.", "DOM.", "Network.policy", "Network.resourceChanged"];

pub struct Router {
    /// The browser may have other users, whose tabs are none of sitegauge's business.
    pub remote: bool,
    /// Some tab has had input.
    pub any_guarded: AtomicBool,
    /// Tabs by the ids of their context, sessions, targets and frames.
    tabs: Mutex<HashMap<String, Route>>,
}

#[derive(Clone)]
pub struct Route {
    pub tab: Arc<Shared>,
    /// The id is that of a window which the tab opened.
    pub is_popup: bool,
}

impl Router {
    pub fn new(remote: bool) -> Self {
        Self { remote, any_guarded: AtomicBool::new(false), tabs: Mutex::default() }
    }

    pub fn register(&self, id: &str, tab: &Arc<Shared>) {
        lock(&self.tabs).insert(id.into(), Route { tab: tab.clone(), is_popup: false });
    }

    pub fn forget(&self, tab: &Arc<Shared>) {
        lock(&self.tabs).retain(|_, route| !Arc::ptr_eq(&route.tab, tab));
    }

    fn route(&self, id: Option<&str>) -> Option<Route> {
        lock(&self.tabs).get(id?).cloned()
    }

    fn browser_event(&self, browser: &Session, method: &str, params: &Value) {
        match method {
            "Fetch.requestPaused" => {
                let strangers_may_write = self.remote || !self.any_guarded.load(Ordering::Relaxed);
                guard::decide(
                    browser,
                    params,
                    self.route(params["frameId"].as_str()),
                    self.remote,
                    strangers_may_write,
                );
            }
            "Target.targetCreated" => self.target_created(browser, &params["targetInfo"]),
            "Browser.downloadWillBegin" => {
                if let Some(route) = self.route(params["frameId"].as_str()) {
                    route.tab.update(|state| state.record(BrowserEvent::Download));
                }
            }
            _ => {}
        }
    }

    fn target_created(&self, browser: &Session, target: &Value) {
        let Some(Route { tab, .. }) = self.route(target["browserContextId"].as_str()) else { return };
        let id = target["targetId"].as_str().unwrap_or_default();
        let is_popup =
            target["type"] == "page" && tab.read(|state| !state.main_frame.is_empty() && state.main_frame != id);
        if is_popup {
            tab.update(|state| state.interfered = true);
            browser.fire::<Target::CloseTarget>(json!({"targetId": id}));
        }
        lock(&self.tabs).insert(id.into(), Route { tab, is_popup });
    }

    /// An out-of-process frame or a worker, which waits until it is told to run.
    fn attached(&self, parent: &Session, tab: &Arc<Shared>, params: &Value) {
        let session = parent.sibling(params["sessionId"].as_str());
        let target = params["targetInfo"]["targetId"].as_str().unwrap_or_default();
        self.register(target, tab);
        if params["targetInfo"]["type"] == "iframe" {
            self.register(session.id().unwrap_or_default(), tab);
            let frame =
                FrameTarget { session: session.clone(), root_frame: target.into(), parent: Some(parent.clone()) };
            tab.update(|state| state.targets.push(frame));
            tab::instrument(&session, &tab.request);
        }
        session.fire::<Runtime::RunIfWaitingForDebugger>(json!({}));
    }
}

impl Listener for Router {
    fn event(&self, session: &Session, method: &str, params: &RawValue) {
        let is_unread = method.ends_with("ExtraInfo") || UNREAD.iter().any(|prefix| method.starts_with(prefix));
        if is_unread && method != "CSS.styleSheetAdded" {
            return;
        }
        let params: Value = serde_json::from_str(params.get()).unwrap_or_default();
        if session.id().is_none() {
            return self.browser_event(session, method, &params);
        }
        let Some(Route { tab, .. }) = self.route(session.id()) else { return };
        match method {
            "Target.attachedToTarget" => self.attached(session, &tab, &params),
            "Page.frameAttached" => self.register(params["frameId"].as_str().unwrap_or_default(), &tab),
            _ => tab.update(|state| tab_event(state, session, method, &params)),
        }
    }

    fn disconnected(&self) {
        let routes: Vec<Route> = lock(&self.tabs).drain().map(|(_, route)| route).collect();
        for route in routes {
            route.tab.update(|state| state.gone = Some(EngineError::Disconnected));
        }
    }
}

fn tab_event(state: &mut State, session: &Session, method: &str, params: &Value) {
    let in_main_target = state.targets.first().is_some_and(|main| main.session.id() == session.id());
    let url = || params["url"].as_str().and_then(|url| Url::parse(url).ok());
    match method {
        "Page.frameNavigated" if params["frame"]["id"] == state.main_frame => state.committed(&params["frame"]),
        "Page.domContentEventFired" if in_main_target => state.document.parsed = true,
        "Page.loadEventFired" if in_main_target => state.document.loaded = true,
        // A script that stops or leaves the page early means that no load event will come.
        "Page.frameStoppedLoading" if params["frameId"] == state.main_frame && state.document.commits > 0 => {
            (state.document.parsed, state.document.loaded) = (true, true);
        }
        "Page.navigatedWithinDocument" if params["frameId"] == state.main_frame => state.document.url = url(),
        // Web addresses are seen by interception; `mailto:` and the like only here.
        "Page.frameRequestedNavigation" => {
            if let Some(url) = url().filter(|url| !matches!(url.scheme(), "http" | "https" | "about" | "javascript")) {
                state.record(BrowserEvent::Navigation(url));
            }
        }
        "Page.javascriptDialogOpening" => {
            let leaving = params["type"] == "beforeunload";
            session.fire::<Page::HandleJavaScriptDialog>(json!({"accept": leaving}));
            if !leaving {
                state.record(BrowserEvent::Dialog(params["type"].as_str().unwrap_or_default().into()));
            }
        }
        "CSS.styleSheetAdded" => state.sheets.add(session, &params["header"]),
        "Page.windowOpen" => state.record(BrowserEvent::Popup(url())),
        "Page.fileChooserOpened" => state.record(BrowserEvent::FileChooser),
        "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
            let frame = params["context"]["auxData"]["frameId"].as_str().unwrap_or_default();
            let context = params["context"]["id"].as_i64().unwrap_or_default();
            state.frames.insert(
                frame.into(),
                FrameWorld { session: session.clone(), context, isolated: None, scripts: Vec::new() },
            );
        }
        "Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared" => {
            let is_gone = |world: &&mut FrameWorld| {
                params["executionContextId"].as_i64().is_none_or(|id| world.isolated == Some(id))
            };
            state
                .frames
                .values_mut()
                .filter(|world| world.session.id() == session.id())
                .filter(is_gone)
                .for_each(|world| world.isolated = None);
        }
        "Page.frameDetached" if params["reason"] != "swap" => {
            state.frames.remove(params["frameId"].as_str().unwrap_or_default());
        }
        "Target.detachedFromTarget" => {
            let detached = session.sibling(params["sessionId"].as_str());
            detached.fail_pending(&EngineError::Failed("the frame went away".into()));
            state.targets.retain(|target| target.session.id() != detached.id());
            state.frames.retain(|_, world| world.session.id() != detached.id());
        }
        "Inspector.targetCrashed" => {
            session.fail_pending(&EngineError::Crashed);
            state.frames.retain(|_, world| world.session.id() != session.id());
            state.targets.retain(|target| target.session.id() != session.id());
            if in_main_target {
                state.gone = Some(EngineError::Crashed);
            }
        }
        _ if method.starts_with("Network.") => state.network_event(method, params),
        // A frame in another process is another site's, and so are its errors.
        _ => {
            if let Some(message) = console::message(method, params).filter(|_| in_main_target) {
                state.log(message);
            }
        }
    }
}
