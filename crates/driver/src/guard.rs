//! The wire guard: decides the fate of each request. It is a pure function of the request and the page's situation.

mod graphql;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use sitegauge_core::engine::{Guard, PageRequest};
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::site;
use sitegauge_core::text::percent_decoded;
use url::Url;

use self::graphql::Operation;

const IMAGE_ENDINGS: [&str; 8] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico"];

/// A request that waits for a decision.
#[derive(Debug, Clone)]
pub struct Outgoing {
    /// The id under which the backend reports its progress, if it does.
    pub id: Option<String>,
    pub url: Url,
    pub method: String,
    pub kind: ResourceKind,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub from: Sender,
}

/// Who makes a request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sender {
    /// The main frame, for its own next document.
    Navigation,
    /// The page, one of its frames or one of its workers.
    Page,
    /// A window that the page opened.
    Popup,
}

/// What becomes of a request.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    Send,
    /// The traffic policy forbids it, for this reason.
    Refuse(String),
    Hold,
    /// Hold it and answer with success, so that an analytics client does not try again.
    Swallow,
    /// The main frame stays where it is.
    Stay,
}

/// Where a page stands when it makes a request.
pub(crate) struct Situation<'a> {
    pub page: &'a PageRequest,
    /// The driver is loading it, so navigations of the main frame are followed.
    pub is_loading: bool,
    pub guard: Option<&'a Guard>,
    /// The page's first load sent this very request.
    pub is_repeat: bool,
    /// Why the traffic policy forbids the address, if it does.
    pub refusal: Option<String>,
}

pub(crate) fn decide(request: &Outgoing, situation: Situation<'_>) -> Fate {
    let Situation { page, is_loading, guard, is_repeat, refusal } = situation;
    let navigates = request.from == Sender::Navigation;
    let send = refusal.map_or(Fate::Send, Fate::Refuse);
    if request.from == Sender::Popup {
        return Fate::Hold;
    }
    if !navigates && page.hold.is_some_and(|swallows| swallows(&request.method, &request.url)) {
        return Fate::Swallow;
    }
    let is_own_load = is_loading && (is_repeat || (navigates && !request.writes()));
    if let Some(guard) = guard.filter(|_| !is_own_load) {
        let word = guard.words.as_ref().and_then(|words| request.word(words));
        let operation = graphql::operation(request);
        let writes = request.writes() || operation == Operation::Mutation;
        let carries = request.carries(&guard.probe_values);
        if !request.only_reads(operation, word, page) {
            if carries && guard.send_probe_values {
                return send;
            }
            if word.is_some() {
                return Fate::Hold;
            }
            if writes || carries {
                return if may_write(&request.url, guard, page) { send } else { Fate::Hold };
            }
        }
    }
    // A page that has loaded is not let go until a guard says so, or it could leave while it is measured.
    if navigates && !is_loading && guard.is_none_or(|guard| guard.stay) {
        return Fate::Stay;
    }
    send
}

/// Whether the user, or a step of theirs, lets writes go to this address.
pub(crate) fn may_write(url: &Url, guard: &Guard, page: &PageRequest) -> bool {
    (guard.send_writes && site::same_site(url, &page.url)) || page.safety.writable == Some(url.origin())
}

/// The fate of a request that no open tab accounts for. A shared browser's other tabs are not sitegauge's business.
pub fn decide_for_stranger(request: &Outgoing, browser_is_shared: bool) -> Fate {
    if browser_is_shared || !request.writes() { Fate::Send } else { Fate::Hold }
}

impl Outgoing {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1.as_str())
    }

    pub(crate) fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    /// The same for requests with the same method, address and body.
    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.method, &self.url, &self.body).hash(&mut hasher);
        hasher.finish()
    }

    /// Whether it is a GraphQL query, or the user says that it reads. Nobody's word makes a mutation a read.
    fn only_reads(&self, operation: Operation, word: Option<&str>, page: &PageRequest) -> bool {
        let mut allowed = page.safety.reads.iter().filter(|read| read.matches(&self.method, &self.url, &page.url));
        match operation {
            Operation::Mutation => false,
            Operation::Query if word.is_none() && matches!(self.method.as_str(), "GET" | "POST") => true,
            _ => allowed.any(|read| word.is_none_or(|word| read.spells(word))),
        }
    }

    fn carries(&self, values: &[String]) -> bool {
        if values.is_empty() {
            return false;
        }
        let sent = [&self.url[url::Position::BeforePath..], &String::from_utf8_lossy(&self.body)].concat();
        let sent = percent_decoded(&sent).to_lowercase();
        values.iter().any(|value| sent.contains(&value.to_lowercase()))
    }

    /// The word by which its address reads as an action.
    fn word<'a>(&self, words: &'a SafeMode) -> Option<&'a str> {
        let is_asset = match self.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font | ResourceKind::Media => true,
            _ => IMAGE_ENDINGS.iter().any(|ending| self.url.path().ends_with(ending)),
        };
        if is_asset { None } else { words.word_in(&self.url) }
    }
}
