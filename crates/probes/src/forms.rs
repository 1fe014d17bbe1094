//! Uses a form as a tester would: fills it in, sends it, and looks whether the thing is there.

mod bench;
mod breaches;
pub(crate) mod echo;
pub mod field;
mod fill;
pub mod find;
pub mod harmless;
mod item;
mod send;
mod traffic;
mod values;

use sitegauge_core::EngineError;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{FormTrial, Passage, Purpose, ResourceKind, Sending};
use sitegauge_driver::scripts::DOM;

pub use self::bench::Bench;
use self::field::{Field, Widget};
use self::find::Form;
use self::send::Manner;
use self::values::{Draft, Meaning, Style};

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
        let Some((mut full, style)) = self.send_until_taken(&form, Style::Rich, Manner::Failing).await? else {
            return Ok(None);
        };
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
        if has_saved && self.is_thorough && !trial.is_edit {
            self.inspect(&mut full).await?;
            if self.visit.request.safety.is_throwaway {
                trial.removal = self.remove(&mut full).await?;
            }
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
        if has_saved && self.is_thorough {
            trial.sendings.extend(self.repeat(&form, style, manner).await?);
        }
        if trial.is_edit && self.may_write() && trial.sendings.iter().any(Sending::has_written) {
            self.send(Draft::restoring(&form), Manner::Real).await?;
        }
        let activity = self.page().activity()?;
        trial.refused_script =
            activity.refused(ResourceKind::Script).and_then(|it| it.url.host_str()).map(String::from);
        Ok(Some(trial))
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
            match style.next(form).filter(|_| is_refused) {
                Some(next) => style = next,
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

    /// Saves the same values twice, and gives the second sending. None if that says nothing, as when the first was lost.
    async fn repeat(&mut self, form: &Form, style: Style, manner: Manner) -> Result<Option<Sending>, EngineError> {
        let Some(breach) = breaches::repeat(form) else { return Ok(None) };
        let draft = self.draft(form, style, Purpose::Invalid(breach), |_| true);
        let Some(first) = self.send(draft.clone(), manner).await?.filter(|it| !it.echoes.is_empty()) else {
            return Ok(None);
        };
        Ok(self
            .send(draft, manner)
            .await?
            .filter(|second| !second.is_saved() || second.echoes.len() > first.echoes.len()))
    }

    /// Fills the form in and leaves it, by its Cancel button and, in a dialog, by Escape.
    async fn cancel(&mut self, form: &Form) -> Result<Vec<Sending>, EngineError> {
        let ways =
            form.cancel.iter().map(|button| button.label.clone()).chain(form.is_in_dialog.then(|| "Escape".into()));
        let mut sendings = Vec::new();
        for way in ways.collect::<Vec<_>>() {
            let draft = self.draft(form, Style::Plain, Purpose::Cancelled(way), |field| field.widget.is_typed());
            let Some(mut sending) = self.send(draft, Manner::Failing).await? else { continue };
            if form.is_edit() && sending.fields.is_none() && sending.reopened.is_none() {
                sending.reopened = self.reopen().await?.map(|again| again.values());
            }
            sendings.push(sending);
        }
        Ok(sendings)
    }
}
