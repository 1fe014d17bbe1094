//! A page in its dark theme.

use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Manner, State, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, paint};
use sitegauge_driver::{Visit, scroll};

use crate::states::StateProbes;

static THEME: Script = Script { name: "theme", source: include_str!("scripts/theme.js"), uses: &[] };

/// Whether the page's styles or scripts ask for the visitor's colour scheme.
pub async fn may_follow_scheme(page: &dyn Page) -> Result<bool, EngineError> {
    THEME.call("mayFollowScheme", Value::Null).in_main_world().run(page).await
}

/// The state of a page that should be dark by now, after the steps of its theme `switch` or by the visitor's preference.
/// None if no colour of the `light` view has changed.
pub async fn dark_state(
    visit: &Visit,
    page: &dyn Page,
    light: &View,
    switch: &[Step],
    probes: &StateProbes<'_>,
) -> Result<Option<Arc<State>>, EngineError> {
    scroll::scroll_through(page, &visit.budget).await?;
    page.settle_after_input().await?;
    let view = View::new(light.viewport.clone(), page.snapshot(paint::STYLES).await?);
    if colours(&view.snapshot) == colours(&light.snapshot) {
        return Ok(None);
    }
    let all = view.snapshot.elements().map(NodeRef::index).collect();
    Ok(Some(probes.measure(page, State::new(Manner::Dark, switch.to_vec(), all, page.load(), view)).await?.0))
}

fn colours(snapshot: &Snapshot) -> std::collections::HashSet<[&str; 3]> {
    let painted = snapshot.elements().filter(|node| node.has_box());
    painted
        .map(|node| ["-webkit-text-fill-color", "background-color", "color-scheme"].map(|name| node.style(name)))
        .collect()
}
