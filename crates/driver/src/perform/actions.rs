//! What each kind of step does.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sitegauge_core::engine::Input;
use sitegauge_core::journey::{key_named, scroll_position};
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::tamper::{Requests, Tamper, Treatment};
use sitegauge_core::{EngineError, Target, site};
use tokio::time::Instant;

use super::seek::{Element, Miss, Search, Use};
use super::{PERFORM, Performer, locators_of};
use crate::click::{self, Aim};
use crate::clock;
use crate::locator::Kind;

/// How long an opened combobox gets to list the option, before its name is typed to search for it.
const LISTING: Duration = Duration::from_secs(1);
const OPTIONS_LISTED: usize = 10;

impl Performer<'_> {
    /// Does what the step says, without waiting for what follows from it.
    pub(super) async fn act(&self, step: &Step) -> Result<Option<Target>, EngineError> {
        let (kind, usage) = match &step.action {
            Action::Look(_) => return Ok(None),
            Action::Expect(_) => return self.expect(step).await.map(|()| None),
            Action::Fail(_) => return self.fail_from_now_on(step).map(|()| None),
            Action::Back(_) => {
                self.permit(step).await?;
                let went = super::go_back(self.page).await?;
                return if went { Ok(None) } else { Err(failed("there is no earlier page of this site")) };
            }
            Action::Reload(_) => {
                self.permit(step).await?;
                return self.page.revisit(&self.page.load().final_url).await.map(|_| None);
            }
            Action::Upload(_) => (Kind::Anything, Use::Scroll),
            Action::Drag(_) => (Kind::Anything, Use::Hover),
            Action::DoubleClick(_) => (Kind::Anything, Use::Click),
            Action::Goto(address) => {
                self.permit(step).await?;
                return self.go_to(address).await.map(|()| None);
            }
            Action::Press(name) => {
                self.permit(step).await?;
                return self.page.input(key_named(name).map_or(Input::Type(name), Input::Press)).await.map(|()| None);
            }
            Action::Click(_) => (Kind::Control, Use::Click),
            Action::Hover(_) => (Kind::Anything, Use::Hover),
            Action::Fill(_) => (Kind::Field, Use::Type),
            Action::Select(_) => (Kind::Choice, Use::Click),
            Action::Check(_) => (Kind::Toggle, Use::Click),
            Action::Scroll(_) => (Kind::Anything, Use::Scroll),
            Action::Wait(_) => (Kind::Anything, Use::See),
        };
        let search = Search { offset: step.offset, ..self.search(locators_of(step), kind, usage) };
        let element = search.within(self.patience).await?.map_err(failed)?;
        if usage == Use::See {
            return Ok(None);
        }
        self.permit(step).await?;
        let with = step.with.as_deref().unwrap_or_default();
        match &step.action {
            Action::Fill(_) | Action::Select(_) if element.is_select => self.choose(&element, with).await?,
            Action::Fill(_) => self.fill(&element, with).await?,
            Action::Select(_) => self.choose_in_widget(&element, with).await?,
            Action::Check(_) if self.ask::<bool>("isOn", Value::Null, &element).await? == (with != "off") => {}
            Action::Scroll(_) => self.ask("scroll", json!(scroll_position(with)), &element).await?,
            Action::Hover(_) => self.page.input(Input::Move(element.point)).await?,
            Action::Upload(_) => self.upload(&element, with).await?,
            Action::Drag(_) => self.drag(&element, with).await?,
            Action::DoubleClick(_) => self.page.input(Input::DoubleClick(element.point)).await?,
            // The list of a select opens outside the page, where it would take the keys of the next steps.
            _ if element.is_select => self.ask("focus", Value::Null, &element).await?,
            _ if !step.modifiers.is_empty() => {
                self.page.input(Input::Move(element.point)).await?;
                self.page.input(Input::ClickWith(element.point, &step.modifiers)).await?;
            }
            _ => self.click(&element).await?,
        }
        Ok(Some(element.target))
    }

    pub(super) async fn go_to(&self, address: &str) -> Result<(), EngineError> {
        let url = self.page.load().final_url.join(address).ok().filter(site::is_web);
        let url = url.ok_or_else(|| failed("it is no http or https address"))?;
        self.visit.request.policy.allows(&url).map_err(failed)?;
        self.page.call(&PERFORM.call("goTo", json!(url))).await.map(drop)
    }

    /// The steps before this one have named requests too, and the latest word on a request counts.
    fn fail_from_now_on(&self, last: &Step) -> Result<(), EngineError> {
        let done = self.steps.iter().take_while(|step| !std::ptr::eq(*step, last)).chain([last]);
        let tamper = |step: &Step| {
            let Action::Fail(request) = &step.action else { return None };
            let treatment = Treatment::named(step.with.as_deref())?;
            Some(Tamper { requests: Requests::Named(request.parse().ok()?), treatment })
        };
        let mut tampers: Vec<_> = done.filter_map(tamper).collect();
        tampers.reverse();
        self.page.tamper(tampers)
    }

    async fn upload(&self, field: &Element, path: &str) -> Result<(), EngineError> {
        let content = tokio::fs::read(path).await.map_err(|error| failed(format!("cannot read {path}: {error}")))?;
        let name = std::path::Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        self.ask("upload", json!({"name": name, "content": BASE64_STANDARD.encode(content)}), field).await
    }

    async fn drag(&self, element: &Element, onto: &str) -> Result<(), EngineError> {
        let goal = self.search(vec![onto], Kind::Anything, Use::Hover).within(self.patience).await?.map_err(failed)?;
        let both = [element.handle.clone(), goal.handle];
        if PERFORM.call("dragNatively", Value::Null).on(&both).run(self.page).await? {
            return Ok(());
        }
        // Aiming at one may have scrolled the other.
        match (click::aim(self.page, &both[0]).await?, click::aim(self.page, &both[1]).await?) {
            (Aim::At(from), Aim::At(to)) if click::aim(self.page, &both[0]).await? == Aim::At(from) => {
                self.page.input(Input::Drag(from, to)).await
            }
            _ => Err(failed("the two are not on one screen")),
        }
    }

    async fn click(&self, element: &Element) -> Result<(), EngineError> {
        self.page.input(Input::Move(element.point)).await?;
        self.page.input(Input::Click(element.point)).await
    }

    async fn fill(&self, field: &Element, text: &str) -> Result<(), EngineError> {
        if field.is_password {
            self.visit.request.secrets.add(text);
        }
        super::type_into(self.page, &field.handle, text).await
    }

    /// A select may still be fetching its options.
    async fn choose(&self, select: &Element, option: &str) -> Result<(), EngineError> {
        let deadline = Instant::now() + self.patience;
        loop {
            let others: Option<Vec<String>> = self.ask("choose", json!(option), select).await?;
            let Some(mut others) = others else { return Ok(()) };
            if Instant::now() >= deadline {
                others.truncate(OPTIONS_LISTED);
                return Err(failed(format!("it has no such option; it offers \"{}\"", others.join("\", \""))));
            }
            self.visit.heartbeat.beat();
            clock::pause("a list's options", clock::BETWEEN_LOOKS).await;
        }
    }

    async fn choose_in_widget(&self, combobox: &Element, name: &str) -> Result<(), EngineError> {
        self.click(combobox).await?;
        self.page.settle().await?;
        let search = self.search(vec![name], Kind::Option, Use::Click);
        let mut option = search.within(if combobox.is_input { LISTING } else { self.patience }).await?;
        if option.is_err() && combobox.is_input {
            self.fill(combobox, name).await?;
            self.page.settle().await?;
            option = search.within(self.patience).await?;
        }
        self.click(&option.map_err(|miss: Miss| failed(miss))?).await
    }

    pub(super) fn search<'s>(&'s self, locators: Vec<&'s str>, kind: Kind, usage: Use) -> Search<'s> {
        Search { page: self.page, heartbeat: &self.visit.heartbeat, locators, kind, usage, offset: None }
    }

    async fn ask<T: serde::de::DeserializeOwned>(
        &self,
        function: &str,
        argument: Value,
        element: &Element,
    ) -> Result<T, EngineError> {
        PERFORM.call(function, argument).on(std::slice::from_ref(&element.handle)).run(self.page).await
    }
}

fn failed(problem: impl ToString) -> EngineError {
    EngineError::Failed(problem.to_string())
}
