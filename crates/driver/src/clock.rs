//! Every wait for a page goes through here, so that a log or a trace can say what the time was spent on.

use std::time::Duration;

use serde_json::json;
use sitegauge_core::{EngineError, Page};
use tracing::{Instrument, debug_span};

use crate::scripts::PRELOADED;

/// The longest wait for the timers and requests that a click started.
pub const CLICK_WORK: Duration = Duration::from_secs(3);
/// The longest that a search waits for the typing to stop.
pub const DEBOUNCE: Duration = Duration::from_millis(1500);
/// How long a slow picture or frame may put off the load event.
pub const LOAD_EVENT: Duration = Duration::from_secs(4);
/// How long the browser may take to report what it has already done.
pub const REPORTING: Duration = Duration::from_secs(2);
/// The pause between two looks at a page that sends no event, which leaves the CPU to the page.
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Waits for something, which `reason` names.
pub async fn wait<T>(reason: &'static str, until: impl Future<Output = T>) -> T {
    until.instrument(debug_span!("wait", reason)).await
}

pub async fn pause(reason: &'static str, length: Duration) {
    wait(reason, tokio::time::sleep(length)).await;
}

/// Fires the page's time-outs that are due within `length`, in place of waiting for them. Says whether there were any.
pub async fn run_ahead(page: &dyn Page, length: Duration) -> Result<bool, EngineError> {
    PRELOADED.call("runAhead", json!(length.as_millis())).in_main_world().run(page).await
}
