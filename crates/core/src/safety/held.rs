//! What the guard held back, and how the user can let it through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::site;

/// How many held requests a line of text names.
const NAMED: usize = 5;

/// Requests of one method and path that safe mode did not send.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct HeldRequest {
    /// In capitals, such as `POST`.
    pub method: String,
    /// Without the query. On another origin than the target's, it starts with the host.
    pub path: String,
    /// How often it was held.
    pub count: usize,
    /// It may only read, and the page asked for it before any input, so the page may lack a part.
    pub may_be_needed: bool,
}

impl HeldRequest {
    /// What leads up to [`HeldRequest::setting`] in a report.
    #[doc(hidden)]
    pub const ADVICE: &str = "Something may be missing for want of these. Add those that only read to sitegauge.toml:";

    /// One request of the page at `page`.
    #[doc(hidden)]
    pub fn new(method: &str, url: &Url, page: &Url) -> Self {
        // A shortened name still has to match as a pattern.
        let path = site::name_of(url, page).replace('…', "*");
        Self { method: method.into(), path, count: 1, may_be_needed: false }
    }

    /// The request as the `allow-request` setting takes it, such as `POST /api/list`.
    pub fn pattern(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// Names the request and the way to let it through, as the reason for a `skip`.
    #[doc(hidden)]
    pub fn explain(&self) -> String {
        format!("safe mode held {}; if that only reads, set {}", self.pattern(), Self::setting([self]))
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
        let missed: Vec<_> = held.iter().filter(|request| request.may_be_needed || is_missed(request)).collect();
        Some((list, (!missed.is_empty()).then(|| Self::setting(missed))))
    }

    /// [`HeldRequest::notes`] as lines of plain text.
    #[doc(hidden)]
    pub fn lines(held: &[Self]) -> Vec<String> {
        let Some((list, setting)) = Self::notes(held, |_| false) else { return Vec::new() };
        let advice = setting.map(|setting| format!("{} {setting}", Self::ADVICE));
        std::iter::once(format!("Safe mode held {list}")).chain(advice).collect()
    }

    /// Adds this to a list that is in order of path and method, and holds each pair once.
    #[doc(hidden)]
    pub fn add_to(self, list: &mut Vec<Self>) {
        match list.binary_search_by_key(&(&self.path, &self.method), |known| (&known.path, &known.method)) {
            Ok(place) => {
                list[place].count += self.count;
                list[place].may_be_needed |= self.may_be_needed;
            }
            Err(place) => list.insert(place, self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_request_is_named_with_the_line_that_lets_it_through() {
        let page: Url = "https://example.com/app".parse().unwrap();
        let held = |address: &str| HeldRequest::new("POST", &page.join(address).unwrap(), &page);
        assert_eq!(
            held("/api/list?key=secret").explain(),
            r#"safe mode held POST /api/list; if that only reads, set allow-request = ["POST /api/list"]"#
        );
        assert_eq!(held("https://api.example.com/list").pattern(), "POST api.example.com/list");
    }
}
