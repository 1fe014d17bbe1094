//! The page on which one form is tried, and the way to open the form again after each sending.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{Content, MARK, Purpose, Sending, is_marked};
use sitegauge_core::report::stable_hash;
use sitegauge_core::steps::Place;
use sitegauge_core::{EngineError, Page, Snapshot};
use sitegauge_driver::click::{self, Aim};
use sitegauge_driver::steps::{find_again, replay};
use sitegauge_driver::{Visit, clock};
use sitegauge_explore::restore::{Change, Extent};
use sitegauge_explore::{Entered, Need, Stage, Way};

use super::FORMS;
use super::field::Field;
use super::find::Form;
use super::values::{Draft, Recipe, Style};

/// The longest that a message about a save stays.
const NOTICE: Duration = Duration::from_secs(12);

pub struct Bench<'a, 's> {
    pub visit: &'a Visit,
    pub stage: &'a mut Stage<'s>,
    pub way: Way<'a>,
    /// What sends the form.
    pub trigger: &'a Place,
    /// The guard under which controls are tried in this state.
    pub guard: Guard,
    /// 0 for a first try, and 1 for a second.
    pub round: usize,
    /// The first try's sendings that no check objects to, which a second try takes over and does not repeat.
    pub cleared: Vec<Sending>,
    /// The form is also cancelled, given wrong values and read back.
    pub is_thorough: bool,
    pub(super) page: Arc<dyn Page>,
    pub(super) said_at_load: Arc<[String]>,
    /// What the latest sending made the page say. A repeat of that would not show as new.
    pub(super) said: Vec<String>,
    /// The kind of the list item that a save has added.
    pub(super) item_kind: Option<String>,
    /// The lines that looked like errors before anything was sent.
    pub(super) warnings: Option<Vec<String>>,
    /// Only a load gives the form as it was.
    pub(super) is_spoiled: bool,
    /// The path of the page that has the form.
    home: String,
    /// Once the form has opened, the name of what it edits, if it does.
    edited: Option<Option<String>>,
    drafts: usize,
}

impl<'a, 's> Bench<'a, 's> {
    /// The stage has entered the form's state.
    pub fn new(
        visit: &'a Visit,
        stage: &'a mut Stage<'s>,
        way: Way<'a>,
        trigger: &'a Place,
        entered: &Entered,
    ) -> Self {
        let guard = Guard::default();
        Self {
            visit,
            stage,
            way,
            trigger,
            guard,
            round: 0,
            cleared: Vec::new(),
            is_thorough: false,
            home: entered.page.load().final_url.path().into(),
            page: entered.page.clone(),
            said_at_load: entered.said_at_load.clone(),
            warnings: None,
            is_spoiled: false,
            said: Vec::new(),
            item_kind: None,
            edited: None,
            drafts: 0,
        }
    }

    pub(super) fn page(&self) -> Arc<dyn Page> {
        self.page.clone()
    }

    pub(super) fn may_write(&self) -> bool {
        self.visit.request.safety.writable.is_some()
    }

    pub(super) fn draft(
        &mut self,
        form: &Form,
        style: Style,
        purpose: Purpose,
        is_filled: impl Fn(&Field) -> bool,
    ) -> Draft {
        self.drafts += 1;
        // A server keeps what earlier runs wrote, so there a mark must differ from theirs too.
        let run = if self.may_write() { format!("{:?}", std::time::SystemTime::now()) } else { String::new() };
        let place =
            [self.visit.request.url.path(), &self.trigger.structural, &run, &format!("{} {}", self.round, self.drafts)];
        let hash = stable_hash(&place) >> 16;
        let letters = [1, 26, 26 * 26].map(|unit| char::from(b'a' + (hash / unit % 26) as u8));
        let mark = MARK.chars().chain(letters).collect();
        let recipe = Recipe { mark, style, round: self.round, given: self.visit.values.clone() };
        Draft::of(form, recipe, purpose, |field| is_filled(field) && field.is_harmless(&self.visit.safe_mode))
    }

    /// The form, ready for a sending. A renamed row may have moved, and the one in its place is not to be edited.
    pub(super) async fn open(&mut self) -> Result<Option<Form>, EngineError> {
        let Some(form) = self.open_anywhere().await? else { return Ok(None) };
        let name = form.first_text().filter(|_| form.is_edit()).map(|field| field.value.clone());
        let first = self.edited.get_or_insert(name.clone());
        let is_another = first.is_some() && name.is_some() && *first != name;
        Ok(Some(form).filter(|form| !is_another || form.fields.iter().any(|field| is_marked(&field.value))))
    }

    /// On this page if that can show the form again, or else on a fresh one.
    async fn open_anywhere(&mut self) -> Result<Option<Form>, EngineError> {
        if !std::mem::take(&mut self.is_spoiled)
            && self.is_silent().await?
            && let Some(form) = self.reopen().await?
        {
            return Ok(Some(form));
        }
        self.page.tamper(Vec::new())?;
        self.stage.leave(Change::reaching(Extent::Lasting), None);
        let entered = self.stage.enter(self.way, Need::State, &self.guard).await?;
        self.page = entered.page;
        self.said.clear();
        if entered.has_arrived { self.shown().await } else { Ok(None) }
    }

    /// Whether the latest sending's messages have gone, or can be made to.
    async fn is_silent(&mut self) -> Result<bool, EngineError> {
        if self.said.is_empty() {
            return Ok(true);
        }
        clock::run_ahead(&*self.page, NOTICE).await?;
        self.page.settle_after_input().await?;
        let lines = sitegauge_driver::screen::read(&*self.page).await?.0.lines;
        self.said.retain(|line| lines.contains(line));
        Ok(self.said.is_empty())
    }

    /// The form on this page: as it shows, or after the last of the steps that lead to it.
    pub(super) async fn reopen(&mut self) -> Result<Option<Form>, EngineError> {
        self.page.guard(self.guard.clone()).await?;
        let is_away = async || {
            let address: url::Url = FORMS.call("address", Value::Null).run(&*self.page).await?;
            Ok::<_, EngineError>(address.path() != self.home)
        };
        if is_away().await? && FORMS.call("leaveRoute", Value::Null).run(&*self.page).await? {
            self.page.follow().await?;
        }
        if is_away().await? && !self.way.steps.is_empty() {
            return Ok(None);
        }
        for start in (0..=self.way.steps.len()).rev() {
            if replay(&*self.page, &self.way.steps[start..]).await?
                && let Some(form) = self.shown().await?
            {
                return Ok(Some(form));
            }
        }
        Ok(None)
    }

    pub(super) async fn shown(&self) -> Result<Option<Form>, EngineError> {
        let Some(trigger) = find_again(&*self.page, self.trigger).await? else { return Ok(None) };
        if !matches!(click::aim(&*self.page, &trigger).await?, Aim::At(_) | Aim::Disabled) {
            return Ok(None);
        }
        let snapshot = self.page.snapshot(&[]).await?;
        Ok(snapshot.node_of(&trigger).filter(|node| node.is_shown()).and_then(Form::sent_by))
    }

    /// Loads the page's present address again, with what it has stored. None if that gives no page.
    pub(super) async fn revisit(&mut self) -> Result<Option<Snapshot>, EngineError> {
        self.page.guard(self.guard.clone()).await?;
        let held = self.page.activity()?.holds.len();
        let load = self.page.revisit(&self.page.load().final_url).await?;
        self.said.clear();
        if load.problem().is_some() || self.page.unready().is_some() || self.page.activity()?.holds.len() > held {
            return Ok(None);
        }
        self.page.snapshot(Content::STYLES).await.map(Some)
    }
}
