//! Every wait for a page goes through here, so that a log or a trace can say what the time was spent on.
//!
//! Time in which a page only waits for its own timers is not spent: its clock is moved ahead, and they fire at once.

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::{EngineError, Page};
use tracing::{Instrument, debug_span};

use crate::readiness::Timers;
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

/// A page may work hard for each timer and frame.
const PASSING: Duration = Duration::from_secs(45);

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

/// Runs the animations that scripts draw frame by frame to their end.
pub async fn end_frames(page: &dyn Page) -> Result<(), EngineError> {
    page.call_in_frames(&PRELOADED.call("endFrames", Value::Null).in_main_world().within(PASSING)).await.map(drop)
}

/// Has the page do what it would in this time, and draw what that asks for. Says whether it did anything.
pub async fn pass(page: &dyn Page, length: Duration) -> Result<bool, EngineError> {
    let mut left = length;
    let mut has_worked = false;
    while !left.is_zero() {
        let step = timers(page).await.step().min(left);
        if skip(page, step).await? {
            page.settle_after_input().await?;
            has_worked = true;
        }
        left -= step;
    }
    Ok(has_worked)
}

/// Has the page do all that it set a timer for as it started.
pub async fn finish_start(page: &dyn Page) -> Result<(), EngineError> {
    pass(page, Duration::from_millis(timers(page).await.late)).await.map(drop)
}

pub(crate) async fn timers(page: &dyn Page) -> Timers {
    PRELOADED.call("timers", Value::Null).in_main_world().run(page).await.unwrap_or_default()
}

/// One step of [`pass`], with no wait for what it starts.
pub(crate) async fn skip(page: &dyn Page, length: Duration) -> Result<bool, EngineError> {
    let call = PRELOADED.call("pass", json!(length.as_millis())).in_main_world().within(PASSING);
    Ok(page.call_in_frames(&call).await?.contains(&Value::Bool(true)))
}
