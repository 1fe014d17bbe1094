//! One try at one control: reach it, operate it, see what follows, and put the page back.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::{
    Answer, Content, ControlKind, Destination, Effect, Load, Operation, Outcome, RequestEnd, ResourceKind, Untested,
};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Point, site, words};
use sitegauge_driver::click::{self, Aim, Seen, Watch};
use sitegauge_driver::explorer::{Stage, Survey, relocate};
use sitegauge_driver::scripts::{ACT, WATCH};
use sitegauge_driver::steps::{PATIENCE, fill, press, replay};
use sitegauge_driver::{Visit, consent};

use super::candidate::{Action, Candidate};
use super::discover::{Discovery, Wanted};
use super::forms::{NONSENSE, PROBE_VALUES, WORD};
use super::media::play;
use super::pixels::Still;

/// How long a thorough try goes on watching once nothing is known to be pending.
const GRACE: Duration = Duration::from_millis(150);
/// How long a working control's late errors are waited for.
const AFTERMATH: Duration = Duration::from_millis(400);
/// How long a page is left alone to show its own movement, or to clear a passing layer.
const IDLE_MS: u64 = 2200;

/// What a quick try saw of a control that did not plainly work.
#[derive(Debug, Default)]
pub struct Hints {
    unexplained: BTreeSet<String>,
    was_covered: bool,
    /// It changed nothing in the DOM.
    was_silent: bool,
}

pub struct Attempt<'a> {
    pub candidate: &'a Candidate,
    pub visit: &'a Visit,
    pub wanted: Wanted,
    /// Given for the thorough try.
    pub hints: Option<Hints>,
    pub primer: Option<&'a Candidate>,
    pub pictured: bool,
}

pub struct Tried {
    pub outcome: Outcome,
    /// No second try could change the outcome.
    pub is_conclusive: bool,
    pub hints: Hints,
    pub revealed: Vec<Candidate>,
}

fn is_under_layer(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Covered(_) | Outcome::Untested(Untested::UnderDialog))
}

impl Tried {
    fn of(outcome: Outcome, is_conclusive: bool) -> Self {
        let hints = Hints { was_covered: is_under_layer(&outcome), ..Hints::default() };
        Self { outcome, is_conclusive, hints, revealed: Vec::new() }
    }
}

impl Attempt<'_> {
    pub async fn run(&self, stage: &mut Stage) -> Result<Tried, EngineError> {
        let (page, is_fresh) = stage.page(&self.candidate.control.viewport).await?;
        let page = &*page;
        page.guard(self.guard(false)).await?;
        if let Some(hints) = &self.hints {
            let age = if hints.was_covered || !hints.unexplained.is_empty() { IDLE_MS } else { 0 };
            page.call(&WATCH.call("age", json!(age))).await?;
            // An overlay may have come late, or be one that Escape closes.
            if hints.was_covered {
                consent::dismiss(page).await?;
                page.input(Input::Press(Key::Escape)).await?;
            }
        }
        let (control, point) = match self.reach(page).await? {
            Ok(reached) => reached,
            Err(outcome) => {
                self.put_back(stage, page, None).await?;
                let is_conclusive = is_fresh && !is_under_layer(&outcome);
                return Ok(Tried::of(outcome, is_conclusive));
            }
        };
        match self.candidate.action {
            Action::Aim => self.put_back(stage, page, None).await.map(|()| Tried::of(Outcome::Reachable, true)),
            Action::Play => play(page, &control).await.map(|outcome| Tried::of(outcome, true)),
            _ => self.operate_and_record(stage, page, &control, point, is_fresh).await,
        }
    }

    fn guard(&self, submitting: bool) -> Guard {
        let mut guard = Guard::default();
        let types_values = matches!(self.candidate.action, Action::Submit(_)) || self.candidate.field.is_some();
        guard.stay = true;
        guard.probe_values.extend(PROBE_VALUES.into_iter().filter(|_| types_values).map(String::from));
        guard.send_probe_values = submitting && self.wanted.submit_forms;
        guard.words = (!self.candidate.found.is_allowed).then(|| self.visit.safe_mode.clone());
        guard
    }

    /// Opens what hides the control and aims at it, or says why it cannot be operated.
    async fn reach(&self, page: &dyn Page) -> Result<Result<(Handle, Point), Outcome>, EngineError> {
        let untested = |reason| Ok(Err(Outcome::Untested(reason)));
        if !replay(page, &self.candidate.found.via).await? {
            return untested(Untested::WayLost);
        }
        if let Action::Submit(fillings) = &self.candidate.action {
            for filling in fillings {
                fill(page, &filling.field, filling.value).await?;
            }
        }
        let Some(control) = relocate(self.visit, page, &self.candidate.found.place).await? else {
            return untested(Untested::Gone);
        };
        if matches!(self.candidate.action, Action::Play) {
            return Ok(Ok((control, Point::default())));
        }
        Ok(match click::aim(page, &control).await? {
            Aim::At(point) => Ok((control, point)),
            Aim::Hidden => return untested(Untested::Unreachable),
            Aim::Modal => return untested(Untested::UnderDialog),
            Aim::Disabled if self.candidate.control.kind == ControlKind::Form => {
                return untested(Untested::StaysDisabled);
            }
            Aim::Disabled => Err(Outcome::Disabled),
            Aim::Covered(layer) => Err(Outcome::Covered(layer)),
        })
    }

    async fn operate_and_record(
        &self,
        stage: &mut Stage,
        page: &dyn Page,
        control: &Handle,
        point: Point,
        is_fresh: bool,
    ) -> Result<Tried, EngineError> {
        let candidate = self.candidate;
        let may_restyle = self.hints.as_ref().is_some_and(|hints| !hints.was_silent);
        let is_looked_at = matches!(candidate.action, Action::Click) && (may_restyle || self.pictured);
        let before = if is_looked_at { Some(Still::take(page).await?) } else { None };
        let mut seen = self.operate(page, control, point).await?;
        let mut operation = Operation::default();
        if let Some(before) = before.filter(|_| seen.effects.is_empty()) {
            let after = Still::take(page).await?;
            // Without a change to the DOM, whatever looks different is the pointer's doing.
            if seen.wrote
                && (after.differs_from(&before).await?
                    || WATCH.call("restyledOffScreen", Value::Null).run(page).await?)
            {
                seen.effects.insert(Effect::Pixels);
            } else if self.pictured {
                operation.pictures = Some((before.png, after.png));
                operation.clicked_at = point;
            }
        }
        // What changes after the click both times, and never without it, is the click's doing by a route that hooks miss.
        if self.hints.as_ref().is_some_and(|hints| !hints.unexplained.is_disjoint(&seen.unexplained)) {
            seen.effects.insert(Effect::Content);
        }
        // A chart that is drawn again for a new layout only follows the change to the document.
        if seen.effects.contains(&Effect::Content) || seen.effects.contains(&Effect::Overlay) {
            seen.effects.remove(&Effect::Pixels);
        }
        if self.hints.is_some() && seen.effects.is_empty() && self.prime(page).await? {
            stage.spoil();
            if let Aim::At(point) = click::aim(page, control).await? {
                seen.effects = self.operate(page, control, point).await?.effects;
                operation.after_forward = words::is_backward(&candidate.control.target.label)
                    && self.primer.is_some_and(|primer| words::is_forward(&primer.control.target.label));
            }
        }
        self.record(page, control, &seen, &mut operation).await?;
        let is_conclusive = self.has_answered(&seen) && (is_fresh || seen.errors.is_empty());
        let revealed = if is_conclusive { self.revealed(page, &seen).await? } else { Vec::new() };
        if self.only_closed_its_menu(page, &seen).await? {
            operation.effects.clear();
            operation.only_closed_menu = true;
        }
        self.put_back(stage, page, Some(&seen)).await?;
        let hints = Hints { unexplained: seen.unexplained, was_covered: false, was_silent: !seen.wrote };
        Ok(Tried { outcome: Outcome::Operated(Box::new(operation)), is_conclusive, hints, revealed })
    }

    /// Whether there is nothing more to wait for. This only decides how long and how often a control is tried.
    fn has_answered(&self, seen: &Seen) -> bool {
        let beyond = |plain: Effect| seen.effects.iter().any(|effect| *effect != plain);
        match self.candidate.control.kind {
            ControlKind::Menu => seen.control.revealed_links > 0,
            ControlKind::Tab if seen.control.selected => true,
            _ if self.candidate.control.plays => seen.playing,
            _ if seen.control.expanded => seen.control.panel_shown.unwrap_or_else(|| beyond(Effect::State)),
            _ => !seen.effects.is_empty(),
        }
    }

    async fn operate(&self, page: &dyn Page, control: &Handle, point: Point) -> Result<Seen, EngineError> {
        let hover = |point: Point| Some(point).filter(|_| !self.candidate.control.viewport.is_touch());
        let submitting = matches!(self.candidate.action, Action::Submit(_));
        let types = matches!(self.candidate.action, Action::Search);
        let is_field =
            submitting && ACT.call("isField", Value::Null).on(std::slice::from_ref(control)).run(page).await?;
        if submitting {
            page.guard(self.guard(true)).await?;
        }
        let mut watch = Watch::begin(page, control, hover(point)).await?;
        // The pointer's arrival, or the page itself, may have moved the control since it was aimed at.
        let moved = || EngineError::Failed("it moved away from under the pointer".into());
        let Aim::At(aimed) = click::aim(page, control).await? else { return Err(moved()) };
        if (aimed.x - point.x).hypot(aimed.y - point.y) > 4.0 {
            watch = Watch::begin(page, control, hover(aimed)).await?;
        }
        let point = aimed;
        if types {
            page.input(Input::Type(NONSENSE)).await?;
        }
        page.input(if types || is_field { Input::Press(Key::Enter) } else { Input::Click(point) }).await?;
        let grace = if self.hints.is_some() { GRACE } else { GRACE / 8 };
        watch.until(grace, PATIENCE, |seen| self.has_answered(seen)).await?;
        if submitting && self.wanted.submit_forms {
            watch.until(grace, PATIENCE, |_| false).await?;
        } else if watch.seen.busy && !watch.seen.animated && self.has_answered(&watch.seen) {
            watch.until(Duration::ZERO, AFTERMATH, |_| false).await?;
        }
        // A menu that was open at first shows its links on the second tap.
        if self.candidate.control.kind == ControlKind::Menu
            && !self.has_answered(&watch.seen)
            && watch.seen.control.concealed_links > 0
            && let Aim::At(point) = click::aim(page, control).await?
        {
            watch = Watch::begin(page, control, None).await?;
            page.input(Input::Click(point)).await?;
            watch.until(grace, PATIENCE, |seen| self.has_answered(seen)).await?;
        }
        let mut seen = watch.seen;
        if seen.control.missed && seen.effects.is_empty() {
            return Err(moved());
        }
        // A search form that nothing handles only loads its own page again, without the word.
        if types
            && seen
                .address
                .as_ref()
                .is_some_and(|to| !to.as_str().contains(NONSENSE) && to.path() == page.load().final_url.path())
        {
            seen.effects.remove(&Effect::Url);
        }
        Ok(seen)
    }

    /// Whether a menu item did nothing but bring the page back to where it was before the menu opened.
    async fn only_closed_its_menu(&self, page: &dyn Page, seen: &Seen) -> Result<bool, EngineError> {
        let shows_only = seen.effects.iter().all(|effect| (Effect::Overlay..=Effect::Layout).contains(effect));
        if !self.candidate.is_menu_item || self.candidate.found.via.len() != 1 || seen.effects.is_empty() || !shows_only
        {
            return Ok(false);
        }
        WATCH.call("isRestored", json!(false)).run(page).await
    }

    /// Gives the control something to do, if its neighbours suggest a way.
    async fn prime(&self, page: &dyn Page) -> Result<bool, EngineError> {
        match (&self.candidate.field, self.primer) {
            (Some(field), _) => fill(page, field, WORD).await,
            (None, Some(primer)) if self.candidate.control.kind != ControlKind::Navigation => {
                let pressed = press(page, &primer.found.place).await?;
                page.call(&ACT.call("clickAside", Value::Null)).await.map(|_| pressed)
            }
            _ => Ok(false),
        }
    }

    async fn record(
        &self,
        page: &dyn Page,
        control: &Handle,
        seen: &Seen,
        operation: &mut Operation,
    ) -> Result<(), EngineError> {
        let (kind, own_address) = (self.candidate.control.kind, page.load().final_url);
        // Whether an effect that only follows from another was seen depends on timing, and runs must repeat.
        let follows = |effect: &Effect| match effect {
            Effect::Layout => {
                [Effect::Overlay, Effect::Content, Effect::Text].iter().any(|cause| seen.effects.contains(cause))
            }
            Effect::Request => seen.effects.contains(&Effect::HeldRequest),
            _ => false,
        };
        operation.effects = seen.effects.iter().filter(|effect| !follows(effect)).copied().collect();
        operation.errors = seen.errors.clone();
        operation.address = seen.address.clone();
        operation.selected = seen.control.selected;
        operation.revealed_links = seen.control.revealed_links;
        operation.playing = seen.playing;
        operation.expanded = seen.control.expanded;
        operation.named_panel_shows = seen.control.panel_shown;
        operation.by_moving_canvas = seen.control.by_moving_canvas;
        let activity = page.activity()?;
        operation.refused_script =
            activity.refused(ResourceKind::Script).and_then(|script| script.url.host_str()).map(String::from);
        let jump = self
            .candidate
            .control
            .href
            .as_ref()
            .filter(|href| site::same_document(href, &own_address) && kind != ControlKind::Tab);
        if let Some(fragment) = jump.and_then(site::element_fragment) {
            operation.jump = ACT.call("landing", json!(fragment)).on(std::slice::from_ref(control)).run(page).await?;
        }
        if let Some(address) =
            seen.address.as_ref().filter(|_| kind == ControlKind::Navigation && seen.routed && operation.jump.is_none())
        {
            page.settle().await?;
            let content = Content::of(&page.snapshot(Content::STYLES).await?);
            // A page that needs a held request to draw is judged in a fresh context instead.
            let was_hindered = page.activity()?.requests.iter().any(|request| {
                request.end == RequestEnd::Held
                    && request.kind == ResourceKind::Fetch
                    && !site::is_tracker(&request.url)
            });
            operation.destination = (!was_hindered)
                .then(|| Destination { answer: Answer::Received(Load::answered(address.clone(), 200)), content });
        }
        Ok(())
    }

    /// The controls that show now and did not before.
    async fn revealed(&self, page: &dyn Page, seen: &Seen) -> Result<Vec<Candidate>, EngineError> {
        let parent = self.candidate;
        let navigation = self.wanted.navigation && self.wanted.submenus;
        let opens = matches!(parent.control.kind, ControlKind::Tab | ControlKind::Button | ControlKind::Navigation);
        let shows_more = seen.control.revealed_controls > 0 || (navigation && seen.effects.contains(&Effect::Content));
        if !opens || seen.address.is_some() || !shows_more {
            return Ok(Vec::new());
        }
        let snapshot = page.snapshot(&[]).await?;
        let via = parent.found.way_through();
        let survey = Survey::new(self.visit, page, &snapshot, &via).await?;
        let wanted = Wanted { navigation, jumps: false, cover: false, ..self.wanted };
        let mut found = Discovery { survey, viewport: &parent.control.viewport, wanted }.controls();
        found.retain(|candidate| !candidate.is_hidden && candidate.found.place.selector != parent.found.place.selector);
        for candidate in &mut found {
            if candidate.control.path.is_empty() && parent.control.kind == ControlKind::Tab {
                candidate.control.path =
                    [&parent.control.path[..], std::slice::from_ref(&parent.control.target.label)].concat();
            }
        }
        Ok(found)
    }
}
