//! Takes pictures that show none of the run's secrets.

use serde_json::{Value, json};
use sitegauge_core::EngineError;
use sitegauge_core::engine::{Area, Script};

use crate::page::DrivenPage;
use crate::scripts::DOM;

static VEIL: Script = Script { name: "veil", source: include_str!("scripts/veil.js"), uses: &[&DOM] };

pub async fn screenshot(page: &DrivenPage, area: Area) -> Result<Vec<u8>, EngineError> {
    let secrets = page.monitor.request.secrets.texts();
    if secrets.is_empty() {
        return page.tab.screenshot(area).await;
    }
    page.tab.call_in_frames(&VEIL.call("draw", json!(secrets))).await?;
    let picture = page.tab.screenshot(area).await;
    page.tab.call_in_frames(&VEIL.call("lift", Value::Null)).await?;
    picture
}
