//! Loading a page, following redirects by header, markup or script.

use serde_json::Value;
use sitegauge_core::evidence::{Load, Request, RequestEnd, ResourceKind, Unready};
use sitegauge_core::{EngineError, Page, limits, pace, site};
use tokio::time::Instant;
use tracing::{Instrument, debug_span};
use url::Url;

use crate::backend::Navigation;
use crate::clock::{LOAD_EVENT, REPORTING};
use crate::lock;
use crate::monitor::State;
use crate::page::DrivenPage;
use crate::scripts::{PRELOADED, QUIET};

/// A longer document is held to the limits before any time is spent on it.
const SIZED_UP_BYTES: usize = 100_000;
/// More documents than this in a row are a reload loop.
const MOST_DOCUMENTS: u32 = 6;

/// Why there is no page.
enum Problem {
    Failed(String),
    TimedOut(String),
    NotTried(String),
    /// An error status with no document to show.
    Answered(Url, u16),
}

/// Loads the page, and again while the site answers it or a part of it with 429 or 503.
pub async fn load(page: &DrivenPage, url: &Url) -> Result<Load, EngineError> {
    let mut retries = 0..pace::RETRIES;
    loop {
        let said_before = page.monitor.read(|state| state.activity.console.len());
        let load = load_once(page, url).instrument(debug_span!("load", url = url.path())).await?;
        let Some((refused, retry_after)) = page.monitor.update(|state| state.refusal.take()) else { return Ok(load) };
        if page.monitor.request.policy.pace.back_off(&refused.url, retry_after) && retries.next().is_some() {
            leave(page).await?;
            // What the refusal broke is not the site's fault.
            page.monitor.update(|state| state.activity.console.truncate(said_before));
            continue;
        }
        if refused.status == Some(429) && refused.kind != ResourceKind::Image {
            *lock(&page.unready) = Some(Unready::Throttled(site::name_of(&refused.url, &load.final_url)));
        }
        return Ok(load.unless_throttled());
    }
}

async fn load_once(page: &DrivenPage, asked: &Url) -> Result<Load, EngineError> {
    *lock(&page.unready) = None;
    let monitor = &page.monitor;
    monitor.update(|state| {
        state.is_loading = true;
        state.document = Default::default();
        state.refusal = None;
    });
    let problem = arrive(page, asked).await;
    monitor.update(|state| state.is_loading = false);
    let document = monitor.read(|state| state.document.clone());
    let url = document.url.filter(site::is_web).unwrap_or_else(|| asked.clone());
    let problem = problem?;
    if matches!(problem, Some(Problem::Failed(_) | Problem::TimedOut(_))) {
        page.tab.stop_loading();
    }
    Ok(match problem {
        None => Load::answered(url, document.status.unwrap_or(200)),
        Some(Problem::Answered(url, status)) => Load::answered(url, status),
        Some(Problem::NotTried(reason)) => Load::refused(url, reason),
        Some(Problem::Failed(cause)) => Load::failed(url, cause),
        Some(Problem::TimedOut(detail)) => Load::timed_out(url, detail),
    })
}

async fn arrive(page: &DrivenPage, url: &Url) -> Result<Option<Problem>, EngineError> {
    let monitor = &page.monitor;
    let timeout = monitor.request.timeout;
    let deadline = Instant::now() + timeout;
    match page.tab.navigate(url.as_str(), timeout).await {
        Ok(Navigation::Started) => {}
        Ok(Navigation::Download) => return Ok(Some(Problem::NotTried("it is a file to download, not a page".into()))),
        Ok(Navigation::Failed(cause)) => {
            let ended = |state: &State| state.main_request().is_some_and(|request| request.end != RequestEnd::Pending);
            monitor.wait("the failed request's end", Instant::now() + REPORTING, ended).await?;
            return Ok(Some(monitor.read(|state| why_not_loaded(state, &cause))));
        }
        Err(EngineError::Stalled(_)) => {
            return Ok(Some(Problem::TimedOut(format!("no answer in {} s", timeout.as_secs()))));
        }
        Err(error) => return Err(error),
    }
    loop {
        if let Some(problem) = parsed(page, deadline).await? {
            return Ok(Some(problem));
        }
        let commits = monitor.read(|state| state.document.commits);
        let sizing = PRELOADED.call("size", Value::Null).in_main_world().within(LOAD_EVENT);
        if monitor.read(|state| state.document.bytes > SIZED_UP_BYTES)
            && let Ok((elements, depth)) = sizing.run(page).await
        {
            limits::require_within(elements, depth)?;
        }
        let replaced = |state: &State| state.document.commits != commits;
        monitor
            .wait("the load event", Instant::now() + LOAD_EVENT, |state| state.document.loaded || replaced(state))
            .await?;
        let settled = page.settle().await;
        let leaving = |state: &State| state.in_flight.values().any(|flight| flight.is_main_document);
        monitor.wait("a redirect", deadline, |state| replaced(state) || !leaving(state)).await?;
        match settled {
            _ if monitor.read(replaced) => {}
            Err(EngineError::Stalled(_)) => return Ok(Some(Problem::Failed("a script freezes the page".into()))),
            // A call is cut off when the document is swapped, which can be reported a moment later.
            Err(EngineError::Failed(_))
                if monitor.wait("the next document", Instant::now() + REPORTING, replaced).await? => {}
            Err(EngineError::Failed(_)) => return Ok(None),
            settled => return settled.map(|()| None),
        }
    }
}

/// Waits until the current document has been parsed, or says why it will not be a page.
async fn parsed(page: &DrivenPage, deadline: Instant) -> Result<Option<Problem>, EngineError> {
    let monitor = &page.monitor;
    let too_large = |state: &State| state.document.bytes > limits::DOCUMENT_BYTES;
    let looping = |state: &State| state.document.commits > MOST_DOCUMENTS;
    let is_parsed = |state: &State| state.document.commits > 0 && state.document.parsed;
    if !monitor.wait("the document", deadline, |state| is_parsed(state) || too_large(state) || looping(state)).await? {
        page.tab.stop_script();
        let blocker = monitor.read(|state| blocker(state, &monitor.request.url));
        let seconds = monitor.request.timeout.as_secs();
        return Ok(Some(Problem::TimedOut(format!("still loading after {seconds} s{blocker}"))));
    }
    Ok(monitor.read(|state| {
        if too_large(state) {
            Some(Problem::Failed(format!("the document is over {} MiB", limits::DOCUMENT_BYTES >> 20)))
        } else if looping(state) {
            Some(Problem::Failed("a reload loop: the page keeps loading another document".into()))
        } else {
            state.document.is_error_page.then(|| why_not_loaded(state, "failed"))
        }
    }))
}

/// The request's own end says more than the browser's `cause`.
fn why_not_loaded(state: &State, cause: &str) -> Problem {
    match state.main_request() {
        Some(Request { url, status: Some(status @ (204 | 400..)), .. }) => Problem::Answered(url.clone(), *status),
        Some(Request { end: RequestEnd::Refused(reason), .. }) => Problem::NotTried(reason.clone()),
        Some(Request { url, end: RequestEnd::Held, .. }) => {
            Problem::NotTried(format!("safe mode: it leads to {}, which reads like an action", site::name_of(url, url)))
        }
        Some(Request { end: RequestEnd::Failed(cause), .. }) => Problem::Failed(cause.clone()),
        _ => Problem::Failed(cause.into()),
    }
}

/// Names the request that a page which never finished loading still waits for.
fn blocker(state: &State, page: &Url) -> String {
    let pending = state.activity.requests.iter().find(|request| {
        request.end == RequestEnd::Pending && matches!(request.kind, ResourceKind::Script | ResourceKind::Style)
    });
    pending.map(|request| format!(", waiting for {}", site::name_of(&request.url, page))).unwrap_or_default()
}

/// Loads an address, and keeps what the page has stored.
pub async fn revisit(page: &DrivenPage, url: &Url) -> Result<Load, EngineError> {
    // An address that differs in its fragment alone would load nothing.
    if url.fragment().is_some() {
        leave(page).await?;
    }
    page.monitor.update(|state| state.interfered = false);
    load(page, url).await
}

/// Leaves the page and clears what it stored, keeping the browser's caches warm.
pub async fn leave_and_forget(page: &DrivenPage) -> Result<(), EngineError> {
    let monitor = &page.monitor;
    page.call(&QUIET.call("forgetSession", Value::Null)).await?;
    leave(page).await?;
    page.tab.clear_storage(&page.load().final_url).await?;
    monitor.update(|state| state.interfered = false);
    Ok(())
}

async fn leave(page: &DrivenPage) -> Result<(), EngineError> {
    let monitor = &page.monitor;
    monitor.update(|state| state.document.parsed = false);
    page.tab.navigate("about:blank", monitor.request.timeout).await?;
    monitor.wait("the blank page", Instant::now() + REPORTING, |state| state.document.parsed).await?;
    Ok(())
}
