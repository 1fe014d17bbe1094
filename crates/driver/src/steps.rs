//! Repeats the steps that the explorer has made, which know their elements from an earlier load.

use std::time::Duration;

use serde_json::Value;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::{Action, Place, Step};
use sitegauge_core::{EngineError, Heartbeat, Page};

use crate::click::{self, Aim, Seen, Watch};
use crate::clock::CLICK_WORK;
use crate::perform::{Element, Hand, PERFORM};
use crate::scripts::ACT;
use crate::{Visit, scroll};

/// Takes steps, and waits after each until it has shown something. Says whether each could be taken.
pub async fn replay(page: &dyn Page, steps: &[Step]) -> Result<bool, EngineError> {
    let has_shown = |seen: &Seen| seen.control.revealed_controls > 0 || (seen.animated && !seen.effects.is_empty());
    for step in steps {
        let Some(watch) = take(page, step).await? else { return Ok(false) };
        match (watch, &step.action) {
            (Some(mut watch), _) => {
                watch.until(Duration::ZERO, CLICK_WORK, has_shown).await?;
                watch.follow().await?;
            }
            (None, Action::Hover(_) | Action::Select(_)) => page.settle_after_input().await?,
            (None, Action::Fill(_)) => _ = page.call_in_frames(&PERFORM.call("leaveField", Value::Null)).await?,
            (None, _) => {}
        }
    }
    Ok(true)
}

/// Clicks an element and waits for one frame. Says whether it could be clicked.
pub async fn press_briefly(page: &dyn Page, place: &Place) -> Result<bool, EngineError> {
    let Some(Some(mut watch)) = take(page, &place.click()).await? else { return Ok(false) };
    watch.until(Duration::ZERO, CLICK_WORK, |_| true).await.map(|()| true)
}

/// None if the step could not be taken. A click gives the watch on what it does.
async fn take<'a>(page: &'a dyn Page, step: &Step) -> Result<Option<Option<Watch<'a>>>, EngineError> {
    let hand = Hand { page, heartbeat: &Heartbeat::default(), patience: Duration::ZERO };
    if let Action::Press(key) = &step.action {
        return hand.press(key).await.map(|()| Some(None));
    }
    let Some(place) = &step.place else { return Ok(None) };
    let Some(handle) = find_again(page, place).await? else { return Ok(None) };
    let mut element = Element { handle, point: None, tag: place.tag.clone() };
    let opens_a_list = matches!(step.action, Action::Select(_)) && place.tag != "select";
    if opens_a_list || matches!(step.action, Action::Click(_) | Action::Hover(_)) {
        let Aim::At(point) = click::aim(page, &element.handle).await? else { return Ok(None) };
        element.point = Some(point);
    }
    let watch = match step.action {
        Action::Click(_) => Some(Watch::begin(page, &element.handle, None).await?),
        _ => None,
    };
    match hand.apply(step, &element).await {
        Ok(()) => Ok(Some(watch)),
        Err(EngineError::Failed(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Finds an element by its selector, by its position, or as the only one that shows with its tag and label.
pub async fn find_again(page: &dyn Page, place: &Place) -> Result<Option<Handle>, EngineError> {
    for selector in [&place.selector, &place.structural] {
        let Some(found) = page.find(selector).await? else { continue };
        let words: String = ACT.call("words", Value::Null).on(std::slice::from_ref(&found)).run(page).await?;
        if place.matches(&words, selector) {
            return Ok(Some(found));
        }
    }
    if place.label.is_empty() {
        return Ok(None);
    }
    let snapshot = page.snapshot(&[]).await?;
    let shown = snapshot.elements().filter(|node| node.tag() == place.tag && node.is_shown());
    let mut alike = shown.filter(|node| node.target().label == place.label);
    Ok(alike.next().filter(|_| alike.next().is_none()).map(|node| node.handle()))
}

/// Every element that a user's selector matches. With ` >>> ` in it, that is one at most.
pub async fn select(page: &dyn Page, selector: &str) -> Result<Vec<Handle>, EngineError> {
    match selector.contains(" >>> ") {
        true => page.find(selector).await.map(Vec::from_iter),
        false => page.find_all(selector).await,
    }
}

/// Finds a control again, scrolling through the page if it is drawn only on the way.
pub async fn relocate(visit: &Visit, page: &dyn Page, place: &Place) -> Result<Option<Handle>, EngineError> {
    if let Some(found) = find_again(page, place).await? {
        return Ok(Some(found));
    }
    scroll::scroll_through(page, &visit.budget).await?;
    find_again(page, place).await
}
