//! What a request says about itself, whatever its page is doing.

use sitegauge_core::engine::PageRequest;
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::safety::{HeldRequest, SafeMode};
use sitegauge_core::text::{has_phrase, percent_decoded};
use sitegauge_core::{site, tracking, words};
use url::Position;

use super::graphql::{self, Operation};
use super::message::{self, Purpose};
use super::{Outgoing, dispatch, fields};

/// Files that are the same whoever asks.
const ASSET_ENDINGS: [&str; 11] =
    [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".css", ".woff2", ".wasm"];
/// Headers by which a POST stands in for another method.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// Words beside "refresh" or "renew" in the path of a token's renewal.
const SESSION_WORDS: [&str; 6] = ["auth", "oauth", "token", "tokens", "session", "jwt"];

/// What a request does, as far as its own content says.
#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Reads,
    /// It reads like a socket's handshake.
    Greets,
    /// Only its method tells.
    Unknown,
    /// Its content was not seen.
    Unread,
    Mutates,
}

/// A request, and what can be told from it.
pub(crate) struct Reading<'a> {
    pub request: &'a Outgoing,
    nature: Nature,
    /// The operations that it picks among those at its address, but for those that the user says only read.
    operations: Vec<String>,
    /// The word by which its address or its operation reads as an action.
    pub word: Option<&'a str>,
    /// Its content or the user says that it reads.
    pub only_reads: bool,
    /// It only reports what a visitor does.
    pub tracks: bool,
    is_own: bool,
}

impl<'a> Reading<'a> {
    pub fn of(request: &'a Outgoing, page: &'a PageRequest) -> Self {
        let Outgoing { method, url, kind, body, .. } = request;
        let safety = &page.safety;
        let (nature, mut operations) = if request.is_message() { read_message(request) } else { read_body(request) };
        let in_operation = || operations.iter().find_map(|name| safety.words.word_in_name(name));
        let word = word(request, &safety.words).or_else(in_operation);
        let patterns = safety.reads_at(method, url, &page.url, word);
        let is_allowed = |operation: Option<&str>| patterns.iter().any(|pattern| pattern.names(operation, url));
        let is_allowed_whole = !operations.is_empty() || is_allowed(None);
        operations.retain(|name| !is_allowed(Some(name)));
        let only_reads = match nature {
            // Nobody's word makes a read of a mutation, or of what nobody can name.
            Nature::Mutates | Nature::Unread => false,
            Nature::Reads if word.is_none() => true,
            _ => is_allowed_whole && operations.is_empty(),
        };
        let is_own = site::same_site(url, &page.url);
        let mut reading = Self { request, nature, operations, word, only_reads, tracks: false, is_own };
        reading.tracks =
            tracking::is_tracking(url, method, *kind, body) || safety.ledger.is_ambient(|| reading.shape());
        reading
    }

    pub fn writes(&self) -> bool {
        self.request.writes() || self.nature == Nature::Mutates
    }

    pub fn greets(&self) -> bool {
        self.nature == Nature::Greets
    }

    /// Whether it trades a session's token for a new one.
    pub fn renews_session(&self) -> bool {
        let path = self.request.url.path();
        let has_token_field = |(name, value): &fields::Field| {
            has_phrase(name, &["refresh token"]) || (name == "grant_type" && value == "refresh_token")
        };
        let has_its_path = has_phrase(path, &["refresh", "renew"]) && has_phrase(path, &SESSION_WORDS);
        self.may_read() && (has_its_path || fields::all(self.request).iter().any(has_token_field))
    }

    /// Whether it is more than a script's POST or message, by which many pages read.
    pub fn is_plainly_an_action(&self) -> bool {
        let request = self.request;
        let is_overridden = || {
            METHOD_OVERRIDES.iter().any(|name| request.header(name).is_some_and(|method| method != "GET"))
                || fields::all(request).iter().any(|field| field.0 == "_method")
        };
        let is_scripted = || {
            request.is_message()
                || (request.method == "POST" && request.kind != ResourceKind::Document && !is_overridden())
        };
        self.nature == Nature::Mutates || (self.word.is_some() && self.is_own) || (request.writes() && !is_scripted())
    }

    /// Whether it is a script's POST or message, and nothing else stands against it.
    pub fn may_read(&self) -> bool {
        self.request.writes() && self.word.is_none() && !self.is_plainly_an_action()
    }

    /// Whether `allow-request` would let it through, and would be a fair way out.
    pub fn is_allowable(&self) -> bool {
        !matches!(self.nature, Nature::Mutates | Nature::Unread)
            && self.word.is_none()
            && self.request.method != "DELETE"
    }

    /// How a report names it: once for each of its operations.
    pub fn as_held(&self, page: &url::Url) -> Vec<HeldRequest> {
        let named = |operation: Option<&String>| {
            let mut held = HeldRequest::new(&self.request.method, &self.request.url, page);
            held.operation = operation.cloned();
            held
        };
        match &self.operations[..] {
            [] => vec![named(None)],
            operations => operations.iter().map(Some).map(named).collect(),
        }
    }

    /// What a named page must have sent as it loaded, for another page to send this. Any message stands for its socket.
    pub fn routines(&self) -> Vec<String> {
        let Outgoing { method, url, kind, .. } = self.request;
        let documents = if self.nature == Nature::Mutates { graphql::documents(self.request) } else { "".into() };
        if *kind == ResourceKind::Socket {
            // A socket's path often holds an id that is new for each connection.
            let parts: Vec<_> = url.path().split('/').take_while(|part| !is_id(part)).collect();
            return vec![format!("{}{} {:?} {documents}", &url[..Position::BeforePath], parts.join("/"), self.word)];
        }
        let kind = format!("{method} {} {:?} {documents}", &url[..Position::AfterPath], self.word);
        match &self.operations[..] {
            [] => vec![kind],
            operations => operations.iter().map(|operation| format!("{kind}#{operation}")).collect(),
        }
    }

    /// `#name` for the operation that it asks for, or nothing if its address says it all.
    pub fn operation(&self) -> String {
        let documents = graphql::documents(self.request);
        let is_name = |word: &&str| !matches!(*word, "" | "query" | "mutation");
        let in_document = documents.split(|letter: char| !letter.is_alphanumeric() && letter != '_').find(is_name);
        let is_graphql = matches!(self.nature, Nature::Reads | Nature::Mutates) && !self.request.is_message();
        let named = in_document.filter(|_| is_graphql).map(String::from);
        named.or_else(|| dispatch::operations(self.request).pop()).map(|name| format!("#{name}")).unwrap_or_default()
    }

    /// What would tell a server that a repeat of it is one.
    pub fn idempotency_key(&self) -> Option<String> {
        let request = self.request;
        let is_key = |name: &str| has_phrase(name, &["idempotency", "idempotent", "request id", "mutation id"]);
        let is_uuid = |value: &str| value.len() == 36 && value.matches('-').count() == 4;
        let is_own_id = |(name, value): &fields::Field| is_key(name) || (name == "id" && is_uuid(value));
        let in_header = request.headers.iter().find(|header| is_key(&header.0)).cloned();
        let key = in_header.or_else(|| fields::all(request).into_iter().find(is_own_id)).map(|key| key.1);
        (request.method != "POST").then(|| request.method.clone()).or(key)
    }

    /// The same for the very same request. Two server actions may differ in a header alone.
    pub fn digest(&self) -> (u64, Vec<String>) {
        (self.request.digest(), self.operations.clone())
    }

    /// The same for requests that differ in their values alone.
    pub fn shape(&self) -> String {
        let names: std::collections::BTreeSet<_> = fields::all(self.request).into_iter().map(|field| field.0).collect();
        format!("{:?} {names:?}", self.routines())
    }

    pub fn carries(&self, values: &[String]) -> bool {
        if values.is_empty() {
            return false;
        }
        let sent = [&self.request.url[Position::BeforePath..], &String::from_utf8_lossy(&self.request.body)].concat();
        let sent = percent_decoded(&sent).to_lowercase();
        values.iter().any(|value| sent.contains(&value.to_lowercase()))
    }

    /// Whether this is what a form sends whose fields, by name, were given these values.
    pub fn submits(&self, form: &[(String, String)]) -> bool {
        let Outgoing { method, url, .. } = self.request;
        let fields = fields::all(self.request);
        let is_sent = |(name, typed): &(String, String)| {
            // A bare number may be any order's id, so it has to come under its field's name, or be looked up.
            if !typed.chars().all(|letter| letter.is_ascii_digit()) {
                return fields.iter().any(|field| field.1.to_lowercase().contains(&typed.to_lowercase()));
            }
            let is_its_field = |key: &str| key == name || words::POSTCODE.is_in(key) || method == "GET";
            fields.iter().any(|(key, value)| value == typed && is_its_field(key))
                || (method == "GET" && url.path().split('/').any(|part| part == typed))
        };
        let is_overridden = fields.iter().any(|field| field.0 == "_method");
        matches!(method.as_str(), "GET" | "POST") && !is_overridden && !form.is_empty() && form.iter().all(is_sent)
    }
}

fn read_body(request: &Outgoing) -> (Nature, Vec<String>) {
    // Socket.IO starts by sending its messages as POSTs.
    if request.method == "POST" && request.url.query_pairs().any(|pair| pair.0 == "EIO") {
        return read_message(request);
    }
    match graphql::operation(request) {
        Operation::Mutation => (Nature::Mutates, Vec::new()),
        Operation::Query if matches!(request.method.as_str(), "GET" | "POST") => (Nature::Reads, Vec::new()),
        _ if request.writes() => (Nature::Unknown, dispatch::operations(request)),
        _ => (Nature::Unknown, Vec::new()),
    }
}

fn read_message(request: &Outgoing) -> (Nature, Vec<String>) {
    if message::is_a_dev_servers(&request.url, request.header("sec-websocket-protocol")) {
        return (Nature::Reads, Vec::new());
    }
    if request.body == super::UNREAD {
        return (Nature::Unread, Vec::new());
    }
    match message::purpose(&request.body) {
        Purpose::Upkeep | Purpose::Read => (Nature::Reads, Vec::new()),
        Purpose::Greeting(name) => (Nature::Greets, vec![name]),
        Purpose::Call(name) => (Nature::Unknown, vec![name]),
        Purpose::Mutation => (Nature::Mutates, Vec::new()),
    }
}

/// Whether a path part is a number or a key, and no version such as `v2`.
fn is_id(part: &str) -> bool {
    let digits = part.chars().filter(char::is_ascii_digit).count();
    digits > 1 || (digits == 1 && part.len() == 1)
}

/// Whether a request is an action by the built-in words alone.
pub(super) fn is_action_anywhere(request: &Outgoing) -> bool {
    graphql::operation(request) == Operation::Mutation || word(request, &SafeMode::default()).is_some()
}

fn word<'a>(request: &Outgoing, words: &'a SafeMode) -> Option<&'a str> {
    let path = request.url.path();
    let is_asset = match request.kind {
        _ if request.writes() => false,
        ResourceKind::Script | ResourceKind::Style | ResourceKind::Font | ResourceKind::Media => true,
        // A script that is fetched ahead. One that a script fetches may be Rails's answer to an action.
        ResourceKind::Other if path.ends_with(".js") || path.ends_with(".mjs") => true,
        _ => ASSET_ENDINGS.iter().any(|ending| path.ends_with(ending)),
    };
    // A preflight asks nothing of the application, and the request after it is judged.
    if is_asset || request.method == "OPTIONS" { None } else { words.word_in(&request.url) }
}
