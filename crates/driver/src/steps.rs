//! Carries out steps on a page, and finds an element again that was seen on an earlier load.

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::Input;
use sitegauge_core::journey::key_named;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::{Action, Place, Step};
use sitegauge_core::{EngineError, Page};

use crate::click::{self, Aim, Seen, Watch};
use crate::clock::CLICK_WORK;
use crate::perform::{PERFORM, type_into};
use crate::scripts::ACT;
use crate::{Visit, scroll};

/// Carries out the steps that revealed something before. Says whether each could be.
pub async fn replay(page: &dyn Page, steps: &[Step]) -> Result<bool, EngineError> {
    for step in steps {
        let Some(place) = &step.place else { return Ok(false) };
        let was_done = match step.action {
            Action::Click(_) => press(page, place).await?,
            Action::Hover(_) => hover(page, place).await?,
            Action::Press(ref name) => match key_named(name) {
                Some(key) => page.input(Input::Press(key)).await.map(|()| true)?,
                None => false,
            },
            _ => enter(page, place, step).await?,
        };
        if !was_done {
            return Ok(false);
        }
    }
    Ok(true)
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

/// Clicks an element and waits until that has shown something. Says whether it could be clicked.
pub async fn press(page: &dyn Page, place: &Place) -> Result<bool, EngineError> {
    let has_shown = |seen: &Seen| seen.control.revealed_controls > 0 || (seen.animated && !seen.effects.is_empty());
    let Some(mut watch) = press_until(page, place, has_shown).await? else { return Ok(false) };
    watch.follow().await.map(|()| true)
}

/// Gives a field a step's value.
async fn enter(page: &dyn Page, place: &Place, step: &Step) -> Result<bool, EngineError> {
    let Some(field) = find_again(page, place).await? else { return Ok(false) };
    let with = step.with.as_deref().unwrap_or_default();
    let call = |function, argument| PERFORM.call(function, argument).on(std::slice::from_ref(&field));
    let entering = async {
        match step.action {
            Action::Select(_) => Ok(page.call(&call("choose", json!(with))).await?.is_null()),
            Action::Upload(_) => page.call(&call("upload", json!({"name": with}))).await.map(|_| true),
            Action::Check(_) => page.call(&call("turnOn", Value::Null)).await.map(|_| true),
            _ => {
                type_into(page, &field, with).await?;
                page.call(&call("leaveField", Value::Null)).await.map(|_| true)
            }
        }
    };
    entering.await.or_else(|error| if matches!(error, EngineError::Failed(_)) { Ok(false) } else { Err(error) })
}

async fn hover(page: &dyn Page, place: &Place) -> Result<bool, EngineError> {
    let Some(element) = find_again(page, place).await? else { return Ok(false) };
    let Aim::At(point) = click::aim(page, &element).await? else { return Ok(false) };
    page.input(Input::Move(point)).await?;
    page.settle_after_input().await.map(|()| true)
}

/// Clicks an element and waits for one frame.
pub async fn press_briefly(page: &dyn Page, place: &Place) -> Result<bool, EngineError> {
    Ok(press_until(page, place, |_| true).await?.is_some())
}

async fn press_until<'a>(
    page: &'a dyn Page,
    place: &Place,
    enough: fn(&Seen) -> bool,
) -> Result<Option<Watch<'a>>, EngineError> {
    let Some(element) = find_again(page, place).await? else { return Ok(None) };
    let Aim::At(point) = click::aim(page, &element).await? else { return Ok(None) };
    let mut watch = Watch::begin(page, &element, None).await?;
    page.input(Input::Click(point)).await?;
    watch.until(Duration::ZERO, CLICK_WORK, enough).await?;
    Ok(Some(watch))
}

/// Puts a value in a field. Says whether the field was there.
pub async fn fill(page: &dyn Page, field: &Place, value: &str) -> Result<bool, EngineError> {
    let Some(field) = find_again(page, field).await? else { return Ok(false) };
    page.call(&ACT.call("fill", json!(value)).on(&[field])).await.map(|_| true)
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
