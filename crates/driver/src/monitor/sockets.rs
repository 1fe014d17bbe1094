//! Follows a tab's WebSockets as requests: a handshake until the socket opens, and a message until any answer comes.
//!
//! The browser says when the page sends and receives, in step with what the page shows. The proxy says what became of a
//! message. Either may tell first.

use std::collections::{HashMap, HashSet};

use sitegauge_core::evidence::{Request, RequestEnd, ResourceKind};
use url::Url;

use super::State;
use crate::guard::message::{self, Purpose};
use crate::guard::{Fate, MESSAGE, Outgoing};

/// Something that happened on one socket.
#[derive(Debug)]
pub enum SocketEvent {
    Created(Url),
    /// With the subprotocol that was agreed on.
    Opened(Option<String>),
    Sent(Vec<u8>),
    Received,
    Closed,
}

#[derive(Default)]
pub struct Sockets {
    open: HashMap<String, Socket>,
    /// Digests of the messages that were held since the guard last changed.
    held: HashSet<u64>,
    /// How many messages have been sent, which numbers the next.
    sent: usize,
}

struct Socket {
    url: Url,
    has_spoken: bool,
    /// The request id and the digest of each message that has no answer yet.
    unanswered: Vec<(String, u64)>,
}

impl Sockets {
    /// Whether some server has yet to say its first word.
    pub fn has_silent_one(&self) -> bool {
        self.open.values().any(|socket| !socket.has_spoken)
    }

    /// A message that was held under one guard may be sent under the next.
    pub fn forget_held(&mut self) {
        self.held.clear();
    }
}

/// The address of a socket's handshake.
pub fn web_address(socket: &Url) -> Option<Url> {
    socket.as_str().replacen("ws", "http", 1).parse().ok()
}

impl State {
    pub(super) fn follow_socket(&mut self, id: String, event: SocketEvent) {
        match event {
            SocketEvent::Created(address) => {
                let Some(url) = web_address(&address).filter(|url| !message::is_a_dev_servers(url, None)) else {
                    return;
                };
                self.start(id.clone(), Request::new(url.clone(), "GET", ResourceKind::Socket), false);
                self.sockets.open.insert(id, Socket { url, has_spoken: false, unanswered: Vec::new() });
            }
            SocketEvent::Opened(protocol) => {
                self.end(&id, RequestEnd::Finished);
                self.sockets
                    .open
                    .retain(|own, it| *own != id || !message::is_a_dev_servers(&it.url, protocol.as_deref()));
            }
            SocketEvent::Sent(content) if message::purpose(&content) == Purpose::Upkeep => {}
            SocketEvent::Sent(content) => self.start_message(&id, content),
            SocketEvent::Received => {
                let Some(socket) = self.sockets.open.get_mut(&id) else { return };
                let answered = std::mem::take(&mut socket.unanswered);
                self.ended += usize::from(!std::mem::replace(&mut socket.has_spoken, true));
                answered.iter().for_each(|(message, _)| self.end(message, RequestEnd::Finished));
            }
            SocketEvent::Closed => {
                let unanswered = self.sockets.open.remove(&id).into_iter().flat_map(|socket| socket.unanswered);
                unanswered.map(|it| it.0).chain([id]).for_each(|request| self.end(&request, RequestEnd::Cancelled));
            }
        }
    }

    fn start_message(&mut self, socket_id: &str, content: Vec<u8>) {
        let Some(socket) = self.sockets.open.get_mut(socket_id) else { return };
        self.sockets.sent += 1;
        let id = format!("{socket_id} message {}", self.sockets.sent);
        let message = Outgoing::message(socket.url.clone(), Vec::new(), Some(content));
        let is_held = self.sockets.held.contains(&message.digest());
        socket.unanswered.extend((!is_held).then(|| (id.clone(), message.digest())));
        self.note_question(&id, &message);
        self.start(id.clone(), Request::new(message.url, MESSAGE, ResourceKind::Socket), false);
        if is_held {
            self.end(&id, RequestEnd::Held);
        }
    }

    /// No answer will come to a message that was not sent.
    pub(super) fn note_message_fate(&mut self, message: &Outgoing, fate: &Fate) {
        let digest = message.digest();
        if *fate == Fate::Send {
            self.sockets.held.remove(&digest);
            return;
        }
        self.sockets.held.insert(digest);
        let sockets = self.sockets.open.values_mut();
        let held: Vec<_> =
            sockets.flat_map(|socket| socket.unanswered.extract_if(.., move |it| it.1 == digest)).collect();
        held.iter().for_each(|(id, _)| self.end(id, RequestEnd::Held));
    }
}
