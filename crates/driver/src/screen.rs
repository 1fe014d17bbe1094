//! Reads what a page shows.

use serde_json::json;
use sitegauge_core::engine::Area;
use sitegauge_core::evidence::{Content, Picture, Screen};
use sitegauge_core::{EngineError, Page, Snapshot, words};

use crate::scripts::{PRELOADED, QUIET};

/// What it shows now, and the snapshot that this was read from.
pub async fn read(page: &dyn Page) -> Result<(Screen, Snapshot), EngineError> {
    let spinners = QUIET.call("spinners", json!(words::LOADING.phrases())).run(page);
    let (snapshot, spinners) = tokio::try_join!(page.snapshot(Content::STYLES), spinners)?;
    Ok((Screen { spinners, ..Screen::of(&snapshot) }, snapshot))
}

/// A picture of the screen. A finding stands without one.
pub async fn picture(page: &dyn Page) -> Option<Picture> {
    Some(Picture { png: page.screenshot(Area::Viewport).await.ok()?.into(), marks: Vec::new() })
}

/// How many letters the page showed when its first request failed.
pub async fn letters_at_failure(page: &dyn Page) -> Result<usize, EngineError> {
    PRELOADED.call("lettersAtFailure", json!(null)).in_main_world().run(page).await
}
