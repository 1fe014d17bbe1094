//! Clicks a control or types into it, and watches until it has answered.

use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::{ControlKind, Effect, Operation, Order, Outcome};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Point, words};
use sitegauge_driver::click::{self, Aim, Seen, Watch};
use sitegauge_driver::clock::CLICK_WORK;
use sitegauge_driver::scripts::{ACT, WATCH};
use sitegauge_driver::steps::{find_again, replay};

use sitegauge_explore::graph::Status;
use sitegauge_explore::restore;

use super::attempt::Attempt;
use super::plan::{Action, Candidate};

/// How long a working control's late errors are waited for.
const AFTERMATH: Duration = Duration::from_millis(400);

impl Attempt<'_> {
    /// Whether there is nothing more to wait for. This only decides how long and how often a control is tried.
    pub fn has_answered(&self, seen: &Seen) -> bool {
        let beyond = |plain: Effect| seen.effects.iter().any(|effect| *effect != plain);
        match self.plan.kind() {
            ControlKind::Menu => seen.control.revealed_links > 0,
            ControlKind::Tab if seen.control.selected => {
                !seen.control.newly_selected
                    || seen.control.shows_new
                    || seen.effects.iter().any(|effect| *effect > Effect::Layout || *effect == Effect::Url)
            }
            _ if self.plan.record.plays => seen.playing,
            _ if seen.control.expanded => seen.control.panel_shown.unwrap_or_else(|| beyond(Effect::State)),
            _ => !seen.effects.is_empty(),
        }
    }

    /// A search gets `word` typed into it.
    pub async fn operate(
        &self,
        page: &dyn Page,
        control: &Handle,
        point: Point,
        word: &str,
    ) -> Result<Seen, EngineError> {
        let hover = |point: Point| Some(point).filter(|_| !self.candidate.viewport.is_touch());
        let submitting = matches!(self.plan.action, Action::Submit(_));
        let types = matches!(self.plan.action, Action::Search);
        let is_field =
            submitting && ACT.call("isField", Value::Null).on(std::slice::from_ref(control)).run(page).await?;
        if submitting {
            page.guard(self.guard(true)).await?;
        }
        let mut watch = Watch::begin(page, control, hover(point)).await?;
        // The pointer's arrival, or the page itself, may have moved the control since it was aimed at.
        let moved = || EngineError::Failed("it moved away from under the pointer".into());
        let aimed = match click::aim(page, control).await? {
            Aim::At(aimed) => aimed,
            Aim::Covered(layer) => return Err(EngineError::Failed(format!("{layer} covers it under the pointer"))),
            Aim::Hidden => return Err(EngineError::Failed("it went as the pointer came".into())),
            Aim::Disabled | Aim::Modal => return Err(moved()),
        };
        if (aimed.x - point.x).hypot(aimed.y - point.y) > 4.0 {
            watch = Watch::begin(page, control, hover(aimed)).await?;
        }
        let point = aimed;
        if types {
            page.input(Input::Type(word)).await?;
        }
        page.input(if types || is_field { Input::Press(Key::Enter) } else { Input::Click(point) }).await?;
        let grace = self.grace();
        watch.until(grace, CLICK_WORK, |seen| self.has_answered(seen)).await?;
        if submitting {
            watch.until(grace, CLICK_WORK, |_| false).await?;
        } else if watch.seen.busy && !watch.seen.animated && self.has_answered(&watch.seen) {
            watch.until(Duration::ZERO, AFTERMATH, |_| false).await?;
        }
        watch.follow().await?;
        // A menu that was open at first shows its links on the second tap.
        if self.plan.kind() == ControlKind::Menu
            && !self.has_answered(&watch.seen)
            && watch.seen.control.concealed_links > 0
            && let Aim::At(point) = click::aim(page, control).await?
        {
            watch = Watch::begin(page, control, None).await?;
            page.input(Input::Click(point)).await?;
            watch.until(grace, CLICK_WORK, |seen| self.has_answered(seen)).await?;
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
                .is_some_and(|to| !to.as_str().contains(word) && to.path() == page.load().final_url.path())
        {
            seen.effects.remove(&Effect::Url);
        }
        Ok(seen)
    }

    /// Clicks a column's header, and again if that left the rows alone, since they may have been in that order.
    pub async fn sort(
        &self,
        page: &dyn Page,
        header: &Handle,
        point: Point,
        orders: &mut Vec<Order>,
    ) -> Result<Seen, EngineError> {
        orders.extend(self.order(page, header).await?);
        let seen = self.operate(page, header, point, "").await?;
        orders.extend(self.order(page, header).await?);
        if let [before, after] = &orders[..]
            && before.rows == after.rows
            && before.announced != after.announced
            && let Some(header) = find_again(page, &self.candidate.found.place).await?
            && let Aim::At(point) = click::aim(page, &header).await?
        {
            self.operate(page, &header, point, "").await?;
            orders.extend(self.order(page, &header).await?);
        }
        Ok(seen)
    }

    /// Whether a menu item did nothing but bring the page back to where it was before the menu opened.
    pub async fn only_closed_its_menu(&self, page: &dyn Page, seen: &Seen) -> Result<bool, EngineError> {
        let shows_only = seen.effects.iter().all(|effect| effect.is_in_document() && *effect != Effect::Scroll);
        if !self.plan.is_menu_item
            || self.candidate.depth() == 0
            || seen.effects.is_empty()
            || !shows_only
            || seen.control.shows_new
        {
            return Ok(false);
        }
        // Deeper down, the page at rest is more than one click away, and says nothing about this one.
        if self.candidate.depth() > 1 || restore::level_of(page, 0, false).await?.is_none() {
            return Ok(false);
        }
        Ok(!WATCH.call("hasRestyled", Value::Null).run::<bool>(page).await?)
    }

    /// A working neighbour whose click may give this control something to do, as "next" does for "previous".
    pub fn primer(&self) -> Option<Candidate> {
        let changes_the_page = |other: &&Candidate| {
            let click = match &other.status {
                Status::Done(Outcome::Operated(click)) | Status::Doubted(Outcome::Operated(click)) => click,
                // Its own second try may come before this one or after it.
                status => {
                    return matches!(status, Status::Doubted(_)) && other.found.place != self.candidate.found.place;
                }
            };
            let is_in_place = |effect: &Effect| effect.is_in_document() && *effect != Effect::Validation;
            // A change of style alone is no effect until a second try has seen its pixels.
            let has_changed = (click.wrote && click.address.is_none()) || click.effects.iter().any(is_in_place);
            let opens = click.expanded || click.effects.contains(&Effect::Overlay);
            has_changed && !opens && other.found.place != self.candidate.found.place
        };
        let fitness = |other: &&Candidate| {
            let has_worked = matches!(other.status, Status::Done(_) | Status::Doubted(Outcome::Operated(_)));
            (has_worked, words::is_forward(other.plan.label()))
        };
        let graph = self.operator.explorer.graph();
        let neighbours = graph.controls.iter().filter(|other| {
            let is_there = self.candidate.found.via.starts_with(&other.found.via);
            is_there && other.plan.neighbourhood == self.plan.neighbourhood && other.plan.kind() == self.plan.kind()
        });
        neighbours.filter(changes_the_page).max_by_key(fitness).cloned()
    }

    /// Puts back what was typed or chosen, where no click would.
    pub async fn take_back(&self, page: &dyn Page, control: &Handle, operation: &Operation) -> Result<(), EngineError> {
        match (&self.plan.action, &operation.choice) {
            (Action::Search, _) => {
                let mut watch = Watch::begin(page, control, None).await?;
                page.call(&ACT.call("clear", Value::Null).on(std::slice::from_ref(control))).await?;
                watch.until(Duration::ZERO, AFTERMATH, |_| operation.effects.is_empty()).await?;
                watch.follow().await
            }
            (_, Some(choice)) if choice.after.as_ref().is_some_and(|after| *after != choice.before) => {
                self.choose_back(page, control).await
            }
            _ => Ok(()),
        }
    }

    /// Gives the control something to do, if its neighbours suggest a way.
    pub async fn prime(&self, page: &dyn Page, primer: Option<&Candidate>) -> Result<bool, EngineError> {
        match primer {
            _ if !self.plan.fillings.is_empty() => replay(page, &self.plan.fillings).await,
            Some(primer) if self.plan.kind() != ControlKind::Navigation => {
                let pressed = replay(page, &[primer.found.place.click()]).await?;
                page.call(&ACT.call("clickAside", Value::Null)).await.map(|_| pressed)
            }
            _ => Ok(false),
        }
    }
}
