//! A page in its dark theme.

use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Manner, State, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Probe, Snapshot, paint};
use sitegauge_driver::{Visit, require_loaded, scroll, steps};

use crate::text_paint::PaintProbe;

static THEME: Script = Script { name: "theme", source: include_str!("scripts/theme.js"), uses: &[] };

/// Whether the page's styles or scripts ask for the visitor's colour scheme.
pub async fn may_follow_scheme(page: &dyn Page) -> Result<bool, EngineError> {
    THEME.call("mayFollowScheme", Value::Null).in_main_world().run(page).await
}

/// The page after the steps of its theme `switch` or, with none, for a visitor who prefers dark. None if that changes
/// no colour of the `light` view.
pub async fn dark_state(visit: &Visit, light: &View, switch: &[Step]) -> Result<Option<State>, EngineError> {
    let mut visit = visit.clone();
    visit.request.dark = switch.is_empty();
    let page = visit.enter(&light.viewport).await?;
    require_loaded(&*page).map_err(EngineError::Failed)?;
    if !steps::replay(&*page, switch).await? {
        return Ok(None);
    }
    scroll::scroll_through(&*page, &visit.budget).await?;
    page.settle_after_input().await?;
    let mut view = View::new(light.viewport.clone(), page.snapshot(paint::STYLES).await?);
    if colours(&view.snapshot) == colours(&light.snapshot) {
        return Ok(None);
    }
    view.text_paint =
        PaintProbe { heartbeat: &visit.heartbeat, only: None }.gather(&*page, &view.snapshot).await.into();
    let all = view.snapshot.elements().map(NodeRef::index).collect();
    Ok(Some(State::new(Manner::Dark, switch.to_vec(), all, page.load(), view)))
}

fn colours(snapshot: &Snapshot) -> std::collections::HashSet<[&str; 3]> {
    let painted = snapshot.elements().filter(|node| node.has_box());
    painted
        .map(|node| ["-webkit-text-fill-color", "background-color", "color-scheme"].map(|name| node.style(name)))
        .collect()
}
