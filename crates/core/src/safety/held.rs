//! What the guard held back, and how the user can let it through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::Observation;
use crate::text::shorten;

/// How many held requests a line of text names.
const NAMED: usize = 5;
/// A longer path is cut, and then fits no request as a pattern.
const LONGEST_PATH: usize = 500;

/// Requests of one method, path and operation that safe mode did not send.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct HeldRequest {
    /// In capitals, such as `POST`. A WebSocket message has `MESSAGE`.
    pub method: String,
    /// Without the query. On another origin than the target's, it starts with the host.
    pub path: String,
    /// Which of the operations at that path it asks for: a persisted query's hash, a server action's id or the like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// How often it was held.
    pub count: usize,
    /// It may only read, and the page asked for it as it loaded, so the page may lack a part.
    pub may_be_needed: bool,
}

impl HeldRequest {
    /// What leads up to [`HeldRequest::setting`] in a report.
    #[doc(hidden)]
    pub const ADVICE: &str = "Something may be missing for want of these. Add those that only read to sitegauge.toml:";

    /// One request of the page at `page`.
    #[doc(hidden)]
    pub fn new(method: &str, url: &Url, page: &Url) -> Self {
        let from = if url.origin() == page.origin() { Position::BeforePath } else { Position::BeforeHost };
        // Advice puts the path between a shell's quotes.
        let path = shorten(&url[from..Position::AfterPath], LONGEST_PATH).replace('\'', "%27");
        Self { method: method.into(), path, operation: None, count: 1, may_be_needed: false }
    }

    /// The request as the `allow-request` setting takes it, such as `POST /api/list` or `POST /graphql#5e1f`.
    pub fn pattern(&self) -> String {
        format!("{} {}", self.method, self.address())
    }

    /// The path, with the operation after a `#`.
    #[doc(hidden)]
    pub fn address(&self) -> String {
        self.operation.iter().fold(self.path.clone(), |path, operation| format!("{path}#{operation}"))
    }

    /// The line of `sitegauge.toml` that lets these requests through.
    #[doc(hidden)]
    pub fn setting<'a>(requests: impl IntoIterator<Item = &'a Self>) -> String {
        // A JSON string is also a TOML string.
        let quoted = requests.into_iter().map(|request| serde_json::Value::from(request.pattern()).to_string());
        format!("allow-request = [{}]", quoted.collect::<Vec<_>>().join(", "))
    }

    /// What a report says about `held`: what it was, and the line that lets through those that were missed.
    #[doc(hidden)]
    pub fn notes(held: &[Self], is_missed: impl Fn(&Self) -> bool) -> Option<(String, Option<String>)> {
        let named = held.iter().take(NAMED).map(|request| format!("{} ×{}", request.pattern(), request.count));
        let more = (held.len() > NAMED).then(|| format!("and {} more", held.len() - NAMED));
        let list = named.chain(more).reduce(|list, next| format!("{list}, {next}"))?;
        let missed: Vec<_> = held.iter().filter(|request| is_missed(request)).collect();
        Some((list, (!missed.is_empty()).then(|| Self::setting(missed))))
    }

    /// [`HeldRequest::notes`] as lines of plain text, for a job with no finding to say what was missed.
    #[doc(hidden)]
    pub fn lines(held: &[Self]) -> Vec<String> {
        let Some((list, setting)) = Self::notes(held, |request| request.may_be_needed) else { return Vec::new() };
        let advice = setting.map(|setting| format!("{} {setting}", Self::ADVICE));
        std::iter::once(format!("Safe mode held {list}")).chain(advice).collect()
    }

    /// Adds this to a list that is in order of path, method and operation, and holds each once.
    #[doc(hidden)]
    pub fn add_to(self, list: &mut Vec<Self>) {
        let key = (&self.path, &self.method, &self.operation);
        match list.binary_search_by_key(&key, |known| (&known.path, &known.method, &known.operation)) {
            Ok(place) => {
                list[place].count += self.count;
                list[place].may_be_needed |= self.may_be_needed;
            }
            Err(place) => list.insert(place, self),
        }
    }
}

/// One request that the guard held.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hold {
    /// What was asked for.
    pub request: HeldRequest,
    /// Its whole address.
    pub url: Option<Url>,
    /// Nothing marks it as a write, so a user who knows that it reads can let it through.
    pub is_allowable: bool,
    /// The page had had input by then.
    pub follows_input: bool,
    /// The same for requests that differ in their values alone.
    #[serde(skip)]
    pub shape: String,
}

impl Observation {
    /// A `skip` for what needed a held request. The pattern that is advised for it is measured as `allow_request`.
    #[doc(hidden)]
    pub fn for_want_of(request: &str, advice: Option<&str>) -> Self {
        let skip = Self::skip(Hold::reason(request, advice));
        advice.into_iter().fold(skip, |skip, pattern| skip.measured("allow_request", pattern))
    }
}

impl Hold {
    /// The pattern that lets it through, if the page asked for it with no input.
    pub fn advice(&self) -> Option<String> {
        (self.is_allowable && !self.follows_input).then(|| self.request.pattern())
    }

    /// The finding on what cannot be judged without it.
    pub fn skip(&self) -> Observation {
        Observation::for_want_of(&self.request.pattern(), self.advice().as_deref())
    }

    /// Names a held request as the reason for a `skip`, with the pattern that is advised for it.
    pub fn reason(request: &str, advice: Option<&str>) -> String {
        let advice = advice.map(|pattern| format!("; if that only reads, add --allow-request '{pattern}'"));
        format!("it needs {request}, which safe mode held{}", advice.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_request_is_named_with_the_line_that_lets_it_through() {
        let page: Url = "https://example.com/app".parse().unwrap();
        let held = |address: &str| HeldRequest::new("POST", &page.join(address).unwrap(), &page);
        let query = HeldRequest { operation: Some("5e1f".into()), ..held("/graphql") };
        assert_eq!(
            HeldRequest::setting([&held("/api/list?key=secret"), &query, &held("/it's")]),
            r#"allow-request = ["POST /api/list", "POST /graphql#5e1f", "POST /it%27s"]"#
        );
        assert_eq!(held("https://api.example.com/list").pattern(), "POST api.example.com/list");
    }
}
