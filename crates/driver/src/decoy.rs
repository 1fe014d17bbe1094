//! Finds the requests that follow any click, as a tracker's do, by clicking controls that the page knows nothing of.

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Input, Script};
use sitegauge_core::evidence::Effect;
use sitegauge_core::{EngineError, Page};

use crate::Visit;
use crate::click::{self, Aim, Watch};
use crate::clock::CLICK_WORK;
use crate::scripts::WATCH;

static DECOY: Script = Script { name: "decoy", source: include_str!("scripts/decoy.js"), uses: &[] };
const SELECTOR: &str = "[data-sitegauge-decoy]";

/// Tells the guard of the site's pages about those requests. Says whether the page is as it was.
pub async fn learn(visit: &Visit, page: &dyn Page) -> Result<bool, EngineError> {
    let mut guard = Guard::staying(Some(visit.safe_mode.clone()));
    guard.is_decoy = true;
    page.guard(guard).await?;
    let earlier_holds = page.activity()?.holds.len();
    let mut is_untouched = true;
    for tag in ["button", "a"] {
        page.call(&DECOY.call("add", json!(tag))).await?;
        if let Some(decoy) = page.find(SELECTOR).await?
            && let Aim::At(point) = click::aim(page, &decoy).await?
        {
            let mut watch = Watch::begin(page, &decoy, None).await?;
            page.input(Input::Click(point)).await?;
            watch.until(Duration::ZERO, CLICK_WORK, |seen| seen.effects.contains(&Effect::HeldRequest)).await?;
            is_untouched &= watch.seen.effects.is_empty();
            watch.seen.held.into_iter().for_each(|hold| visit.request.safety.ledger.add_ambient(hold.shape));
            page.call_in_frames(&WATCH.call("rest", Value::Null)).await?;
        }
        page.call(&DECOY.call("remove", Value::Null)).await?;
    }
    page.guard(Guard::staying(Some(visit.safe_mode.clone()))).await?;
    Ok(is_untouched && page.activity()?.holds.len() == earlier_holds)
}
