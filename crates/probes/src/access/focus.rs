//! Walks through a page with real presses of the Tab key.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::BrowserEvent;
use sitegauge_core::evidence::access::{FocusWalk, Obscuring, WalkEnd};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, NodeRef};
use tokio::time::Instant;

use super::indicator::INDICATOR;
use super::{MARKS, Subject, keys};
use sitegauge_driver::scripts::DOM;

pub(super) static FOCUS: Script =
    Script { name: "tabbing", source: include_str!("focus.js"), uses: &[&DOM, &INDICATOR, &MARKS] };

static OBSCURED: Script = Script { name: "obscured", source: include_str!("obscured.js"), uses: &[&DOM, &MARKS] };

/// How long a script gets to move the focus after a key press, on pages where one does.
pub(super) const KEY_RESPONSE: Duration = Duration::from_millis(60);
/// Presses that one element may take: the parts of a date field, a player's buttons, a closed shadow root.
const INNER_STOPS: usize = 25;
/// Buttons in a loop that are tried as its way out.
const CLOSERS: usize = 4;
/// Presses that reach no new stop count too, so that a walk ends by a count and not by the clock.
const PRESSES_A_STOP: usize = 4;
const GUARDS: usize = 12;
/// Presses that are sent at once. A call between two presses waits for the page to be painted.
const BURST: usize = 15;

/// Where the focus is.
pub(super) struct Place {
    /// None outside the page, and in a frame that has nothing focused or cannot be read.
    pub element: Option<Handle>,
    state: State,
}

#[derive(Deserialize)]
struct State {
    /// Nothing in the page has the focus.
    outside: bool,
    /// A script has put it there before, so the element may be part of a loop.
    taken: bool,
    /// The element may have stops of its own inside.
    compound: bool,
    /// It certainly shows the focus.
    ringed: bool,
}

/// Presses a key, waits, and looks where the focus is.
pub(super) async fn press(subject: Subject<'_>, key: Key, wait: Duration) -> Result<Place, EngineError> {
    subject.page.input(Input::Press(key)).await?;
    subject.visit.heartbeat.beat();
    if !wait.is_zero() {
        subject.page.call(&FOCUS.call("moved", json!(wait.as_millis() as u64))).await?;
    }
    let state = FOCUS.call("state", Value::Null).run(subject.page);
    let (mut focused, state) = tokio::try_join!(subject.page.find_all(":focus"), state)?;
    // A shadow host matches along with the element inside it, which comes later.
    Ok(Place { element: focused.pop(), state })
}

/// Walks from the top of the page. `ringed` gets the stops that certainly show the focus.
pub async fn walk(subject: Subject<'_>, ringed: &mut Vec<u32>) -> Result<FocusWalk, EngineError> {
    let windows = || {
        subject
            .page
            .activity()
            .map(|it| it.events.iter().filter(|event| matches!(event, BrowserEvent::Popup(_))).count())
    };
    let windows_before = windows()?;
    let mut lap = Lap::in_bursts(subject).await?;
    // Quick presses outrun a script that takes the focus back after a delay.
    let is_moved = || FOCUS.call("moved", json!(KEY_RESPONSE.as_millis() as u64)).run::<bool>(subject.page);
    let mut moved = is_moved().await?;
    if lap.is_none() && !moved {
        lap = Some(Lap::by_steps(subject, Duration::ZERO).await?);
        moved = is_moved().await?;
    }
    let mut lap = match lap {
        Some(lap) if !moved => lap,
        _ => Lap::by_steps(subject, KEY_RESPONSE).await?,
    };
    let indices = |handles: &[Handle]| -> Vec<u32> {
        handles.iter().filter_map(|handle| subject.snapshot.node_of(handle)).map(NodeRef::index).collect()
    };
    if let Some(among) = lap.looped_from.and_then(|from| lap.stops.get(from..)) {
        lap.end = WalkEnd::Loop { among: indices(among), way_out: way_out(subject, among).await? };
    }
    // Whether the walk meets what its own scrolling fades in, such as a "back to top" link, is a matter of timing.
    let mut stops = indices(&lap.stops);
    let is_fading = |node: NodeRef<'_>| {
        node.attr("style").is_some_and(|style| style.contains("opacity"))
            && node.number("opacity").is_some_and(|opacity| opacity > 0.0 && opacity < 1.0)
            && node.text().is_empty()
    };
    stops.retain(|stop| subject.snapshot.node(*stop).is_some_and(|node| node.is_rendered() && !is_fading(node)));
    *ringed = indices(&lap.ringed).into_iter().filter(|stop| stops.contains(stop)).collect();
    let mut leaving = subject.marked(&FOCUS, "markLeaving").await?.first().map(|node| node.index());
    if windows()? > windows_before {
        let opens = |stop: &u32| subject.snapshot.node(*stop).is_some_and(|node| node.has_attr("onfocus"));
        leaving = leaving.or(stops.iter().copied().find(opens)).or(subject.snapshot.body().map(NodeRef::index));
    }
    Ok(FocusWalk { stops, end: lap.end, leaving })
}

/// Gives each stop the focus in turn, forwards and backwards, on a page that has a fixed or sticky bar.
pub async fn obscured(subject: Subject<'_>) -> Result<Vec<(u32, Obscuring)>, EngineError> {
    if !subject.snapshot.elements().any(|node| matches!(node.style("position"), "fixed" | "sticky") && node.is_shown())
    {
        return Ok(Vec::new());
    }
    keys::guard(subject).await?;
    subject.about_marked(&OBSCURED, "markHidden", "obscuring").await
}

/// How far the page has followed a run of presses.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Progress {
    Stops(usize),
    Left,
    Lost,
}

#[derive(Default)]
struct Lap {
    stops: Vec<Handle>,
    ringed: Vec<Handle>,
    /// The stop that the focus came back to.
    looped_from: Option<usize>,
    end: WalkEnd,
}

impl Lap {
    /// The page notes each stop itself. None where that is not enough: at a frame, or in a loop.
    async fn in_bursts(subject: Subject<'_>) -> Result<Option<Self>, EngineError> {
        let budget = subject.visit.budget;
        let deadline = Instant::now() + budget.focus_time;
        keys::guard(subject).await?;
        subject.page.call(&FOCUS.call("start", json!(0))).await?;
        let mut presses = 0;
        let end = loop {
            try_join_all((0..BURST).map(|_| subject.page.input(Input::Press(Key::Tab)))).await?;
            subject.visit.heartbeat.beat();
            presses += BURST;
            match FOCUS.call("progress", json!(presses)).run(subject.page).await? {
                Progress::Lost => return Ok(None),
                Progress::Left => break WalkEnd::Left,
                // Bursts are cheap enough to go past the budget's least.
                Progress::Stops(stops) if stops >= budget.focus_stops * 2 => break WalkEnd::Budget,
                Progress::Stops(_) if presses >= budget.focus_stops * PRESSES_A_STOP => break WalkEnd::Budget,
                Progress::Stops(_) if Instant::now() >= deadline => break WalkEnd::Ceiling,
                Progress::Stops(_) => {}
            }
        };
        let noted = subject.marked(&FOCUS, "markStops").await?;
        let mut stops = subject.ask::<(usize, bool)>(&FOCUS, "noted", noted).await?;
        stops.sort_by_key(|(_, (order, _))| *order);
        let ringed = stops.iter().filter(|(_, (_, ringed))| *ringed).map(|(node, _)| node.handle()).collect();
        Ok(Some(Self { stops: stops.iter().map(|(node, _)| node.handle()).collect(), ringed, looped_from: None, end }))
    }

    async fn by_steps(subject: Subject<'_>, wait: Duration) -> Result<Self, EngineError> {
        let budget = subject.visit.budget;
        let deadline = Instant::now() + budget.focus_time;
        subject.page.call(&FOCUS.call("start", json!(wait.as_millis() as u64))).await?;
        let (mut lap, mut stayed) = (Self::default(), 0);
        let mut presses = 0..budget.focus_stops * PRESSES_A_STOP;
        while lap.stops.len() < budget.focus_stops && presses.next().is_some() {
            if Instant::now() >= deadline {
                return Ok(Self { end: WalkEnd::Ceiling, ..lap });
            }
            let Place { element, state } = press(subject, Key::Tab, wait).await?;
            if state.outside {
                return Ok(lap);
            }
            let Some(element) = element else { continue };
            let seen = lap.stops.iter().position(|stop| *stop == element);
            if seen.is_some()
                && lap.stops.last() == Some(&element)
                && stayed < if state.compound { INNER_STOPS } else { 1 }
            {
                stayed += 1;
                continue;
            }
            if seen.is_some() {
                return Ok(Self { looped_from: seen, ..lap });
            }
            stayed = 0;
            lap.ringed.extend(state.ringed.then(|| element.clone()));
            lap.stops.push(element);
        }
        Ok(Self { end: WalkEnd::Budget, ..lap })
    }
}

/// The standard key that takes the focus out of a loop, if there is one.
async fn way_out(subject: Subject<'_>, among: &[Handle]) -> Result<Option<String>, EngineError> {
    let is_out = |Place { element, state }: &Place| {
        state.outside || (!state.taken && element.as_ref().is_some_and(|at| !among.contains(at)))
    };
    let leaves_by = async |key: Key| {
        for _ in 0..=among.len() {
            if is_out(&press(subject, key, KEY_RESPONSE).await?) {
                return Ok(true);
            }
        }
        Ok::<_, EngineError>(false)
    };
    if is_out(&press(subject, Key::Escape, Duration::ZERO).await?) || leaves_by(Key::Tab).await? {
        return Ok(Some("Escape".into()));
    }
    if leaves_by(Key::ShiftTab).await? {
        return Ok(Some("Shift+Tab".into()));
    }
    for arrow in [Key::Down, Key::Right, Key::Up, Key::Left] {
        if is_out(&press(subject, arrow, KEY_RESPONSE).await?) {
            return Ok(Some("an arrow key".into()));
        }
    }
    let nodes = among.iter().filter_map(|handle| subject.snapshot.node_of(handle));
    let buttons = nodes.filter(|node| node.role() == "button" && keys::refusal(subject, *node).is_none());
    for button in buttons.take(CLOSERS).collect::<Vec<_>>() {
        if keys::focus_for_keys(subject, button).await?
            && (is_out(&press(subject, Key::Enter, KEY_RESPONSE).await?) || leaves_by(Key::Tab).await?)
        {
            return Ok(Some(format!("Enter on \"{}\"", button.target().label)));
        }
    }
    Ok(None)
}

/// The elements with `aria-hidden` whose content does not keep the focus, such as the guards around a dialog.
pub async fn guards(subject: Subject<'_>) -> Result<Vec<u32>, EngineError> {
    let takes_focus = |node: NodeRef<'_>| {
        node.is_element()
            && (node.is_interactive() || node.has_attr("tabindex"))
            && !node.attr_is("tabindex", "-1")
            && node.is_rendered()
    };
    let hidden = subject.snapshot.elements().filter(|node| node.attr_is("aria-hidden", "true"));
    let mut holders: Vec<_> = hidden.filter(|node| node.self_and_descendants().any(takes_focus)).collect();
    // Guards are out of sight or empty, so those come first.
    holders.sort_by_key(|node| node.is_shown() && node.children().next().is_some());
    holders.truncate(GUARDS);
    keys::guard(subject).await?;
    let answers = subject.ask::<bool>(&FOCUS, "handsOn", holders).await?;
    Ok(answers.into_iter().filter(|(_, hands_on)| *hands_on).map(|(node, _)| node.index()).collect())
}
