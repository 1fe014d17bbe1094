//! Uses a form as a tester would: fills it in, sends it, and looks whether the thing is there.

mod bench;
mod breaches;
mod echo;
mod fill;
pub mod find;
mod remove;
mod send;
mod values;

use sitegauge_core::EngineError;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Content, FormTrial, Passage, Purpose, Reloaded, ResourceKind, Screen, Sending};
use sitegauge_driver::scripts::DOM;

pub use self::bench::Bench;
use self::find::{Field, Form, Widget};
use self::send::Manner;
use self::values::{Draft, Meaning, Style};

/// How many lines a reload may bring besides the saved item, such as a total or a heading over the list.
const CHANGING_LINES: usize = 2;

static FORMS: Script = Script { name: "forms", source: include_str!("forms/forms.js"), uses: &[&DOM] };

/// What is called on the page that shows a form's first save, before anything else changes it.
#[async_trait::async_trait]
pub trait OnSave: Send {
    async fn saved(&mut self, page: &dyn sitegauge_core::Page, sending: &Sending) -> Result<(), EngineError>;
}

impl Bench<'_, '_> {
    /// Makes every sending that says something about the form. None if the form could not be reached.
    pub async fn try_form(&mut self, on_save: &mut dyn OnSave) -> Result<Option<FormTrial>, EngineError> {
        let Some(form) = self.open().await? else { return Ok(None) };
        let mut trial = FormTrial { is_edit: form.is_edit(), ..FormTrial::default() };
        if self.is_thorough {
            trial.sendings.extend(self.cancel(&form).await?);
        }
        let Some((mut full, style)) = self.send_mending(&form).await? else { return Ok(None) };
        let has_wire = full.writes.iter().any(|write| write.passage == Passage::Answered);
        let manner = if has_wire && self.may_write() { Manner::Real } else { Manner::Failing };
        if manner == Manner::Real {
            let is_doubled = full.doubled.as_ref().is_some_and(|doubled| !doubled.is_idempotent) && !trial.is_edit;
            trial.sendings.push(full);
            full = self.send_until_taken(&form, style, Manner::Real).await?.unwrap_or_default().0;
            if is_doubled && full.is_saved() {
                let draft = self.draft(&form, style, Purpose::Full, |_| true);
                self.read_back(&form, &mut full).await?;
                trial.sendings.extend(self.send(draft, Manner::RealTwice).await?);
            }
        }
        let is_taken = full.complaint().is_none() && !full.is_blocked;
        let has_saved = full.is_saved();
        if has_saved && full.reloaded.is_none() {
            on_save.saved(&*self.page(), &full).await?;
            self.read_back(&form, &mut full).await?;
        }
        if has_saved && self.is_thorough && !trial.is_edit && self.visit.request.safety.is_throwaway {
            trial.removal = self.remove(&full).await?;
        }
        trial.sendings.push(full);
        for draft in self.further_drafts(&form, style, is_taken, has_saved) {
            let is_one_field = draft.purpose == Purpose::OneField;
            let before = if is_one_field { self.open().await? } else { None };
            let Some(mut sending) = self.send(draft, manner).await? else { break };
            if let Some(before) = before.filter(|_| sending.is_saved()) {
                sending.changed = self.changes_since(&before, &sending).await?;
            }
            trial.sendings.push(sending);
        }
        let activity = self.page().activity()?;
        trial.refused_script =
            activity.refused(ResourceKind::Script).and_then(|it| it.url.host_str()).map(String::from);
        Ok(Some(trial))
    }

    /// Sends the whole form to a failing server, or saves it if it needs none.
    async fn send_mending(&mut self, form: &Form) -> Result<Option<(Sending, Style)>, EngineError> {
        self.send_until_taken(form, Style::Rich, Manner::Failing).await
    }

    /// Sends the whole form, with plainer values each time that it refuses them.
    async fn send_until_taken(
        &mut self,
        form: &Form,
        mut style: Style,
        manner: Manner,
    ) -> Result<Option<(Sending, Style)>, EngineError> {
        loop {
            let draft = self.draft(form, style, Purpose::Full, |_| true);
            let Some(sending) = self.send(draft, manner).await? else { return Ok(None) };
            let is_refused =
                sending.is_blocked || sending.is_silent() || (sending.complaint().is_some() && !sending.was_stopped());
            match style.plainer().filter(|_| is_refused) {
                Some(plainer) => style = plainer,
                None => return Ok(Some((sending, style))),
            }
        }
    }

    fn further_drafts(&mut self, form: &Form, style: Style, is_taken: bool, has_saved: bool) -> Vec<Draft> {
        let mut drafts = Vec::new();
        let typed = || form.fields.iter().filter(|field| field.widget.is_typed());
        let first_text = typed().find(|field| field.widget == Widget::Text && values::meaning(field) == Meaning::Free);
        if let Some(first) =
            first_text.filter(|_| has_saved && self.is_thorough && form.is_edit() && typed().count() > 1)
        {
            drafts.push(self.draft(form, style, Purpose::OneField, |field| field.place == first.place));
        }
        let is_optional = |field: &Field| !field.is_required && field.value.is_empty();
        if is_taken && typed().any(is_optional) && form.fields.iter().any(|field| field.is_required) {
            drafts.push(self.draft(form, style, Purpose::RequiredOnly, |field| field.is_required));
        }
        if has_saved && self.is_thorough {
            for wrong in breaches::of(form) {
                let draft = self.draft(form, style, Purpose::Invalid(wrong.breach), |_| true);
                drafts.push(draft.with(wrong.field, wrong.text));
            }
        }
        drafts
    }

    /// Fills the form in and leaves it, by its Cancel button and, in a dialog, by Escape.
    async fn cancel(&mut self, form: &Form) -> Result<Vec<Sending>, EngineError> {
        let ways =
            form.cancel.iter().map(|button| button.label.clone()).chain(form.is_in_dialog.then(|| "Escape".into()));
        let mut sendings = Vec::new();
        for way in ways.collect::<Vec<_>>() {
            let draft = self.draft(form, Style::Plain, Purpose::Cancelled(way), |field| field.widget.is_typed());
            let Some(mut sending) = self.send(draft, Manner::Failing).await? else { continue };
            if form.is_edit() && sending.fields.is_none() {
                sending.reopened = self.reopen().await?.map(|again| again.values());
            }
            sendings.push(sending);
        }
        Ok(sendings)
    }

    /// Loads the page again, if the save went anywhere that a reload would read it from.
    async fn read_back(&mut self, form: &Form, saved: &mut Sending) -> Result<(), EngineError> {
        if !self.is_thorough || (saved.writes.is_empty() && !saved.is_stored) {
            return Ok(());
        }
        let shown = Screen::of(&self.page().snapshot(Content::STYLES).await?);
        let Some(snapshot) = self.revisit().await? else { return Ok(()) };
        let mark = echo::mark_of(saved);
        let mut reloaded = Reloaded { echoes: echo::find(&snapshot, mark), ..Reloaded::default() };
        let is_the_items = |line: &&str| reloaded.echoes.iter().any(|echo| echo.lines.iter().any(|own| own == line));
        let others = Screen::of(&snapshot).beyond(&shown).into_iter().filter(|line| !is_the_items(line)).count();
        reloaded.is_the_same_view = others <= CHANGING_LINES;
        reloaded.is_in_a_field = echo::is_in_a_field(&snapshot, mark);
        reloaded.shows_its_place = saved.echoes.iter().any(|item| item.is_item && echo::shows_all_of(&snapshot, item));
        if form.is_edit() && reloaded.echoes.is_empty() && !reloaded.is_in_a_field {
            let again = self.reopen().await?;
            reloaded.is_in_a_field =
                again.iter().flat_map(|it| &it.fields).any(|field| echo::holds(&field.value, mark));
            reloaded.shows_its_place = again.is_some_and(|again| again.values() == form.values());
        }
        saved.reloaded = Some(reloaded);
        Ok(())
    }

    /// The fields that were left alone, and hold something else now that the same record's form is open again.
    async fn changes_since(&mut self, before: &Form, sent: &Sending) -> Result<Vec<[String; 3]>, EngineError> {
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
