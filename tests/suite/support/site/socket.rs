//! The server's end of a WebSocket. axum's own refuses compressed frames, so these are read one by one.

use std::io::{Cursor, Write};

use flate2::write::DeflateDecoder;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::frame::{Frame, FrameHeader};

/// What permessage-deflate cuts off the end of each message (RFC 7692, 7.2.1).
const DEFLATE_TAIL: [u8; 4] = [0, 0, 0xff, 0xff];

pub struct Socket {
    stream: TokioIo<Upgraded>,
    unread: Vec<u8>,
    /// One for the whole connection, since a message may refer to the bytes of earlier ones.
    inflater: DeflateDecoder<Vec<u8>>,
}

impl Socket {
    pub fn new(connection: Upgraded) -> Self {
        Self { stream: TokioIo::new(connection), unread: Vec::new(), inflater: DeflateDecoder::new(Vec::new()) }
    }

    pub async fn send(&mut self, text: &str) {
        let mut bytes = Vec::new();
        Frame::message(text.to_owned(), OpCode::Data(Data::Text), true).format(&mut bytes).unwrap();
        // A page may close at any moment.
        let _ = self.stream.write_all(&bytes).await;
    }

    /// The next message. None once the client has closed, or has sent what cannot be inflated.
    pub async fn receive(&mut self) -> Option<String> {
        let mut message = Vec::new();
        let mut is_compressed = false;
        loop {
            let (header, payload) = self.frame().await?;
            match header.opcode {
                OpCode::Control(Control::Close) => return None,
                OpCode::Control(_) => continue,
                OpCode::Data(_) => message.extend(payload),
            }
            is_compressed |= header.rsv1;
            if header.is_final {
                let plain = if is_compressed { self.inflate(&message)? } else { message };
                return Some(String::from_utf8_lossy(&plain).into_owned());
            }
        }
    }

    async fn frame(&mut self) -> Option<(FrameHeader, Vec<u8>)> {
        loop {
            let mut cursor = Cursor::new(&self.unread);
            if let Some((header, length)) = FrameHeader::parse(&mut cursor).ok()? {
                let start = cursor.position() as usize;
                let end = start + length as usize;
                if let Some(masked) = self.unread.get(start..end) {
                    let mask = header.mask?.into_iter().cycle();
                    let payload = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
                    self.unread.drain(..end);
                    return Some((header, payload));
                }
            }
            self.stream.read_buf(&mut self.unread).await.ok().filter(|count| *count > 0)?;
        }
    }

    fn inflate(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        self.inflater.write_all(&[message, &DEFLATE_TAIL].concat()).ok()?;
        self.inflater.flush().ok()?;
        Some(std::mem::take(self.inflater.get_mut()))
    }
}
