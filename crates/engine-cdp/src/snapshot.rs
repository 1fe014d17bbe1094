//! Takes one DOM snapshot for each of a tab's processes and joins them into one tree.

mod assemble;
mod reply;

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use headless_chrome::protocol::cdp::{DOM, DOMSnapshot};
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::snapshot::BASE_STYLES;
use sitegauge_core::{EngineError, Snapshot, limits};

use self::reply::{Captured, FlatDom};
use crate::script::{self, PAGE};
use crate::state::FrameTarget;
use crate::tab::Tab;

const MAIN_DEADLINE: Duration = Duration::from_secs(45);
const FRAME_DEADLINE: Duration = Duration::from_secs(5);

/// What only a script can tell about the main document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    elements: usize,
    width: f64,
    height: f64,
    scroll_width: f64,
    right_to_left: bool,
    content_type: String,
}

/// One process's part of the page.
struct Piece {
    captured: Captured,
    /// The true DOM, where shadow roots make it differ from the snapshot's flat tree.
    dom: Option<FlatDom>,
    /// For an out-of-process frame: the piece that holds its `iframe`, and that element.
    owner: Option<(usize, i64)>,
}

pub async fn capture(tab: &Tab, styles: &[&str]) -> Result<Snapshot, EngineError> {
    let snapshot = capture_as_it_is(tab, styles).await?;
    // What the browser lays out only near the screen would be missing, so it is laid out for good.
    let deferred =
        snapshot.elements().filter(|node| node.in_main_frame() && node.style("content-visibility") == "auto");
    let deferred: Vec<_> = deferred.map(|node| node.handle()).collect();
    if deferred.is_empty() {
        return Ok(snapshot);
    }
    script::call(tab, None, &PAGE.call("layOut", Value::Null).on(&deferred)).await?;
    capture_as_it_is(tab, styles).await
}

async fn capture_as_it_is(tab: &Tab, styles: &[&str]) -> Result<Snapshot, EngineError> {
    let metrics = script::call(tab, None, &PAGE.call("metrics", Value::Null)).await?;
    let metrics = Metrics::deserialize(metrics).map_err(|error| EngineError::Failed(error.to_string()))?;
    limits::require_within(metrics.elements, 0)?;
    let mut properties: Vec<String> = BASE_STYLES.iter().chain(styles).map(|name| name.to_string()).collect();
    properties.sort();
    properties.dedup();
    let targets = tab.shared.read(|state| state.targets.clone());
    let mut pieces = HashMap::new();
    for (index, piece) in
        join_all(targets.iter().map(|target| piece(target, &targets, &properties))).await.into_iter().enumerate()
    {
        // A frame that hangs or has gone must not cost the page its snapshot.
        if index == 0 || piece.is_ok() {
            pieces.insert(index, piece?);
        }
    }
    let snapshot = off_thread(move || Ok(assemble::assemble(&pieces, properties, &metrics))).await?;
    limits::require_within(0, snapshot.depth() + 1).map(|()| snapshot)
}

async fn piece(target: &FrameTarget, all: &[FrameTarget], properties: &[String]) -> Result<Piece, EngineError> {
    let deadline = if target.parent.is_none() { MAIN_DEADLINE } else { FRAME_DEADLINE };
    let params = json!({"computedStyles": properties, "includePaintOrder": true});
    let reply = target.session.call_within::<DOMSnapshot::CaptureSnapshot>(params, deadline).await?;
    let captured: Captured = off_thread(move || reply.parse()).await?;
    let mut piece = Piece { dom: None, owner: None, captured };
    if piece.captured.documents.iter().any(|document| !document.nodes.shadow_root_type.index.is_empty()) {
        target.session.fire::<DOM::Enable>(json!({}));
        let whole = json!({"depth": u32::MAX >> 1, "pierce": true});
        let reply = target.session.call_within::<DOM::GetFlattenedDocument>(whole, deadline).await?;
        piece.dom = Some(off_thread(move || reply.parse()).await?);
    }
    if let Some(parent) = &target.parent {
        let owner = parent.call::<DOM::GetFrameOwner>(json!({"frameId": target.root_frame})).await?;
        piece.owner =
            all.iter().position(|other| other.session.id() == parent.id()).zip(owner["backendNodeId"].as_i64());
    }
    Ok(piece)
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, EngineError> + Send + 'static,
) -> Result<T, EngineError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| EngineError::Failed(error.to_string()))?
}
