//! Goes back to the states in which something was found, for their pictures and source lines.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::engine::Area;
use sitegauge_core::report::Record;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{EngineError, Evidence, NodeRef, Page, Rect, Viewport};
use sitegauge_driver::explorer::Stage;
use sitegauge_driver::scripts::ACT;
use sitegauge_driver::{Visit, steps};

use super::origins::{Asker, Nodes};
use super::pictures;

/// Each costs a page load.
const MOST_STATES: usize = 6;
const PICTURES_OF_A_STATE: usize = 3;

/// Whether a finding holds only in a state other than the page as loaded.
pub(super) fn is_in_a_state(record: &Record) -> bool {
    !record.via.is_empty() || has_other_styles(record)
}

/// Whether a finding's element has other styles than on the page as loaded, so that a trace there would mislead.
pub(super) fn has_other_styles(record: &Record) -> bool {
    record.scheme.is_some() || forced_state(record).is_some()
}

/// The state that its control was styled in, without any input.
pub(super) fn forced_state(record: &Record) -> Option<PseudoState> {
    match record.via.last() {
        Some(Step { action: Action::Hover(_), place: None, .. }) => Some(PseudoState::Hover),
        _ => record.measured.get("state").filter(|state| *state == "focus").map(|_| PseudoState::Focus),
    }
}

/// Does some work while the control around a finding's element is styled as it was when it was judged.
pub(super) async fn while_forced<T>(
    page: &dyn Page,
    record: &Record,
    node: NodeRef<'_>,
    work: impl Future<Output = T>,
) -> T {
    let control = node.self_and_ancestors().find(|outer| outer.is_interactive()).map(NodeRef::handle);
    let Some((control, state)) = control.zip(forced_state(record)) else { return work.await };
    let _ = page.force_states(&control, &[state]).await;
    let done = work.await;
    let _ = page.force_states(&control, &[]).await;
    done
}

/// The steps to replay. A hover that was only styled has no place, and is forced again.
fn way(record: &Record) -> Vec<Step> {
    record.via.iter().filter(|step| step.place.is_some()).cloned().collect()
}

/// What it takes to go back to one page's states.
pub(super) struct Revisit<'a> {
    pub visit: &'a Visit,
    pub evidence: &'a Evidence,
    /// Where pictures go. None if the run takes none.
    pub out: Option<&'a Path>,
    pub run_id: &'a str,
}

impl Revisit<'_> {
    /// Gives the pictures by their records' index. `untraced` are the fingerprints that only their own state can trace.
    ///
    /// The `measured` page is loaded again for them. States with failures come first. One that cannot be reached
    /// again is passed over: its findings stand without.
    pub async fn run(
        &self,
        measured: Box<dyn Page>,
        records: &[Record],
        untraced: &HashSet<String>,
        asker: &mut Asker<'_>,
    ) -> Vec<(usize, Vec<String>)> {
        let mut pictured = Vec::new();
        let Some(views) = self.evidence.rendered().ok().filter(|_| !self.visit.is_only_looked_at()) else {
            return pictured;
        };
        let flagged = records.iter().filter(|it| it.status.is_flagged() && it.target.is_some() && is_in_a_state(it));
        let mut wanted: Vec<_> =
            flagged.filter(|it| self.out.is_some() || untraced.contains(&it.fingerprint)).collect();
        wanted.sort_by_key(|record| record.status);
        let mut stage = match views.first().filter(|_| wanted.iter().any(|record| !way(record).is_empty())) {
            Some(view) => Stage::adopt(self.visit.clone(), measured, &view.viewport).await,
            None => Stage::new(self.visit.clone()),
        };
        let state_of = |record: &Record| (way(record), record.scheme.is_some(), pictures::view_index(record, views));
        for _ in 0..MOST_STATES {
            let Some(&first) = wanted.first() else { break };
            let state = state_of(first);
            let here: Vec<_> = wanted.extract_if(.., |record| state_of(record) == state).collect();
            let Ok(Some(page)) = self.open(&mut stage, first, &views[state.2.unwrap_or_default()].viewport).await
            else {
                continue;
            };
            let Ok(snapshot) = page.snapshot(&[]).await else { continue };
            let mut found = Nodes::of(&here, [&snapshot]).with(&here);
            for (record, node) in found.iter().filter(|entry| entry.1.in_main_frame()).take(PICTURES_OF_A_STATE) {
                let index = records.iter().position(|other| std::ptr::eq(other, *record));
                let file = while_forced(&*page, record, *node, self.picture(&*page, record, *node)).await;
                pictured.extend(index.zip(file.map(|file| vec![file])));
            }
            found.retain(|entry| untraced.contains(&entry.0.fingerprint));
            asker.ask_in_state(&*page, &found).await;
        }
        pictured
    }

    async fn open(
        &self,
        stage: &mut Stage,
        record: &Record,
        viewport: &Viewport,
    ) -> Result<Option<Arc<dyn Page>>, EngineError> {
        let way = way(record);
        // With steps, the dark theme is that of the page's own switch.
        let page = if way.is_empty() {
            let mut visit = self.visit.clone();
            visit.request.dark |= record.scheme.is_some();
            visit.enter(viewport).await?.into()
        } else {
            stage.spoil();
            stage.page(viewport).await?.0
        };
        if !steps::replay(&*page, &way).await? {
            return Ok(None);
        }
        page.settle_after_input().await?;
        Ok(Some(page))
    }

    async fn picture(&self, page: &dyn Page, record: &Record, node: NodeRef<'_>) -> Option<String> {
        let out = self.out?;
        let rect: Rect = ACT.call("bringIntoView", Value::Null).on(&[node.handle()]).run(page).await.ok()?;
        pictures::draw_on_screen(page.screenshot(Area::Viewport).await.ok()?, rect, record, out, self.run_id).await
    }
}
