//! Waits until a page is ready, by the rule in [`crate::readiness`].

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;
use sitegauge_core::evidence::{ResourceKind, Unready};
use sitegauge_core::{EngineError, site, words};
use tokio::time::Instant;

use crate::monitor::State;
use crate::page::DrivenPage;
use crate::readiness::{self, Next, POLL, Pending, SPINNER, Sight, Timers, Waited};
use crate::scripts::QUIET;
use crate::{clock, lock};

/// What was waited for in vain on a page that showed its content. Later loads do not wait for it again.
#[derive(Default)]
pub struct Futile {
    /// Spinners that stayed with nothing under way.
    spinners: HashSet<String>,
    /// WebSocket messages that got no answer as a page loaded.
    messages: HashSet<String>,
}

/// Says why the page is not ready, if it is not.
pub async fn settle(page: &DrivenPage, waits_for_timers: bool) -> Result<Option<Unready>, EngineError> {
    let monitor = &page.monitor;
    let deadline = Instant::now() + monitor.request.timeout;
    let mut last_busy = Instant::now();
    let mut last_without_content = Instant::now();
    let mut for_timers = Duration::ZERO;
    loop {
        let ended = monitor.read(|state| state.ended);
        let mut sight: Sight =
            clock::wait("a quiet document", QUIET.call("quiet", json!(words::LOADING.phrases())).run(page)).await?;
        let mut timers = match waits_for_timers {
            true => clock::timers(page).await,
            false => Timers::default(),
        };
        let path =
            monitor.read(|state| state.document.url.as_ref().map(|url| url.path().to_owned())).unwrap_or_default();
        let on_this_page = |spinner: &String| format!("{path} {spinner}");
        sight.spinners.retain(|spinner| !lock(&page.futile).spinners.contains(&on_this_page(spinner)));
        // A spinner may be waiting for what a tamper keeps from it.
        sight.spinners.retain(|_| monitor.read(|state| state.tampers.is_empty()));
        let (pending, is_stale) = monitor.read(|state| (pending(page, state), state.ended != ended));
        if monitor.read(|state| state.sockets.has_silent_one()) {
            // A server that has not spoken yet may do so at any moment, as a timer that is due would.
            timers.next = Some(0);
        }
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
                    lock(&page.futile).spinners.extend(sight.spinners.iter().map(on_this_page));
                }
                let unanswered = monitor.read(|state| unanswered_messages(state).cloned().collect::<Vec<_>>());
                lock(&page.futile).messages.extend(unanswered);
                return Ok(None);
            }
            Next::GiveUp(unready) => return Ok(Some(unready)),
            Next::Watch(longest) => {
                let is_calm = |state: &State| {
                    !pending.is_empty()
                        && self::pending(page, state).iter().all(|request| request.is_background)
                        && state.ended != ended
                };
                monitor
                    .wait("requests, or content in place of a spinner", (now + longest).min(deadline), is_calm)
                    .await?;
            }
            Next::Skip(step) => {
                for_timers += step;
                clock::skip(page, step).await?;
            }
            Next::Pause(wait) => {
                for_timers += wait;
                // The page does the waiting, so that its timers have fired by then, however busy the machine is.
                clock::wait("the timers of its start", QUIET.call("pause", json!(wait.as_millis())).run::<()>(page))
                    .await?;
            }
        }
    }
}

/// Requests that may still change what the page shows, in the order in which they began.
fn pending(page: &DrivenPage, state: &State) -> Vec<Pending> {
    let address = state.document.url.as_ref().unwrap_or(&page.monitor.request.url);
    let mut flights: Vec<_> = state.in_flight.iter().filter(|(id, _)| !state.stalled.contains(id)).collect();
    flights.sort_by_key(|(_, flight)| flight.index);
    let pending = flights.into_iter().filter_map(|(id, flight)| {
        let request = state.activity.requests.get(flight.index).filter(|request| !site::is_tracker(&request.url))?;
        let is_own = site::same_site(&request.url, address);
        let is_background = match request.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font => false,
            ResourceKind::Socket if state.question(id).is_some_and(|it| lock(&page.futile).messages.contains(it)) => {
                return None;
            }
            ResourceKind::Fetch | ResourceKind::Document | ResourceKind::Socket => !is_own || state.recurs(id),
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

fn unanswered_messages(state: &State) -> impl Iterator<Item = &String> {
    let is_a_message =
        |index: usize| state.activity.requests.get(index).is_some_and(|it| it.kind == ResourceKind::Socket);
    let overdue = state.in_flight.iter().filter(move |(_, it)| it.started.elapsed() >= POLL && is_a_message(it.index));
    overdue.filter_map(|(id, _)| state.question(id)).filter(|_| state.is_loading)
}
