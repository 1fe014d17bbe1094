//! Waiting until a page has settled.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::evidence::{RequestEnd, ResourceKind};
use sitegauge_core::{EngineError, site};
use tokio::time::Instant;
use url::Position;

use crate::lock;
use crate::monitor::State;
use crate::page::DrivenPage;
use crate::readiness::{BLANK, REQUEST, SETTLING};
use crate::scripts::{PRELOADED, QUIET};

/// What the page's timers are up to, in milliseconds from now.
#[derive(Deserialize, Default)]
struct Timers {
    /// Until the last short timer from the page's start fires.
    soon: u64,
    /// Until the next of any of its timers fires.
    next: Option<u64>,
}

/// Settles on a quiet DOM, not on a silent network: polls and streams never end.
pub async fn settle(tab: &DrivenPage) -> Result<(), EngineError> {
    let started = Instant::now();
    let mut wait_ms = 0;
    loop {
        let blank: bool = QUIET.call("quiet", json!(wait_ms)).run(tab).await?;
        let timers: Timers = PRELOADED.call("timers", Value::Null).in_main_world().run(tab).await.unwrap_or_default();
        let ceiling = started + if blank { BLANK } else { SETTLING };
        let awaited = tab.monitor.read(|state| awaited_requests(tab, state, blank));
        if Instant::now() >= ceiling {
            return Ok(());
        }
        wait_ms = 0;
        if let Some(latest) = awaited.iter().map(|request| request.started).max() {
            // While blank, any one request may be what the page waits for, so look again after each.
            let ended =
                |state: &State| awaited.iter().filter(|request| !state.in_flight.contains_key(&request.id)).count();
            let until = if blank { Instant::now() + Duration::from_millis(250) } else { latest + REQUEST };
            let enough = if blank { 1 } else { awaited.len() };
            if !tab.monitor.wait(until.min(ceiling), |state| ended(state) >= enough).await? && !blank {
                let unanswered =
                    |request: &Awaited| tab.monitor.read(|state| state.in_flight.contains_key(&request.id));
                let unanswered: Vec<_> =
                    awaited.into_iter().filter(unanswered).map(|request| request.address).collect();
                lock(&tab.long_polls).extend(unanswered);
            }
        } else if timers.soon > 0 && started.elapsed() < SETTLING / 2 {
            wait_ms = timers.soon;
        } else if let Some(next) =
            timers.next.filter(|next| blank && started.elapsed().as_millis() as u64 + next < 5000)
        {
            wait_ms = next.max(50);
        } else {
            return Ok(());
        }
    }
}

struct Awaited {
    id: String,
    address: String,
    started: Instant,
}

/// Requests that may still change what the page shows.
fn awaited_requests(tab: &DrivenPage, state: &State, blank: bool) -> Vec<Awaited> {
    let page = state.document.url.as_ref().unwrap_or(&tab.monitor.request.url);
    let since_load = state.activity.requests.get(state.document.request.unwrap_or(0)..).unwrap_or_default();
    let awaited = state.in_flight.iter().filter_map(|(id, flight)| {
        let request = state.activity.requests.get(flight.index)?;
        let matters = match request.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font => true,
            ResourceKind::Fetch | ResourceKind::Document => blank || site::same_site(&request.url, page),
            _ => false,
        };
        let address = &request.url[..Position::AfterPath];
        let is_poll = || {
            since_load
                .iter()
                .any(|other| other.end == RequestEnd::Finished && other.url == request.url && other.method == "GET")
                || lock(&tab.long_polls).contains(address)
        };
        let worth_it = blank || (flight.started.elapsed() < REQUEST && !is_poll());
        let awaited = Awaited { id: id.clone(), address: address.into(), started: flight.started };
        (matters && worth_it && !site::is_tracker(&request.url)).then_some(awaited)
    });
    awaited.collect()
}
