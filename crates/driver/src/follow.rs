//! Follows a page wherever a step has sent it.

use std::time::Duration;

use serde_json::Value;
use sitegauge_core::evidence::{Load, RequestEnd};
use sitegauge_core::{EngineError, Page, site};
use tokio::time::Instant;

use crate::clock::{LOAD_EVENT, REPORTING};
use crate::monitor::State;
use crate::page::DrivenPage;
use crate::perform::PERFORM;

/// Waits until the page is ready and on its way nowhere, and says how its document arrived.
pub async fn follow(page: &DrivenPage) -> Result<Load, EngineError> {
    let monitor = &page.monitor;
    let timeout = monitor.request.timeout;
    let deadline = Instant::now() + timeout;
    let is_leaving = |state: &State| state.in_flight.values().any(|flight| flight.is_main_document);
    loop {
        let has_document =
            monitor.wait("the next document", deadline, |state| state.document.parsed && !is_leaving(state)).await?;
        if !has_document || Instant::now() > deadline + timeout {
            page.tab.stop_loading();
            return Err(EngineError::Failed(format!("the next page did not load in {} s", timeout.as_secs())));
        }
        let before = monitor.read(|state| state.document.clone());
        let has_moved =
            |state: &State| state.document.commits != before.commits || state.document.request != before.request;
        monitor
            .wait("the load event", Instant::now() + LOAD_EVENT, |state| state.document.loaded || has_moved(state))
            .await?;
        let settled = page.settle().await;
        let has_set_off = match settled {
            Ok(()) => {
                let is_leaving = PERFORM.call("takeLeaving", Value::Null).run(page).await.unwrap_or(true);
                !monitor.update(|state| std::mem::take(&mut state.was_kept_here)) && is_leaving
            }
            // A call is cut off when the document is swapped.
            Err(EngineError::Failed(_)) => true,
            Err(error) => return Err(error),
        };
        let patience = if has_set_off { REPORTING } else { Duration::ZERO };
        if !monitor.wait("a navigation that has begun", Instant::now() + patience, has_moved).await? {
            return Ok(monitor.read(|state| load_of(state, page.load())));
        }
    }
}

fn load_of(state: &State, earlier: Load) -> Load {
    let document = &state.document;
    let request = state.main_request();
    if !document.is_error_page {
        let url = document.url.clone().filter(site::is_web).unwrap_or(earlier.final_url);
        return Load::answered(url, document.status.unwrap_or(200));
    }
    let url = request.map_or(earlier.final_url, |request| request.url.clone());
    match request.map(|request| (request.status, &request.end)) {
        Some((Some(status @ 400..), _)) => Load::failed(url, format!("HTTP {status}")),
        Some((_, RequestEnd::Failed(cause))) => Load::failed(url, cause),
        _ => Load::failed(url, "the browser shows an error"),
    }
}
