//! Tells a GraphQL query, which only reads, from everything else.

use apollo_parser::Parser;
use apollo_parser::cst::Definition;
use serde::Deserialize;
use serde::de::IgnoredAny;
use sitegauge_core::text::percent_decoded;
use url::form_urlencoded;

use super::Outgoing;

/// Deeper than any real query, and shallow enough for the stack.
const MOST_NESTING: usize = 100;
/// The largest queries of real applications have some thousands.
const MOST_TOKENS: usize = 200_000;

/// What a request is to a GraphQL server. A batch is the last of these that any part of it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Query,
    /// Not GraphQL, a bare hash, a subscription, or text that does not parse.
    Unknown,
    Mutation,
}

/// One operation as it is sent. A body with a further or a repeated field may mean anything, and does not parse.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Envelope {
    query: Option<String>,
    operation_name: Option<String>,
    #[serde(rename = "variables")]
    _variables: Option<IgnoredAny>,
    #[serde(rename = "extensions")]
    _extensions: Option<IgnoredAny>,
}

/// Servers differ in whether the address or the body wins, so every reading of the two has to be a query.
pub fn operation(request: &Outgoing) -> Operation {
    let in_address = |key: &'static str| request.url.query_pairs().filter(move |pair| pair.0 == key).map(|pair| pair.1);
    let judge = |document: &str, name: Option<&str>| {
        let others = in_address("operationName").filter(|other| name.is_some_and(|name| name != other));
        others.map(|other| chosen(document, Some(&other))).fold(chosen(document, name), Ord::max)
    };
    let name_in_address = in_address("operationName").next();
    let mut readings: Vec<_> = in_address("query").map(|text| judge(&text, name_in_address.as_deref())).collect();
    if request.method != "GET" && request.method != "HEAD" {
        let Some(envelopes) = envelopes(request) else {
            return readings.into_iter().fold(by_its_looks(&plain_body(request)), Ord::max);
        };
        for Envelope { query, operation_name, .. } in envelopes {
            readings.extend(in_address("query").map(|text| judge(&text, operation_name.as_deref())));
            readings.push(query.map_or(Operation::Unknown, |text| judge(&text, operation_name.as_deref())));
        }
    }
    readings.into_iter().max().unwrap_or(Operation::Unknown)
}

/// The text of its operations, which tells one mutation from another.
pub fn documents(request: &Outgoing) -> String {
    let in_address = request.url.query_pairs().filter(|pair| pair.0 == "query").map(|pair| pair.1.into_owned());
    let in_body = envelopes(request).map(|all| all.into_iter().filter_map(|envelope| envelope.query).collect());
    in_address.chain([in_body.unwrap_or_else(|| plain_body(request))]).collect()
}

fn envelopes(request: &Outgoing) -> Option<Vec<Envelope>> {
    let body = std::str::from_utf8(&request.body).ok()?;
    let content_type = request.header("content-type").unwrap_or_default().to_lowercase();
    match content_type.split(';').next().unwrap_or_default().trim() {
        "application/graphql" => Some(vec![Envelope { query: Some(body.into()), ..Envelope::default() }]),
        "application/x-www-form-urlencoded" => {
            let fields = form_urlencoded::parse(body.as_bytes());
            let fields = serde::de::value::MapDeserializer::<_, serde_json::Error>::new(
                fields.map(|(name, value)| (name.into_owned(), serde_json::Value::from(value))),
            );
            Envelope::deserialize(fields).ok().map(|envelope| vec![envelope])
        }
        _ if body.trim_start().starts_with('[') => serde_json::from_str(body).ok(),
        _ => serde_json::from_str(body).ok().map(|envelope| vec![envelope]),
    }
}

/// The operation that `name` picks. Without a name, or with a wrong one, a server might run any.
fn chosen(document: &str, name: Option<&str>) -> Operation {
    let tree = Parser::new(document).recursion_limit(MOST_NESTING).token_limit(MOST_TOKENS).parse();
    if tree.errors().len() > 0 {
        return by_its_looks(document);
    }
    let (mut all, mut named) = (None, None);
    for definition in tree.document().definitions() {
        let operation = match definition {
            Definition::OperationDefinition(operation) => operation,
            Definition::FragmentDefinition(_) => continue,
            _ => return by_its_looks(document),
        };
        let kind = match operation.operation_type() {
            Some(keyword) if keyword.mutation_token().is_some() => Operation::Mutation,
            Some(keyword) if keyword.query_token().is_none() => Operation::Unknown,
            _ => Operation::Query,
        };
        all = all.max(Some(kind));
        if operation.name().is_some_and(|own| Some(own.text().as_str()) == name) {
            named = named.max(Some(kind));
        }
    }
    named.or(all).unwrap_or(Operation::Unknown)
}

/// What does not parse here may parse on the server, as an upload or newer syntax does.
fn by_its_looks(text: &str) -> Operation {
    let opens = |(at, _): (usize, &str)| text[at..].contains('{');
    if text.match_indices("mutation").any(opens) { Operation::Mutation } else { Operation::Unknown }
}

fn plain_body(request: &Outgoing) -> String {
    let unescaped = serde_json::from_slice::<serde_json::Value>(&request.body).map(|json| json.to_string());
    // Both, since parsing keeps only the last of a repeated field.
    unescaped.unwrap_or_default() + &percent_decoded(&String::from_utf8_lossy(&request.body))
}
