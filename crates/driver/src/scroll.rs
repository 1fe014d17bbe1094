//! Scrolls through a page as a reader would, so that lazy and revealed content is there to measure.

use serde_json::json;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::Scroll;
use sitegauge_core::{EngineError, Page};

use crate::Budget;
use crate::scripts::DOM;

static SCROLL: Script = Script { name: "scroll", source: include_str!("scripts/scroll.js"), uses: &[&DOM] };

/// Scrolls down and back to the top, and lets the page settle if that woke anything.
pub async fn scroll_through(page: &dyn Page, budget: &Budget) -> Result<Scroll, EngineError> {
    let limits = json!({"folds": budget.folds, "ms": budget.scroll_time.as_millis()});
    let scroll: Scroll = SCROLL.call("through", limits).within(budget.scroll_time * 2).run(page).await?;
    if scroll.stops > 0 && page.unready().is_none() {
        page.settle().await?;
    }
    Ok(scroll)
}
