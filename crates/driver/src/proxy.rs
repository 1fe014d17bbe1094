//! A SOCKS5 proxy for one browser context. Interception sees methods but not addresses or WebSockets; this sees both.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::EngineError;
use sitegauge_core::credentials::Credentials;
use sitegauge_core::evidence::RequestEnd;
use sitegauge_core::policy::NoAddress;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::backend::ProxyAddresses;
use crate::monitor::Monitor;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

/// Dropping it cuts every connection of the context.
pub struct Proxy {
    pub addresses: ProxyAddresses,
    _listeners: [AbortOnDropHandle<()>; 2],
}

impl Proxy {
    pub async fn start(tab: &Arc<Monitor>) -> Result<Self, EngineError> {
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let serve =
            |listener, websockets| AbortOnDropHandle::new(tokio::spawn(accept(listener, tab.clone(), websockets)));
        let starting = async {
            let web = bind().await?;
            let sockets = bind().await?;
            let addresses = ProxyAddresses { web: web.local_addr()?, sockets: sockets.local_addr()? };
            Ok(Self { addresses, _listeners: [serve(web, false), serve(sockets, true)] })
        };
        starting.await.map_err(|error: io::Error| EngineError::Failed(format!("no local port: {error}")))
    }
}

async fn accept(listener: TcpListener, tab: Arc<Monitor>, websockets: bool) {
    let mut tunnels = JoinSet::new();
    while let Ok((browser, _)) = listener.accept().await {
        while tunnels.try_join_next().is_some() {}
        tunnels.spawn(tunnel(browser, tab.clone(), websockets));
    }
}

async fn tunnel(mut browser: TcpStream, tab: Arc<Monitor>, websocket: bool) -> io::Result<()> {
    browser.set_nodelay(true)?;
    let (host, port) = read_destination(&mut browser).await?;
    // A new WebSocket's handshake cannot be told from a message once it is encrypted, so under guard none opens.
    let server = if websocket && tab.hold_websocket(&host, port) {
        Err(RequestEnd::Held)
    } else {
        connect(&tab, &host, port).await
    };
    let reply = |code| [5, code, 0, 1, 0, 0, 0, 0, 0, 0];
    let mut server = match server {
        Ok(server) => server,
        Err(end) => {
            tab.update(|state| state.connection_failures.insert((host, port), end));
            return browser.write_all(&reply(1)).await;
        }
    };
    server.set_nodelay(true)?;
    browser.write_all(&reply(0)).await?;
    if !websocket {
        return tokio::io::copy_bidirectional_with_sizes(&mut browser, &mut server, 1 << 14, 1 << 16).await.map(drop);
    }
    let ((mut from_browser, mut to_browser), (mut from_server, mut to_server)) = (browser.split(), server.split());
    let upstream = async {
        let mut buffer = vec![0; 1 << 14];
        // The browser writes its handshake in one piece.
        let length = from_browser.read(&mut buffer).await?;
        to_server.write_all(&signed(&buffer[..length], &tab.request.credentials, &host, port)).await?;
        while let length @ 1.. = from_browser.read(&mut buffer).await? {
            if !tab.hold_websocket(&host, port) {
                to_server.write_all(&buffer[..length]).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = upstream => ended,
        ended = tokio::io::copy(&mut from_server, &mut to_browser) => ended.map(drop),
    }
}

/// A plain WebSocket handshake with the headers that its origin gets. Interception never sees one.
fn signed(handshake: &[u8], credentials: &Credentials, host: &str, port: u16) -> Vec<u8> {
    let Some(end) = handshake.strip_prefix(b"GET ").and(handshake.iter().position(|byte| *byte == b'\n')) else {
        return handshake.to_vec();
    };
    let (request_line, rest) = handshake.split_at(end + 1);
    let headers = address("http", host, port).map_or(&[][..], |server| credentials.headers_for(&server));
    let own = String::from_utf8_lossy(handshake).to_lowercase();
    let missing = headers.iter().filter(|header| !own.contains(&format!("\n{}:", header.0.to_lowercase())));
    let added: String = missing.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    [request_line, added.as_bytes(), rest].concat()
}

/// The address of a server that the proxy was asked for.
pub(crate) fn address(scheme: &str, host: &str, port: u16) -> Option<Url> {
    let host = if host.contains(':') { format!("[{host}]") } else { host.into() };
    format!("{scheme}://{host}:{port}").parse().ok()
}

/// The greeting and the CONNECT request of RFC 1928.
async fn read_destination(browser: &mut TcpStream) -> io::Result<(String, u16)> {
    async fn counted(browser: &mut TcpStream) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; browser.read_u8().await?.into()];
        browser.read_exact(&mut bytes).await?;
        Ok(bytes)
    }
    browser.read_u8().await?;
    counted(browser).await?;
    browser.write_all(&[5, 0]).await?;
    let host = match browser.read_u32().await?.to_be_bytes() {
        [5, 1, _, 1] => Ipv4Addr::from(browser.read_u32().await?).to_string(),
        [5, 1, _, 3] => String::from_utf8_lossy(&counted(browser).await?).into_owned(),
        [5, 1, _, 4] => Ipv6Addr::from(browser.read_u128().await?).to_string(),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    Ok((host, browser.read_u16().await?))
}

async fn connect(tab: &Monitor, host: &str, port: u16) -> Result<TcpStream, RequestEnd> {
    let addresses = tab.request.policy.addresses(host).await.map_err(|error| match error {
        NoAddress::Refused(refusal) => RequestEnd::Refused(refusal.to_string()),
        unresolved => RequestEnd::Failed(unresolved.to_string()),
    })?;
    let mut cause = io::ErrorKind::TimedOut;
    for address in addresses {
        match tokio::time::timeout(CONNECT_DEADLINE, TcpStream::connect(SocketAddr::new(address, port))).await {
            Ok(Ok(server)) => return Ok(server),
            Ok(Err(error)) if cause != io::ErrorKind::ConnectionRefused => cause = error.kind(),
            _ => {}
        }
    }
    Err(RequestEnd::Failed(format!("could not connect: {cause}")))
}
