//! Traces findings in the state in which they hold: behind a click, under the pointer, or in a dark theme.

use sitegauge_core::report::Record;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{Evidence, NodeRef, Page};
use sitegauge_driver::{Visit, steps};
use sitegauge_source::{Question, Tracer};

use super::super::pictures::view_index;
use super::Clues;
use super::nodes::Nodes;

/// The most states of one page that are opened again, and the most styles that are traced in one.
const MOST_STATES: usize = 5;
const MOST_STYLES: usize = 10;

/// Whether a finding's element has other styles than on the page as loaded, so that a trace there would mislead.
pub fn has_other_styles(record: &Record) -> bool {
    record.scheme.is_some() || forced_state(record).is_some()
}

/// The state that its control was styled in, without any input.
pub fn forced_state(record: &Record) -> Option<PseudoState> {
    match record.via.last() {
        Some(Step { action: Action::Hover(_), place: None, .. }) => Some(PseudoState::Hover),
        _ => record.measured.get("state").filter(|state| *state == "focus").map(|_| PseudoState::Focus),
    }
}

pub async fn add_forced_styles(
    clues: &mut Clues,
    tracer: &mut Tracer<'_>,
    page: &dyn Page,
    found: &[(&Record, NodeRef<'_>)],
) {
    for (record, node) in found.iter().filter(|entry| forced_state(entry.0).is_some()).take(MOST_STYLES) {
        add_style(clues, tracer, page, record, *node).await;
    }
}

async fn add_style(clues: &mut Clues, tracer: &mut Tracer<'_>, page: &dyn Page, record: &Record, node: NodeRef<'_>) {
    let Some(property) = &record.property else { return };
    let control = node.self_and_ancestors().find(|outer| outer.is_interactive()).map(NodeRef::handle);
    let forced = control.zip(forced_state(record));
    if let Some((control, state)) = &forced {
        let _ = page.force_states(control, &[*state]).await;
    }
    let declarations = page.declarations(&node.handle()).await.unwrap_or_default();
    if let Some((control, _)) = &forced {
        let _ = page.force_states(control, &[]).await;
    }
    let question = Question { node, property, inherited: true, changed_variables: None, expected_classes: None };
    if let Some(hint) = tracer.trace(&declarations, &question).await {
        clues.sources.insert(record.fingerprint.clone(), Some(hint.source));
    }
}

/// Opens the states of these findings again, those with failures first.
pub async fn revisit(
    clues: &mut Clues,
    tracer: &mut Tracer<'_>,
    visit: &Visit,
    evidence: &Evidence,
    mut records: Vec<&Record>,
    is_development: bool,
) {
    let Ok(views) = evidence.rendered() else { return };
    records.retain(|record| record.via.iter().any(|step| step.place.is_some()) || record.scheme.is_some());
    records.sort_by_key(|record| record.status);
    let state_of = |record: &Record| {
        let taken: Vec<_> = record.via.iter().filter(|step| step.place.is_some()).cloned().collect();
        (taken, record.scheme.is_some(), view_index(record, views))
    };
    for _ in 0..MOST_STATES {
        let Some(state) = records.first().map(|record| state_of(record)) else { return };
        let here: Vec<_> = records.extract_if(.., |record| state_of(record) == state).collect();
        let (taken, is_dark, view) = state;
        let mut visit = visit.clone();
        // With steps, the dark theme is that of the page's own switch.
        visit.request.dark |= is_dark && taken.is_empty();
        let Ok(page) = visit.enter(&views[view.unwrap_or_default()].viewport).await else { return };
        if steps::replay(&*page, &taken).await != Ok(true) || page.settle_after_input().await.is_err() {
            continue;
        }
        let Ok(snapshot) = page.snapshot(&[]).await else { continue };
        let found = Nodes::of(&here, [&snapshot]).with(&here);
        clues.add_marks(tracer, &*page, &found, is_development).await;
        for (record, node) in found.iter().filter(|entry| entry.0.property.is_some()).take(MOST_STYLES) {
            add_style(clues, tracer, &*page, record, *node).await;
        }
    }
}
