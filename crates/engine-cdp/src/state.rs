//! What is known about one tab, kept current by the browser's events.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value;
use sitegauge_core::engine::{Guard, PageRequest};
use sitegauge_core::evidence::{Activity, BrowserEvent, ConsoleMessage, Request, RequestEnd, ResourceKind};
use sitegauge_core::{EngineError, limits};
use tokio::sync::Notify;
use tokio::time::Instant;
use url::Url;

use crate::lock;
use crate::transport::Session;

/// One tab's state, shared by its handle, its proxy and the event router.
pub struct Shared {
    pub request: PageRequest,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
pub struct State {
    pub main_frame: String,
    /// The tab's own session first, then those of its out-of-process frames.
    pub targets: Vec<FrameTarget>,
    pub frames: HashMap<String, FrameWorld>,
    pub activity: Activity,
    pub in_flight: HashMap<String, InFlight>,
    /// How sitegauge itself ended requests, by their network id.
    pub verdicts: HashMap<String, RequestEnd>,
    pub connection_failures: HashMap<(String, u16), RequestEnd>,
    pub document: Document,
    pub sheets: crate::styles::Headers,
    pub guard: Option<Guard>,
    /// Navigations of the main frame are followed: sitegauge is loading it.
    pub loading: bool,
    /// sitegauge has held a request or closed a popup, which the page may trip over.
    pub interfered: bool,
    pub gone: Option<EngineError>,
}

/// A session that renders a frame and those of its descendants that share its process.
#[derive(Clone)]
pub struct FrameTarget {
    pub session: Session,
    pub root_frame: String,
    pub parent: Option<Session>,
}

#[derive(Clone)]
pub struct FrameWorld {
    pub session: Session,
    /// The execution context of the page's own scripts.
    pub context: i64,
    /// The execution context of sitegauge's isolated world in this document, once it has been asked for.
    pub isolated: Option<i64>,
    /// The names of the scripts that are installed there, each with that context.
    pub scripts: Vec<(i64, &'static str)>,
}

pub struct InFlight {
    /// Its place in the activity's requests.
    pub index: usize,
    /// The places of the requests that redirected to it.
    hops: Vec<usize>,
    pub started: Instant,
    pub is_main_document: bool,
}

/// The main frame's document.
#[derive(Default, Clone)]
pub struct Document {
    pub url: Option<Url>,
    pub status: Option<u16>,
    /// The latest request for it, as a place in the activity's requests.
    pub request: Option<usize>,
    pub bytes: usize,
    pub parsed: bool,
    pub loaded: bool,
    pub is_error_page: bool,
    /// Documents that the frame has shown since sitegauge last loaded it.
    pub commits: u32,
}

impl Shared {
    pub fn new(request: PageRequest) -> Self {
        Self { request, state: Mutex::default(), changed: Notify::new() }
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&lock(&self.state))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changed.notify_waiters();
        result
    }

    /// Waits until `holds` does, and says whether that was before the deadline.
    pub async fn wait(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> Result<bool, EngineError> {
        loop {
            let changed = self.changed.notified();
            if self.read(|state| state.gone.clone().map_or_else(|| Ok(holds(state)), Err))? {
                return Ok(true);
            }
            if tokio::time::timeout_at(deadline, changed).await.is_err() {
                return Ok(false);
            }
        }
    }

    /// Whether WebSocket traffic to the server must be held back now.
    pub fn hold_websocket(&self) -> bool {
        self.update(|state| {
            state.interfered |= state.guard.is_some();
            state.guard.is_some()
        })
    }
}

impl State {
    pub fn record(&mut self, event: BrowserEvent) {
        if self.activity.events.len() < limits::REQUESTS {
            self.activity.events.push(event);
        }
    }

    pub fn log(&mut self, mut message: ConsoleMessage) {
        // Chatter must not crowd out the errors that follow it.
        let is_error = message.level <= sitegauge_core::evidence::ConsoleLevel::Error;
        if self.activity.console.len() >= limits::CONSOLE_LINES - if is_error { 0 } else { 500 } {
            self.activity.dropped += 1;
            return;
        }
        message.after_hold = self.interfered;
        message.text = sitegauge_core::text::shorten(&message.text, limits::CONSOLE_LINE_CHARS);
        self.activity.console.push(message);
    }

    /// Follows the `Network` domain's account of a request.
    pub fn network_event(&mut self, method: &str, params: &Value) {
        let id = params["requestId"].as_str().unwrap_or_default();
        if method == "Network.requestWillBeSent" {
            return self.request_started(id, params);
        }
        let Some(flight) = self.in_flight.get(id) else { return };
        let Some(request) = self.activity.requests.get_mut(flight.index) else { return };
        match method {
            "Network.responseReceived" => {
                request.status = params["response"]["status"].as_u64().and_then(|status| status.try_into().ok());
                // A browser that is busy laying out a huge document tells late how much of it has come.
                let mut headers = params["response"]["headers"].as_object().into_iter().flatten();
                let length = headers.find(|header| header.0.eq_ignore_ascii_case("content-length"));
                let is_html = params["response"]["mimeType"] == "text/html";
                let announced = length.and_then(|length| length.1.as_str()?.parse().ok()).unwrap_or(0);
                if flight.is_main_document && is_html && announced > limits::DOCUMENT_BYTES {
                    self.document.bytes = announced;
                }
                return;
            }
            "Network.dataReceived" if flight.is_main_document => {
                self.document.bytes += params["dataLength"].as_u64().unwrap_or_default() as usize;
                return;
            }
            "Network.loadingFinished" => {
                request.bytes = params["encodedDataLength"].as_f64().unwrap_or_default() as u64;
                request.end = self.verdicts.remove(id).unwrap_or(RequestEnd::Finished);
            }
            "Network.loadingFailed" => {
                let host = request.url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
                let at_proxy = self.connection_failures.get(&(host, request.url.port_or_known_default().unwrap_or(0)));
                request.end = self.verdicts.remove(id).unwrap_or_else(|| failure(params, at_proxy));
            }
            _ => return,
        }
        // What was asked for shares the fate of where it led, if sitegauge stopped that.
        let stopped = Some(request.end.clone()).filter(|end| matches!(end, RequestEnd::Refused(_) | RequestEnd::Held));
        for hop in self.in_flight.remove(id).into_iter().flat_map(|flight| flight.hops) {
            if let Some((request, end)) = self.activity.requests.get_mut(hop).zip(stopped.as_ref()) {
                request.end = end.clone();
            }
        }
    }

    fn request_started(&mut self, id: &str, params: &Value) {
        let url = params["request"]["url"].as_str().filter(|url| url.starts_with("http"));
        let Some(url) = url.and_then(|url| Url::parse(url).ok()) else { return };
        // A redirect goes on under the same id.
        let hops =
            self.in_flight.remove(id).map(|flight| [flight.hops, vec![flight.index]].concat()).unwrap_or_default();
        if let Some(hop) = hops.last().and_then(|hop| self.activity.requests.get_mut(*hop)) {
            hop.end = RequestEnd::Finished;
        }
        if self.activity.requests.len() >= limits::REQUESTS {
            self.activity.dropped += 1;
            return;
        }
        let kind = resource_kind(params["type"].as_str().unwrap_or_default());
        let index = self.activity.requests.len();
        let is_main_document = kind == ResourceKind::Document && params["frameId"] == self.main_frame;
        if is_main_document {
            (self.document.request, self.document.bytes) = (Some(index), 0);
        }
        self.activity.requests.push(Request::new(url, params["request"]["method"].as_str().unwrap_or("GET"), kind));
        self.in_flight.insert(id.into(), InFlight { index, hops, started: Instant::now(), is_main_document });
    }

    /// The main frame shows a new document.
    pub fn committed(&mut self, frame: &Value) {
        let text = |name: &str| frame[name].as_str().unwrap_or_default();
        let is_error_page = !text("unreachableUrl").is_empty();
        let address =
            if is_error_page { text("unreachableUrl").into() } else { [text("url"), text("urlFragment")].concat() };
        let request = self.document.request.and_then(|index| self.activity.requests.get(index));
        self.document = Document {
            url: address.parse().ok(),
            status: request.and_then(|request| request.status),
            parsed: false,
            loaded: false,
            is_error_page,
            commits: self.document.commits + 1,
            ..self.document
        };
        // The browser does not always report the end of what the last document asked for.
        self.in_flight.retain(|_, flight| flight.is_main_document);
    }
}

pub fn resource_kind(name: &str) -> ResourceKind {
    match name {
        "Document" => ResourceKind::Document,
        "Script" => ResourceKind::Script,
        "Stylesheet" => ResourceKind::Style,
        "Font" => ResourceKind::Font,
        "Image" => ResourceKind::Image,
        "Media" => ResourceKind::Media,
        "Fetch" | "XHR" => ResourceKind::Fetch,
        _ => ResourceKind::Other,
    }
}

fn failure(params: &Value, at_proxy: Option<&RequestEnd>) -> RequestEnd {
    let code = params["errorText"].as_str().unwrap_or_default();
    if let Some(reason) = params["blockedReason"].as_str().filter(|reason| !matches!(*reason, "other" | "inspector")) {
        return RequestEnd::Failed(format!("the browser blocked it ({reason})"));
    }
    if !params["corsErrorStatus"].is_null() {
        return RequestEnd::Failed("the browser blocked it (CORS)".into());
    }
    match at_proxy.filter(|_| code.contains("SOCKS")) {
        Some(end) => end.clone(),
        // Only sitegauge blocks requests as a client.
        None if code.contains("BLOCKED_BY_CLIENT") => RequestEnd::Held,
        None if params["canceled"] == true || code.ends_with("ERR_ABORTED") => RequestEnd::Cancelled,
        None => RequestEnd::Failed(explain(code)),
    }
}

/// One of Chromium's network error codes in words.
pub fn explain(code: &str) -> String {
    let name = code.trim_start_matches("net::ERR_");
    let words = name.to_lowercase().replace('_', " ");
    match name {
        "TOO_MANY_REDIRECTS" => "a redirect loop".into(),
        "EMPTY_RESPONSE" => "the server closed the connection without an answer".into(),
        "BLOCKED_BY_ORB" => "the answer is an error or another kind of file".into(),
        _ if name.starts_with("CERT_") || name.starts_with("SSL_") => format!("a TLS error ({words})"),
        _ => words,
    }
}
