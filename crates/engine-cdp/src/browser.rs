//! One browser, local or remote, with every request in it intercepted.

use std::sync::{Arc, Mutex};

use headless_chrome::protocol::cdp::{self, Fetch, Target};
use serde_json::json;
use sitegauge_core::EngineError;
use tokio_util::task::AbortOnDropHandle;

use crate::events::Router;
use crate::launch::{Launch, Process};
use crate::transport::{Session, Wire};
use crate::{find, lock};

/// Earlier ones lack `URL.parse`, which the page scripts use.
const OLDEST_VERSION: u32 = 126;

pub struct Browser {
    pub session: Session,
    pub router: Arc<Router>,
    process: Mutex<Option<Process>>,
    reader: AbortOnDropHandle<()>,
}

impl Browser {
    /// The browser that the user chose, or the first one on this machine that starts.
    pub async fn start(launch: &Launch) -> Result<Self, EngineError> {
        if let Some(address) = launch.browser.as_deref().filter(|_| launch.is_remote()) {
            // The path and the query of a hosted browser's address are its secret.
            let name = format!("the browser at {}", address.split(['/', '?']).nth(2).unwrap_or_default());
            let connected = async { Self::connect(Wire::over_websocket(address).await?, None).await };
            return connected.await.map_err(|cause| EngineError::Failed(format!("{name} did not start: {cause}")));
        }
        let mut failures = Vec::new();
        for program in find::browsers(launch.browser.as_deref()).map_err(EngineError::Failed)? {
            let started = async {
                let (process, wire) = Process::start(&program, launch).await.map_err(|error| error.to_string())?;
                Self::connect(wire, Some(process)).await
            };
            match started.await {
                Ok(browser) => return Ok(browser),
                Err(cause) => failures.push((program, cause)),
            }
        }
        failures.dedup_by(|later, earlier| later.1 == earlier.1);
        let told = failures.iter().map(|(program, cause)| format!("{} did not start: {cause}", program.display()));
        Err(EngineError::Failed(match told.collect::<Vec<_>>().join("; ") {
            nothing if nothing.is_empty() => find::none_found(),
            told => told,
        }))
    }

    async fn connect(wire: Wire, process: Option<Process>) -> Result<Self, String> {
        let router = Arc::new(Router::new(process.is_none()));
        let (session, reader) = Session::connect(wire, router.clone());
        let reader = AbortOnDropHandle::new(reader);
        // Interception on the browser also sees popups, out-of-process frames and workers, which a tab's does not.
        let ready = tokio::try_join!(
            session.call::<cdp::Browser::GetVersion>(json!({})),
            session.call::<Fetch::Enable>(json!({"handleAuthRequests": true})),
            session.call::<Target::SetDiscoverTargets>(json!({"discover": true})),
        );
        let (version, ..) =
            ready.map_err(|error| process.as_ref().map_or_else(|| error.to_string(), Process::last_words))?;
        let product = version["product"].as_str().unwrap_or_default();
        if let Some(major @ ..OLDEST_VERSION) = product.split(['/', '.']).nth(1).and_then(|major| major.parse().ok()) {
            return Err(format!("it is version {major}, and sitegauge needs {OLDEST_VERSION} or later; update it"));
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
