//! What a page said and fetched, and what it asked of the browser.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::safety::{HeldRequest, Hold};

/// All that a page did since it was opened.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Activity {
    /// Logged lines and uncaught errors, in order.
    pub console: Vec<ConsoleMessage>,
    /// In the order in which they began.
    pub requests: Vec<Request>,
    /// What the page asked of the browser.
    pub events: Vec<BrowserEvent>,
    /// Messages and requests past the limits, which were not kept.
    pub dropped: usize,
    /// Addresses that were sent analytics, as their payload showed.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beacons: Vec<Url>,
    /// What the guard knows of each request that it held, trackers' aside.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holds: Vec<Hold>,
    /// What the guard knows of each read and write of data, trackers' aside.
    #[doc(hidden)]
    #[serde(skip)]
    pub exchanges: Vec<Exchange>,
}

/// A read or a write of data, as the guard saw it.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// The same for requests that differ in their numbers and values alone.
    pub kind: String,
    /// Such as `GET /api/orders`, with its operation if the address does not tell.
    pub name: String,
    /// Its whole address.
    pub url: Url,
    /// The same for the very same request.
    pub digest: u64,
    /// It may write, or carries what was typed.
    pub writes: bool,
    /// What tells a server that a repeat is one: a method that is idempotent, or a key.
    pub key: Option<String>,
    /// What became of it.
    pub passage: Passage,
}

/// What became of a request on its way out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passage {
    /// It went to the server.
    Sent,
    /// Safe mode held it.
    Held,
    /// sitegauge answered it.
    Answered,
    /// It waits. What becomes of it then is another exchange.
    Stalled,
}

impl Activity {
    /// A request of this kind that the traffic policy refused, trackers aside. What follows from it is not the site's fault.
    #[doc(hidden)]
    pub fn refused(&self, kind: ResourceKind) -> Option<&Request> {
        let is_refused = |request: &&Request| request.kind == kind && matches!(request.end, RequestEnd::Refused(_));
        self.requests.iter().filter(is_refused).find(|request| !self.is_tracker(&request.url))
    }

    /// Whether this address belongs to analytics or advertising, by its host or by what it was sent.
    #[doc(hidden)]
    pub fn is_tracker(&self, url: &Url) -> bool {
        crate::site::is_tracker(url) || self.beacons.contains(url)
    }

    /// The first request for data or a document that safe mode held. What the page shows without it is not the site's fault.
    #[doc(hidden)]
    pub fn hindrance(&self, page: &Url) -> Option<Hold> {
        let Request { method, url, .. } = self.held()?;
        let known = self.holds.iter().find(|hold| hold.request.method == *method && hold.url.as_ref() == Some(url));
        Some(known.cloned().unwrap_or_else(|| Hold { request: HeldRequest::new(method, url, page), ..Hold::default() }))
    }

    fn held(&self) -> Option<&Request> {
        let draws = |request: &&Request| request.kind.is_data() || request.kind == ResourceKind::Document;
        let mut held = self.requests.iter().filter(draws).filter(|request| request.end == RequestEnd::Held);
        held.find(|request| !self.is_tracker(&request.url))
    }

    /// A request for code or data that sitegauge refused or held, which the page may have needed.
    #[doc(hidden)]
    pub fn withheld(&self) -> Option<&Request> {
        self.refused(ResourceKind::Script).or_else(|| self.refused(ResourceKind::Fetch)).or_else(|| self.held())
    }

    /// Each script error and failed request, in words that are the same wherever it happens.
    #[doc(hidden)]
    pub fn faults(&self) -> Vec<String> {
        let errors = self
            .console
            .iter()
            .filter(|message| message.level <= ConsoleLevel::Error)
            .map(|message| message.text.clone());
        errors.chain(self.requests.iter().filter_map(Request::fault)).collect()
    }
}

/// The kind of a console message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ConsoleLevel {
    /// An uncaught exception or an unhandled rejection.
    Exception,
    /// Something that the Content Security Policy blocked.
    Csp,
    /// `console.error` or a failed assertion.
    Error,
    /// `console.warn`.
    Warning,
    /// `console.info`.
    Info,
    /// `console.log` and its kin.
    #[default]
    Log,
    /// `console.debug`.
    Debug,
}

/// One line of the console.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// How it was logged.
    pub level: ConsoleLevel,
    /// As a console shows it, with logged objects written as `{key: 'value'}`.
    pub text: String,
    /// The script that it came from.
    pub url: Option<Url>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// For an error: the calls that led to it, the innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<StackFrame>,
    /// It came after the wire guard had held a request, so it may be sitegauge's doing.
    pub after_hold: bool,
}

/// A call in a script as it was served.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StackFrame {
    /// The script, or the page that holds it.
    pub url: Url,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    /// The address of the script's source map, where only the browser knows it, as for an evaluated module.
    #[serde(skip)]
    #[doc(hidden)]
    pub map: Option<String>,
}

impl StackFrame {
    /// The line and the column are counted from 1.
    pub fn new(url: Url, line: u32, column: u32) -> Self {
        Self { url, line, column, map: None }
    }
}

/// What a request was for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ResourceKind {
    /// A page or a frame.
    Document,
    /// JavaScript.
    Script,
    /// A style sheet.
    Style,
    /// A web font.
    Font,
    /// A picture.
    Image,
    /// Audio or video.
    Media,
    /// `fetch` or `XMLHttpRequest`.
    Fetch,
    /// A WebSocket's handshake or, with the method `MESSAGE`, one of its messages. Its address is an `http:` or `https:` one.
    Socket,
    /// Anything else.
    #[default]
    Other,
}

impl ResourceKind {
    /// Whether a script asks for it, and may draw the answer.
    #[doc(hidden)]
    pub fn is_data(self) -> bool {
        matches!(self, Self::Fetch | Self::Socket)
    }
}

/// How a request ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RequestEnd {
    /// It is still under way.
    Pending,
    /// It was answered in full, whatever the status.
    Finished,
    /// It broke off, for this reason.
    Failed(String),
    /// The page or the browser gave it up.
    Cancelled,
    /// The traffic policy refused it, for this reason.
    Refused(String),
    /// The wire guard held it back.
    Held,
}

/// One request of a page.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// What was asked for.
    pub url: Url,
    /// In capitals, such as `GET`.
    pub method: String,
    /// What the page wanted it for.
    pub kind: ResourceKind,
    /// None until an answer comes.
    pub status: Option<u16>,
    /// What became of it.
    pub end: RequestEnd,
    /// Bytes on the wire.
    pub bytes: u64,
    /// For a request for data, the calls that made it.
    #[serde(skip)]
    #[doc(hidden)]
    pub stack: Vec<StackFrame>,
}

impl Request {
    /// A request that is under way.
    pub fn new(url: Url, method: impl Into<String>, kind: ResourceKind) -> Self {
        Self { url, method: method.into(), kind, status: None, end: RequestEnd::Pending, bytes: 0, stack: Vec::new() }
    }

    /// Such as `GET /api/stats: HTTP 500`, if it failed.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<String> {
        Some(format!("{} {}: {}", self.method, self.url.path(), self.problem()?))
    }

    /// Why it failed, if it failed through no doing of sitegauge's.
    pub fn problem(&self) -> Option<String> {
        match (&self.end, self.status) {
            (RequestEnd::Refused(_) | RequestEnd::Held, _) => None,
            (_, Some(status @ 400..)) => Some(format!("HTTP {status}")),
            (RequestEnd::Failed(cause), _) => Some(cause.clone()),
            _ => None,
        }
    }
}

/// Something that a page asked of the browser.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BrowserEvent {
    /// An alert, a confirm or a prompt, which was dismissed.
    Dialog(String),
    /// A new window, which was closed.
    Popup(Option<Url>),
    /// A download, which was refused.
    Download,
    /// It asked the visitor for a file.
    FileChooser,
    /// The main frame set off for this address; under a guard that stays, it did not leave.
    Navigation(Url),
    /// A request that the wire guard held back.
    Held {
        /// The request's method.
        method: String,
        /// The request's address.
        url: Url,
        /// Never stored, since it may hold a signed-in user's data.
        #[serde(skip)]
        body: Vec<u8>,
    },
}
