//! Stills a page for a comparison, and reads what a snapshot cannot tell.

use std::time::Duration;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sitegauge_core::engine::{Area, Script};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{EngineError, Page, Rect};

use sitegauge_driver::scripts::DOM;
use sitegauge_driver::{Budget, clock, scroll};

use crate::images;

static COMPARE: Script = Script { name: "compare", source: include_str!("compare/compare.js"), uses: &[&DOM] };
const READING_TIME: Duration = Duration::from_secs(45);

/// Wakes lazy content and waits for its pictures.
pub async fn wake(page: &dyn Page, budget: &Budget) -> Result<(), EngineError> {
    scroll::scroll_through(page, budget).await?;
    images::load(page).await
}

/// Waits for fonts, ends every animation that has an end, holds the others at their start and hides the caret.
pub async fn still(page: &dyn Page) -> Result<(), EngineError> {
    page.call_in_frames(&COMPARE.call("still", Value::Null).within(READING_TIME)).await.map(drop)
}

/// Runs the animations that scripts draw frame by frame to their end.
pub async fn end_frames(page: &dyn Page) -> Result<(), EngineError> {
    page.call(&COMPARE.call("nextFrame", Value::Null)).await?;
    clock::end_frames(page).await
}

/// For a picture beyond the viewport, Chromium shrinks the page for a moment. That would start the transitions of
/// whatever a breakpoint styles.
pub async fn screenshot_beyond(page: &dyn Page, area: Rect) -> Result<Vec<u8>, EngineError> {
    page.call(&COMPARE.call("numb", json!(true))).await?;
    let picture = page.screenshot(Area::Page(area)).await;
    page.call(&COMPARE.call("numb", json!(false))).await?;
    picture
}

/// Notes every element's classes, for [`undo_switch`].
pub async fn note_classes(page: &dyn Page) -> Result<(), EngineError> {
    page.call(&COMPARE.call("noteClasses", Value::Null)).await.map(drop)
}

/// Says whether a script has switched the whole page's layout since, by a class on `html` or `body`. If so, the noted
/// classes are put back.
pub async fn undo_switch(page: &dyn Page) -> Result<bool, EngineError> {
    COMPARE.call("undoSwitch", Value::Null).run(page).await
}

/// The families of the web fonts that have loaded, and of those that failed.
pub async fn fonts(page: &dyn Page) -> Result<[Vec<String>; 2], EngineError> {
    COMPARE.call("fonts", Value::Null).run(page).await
}

/// Each element's computed values of these properties before layout, and a thumbnail of each picture.
pub async fn computed<T: DeserializeOwned>(page: &dyn Page, properties: &[&str]) -> Result<T, EngineError> {
    COMPARE.call("computed", json!(properties)).within(READING_TIME).run(page).await
}

/// The custom properties, media conditions and state selectors of the style sheets that a script may read.
pub async fn rules<T: DeserializeOwned>(page: &dyn Page) -> Result<T, EngineError> {
    COMPARE.call("rules", Value::Null).within(READING_TIME).run(page).await
}

/// Puts elements in these states, or in none. One that has left the page is passed over.
pub async fn force(page: &dyn Page, elements: &[Handle], states: &[PseudoState]) -> Result<(), EngineError> {
    let results = join_all(elements.iter().map(|element| page.force_states(element, states))).await;
    results.into_iter().find(|result| !matches!(result, Ok(()) | Err(EngineError::Failed(_)))).unwrap_or(Ok(()))
}
