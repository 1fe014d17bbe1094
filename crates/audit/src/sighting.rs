//! Pictures and source lines for findings that hold only in a state. They are taken while it first shows, so that no
//! state has to be reached again.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::engine::Area;
use sitegauge_core::evidence::{Manner, Sighting, State};
use sitegauge_core::report::{Record, faulted_in};
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Rect};
use sitegauge_driver::Visit;
use sitegauge_driver::scripts::ACT;
use sitegauge_probes::states::{StateProbe, Touch};
use sitegauge_site::Site;
use sitegauge_source::{Question, Tracer, has_debug_data};
use tokio::sync::Mutex;

use crate::origins::{Nodes, marks_of};
use crate::selection::Plan;

/// The most screenshots that are taken for single elements of one state, and the most styles that are traced there.
const MOST_CLOSE_UPS: usize = 3;
const MOST_STYLES: usize = 10;

/// Judges a state on sight, to learn which of its elements are worth a picture or a line.
pub struct Spotter<'a> {
    plan: &'a Plan,
    /// None without the site's source.
    tracer: Option<Mutex<Tracer<'a>>>,
    takes_pictures: bool,
}

impl<'a> Spotter<'a> {
    /// None if the run has no use for one.
    pub fn new(plan: &'a Plan, site: &'a Site, takes_pictures: bool) -> Option<Self> {
        let tracer = site.tree.as_deref().map(|tree| Mutex::new(Tracer::new(Some(tree), &site.fetcher)));
        (tracer.is_some() || takes_pictures).then_some(Self { plan, tracer, takes_pictures })
    }
}

#[async_trait]
impl StateProbe for Spotter<'_> {
    fn name(&self) -> &'static str {
        "sighting"
    }

    fn touch(&self) -> Touch {
        Touch::Reviews
    }

    fn applies_to(&self, _: &State) -> bool {
        true
    }

    async fn gather(&self, _: &Visit, page: &dyn Page, state: &mut State) -> Result<bool, EngineError> {
        let mut sighting = std::mem::take(&mut state.sighting);
        let mut faulted = faulted_in(&self.plan.checks, state);
        faulted.retain(|(node, _)| node.in_main_frame());
        if self.takes_pictures {
            for (node, _) in &faulted {
                if sighting.close_ups.len() < MOST_CLOSE_UPS && picture(&sighting, *node).is_none() {
                    sighting.close_ups.extend(close_up(page, *node).await.map(|found| (node.index(), found)));
                }
            }
        }
        if let Some(tracer) = &self.tracer {
            let mut tracer = tracer.lock().await;
            for (node, property) in
                faulted.iter().filter_map(|(node, property)| Some((*node, property.as_ref()?))).take(MOST_STYLES)
            {
                let declarations = page.declarations(&node.handle()).await.unwrap_or_default();
                let hint = tracer.trace(&declarations, &Question::about(node, property)).await;
                sighting.sources.extend(hint.map(|hint| ((node.index(), property.clone()), hint.source)));
            }
            // Its controls and its dialog are yet to be judged.
            let to_come = state
                .new_nodes()
                .filter(|node| state.manner == Manner::Revealed && (node.is_interactive() || node.listens()));
            let nodes: Vec<_> = faulted.iter().map(|fault| fault.0).chain(state.dialog()).chain(to_come).collect();
            let marks = marks_of(&mut tracer, page, has_debug_data(page).await, nodes).await;
            sighting.marks.extend(marks.into_iter().map(|(node, mark)| (node.index(), mark)));
        }
        state.sighting = sighting;
        Ok(true)
    }
}

async fn close_up(page: &dyn Page, node: NodeRef<'_>) -> Option<(Vec<u8>, Rect)> {
    let rect = ACT.call("bringIntoView", Value::Null).on(&[node.handle()]).run(page).await.ok()?;
    Some((page.screenshot(Area::Viewport).await.ok()?, rect))
}

/// A PNG that shows a node, and where.
pub fn picture<'a>(sighting: &'a Sighting, node: NodeRef<'_>) -> Option<(&'a Vec<u8>, Rect)> {
    let screen = node.snapshot().viewport();
    let on_screen = || {
        let rect = Some(node.visible_rect()).filter(|rect| !rect.is_empty() && rect.overlaps(screen))?;
        Some((sighting.screen.as_ref()?, Rect { x: rect.x - screen.x, y: rect.y - screen.y, ..rect }))
    };
    sighting.close_ups.get(&node.index()).map(|(png, rect)| (png, *rect)).or_else(on_screen)
}

/// The manner of the state that a finding holds in. None for the page as loaded.
pub fn manner_of(record: &Record) -> Option<Manner> {
    match record.via.last() {
        _ if record.scheme.is_some() => Some(Manner::Dark),
        // A hover that was only styled has no place.
        Some(Step { action: Action::Hover(_), place: None, .. }) => Some(Manner::Hovered),
        _ if record.measured.get("state").is_some_and(|state| state == "focus") => Some(Manner::Focused),
        last => last.map(|_| Manner::Revealed),
    }
}

/// Whether a finding's element has other styles than on the page as loaded, so that a trace there would mislead.
pub fn has_other_styles(record: &Record) -> bool {
    manner_of(record).is_some_and(|manner| manner != Manner::Revealed)
}

/// For each finding that holds in a state, by its fingerprint: what was noted there, its element and its property.
pub struct InStates<'a>(pub HashMap<String, (&'a Sighting, NodeRef<'a>, Option<String>)>);

impl<'a> InStates<'a> {
    pub fn of(records: &[Record], states: &'a [Arc<State>]) -> Self {
        let flagged: Vec<_> = records.iter().filter(|record| record.status.is_flagged()).collect();
        let mut found = HashMap::new();
        for state in states {
            let holds_here =
                |record: &&Record| manner_of(record) == Some(state.manner) && record.via.starts_with(&state.via);
            let here: Vec<_> = flagged.iter().copied().filter(holds_here).collect();
            // A later state lies deeper, and so nearer to a finding that both are on the way to.
            for (record, node) in Nodes::of(&here, state.view().map(|view| &view.snapshot)).with(&here) {
                found.insert(record.fingerprint.clone(), (&state.sighting, node, record.property.clone()));
            }
        }
        Self(found)
    }
}
