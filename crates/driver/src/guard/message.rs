//! What a WebSocket message is for, in the protocols that applications use.

use serde_json::Value;
use url::Url;

use super::dispatch::{self, digest, plain_name};
use super::fields;
use super::graphql::{self, Operation};

/// What a message is for. Several in one are the last of these that any of them is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// A heartbeat, a receipt or a farewell. The page does not wait for an answer.
    Upkeep,
    /// A known protocol's handshake or join, or a query.
    Read,
    /// It reads like a handshake or a join, but a Join button could send the same.
    Greeting(String),
    /// It may read or write. It is named by its handler or, where that cannot be told, by its whole content.
    Call(String),
    Mutation,
}

/// Whole messages: plain heartbeats, and Engine.IO's close, ping, pong, upgrade, no-op and Socket.IO's disconnect.
const HEARTBEATS: [&str; 15] =
    ["", "{}", "ping", "pong", "heartbeat", "keepalive", "ka", "1", "2", "3", "2probe", "3probe", "5", "6", "41"];
/// MQTT's ping, and SignalR's in MessagePack.
const BINARY_HEARTBEATS: [&[u8]; 2] = [&[0xc0, 0], &[2, 0x91, 6]];
/// Blazor's receipt for a drawn batch. Without it, the server stops drawing.
const BLAZOR_RECEIPT: &[u8] = b"\xb1OnRenderCompleted";
/// Fields that say what kind a message is.
const KIND_FIELDS: [&str; 7] = ["type", "event", "msg", "command", "action", "op", "method"];
/// graphql-ws, its forerunner and Pusher.
const OWN_HANDSHAKES: [&str; 2] = ["connection_init", "pusher:subscribe"];
const OWN_UPKEEP: [&str; 4] = ["connection_terminate", "pusher:ping", "pusher:pong", "pusher:unsubscribe"];
const GREETINGS: [&str; 8] = ["hello", "handshake", "init", "connect", "auth", "authenticate", "join", "subscribe"];
/// Names under which an application sends everything, so that they tell no handler from another.
const CATCH_ALLS: [&str; 12] =
    ["message", "event", "action", "dispatch", "call", "request", "command", "rpc", "data", "emit", "send", "click"];
/// Path endings of the sockets by which Next.js, Browsersync, LiveReload and Phoenix reload a page in development.
const DEV_PATHS: [&str; 5] =
    ["/_next/webpack-hmr", "/_next/hmr", "/browser-sync/socket.io/", "/livereload", "/live_reload/socket/websocket"];

/// Whether a socket is a dev server's own, and so no part of the application.
pub fn is_a_dev_servers(url: &Url, protocols: Option<&str>) -> bool {
    DEV_PATHS.iter().any(|path| url.path().ends_with(path)) || protocols.is_some_and(|it| it.starts_with("vite-"))
}

pub fn purpose(message: &[u8]) -> Purpose {
    let is_receipt = message.windows(BLAZOR_RECEIPT.len()).take(8).any(|part| part == BLAZOR_RECEIPT);
    if BINARY_HEARTBEATS.contains(&message) || is_receipt {
        return Purpose::Upkeep;
    }
    // SignalR ends each record with this separator, and Engine.IO puts it between packets.
    let records = std::str::from_utf8(message).map(|text| text.split('\u{1e}').map(of_text).collect());
    records.ok().and_then(|records| together(records, message)).unwrap_or_else(|| Purpose::Call(digest(message)))
}

/// One name cannot stand for two calls.
fn together(parts: Vec<Purpose>, whole: &[u8]) -> Option<Purpose> {
    let calls = parts.iter().filter(|part| matches!(part, Purpose::Call(_) | Purpose::Greeting(_))).count();
    parts.into_iter().max().map(|last| match last {
        Purpose::Call(_) | Purpose::Greeting(_) if calls > 1 => Purpose::Call(digest(whole)),
        last => last,
    })
}

fn of_text(text: &str) -> Purpose {
    let known = match serde_json::from_str::<Value>(text) {
        _ if HEARTBEATS.contains(&text.trim().to_lowercase().as_str()) => Some(Purpose::Upkeep),
        _ if carries_mutation(text) => Some(Purpose::Mutation),
        Ok(Value::Array(items)) => of_list(&items, text),
        Ok(object @ Value::Object(_)) => of_object(&object, text),
        _ => of_socket_io(text).or_else(|| of_stomp(text)),
    };
    known.unwrap_or_else(|| Purpose::Call(digest(text.as_bytes())))
}

fn carries_mutation(text: &str) -> bool {
    let json = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    fields::json_leaves(json.as_bytes()).is_some_and(|leaves| graphql::in_fields(&leaves) == Operation::Mutation)
}

fn of_list(items: &[Value], text: &str) -> Option<Purpose> {
    match items {
        [_, _, Value::String(_), Value::String(event), payload @ Value::Object(_)] => of_phoenix(event, payload),
        // SockJS wraps each message as a string.
        [Value::String(_)] => together(items.iter().filter_map(Value::as_str).map(of_text).collect(), text.as_bytes()),
        _ => None,
    }
}

fn of_phoenix(event: &str, payload: &Value) -> Option<Purpose> {
    match event {
        "heartbeat" | "phx_leave" | "access_token" | "cids_will_destroy" | "cids_destroyed" => Some(Purpose::Upkeep),
        "phx_join" | "live_patch" => Some(Purpose::Read),
        "doc" => of_graphql(payload),
        "event" => call(&payload["event"]),
        _ => call(&event.into()),
    }
}

fn of_object(message: &Value, text: &str) -> Option<Purpose> {
    let has = |name: &str| message.get(name).is_some();
    let size = message.as_object().map_or(0, |members| members.len());
    // SignalR numbers its kinds.
    match message["type"].as_u64() {
        Some(6) if size == 1 => return Some(Purpose::Upkeep),
        Some(1 | 4) if has("arguments") => return call(&message["target"]),
        None if has("protocol") && has("version") && size == 2 => return Some(Purpose::Read),
        _ => {}
    }
    let (field, kind) = KIND_FIELDS.iter().find_map(|name| Some((*name, message[name].as_str()?)))?;
    match (field, kind) {
        ("event", event) if has("topic") && has("ref") => of_phoenix(event, &message["payload"]),
        ("type", "subscribe" | "start") if has("id") && has("payload") => of_graphql(&message["payload"]),
        ("type", "complete" | "stop") if has("id") && size == 2 && message["id"].is_string() => Some(Purpose::Upkeep),
        // Meteor.
        ("msg", "connect" | "sub") => Some(Purpose::Read),
        ("msg", "unsub") => Some(Purpose::Upkeep),
        ("msg", "method") => call(&message["method"]),
        // Action Cable.
        ("command", "subscribe") if has("identifier") => Some(Purpose::Read),
        ("command", "unsubscribe") if has("identifier") => Some(Purpose::Upkeep),
        _ if OWN_HANDSHAKES.contains(&kind) => Some(Purpose::Read),
        _ if OWN_UPKEEP.contains(&kind) || is_heartbeat_word(kind) => Some(Purpose::Upkeep),
        _ if GREETINGS.contains(&kind.to_lowercase().as_str()) => Some(Purpose::Greeting(digest(text.as_bytes()))),
        ("method", _) => call(&message["method"]),
        _ => None,
    }
}

fn is_heartbeat_word(kind: &str) -> bool {
    let word = kind.to_lowercase().replace(['-', '_'], "");
    word.starts_with(char::is_alphabetic) && HEARTBEATS.contains(&word.as_str())
}

fn of_graphql(payload: &Value) -> Option<Purpose> {
    let operation = payload["query"].as_str().map(|text| graphql::chosen(text, payload["operationName"].as_str()));
    match operation {
        Some(Operation::Query | Operation::Subscription) => Some(Purpose::Read),
        _ => dispatch::persisted_in(payload, true).map(|id| Purpose::Call(plain_name(&id))),
    }
}

/// `40` joins a namespace, and `42/space,7["name", …]` is an event.
fn of_socket_io(text: &str) -> Option<Purpose> {
    match text.split_at_checked(2)? {
        ("40", rest) if rest.is_empty() || rest.starts_with(['/', '{']) => Some(Purpose::Read),
        ("41", rest) if rest.starts_with('/') => Some(Purpose::Upkeep),
        ("42", rest) => call(&serde_json::from_str::<Value>(&rest[rest.find('[')?..]).ok()?[0]),
        _ => None,
    }
}

fn of_stomp(text: &str) -> Option<Purpose> {
    // A frame ends in a null, and a second frame could follow it.
    let frame = text.trim_end().strip_suffix('\0').filter(|frame| !frame.contains('\0'))?;
    match frame.lines().next()? {
        "CONNECT" | "STOMP" => Some(Purpose::Read),
        "SUBSCRIBE" | "UNSUBSCRIBE" | "DISCONNECT" => Some(Purpose::Upkeep),
        _ => None,
    }
}

fn call(handler: &Value) -> Option<Purpose> {
    let handler = handler.as_str().filter(|name| !CATCH_ALLS.contains(&name.to_lowercase().as_str()))?;
    Some(if is_heartbeat_word(handler) { Purpose::Upkeep } else { Purpose::Call(plain_name(handler)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_protocols_messages_are_told_apart() {
        let named = |name: &str| Purpose::Call(name.into());
        for (message, expected) in [
            ("3", Purpose::Upkeep),
            ("\n", Purpose::Upkeep),
            (r#"{"type": "PING", "at": 17}"#, Purpose::Upkeep),
            ("{\"type\":6}\u{1e}", Purpose::Upkeep),
            (r#"[null, "4", "phoenix", "heartbeat", {}]"#, Purpose::Upkeep),
            (r#"{"id": "1", "type": "complete"}"#, Purpose::Upkeep),
            (r#"40{"token": "a"}"#, Purpose::Read),
            ("{\"protocol\":\"json\",\"version\":1}\u{1e}", Purpose::Read),
            (r#"["4", "4", "lv:plots", "phx_join", {}]"#, Purpose::Read),
            (r#"["{\"msg\": \"sub\", \"name\": \"plots\"}"]"#, Purpose::Read),
            (r#"{"command": "subscribe", "identifier": "{}"}"#, Purpose::Read),
            ("CONNECT\nhost:a\n\n\0", Purpose::Read),
            (r#"{"id": "1", "type": "subscribe", "payload": {"query": "subscription { rain }"}}"#, Purpose::Read),
            (r#"{"id": "1", "type": "start", "payload": {"query": "mutation { take }"}}"#, Purpose::Mutation),
            (r#"{"id": "1", "type": "subscribe", "payload": {"documentId": "ab"}}"#, named("ab")),
            (r#"["4", "5", "lv:plots", "event", {"type": "click", "event": "take"}]"#, named("take")),
            (r#"42/plots,7["take", {"id": 7}]"#, named("take")),
            (r#"{"msg": "method", "method": "plots.take", "id": "3"}"#, named("plots.take")),
            (r#"{"jsonrpc": "2.0", "method": "list", "id": 3}"#, named("list")),
            ("{\"type\":6}\u{1e}{\"type\":1,\"target\":\"Take\",\"arguments\":[]}\u{1e}", named("Take")),
        ] {
            assert_eq!(purpose(message.as_bytes()), expected, "{message}");
        }
    }

    #[test]
    fn a_message_with_no_handler_of_its_own_is_named_by_its_content() {
        for message in [
            &br#"{"type": "click", "id": "take"}"#[..],
            br#"42["action", {"type": "take"}]"#,
            b"42[\"list\"]\x1e42[\"take\"]",
            br#"{"type": "complete", "id": 7}"#,
            b"SUBSCRIBE\n\n\0SEND\n\n\0",
            b"400",
            b"\x5a\xff\x01",
        ] {
            assert_eq!(purpose(message), Purpose::Call(digest(message)), "{}", message.escape_ascii());
        }
    }
}
