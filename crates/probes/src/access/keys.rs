//! Presses Enter and Space on skip links and on controls that a script makes.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::access::{KeyAnswer, KeyTrial, SkipTrial};
use sitegauge_core::{EngineError, NodeRef, Part, site};

use super::focus::{FOCUS, PATIENCE, press};
use super::{Subject, kind_of};

/// Kinds of control that are tried, and in deep mode.
const KINDS: (usize, usize) = (6, 25);
/// A skip link is looked for among this many stops.
const FIRST_STOPS: usize = 5;
/// How long a script that scrolls smoothly gets to move the focus afterwards.
const SCROLLING: Duration = Duration::from_millis(1200);

/// Why a control must not be operated.
pub(super) fn refusal(subject: Subject<'_>, control: NodeRef<'_>) -> Option<String> {
    let submits = control.is_submit() && control.form().is_some();
    subject.visit.safe_mode.forbids_control(control).or_else(|| submits.then(|| "safe mode: it submits a form".into()))
}

/// Guards the page as for a click.
pub(super) async fn guard(subject: Subject<'_>) -> Result<(), EngineError> {
    let mut guard = Guard::default();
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
        let is_native = node.is_link() || matches!(node.tag(), "button" | "input" | "select" | "textarea" | "summary");
        let acts = match node.role() {
            "button" | "link" | "checkbox" | "switch" => true,
            role => role.is_empty() && node.listens() && node.style("cursor") == "pointer",
        };
        !is_native && acts && node.is_shown() && !node.is_disabled()
    };
    let stops =
        subject.snapshot.elements().filter(|node| node.attr("tabindex").is_some_and(|at| !at.trim().starts_with('-')));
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
    subject.call::<Value>(&FOCUS, "watch", Value::Null, control).await?;
    let activity = || subject.page.activity().map(|activity| (activity.requests.len(), activity.events.len()));
    let before = activity()?;
    let responded = async || {
        let in_page: bool = subject.call(&FOCUS, "responded", PATIENCE.as_millis() as u64, control).await?;
        Ok::<_, EngineError>(in_page || activity()? != before)
    };
    for key in [Key::Enter, Key::Space] {
        subject.page.input(Input::Press(key)).await?;
        if responded().await? {
            // Whatever it opened must not stand in the next control's way.
            subject.page.input(Input::Press(Key::Escape)).await?;
            return Ok(KeyAnswer::Keys);
        }
    }
    subject.call::<Value>(&FOCUS, "click", Value::Null, control).await?;
    Ok(if responded().await? { KeyAnswer::ClickOnly } else { KeyAnswer::Nothing })
}
