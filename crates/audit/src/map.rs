//! A page's part of the map: its states, and where the run stopped in each.

use std::sync::Arc;

use sitegauge_core::Evidence;
use sitegauge_core::evidence::{ControlKind, Manner, Outcome, State};
use sitegauge_core::report::{MapState, Stop};

/// The states that the map lists after the page as loaded, in its order.
pub(super) fn revealed(seen: &[Arc<State>]) -> impl Iterator<Item = &Arc<State>> {
    seen.iter().filter(|state| state.manner == Manner::Revealed)
}

/// The page as loaded, and then each state that its controls revealed.
pub(super) fn states(evidence: &Evidence, seen: &[Arc<State>]) -> Vec<MapState> {
    let ways = std::iter::once(&[][..]).chain(revealed(seen).map(|state| &state.via[..]));
    let mut states: Vec<_> = ways.map(MapState::new).collect();
    let controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
    for control in controls.filter(|control| !matches!(control.kind, ControlKind::Link | ControlKind::List)) {
        let reason = match &control.outcome {
            Outcome::Untested(reason) => reason.to_string(),
            Outcome::Covered(layer) => format!("{layer} covers it"),
            Outcome::Operated(click) if let Some((method, path)) = click.held.first() => {
                format!("safe mode held {method} {path}")
            }
            _ => continue,
        };
        let holder = MapState::last_on(&states, &control.via);
        states[holder].stops.push(Stop::new(&control.target.label, &reason));
    }
    states
}
