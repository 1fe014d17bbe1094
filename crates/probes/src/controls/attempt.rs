//! One try at one control: reach it, operate it, and see what follows.

use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::{ControlKind, Effect, Operation, Outcome, Untested};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Point, steps, words};
use sitegauge_driver::click::{self, Aim, Seen};
use sitegauge_driver::scripts::{ACT, WATCH};
use sitegauge_driver::steps::{relocate, replay};
use sitegauge_driver::{clock, consent};
use sitegauge_explore::graph::is_typed;
use sitegauge_explore::restore::{self, Change, Compartment, Extent};
use sitegauge_explore::{Entered, Need, Stage, Task, Tried, Way};

use super::Operator;
use super::media::play;
use super::pixels::Still;
use super::plan::{Action, Candidate, Plan};
use super::search::NONSENSE;
use crate::forms::harmless::PROBE_VALUES;

/// How long a second try goes on watching once nothing is known to be pending.
const GRACE: Duration = Duration::from_millis(150);
/// How long a page is left alone to show its own movement, or to clear a passing layer.
const IDLE: Duration = Duration::from_millis(2200);
/// How long a chart's entrance lasts, with the time for which it then counts as drawing.
const CHART: Duration = Duration::from_millis(2600);
/// The longest that a toast stays.
const PASSING: Duration = Duration::from_secs(12);

pub struct Attempt<'a> {
    pub operator: &'a Operator<'a>,
    pub candidate: &'a Candidate,
    pub plan: &'a Plan,
    /// For a second try, what came of the first.
    pub earlier: Option<&'a Outcome>,
}

fn is_under_layer(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Covered(_) | Outcome::Untested(Untested::UnderDialog))
}

/// What styles a control and its icons.
async fn look_of(page: &dyn Page, control: &Handle) -> Result<String, EngineError> {
    ACT.call("look", Value::Null).on(std::slice::from_ref(control)).run(page).await
}

async fn look_unpointed(page: &dyn Page, control: &Handle) -> Result<String, EngineError> {
    page.input(Input::Move(Point::default())).await?;
    look_of(page, control).await
}

impl<'a> Attempt<'a> {
    pub fn new(operator: &'a Operator<'a>, task: &'a Task<Plan>) -> Self {
        Self { operator, candidate: &task.control, plan: &task.control.plan, earlier: task.earlier.as_ref() }
    }

    pub fn is_second(&self) -> bool {
        self.earlier.is_some()
    }

    fn first_click(&self) -> Option<&Operation> {
        if let Some(Outcome::Operated(click)) = self.earlier { Some(click) } else { None }
    }

    pub fn grace(&self) -> Duration {
        if self.is_second() { GRACE } else { GRACE / 8 }
    }

    pub fn guard(&self, submitting: bool) -> Guard {
        let visit = self.operator.visit;
        let found = &self.candidate.found;
        let mut guard = Guard::staying((!found.is_allowed).then(|| visit.safe_mode.clone()));
        if let Action::Submit(submission) = &self.plan.action {
            guard.form = submission.sent.clone();
        }
        if matches!(self.plan.action, Action::Submit(_))
            || !self.plan.fillings.is_empty()
            || found.via.iter().any(is_typed)
        {
            guard.probe_values = PROBE_VALUES.map(String::from).into();
        }
        guard.send_probe_values = submitting && !guard.form.is_empty();
        guard
    }

    pub fn way(&self) -> Way<'_> {
        let Candidate { found, changes, known, .. } = self.candidate;
        Way { steps: &found.via, changes, known, compartment: self.compartment() }
    }

    /// Where a plain first try may leave its change without costing a load.
    pub fn compartment(&self) -> Option<&Compartment> {
        let is_plain = matches!(self.plan.action, Action::Click) && !self.plan.is_header && !self.is_second();
        self.candidate.traits.compartment.as_ref().filter(|_| is_plain && self.candidate.found.via.is_empty())
    }

    pub async fn run(&self, stage: &mut Stage<'_>) -> Result<Tried<Plan>, EngineError> {
        let need = if self.is_second() { Need::Fresh } else { Need::State };
        let entered = stage.enter(self.way(), need, &self.guard(false)).await?;
        if let Some(unready) = entered.page.unready().filter(|_| entered.is_new && !entered.has_arrived) {
            return Ok(Tried::certain(Outcome::Untested(Untested::Unready(unready))));
        }
        match self.plan.action {
            Action::Use if entered.has_arrived => return Box::pin(self.use_form(stage, entered)).await,
            Action::List | Action::Cart if entered.has_arrived => return Box::pin(self.use_list(stage, entered)).await,
            _ => {}
        }
        let reached = if entered.has_arrived {
            self.reach(&*entered.page).await?
        } else {
            Err(Outcome::Untested(Untested::WayLost))
        };
        let (control, point) = match reached {
            Ok(reached) => reached,
            Err(outcome) => {
                if let Action::Submit(_) = self.plan.action {
                    stage.leave(Change::reaching(Extent::Lasting), None);
                }
                return Ok(Tried { is_doubtful: !entered.is_new || is_under_layer(&outcome), outcome, edge: None });
            }
        };
        match self.plan.action {
            Action::Aim => Ok(Tried::certain(Outcome::Reachable)),
            Action::Play => play(&*entered.page, &control).await.map(Tried::certain),
            _ => self.operate_and_record(stage, &entered, &control, point).await,
        }
    }

    /// Aims at the control, or says why it cannot be operated.
    async fn reach(&self, page: &dyn Page) -> Result<Result<(Handle, Point), Outcome>, EngineError> {
        let is_on_the_page = self.candidate.found.via.is_empty();
        let was_covered = self.earlier.is_some_and(is_under_layer);
        if was_covered || self.first_click().is_some_and(|click| !click.unexplained.is_empty()) {
            clock::pass(page, IDLE).await?;
        }
        // An overlay may have come late, go by itself as a toast does, or be one that Escape closes.
        if was_covered && is_on_the_page {
            page.input(Input::Move(Point::default())).await?;
            clock::run_ahead(page, PASSING).await?;
            page.settle_after_input().await?;
            consent::dismiss(page).await?;
            page.input(Input::Press(Key::Escape)).await?;
        }
        if let Action::Submit(submission) = &self.plan.action {
            for step in &submission.steps {
                replay(page, std::slice::from_ref(step)).await?;
            }
        }
        let reached = self.aim(page).await?;
        let Some((control, point)) = reached.as_ref().ok().filter(|_| self.is_second()) else { return Ok(reached) };
        // A chart's entrance would hide what a click changes, or not, by how long ago the page loaded.
        if WATCH.call("isByCanvas", Value::Null).on(std::slice::from_ref(control)).run(page).await? {
            clock::pass(page, CHART).await?;
        }
        // Scripts that arrive on scrolling or on the pointer's first move may be what wires the control up.
        if is_on_the_page {
            page.input(Input::Move(*point)).await?;
        }
        page.settle().await?;
        match page.unready() {
            Some(unready) => Ok(Err(Outcome::Untested(Untested::Unready(unready)))),
            None => self.aim(page).await,
        }
    }

    async fn aim(&self, page: &dyn Page) -> Result<Result<(Handle, Point), Outcome>, EngineError> {
        let Some(control) = relocate(self.operator.visit, page, &self.candidate.found.place).await? else {
            return Ok(Err(Outcome::Untested(Untested::Gone)));
        };
        if matches!(self.plan.action, Action::Play) {
            return Ok(Ok((control, Point::default())));
        }
        let is_under_panel = WATCH.call("isUnderOpenedPanel", Value::Null).on(std::slice::from_ref(&control));
        Ok(Err(match click::aim(page, &control).await? {
            Aim::At(point) => return Ok(Ok((control, point))),
            Aim::Hidden => Outcome::Untested(Untested::Unreachable),
            Aim::Modal => Outcome::Untested(Untested::UnderDialog),
            Aim::Disabled if self.plan.kind() == ControlKind::Form => Outcome::Untested(Untested::StaysDisabled),
            Aim::Disabled => Outcome::Disabled,
            Aim::Covered(_) if self.candidate.depth() > 0 && is_under_panel.run(page).await? => {
                Outcome::Untested(Untested::UnderDialog)
            }
            Aim::Covered(layer) => Outcome::Covered(layer),
        }))
    }

    async fn operate_and_record(
        &self,
        stage: &mut Stage<'_>,
        entered: &Entered,
        control: &Handle,
        point: Point,
    ) -> Result<Tried<Plan>, EngineError> {
        let page = &*entered.page;
        let mut operation = Operation::default();
        let mut seen = self.watch_closely(page, control, point, &mut operation).await?;
        let mut change = self.change_of(&seen);
        // What reaches beyond its compartment may have met what earlier clicks left in theirs.
        if stage.has_leftovers() && !(change.compartment.is_some() && restore::is_confined(page).await?) {
            stage.leave(Change::reaching(Extent::Lasting), None);
            return Box::pin(self.run(stage)).await;
        }
        if self.is_second() && seen.effects.is_empty() && operation.choice.is_none() {
            let was_primed = self.try_with_something_to_do(page, control, point, &mut seen, &mut operation).await?;
            change = match was_primed {
                true if !self.plan.fillings.is_empty() && seen.effects.is_empty() => Change::reaching(Extent::InPlace),
                true => Change::reaching(Extent::Lasting),
                false => self.change_of(&seen),
            };
        }
        // What an earlier step's held request did is that step's matter.
        if seen.held.is_empty() && !entered.was_hindered {
            seen.errors.iter_mut().for_each(|error| error.after_hold = false);
        }
        self.record(page, control, &seen, &mut operation).await?;
        if !operation.effects.is_empty() || operation.choice.is_some() {
            stage.wear_out();
        }
        let offers_nothing =
            operation.choice.as_ref().is_some_and(|choice| choice.chosen.is_none() && choice.opened != Some(false));
        let took_a_choice = operation
            .choice
            .as_ref()
            .is_some_and(|choice| choice.after.as_ref().is_some_and(|it| *it != choice.before));
        let has_answered = self.has_answered(&seen) || offers_nothing || took_a_choice;
        let leads_here = self.plan.record.href.as_ref() == Some(&page.load().final_url);
        let outcome = Outcome::Operated(Box::new(operation.clone()));
        let is_doubtful = !(has_answered || leads_here) || (self.operator.doubts)(self.plan.kind(), &outcome);
        let has_broken =
            (operation.screen.is_some() && !operation.errors.is_empty()) || !operation.failed_requests.is_empty();
        let is_final = if self.is_second() { has_answered } else { !is_doubtful };
        let only = self.compartment().filter(|_| stage.has_leftovers());
        let revealed =
            if is_final && !has_broken { self.revealed(page, &seen, &mut change, only).await? } else { None };
        let (edge, step) = revealed.unzip();
        self.take_back(page, control, &operation).await?;
        stage.leave(change, step.flatten());
        Ok(Tried { outcome, is_doubtful, edge })
    }

    /// Operates the control. A second try also compares pixels, and sets what it sees against the first.
    async fn watch_closely(
        &self,
        page: &dyn Page,
        control: &Handle,
        point: Point,
        operation: &mut Operation,
    ) -> Result<Seen, EngineError> {
        // The closing of a menu would be taken for the item's effect.
        let may_compare = self.is_second()
            && matches!(self.plan.action, Action::Click)
            && !self.first_click().is_some_and(|click| click.only_closed_menu);
        let take_one = |left: usize| left.checked_sub(1);
        let is_pictured = may_compare
            && self.operator.pictures_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_one).is_ok();
        let may_restyle = may_compare && self.first_click().is_none_or(|click| click.wrote);
        let before = if may_restyle || is_pictured { Some(Still::take(page).await?) } else { None };
        // A menu, and what shows under the pointer, may go when that leaves.
        let is_hovered = self.candidate.found.via.iter().any(|step| matches!(step.action, steps::Action::Hover(_)));
        let may_leave = may_compare && !may_restyle && !self.plan.is_menu_item && !is_hovered;
        let unpointed = if may_leave { Some(look_unpointed(page, control).await?) } else { None };
        let mut seen = match self.plan.action {
            Action::Choose => self.choose(page, control, point, operation.choice.insert(Default::default())).await?,
            _ if self.plan.is_header => self.sort(page, control, point, &mut operation.orders).await?,
            _ => self.operate(page, control, point, NONSENSE).await?,
        };
        if let Some(before) = before.filter(|_| seen.effects.is_empty()) {
            let after = Still::take(page).await?;
            // Without a change to the DOM, whatever looks different is the pointer's doing.
            if seen.wrote
                && (after.differs_from(&before).await?
                    || WATCH.call("restyledOffScreen", Value::Null).run(page).await?)
            {
                seen.effects.insert(Effect::Pixels);
            } else if is_pictured {
                operation.pictures = Some((before.png, after.png));
                operation.clicked_at = point;
            }
        }
        // A rating's star is lit by the pointer already, and the click only makes that last.
        if let Some(unpointed) = unpointed.filter(|_| seen.effects.is_empty() && !seen.wrote)
            && look_of(page, control).await? != unpointed
            && look_unpointed(page, control).await? != unpointed
        {
            seen.effects.insert(Effect::State);
        }
        // What changes after the click both times, and never without it, is the click's doing by a route that hooks miss.
        if self.first_click().is_some_and(|click| !click.unexplained.is_disjoint(&seen.unexplained)) {
            seen.effects.insert(Effect::Content);
        }
        // A chart that is drawn again for a new layout only follows the change to the document.
        if seen.effects.contains(&Effect::Content) || seen.effects.contains(&Effect::Overlay) {
            seen.effects.remove(&Effect::Pixels);
        }
        Ok(seen)
    }

    /// Tries a control that did nothing once more: after a neighbour or a field, or with other words. Says whether it took a neighbour or a field.
    async fn try_with_something_to_do(
        &self,
        page: &dyn Page,
        control: &Handle,
        point: Point,
        seen: &mut Seen,
        operation: &mut Operation,
    ) -> Result<bool, EngineError> {
        let primer = self.primer();
        let first_look = look_of(page, control).await?;
        let was_primed = self.prime(page, primer.as_ref()).await?;
        if was_primed && let Aim::At(point) = click::aim(page, control).await? {
            let has_lost_its_look = look_of(page, control).await? != first_look;
            seen.effects = self.operate(page, control, point, NONSENSE).await?.effects;
            // It was the chosen one of a set, which nothing but its style says.
            if has_lost_its_look && look_of(page, control).await? == first_look {
                seen.effects.insert(Effect::State);
            }
            operation.after_forward = words::is_backward(self.plan.label())
                && primer.is_some_and(|primer| words::is_forward(primer.plan.label()));
        }
        for word in &self.plan.search_words {
            if seen.effects.is_empty() {
                page.call(&ACT.call("selectText", Value::Null).on(std::slice::from_ref(control))).await?;
                *seen = self.operate(page, control, point, word).await?;
            }
        }
        Ok(was_primed)
    }

    fn change_of(&self, seen: &Seen) -> Change {
        let mut change = Change { undo: self.plan.undo.clone(), ..Change::of(seen, &self.candidate.found.place) };
        match self.plan.action {
            Action::Submit(_) => change.extent = Extent::Context,
            // A field has had its value put back, which is all that a click could do.
            Action::Search => change.toggle = None,
            Action::Choose if seen.effects.contains(&Effect::Content) => change.toggle = None,
            _ => {}
        }
        let is_in_place = seen.effects.iter().all(|effect| effect.is_in_document() && *effect != Effect::Overlay);
        change.compartment =
            self.compartment().filter(|_| is_in_place && seen.errors.is_empty() && !seen.busy).cloned();
        change
    }
}
