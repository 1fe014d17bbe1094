//! Removes an item that the run has itself made, on a throwaway server.

use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{BrowserEvent, Removal};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::text::has_phrase;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, words};
use sitegauge_driver::steps::replay;
use sitegauge_driver::{clock, screen};

use crate::forms::echo;
use crate::forms::find::is_open_dialog;

/// An item's own button that removes it. With two such buttons, one may belong to an item that the run did not make.
pub fn button_of(item: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let mut buttons = item.descendants().filter(|node| removes(*node));
    buttons.next().filter(|_| buttons.next().is_none())
}

/// Whether a later snapshot shows an item. Others may say the same but for their numbers, so they are counted.
pub fn is_in(snapshot: &Snapshot, item: NodeRef<'_>) -> bool {
    let (kind, gist) = (echo::kind_of(item), echo::gist(item));
    let is_alike = |node: &NodeRef<'_>| node.is_shown() && echo::is_of(*node, &kind) && echo::gist(*node) == gist;
    snapshot.elements().filter(is_alike).count() >= item.snapshot().elements().filter(is_alike).count()
}

/// Also gives what the page shows afterwards. None if the item has no such button, or what followed is unclear.
pub async fn remove(page: &dyn Page, item: NodeRef<'_>) -> Result<Option<(Removal, Snapshot)>, EngineError> {
    let Some(button) = button_of(item) else { return Ok(None) };
    let dialogs = |snapshot: &Snapshot| snapshot.elements().filter(|node| is_open_dialog(*node)).count();
    let has_new_dialog = |snapshot: &Snapshot| dialogs(snapshot) > dialogs(item.snapshot());
    let mut guard = Guard::default();
    guard.accepts_dialogs = true;
    page.guard(guard).await?;
    let before = page.activity()?;
    let mut removal = Removal { steps: vec![Place::of(button).click()], ..Removal::default() };
    if !replay(page, &removal.steps).await? {
        return Ok(None);
    }
    page.follow().await?;
    if let Some(answer) = Some(page.snapshot(&[]).await?).filter(has_new_dialog).as_ref().and_then(answer_in) {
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
    if has_new_dialog(&after) || after.url() != item.snapshot().url() {
        return Ok(None);
    }
    removal.was_held = page.activity()?.holds.len() > before.holds.len();
    removal.remains = is_in(&after, item);
    // A row of totals goes with a cart's last line.
    let is_an_item = |other: &NodeRef<'_>| removal.remains || button_of(*other).is_some();
    let others = echo::fellows(item).filter(is_an_item).filter(|other| echo::gist(*other) != echo::gist(item));
    removal.lost = others.filter(|other| !is_in(&after, *other)).map(echo::gist).collect();
    removal.picture = screen::picture(page).await;
    Ok(Some((removal, after)))
}

fn removes(node: NodeRef<'_>) -> bool {
    let is_control = matches!(node.role(), "button" | "link") && node.is_rendered() && !node.is_disabled();
    is_control && {
        let label = SafeMode::label_of(node);
        words::REMOVING.is_in(&label) && !words::ACCOUNT_FORM.is_in(&label) && !has_phrase(&label, &["remove one"])
    }
}

/// The click that confirms, in a dialog that asks whether to remove.
fn answer_in(snapshot: &Snapshot) -> Option<Step> {
    let confirms = |node: &NodeRef<'_>| {
        node.role() == "button" && node.is_shown() && (removes(*node) || words::CONFIRMING.is_in(&node.name()))
    };
    let dialog = snapshot.elements().rfind(|node| is_open_dialog(*node))?;
    Some(Place::of(dialog.descendants().rfind(confirms)?).click())
}
