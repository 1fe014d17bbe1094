//! Small steps on a page: find a control again, press it, fill it.

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Script};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page};

use super::candidate::Locator;
use crate::DOM;
use crate::click::{self, Aim, Seen, Watch};

pub static ACT: Script = Script { name: "act", source: include_str!("../scripts/act.js"), uses: &[&DOM] };
/// The longest wait for the timers and requests that a click started.
pub const PATIENCE: Duration = Duration::from_secs(3);

/// Finds an element again. Position alone is trusted only where the id has gone and the label is the same.
pub async fn locate(page: &dyn Page, locator: &Locator) -> Result<Option<Handle>, EngineError> {
    for selector in [&locator.selector, &locator.structural] {
        let Some(found) = page.find(selector).await? else { continue };
        let words: String = ACT.call("words", Value::Null).on(std::slice::from_ref(&found)).run(page).await?;
        if locator.matches(&words, selector) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Clicks an element and waits until that has shown something. Says whether it could be clicked.
pub async fn press(page: &dyn Page, locator: &Locator) -> Result<bool, EngineError> {
    press_until(page, locator, |seen| seen.control.revealed_controls > 0 || (seen.animated && !seen.effects.is_empty()))
        .await
}

pub async fn press_briefly(page: &dyn Page, locator: &Locator) -> Result<bool, EngineError> {
    press_until(page, locator, |_| true).await
}

async fn press_until(page: &dyn Page, locator: &Locator, enough: fn(&Seen) -> bool) -> Result<bool, EngineError> {
    let Some(element) = locate(page, locator).await? else { return Ok(false) };
    let Aim::At(point) = click::aim(page, &element).await? else { return Ok(false) };
    let mut watch = Watch::begin(page, &element, None).await?;
    page.input(Input::Click(point)).await?;
    watch.until(Duration::ZERO, PATIENCE, enough).await.map(|()| true)
}

pub async fn fill(page: &dyn Page, field: &Locator, value: &str) -> Result<bool, EngineError> {
    let Some(field) = locate(page, field).await? else { return Ok(false) };
    page.call(&ACT.call("fill", json!(value)).on(&[field])).await.map(|_| true)
}
