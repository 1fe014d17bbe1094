//! Connections, for both engines: which certificates count, and the way through a company's proxy.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod bridge;
pub mod trust;
pub mod upstream;

use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};

/// How long a listener rests after an error, which would otherwise come again at once.
const REST: Duration = Duration::from_millis(20);

/// The next connection. An error does not end the listening.
pub async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                return stream;
            }
            Err(error) => {
                sitegauge_core::shortage::report(&error);
                tokio::time::sleep(REST).await;
            }
        }
    }
}
