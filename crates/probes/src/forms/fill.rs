//! Gives each kind of field its value, as a person would.

use serde_json::Value;
use sitegauge_core::engine::{Input, Key};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, words};
use sitegauge_driver::steps::{find_again, replay};

use super::FORMS;
use super::field::{Field, Widget, days_of};

/// A month with fewer free days than this is left for the next.
const ENOUGH_DAYS: usize = 5;

/// One field being filled, with the steps that it has taken.
struct Filler<'a> {
    page: &'a dyn Page,
    safe_mode: &'a SafeMode,
    field: &'a Field,
    steps: Vec<Step>,
}

/// Gives a field its value, and says by which steps. A field that has gone or takes none is passed over.
pub async fn fill(
    page: &dyn Page,
    safe_mode: &SafeMode,
    field: &Field,
    text: Option<&str>,
) -> Result<Vec<Step>, EngineError> {
    let mut filler = Filler { page, safe_mode, field, steps: Vec::new() };
    match &field.widget {
        Widget::Picker => filler.pick(text).await?,
        Widget::Calendar => filler.choose_days().await?,
        Widget::Choice => {
            let snapshot = page.snapshot(&[]).await?;
            filler.click(filler.own_node(&snapshot).await?).await?;
        }
        _ => _ = filler.take(plain_step(field, text)).await?,
    }
    Ok(filler.steps)
}

pub(super) fn plain_step(field: &Field, text: Option<&str>) -> Option<Step> {
    let name = if field.label.is_empty() { field.place.locator() } else { field.label.clone() };
    let takes_pictures = field.attr("accept").is_none_or(|kinds| kinds.contains("image") || kinds.contains("png"));
    let step = match &field.widget {
        Widget::Select(first) => Step::select(name, text.or(first.as_deref())?),
        Widget::Checkbox | Widget::Radio => Step::check(name),
        Widget::File => Step::upload(name, if takes_pictures { "sample.png" } else { "sample.txt" }),
        _ => Step::fill(name, text?),
    };
    Some(step.at(field.place.clone()))
}

impl Filler<'_> {
    /// Says whether there was a step, and it could be taken.
    async fn take(&mut self, step: Option<Step>) -> Result<bool, EngineError> {
        let Some(step) = step else { return Ok(false) };
        let was_taken = replay(self.page, std::slice::from_ref(&step)).await?;
        self.steps.extend(was_taken.then_some(step));
        Ok(was_taken)
    }

    async fn click(&mut self, node: Option<NodeRef<'_>>) -> Result<bool, EngineError> {
        let allowed = node.filter(|node| self.safe_mode.forbids_control(*node).is_none());
        self.take(allowed.map(|node| Place::of(node).click())).await
    }

    async fn own_node<'s>(&self, snapshot: &'s Snapshot) -> Result<Option<NodeRef<'s>>, EngineError> {
        Ok(find_again(self.page, &self.field.place).await?.and_then(|handle| snapshot.node_of(&handle)))
    }

    /// The field itself, or else the last calendar that shows, since one that opens is drawn last.
    async fn calendar<'s>(&self, snapshot: &'s Snapshot) -> Result<Option<NodeRef<'s>>, EngineError> {
        match self.field.widget {
            Widget::Calendar => self.own_node(snapshot).await,
            _ => Ok(snapshot.elements().rfind(|node| node.is_shown() && !days_of(*node).is_empty())),
        }
    }

    /// Opens a list or a calendar, and chooses in it.
    async fn pick(&mut self, wanted: Option<&str>) -> Result<(), EngineError> {
        if !self.take(Some(self.field.place.click())).await? {
            return Ok(());
        }
        let snapshot = self.page.snapshot(&[]).await?;
        let is_option = |node: &NodeRef<'_>| {
            let is_listed = node.role() == "option" && node.tag() != "option" && !node.attr_is("aria-selected", "true");
            is_listed && node.is_shown() && !node.is_disabled() && {
                let text = node.shown_text();
                !text.is_empty() && self.safe_mode.word_in_name(&text).is_none() && wanted.is_none_or(|it| text == it)
            }
        };
        match snapshot.elements().find(is_option) {
            None => self.choose_days().await?,
            option => _ = self.click(option).await?,
        }
        let face = find_again(self.page, &self.field.place).await?;
        if FORMS.call("isOpen", Value::Null).on(face.as_slice()).run(self.page).await? {
            self.page.input(Input::Press(Key::Escape)).await?;
            self.steps.push(Step::press("Escape").at(self.field.place.clone()));
        }
        Ok(())
    }

    /// Clicks a free day and, if the calendar stays, a later one, which ends a range. An end gets later days than a start.
    async fn choose_days(&mut self) -> Result<(), EngineError> {
        let mut snapshot = self.page.snapshot(&[]).await?;
        let Some(calendar) = self.calendar(&snapshot).await? else { return Ok(()) };
        if free_days(calendar).len() < ENOUGH_DAYS && self.click(next_month(calendar)).await? {
            snapshot = self.page.snapshot(&[]).await?;
        }
        let first_fifth = if words::ENDING.is_in(&self.field.words) { 3 } else { 1 };
        let days = self.calendar(&snapshot).await?.map(free_days).unwrap_or_default();
        let [day, later] = [first_fifth, first_fifth + 1].map(|fifth| days.get(days.len() * fifth / 5).copied());
        if self.click(day).await? && later != day {
            self.click(later).await?;
        }
        Ok(())
    }
}

fn free_days(calendar: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    days_of(calendar).into_iter().filter(|day| !day.self_and_descendants().any(NodeRef::is_disabled)).collect()
}

fn next_month(calendar: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let leads_on = |node: &NodeRef<'_>| {
        node.role() == "button" && node.is_shown() && !node.is_disabled() && words::is_forward(&node.name())
    };
    let around = calendar.ancestors().take(3).take_while(|outer| outer.tag() != "form");
    around.flat_map(NodeRef::descendants).filter(|node| !node.is_submit() || node.form().is_none()).find(leads_on)
}
