//! Presses Enter and Space on skip links and on controls that a script makes.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::access::{KeyAnswer, KeyTrial, SkipTrial};
use sitegauge_core::{EngineError, NodeRef, Part, site};

use super::focus::{FOCUS, KEY_RESPONSE, press};
use super::{Subject, kind_of, one_of_each};

/// Kinds of control that are tried, and in deep mode.
const KINDS: (usize, usize) = (6, 25);
/// A skip link is looked for among this many stops.
const FIRST_STOPS: usize = 5;
/// Libraries move the focus in a timer of their own, which this one follows.
const ARROW_MS: u64 = 20;
/// How long a script that scrolls smoothly gets to move the focus afterwards.
const SCROLLING: Duration = Duration::from_millis(1200);

/// Why a control must not be operated.
pub(super) fn refusal(subject: Subject<'_>, control: NodeRef<'_>) -> Option<String> {
    let submits = control.is_submit() && control.form().is_some();
    subject.visit.safe_mode.forbids_control(control).or_else(|| submits.then(|| "safe mode: it submits a form".into()))
}

/// Guards the page as for a click.
pub(super) async fn guard(subject: Subject<'_>) -> Result<(), EngineError> {
    guard_against(subject, false).await
}

/// With `all_data`, no request for data gets out, whatever its method.
pub(super) async fn guard_against(subject: Subject<'_>, all_data: bool) -> Result<(), EngineError> {
    let mut guard = Guard::default();
    // Every query and every body of a form has this in it.
    guard.probe_values.extend(all_data.then(|| "=".into()));
    guard.stay = true;
    guard.words = Some(subject.visit.safe_mode.clone());
    subject.page.guard(guard).await
}

/// Focuses a control of the guarded page, and says whether it took the focus.
pub(super) async fn focus_for_keys(subject: Subject<'_>, control: NodeRef<'_>) -> Result<bool, EngineError> {
    guard(subject).await?;
    subject.call(&FOCUS, "focus", Value::Null, control).await
}

/// Follows the first link to a place on this page, if one is among the first stops.
pub async fn try_skip_link(subject: Subject<'_>, stops: &[u32]) -> Result<Option<SkipTrial>, EngineError> {
    let stays = |link: &NodeRef<'_>| {
        let addresses = link.href().zip(subject.snapshot.url());
        addresses.is_some_and(|(to, here)| site::same_document(&to, here) && site::element_fragment(&to).is_some())
    };
    let mut first = stops.iter().take(FIRST_STOPS).filter_map(|stop| subject.snapshot.node(*stop));
    let Some(link) = first.find(|link| stays(link) && refusal(subject, *link).is_none()) else { return Ok(None) };
    let next = stops.iter().skip_while(|stop| **stop != link.index()).nth(1).copied();
    let mut landed = None;
    for wait in [Duration::ZERO, SCROLLING] {
        if !focus_for_keys(subject, link).await? {
            return Ok(None);
        }
        subject.page.input(Input::Press(Key::Enter)).await?;
        subject.call::<Value>(&FOCUS, "leaves", wait.as_millis() as u64, link).await?;
        let place = press(subject, Key::Tab, Duration::ZERO).await?;
        landed = place.element.and_then(|element| subject.snapshot.node_of(&element)).map(NodeRef::index);
        if landed != next || !link.name().to_lowercase().contains("skip") {
            break;
        }
    }
    Ok(Some(SkipTrial { link: link.index(), landed }))
}

/// Tries one control of each kind that has the focus by `tabindex` alone, since no browser operates those by key.
pub async fn try_controls(subject: Subject<'_>) -> Result<Vec<KeyTrial>, EngineError> {
    let is_scripted = |node: &NodeRef<'_>| {
        // A link answers Enter by itself, but one that says it is a button must answer Space too.
        let is_native = (node.is_link() && node.role() != "button")
            || matches!(node.tag(), "button" | "input" | "select" | "textarea" | "summary");
        let acts = match node.role() {
            "button" | "link" | "checkbox" | "switch" => true,
            role => role.is_empty() && node.listens() && node.style("cursor") == "pointer",
        };
        !is_native && acts && node.is_shown() && !node.is_disabled()
    };
    let is_stop = |node: &NodeRef<'_>| node.attr("tabindex").map_or(node.is_link(), |at| !at.trim().starts_with('-'));
    let stops = subject.snapshot.elements().filter(is_stop);
    let mut kinds = HashSet::new();
    let own_handlers = |node: NodeRef<'_>| ["onkeydown", "onkeyup", "onkeypress"].map(|name| node.has_attr(name));
    let controls: Vec<_> =
        stops.filter(is_scripted).filter(|node| kinds.insert((kind_of(*node), own_handlers(*node)))).collect();
    let mut trials = Vec::new();
    for control in controls.into_iter().take(if subject.visit.budget.deep { KINDS.1 } else { KINDS.0 }) {
        let answer = match refusal(subject, control) {
            Some(reason) => Part::missing(reason),
            None => try_control(subject, control).await.into(),
        };
        trials.push(KeyTrial { node: control.index(), answer });
        subject.visit.heartbeat.beat();
    }
    Ok(trials)
}

async fn try_control(subject: Subject<'_>, control: NodeRef<'_>) -> Result<KeyAnswer, EngineError> {
    if !focus_for_keys(subject, control).await? {
        return Err(EngineError::Failed("it did not take the focus".into()));
    }
    let activity = || subject.page.activity().map(|activity| (activity.requests.len(), activity.events.len()));
    let before = activity()?;
    let responded = async || {
        let in_page: bool = subject.call(&FOCUS, "responded", KEY_RESPONSE.as_millis() as u64, control).await?;
        Ok::<_, EngineError>(in_page || activity()? != before)
    };
    let wants_space = control.role() != "link" && !control.role().is_empty();
    for key in if wants_space { [Key::Space, Key::Enter] } else { [Key::Enter, Key::Space] } {
        subject.call::<Value>(&FOCUS, "watch", Value::Null, control).await?;
        subject.page.input(Input::Press(key)).await?;
        if responded().await? {
            // Whatever it opened must not stand in the next control's way.
            subject.page.input(Input::Press(Key::Escape)).await?;
            return Ok(if wants_space && key == Key::Enter { KeyAnswer::EnterOnly } else { KeyAnswer::Keys });
        }
    }
    subject.call::<Value>(&FOCUS, "click", Value::Null, control).await?;
    Ok(if responded().await? { KeyAnswer::ClickOnly } else { KeyAnswer::Nothing })
}

/// Presses the arrow keys in one of each kind of widget that a script has to move the focus in.
pub async fn try_arrows(subject: Subject<'_>) -> Result<Vec<(u32, bool)>, EngineError> {
    let is_item = |node: &NodeRef<'_>| {
        let role = node.role();
        (matches!(role, "tab" | "radio" | "option") || role.starts_with("menuitem"))
            && node.is_shown()
            && !node.is_disabled()
    };
    let is_widget = |node: &NodeRef<'_>| {
        let items = || node.descendants().filter(is_item);
        matches!(node.attr("role"), Some("tablist" | "radiogroup" | "listbox" | "menu" | "menubar"))
            && items().nth(1).is_some()
            && items().all(|item| !item.is_field() && refusal(subject, item).is_none())
    };
    let mut trials = Vec::new();
    for widget in one_of_each(subject.snapshot.elements().filter(is_widget), KINDS.0) {
        guard(subject).await?;
        let start: String = subject.call(&FOCUS, "enter", Value::Null, widget).await?;
        let mut has_moved = false;
        for key in [Key::Right, Key::Down, Key::Left, Key::Up] {
            if !has_moved && !start.is_empty() {
                subject.page.input(Input::Press(key)).await?;
                has_moved = subject.call::<String>(&FOCUS, "placeIn", ARROW_MS, widget).await? != start;
            }
        }
        // With no stop in it, it may be worked from a field beside it.
        trials.extend((!start.is_empty()).then_some((widget.index(), has_moved)));
    }
    Ok(trials)
}
