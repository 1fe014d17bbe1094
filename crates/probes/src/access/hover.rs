//! Points at elements that show more under the pointer, and tries what they show.

use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::access::HoverTrial;
use sitegauge_core::{EngineError, NodeRef, Point};
use sitegauge_driver::scripts::DOM;

use super::{MARKS, Subject, keys, one_of_each};

static POINTING: Script = Script { name: "pointing", source: include_str!("hover.js"), uses: &[&DOM, &MARKS] };
const KINDS: usize = 5;

/// The element at a trigger that takes the focus.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stop {
    /// Tab passes it by, but leads into the toolbar, menu or other widget that it is an item of.
    needs_arrows: bool,
    says_it_opens: bool,
}

pub async fn try_each(subject: Subject<'_>) -> Result<Vec<(u32, HoverTrial)>, EngineError> {
    if subject.page.load().problem().is_some() || subject.snapshot.viewport().width <= 820.0 {
        return Err(EngineError::Failed("the first viewport has no mouse".into()));
    }
    let marked = subject.marked(&POINTING, "markTriggers").await?;
    let mut trials = Vec::new();
    for trigger in one_of_each(marked.into_iter().filter(|node| node.in_main_frame() && node.is_shown()), KINDS) {
        keys::guard(subject).await?;
        trials.extend(try_one(subject, trigger).await?.map(|trial| (trigger.index(), trial)));
        subject.visit.heartbeat.beat();
    }
    Ok(trials)
}

/// None if the pointer shows nothing, or if safe mode forbids trying the keys.
async fn try_one(subject: Subject<'_>, trigger: NodeRef<'_>) -> Result<Option<HoverTrial>, EngineError> {
    let point_at = |point| subject.page.input(Input::Move(point));
    let shows = |wanted: bool| subject.call::<bool>(&POINTING, "shows", wanted, trigger);
    let away = Point { x: -1.0, y: -1.0 };
    let Some(start): Option<Point> = subject.call(&POINTING, "stage", Value::Null, trigger).await? else {
        return Ok(None);
    };
    point_at(start).await?;
    let shown: Option<(HoverTrial, Point)> = subject.call(&POINTING, "revealed", Value::Null, trigger).await?;
    let Some((mut trial, middle)) = shown else { return point_at(away).await.map(|()| None) };
    point_at(middle).await?;
    trial.can_be_pointed_at = shows(false).await?;
    point_at(start).await?;
    if trial.covers && shows(true).await? {
        subject.page.input(Input::Press(Key::Escape)).await?;
        trial.can_be_dismissed = !shows(false).await?;
    }
    point_at(away).await?;
    // What stays when the pointer has gone was not its doing.
    if shows(false).await? {
        return Ok(None);
    }
    // Libraries show a tooltip only for a focus that came by keyboard.
    subject.page.input(Input::Press(Key::Tab)).await?;
    let mut stop = focus(subject, trigger).await?;
    if stop.as_ref().is_some_and(|stop| stop.needs_arrows) {
        if has_forbidden_choice(subject, trigger) {
            return subject.call::<Value>(&POINTING, "rest", Value::Null, trigger).await.map(|_| None);
        }
        stop = if arrows_move(subject, trigger).await? { focus(subject, trigger).await? } else { None };
    }
    if let Some(stop) = stop {
        trial.takes_focus = true;
        trial.shows_on_focus = stop.says_it_opens || shows(true).await?;
    }
    subject.call::<Value>(&POINTING, "rest", Value::Null, trigger).await?;
    Ok(Some(trial))
}

async fn focus(subject: Subject<'_>, trigger: NodeRef<'_>) -> Result<Option<Stop>, EngineError> {
    subject.call(&POINTING, "focus", Value::Null, trigger).await
}

/// Whether an arrow key takes the focus from a trigger to another item of its widget.
async fn arrows_move(subject: Subject<'_>, trigger: NodeRef<'_>) -> Result<bool, EngineError> {
    for key in [Key::Right, Key::Left, Key::Down, Key::Up] {
        subject.page.input(Input::Press(key)).await?;
        if subject.call(&POINTING, "hasMovedOn", Value::Null, trigger).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// In these widgets an arrow key also chooses the item that it moves to.
fn has_forbidden_choice(subject: Subject<'_>, trigger: NodeRef<'_>) -> bool {
    let widget =
        trigger.self_and_ancestors().find(|outer| matches!(outer.role(), "tablist" | "radiogroup" | "listbox"));
    let is_item = |node: &NodeRef<'_>| matches!(node.role(), "tab" | "radio" | "option");
    widget.is_some_and(|widget| widget.descendants().filter(is_item).any(|item| keys::refusal(subject, item).is_some()))
}
