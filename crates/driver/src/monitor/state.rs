//! The record of one tab, and how each event changes it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{
    Activity, BrowserEvent, ConsoleLevel, ConsoleMessage, Passage, Request, RequestEnd, ResourceKind,
};
use sitegauge_core::safety::Hold;
use sitegauge_core::tamper::Tamper;
use sitegauge_core::usage::{Answer, Question};
use sitegauge_core::{EngineError, limits, site};
use tokio::time::Instant;
use url::Url;

use super::Event;
use super::sockets::Sockets;
use crate::guard::{Fate, Outgoing, Reading, Sender};
use crate::tamper;

/// Console lines that are kept free for errors, so that chatter cannot crowd them out.
const LINES_FOR_ERRORS: usize = 500;
/// A question that has been answered this often and is asked again is a poll.
const ANSWERS_TO_A_POLL: usize = 2;
/// A request that begins this soon after input or a change of address may be its doing, and is no sign of a poll.
const AFTER_A_PROMPT: Duration = Duration::from_secs(1);
/// How much of a body tells one question from another.
const QUESTION_BYTES: usize = 2000;

#[derive(Default)]
pub struct State {
    pub activity: Activity,
    pub in_flight: HashMap<String, InFlight>,
    /// How many requests for code or data have ended.
    pub ended: usize,
    /// What each pending request asks for, without its numbers, which in a poll are times and cursors.
    questions: HashMap<String, String>,
    /// How often each of those has been answered in this document.
    answers: HashMap<String, usize>,
    /// The pending requests that the subject's usage will hold.
    pub(super) sent: HashMap<String, (Question, Answer)>,
    /// The site's latest answer of 429 or 503, with its `Retry-After`.
    pub refusal: Option<(Request, Option<Duration>)>,
    /// How the guard ended requests that the backend has yet to report as ended.
    verdicts: HashMap<String, RequestEnd>,
    /// Modules, which a browser refuses to run if the server answers with HTML. They are known by address, since the
    /// guard is not asked about a repeat that a cache answers.
    modules: HashSet<Url>,
    /// Why the proxy gave no connection to a host and port.
    pub connection_failures: HashMap<(String, u16), RequestEnd>,
    pub document: Document,
    pub sockets: Sockets,
    /// No other page can renew the session now, and what this one makes of it will be carried on.
    pub has_newest_session: bool,
    /// It has sent a request that renews the session.
    pub has_renewed: bool,
    /// Tokens of the session that have been traded for newer ones.
    pub spent_tokens: Vec<String>,
    pub guard: Option<Guard>,
    /// The page has had input, or a guard of a probe's choosing, so even a reload stays guarded.
    pub is_operated: bool,
    pub tampers: Vec<Tamper>,
    /// The ids of the requests that a tamper makes wait.
    pub stalled: Vec<String>,
    /// When it last had input, or changed its address.
    pub prompted: Option<Instant>,
    /// The guard has stopped a navigation of the main frame since the latest input.
    pub was_kept_here: bool,
    /// The id of the one write that the guard's form has sent.
    pub submitted: Option<Option<String>>,
    /// Digests of what the page sent as it first loaded. A reload may send the same, as a new context would.
    pub first_load: HashSet<(u64, Vec<String>)>,
    /// The driver is loading the page, so navigations of the main frame are followed.
    pub is_loading: bool,
    /// sitegauge has held a request or closed a popup, which the page may trip over.
    pub interfered: bool,
    pub gone: Option<EngineError>,
}

pub struct InFlight {
    /// Its place in the activity's requests.
    pub index: usize,
    /// The places of the requests that redirected to it.
    hops: Vec<usize>,
    pub started: Instant,
    pub is_main_document: bool,
    is_prompted: bool,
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

impl State {
    pub(super) fn apply(&mut self, event: Event) {
        match event {
            Event::RequestStarted { id, request, is_main_document } => self.start(id, request, is_main_document),
            Event::Answered { id, status, media_type, length, retry_after } => {
                let is_html = media_type == "text/html";
                let asked = self.request_mut(&id).map(|request| request.url.clone());
                if is_html && status == Some(200) && asked.is_some_and(|url| self.modules.contains(&url)) {
                    self.verdicts.insert(id.clone(), RequestEnd::Failed("the answer is a page, not a script".into()));
                }
                if let Some(request) = self.request_mut(&id) {
                    request.status = status;
                    // A frame or an `object` that plays a file never says that it has all of it.
                    let plays = media_type.starts_with("audio/") || media_type.starts_with("video/");
                    if plays && request.kind == ResourceKind::Document {
                        request.kind = ResourceKind::Media;
                    }
                }
                self.note_refusal(&id, retry_after);
                // A browser that is busy laying out a huge document tells late how much of it has come.
                if self.is_main_document(&id) && is_html && length > Some(limits::DOCUMENT_BYTES) {
                    self.document.bytes = length.unwrap_or_default();
                }
            }
            Event::Received { id, bytes } if self.is_main_document(&id) => self.document.bytes += bytes,
            Event::Finished { id, bytes } => {
                if let Some(request) = self.request_mut(&id) {
                    request.bytes = bytes;
                }
                self.end(&id, RequestEnd::Finished);
            }
            Event::Failed { id, end, at_proxy } => {
                let cause = self.connection_failure(&id).filter(|_| at_proxy);
                self.end(&id, cause.unwrap_or(end));
            }
            Event::Committed { url, is_error_page } => self.commit(url, is_error_page),
            Event::Parsed => self.document.parsed = true,
            Event::Loaded if self.document.commits > 0 => {
                self.document.parsed = true;
                self.document.loaded = true;
            }
            Event::Routed(url) => {
                self.document.url = url;
                self.prompted = Some(Instant::now());
            }
            Event::Socket(id, event) => self.follow_socket(id, event),
            Event::Logged(message) => self.log(message),
            Event::Asked(event) => self.record(event),
            Event::PopupClosed => self.interfered = true,
            Event::Gone(error) => self.gone = Some(error),
            Event::Received { .. } | Event::Loaded => {}
        }
    }

    /// A 503 for a part of the page only asks for patience if it says for how long.
    fn note_refusal(&mut self, id: &str, retry_after: Option<Duration>) {
        let Some(request) = self.request_mut(id).cloned() else { return };
        let is_main = self.is_main_document(id);
        let is_own = self.document.url.as_ref().is_some_and(|page| site::same_site(page, &request.url));
        let refuses =
            request.status == Some(429) || (request.status == Some(503) && (is_main || retry_after.is_some()));
        if refuses && (is_main || (is_own && !site::is_tracker(&request.url))) {
            self.refusal = Some((request, retry_after));
        }
    }

    /// Whether the page keeps asking what this pending request asks.
    pub fn recurs(&self, id: &str) -> bool {
        // What input sends on a socket may differ in its numbers alone.
        let is_a_message = |flight: &InFlight| self.activity.requests[flight.index].kind == ResourceKind::Socket;
        self.questions
            .get(id)
            .filter(|_| !(self.is_operated && self.in_flight.get(id).is_some_and(is_a_message)))
            .and_then(|question| self.answers.get(question))
            .is_some_and(|times| *times >= ANSWERS_TO_A_POLL)
    }

    pub(super) fn note_fate(&mut self, reading: &Reading<'_>, fate: &Fate) {
        let request = reading.request;
        if reading.tracks && !self.activity.is_tracker(&request.url) && self.activity.beacons.len() < limits::REQUESTS {
            self.activity.beacons.push(request.url.clone());
        }
        self.has_renewed |= *fate == Fate::Send && self.has_newest_session && reading.renews_session();
        let submits = |guard: &Guard| reading.writes() && !reading.only_reads && reading.submits(&guard.form);
        if *fate == Fate::Send && self.guard.as_ref().is_some_and(submits) {
            self.submitted = Some(request.id.clone());
        }
        if let Some(id) = request.id.as_ref().filter(|_| request.kind == ResourceKind::Fetch) {
            self.note_question(id, request);
        } else if request.is_message() {
            self.note_message_fate(request, fate);
        }
        if request.kind == ResourceKind::Script && request.header("origin").is_some() {
            self.modules.insert(request.url.clone());
        }
        let end = match fate {
            Fate::Send | Fate::Empty => None,
            Fate::Refuse(reason) => Some(RequestEnd::Refused(reason.clone())),
            Fate::Hold | Fate::Swallow | Fate::Stay | Fate::Answer(_) | Fate::Drop => Some(RequestEnd::Held),
        };
        self.was_kept_here |= end.is_some() && request.from == Sender::Navigation;
        let passage = match fate {
            Fate::Send => Passage::Sent,
            Fate::Answer(_) | Fate::Drop | Fate::Empty => Passage::Answered,
            _ => Passage::Held,
        };
        self.note_exchange(reading, passage);
        self.interfered |= passage == Passage::Answered;
        if end.is_none() && self.guard.is_none() && self.first_load.len() < limits::REQUESTS {
            self.first_load.insert(reading.digest());
        }
        self.verdicts.extend(request.id.clone().zip(end));
        if matches!(fate, Fate::Hold | Fate::Swallow) && (request.from != Sender::Popup || request.writes()) {
            self.interfered |= *fate == Fate::Hold;
            let Outgoing { method, url, body, .. } = request.clone();
            self.record(BrowserEvent::Held { method, url, body });
        } else if request.from == Sender::Navigation && !self.is_loading {
            self.record(BrowserEvent::Navigation(request.url.clone()));
        }
    }

    /// What a form has been given, while it is sent.
    pub(super) fn typed(&self) -> &[String] {
        self.guard.as_ref().filter(|guard| guard.holds_new_reads).map_or(&[], |guard| &guard.probe_values)
    }

    pub(super) fn note_exchange(&mut self, reading: &Reading<'_>, passage: Passage) {
        let exchange = tamper::exchange(reading, self.typed(), passage);
        if self.activity.exchanges.len() < limits::REQUESTS {
            self.activity.exchanges.extend(exchange);
        }
    }

    pub(super) fn note_question(&mut self, id: &str, request: &Outgoing) {
        let body = String::from_utf8_lossy(request.body.get(..QUESTION_BYTES).unwrap_or(&request.body));
        let query = request.url.query().filter(|_| !request.is_message());
        let details = [query.unwrap_or_default(), &body].concat().replace(char::is_numeric, "");
        self.questions.insert(id.into(), format!("{} {details}", request.url.path()));
    }

    /// What a pending request asks for.
    pub fn question(&self, id: &str) -> Option<&String> {
        self.questions.get(id)
    }

    pub(super) fn add_hold(&mut self, hold: Hold) {
        if self.activity.holds.len() < limits::REQUESTS {
            self.activity.holds.push(hold);
        }
    }

    /// The latest request for the main frame's document.
    pub fn main_request(&self) -> Option<&Request> {
        self.activity.requests.get(self.document.request?)
    }

    fn record(&mut self, event: BrowserEvent) {
        if self.activity.events.len() < limits::REQUESTS {
            self.activity.events.push(event);
        }
    }

    fn log(&mut self, mut message: ConsoleMessage) {
        let reserved = if message.level <= ConsoleLevel::Error { 0 } else { LINES_FOR_ERRORS };
        if self.activity.console.len() >= limits::CONSOLE_LINES - reserved {
            self.activity.dropped += 1;
            return;
        }
        message.after_hold = self.interfered;
        message.text = sitegauge_core::text::shorten(&message.text, limits::CONSOLE_LINE_CHARS);
        self.activity.console.push(message);
    }

    fn request_mut(&mut self, id: &str) -> Option<&mut Request> {
        self.activity.requests.get_mut(self.in_flight.get(id)?.index)
    }

    fn is_main_document(&self, id: &str) -> bool {
        self.in_flight.get(id).is_some_and(|flight| flight.is_main_document)
    }

    fn connection_failure(&self, id: &str) -> Option<RequestEnd> {
        let url = &self.activity.requests.get(self.in_flight.get(id)?.index)?.url;
        let host = url.host_str()?.trim_matches(['[', ']']).to_owned();
        self.connection_failures.get(&(host, url.port_or_known_default()?)).cloned()
    }

    pub(super) fn start(&mut self, id: String, request: Request, is_main_document: bool) {
        if let Some(redirected) = self.request_mut(&id) {
            redirected.end = RequestEnd::Finished;
        }
        let hops =
            self.in_flight.remove(&id).map(|flight| [flight.hops, vec![flight.index]].concat()).unwrap_or_default();
        let index = self.activity.requests.len();
        if index >= limits::REQUESTS {
            self.activity.dropped += 1;
            return;
        }
        if is_main_document {
            self.document.request = Some(index);
            self.document.bytes = 0;
        }
        self.activity.requests.push(request);
        let is_prompted = self.prompted.is_some_and(|at| at.elapsed() < AFTER_A_PROMPT);
        self.in_flight.insert(id, InFlight { index, hops, started: Instant::now(), is_main_document, is_prompted });
    }

    pub(super) fn end(&mut self, id: &str, reported: RequestEnd) {
        let Some(flight) = self.in_flight.remove(id) else { return };
        let kind = self.activity.requests.get(flight.index).map(|request| request.kind);
        let is_code_or_data =
            |kind: ResourceKind| kind.is_data() || matches!(kind, ResourceKind::Script | ResourceKind::Style);
        self.ended += usize::from(kind.is_some_and(is_code_or_data) && !self.recurs(id));
        if let Some(question) = self.questions.remove(id).filter(|_| !flight.is_prompted) {
            *self.answers.entry(question).or_default() += 1;
        }
        let end = self.verdicts.remove(id).unwrap_or(reported);
        // What was asked for shares the fate of where it led, if sitegauge stopped that.
        let was_stopped = matches!(end, RequestEnd::Refused(_) | RequestEnd::Held);
        for index in flight.hops.into_iter().filter(|_| was_stopped).chain([flight.index]) {
            if let Some(request) = self.activity.requests.get_mut(index) {
                request.end = end.clone();
            }
        }
    }

    fn commit(&mut self, url: Option<Url>, is_error_page: bool) {
        self.document = Document {
            url,
            status: self.main_request().and_then(|request| request.status),
            parsed: false,
            loaded: false,
            is_error_page,
            commits: self.document.commits + 1,
            ..self.document
        };
        self.answers.clear();
        self.sockets = Sockets::default();
        // The browser does not always report the end of what the last document asked for.
        self.in_flight.retain(|_, flight| flight.is_main_document);
    }
}
