//! A site on loopback whose answers are scripted, and which logs every request.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use serde_json::{Value, json};
use tower_http::services::{ServeDir, ServeFile};

/// One request that arrived. A WebSocket message to `/socket` is logged with the method `MESSAGE`.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

struct Script {
    folder: Option<PathBuf>,
    routes: Value,
    seen: Mutex<Vec<Seen>>,
}

/// Serves until dropped.
pub struct Site {
    pub port: u16,
    script: Arc<Script>,
    _stop: tokio::sync::oneshot::Sender<()>,
}

impl Site {
    /// Serves a folder, overridden by routes as `tests/cases/README.md` describes them.
    pub fn new(folder: Option<&Path>, routes: Value) -> Self {
        let script = Arc::new(Script { folder: folder.map(Path::to_owned), routes, seen: Mutex::default() });
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let app = axum::Router::new().route("/socket", any(socket)).fallback(answer).with_state(script.clone());
        let (stop, stopped) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                tokio::select! {
                    _ = axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).into_future() => {}
                    _ = stopped => {}
                }
            });
        });
        Self { port, script, _stop: stop }
    }

    /// Serves one page at `/` with this body.
    pub fn with_body(body: &str) -> Self {
        Self::new(None, json!({"/": Self::page(body)}))
    }

    /// A route that answers with a whole page around this body.
    pub fn page(body: &str) -> Value {
        json!({"body": format!(
            "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
             <title>Test page</title><link rel=icon href=data:,><body>{body}"
        )})
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.script.seen.lock().unwrap().clone()
    }

    /// Each request as `METHOD /path`.
    pub fn requests(&self) -> Vec<String> {
        self.seen().iter().map(|seen| format!("{} {}", seen.method, seen.path)).collect()
    }
}

async fn socket(State(script): State<Arc<Script>>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    script.seen.lock().unwrap().push(Seen { method: "GET".into(), path: "/socket".into(), headers, body: "".into() });
    upgrade.on_upgrade(|mut socket| async move {
        while let Some(Ok(message)) = socket.recv().await {
            if let axum::extract::ws::Message::Text(text) = message {
                script.seen.lock().unwrap().push(Seen {
                    method: "MESSAGE".into(),
                    path: text.to_string(),
                    headers: HeaderMap::new(),
                    body: text.to_string(),
                });
            }
        }
    })
}

async fn answer(State(script): State<Arc<Script>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let body = String::from_utf8_lossy(&body);
    let request = Request::from_parts(head, Body::empty());
    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let is_first = {
        let mut seen = script.seen.lock().unwrap();
        let headers = request.headers().clone();
        seen.push(Seen { method: method.to_string(), path: path.clone(), headers, body: body.to_string() });
        seen.iter().filter(|seen| seen.path == path).count() == 1
    };
    let cookies = request.headers().get("cookie").map_or("", |cookies| cookies.to_str().unwrap()).to_owned();
    let route = script.routes.get(request.uri().to_string()).or(script.routes.get(&path));
    let Some(route) = route.map(|route| chosen_answer(route, &[&body, &cookies], is_first)) else {
        return match &script.folder {
            _ if method != Method::GET && method != Method::HEAD => "ok".into_response(),
            Some(folder) => ServeDir::new(folder).try_call(request).await.unwrap().map(Body::new),
            None => axum::http::StatusCode::NOT_FOUND.into_response(),
        };
    };
    if route["hang"] == true {
        std::future::pending::<()>().await;
    }
    tokio::time::sleep(Duration::from_secs_f64(route["delay"].as_f64().unwrap_or_default())).await;
    let status = match route["head_status"].as_u64().filter(|_| method == Method::HEAD).or(route["status"].as_u64()) {
        _ if !cookies.contains(route["need_cookie"].as_str().unwrap_or_default()) => 403,
        Some(status) => status as u16,
        None if route["location"].is_string() => 302,
        None => 200,
    };
    let mut response = match route["file"].as_str().zip(script.folder.as_ref()) {
        Some((file, folder)) => {
            ServeFile::new(folder.join(file)).try_call(Request::new(Body::empty())).await.unwrap().map(Body::new)
        }
        None => axum::response::Html(route["body"].as_str().unwrap_or_default().to_owned()).into_response(),
    };
    *response.status_mut() = status.try_into().unwrap();
    let location = route.get("location").map(|location| ("location", location));
    for (name, value) in
        route["headers"].as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value)).chain(location)
    {
        response
            .headers_mut()
            .insert(name.parse::<axum::http::HeaderName>().unwrap(), value.as_str().unwrap().parse().unwrap());
    }
    response
}

/// Follows a route's `when`, by the texts that were `sent`, and then its `first`.
fn chosen_answer<'a>(route: &'a Value, sent: &[&str], is_first: bool) -> &'a Value {
    let mut conditional = route["when"].as_object().into_iter().flatten();
    let matched = conditional.find(|(text, _)| sent.iter().any(|sent| sent.contains(*text)));
    let answer = matched.map_or(route, |(_, answer)| answer);
    answer.get("first").filter(|_| is_first).unwrap_or(answer)
}
