//! Flat sessions and pipelined calls over a pipe or a WebSocket, with a deadline on each call.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{SinkExt, StreamExt};
use headless_chrome::protocol::cdp::types::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sitegauge_core::EngineError;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::lock;

const DEADLINE: Duration = Duration::from_secs(20);
const LARGEST_MESSAGE: usize = 512 << 20;

/// Whole messages to and from a browser.
pub struct Wire {
    outgoing: mpsc::UnboundedSender<String>,
    incoming: BoxStream<'static, Vec<u8>>,
}

impl Wire {
    /// The debugging pipe, on which each message ends in a zero byte.
    #[cfg(unix)]
    pub fn over_pipe(mut to_browser: tokio::net::UnixStream, from_browser: tokio::net::UnixStream) -> Self {
        use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && to_browser.write_all((message + "\0").as_bytes()).await.is_ok()
            {}
        });
        let messages = BufReader::with_capacity(1 << 18, from_browser).split(0);
        let incoming = futures_util::stream::unfold(messages, |mut messages| async {
            Some((messages.next_segment().await.ok()??, messages))
        });
        Self { outgoing, incoming: incoming.boxed() }
    }

    pub async fn over_websocket(address: &str) -> Result<Self, String> {
        let config = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(None);
        let connecting = tokio_tungstenite::connect_async_with_config(address, Some(config), true);
        let connected = tokio::time::timeout(DEADLINE, connecting).await.map_err(|_| "it did not answer")?;
        let (mut sink, stream) = connected.map_err(|error| error.to_string())?.0.split();
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && sink.send(Message::text(message)).await.is_ok()
            {}
        });
        let open = stream.take_while(|message| std::future::ready(message.is_ok()));
        let incoming = open.filter_map(|message| async { Some(message.ok()?.into_data().to_vec()) });
        Ok(Self { outgoing, incoming: incoming.boxed() })
    }
}

/// Receives events in order, each before any reply that followed it. It must not wait.
pub trait Listener: Send + Sync + 'static {
    fn event(&self, session: &Session, method: &str, params: &RawValue);
    fn disconnected(&self);
}

/// A call without an answer yet: its session, and where the answer goes.
type Waiting = (Option<Arc<str>>, oneshot::Sender<Result<Reply, EngineError>>);

struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    next_id: AtomicU64,
    /// `None` once the browser is gone.
    pending: Mutex<Option<HashMap<u64, Waiting>>>,
}

/// The browser itself, or one target attached to it.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    id: Option<Arc<str>>,
}

/// The result of a call, not yet parsed.
pub struct Reply(Box<RawValue>);

impl Reply {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, EngineError> {
        serde_json::from_str(self.0.get())
            .map_err(|error| EngineError::Failed(format!("the browser's reply was not understood: {error}")))
    }
}

impl Session {
    /// Starts reading from the wire, and returns the browser's own session with the task that reads.
    pub fn connect(wire: Wire, listener: Arc<dyn Listener>) -> (Self, tokio::task::JoinHandle<()>) {
        let pending = Mutex::new(Some(HashMap::new()));
        let connection = Connection { outgoing: wire.outgoing, next_id: AtomicU64::new(1), pending };
        let browser = Self { connection: Arc::new(connection), id: None };
        let (reader, mut incoming) = (browser.clone(), wire.incoming);
        let task = tokio::spawn(async move {
            while let Some(mut message) = incoming.next().await {
                repair_surrogates(&mut message);
                reader.dispatch(&String::from_utf8_lossy(&message), &*listener);
            }
            reader.disconnect();
            listener.disconnected();
        });
        (browser, task)
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Another session on the same connection; `None` is the browser's.
    pub fn sibling(&self, id: Option<&str>) -> Self {
        Self { connection: self.connection.clone(), id: id.map(Arc::from) }
    }

    pub fn is_connected(&self) -> bool {
        lock(&self.connection.pending).is_some()
    }

    /// Fails every call, present and future.
    pub fn disconnect(&self) {
        lock(&self.connection.pending).take();
    }

    /// Fails this session's calls that still wait for an answer.
    pub fn fail_pending(&self, error: &EngineError) {
        if let Some(pending) = lock(&self.connection.pending).as_mut() {
            for (_, (_, waiter)) in pending.extract_if(|_, call| call.0 == self.id) {
                let _ = waiter.send(Err(error.clone()));
            }
        }
    }

    /// Sends a command whose answer does not matter.
    pub fn fire<M: Method + Serialize + DeserializeOwned>(&self, params: Value) {
        self.write(self.next_id(), M::NAME, checked::<M>(params));
    }

    /// Sends a command at once, so that several can be under way before the first is awaited.
    pub fn call<M: Method + Serialize + DeserializeOwned>(
        &self,
        params: Value,
    ) -> impl Future<Output = Result<Value, EngineError>> + Send + use<M> {
        let reply = self.call_within::<M>(params, DEADLINE);
        async { reply.await?.parse() }
    }

    /// Like [`Session::call`], with a deadline of its own and a reply to parse into any type.
    pub fn call_within<M: Method + Serialize + DeserializeOwned>(
        &self,
        params: Value,
        deadline: Duration,
    ) -> impl Future<Output = Result<Reply, EngineError>> + Send + use<M> {
        let (id, connection) = (self.next_id(), self.connection.clone());
        let (waiter, answer) = oneshot::channel();
        if let Some(pending) = lock(&connection.pending).as_mut() {
            pending.insert(id, (self.id.clone(), waiter));
        }
        self.write(id, M::NAME, checked::<M>(params));
        async move {
            let Ok(answer) = tokio::time::timeout(deadline, answer).await else {
                lock(&connection.pending).as_mut().map(|pending| pending.remove(&id));
                return Err(EngineError::Stalled(format!("no answer in {} s", deadline.as_secs())));
            };
            answer.unwrap_or(Err(EngineError::Disconnected))
        }
    }

    fn next_id(&self) -> u64 {
        self.connection.next_id.fetch_add(1, Ordering::Relaxed)
    }

    fn write(&self, id: u64, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if let Some(session) = self.id() {
            message["sessionId"] = session.into();
        }
        let _ = self.connection.outgoing.send(message.to_string());
    }

    fn dispatch(&self, message: &str, listener: &dyn Listener) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Envelope<'a> {
            id: Option<u64>,
            session_id: Option<&'a str>,
            method: Option<&'a str>,
            params: Option<&'a RawValue>,
            result: Option<&'a RawValue>,
            error: Option<Value>,
        }
        let Ok(envelope) = serde_json::from_str::<Envelope<'_>>(message) else { return };
        if let Some(method) = envelope.method {
            return listener.event(
                &self.sibling(envelope.session_id),
                method,
                envelope.params.unwrap_or(RawValue::NULL),
            );
        }
        let call = lock(&self.connection.pending).as_mut().and_then(|pending| pending.remove(&envelope.id?));
        if let Some((_, waiter)) = call {
            let _ = waiter.send(match envelope.error {
                Some(error) => Err(EngineError::Failed(error["message"].as_str().unwrap_or_default().into())),
                None => Ok(Reply(envelope.result.unwrap_or(RawValue::NULL).to_owned())),
            });
        }
    }
}

/// The generated commands have no defaults, so calls give only the parameters that they use. Debug builds, and so
/// all tests, check those against the command's type, since the browser ignores a misspelt name.
fn checked<M: Method + Serialize + DeserializeOwned>(params: Value) -> Value {
    if cfg!(debug_assertions)
        && let Some(given) = params.as_object().filter(|given| !given.is_empty())
    {
        let typed = serde_json::from_value::<M>(params.clone()).and_then(serde_json::to_value);
        let known = |name: &String| typed.as_ref().is_ok_and(|typed| typed.get(name).is_some());
        assert!(given.iter().all(|(name, value)| value.is_null() || known(name)), "{}: {params} {typed:?}", M::NAME);
    }
    params
}

/// Replaces each escaped lone surrogate, which JavaScript allows and serde_json rejects, with U+FFFD.
fn repair_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\')) {
        at += found;
        match (unit(json, at), unit(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_surrogates_are_repaired_and_pairs_kept() {
        let mut json = br#""\ud83d \ud83d\udeb2 \udeb2 \\ud83d \ud83d""#.to_vec();
        repair_surrogates(&mut json);
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), "\u{fffd} 🚲 \u{fffd} \\ud83d \u{fffd}");
    }
}
