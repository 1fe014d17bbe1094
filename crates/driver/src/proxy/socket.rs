//! Passes a WebSocket on (RFC 6455), and asks the guard about its handshake and each whole message.

use std::io::{self, Cursor};
use std::sync::Arc;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::OpCode;
use url::Url;

use crate::guard::{Fate, Outgoing};
use crate::monitor::Monitor;

/// A longer head or message ends its connection.
const LONGEST_HEAD: u64 = 256 << 10;
const LONGEST_MESSAGE: u64 = 64 << 20;
/// A compressed message may refer to the bytes of earlier ones, so none could be left out. Neither side sees this header.
const EXTENSIONS: &str = "sec-websocket-extensions";

pub struct Socket<'a> {
    pub tab: &'a Arc<Monitor>,
    /// The server, as an `http:` or `https:` address.
    pub origin: Url,
}

/// The head of a handshake or of its answer.
struct Head {
    first_line: String,
    headers: Vec<(String, String)>,
}

impl Socket<'_> {
    pub async fn relay<B, S>(&self, browser: B, server: S) -> io::Result<()>
    where
        B: AsyncRead + AsyncWrite + Unpin,
        S: AsyncRead + AsyncWrite + Unpin,
    {
        let (from_browser, mut to_browser) = tokio::io::split(browser);
        let (from_server, mut to_server) = tokio::io::split(server);
        let mut from_browser = BufReader::new(from_browser);
        let mut from_server = BufReader::new(from_server);
        let mut handshake = Head::read(&mut from_browser).await?;
        let path = handshake.first_line.split(' ').nth(1).unwrap_or_default();
        let url = format!("{}{path}", self.origin.origin().ascii_serialization()).parse().map_err(io::Error::other)?;
        let opening =
            Outgoing { method: "GET".into(), ..Outgoing::message(url, handshake.headers.clone(), Some(Vec::new())) };
        if self.tab.decision(opening.clone()).await != Fate::Send {
            return Ok(());
        }
        // Interception never sees a handshake, so it gets its origin's headers here.
        let given = self.tab.request.credentials.headers_for(&opening.url).iter();
        handshake.headers.extend(given.filter(|header| opening.header(&header.0).is_none()).cloned());
        handshake.write(&mut to_server).await?;

        let mut answer = Head::read(&mut from_server).await?;
        if answer.first_line.split(' ').nth(1) != Some("101") {
            // A second try, as after a challenge, then comes as a connection of its own.
            answer.headers.retain(|header| !header.0.eq_ignore_ascii_case("connection"));
            answer.headers.push(("Connection".into(), "close".into()));
        }
        answer.write(&mut to_browser).await?;
        tokio::select! {
            ended = self.pass_messages(&opening, &mut from_browser, &mut to_server) => ended,
            ended = tokio::io::copy(&mut from_server, &mut to_browser) => ended.map(drop),
        }
    }

    /// Passes on a stream that only the browser can decrypt. No part of it can be left out, so holding one ends it.
    pub async fn relay_unread(&self, browser: tokio::net::TcpStream, server: tokio::net::TcpStream) -> io::Result<()> {
        let (mut from_browser, mut to_browser) = browser.into_split();
        let (mut from_server, mut to_server) = server.into_split();
        let sending = async {
            let mut buffer = vec![0; 1 << 14];
            while let length @ 1.. = from_browser.read(&mut buffer).await?
                && self.tab.decision(Outgoing::message(self.origin.clone(), Vec::new(), None)).await == Fate::Send
            {
                to_server.write_all(&buffer[..length]).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = sending => ended,
            ended = tokio::io::copy(&mut from_server, &mut to_browser) => ended.map(drop),
        }
    }

    async fn pass_messages(
        &self,
        opening: &Outgoing,
        browser: &mut (impl AsyncRead + Unpin),
        server: &mut (impl AsyncWrite + Unpin),
    ) -> io::Result<()> {
        let mut frames = Vec::new();
        let mut content = Vec::new();
        loop {
            let Frame { header, raw, payload } = Frame::read(browser, LONGEST_MESSAGE - content.len() as u64).await?;
            // A ping, a pong or a close may come between the frames of a message.
            if matches!(header.opcode, OpCode::Control(_)) {
                server.write_all(&raw).await?;
            } else {
                frames.extend(raw);
                content.extend(payload);
                if !header.is_final {
                    continue;
                }
                let content = Some(std::mem::take(&mut content));
                let message = Outgoing::message(opening.url.clone(), opening.headers.clone(), content);
                if self.tab.decision(message).await == Fate::Send {
                    server.write_all(&frames).await?;
                }
                frames.clear();
            }
            server.flush().await?;
        }
    }
}

struct Frame {
    header: FrameHeader,
    /// All of its bytes, as they came.
    raw: Vec<u8>,
    /// Without the mask.
    payload: Vec<u8>,
}

impl Frame {
    async fn read(stream: &mut (impl AsyncRead + Unpin), longest: u64) -> io::Result<Self> {
        let mut raw = Vec::new();
        let (header, length) = loop {
            raw.push(stream.read_u8().await?);
            if let Some(parsed) = FrameHeader::parse(&mut Cursor::new(&raw)).map_err(io::Error::other)? {
                break parsed;
            }
        };
        if length > longest {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let start = raw.len();
        raw.resize(start + length as usize, 0);
        stream.read_exact(&mut raw[start..]).await?;
        let mask = header.mask.unwrap_or_default();
        let payload = raw[start..].iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect();
        Ok(Self { header, raw, payload })
    }
}

impl Head {
    async fn read(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Self> {
        let mut stream = stream.take(LONGEST_HEAD);
        let mut lines = Vec::new();
        loop {
            let mut line = Vec::new();
            if stream.read_until(b'\n', &mut line).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            match line.trim_ascii() {
                [] => break,
                line => lines.push(String::from_utf8_lossy(line).into_owned()),
            }
        }
        let pairs = lines.iter().skip(1).filter_map(|line| line.split_once(':'));
        let kept = pairs.filter(|(name, _)| !name.eq_ignore_ascii_case(EXTENSIONS));
        let headers = kept.map(|(name, value)| (name.into(), value.trim().into())).collect();
        Ok(Self { first_line: lines.into_iter().next().unwrap_or_default(), headers })
    }

    async fn write(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.write_all(format!("{}\r\n{headers}\r\n", self.first_line).as_bytes()).await?;
        stream.flush().await
    }
}
