//! Dismisses a consent or "got it" overlay, as a visitor would before anything else.

use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::engine::{Guard, Input, Script};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::{EngineError, Page, Point};

use crate::scripts::{AIM, DOM};

static CONSENT: Script = Script { name: "consent", source: include_str!("scripts/consent.js"), uses: &[&DOM, &AIM] };
/// A first overlay sometimes hides a second.
const MOST_OVERLAYS: usize = 2;

/// Where the button is that would dismiss an overlay, if there is one.
pub(crate) async fn button(page: &dyn Page) -> Result<Option<Point>, EngineError> {
    CONSENT.call("find", Value::Null).run(page).await
}

/// The click puts the page under the wire guard, so no consent is ever recorded on a server.
pub async fn dismiss(page: &dyn Page) -> Result<(), EngineError> {
    for _ in 0..MOST_OVERLAYS {
        let Some(button) = button(page).await? else { break };
        page.input(Input::Click(button)).await?;
        page.settle().await?;
        page.call(&CONSENT.call("makeSure", Value::Null)).await?;
    }
    Ok(())
}

/// Accepts the overlay also where that reloads the page or goes by a link, since tracking waits for it. Says whether
/// there was one.
pub async fn accept(page: &dyn Page, words: Arc<SafeMode>) -> Result<bool, EngineError> {
    let Some(button) = CONSENT.call("find", Value::Bool(true)).run::<Option<Point>>(page).await? else {
        return Ok(false);
    };
    let mut following = Guard::staying(Some(words.clone()));
    following.stay = false;
    page.guard(following).await?;
    page.input(Input::Click(button)).await?;
    page.follow().await?;
    page.guard(Guard::staying(Some(words))).await?;
    page.call(&CONSENT.call("makeSure", Value::Null)).await?;
    dismiss(page).await.map(|()| true)
}
