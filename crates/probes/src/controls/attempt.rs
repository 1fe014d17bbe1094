//! One try at one control: reach it, operate it, see what follows, and put the page back.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::{ControlKind, Effect, Operation, Outcome, Untested};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Level, Page, Point, words};
use sitegauge_driver::click::{self, Aim};
use sitegauge_driver::explorer::{Stage, relocate};
use sitegauge_driver::scripts::{ACT, WATCH};
use sitegauge_driver::steps::{fill, replay};
use sitegauge_driver::{Visit, consent};

use super::candidate::{Action, Candidate};
use super::discover::Wanted;
use super::forms::{self, NONSENSE, PROBE_VALUES};
use super::media::play;
use super::pixels::Still;
use super::record::{needs_second_look, was_hindered};
use super::restore::release;
use super::reveal::Revealed;

/// How long a thorough try goes on watching once nothing is known to be pending.
const GRACE: Duration = Duration::from_millis(150);
/// How long a page is left alone to show its own movement, or to clear a passing layer.
const IDLE_MS: u64 = 2200;

/// What a quick try saw of a control that did not plainly work.
#[derive(Debug, Default)]
pub struct Hints {
    unexplained: BTreeSet<String>,
    was_covered: bool,
    /// It changed nothing in the DOM.
    was_silent: bool,
    /// It is an item that only closed its menu, which pictures of before and after would take for its effect.
    closed_menu: bool,
}

pub struct Attempt<'a> {
    pub candidate: &'a Candidate,
    pub visit: &'a Visit,
    pub wanted: Wanted,
    /// The computed styles that the checks of a state read.
    pub styles: &'a [&'a str],
    pub level: Level,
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
    pub revealed: Revealed,
}

fn is_under_layer(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Covered(_) | Outcome::Untested(Untested::UnderDialog))
}

impl Hints {
    pub fn may_be_pictured(&self) -> bool {
        !self.closed_menu
    }
}

impl Tried {
    fn of(outcome: Outcome, is_conclusive: bool) -> Self {
        let hints = Hints { was_covered: is_under_layer(&outcome), ..Hints::default() };
        Self { outcome, is_conclusive, hints, revealed: Revealed::default() }
    }
}

impl Attempt<'_> {
    pub async fn run(&self, stage: &mut Stage) -> Result<Tried, EngineError> {
        stage.expect(self.compartment());
        let (page, is_fresh) = stage.page(&self.candidate.control.viewport).await?;
        let page = &*page;
        if let Some(unready) = page.unready().filter(|_| is_fresh) {
            stage.keep_fresh();
            return Ok(Tried::of(Outcome::Untested(Untested::Unready(unready)), true));
        }
        let was_hindered = was_hindered(page)?;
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
            _ => self.operate_and_record(stage, page, &control, point, was_hindered).await,
        }
    }

    pub fn grace(&self) -> Duration {
        if self.hints.is_some() { GRACE } else { GRACE / 8 }
    }

    pub fn guard(&self, submitting: bool) -> Guard {
        let mut guard = Guard::default();
        let types_values = self.candidate.types_values();
        guard.stay = true;
        guard.probe_values.extend(PROBE_VALUES.into_iter().filter(|_| types_values).map(String::from));
        if let Action::Submit(fillings) = &self.candidate.action {
            guard.form = forms::sent_fields(fillings);
        }
        guard.send_probe_values = submitting && self.wanted.submit_forms && !guard.form.is_empty();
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
        let reached = self.aim(page).await?;
        // Scripts that arrive on scrolling or on the pointer's first move may be what wires the control up.
        if let Ok((_, point)) = reached.as_ref()
            && self.hints.is_some()
        {
            if self.candidate.found.via.is_empty() {
                page.input(Input::Move(*point)).await?;
            }
            page.settle().await?;
            return match page.unready() {
                Some(unready) => untested(Untested::Unready(unready)),
                None => self.aim(page).await,
            };
        }
        Ok(reached)
    }

    async fn aim(&self, page: &dyn Page) -> Result<Result<(Handle, Point), Outcome>, EngineError> {
        let untested = |reason| Ok(Err(Outcome::Untested(reason)));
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
        was_hindered: bool,
    ) -> Result<Tried, EngineError> {
        let candidate = self.candidate;
        let may_restyle = self.hints.as_ref().is_some_and(|hints| !hints.was_silent && !hints.closed_menu);
        let is_looked_at = matches!(candidate.action, Action::Click) && (may_restyle || self.pictured);
        let before = if is_looked_at { Some(Still::take(page).await?) } else { None };
        let mut operation = Operation::default();
        let mut seen = match candidate.action {
            Action::Choose => {
                let (seen, choice) = self.choose(page, control, point).await?;
                operation.choice = Some(choice);
                seen
            }
            _ if candidate.is_header => self.sort(page, control, point, &mut operation.orders).await?,
            _ => self.operate(page, control, point, NONSENSE).await?,
        };
        // What reaches beyond its compartment may have met what earlier clicks left in theirs.
        if stage.is_soiled() && !self.stays_inside(page, &seen).await? {
            stage.spoil();
            return Box::pin(self.run(stage)).await;
        }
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
        if self.hints.is_some() && seen.effects.is_empty() && operation.choice.is_none() && self.prime(page).await? {
            stage.spoil();
            if let Aim::At(point) = click::aim(page, control).await? {
                seen.effects = self.operate(page, control, point, NONSENSE).await?.effects;
                operation.after_forward = words::is_backward(&candidate.control.target.label)
                    && self.primer.is_some_and(|primer| words::is_forward(&primer.control.target.label));
            }
        }
        for word in candidate.search_words.iter().filter(|_| self.hints.is_some()) {
            if seen.effects.is_empty() {
                page.call(&ACT.call("selectText", Value::Null).on(std::slice::from_ref(control))).await?;
                seen = self.operate(page, control, point, word).await?;
            }
        }
        // What an earlier step's held request did is that step's matter.
        for error in seen.errors.iter_mut().filter(|_| seen.held.is_empty() && !was_hindered) {
            error.after_hold = false;
        }
        self.record(page, control, &seen, &mut operation).await?;
        if self.only_closed_its_menu(page, &seen).await? {
            operation.effects.clear();
            operation.only_closed_menu = true;
        }
        let has_answered = self.has_answered(&seen)
            || operation.choice.as_ref().is_some_and(|choice| choice.chosen.is_none() && choice.opened != Some(false));
        let is_conclusive = has_answered && !needs_second_look(candidate, &operation);
        let has_broken =
            operation.screen.is_some() && !operation.errors.is_empty() || !operation.failed_requests.is_empty();
        let is_final = is_conclusive || (self.hints.is_some() && has_answered);
        let only = self.compartment().filter(|_| stage.is_soiled());
        let revealed =
            if is_final && !has_broken { self.revealed(page, &seen, only).await? } else { Revealed::default() };
        let closed_menu = operation.only_closed_menu;
        // Such a page was just seen to be in its first state.
        match closed_menu && seen.errors.is_empty() && candidate.found.via.len() == 1 {
            true => release(page).await?,
            false => self.put_back(stage, page, Some(&seen)).await?,
        }
        let hints = Hints { unexplained: seen.unexplained, was_covered: false, was_silent: !seen.wrote, closed_menu };
        Ok(Tried { outcome: Outcome::Operated(Box::new(operation)), is_conclusive, hints, revealed })
    }
}
