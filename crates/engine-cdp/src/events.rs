//! Routes each of the browser's events to the tab that it is about.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use headless_chrome::protocol::cdp::{Page, Runtime, Target};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sitegauge_core::EngineError;
use sitegauge_core::evidence::BrowserEvent;
use sitegauge_core::usage::Counting;
use sitegauge_driver::monitor::{Event, Monitor};
use url::Url;

use crate::state::{FrameTarget, FrameWorld, Shared, State};
use crate::transport::{Listener, Session};
use crate::{console, intercept, lock, network, tab, usage};

/// Frequent events that nothing reads, which are not worth parsing.
const UNREAD: [&str; 4] = ["CSS.", "DOM.", "Network.policy", "Network.resourceChanged"];

pub struct Router {
    /// The browser may have other users, whose tabs are none of sitegauge's business.
    pub remote: bool,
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
        Self { remote, tabs: Mutex::default() }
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
                intercept::answer(browser, params, self.route(params["frameId"].as_str()), self.remote)
            }
            "Fetch.authRequired" => {
                intercept::answer_challenge(browser, params, self.route(params["frameId"].as_str()))
            }
            "Target.targetCreated" => self.target_created(browser, &params["targetInfo"]),
            "Browser.downloadWillBegin" => {
                if let Some(route) = self.route(params["frameId"].as_str()) {
                    route.tab.monitor.report(Event::Asked(BrowserEvent::Download));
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
            tab.monitor.report(Event::PopupClosed);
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
            tab::instrument(&session, tab);
        } else if params["targetInfo"]["type"] == "service_worker" {
            session.fire::<Runtime::Evaluate>(json!({"expression": intercept::KEEP_INTERCEPTED}));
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
            "Runtime.bindingCalled" => {
                if let Some(socket) = params["payload"].as_str().and_then(|address| address.parse().ok()) {
                    tab.monitor.held_in_page(&socket);
                }
            }
            "Page.frameAttached" => self.register(params["frameId"].as_str().unwrap_or_default(), &tab),
            _ => {
                if method == "Page.frameRequestedNavigation" && tab.counting() == Counting::Blocks {
                    tokio::spawn(usage::take_counts(&tab));
                }
                let event = tab.update(|state| tab_event(state, &tab.monitor, session, method, &params));
                if let Some(wanted) = event.and_then(|event| tab.monitor.report(event)) {
                    usage::read_body(session, &params["requestId"], wanted);
                }
            }
        }
    }

    fn disconnected(&self) {
        let routes: Vec<Route> = lock(&self.tabs).drain().map(|(_, route)| route).collect();
        for route in routes {
            route.tab.monitor.report(Event::Gone(EngineError::Disconnected));
        }
    }
}

/// Keeps the tab's frames current, and gives what the driver needs to know.
fn tab_event(state: &mut State, monitor: &Monitor, session: &Session, method: &str, params: &Value) -> Option<Event> {
    let in_main_target = state.targets.first().is_some_and(|main| main.session.id() == session.id());
    let in_main_frame = params["frameId"] == state.main_frame;
    let url = || params["url"].as_str().and_then(|url| Url::parse(url).ok());
    follow_frames(state, session, method, params);
    Some(match method {
        "Page.frameNavigated" if params["frame"]["id"] == state.main_frame => {
            state.documents += 1;
            committed(&params["frame"])
        }
        "Page.domContentEventFired" if in_main_target => Event::Parsed,
        "Page.loadEventFired" if in_main_target => Event::Loaded,
        // A script that stops or leaves the page early means that no load event will come.
        "Page.frameStoppedLoading" if in_main_frame => Event::Loaded,
        "Page.navigatedWithinDocument" if in_main_frame => Event::Routed(url()),
        // Web addresses are seen by interception; `mailto:` and the like only here.
        "Page.frameRequestedNavigation" => {
            let is_for_another_program = |url: &Url| !matches!(url.scheme(), "http" | "https" | "about" | "javascript");
            Event::Asked(BrowserEvent::Navigation(url().filter(is_for_another_program)?))
        }
        "Page.javascriptDialogOpening" => {
            let leaving = params["type"] == "beforeunload";
            session.fire::<Page::HandleJavaScriptDialog>(json!({"accept": leaving || monitor.accepts_dialogs()}));
            Event::Asked(BrowserEvent::Dialog(params["type"].as_str().filter(|_| !leaving)?.into()))
        }
        "Page.windowOpen" => Event::Asked(BrowserEvent::Popup(url())),
        "Page.fileChooserOpened" => Event::Asked(BrowserEvent::FileChooser),
        "Inspector.targetCrashed" if in_main_target => Event::Gone(EngineError::Crashed),
        _ if method.starts_with("Network.") => network::event(method, params, &state.main_frame)?,
        // A frame in another process is another site's, and so are its errors.
        _ => Event::Logged(console::message(method, params).filter(|_| in_main_target)?),
    })
}

fn committed(frame: &Value) -> Event {
    let text = |name: &str| frame[name].as_str().unwrap_or_default();
    let is_error_page = !text("unreachableUrl").is_empty();
    let address =
        if is_error_page { text("unreachableUrl").into() } else { [text("url"), text("urlFragment")].concat() };
    Event::Committed { url: address.parse().ok(), is_error_page }
}

fn follow_frames(state: &mut State, session: &Session, method: &str, params: &Value) {
    match method {
        "CSS.styleSheetAdded" => state.sheets.add(session, &params["header"]),
        "Debugger.scriptParsed" => {
            let script = params["url"].as_str().and_then(|url| Url::parse(url).ok());
            if let Some(wanted) = script.and_then(|script| state.source_maps.get_mut(&script)) {
                *wanted = params["sourceMapURL"].as_str().filter(|map| !map.is_empty()).map(String::from);
            }
        }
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
        }
        _ => {}
    }
}
