//! The states of a page that take no click: under the pointer, with the focus, and in a dark theme.

use std::sync::Arc;

use sitegauge_core::evidence::{Manner, State, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, Level, Page};
use sitegauge_driver::Visit;
use sitegauge_probes::{hover, theme};

/// `page` is the one that `view` shows, and is left as it was found. An engine that cannot force states gives none.
pub(super) async fn forced(visit: &Visit, page: &dyn Page, view: &View, level: Level) -> Vec<Arc<State>> {
    let mut states = Vec::new();
    for manner in [Manner::Hovered, Manner::Focused] {
        if manner == Manner::Focused || !view.viewport.is_touch() {
            states.extend(
                hover::state(page, view, manner, visit).await.ok().flatten().map(|state| state.judged_at(level)),
            );
        }
    }
    states
}

/// The dark theme that the visitor's preference gives or, failing that, the page's own switch.
pub(super) async fn dark(
    visit: &Visit,
    view: &View,
    follows_scheme: bool,
    switch: Option<Vec<Step>>,
) -> Result<Option<State>, EngineError> {
    if follows_scheme && let Some(state) = theme::dark_state(visit, view, &[]).await? {
        return Ok(Some(state));
    }
    match switch {
        Some(switch) => theme::dark_state(visit, view, &switch).await,
        None => Ok(None),
    }
}
