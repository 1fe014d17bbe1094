//! What a request says about itself, whatever its page is doing.

use serde_json::Value;
use sitegauge_core::engine::PageRequest;
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{site, tracking, words};
use url::{Position, form_urlencoded};

use super::Outgoing;
use super::graphql::{self, Operation};

/// Files that are the same whoever asks.
const ASSET_ENDINGS: [&str; 11] =
    [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".css", ".woff2", ".wasm"];
/// Headers by which a POST stands in for another method.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// A request, and what can be told from it.
pub(crate) struct Reading<'a> {
    pub request: &'a Outgoing,
    operation: Operation,
    /// The word by which its address reads as an action.
    pub word: Option<&'a str>,
    /// It is a GraphQL query, or the user says that it reads.
    pub only_reads: bool,
    /// It only reports what a visitor does.
    pub tracks: bool,
    is_own: bool,
}

impl<'a> Reading<'a> {
    pub fn of(request: &'a Outgoing, page: &'a PageRequest) -> Self {
        let Outgoing { method, url, kind, body, .. } = request;
        let operation = graphql::operation(request);
        let word = word(request, &page.safety.words);
        let only_reads = match operation {
            // Nobody's word makes a mutation a read.
            Operation::Mutation => false,
            Operation::Query if word.is_none() && matches!(method.as_str(), "GET" | "POST") => true,
            _ => page.safety.is_allowed(method, url, &page.url, word),
        };
        let tracks = tracking::is_tracking(url, method, *kind, body);
        Self { request, operation, word, only_reads, tracks, is_own: site::same_site(url, &page.url) }
    }

    pub fn writes(&self) -> bool {
        self.request.writes() || self.operation == Operation::Mutation
    }

    /// Whether it is more than a script's POST, by which many pages read.
    pub fn is_plainly_an_action(&self) -> bool {
        let request = self.request;
        let is_overridden = || {
            METHOD_OVERRIDES.iter().any(|name| request.header(name).is_some_and(|method| method != "GET"))
                || self.fields().iter().any(|field| field.0 == "_method")
        };
        let is_scripted_post =
            || request.method == "POST" && request.kind != ResourceKind::Document && !is_overridden();
        self.operation == Operation::Mutation
            || (self.word.is_some() && self.is_own)
            || (request.writes() && !is_scripted_post())
    }

    /// Whether nothing but its method stands against it, so that `allow-request` would be a fair way out.
    pub fn may_read(&self) -> bool {
        self.request.method == "POST" && self.word.is_none() && !self.is_plainly_an_action()
    }

    /// The same for requests that do the same thing, perhaps to other data.
    pub fn kind(&self) -> String {
        let Outgoing { method, url, .. } = self.request;
        let documents =
            if self.operation == Operation::Mutation { graphql::documents(self.request) } else { "".into() };
        format!("{method} {} {:?} {documents}", &url[..Position::AfterPath], self.word)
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
        let fields = self.fields();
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

    /// The names and values in its query and its body.
    fn fields(&self) -> Vec<(String, String)> {
        let request = self.request;
        let mut fields: Vec<_> = request.url.query_pairs().into_owned().collect();
        let boundary = request.header("content-type").and_then(|kind| kind.split_once("boundary="));
        if let Some((_, boundary)) = boundary {
            fields
                .extend(String::from_utf8_lossy(&request.body).split(&format!("--{boundary}")).filter_map(part_field));
        } else if let Ok(json) = serde_json::from_slice(&request.body) {
            add_leaves("", &json, &mut fields);
        } else {
            fields.extend(form_urlencoded::parse(&request.body).into_owned());
        }
        fields
    }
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

/// One part of `multipart/form-data`, as browsers write it.
fn part_field(part: &str) -> Option<(String, String)> {
    let (head, value) = part.split_once("\r\n\r\n")?;
    Some((head.split_once(" name=\"")?.1.split('"').next()?.into(), value.trim_end().into()))
}

/// serde_json limits how deep this goes.
fn add_leaves(key: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, member)| add_leaves(key, member, fields)),
        Value::Array(items) => items.iter().for_each(|item| add_leaves(key, item, fields)),
        Value::String(text) => fields.push((key.into(), text.clone())),
        other => fields.push((key.into(), other.to_string())),
    }
}
