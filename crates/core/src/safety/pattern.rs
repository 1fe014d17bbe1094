//! A request that the user says only reads.

use std::str::FromStr;

use url::{Position, Url};

use crate::site;
use crate::text::{Setting, percent_decoded};

const METHODS: [&str; 9] = ["*", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "QUERY", "MESSAGE"];

/// A method and an address, such as `POST /api/search` or `POST api.example.com/*/list`. `*` stands for anything.
///
/// Where many operations share an address, one is named after a `#`, as in `POST /graphql#5e1f`.
#[derive(Debug, Clone)]
pub struct RequestPattern {
    method: String,
    /// With its port, if it has one. Empty for any host of the target's site.
    host: String,
    /// With a query only if that has to match too.
    path: String,
    operation: Option<String>,
}

impl FromStr for RequestPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || {
            let (setting, text) = (Setting("allow-request"), text.escape_debug());
            format!("{setting} takes a method and a path, such as 'POST /api/search', not '{text}'")
        };
        let [method, address] = text.split_whitespace().collect::<Vec<_>>()[..] else { return Err(wrong()) };
        let method = method.to_uppercase();
        let (address, operation) = match address.split_once('#') {
            Some((_, "")) => return Err(wrong()),
            Some((address, operation)) => (address, Some(operation.into())),
            None => (address, None),
        };
        let schemes = ["https://", "http://", "wss://", "ws://"];
        let address = schemes.iter().find_map(|scheme| address.strip_prefix(scheme)).unwrap_or(address);
        let address = if address == "*" { "/*" } else { address };
        let (host, path) = address.split_at(address.find('/').ok_or_else(wrong)?);
        if !METHODS.contains(&method.as_str()) {
            return Err(wrong());
        }
        Ok(Self { method, host: host.to_lowercase(), path: percent_decoded(path), operation })
    }
}

impl RequestPattern {
    /// Whether it covers this request. A pattern with no host is for the origin of `target`.
    pub fn matches(&self, method: &str, url: &Url, target: &Url) -> bool {
        let end = if self.path.contains('?') { Position::AfterQuery } else { Position::AfterPath };
        let is_at_host = match self.host.as_str() {
            "" => site::same_site(url, target),
            host => fits(host, &url[Position::BeforeHost..Position::AfterPort]),
        };
        is_at_host && fits(&self.method, method) && fits(&self.path, &percent_decoded(&url[Position::BeforePath..end]))
    }

    /// Whether it names no operation, or the one that is written as `#name`.
    pub fn allows_operation(&self, written: &str) -> bool {
        self.operation.as_deref().is_none_or(|own| written.strip_prefix('#') == Some(own))
    }

    /// Whether it names the operation of a request that it matches. An address alone names none.
    pub fn names(&self, operation: Option<&str>, url: &Url) -> bool {
        match (&self.operation, operation) {
            (Some(own), Some(operation)) => fits(own, operation),
            (None, Some(operation)) => {
                self.path.contains('?') && url.query().is_some_and(|query| query.contains(operation))
            }
            (own, None) => own.is_none(),
        }
    }

    /// Whether the pattern itself spells out this word, and does not just cover it with a `*`.
    pub fn spells(&self, word: &str) -> bool {
        let letters = |text: &str| crate::text::words(text).concat();
        let written = format!("{} {}", self.path, self.operation.as_deref().unwrap_or_default());
        !written.contains('*') || word.split('…').all(|part| letters(&written).contains(&letters(part)))
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_paths_on_the_targets_site() {
        let target: Url = "https://example.com/".parse().unwrap();
        for (pattern, address, expected) in [
            ("POST /api/list", "/api/list?page=2", true),
            ("post /api/list", "https://api.example.com/api/list", true),
            ("POST /api/list", "/api/list/archive", false),
            ("POST /api/list", "https://example.org/api/list", false),
            ("PUT /api/list", "/api/list", false),
            ("* /api/*/list", "/api/v2/plots/list", true),
            ("POST /api/*/list", "/api/list", false),
            ("POST /rpc?op=get*", "/rpc?op=getPlots", true),
            ("POST /rpc?op=get*", "/rpc?op=setPlots", false),
            ("POST https://*.example.org/*/query", "https://eu.example.org/1/query", true),
            ("POST localhost:8000/find", "http://localhost:8001/find", false),
        ] {
            let parsed: RequestPattern = pattern.parse().unwrap();
            assert_eq!(
                parsed.matches("POST", &target.join(address).unwrap(), &target),
                expected,
                "{pattern} {address}"
            );
        }
    }

    #[test]
    fn anything_but_a_method_and_a_path_is_refused() {
        for text in ["", "/api/list", "POST", "POST list", "SEND /api/list", "POST /a /b", "POST /graphql#"] {
            assert!(text.parse::<RequestPattern>().is_err(), "{text}");
        }
    }
}
