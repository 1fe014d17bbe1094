//! The way through a company's HTTP proxy.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::body::Incoming;
use hyper::header::{HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, client, server};
use hyper_util::rt::TokioIo;
use sitegauge_core::limits;
use sitegauge_core::text::percent_decoded;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::Url;

/// The proxy as messages name it, without its login.
pub fn name(proxy: &Url) -> String {
    format!("the proxy at {}", authority(proxy))
}

pub async fn connect(proxy: &Url) -> io::Result<TcpStream> {
    TcpStream::connect(authority(proxy)).await
}

/// A connection to `HOST:PORT` by way of `CONNECT`.
pub async fn tunnel(proxy: &Url, server: &str) -> io::Result<TcpStream> {
    let mut stream = connect(proxy).await?;
    let login = login(proxy).map(|login| format!("Proxy-Authorization: {login}\r\n")).unwrap_or_default();
    stream.write_all(format!("CONNECT {server} HTTP/1.1\r\nHost: {server}\r\n{login}\r\n").as_bytes()).await?;
    let mut head = Vec::new();
    // Byte by byte, since what follows the head is the server's.
    while !head.ends_with(b"\r\n\r\n") && head.len() < limits::HEADER_BYTES {
        head.push(stream.read_u8().await?);
    }
    match String::from_utf8_lossy(&head).split_whitespace().nth(1).and_then(|status| status.parse::<u16>().ok()) {
        Some(200..300) => Ok(stream),
        Some(status) => Err(io::Error::other(format!("it answered HTTP {status}"))),
        None => Err(io::Error::other("it does not speak HTTP")),
    }
}

/// Passes on a browser's plain requests for `HOST:PORT` with their whole address. Proxies tunnel only to secure ports.
pub async fn forward(browser: TcpStream, stream: TcpStream, proxy: &Url, server: &str) -> io::Result<()> {
    let mut client = client::conn::http1::Builder::new();
    let handshake = client.max_headers(limits::HEADERS).preserve_header_case(true).handshake(TokioIo::new(stream));
    let (sender, connection) = handshake.await.map_err(io::Error::other)?;
    let sender = &tokio::sync::Mutex::new(sender);
    let login = &login(proxy).and_then(|login| HeaderValue::try_from(login).ok());
    let pass_on = hyper::service::service_fn(move |mut request: Request<Incoming>| async move {
        *request.uri_mut() = format!("http://{server}{}", request.uri()).parse().map_err(io::Error::other)?;
        request.headers_mut().extend(login.clone().map(|login| (PROXY_AUTHORIZATION, login)));
        let mut sender = sender.lock().await;
        sender.ready().await.map_err(io::Error::other)?;
        sender.send_request(request).await.map_err(io::Error::other)
    });
    let serving =
        server::conn::http1::Builder::new().preserve_header_case(true).serve_connection(TokioIo::new(browser), pass_on);
    // It ends by itself once the sender is dropped.
    tokio::spawn(connection);
    serving.await.map_err(io::Error::other)
}

fn authority(proxy: &Url) -> String {
    format!("{}:{}", proxy.host_str().unwrap_or_default(), proxy.port_or_known_default().unwrap_or_default())
}

fn login(proxy: &Url) -> Option<String> {
    let pair = [proxy.username(), proxy.password().unwrap_or_default()].map(percent_decoded).join(":");
    (!proxy.username().is_empty()).then(|| format!("Basic {}", BASE64_STANDARD.encode(pair)))
}
