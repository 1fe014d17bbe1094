//! Waits until a page is ready, by the rule in [`crate::readiness`].

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::evidence::{ResourceKind, Unready};
use sitegauge_core::{EngineError, site, words};
use tokio::time::Instant;

use crate::lock;
use crate::monitor::State;
use crate::page::DrivenPage;
use crate::readiness::{self, Next, POLL, Pending, SPINNER, Sight, Timers, Waited};
use crate::scripts::{PRELOADED, QUIET};

/// Says why the page is not ready, if it is not.
pub async fn settle(page: &DrivenPage, waits_for_timers: bool) -> Result<Option<Unready>, EngineError> {
    let monitor = &page.monitor;
    let deadline = Instant::now() + monitor.request.timeout;
    let mut last_busy = Instant::now();
    let mut last_without_content = Instant::now();
    let mut for_timers = Duration::ZERO;
    loop {
        let ended = monitor.read(|state| state.ended);
        let mut sight: Sight = QUIET.call("quiet", json!(words::LOADING.phrases())).run(page).await?;
        let timers = match waits_for_timers {
            true => PRELOADED.call("timers", Value::Null).in_main_world().run(page).await.unwrap_or_default(),
            false => Timers::default(),
        };
        let path =
            monitor.read(|state| state.document.url.as_ref().map(|url| url.path().to_owned())).unwrap_or_default();
        let on_this_page = |spinner: &String| format!("{path} {spinner}");
        sight.spinners.retain(|spinner| !lock(&page.decorations).contains(&on_this_page(spinner)));
        let (pending, is_stale) = monitor.read(|state| (pending(page, state), state.ended != ended));
        let now = Instant::now();
        if !pending.is_empty() || is_stale {
            last_busy = now;
        }
        if sight.is_blank || !sight.spinners.is_empty() {
            last_without_content = now;
        }
        let waited = Waited {
            is_over: now >= deadline,
            idle: now - last_busy,
            with_content: now - last_without_content,
            for_timers,
        };
        match readiness::next(&sight, &timers, &pending, &waited) {
            // An answer that came during the look may not have been drawn yet.
            Next::Ready if is_stale && waited.with_content < POLL && !waited.is_over => {}
            Next::Ready => {
                if !sight.is_blank && (waited.idle >= SPINNER || waited.is_over) {
                    lock(&page.decorations).extend(sight.spinners.iter().map(on_this_page));
                }
                return Ok(None);
            }
            Next::GiveUp(unready) => return Ok(Some(unready)),
            Next::Watch(longest) => {
                let is_calm = |state: &State| {
                    !pending.is_empty()
                        && self::pending(page, state).iter().all(|request| request.is_background)
                        && state.ended != ended
                };
                monitor.wait((now + longest).min(deadline), is_calm).await?;
            }
            Next::Timers(wait) => {
                for_timers += wait;
                // The page does the waiting, so that its timers have fired by then, however busy the machine is.
                QUIET.call("pause", json!(wait.as_millis())).run::<()>(page).await?;
            }
        }
    }
}

/// Requests that may still change what the page shows, in the order in which they began.
fn pending(page: &DrivenPage, state: &State) -> Vec<Pending> {
    let address = state.document.url.as_ref().unwrap_or(&page.monitor.request.url);
    let mut flights: Vec<_> = state.in_flight.iter().collect();
    flights.sort_by_key(|(_, flight)| flight.index);
    let pending = flights.into_iter().filter_map(|(id, flight)| {
        let request = state.activity.requests.get(flight.index).filter(|request| !site::is_tracker(&request.url))?;
        let is_own = site::same_site(&request.url, address);
        let is_background = match request.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font => false,
            ResourceKind::Fetch | ResourceKind::Document => !is_own || state.recurs(id),
            _ => return None,
        };
        let is_own_code = is_own && matches!(request.kind, ResourceKind::Script | ResourceKind::Style);
        Some(Pending {
            name: site::name_of(&request.url, address),
            is_own_code,
            is_background,
            age: flight.started.elapsed(),
        })
    });
    pending.collect()
}
