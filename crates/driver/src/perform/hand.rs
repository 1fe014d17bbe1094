//! What each kind of step does to its element, whether a user named that or the explorer found it.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sitegauge_core::engine::Input;
use sitegauge_core::evidence::is_marked;
use sitegauge_core::journey::{key_named, scroll_position};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, Heartbeat, Page, Point};
use tokio::time::Instant;

use super::seek::{Search, Use};
use super::{PERFORM, failed};
use crate::click::{self, Aim};
use crate::clock;
use crate::locator::{Kind, Locator};

/// How long an opened combobox gets to list the option, before its name is typed to search for it.
const LISTING: Duration = Duration::from_secs(1);
const OPTIONS_LISTED: usize = 10;

/// The element of a step.
pub(crate) struct Element {
    pub handle: Handle,
    /// Where the pointer reaches it. Without that, a script clicks it.
    pub point: Option<Point>,
    pub tag: String,
}

/// Operates one page.
#[derive(Clone, Copy)]
pub(crate) struct Hand<'a> {
    pub page: &'a dyn Page,
    pub heartbeat: &'a Heartbeat,
    /// How long it waits for a further element, such as a list's option.
    pub patience: Duration,
}

impl<'a> Hand<'a> {
    /// Does what the step says, without waiting for what follows from it.
    pub async fn apply(&self, step: &Step, element: &Element) -> Result<(), EngineError> {
        let with = step.with.as_deref().unwrap_or_default();
        let is_select = element.tag == "select";
        let point = element.point.unwrap_or_default();
        match &step.action {
            Action::Fill(_) | Action::Select(_) if is_select => self.choose(element, with).await,
            Action::Fill(_) => type_into(self.page, &element.handle, with).await,
            Action::Select(_) => self.choose_in_widget(element, with).await,
            Action::Check(_) if self.ask::<bool>("isOn", Value::Null, element).await? == (with != "off") => Ok(()),
            Action::Scroll(_) => self.ask("scroll", json!(scroll_position(with)), element).await,
            Action::Hover(_) => self.page.input(Input::Move(point)).await,
            // The explorer names a sample, which the page's script makes.
            Action::Upload(_) if step.place.is_some() => self.ask("upload", json!({"name": with}), element).await,
            Action::Upload(_) => self.upload(element, with).await,
            Action::Drag(_) => self.drag(element, with).await,
            Action::DoubleClick(_) => self.page.input(Input::DoubleClick(point)).await,
            // The list of a select opens outside the page, where it would take the keys of the next steps.
            _ if is_select => self.ask("focus", Value::Null, element).await,
            _ if !step.modifiers.is_empty() => self.page.input(Input::ClickWith(point, &step.modifiers)).await,
            _ => self.click(element).await,
        }
    }

    /// Presses the key with this name, or else types the text.
    pub async fn press(&self, name: &str) -> Result<(), EngineError> {
        self.page.input(key_named(name).map_or(Input::Type(name), Input::Press)).await
    }

    pub(super) fn search(&self, locators: Vec<&'a str>, kind: Kind, usage: Use) -> Search<'a> {
        Search { page: self.page, heartbeat: self.heartbeat, locators, kind, usage, offset: None }
    }

    async fn click(&self, element: &Element) -> Result<(), EngineError> {
        match element.point {
            Some(point) => self.page.input(Input::Click(point)).await,
            None => self.ask("click", Value::Null, element).await,
        }
    }

    async fn upload(&self, field: &Element, path: &str) -> Result<(), EngineError> {
        let content = tokio::fs::read(path).await.map_err(|error| failed(format!("cannot read {path}: {error}")))?;
        let name = std::path::Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        self.ask("upload", json!({"name": name, "content": BASE64_STANDARD.encode(content)}), field).await
    }

    async fn drag(&self, element: &Element, onto: &str) -> Result<(), EngineError> {
        let goal = self.search(vec![onto], Kind::Anything, Use::Hover).within(self.patience).await?.map_err(failed)?;
        let both = [element.handle.clone(), goal.element.handle];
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
            self.heartbeat.beat();
            clock::pause("a list's options", clock::BETWEEN_LOOKS).await;
        }
    }

    async fn choose_in_widget(&self, combobox: &Element, name: &str) -> Result<(), EngineError> {
        let takes_typing = combobox.tag == "input" && matches!(Locator::parse(name), Locator::Name(_));
        self.click(combobox).await?;
        self.page.settle().await?;
        let search = self.search(vec![name], Kind::Option, Use::Click);
        let mut option = search.within(if takes_typing { LISTING } else { self.patience }).await?;
        if option.is_err() && takes_typing {
            type_into(self.page, &combobox.handle, name).await?;
            self.page.settle().await?;
            option = search.within(self.patience).await?;
        }
        let option = option.map_err(failed)?.element;
        self.page.input(Input::Move(option.point.unwrap_or_default())).await?;
        self.click(&option).await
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

/// Puts text in a field as a visitor would, in place of what it holds.
pub async fn type_into(page: &dyn Page, field: &Handle, text: &str) -> Result<(), EngineError> {
    let call = |function, argument| PERFORM.call(function, argument).on(std::slice::from_ref(field));
    let parts: Vec<String> = call("segments", json!(text)).run(page).await?;
    for (place, keys) in parts.iter().enumerate() {
        page.call(&call("focusSegment", json!(place))).await?;
        page.input(Input::Type(keys)).await?;
    }
    // No mask works on marked text, and an app may draw itself anew for each key.
    let keys = if is_marked(text) { 1 } else { text.len() };
    if parts.is_empty() {
        let rest: String = call("beginTyping", json!({"text": text, "keys": keys})).run(page).await?;
        page.input(Input::Type(&rest)).await?;
    }
    Ok(())
}
