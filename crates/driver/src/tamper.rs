//! Tells which requests a tamper is meant for, and makes the answers that it gives.

use serde_json::Value;
use sitegauge_core::evidence::{Exchange, Passage, ResourceKind};
use sitegauge_core::tamper::{Requests, Tamper, Treatment};
use url::Url;

use crate::guard::{Fate, Reading, Sender};

/// How deep in an answer its lists are looked for.
const DEEPEST_LIST: usize = 4;

/// The request as a read or a write of data, if it is one. `typed` is what a form has been given.
pub(crate) fn exchange(reading: &Reading<'_>, typed: &[String], passage: Passage) -> Option<Exchange> {
    let request = reading.request;
    let writes = (reading.writes() && !reading.only_reads) || reading.carries(typed);
    let is_data = request.kind == ResourceKind::Fetch && request.method != "OPTIONS";
    let is_sent_form = writes && (request.kind == ResourceKind::Document || request.is_message());
    if reading.tracks || request.from == Sender::Popup || reading.renews_session() || !(is_data || is_sent_form) {
        return None;
    }
    let name = format!("{} {}{}", request.method, request.url.path(), reading.operation());
    let kind = name.split('/').map(|part| if is_id(part) { "*" } else { part }).collect::<Vec<_>>().join("/");
    let key = reading.idempotency_key();
    Some(Exchange { kind, name, url: request.url.clone(), digest: request.digest(), writes, key, passage })
}

fn is_id(part: &str) -> bool {
    !part.is_empty() && !part.contains(' ') && part.chars().filter(char::is_ascii_digit).count() * 3 > part.len()
}

/// What the first tamper that is meant for a script's request does to it.
pub(crate) fn treatment(
    tampers: &[Tamper],
    reading: &Reading<'_>,
    exchange: &Exchange,
    page: &Url,
) -> Option<Treatment> {
    let request = reading.request;
    let is_meant = |tamper: &&Tamper| match &tamper.requests {
        Requests::Kind(kind) => *kind == exchange.kind,
        Requests::Exactly(digest) => *digest == exchange.digest,
        Requests::Writes => exchange.writes,
        Requests::Named(pattern) => {
            pattern.matches(&request.method, &request.url, page) && pattern.allows_operation(&reading.operation())
        }
    };
    tampers.iter().find(is_meant).map(|tamper| tamper.treatment).filter(|_| request.kind == ResourceKind::Fetch)
}

/// The fate of a request that the guard has given this one. What it holds or refuses is still not sent.
pub(crate) fn tampered(fate: &Fate, treatment: Option<Treatment>) -> Fate {
    match (fate, treatment) {
        (Fate::Send | Fate::Hold, Some(Treatment::Status(status))) => Fate::Answer(status),
        (Fate::Send | Fate::Hold, Some(Treatment::Dropped)) => Fate::Drop,
        (Fate::Send, Some(Treatment::Emptied)) => Fate::Empty,
        _ => fate.clone(),
    }
}

/// A JSON answer with its lists emptied. Any other answer stays as it is.
pub fn emptied(body: Vec<u8>) -> Vec<u8> {
    fn empty(value: &mut Value, depth: usize) {
        match value {
            Value::Array(items) => items.clear(),
            Value::Object(members) if depth > 0 => members.values_mut().for_each(|member| empty(member, depth - 1)),
            _ => {}
        }
    }
    let Ok(mut answer) = serde_json::from_slice(&body) else { return body };
    empty(&mut answer, DEEPEST_LIST);
    answer.to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_emptied_and_the_rest_stays() {
        let emptied = |body: &str| String::from_utf8(emptied(body.into())).unwrap();
        assert_eq!(emptied(r#"{"data": {"rows": [1], "total": 1}}"#), r#"{"data":{"rows":[],"total":1}}"#);
        assert_eq!(emptied("[1, 2]"), "[]");
        assert_eq!(emptied("<p>[1]"), "<p>[1]");
    }

    #[test]
    fn no_tamper_sends_what_the_guard_keeps_back() {
        let treatments = [Treatment::Status(500), Treatment::Dropped, Treatment::Emptied, Treatment::Stalled];
        for fate in [Fate::Hold, Fate::Swallow, Fate::Stay, Fate::Refuse("offline".into())] {
            assert!(treatments.iter().all(|it| !matches!(tampered(&fate, Some(*it)), Fate::Send | Fate::Empty)));
        }
    }
}
