//! Tells a GraphQL query, which only reads, from everything else.

use apollo_parser::Parser;
use apollo_parser::cst::Definition;
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::form_urlencoded;

use super::{Outgoing, fields};

/// Deeper than any real query, and shallow enough for the stack.
const MOST_NESTING: usize = 100;
/// The largest queries of real applications have some thousands.
const MOST_TOKENS: usize = 200_000;

/// Fields in which a document is sent.
const DOCUMENT_FIELDS: [&str; 3] = ["query", "mutation", "document"];

/// What a request is to a GraphQL server. A batch is the last of these that any part of it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Query,
    Subscription,
    /// Not GraphQL, a bare hash, or text that does not parse.
    Unknown,
    Mutation,
}

/// One operation as it is sent. A body with a further or a repeated field may mean anything, and does not parse.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Envelope {
    query: Option<String>,
    operation_name: Option<String>,
    /// Relay's clients repeat the operation's name here. Any other id may stand for a persisted operation.
    id: Option<String>,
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
            return readings.into_iter().fold(in_odd_body(request), Ord::max);
        };
        for Envelope { query, operation_name, id, .. } in envelopes {
            readings.extend(in_address("query").map(|text| judge(&text, operation_name.as_deref())));
            readings.push(query.as_ref().map_or(Operation::Unknown, |text| judge(text, operation_name.as_deref())));
            let is_own_name = |id: &String| query.as_ref().is_some_and(|text| defines(text, id));
            readings.extend(id.filter(|id| !is_own_name(id)).map(|_| Operation::Unknown));
        }
    }
    readings.into_iter().max().unwrap_or(Operation::Unknown)
}

/// The text of its operations, which tells one mutation from another.
pub fn documents(request: &Outgoing) -> String {
    let named = fields::all(request).into_iter().filter(|field| DOCUMENT_FIELDS.contains(&field.0.as_str()));
    let whole_body = || String::from_utf8_lossy(&request.body).into_owned();
    named.map(|field| field.1).reduce(|all, next| all + &next).unwrap_or_else(whole_body)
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
pub fn chosen(document: &str, name: Option<&str>) -> Operation {
    let Some(operations) = parse(document) else { return by_its_looks(document) };
    let named = operations.iter().filter(|(own, _)| name.is_some() && own.as_deref() == name).map(|it| it.1).max();
    named.or(operations.iter().map(|it| it.1).max()).unwrap_or(Operation::Unknown)
}

fn defines(document: &str, name: &str) -> bool {
    parse(document).is_some_and(|operations| operations.iter().any(|(own, _)| own.as_deref() == Some(name)))
}

/// The name and kind of each operation, if the text is a document that a client could send.
fn parse(document: &str) -> Option<Vec<(Option<String>, Operation)>> {
    let tree = Parser::new(document).recursion_limit(MOST_NESTING).token_limit(MOST_TOKENS).parse();
    if tree.errors().len() > 0 {
        return None;
    }
    let mut operations = Vec::new();
    for definition in tree.document().definitions() {
        let operation = match definition {
            Definition::OperationDefinition(operation) => operation,
            Definition::FragmentDefinition(_) => continue,
            _ => return None,
        };
        let kind = match operation.operation_type() {
            Some(keyword) if keyword.mutation_token().is_some() => Operation::Mutation,
            Some(keyword) if keyword.query_token().is_none() => Operation::Subscription,
            _ => Operation::Query,
        };
        operations.push((operation.name().map(|name| name.text().to_string()), kind));
    }
    Some(operations)
}

/// What does not parse here may parse on the server, as an upload or newer syntax does.
fn by_its_looks(text: &str) -> Operation {
    let opens = |(at, _): (usize, &str)| text[at..].contains('{');
    if text.match_indices("mutation").any(opens) { Operation::Mutation } else { Operation::Unknown }
}

/// Looks for a mutation in a body that is no plain envelope, wherever a document can be.
fn in_odd_body(request: &Outgoing) -> Operation {
    let is_form = request.header("content-type").is_some_and(|kind| kind.contains("form"));
    match fields::json_leaves(&request.body) {
        Some(leaves) => in_fields(&leaves),
        None if is_form => in_fields(&fields::of_form(request)),
        None => in_fields(&fields::of_form(request)).max(by_its_looks(&String::from_utf8_lossy(&request.body))),
    }
}

/// A mutation, if one of these fields holds one.
pub fn in_fields(all: &[fields::Field]) -> Operation {
    let judge = |(name, value): &fields::Field| match by_its_looks(value) {
        Operation::Mutation if DOCUMENT_FIELDS.contains(&name.as_str()) => Operation::Mutation,
        // An upload sends its envelope as JSON in a field.
        _ if value.starts_with(['{', '['])
            && let Some(inner) = fields::json_leaves(value.as_bytes()) =>
        {
            in_fields(&inner)
        }
        Operation::Mutation if parse(value).is_some() => chosen(value, None),
        _ => Operation::Unknown,
    };
    all.iter().map(judge).fold(Operation::Unknown, Ord::max)
}
