//! The `Network` domain's account of a request, in the driver's terms. Chromium's error codes are read here alone.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use sitegauge_core::evidence::{Request, RequestEnd, ResourceKind};
use sitegauge_core::text::Setting;
use sitegauge_driver::monitor::{Event, SocketEvent};
use url::Url;

pub fn event(method: &str, params: &Value, main_frame: &str) -> Option<Event> {
    let id = params["requestId"].as_str()?.to_owned();
    Some(match method {
        "Network.requestWillBeSent" => {
            let url = Url::parse(params["request"]["url"].as_str().filter(|url| url.starts_with("http"))?).ok()?;
            // A worker's own script belongs to no document, and only the worker hears of its end.
            let is_a_workers = params["loaderId"] == "";
            let kind = resource_kind(params["type"].as_str().filter(|_| !is_a_workers).unwrap_or_default());
            let mut request = Request::new(url, params["request"]["method"].as_str().unwrap_or("GET"), kind);
            if kind == ResourceKind::Fetch {
                request.stack = crate::console::calls(&params["initiator"]["stack"]["callFrames"]);
            }
            let is_main_document = kind == ResourceKind::Document && params["frameId"] == main_frame;
            Event::RequestStarted { id, request, is_main_document }
        }
        "Network.responseReceived" => {
            let response = &params["response"];
            let media_type = response["mimeType"].as_str().unwrap_or_default().into();
            let length = header(response, "content-length").and_then(|length| length.parse().ok());
            let status = response["status"].as_u64().and_then(|status| status.try_into().ok());
            let retry_after = header(response, "retry-after").and_then(sitegauge_core::pace::retry_after);
            Event::Answered { id, status, media_type, length, retry_after }
        }
        "Network.dataReceived" => Event::Received { id, bytes: params["dataLength"].as_u64()? as usize },
        "Network.loadingFinished" => {
            Event::Finished { id, bytes: params["encodedDataLength"].as_f64().unwrap_or_default() as u64 }
        }
        "Network.loadingFailed" => {
            let code = params["errorText"].as_str().unwrap_or_default();
            Event::Failed { id, end: failure(params, code), at_proxy: code.contains("SOCKS") }
        }
        _ => Event::Socket(id, socket_event(method, params)?),
    })
}

fn socket_event(method: &str, params: &Value) -> Option<SocketEvent> {
    let response = &params["response"];
    Some(match method {
        "Network.webSocketCreated" => SocketEvent::Created(params["url"].as_str()?.parse().ok()?),
        "Network.webSocketHandshakeResponseReceived" => {
            SocketEvent::Opened(header(response, "sec-websocket-protocol").map(String::from))
        }
        "Network.webSocketFrameSent" => {
            let payload = response["payloadData"].as_str()?;
            let is_text = response["opcode"] == 1;
            SocketEvent::Sent(if is_text { payload.into() } else { BASE64_STANDARD.decode(payload).ok()? })
        }
        "Network.webSocketFrameReceived" => SocketEvent::Received,
        "Network.webSocketClosed" | "Network.webSocketFrameError" => SocketEvent::Closed,
        _ => return None,
    })
}

fn header<'a>(response: &'a Value, name: &str) -> Option<&'a str> {
    response["headers"].as_object()?.iter().find(|header| header.0.eq_ignore_ascii_case(name))?.1.as_str()
}

pub fn resource_kind(name: &str) -> ResourceKind {
    match name {
        "Document" => ResourceKind::Document,
        "Script" => ResourceKind::Script,
        "Stylesheet" => ResourceKind::Style,
        "Font" => ResourceKind::Font,
        "Image" => ResourceKind::Image,
        "Media" => ResourceKind::Media,
        "Fetch" | "XHR" => ResourceKind::Fetch,
        _ => ResourceKind::Other,
    }
}

fn failure(params: &Value, code: &str) -> RequestEnd {
    if let Some(reason) = params["blockedReason"].as_str().filter(|reason| !matches!(*reason, "other" | "inspector")) {
        return RequestEnd::Failed(format!("the browser blocked it ({reason})"));
    }
    if !params["corsErrorStatus"].is_null() {
        return RequestEnd::Failed("the browser blocked it (CORS)".into());
    }
    match code {
        // Only sitegauge blocks requests as a client.
        _ if code.contains("BLOCKED_BY_CLIENT") => RequestEnd::Held,
        _ if code.ends_with("ERR_INSUFFICIENT_RESOURCES") => {
            RequestEnd::Refused("the browser ran out of open files or memory".into())
        }
        _ if code.ends_with("ERR_UNEXPECTED_PROXY_AUTH") => RequestEnd::Refused(explain(code)),
        _ if params["canceled"] == true || code.ends_with("ERR_ABORTED") => RequestEnd::Cancelled,
        _ => RequestEnd::Failed(explain(code)),
    }
}

/// One of Chromium's network error codes in words.
pub fn explain(code: &str) -> String {
    let name = code.trim_start_matches("net::ERR_");
    let words = name.to_lowercase().replace('_', " ");
    match name {
        "TOO_MANY_REDIRECTS" => "a redirect loop".into(),
        "INVALID_AUTH_CREDENTIALS" => "HTTP 401: it asks for a login".into(),
        "UNEXPECTED_PROXY_AUTH" => "HTTP 407: the proxy asks for a login".into(),
        "CERT_AUTHORITY_INVALID" => format!("a TLS error ({words}); {} names a private authority", Setting("ca-cert")),
        "EMPTY_RESPONSE" => "the server closed the connection without an answer".into(),
        "BLOCKED_BY_ORB" => "the answer is an error or another kind of file".into(),
        _ if name.starts_with("CERT_") || name.starts_with("SSL_") => format!("a TLS error ({words})"),
        _ => words,
    }
}
