//! A SOCKS5 proxy for one browser context. Interception sees methods but not addresses or WebSockets; this sees both.

mod socket;

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::evidence::RequestEnd;
use sitegauge_core::policy::NoAddress;
use sitegauge_core::{EngineError, shortage};
use sitegauge_net::trust::Also;
use sitegauge_net::{bridge, upstream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use self::socket::Socket;
use crate::backend::ProxyAddresses;
use crate::monitor::Monitor;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// The first byte of a TLS handshake.
const HANDSHAKE: u8 = 0x16;

/// Dropping it cuts every connection of the context.
pub struct Proxy {
    pub addresses: ProxyAddresses,
    _listeners: JoinSet<()>,
}

/// What a listener's connections carry.
#[derive(Clone, Copy, PartialEq)]
enum Traffic {
    Plain,
    Secure,
    WebSocket,
}

/// One connection that the browser has asked for.
struct Tunnel {
    tab: Arc<Monitor>,
    traffic: Traffic,
    host: String,
    port: u16,
}

impl Proxy {
    pub async fn start(tab: &Arc<Monitor>) -> Result<Self, EngineError> {
        let mut listeners = JoinSet::new();
        let mut listen = async |traffic| {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
            let bound = listener.and_then(|listener| Ok((listener.local_addr()?, listener)));
            let (address, listener) = bound.map_err(|error| {
                shortage::report(&error);
                EngineError::Failed(format!("no local port: {error}"))
            })?;
            listeners.spawn(accept(listener, tab.clone(), traffic));
            Ok::<_, EngineError>(address)
        };
        let (plain, secure) = (listen(Traffic::Plain).await?, listen(Traffic::Secure).await?);
        let addresses = ProxyAddresses { plain, secure, sockets: listen(Traffic::WebSocket).await? };
        Ok(Self { addresses, _listeners: listeners })
    }
}

async fn accept(listener: TcpListener, tab: Arc<Monitor>, traffic: Traffic) {
    let mut tunnels = JoinSet::new();
    loop {
        let (mut browser, tab) = (sitegauge_net::accept(&listener).await, tab.clone());
        while tunnels.try_join_next().is_some() {}
        tunnels.spawn(async move {
            let (host, port) = read_destination(&mut browser).await?;
            Tunnel { tab, traffic, host, port }.run(browser).await
        });
    }
}

impl Tunnel {
    async fn run(self, mut browser: TcpStream) -> io::Result<()> {
        let Self { tab, traffic, host, port } = &self;
        let policy = &tab.request.policy;
        let reply = |code| [5, code, 0, 1, 0, 0, 0, 0, 0, 0];
        let server = match self.connect().await {
            Ok(server) => server,
            Err(end) => {
                tab.update(|state| state.connection_failures.insert((host.clone(), *port), end));
                return browser.write_all(&reply(1)).await;
            }
        };
        browser.write_all(&reply(0)).await?;
        if let Some(proxy) = policy.proxy_for(host).filter(|_| *traffic == Traffic::Plain) {
            return upstream::forward(browser, server, proxy, &self.authority()).await;
        }
        let is_socket = *traffic == Traffic::WebSocket;
        let mut first = [0];
        let is_bridged =
            (is_socket || bridge::is_wanted(policy)) && browser.peek(&mut first).await? == 1 && first == [HANDSHAKE];
        if !is_bridged {
            return self.relay("http", browser, server).await;
        }
        // A socket's messages can only be judged in the clear, so its server is verified here in the browser's place.
        let also = if is_socket { Also::System } else { Also::Nobody };
        if let Ok(server) = bridge::to_server(server, host, policy, also, *traffic == Traffic::Secure).await {
            return self.relay("https", bridge::to_browser(browser, &server).await?, server).await;
        }
        // Nobody here vouches for it, so the browser judges it as ever.
        let server = self.connect().await.map_err(|_| io::ErrorKind::NotConnected)?;
        match is_socket {
            true => self.socket("https")?.relay_unread(browser, server).await,
            false => self.relay("https", browser, server).await,
        }
    }

    async fn relay<B, S>(&self, scheme: &str, mut browser: B, mut server: S) -> io::Result<()>
    where
        B: AsyncRead + AsyncWrite + Unpin,
        S: AsyncRead + AsyncWrite + Unpin,
    {
        if self.traffic == Traffic::WebSocket {
            return self.socket(scheme)?.relay(browser, server).await;
        }
        let copied = tokio::io::copy_bidirectional_with_sizes(&mut browser, &mut server, 1 << 14, 1 << 16).await;
        // Many servers close without TLS's farewell. What they sent before must still arrive.
        if copied.is_err() { browser.shutdown().await } else { Ok(()) }
    }

    fn socket(&self, scheme: &str) -> io::Result<Socket<'_>> {
        let origin = format!("{scheme}://{}", self.authority()).parse().map_err(io::Error::other)?;
        Ok(Socket { tab: &self.tab, origin })
    }

    async fn connect(&self) -> Result<TcpStream, RequestEnd> {
        let policy = &self.tab.request.policy;
        let server = match (policy.addresses(&self.host).await, policy.proxy_for(&self.host)) {
            (Err(NoAddress::Refused(refusal)), _) => Err(RequestEnd::Refused(refusal.to_string())),
            (_, Some(proxy)) => self.connect_through(proxy).await,
            (Err(unresolved), None) => Err(RequestEnd::Failed(unresolved.to_string())),
            (Ok(addresses), None) => connect_to_any(addresses, self.port).await,
        };
        server.inspect(|server| _ = server.set_nodelay(true))
    }

    /// What a proxy refuses says nothing about the site.
    async fn connect_through(&self, proxy: &Url) -> Result<TcpStream, RequestEnd> {
        let connecting = async {
            match self.traffic {
                Traffic::Plain => upstream::connect(proxy).await,
                _ => upstream::tunnel(proxy, &self.authority()).await,
            }
        };
        let connected =
            tokio::time::timeout(CONNECT_DEADLINE, connecting).await.unwrap_or_else(|late| Err(late.into()));
        connected.map_err(|error| {
            shortage::report(&error);
            RequestEnd::Refused(format!("{} gave no connection: {error}", upstream::name(proxy)))
        })
    }

    fn authority(&self) -> String {
        format!("{}:{}", bracketed(&self.host), self.port)
    }
}

fn bracketed(host: &str) -> String {
    if host.contains(':') { format!("[{host}]") } else { host.into() }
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

async fn connect_to_any(addresses: Vec<IpAddr>, port: u16) -> Result<TcpStream, RequestEnd> {
    let mut cause = io::ErrorKind::TimedOut;
    for address in addresses {
        match tokio::time::timeout(CONNECT_DEADLINE, TcpStream::connect(SocketAddr::new(address, port))).await {
            Ok(Ok(server)) => return Ok(server),
            Ok(Err(error)) if shortage::report(&error) => return Err(RequestEnd::Refused(shortage::REASON.into())),
            Ok(Err(error)) if cause != io::ErrorKind::ConnectionRefused => cause = error.kind(),
            _ => {}
        }
    }
    Err(RequestEnd::Failed(format!("could not connect: {cause}")))
}
