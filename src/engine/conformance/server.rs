//! The suite's site, which logs what reaches it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_util::task::AbortOnDropHandle;

/// Long enough for an engine that does not wait for an answer to be caught at it.
const SLOW_ANSWER: Duration = Duration::from_millis(400);
/// How long a request that is due may take to arrive.
const ARRIVAL_TIME: Duration = Duration::from_secs(15);

#[derive(Clone)]
struct Seen {
    /// `METHOD /path`, or `MESSAGE text` for a WebSocket message.
    line: String,
    headers: HeaderMap,
}

type Log = Arc<watch::Sender<Vec<Seen>>>;

/// Serves until dropped.
pub struct Server {
    pub address: SocketAddr,
    log: Log,
    _task: AbortOnDropHandle<()>,
}

impl Server {
    pub async fn start() -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let log = Log::default();
        let written = log.clone();
        let service = service_fn(move |request| answer(request, written.clone(), address.port()));
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone());
                connections.spawn(connection.with_upgrades());
            }
        });
        Ok(Self { address, log, _task: AbortOnDropHandle::new(task) })
    }

    /// How often this `METHOD /path` or `MESSAGE text` has arrived.
    pub fn times(&self, line: &str) -> usize {
        self.log.borrow().iter().filter(|seen| seen.line == line).count()
    }

    /// A header of the last such request.
    pub fn header(&self, line: &str, name: &str) -> Option<String> {
        let log = self.log.borrow();
        let value = log.iter().rfind(|seen| seen.line == line)?.headers.get(name)?;
        Some(String::from_utf8_lossy(value.as_bytes()).into())
    }

    /// Waits until it has arrived so many times, and says whether it did.
    pub async fn receives(&self, line: &str, times: usize) -> bool {
        let mut log = self.log.subscribe();
        let arrived = log.wait_for(|log| log.iter().filter(|seen| seen.line == line).count() >= times);
        tokio::time::timeout(ARRIVAL_TIME, arrived).await.is_ok()
    }
}

async fn answer(request: Request<Incoming>, log: Log, port: u16) -> std::io::Result<Response<String>> {
    let path = request.uri().path().to_owned();
    let seen = Seen { line: format!("{} {path}", request.method()), headers: request.headers().clone() };
    log.send_modify(|log| log.push(seen));
    let response = Response::builder().header(header::CONTENT_TYPE, "text/html; charset=utf-8");
    let response = response.header(header::CACHE_CONTROL, "no-store");
    let response = match path.as_str() {
        "/moved" => response.status(StatusCode::FOUND).header(header::LOCATION, "/markup"),
        "/loop" => response.status(StatusCode::FOUND).header(header::LOCATION, "/loop"),
        // The same server, under a name that makes it another host and another origin.
        "/abroad" => {
            response.status(StatusCode::FOUND).header(header::LOCATION, format!("http://localhost:{port}/plain"))
        }
        "/down" => response.status(StatusCode::SERVICE_UNAVAILABLE),
        "/cookie" => response.header(header::SET_COOKIE, "units=metric"),
        "/cut" => return Err(std::io::ErrorKind::ConnectionAborted.into()),
        "/hang" => std::future::pending().await,
        "/slow" => {
            tokio::time::sleep(SLOW_ANSWER).await;
            response
        }
        "/socket" => {
            let key = request.headers().get(header::SEC_WEBSOCKET_KEY).map_or(&[][..], HeaderValue::as_bytes);
            let upgrade = Response::builder().status(StatusCode::SWITCHING_PROTOCOLS);
            let upgrade = upgrade.header(header::CONNECTION, "upgrade").header(header::UPGRADE, "websocket");
            let upgrade = upgrade.header(header::SEC_WEBSOCKET_ACCEPT, derive_accept_key(key));
            tokio::spawn(log_messages(request, log));
            return upgrade.body(String::new()).map_err(std::io::Error::other);
        }
        _ => response,
    };
    let body = match path.as_str() {
        "/markup" => include_str!("pages/markup.html"),
        "/rendering" => include_str!("pages/rendering.html"),
        "/operating" => include_str!("pages/operating.html"),
        _ => "<!doctype html><title>Plain</title><p>Plain",
    };
    response.body(body.into()).map_err(std::io::Error::other)
}

/// Ends when the page closes its socket.
async fn log_messages(request: Request<Incoming>, log: Log) {
    let Ok(connection) = hyper::upgrade::on(request).await else { return };
    let mut socket = WebSocketStream::from_raw_socket(TokioIo::new(connection), Role::Server, None).await;
    while let Some(Ok(message)) = socket.next().await {
        log.send_modify(|log| log.push(Seen { line: format!("MESSAGE {message}"), headers: HeaderMap::new() }));
    }
}
