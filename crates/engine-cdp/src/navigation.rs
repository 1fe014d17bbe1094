//! Loading a page and waiting until it has settled.

use std::time::Duration;

use headless_chrome::protocol::cdp::{Network, Page, Runtime, Storage};
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::evidence::{Load, Request, RequestEnd, ResourceKind};
use sitegauge_core::{EngineError, Page as _, limits, site};
use tokio::time::Instant;
use url::{Position, Url};

use crate::lock;
use crate::script::PAGE;
use crate::state::{State, explain};
use crate::tab::{PRELOADED, Tab};

/// How long a slow picture or frame may put off the load event.
const LOAD_EVENT: Duration = Duration::from_secs(4);
/// How long a page that shows something waits for one of its own requests.
const REQUEST: Duration = Duration::from_secs(2);
/// How long a page that shows something may go on changing.
const SETTLING: Duration = Duration::from_secs(3);
/// How long a blank page may wait for its requests and timers.
const BLANK: Duration = Duration::from_secs(10);
/// A longer document is held to the limits before any time is spent on it.
const SIZED_UP_BYTES: usize = 100_000;
/// More documents than this in a row are a reload loop.
const MOST_DOCUMENTS: u32 = 6;

/// Loads the tab's address, following redirects by header, markup or script.
pub async fn load(tab: &Tab) -> Result<Load, EngineError> {
    tab.shared.update(|state| (state.loading, state.document) = (true, Default::default()));
    let problem = arrive(tab).await;
    tab.shared.update(|state| state.loading = false);
    let (url, status) = tab.shared.read(|state| (state.document.url.clone(), state.document.status));
    let url = url.filter(site::is_web).unwrap_or_else(|| tab.shared.request.url.clone());
    Ok(match problem? {
        None => Load::answered(url, status.unwrap_or(200)),
        Some(Problem::Answered(url, status)) => Load::answered(url, status),
        Some(Problem::NotTried(reason)) => Load::refused(url, reason),
        Some(Problem::Failed(cause)) => {
            tab.session.fire::<Page::StopLoading>(json!({}));
            Load::failed(url, cause)
        }
    })
}

enum Problem {
    Failed(String),
    NotTried(String),
    /// An error status with no document to show.
    Answered(Url, u16),
}

async fn arrive(tab: &Tab) -> Result<Option<Problem>, EngineError> {
    let (request, shared) = (&tab.shared.request, &tab.shared);
    let deadline = Instant::now() + request.timeout;
    let seconds = request.timeout.as_secs();
    let reply = match tab.session.call_within::<Page::Navigate>(json!({"url": request.url}), request.timeout).await {
        Err(EngineError::Stalled(_)) => {
            return Ok(Some(Problem::Failed(format!("timed out: no answer in {seconds} s"))));
        }
        reply => reply?.parse::<Value>()?,
    };
    if reply["isDownload"] == true {
        return Ok(Some(Problem::NotTried("it is a file to download, not a page".into())));
    }
    if let Some(code) = reply["errorText"].as_str() {
        let ended = |state: &State| main_request(state).is_some_and(|request| request.end != RequestEnd::Pending);
        shared.wait(Instant::now() + REQUEST, ended).await?;
        return Ok(Some(shared.read(|state| why_not_loaded(state, code))));
    }
    loop {
        let too_large = |state: &State| state.document.bytes > limits::DOCUMENT_BYTES;
        let looping = |state: &State| state.document.commits > MOST_DOCUMENTS;
        let parsed = |state: &State| state.document.commits > 0 && state.document.parsed;
        if !shared.wait(deadline, |state| parsed(state) || too_large(state) || looping(state)).await? {
            tab.session.fire::<Runtime::TerminateExecution>(json!({}));
            let blocker = shared.read(|state| blocker(state, &request.url));
            return Ok(Some(Problem::Failed(format!("timed out: still loading after {seconds} s{blocker}"))));
        }
        if shared.read(too_large) {
            return Ok(Some(Problem::Failed(format!("the document is over {} MiB", limits::DOCUMENT_BYTES >> 20))));
        }
        if shared.read(looping) {
            return Ok(Some(Problem::Failed("a reload loop: the page keeps loading another document".into())));
        }
        if shared.read(|state| state.document.is_error_page) {
            return Ok(Some(shared.read(|state| why_not_loaded(state, "net::ERR_FAILED"))));
        }
        let commits = shared.read(|state| state.document.commits);
        if shared.read(|state| state.document.bytes > SIZED_UP_BYTES)
            && let Ok((elements, depth)) = PAGE.call("size", Value::Null).within(LOAD_EVENT).run(tab).await
        {
            crate::snapshot::require_within_limits(elements, depth)?;
        }
        let replaced = |state: &State| state.document.commits != commits;
        shared.wait(Instant::now() + LOAD_EVENT, |state| state.document.loaded || replaced(state)).await?;
        let settled = tab.settle().await;
        let leaving = |state: &State| state.in_flight.values().any(|flight| flight.is_main_document);
        shared.wait(deadline, |state| replaced(state) || !leaving(state)).await?;
        match settled {
            _ if shared.read(replaced) => {}
            Err(EngineError::Stalled(_)) => return Ok(Some(Problem::Failed("a script freezes the page".into()))),
            // A call is cut off when the document is swapped, which can be reported a moment later.
            Err(EngineError::Failed(_)) if shared.wait(Instant::now() + REQUEST, replaced).await? => {}
            Err(EngineError::Failed(_)) => return Ok(None),
            settled => return settled.map(|()| None),
        }
    }
}

fn main_request(state: &State) -> Option<&Request> {
    state.activity.requests.get(state.document.request?)
}

fn why_not_loaded(state: &State, code: &str) -> Problem {
    match main_request(state) {
        Some(Request { url, status: Some(status @ (204 | 400..)), .. }) => Problem::Answered(url.clone(), *status),
        Some(Request { end: RequestEnd::Refused(reason), .. }) => Problem::NotTried(reason.clone()),
        Some(Request { end: RequestEnd::Failed(cause), .. }) => Problem::Failed(cause.clone()),
        _ if code.ends_with("INVALID_AUTH_CREDENTIALS") => Problem::Failed("HTTP 401: it asks for a login".into()),
        _ => Problem::Failed(explain(code)),
    }
}

/// Names the request that a page which never finished loading still waits for.
fn blocker(state: &State, page: &Url) -> String {
    let pending = state.activity.requests.iter().find(|request| {
        request.end == RequestEnd::Pending && matches!(request.kind, ResourceKind::Script | ResourceKind::Style)
    });
    pending.map(|request| format!(", waiting for {}", site::name_of(&request.url, page))).unwrap_or_default()
}

/// Leaves the page and clears what it stored, keeping the browser's caches warm.
pub async fn leave_and_forget(tab: &Tab) -> Result<(), EngineError> {
    let origin = tab.load().final_url.origin().ascii_serialization();
    tab.call(&PAGE.call("forgetSession", Value::Null)).await?;
    tab.shared.update(|state| state.document.parsed = false);
    tab.session.call::<Page::Navigate>(json!({"url": "about:blank"})).await?;
    tab.shared.wait(Instant::now() + REQUEST, |state| state.document.parsed).await?;
    let kinds = "local_storage,indexeddb,cache_storage,service_workers,file_systems";
    tokio::try_join!(
        tab.session.call::<Storage::ClearDataForOrigin>(json!({"origin": origin, "storageTypes": kinds})),
        tab.session.call::<Network::ClearBrowserCookies>(json!({})),
    )?;
    tab.shared.update(|state| state.interfered = false);
    Ok(())
}

/// What the page's timers are up to, in milliseconds from now.
#[derive(Deserialize, Default)]
struct Timers {
    /// Until the last short timer from the page's start fires.
    soon: u64,
    /// Until the next of any of its timers fires.
    next: Option<u64>,
}

/// Settles on a quiet DOM, not on a silent network: polls and streams never end.
pub async fn settle(tab: &Tab) -> Result<(), EngineError> {
    let started = Instant::now();
    let mut wait_ms = 0;
    loop {
        let blank: bool = PAGE.call("quiet", json!(wait_ms)).run(tab).await?;
        let timers: Timers = PRELOADED.call("timers", Value::Null).in_main_world().run(tab).await.unwrap_or_default();
        let ceiling = started + if blank { BLANK } else { SETTLING };
        let awaited = tab.shared.read(|state| awaited_requests(tab, state, blank));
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
            if !tab.shared.wait(until.min(ceiling), |state| ended(state) >= enough).await? && !blank {
                let unanswered = |request: &Awaited| tab.shared.read(|state| state.in_flight.contains_key(&request.id));
                let unanswered: Vec<_> =
                    awaited.into_iter().filter(unanswered).map(|request| request.address).collect();
                lock(&tab.browser.long_polls).extend(unanswered);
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
fn awaited_requests(tab: &Tab, state: &State, blank: bool) -> Vec<Awaited> {
    let page = state.document.url.as_ref().unwrap_or(&tab.shared.request.url);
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
                || lock(&tab.browser.long_polls).contains(address)
        };
        let worth_it = blank || (flight.started.elapsed() < REQUEST && !is_poll());
        let awaited = Awaited { id: id.clone(), address: address.into(), started: flight.started };
        (matters && worth_it && !site::is_tracker(&request.url)).then_some(awaited)
    });
    awaited.collect()
}
