//! Removes the item that a form has made, on a throwaway server.

use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{BrowserEvent, Removal, Sending};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{EngineError, NodeRef, Snapshot, words};
use sitegauge_driver::steps::replay;
use sitegauge_driver::{clock, screen};

use super::bench::Bench;
use super::echo;
use super::find::is_dialog;

impl Bench<'_, '_> {
    /// None if the item has no button of its own that removes it.
    pub(super) async fn remove(&mut self, saved: &Sending) -> Result<Option<Removal>, EngineError> {
        let page = &*self.page();
        let mark = echo::mark_of(saved);
        let snapshot = page.snapshot(&[]).await?;
        let items: Vec<_> =
            echo::places(&snapshot, mark).into_iter().filter(|place| place.1).map(|place| place.0).collect();
        // With two such buttons, one may belong to an item that the run did not make.
        let with_one_button = |item: &NodeRef<'_>| item.descendants().filter(|node| removes(*node)).count() == 1;
        let Some(item) = items.iter().copied().find(with_one_button) else { return Ok(None) };
        let Some(button) = item.descendants().find(|node| removes(*node)) else { return Ok(None) };
        let neighbours: Vec<_> = echo::fellows(item).map(echo::gist).collect();
        let kind = echo::kind_of(item);
        let mut guard = Guard::default();
        guard.accepts_dialogs = true;
        page.guard(guard).await?;
        let before = page.activity()?;
        let mut removal = Removal { steps: vec![Place::of(button).click()], ..Removal::default() };
        if !replay(page, &removal.steps).await? {
            return Ok(None);
        }
        page.follow().await?;
        if let Some(answer) = answer_in(&page.snapshot(&[]).await?) {
            replay(page, std::slice::from_ref(&answer)).await?;
            removal.steps.push(answer);
            page.follow().await?;
        }
        let is_a_question = |event: &BrowserEvent| matches!(event, BrowserEvent::Dialog(_));
        removal.has_asked =
            removal.steps.len() > 1 || page.activity()?.events.iter().skip(before.events.len()).any(is_a_question);
        let undoes = |node: NodeRef<'_>| node.is_interactive() && node.is_shown() && words::UNDO.is_in(&node.name());
        removal.offers_undo = page.snapshot(&[]).await?.elements().any(undoes);
        clock::run_ahead(page, clock::CLICK_WORK * 4).await?;
        page.follow().await?;
        let after = page.snapshot(&[]).await?;
        // It may be asking a question that was not understood.
        if after.elements().any(is_dialog) || after.url() != snapshot.url() {
            return Ok(None);
        }
        let left = |snapshot: &Snapshot| -> Vec<String> {
            snapshot.elements().filter(|node| node.is_shown() && echo::kind_of(*node) == kind).map(echo::gist).collect()
        };
        let gist = echo::gist(item);
        let left_now = left(&after);
        removal.was_held = page.activity()?.holds.len() > before.holds.len();
        removal.remains = left_now.contains(&gist);
        removal.lost = neighbours.into_iter().filter(|other| !left_now.contains(other)).collect();
        removal.picture = screen::picture(page).await;
        if !removal.remains && saved.reloaded.is_some() {
            removal.returns = self.revisit().await?.is_some_and(|reloaded| left(&reloaded).contains(&gist));
        }
        Ok(Some(removal))
    }
}

fn removes(node: NodeRef<'_>) -> bool {
    let is_control = matches!(node.role(), "button" | "link") && node.is_rendered() && !node.is_disabled();
    is_control && {
        let label = SafeMode::label_of(node);
        words::REMOVING.is_in(&label) && !words::ACCOUNT_FORM.is_in(&label)
    }
}

/// The click that confirms, in a dialog that asks whether to remove.
fn answer_in(snapshot: &Snapshot) -> Option<Step> {
    let confirms = |node: &NodeRef<'_>| {
        node.role() == "button" && node.is_shown() && (removes(*node) || words::CONFIRMING.is_in(&node.name()))
    };
    let dialog = snapshot.elements().rfind(|node| is_dialog(*node))?;
    Some(Place::of(dialog.descendants().rfind(confirms)?).click())
}
