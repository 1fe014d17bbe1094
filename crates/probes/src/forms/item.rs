//! Follows what a form has saved: through a reload, to its own form and page, and out of its list again.

use sitegauge_core::evidence::{Content, Deed, Reloaded, Removal, Screen, Sending};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::Place;
use sitegauge_core::{EngineError, NodeRef, Snapshot, site, words};
use sitegauge_driver::perform::go_back;
use sitegauge_driver::steps::replay;

use super::bench::Bench;
use super::echo;
use super::field::Field;
use super::find::{Form, holder_around};
use crate::removal;

/// How many lines a reload may bring besides the saved item, such as a total or a heading over the list.
const CHANGING_LINES: usize = 2;

/// The rows or cards that show a sending's mark.
fn items_of<'a>(snapshot: &'a Snapshot, saved: &Sending) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
    echo::places(snapshot, echo::mark_of(saved)).into_iter().filter(|place| place.1).map(|place| place.0)
}

impl Bench<'_, '_> {
    /// Loads the page again, if the save went anywhere that a reload would read it from.
    pub(super) async fn read_back(&mut self, form: &Form, saved: &mut Sending) -> Result<(), EngineError> {
        if !self.is_thorough || (saved.writes.is_empty() && !saved.is_stored) {
            return Ok(());
        }
        let shown = Screen::of(&self.page().snapshot(Content::STYLES).await?);
        let Some(snapshot) = self.revisit().await? else { return Ok(()) };
        let mark = echo::mark_of(saved).to_owned();
        let mut reloaded = Reloaded { echoes: echo::find(&snapshot, &mark), ..Reloaded::default() };
        let is_the_items = |line: &&str| reloaded.echoes.iter().any(|echo| echo.lines.iter().any(|own| own == line));
        let others = Screen::of(&snapshot).beyond(&shown).into_iter().filter(|line| !is_the_items(line)).count();
        reloaded.is_the_same_view = others <= CHANGING_LINES;
        reloaded.is_in_a_field = echo::is_in_a_field(&snapshot, &mark);
        reloaded.shows_its_place = saved.echoes.iter().any(|item| item.is_item && echo::shows_all_of(&snapshot, item));
        saved
            .tallies
            .extend(self.tally(&snapshot, Deed::Reloading).filter(|_| reloaded.echoes.iter().any(|echo| echo.is_item)));
        if form.is_edit() {
            saved.reopened = self.reopen().await?.map(|again| again.values());
            if reloaded.echoes.is_empty() && !reloaded.is_in_a_field {
                reloaded.is_in_a_field = saved.reopened.iter().flatten().any(|(_, text)| saved.is_in(text));
                reloaded.shows_its_place = saved.reopened == Some(form.values());
            }
        }
        saved.reloaded = Some(reloaded);
        Ok(())
    }

    /// Opens a new item's own page and its edit form, which may show what its row does not.
    pub(super) async fn inspect(&mut self, saved: &mut Sending) -> Result<(), EngineError> {
        let page = &*self.page();
        let snapshot = page.snapshot(&[]).await?;
        let Some(item) = items_of(&snapshot, saved).next() else { return Ok(()) };
        let is_free = |node: &NodeRef<'_>| node.is_rendered() && self.visit.safe_mode.forbids_control(*node).is_none();
        let controls: Vec<_> =
            item.self_and_descendants().filter(|node| node.is_interactive()).filter(is_free).collect();
        let is_its_link = |link: &&NodeRef<'_>| {
            let is_near = link.href().is_some_and(|to| site::same_site(&to, &self.visit.request.url));
            is_near && saved.is_in(&link.text())
        };
        let own_link = controls.iter().find(is_its_link);
        let edit = controls.iter().find(|control| words::EDITING.is_in(&SafeMode::label_of(**control)));
        let mut guard = self.guard.clone();
        guard.stay = !self.may_write();
        page.guard(guard).await?;
        for control in own_link.into_iter().chain(edit) {
            if !replay(page, &[Place::of(*control).click()]).await? {
                break;
            }
            page.follow().await?;
            let opened = page.snapshot(&[]).await?;
            let holders =
                opened.elements().filter_map(|it| if it.tag() == "form" { Some(it) } else { holder_around(it) });
            let mut forms = holders
                .filter_map(Form::of)
                .filter(|form| form.trigger.structural != self.trigger.structural || form.is_in_dialog);
            let form = forms.find(|form| form.fields.iter().any(|field| saved.is_in(&field.value)));
            saved.reopened = form.as_ref().map(Form::values).or(saved.reopened.take());
            if opened.url() != snapshot.url() {
                saved.own_page.extend(echo::find(&opened, echo::mark_of(saved)));
                go_back(page).await?;
            } else if let Some(cancel) = form.and_then(|form| form.cancel) {
                replay(page, &[cancel.click()]).await?;
            } else {
                // The page may be left in the middle of an edit, which the next sending would carry on.
                self.is_spoiled = true;
            }
            page.follow().await?;
        }
        Ok(())
    }

    /// None if the item has no button of its own that removes it.
    pub(super) async fn remove(&mut self, saved: &mut Sending) -> Result<Option<Removal>, EngineError> {
        let snapshot = self.page.snapshot(&[]).await?;
        // A note that was added to an older item does not make that the run's own.
        let has_grown = !saved.tallies.is_empty();
        let is_its_own = |item: &NodeRef<'_>| {
            let name = echo::lines_of(*item).into_iter().find(|line| line.contains(char::is_alphabetic));
            has_grown || name.and_then(|name| name.split(' ').next().map(|word| saved.is_in(word))) == Some(true)
        };
        let Some(item) = items_of(&snapshot, saved).filter(is_its_own).find(|item| removal::button_of(*item).is_some())
        else {
            return Ok(None);
        };
        let Some((mut removal, after)) = removal::remove(&*self.page, item).await? else { return Ok(None) };
        saved.tallies.extend(self.tally(&after, Deed::Removing));
        if !removal.remains && saved.reloaded.is_some() {
            removal.returns = self.revisit().await?.is_some_and(|reloaded| removal::is_in(&reloaded, item));
        }
        Ok(Some(removal))
    }

    /// The fields that were left alone, and hold something else now that the same record's form is open again.
    pub(super) async fn changes_since(
        &mut self,
        before: &Form,
        sent: &Sending,
    ) -> Result<Vec<[String; 3]>, EngineError> {
        let Some(after) = self.reopen().await? else { return Ok(Vec::new()) };
        let mark = echo::mark_of(sent);
        if !after.fields.iter().any(|field| echo::holds(&field.value, mark)) {
            return Ok(Vec::new());
        }
        let pairs = before.fields.iter().zip(&after.fields).filter(|(old, new)| old.label == new.label);
        // A slug may follow a title, and a field that was empty may be given a default.
        let is_changed = |(old, new): &(&Field, &Field)| {
            let is_the_same_number = old.value.parse::<f64>().is_ok_and(|number| new.value.parse() == Ok(number));
            let was_left_alone = old.widget.is_typed() && !old.value.is_empty() && !echo::holds(&new.value, mark);
            was_left_alone && old.value.trim() != new.value.trim() && !is_the_same_number
        };
        Ok(pairs
            .filter(is_changed)
            .map(|(old, new)| [old.label.clone(), old.value.clone(), new.value.clone()])
            .collect())
    }
}
