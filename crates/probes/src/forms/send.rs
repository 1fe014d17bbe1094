//! One sending: the values go in, the button is clicked, and all that follows is recorded.

use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Input, Key};
use sitegauge_core::evidence::{
    Deed, Doubled, Effect, Entered, Exchange, MARK, Passage, Purpose, Screen, Sending, Tally, ValueKind, blocks,
};
use sitegauge_core::steps::Step;
use sitegauge_core::tamper::{Requests, Tamper, Treatment};
use sitegauge_core::{EngineError, Page, Snapshot, words};
use sitegauge_driver::click::{self, Aim, Watch};
use sitegauge_driver::clock::{self, CLICK_WORK};
use sitegauge_driver::screen;
use sitegauge_driver::scripts::ACT;
use sitegauge_driver::steps::find_again;

use super::bench::Bench;
use super::field::Field;
use super::fill::fill;
use super::find::{Form, is_open_dialog};
use super::traffic::add_traffic;
use super::values::{Draft, YEAR_AHEAD};
use super::{FORMS, echo};
use crate::lists::find::numbers_around;

/// A shorter value, such as a count, is part of too many addresses to tell a request by.
const TELLING_LENGTH: usize = 5;
/// How long a click is watched once nothing that it started is pending.
const GRACE: Duration = Duration::from_millis(60);
const MOST_LINES: usize = 40;

/// What becomes of a sending's writes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Manner {
    /// A script's write is kept waiting for a second click, and is then answered with 500.
    Failing,
    /// They are left to the guard.
    Real,
    /// The same, once a second click has been made.
    RealTwice,
}

impl Bench<'_, '_> {
    /// None if the form could not be opened.
    pub(super) async fn send(&mut self, draft: Draft, manner: Manner) -> Result<Option<Sending>, EngineError> {
        if let Some(cleared) = self.cleared.iter().find(|sending| sending.purpose == draft.purpose) {
            return Ok(Some(cleared.clone()));
        }
        let Some(form) = self.open().await? else { return Ok(None) };
        let page = &*self.page();
        let mut guard = self.guard.clone();
        let mut sending = Sending { purpose: draft.purpose.clone(), ..Sending::default() };
        if self.warnings.is_none() {
            self.warnings = Some(self.error_lines().await?);
        }
        self.enter(&draft, &mut guard, &mut sending).await?;
        let mut filled = self.filled().await?;
        // A choice may bring further fields, as a day brings its times.
        if let Some(now) = filled.as_ref().filter(|_| matches!(draft.purpose, Purpose::Full | Purpose::Invalid(_))) {
            let is_known = |field: &Field| draft.labels.contains(&field.label);
            let is_due = |field: &Field| !is_known(field) && (field.value.is_empty() || !field.widget.is_typed());
            let more = Draft::of(now, draft.recipe.clone(), Purpose::Full, |it| {
                is_due(it) && it.is_harmless(&self.visit.safe_mode)
            });
            if !more.entries.is_empty() {
                self.enter(&more, &mut guard, &mut sending).await?;
                filled = self.filled().await?;
            }
        }
        if let Purpose::Invalid(breach) = &draft.purpose {
            let Some(filled) = filled else { return Ok(None) };
            if !holds_its_breach(&filled, &breach.field, &draft) {
                return Ok(Some(Sending { is_blocked: true, ..sending }));
            }
        }
        let (before, filled) = screen::read(page).await?;
        let mark = echo::mark_of(&sending).to_owned();
        let previews = echo::places(&filled, &mark).len();
        guard.holds_new_reads = true;
        guard.stay = !self.may_write();
        let activity = page.activity()?;
        let last = self.last_step(&form, &sending.purpose);
        sending.steps.push(last.clone());
        let clicked = click_and_wait(page, guard, &last, manner, &mut sending).await;
        page.tamper(Vec::new())?;
        if !clicked? {
            sending.is_blocked = true;
            return Ok(Some(sending));
        }
        let mut snapshot = self.look(&before, &mut sending).await?;
        // An app may show what it has saved a little later.
        let is_awaited = echo::places(&snapshot, &mark).is_empty() && sending.complaint().is_none();
        if is_awaited
            && sending.success().is_none_or(|_| !sending.was_stopped())
            && clock::run_ahead(page, CLICK_WORK).await?
        {
            page.follow().await?;
            snapshot = self.look(&before, &mut sending).await?;
        }
        let places = echo::places(&snapshot, &mark);
        let knew_the_list = self.item_kind.is_some();
        if places.len() > previews {
            sending.echoes = echo::find(&snapshot, &mark);
        }
        if let Some((item, _)) = places.iter().find(|place| place.1) {
            self.item_kind.get_or_insert(echo::kind_of(*item));
        }
        let tallies = [self.tally(&filled, Deed::Nothing), self.tally(&snapshot, Deed::Adding)];
        let has_grown = matches!(&tallies, [Some(before), Some(after)] if after.size > before.size);
        let has_closed = form.is_in_dialog && !snapshot.elements().any(is_open_dialog);
        let is_plain = !sending.said.iter().any(|line| words::FORM_ERROR.is_in(line));
        let is_edited = has_closed && is_plain && lines_behind(&form, &snapshot) < lines_behind(&form, &filled);
        // The kind that this very sending has taught says nothing of its own: a preview may be built alike.
        sending.has_changed_the_page = is_edited || (has_grown && knew_the_list);
        if has_grown && sending.purpose == Purpose::Full {
            sending.tallies.extend(tallies.into_iter().flatten());
        }
        sending.values.extend(self.way.steps.iter().filter_map(day_in));
        add_traffic(&activity, &page.activity()?, &self.said_at_load, &mut sending);
        sending.is_stored = FORMS.call("isStored", json!(mark)).run(page).await?;
        sending.picture = if self.round > 0 { screen::picture(page).await } else { None };
        self.said =
            sending.success().into_iter().chain(sending.failure()).chain(sending.complaint()).cloned().collect();
        self.visit.heartbeat.beat();
        Ok(Some(sending))
    }

    /// The form as its values have left it. A choice may have brought fields for a password or a card, which ends the try.
    async fn filled(&self) -> Result<Option<Form>, EngineError> {
        let form = self.shown().await?;
        form.as_ref().and_then(|form| form.refusal.clone()).map_or(Ok(form), |reason| Err(EngineError::Failed(reason)))
    }

    /// Fills in a draft's values, under a guard that knows them.
    async fn enter(&self, draft: &Draft, guard: &mut Guard, sending: &mut Sending) -> Result<(), EngineError> {
        let page = &*self.page;
        sending.values.extend(draft.entries.iter().filter_map(|entry| entry.1.clone()));
        let telling = sending.values.iter().map(|value| value.text.trim()).filter(|text| text.len() >= TELLING_LENGTH);
        guard.probe_values.extend(telling.chain([MARK]).map(String::from));
        page.guard(guard.clone()).await?;
        for (field, entered) in &draft.entries {
            let text = entered.as_ref().map(|entered| &*entered.text);
            let steps = fill(page, &self.visit.safe_mode, field, text).await?;
            sending.values.retain(|value| !steps.is_empty() || Some(value) != entered.as_ref());
            sending.steps.extend(steps);
        }
        page.settle_after_input().await
    }

    fn last_step(&self, form: &Form, purpose: &Purpose) -> Step {
        match (purpose, &form.cancel) {
            (Purpose::Cancelled(way), Some(button)) if *way == button.label => button.click(),
            (Purpose::Cancelled(_), _) => Step::press("Escape").at(form.trigger.clone()),
            _ if form.fields.iter().any(|field| field.place == form.trigger) => {
                Step::press("Enter").at(form.trigger.clone())
            }
            _ => form.trigger.click(),
        }
    }

    /// None until a save has shown which list takes the form's items.
    pub(super) fn tally(&self, snapshot: &Snapshot, after: Deed) -> Option<Tally> {
        let kind = self.item_kind.as_ref()?;
        let items: Vec<_> = snapshot.elements().filter(|node| node.is_rendered() && echo::is_of(*node, kind)).collect();
        let counts = numbers_around(snapshot, &items).map(|(block, text)| (block.position(), text));
        Some(Tally { after, size: items.len(), counts: counts.collect() })
    }

    async fn error_lines(&self) -> Result<Vec<String>, EngineError> {
        let trigger = find_again(&*self.page, self.trigger).await?;
        FORMS.call("errorLines", Value::Null).on(trigger.as_slice()).run(&*self.page).await
    }

    /// Adds what the page shows now to what it has said since the click.
    async fn look(&self, before: &Screen, sending: &mut Sending) -> Result<Snapshot, EngineError> {
        let page = &*self.page;
        let trigger = find_again(page, self.trigger).await?;
        let (after, snapshot) = screen::read(page).await?;
        let is_new = |line: &&String| !before.lines.contains(line) && !sending.said.contains(line);
        let said: Vec<_> = after.alerts.iter().chain(&after.lines).filter(is_new).take(MOST_LINES).cloned().collect();
        sending.said.extend(said);
        let shown = trigger.as_ref().and_then(|trigger| snapshot.node_of(trigger)).filter(|node| node.is_shown());
        sending.fields = shown.and_then(Form::sent_by).map(|form| form.values());
        sending.screen = sending.fields.is_none().then_some(after.content);
        let by_the_browser = sending.effects.contains(&Effect::Validation);
        sending.invalid = FORMS.call("invalid", json!(by_the_browser)).on(trigger.as_slice()).run(page).await?;
        let is_news = |line: &String| !self.warnings.iter().flatten().any(|known| known == line);
        sending.invalid.splice(..0, self.error_lines().await?.into_iter().filter(is_news));
        Ok(snapshot)
    }
}

/// The day that an earlier step of a wizard has entered, which the last one saves.
fn day_in(step: &Step) -> Option<Entered> {
    let text = step.with.clone().filter(|text| text.starts_with(YEAR_AHEAD))?;
    Some(Entered { field: step.action.parts().1.into(), text, kind: ValueKind::Date, is_passing: false })
}

/// Whether the field with this label has its wrong value. A mask may have mended it, or an earlier choice have stayed.
fn holds_its_breach(form: &Form, label: &str, draft: &Draft) -> bool {
    let is_labelled = |field: &&Field| field.label == label;
    let Some((typed_in, Some(value))) = draft.entries.iter().find(|entry| is_labelled(&&entry.0)) else {
        return form.fields.iter().any(|field| is_labelled(&field));
    };
    // A choice may have changed its label, as from "Salary a year" to "Salary an hour".
    let in_its_place = || form.fields.iter().find(|field| field.place.selector == typed_in.place.selector);
    form.fields.iter().find(is_labelled).or_else(in_its_place).is_some_and(|now| now.value.trim() == value.text.trim())
}

/// How many lines outside the page's dialogs show a value with which the form opened.
fn lines_behind(form: &Form, snapshot: &Snapshot) -> usize {
    let dialogs: Vec<_> = snapshot.elements().filter(|node| is_open_dialog(*node)).collect();
    let outside = snapshot.nodes().filter(|node| !dialogs.iter().any(|dialog| dialog.contains(*node)));
    let values: Vec<_> = form.values().into_iter().filter(|(_, value)| value.len() > 2).collect();
    blocks(outside).iter().filter(|(_, line)| values.iter().any(|(_, value)| line.contains(value))).count()
}

/// Carries out the step that sends, and waits for all that follows. Says whether the step could be taken.
async fn click_and_wait(
    page: &dyn Page,
    guard: Guard,
    step: &Step,
    manner: Manner,
    sending: &mut Sending,
) -> Result<bool, EngineError> {
    let Some(place) = &step.place else { return Ok(false) };
    let Some(control) = find_again(page, place).await? else { return Ok(false) };
    let input = match (step.action.parts(), click::aim(page, &control).await?) {
        (("press", "Escape"), _) => Input::Press(Key::Escape),
        (("press", _), _) => Input::Press(Key::Enter),
        (_, Aim::At(point)) => Input::Click(point),
        _ => return Ok(false),
    };
    let writes = |treatment| vec![Tamper { requests: Requests::Writes, treatment }];
    page.guard(guard).await?;
    page.tamper(if manner == Manner::Real { Vec::new() } else { writes(Treatment::Stalled) })?;
    let mut watch = Watch::begin(page, &control, None).await?;
    let known = watch.before().exchanges.len();
    let waiting = || -> Vec<Exchange> {
        let exchanges = page.activity().unwrap_or_default().exchanges.into_iter().skip(known);
        exchanges.filter(|exchange| exchange.passage == Passage::Stalled).collect()
    };
    page.input(input).await?;
    watch
        .until(GRACE, CLICK_WORK, |seen| !waiting().is_empty() || seen.control.shows_new || seen.address.is_some())
        .await?;
    sending.effects = watch.seen.effects.iter().copied().collect();
    page.follow().await?;
    if let [first] = &waiting()[..]
        && !matches!(sending.purpose, Purpose::Cancelled(_))
        && let Aim::At(point) = click::aim(page, &control).await?
        && ACT.call("isField", Value::Null).on(std::slice::from_ref(&control)).run::<bool>(page).await?
            == matches!(input, Input::Press(_))
    {
        page.input(if let Input::Click(_) = input { Input::Click(point) } else { input }).await?;
        page.settle_after_input().await?;
        let second = waiting().into_iter().skip(1).find(|second| second.kind == first.kind);
        let is_idempotent = |second: &Exchange| first.key.is_some() && second.key == first.key;
        sending.doubled = second.map(|second| Doubled { is_idempotent: is_idempotent(&second), request: second.name });
    }
    if !waiting().is_empty() {
        page.tamper(if manner == Manner::Failing { writes(Treatment::Status(500)) } else { Vec::new() })?;
        while page.activity()?.exchanges.iter().skip(known).all(|exchange| exchange.passage == Passage::Stalled) {
            clock::pause("a stalled write's release", Duration::from_millis(2)).await;
        }
        page.follow().await?;
    }
    Ok(true)
}
