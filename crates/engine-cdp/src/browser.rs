//! One browser, local or remote, with every request in it intercepted.

use std::sync::{Arc, Mutex};

use headless_chrome::protocol::cdp::{Fetch, Target};
use serde_json::json;
use sitegauge_core::EngineError;
use tokio_util::task::AbortOnDropHandle;

use crate::events::Router;
use crate::launch::{self, Process};
use crate::lock;
use crate::transport::{Session, Wire};

pub struct Browser {
    pub session: Session,
    pub router: Arc<Router>,
    process: Mutex<Option<Process>>,
    reader: AbortOnDropHandle<()>,
}

impl Browser {
    pub async fn start(choice: Option<&str>, with_mouse: bool) -> Result<Self, EngineError> {
        let remote = choice.filter(|choice| is_remote(choice));
        let (name, process, wire) = match remote {
            Some(address) => {
                // The path and the query of a hosted browser's address are its secret.
                let name = format!("the browser at {}", address.split(['/', '?']).nth(2).unwrap_or_default());
                let wire = Wire::over_websocket(address).await.map_err(|cause| not_started(&name, cause))?;
                (name, None, wire)
            }
            None => {
                let program = launch::find(choice).map_err(EngineError::Failed)?;
                let name = program.display().to_string();
                let (process, wire) =
                    Process::start(&program, with_mouse).await.map_err(|cause| not_started(&name, cause))?;
                (name, Some(process), wire)
            }
        };
        let router = Arc::new(Router::new(remote.is_some()));
        let (session, reader) = Session::connect(wire, router.clone());
        let reader = AbortOnDropHandle::new(reader);
        // Interception on the browser also sees popups, out-of-process frames and workers, which a tab's does not.
        let ready = tokio::try_join!(
            session.call::<Fetch::Enable>(json!({"handleAuthRequests": true})),
            session.call::<Target::SetDiscoverTargets>(json!({"discover": true})),
        );
        if let Err(error) = ready {
            return Err(not_started(&name, process.as_ref().map_or_else(|| error.to_string(), Process::last_words)));
        }
        Ok(Self { session, router, process: Mutex::new(process), reader })
    }

    pub fn is_alive(&self) -> bool {
        self.session.is_connected()
    }

    /// Ends a local browser now, even while pages still refer to it. A remote one is only left.
    pub fn stop(&self) {
        lock(&self.process).take();
        self.reader.abort();
        self.session.disconnect();
    }
}

/// Whether the user's choice of browser is the address of a running one.
pub fn is_remote(choice: &str) -> bool {
    choice.starts_with("ws://") || choice.starts_with("wss://")
}

fn not_started(name: &str, cause: impl std::fmt::Display) -> EngineError {
    EngineError::Failed(format!("{name} did not start: {cause}"))
}
