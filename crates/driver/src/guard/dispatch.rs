//! Names the operation that a request asks for, where reads and writes share one method and address.

use serde_json::{Map, Value};
use sitegauge_core::report::stable_hash;

use super::{Outgoing, fields};

/// Next.js, React's Vite plugin, React Router, SolidStart, Qwik, Apollo, SOAP and AWS.
const HEADERS: [&str; 8] = [
    "next-action",
    "x-rsc-action",
    "rsc-action-id",
    "x-server-id",
    "x-qrl",
    "x-apollo-operation-id",
    "soapaction",
    "x-amz-target",
];
/// Where GraphQL clients put a persisted operation's id.
const PERSISTED_IDS: [&str; 6] = [
    "/extensions/persistedQuery/sha256Hash",
    "/extensions/operationId",
    "/documentId",
    "/doc_id",
    "/queryId",
    "/operationId",
];
/// Fields that choose a handler: WordPress, Remix, Qwik, Web Forms and Dash.
const HANDLER_FIELDS: [&str; 6] = ["action", "_action", "intent", "qfunc", "__EVENTTARGET", "output"];
/// The longest name that is shown as it is. A SHA-256 with a prefix fits.
const LONGEST_NAME: usize = 100;

/// One for each operation of a batch, and none where the address says it all.
pub fn operations(request: &Outgoing) -> Vec<String> {
    if let Some(id) = HEADERS.iter().find_map(|name| request.header(name)) {
        return vec![plain_name(id.trim_matches('"'))];
    }
    let is_graphql = request.url.path().to_lowercase().contains("graphql");
    let in_address = request.url.query_pairs().into_owned().collect();
    let in_body = match serde_json::from_slice(&request.body) {
        Ok(Value::Array(batch)) => batch,
        Ok(one) => vec![one],
        Err(_) => vec![record(fields::of_form(request))],
    };
    let in_body = in_body.iter().filter_map(|record| named_in(record).or_else(|| persisted_in(record, is_graphql)));
    let mut names: Vec<_> =
        named_in(&record(in_address)).into_iter().chain(in_body).map(|it| plain_name(&it)).collect();
    names.sort();
    names.dedup();
    names
}

/// Fields as one object. Those that hold JSON, as `extensions` does, are read.
fn record(fields: Vec<fields::Field>) -> Value {
    let read = |text: String| serde_json::from_str(&text).map_or(Value::String(text), Value::Object);
    fields.into_iter().map(|(name, value)| (name, read(value))).collect()
}

fn named_in(record: &Value) -> Option<String> {
    let members = record.as_object()?;
    let is_call = members.contains_key("jsonrpc") || members.contains_key("params");
    // SvelteKit writes `?/save`, and a server action's form without scripts has a field for its id.
    let in_a_key = || members.keys().find(|key| key.starts_with('/') || key.starts_with("$ACTION_ID_")).cloned();
    (PERSISTED_IDS.iter().find_map(|place| text(record.pointer(place)?)))
        .or_else(|| HANDLER_FIELDS.iter().find_map(|name| text(&record[name])))
        .or_else(|| text(&record["method"]).filter(|_| is_call))
        .or_else(in_a_key)
        .or_else(|| text(&record["$ACTION_1:0"]["id"]))
        .or_else(|| livewire_calls(record))
}

/// GraphQL that stands for its document by some id or name.
pub fn persisted_in(record: &Value, is_graphql: bool) -> Option<String> {
    let mut rest: Map<_, _> = record.as_object()?.clone();
    let has_variables = rest.remove("variables").is_some();
    if rest.is_empty() || !(is_graphql || has_variables || rest.contains_key("operationName")) {
        return None;
    }
    let id = PERSISTED_IDS.iter().chain(&["/id"]).find_map(|place| text(record.pointer(place)?));
    let by_content = || match &rest.get("operationName") {
        Some(Value::String(name)) if rest.len() == 1 => name.clone(),
        _ => digest(Value::Object(rest.clone()).to_string().as_bytes()),
    };
    Some(id.unwrap_or_else(by_content))
}

/// The methods that Livewire calls and the properties that it sets.
fn livewire_calls(record: &Value) -> Option<String> {
    let components = record["components"].as_array().filter(|all| all.iter().any(|it| it["snapshot"].is_string()))?;
    let mut names = Vec::new();
    for component in components {
        for call in component["calls"].as_array().into_iter().flatten() {
            // Livewire's own methods, such as `$set` and `__dispatch`, take what they act on first.
            let is_own = call["method"].as_str().is_some_and(|method| method.starts_with(['$', '_']));
            names.extend(text(&call["method"]));
            names.extend(text(&call["params"][0]).filter(|_| is_own));
        }
        names.extend(component["updates"].as_object().into_iter().flat_map(Map::keys).cloned());
    }
    Some(format!("livewire:{}", names.join(":")))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The name if it can stand in a pattern and between a shell's quotes, and otherwise its digest.
pub fn plain_name(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-.:/$".contains(letter);
    let fits = (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_plain);
    if fits { name.into() } else { digest(name.as_bytes()) }
}

/// A name for what has none. Users keep these in their settings, so it must never change.
pub fn digest(content: &[u8]) -> String {
    format!("{:016x}", stable_hash(&[&content.escape_ascii().to_string()]))
}
