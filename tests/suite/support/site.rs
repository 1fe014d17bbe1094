//! A site on loopback whose answers are scripted, and which logs every request.

mod socket;
mod tokens;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tower_http::services::{ServeDir, ServeFile};

use self::socket::Socket;
use self::tokens::Tokens;

/// One request that arrived. A WebSocket message is logged with the method `MESSAGE`, under its socket's path.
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
    tokens: Mutex<Tokens>,
}

/// Serves until dropped.
pub struct Site {
    pub port: u16,
    script: Arc<Script>,
    _stop: tokio::sync::oneshot::Sender<()>,
}

impl Site {
    /// Serves a folder, overridden by routes as `tests/cases/README.md` describes them.
    pub fn new(folder: Option<&Path>, mut routes: Value) -> Self {
        if routes["/socket"].is_null() {
            routes["/socket"] = json!({"socket": {}});
        }
        let folder = folder.map(Path::to_owned);
        let script = Arc::new(Script { folder, routes, seen: Mutex::default(), tokens: Mutex::default() });
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let app = axum::Router::new().fallback(answer).with_state(script.clone());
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
    let Some(route) = script.routes.get(request.uri().to_string()).or(script.routes.get(&path)) else {
        return match &script.folder {
            _ if method != Method::GET && method != Method::HEAD => "ok".into_response(),
            Some(folder) => ServeDir::new(folder).try_call(request).await.unwrap().map(Body::new),
            None => StatusCode::NOT_FOUND.into_response(),
        };
    };
    if route.get("socket").is_some()
        && let Ok(handshake) = create_response_with_body(&request, Body::empty)
    {
        delay(route).await;
        tokio::spawn(converse(script.clone(), request, route["socket"].clone()));
        return with_headers(handshake, route);
    }
    let cookies = request.headers().get("cookie").map_or("", |cookies| cookies.to_str().unwrap());
    let sent = format!("{body} {cookies}");
    let route = with_token(answer_to(route, &sent).unwrap_or(route), &sent, &script);
    let route = route.get("first").filter(|_| is_first).unwrap_or(&route);
    delay(route).await;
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
    with_headers(response, route)
}

/// Logs each message of a WebSocket, and answers it as `answers` says.
async fn converse(script: Arc<Script>, request: Request, answers: Value) {
    let path = request.uri().path().to_owned();
    let Ok(connection) = hyper::upgrade::on(request).await else { return };
    let mut socket = Socket::new(connection);
    say(&mut socket, answers.get("open")).await;
    while let Some(body) = socket.receive().await {
        let answer = answer_to(&answers, &body);
        let seen = Seen { method: "MESSAGE".into(), path: path.clone(), headers: HeaderMap::new(), body };
        script.seen.lock().unwrap().push(seen);
        say(&mut socket, answer).await;
    }
}

async fn say(socket: &mut Socket, answer: Option<&Value>) {
    if let Some(answer) = answer {
        delay(answer).await;
        socket.send(answer["body"].as_str().unwrap()).await;
    }
}

/// The answer under `when` whose text was sent.
fn answer_to<'a>(route: &'a Value, sent: &str) -> Option<&'a Value> {
    route["when"].as_object()?.iter().find(|(text, _)| sent.contains(*text)).map(|(_, answer)| answer)
}

/// The answer with its `{token}` filled in, or a refusal.
fn with_token(answer: &Value, sent: &str, script: &Script) -> Value {
    let mut tokens = script.tokens.lock().unwrap();
    let token = match answer["token"].as_str() {
        None => return answer.clone(),
        Some("issue") => Some(tokens.issue()),
        Some("rotate") => tokens.rotate(sent),
        Some(unknown) => panic!("a route's token cannot be '{unknown}'"),
    };
    let filled = |token: String| serde_json::from_str(&answer.to_string().replace("{token}", &token)).unwrap();
    token.map_or(json!({"status": 401}), filled)
}

async fn delay(answer: &Value) {
    if answer["hang"] == true {
        std::future::pending::<()>().await;
    }
    tokio::time::sleep(Duration::from_secs_f64(answer["delay"].as_f64().unwrap_or_default())).await;
}

fn with_headers(mut response: Response, route: &Value) -> Response {
    let headers = route["headers"].as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
    for (name, value) in headers.chain(route.get("location").map(|location| ("location", location))) {
        response.headers_mut().insert(name.parse::<HeaderName>().unwrap(), value.as_str().unwrap().parse().unwrap());
    }
    response
}

#[tokio::test]
async fn a_token_is_good_once_and_a_spent_one_ends_its_session() {
    let route = |kind| json!({"token": kind, "body": "{token}"});
    let site = Site::new(None, json!({"/in": route("issue"), "/renew": route("rotate")}));
    let client = super::http_client().build().unwrap();
    let ask = async |path, token: &str| {
        let request = client.request("QUERY".parse().unwrap(), site.url(path)).body(token.to_owned());
        request.send().await.unwrap().error_for_status().ok()?.text().await.ok()
    };
    let first = ask("/in", "").await.unwrap();
    let other = ask("/in", "").await.unwrap();
    let second = ask("/renew", &first).await.unwrap();
    let third = ask("/renew", &second).await.unwrap();
    for refused in ["made up", &first, &third] {
        assert_eq!(ask("/renew", refused).await, None, "{refused}");
    }
    assert!(ask("/renew", &other).await.is_some());
    assert_eq!(site.requests()[0], "QUERY /in");
}

#[tokio::test]
async fn a_socket_answers_by_its_script_and_inflates_messages_that_share_bytes() {
    use futures_util::{SinkExt, StreamExt};
    use tokio_tungstenite::tungstenite::Message;
    use tokio_tungstenite::tungstenite::protocol::frame::Frame;
    use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

    let answers = json!({"open": {"body": "Welcome"}, "when": {"Hello": {"body": "Hi"}}});
    let site = Site::new(None, json!({"/live": {"socket": answers}}));
    let (mut socket, _) = tokio_tungstenite::connect_async(site.url("/live").replace("http", "ws")).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::text("Welcome"));
    // "Hello" twice, as in RFC 7692, 7.2.3.2.
    for compressed in [vec![0xf2, 0x48, 0xcd, 0xc9, 0xc9, 0x07, 0x00], vec![0xf2, 0x00, 0x11, 0x00, 0x00]] {
        let mut frame = Frame::message(compressed, OpCode::Data(Data::Text), true);
        frame.header_mut().rsv1 = true;
        socket.send(Message::Frame(frame)).await.unwrap();
        assert_eq!(socket.next().await.unwrap().unwrap(), Message::text("Hi"));
    }
    assert_eq!(site.requests(), ["GET /live", "MESSAGE /live", "MESSAGE /live"]);
    assert_eq!(site.seen()[2].body, "Hello");
}
