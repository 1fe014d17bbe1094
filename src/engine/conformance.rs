//! Tests an [`Engine`] against what the jobs rely on.
//!
//! The suite serves its own pages on loopback, and contacts nothing else. It asks only for what the engine's
//! [`Capabilities`] claim.
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! use sitegauge::engine::{HttpEngine, conformance};
//!
//! let failures = conformance::run(&HttpEngine::new()).await?;
//! assert!(failures.is_empty(), "{failures:#?}");
//! # Ok(())
//! # }
//! ```

mod markup;
mod operating;
mod rendering;
mod server;
mod trial;

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;

use self::trial::{Outcome, Trial};
use super::{Capabilities, Engine, EngineError};
use crate::Error;

/// Far more than one requirement takes on a busy machine.
const DEADLINE: Duration = Duration::from_secs(90);

/// Tries each requirement that the engine's capabilities call for, and gives those that it does not meet.
///
/// The engine is left open. It is an error only when the suite cannot serve its pages.
pub async fn run(engine: &dyn Engine) -> Result<Vec<Failure>, Error> {
    let mut failures = Vec::new();
    for requirement in Requirement::of(engine.capabilities()) {
        let trial = Trial::start(engine).await?;
        let attempt = AssertUnwindSafe(requirement.attempt(&trial)).catch_unwind();
        let cause = match tokio::time::timeout(DEADLINE, attempt).await {
            Ok(Ok(Ok(()))) => continue,
            Ok(Ok(Err(cause))) => cause,
            Ok(Err(_)) => Cause::Panicked,
            Err(_) => Cause::TimedOut,
        };
        failures.push(Failure { requirement, cause });
    }
    Ok(failures)
}

/// A requirement that an engine does not meet.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{requirement:?}: {cause}")]
#[non_exhaustive]
pub struct Failure {
    /// What was tried.
    pub requirement: Requirement,
    /// The first thing that went wrong with it.
    pub cause: Cause,
}

/// How an engine fell short.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// A method returned an error.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// A method gave a wrong answer, or the server saw what it should not have.
    #[error("{subject}: expected {expected}, found {actual}")]
    #[non_exhaustive]
    Mismatch {
        /// What was looked at.
        subject: String,
        /// What it should have been.
        expected: String,
        /// What it was.
        actual: String,
    },
    /// A method never returned.
    #[error("no answer in {} s", DEADLINE.as_secs())]
    TimedOut,
    /// A method panicked.
    #[error("the engine panicked")]
    Panicked,
}

/// One thing that the jobs rely on. Later releases may add more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// Every engine: `load` gives the status and the address after redirects.
    Load,
    /// Every engine: an error status, a redirect loop, a lost connection and a time-out are a `Load`, not an error.
    FailedLoad,
    /// Every engine: `snapshot` gives the document's title, text and links, and has layout if the engine renders.
    Markup,
    /// Every engine: it follows no redirect that the request's `Policy` forbids.
    Policy,
    /// Every engine: it sends the request's headers and cookies to their own origin, and to no other.
    Credentials,
    /// Every engine: pages share no cookies, and `cookies` gives those that were set. One that does not render may
    /// give none.
    Cookies,
    /// Rendering: a snapshot has boxes, the styles that were asked for, shadow roots and frames.
    Layout,
    /// Rendering: it honours the request's `viewport`, `dark`, `preload` and `hold`.
    Request,
    /// Rendering: `activity` lists console messages and requests.
    Activity,
    /// Rendering: `open` and `settle` wait for what the page is fetching.
    Settle,
    /// Rendering: `reload` forgets what the page stored.
    Reload,
    /// Rendering: `resize` lays the page out anew.
    Resize,
    /// Rendering: `screenshot` shows each kind of area.
    Screenshot,
    /// Rendering: `find`, `find_all` and `frame_origin` reach into shadow roots and frames.
    Find,
    /// Rendering: `call` and `call_in_frames` run in the right world and frames.
    Call,
    /// Rendering: `accessibility` gives roles and names.
    Accessibility,
    /// Rendering: `force_states` starts and ends a state.
    ForceStates,
    /// Rendering: `declarations` gives an element's own and inherited ones.
    Declarations,
    /// Operating: `input` moves, clicks, types and presses keys, with trusted events.
    Input,
    /// Operating: from the first input on, also after a reload, no POST reaches the server.
    HoldsWrites,
    /// Operating: from the first input on, no WebSocket message reaches the server.
    HoldsSocketMessages,
    /// Operating: with `Guard::stay` a navigation is recorded and not followed, and without it, it is followed.
    Stay,
    /// Operating: a request that carries a probe value is held, unless the guard sends those.
    ProbeValues,
}

impl Requirement {
    fn of(capabilities: Capabilities) -> Vec<Self> {
        let mut all = vec![Self::Load, Self::FailedLoad, Self::Markup, Self::Policy, Self::Credentials, Self::Cookies];
        if capabilities.renders {
            all.extend([Self::Layout, Self::Request, Self::Activity, Self::Settle, Self::Reload, Self::Resize]);
            all.extend([Self::Screenshot, Self::Find, Self::Call, Self::Accessibility]);
            all.extend([Self::ForceStates, Self::Declarations]);
        }
        if capabilities.operates {
            all.extend([Self::Input, Self::HoldsWrites, Self::HoldsSocketMessages, Self::Stay, Self::ProbeValues]);
        }
        all
    }

    async fn attempt(self, trial: &Trial<'_>) -> Outcome {
        match self {
            Self::Load => markup::load(trial).await,
            Self::FailedLoad => markup::failed_load(trial).await,
            Self::Markup => markup::markup(trial).await,
            Self::Policy => markup::policy(trial).await,
            Self::Credentials => markup::credentials(trial).await,
            Self::Cookies => markup::cookies(trial).await,
            Self::Layout => rendering::layout(trial).await,
            Self::Request => rendering::request(trial).await,
            Self::Activity => rendering::activity(trial).await,
            Self::Settle => rendering::settle(trial).await,
            Self::Reload => rendering::reload(trial).await,
            Self::Resize => rendering::resize(trial).await,
            Self::Screenshot => rendering::screenshot(trial).await,
            Self::Find => rendering::find(trial).await,
            Self::Call => rendering::call(trial).await,
            Self::Accessibility => rendering::accessibility(trial).await,
            Self::ForceStates => rendering::force_states(trial).await,
            Self::Declarations => rendering::declarations(trial).await,
            Self::Input => operating::input(trial).await,
            Self::HoldsWrites => operating::holds_writes(trial).await,
            Self::HoldsSocketMessages => operating::holds_socket_messages(trial).await,
            Self::Stay => operating::stay(trial).await,
            Self::ProbeValues => operating::probe_values(trial).await,
        }
    }
}
