//! What the guard held back, and how the user can let it through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::site;

/// Requests of one method and path that safe mode did not send.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct HeldRequest {
    pub method: String,
    /// Without the query. On another origin than the target's, it starts with the host.
    pub path: String,
    pub count: usize,
}

impl HeldRequest {
    /// One request of the page at `page`.
    #[doc(hidden)]
    pub fn new(method: &str, url: &Url, page: &Url) -> Self {
        // A shortened name still has to match as a pattern.
        Self { method: method.into(), path: site::name_of(url, page).replace('…', "*"), count: 1 }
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

    /// Adds this to a list that is in order of path and method, and holds each pair once.
    #[doc(hidden)]
    pub fn add_to(self, list: &mut Vec<Self>) {
        match list.binary_search_by_key(&(&self.path, &self.method), |known| (&known.path, &known.method)) {
            Ok(place) => list[place].count += self.count,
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
