//! Chooses another value in a field, and reads the order of a table.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::{Choice, Order};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, NodeRef, Page, Point};
use sitegauge_driver::click::{self, Aim, Seen, Watch};
use sitegauge_driver::clock::CLICK_WORK;
use sitegauge_driver::scripts::DOM;
use sitegauge_driver::steps::find_again;

use super::attempt::Attempt;

static FIELDS: Script = Script { name: "fields", source: include_str!("fields.js"), uses: &[&DOM] };
/// A smaller box is an input that has been tucked away behind its own picture.
const LEAST_SIDE: f64 = 8.0;
/// Common letters, for a list that opens on typing.
const LETTERS: [&str; 2] = ["a", "e"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    way: Way,
    takes_typing: bool,
    /// It is the radio button that is on.
    is_chosen: bool,
    is_at_end: bool,
    value: String,
    /// The place of a native list's option.
    selected: i64,
}

/// How a value is chosen.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Way {
    Click,
    Slide,
    Select,
    List,
}

/// What a visitor clicks to operate a field.
pub fn face(field: NodeRef<'_>) -> NodeRef<'_> {
    if has_size(field) || field.tag() == "select" {
        return field;
    }
    let is_plain = |label: &NodeRef<'_>| label.is_shown() && !label.descendants().any(|inner| inner.is_link());
    match field.role() {
        "combobox" | "slider" => field.parent().filter(|_| field.is_rendered()),
        _ => field.labels().find(is_plain),
    }
    .unwrap_or(field)
}

/// Whether it is an invisible input that lies over the picture of itself.
pub fn is_transparent_face(field: NodeRef<'_>) -> bool {
    has_size(field) && field.is_rendered() && field.parent().is_some_and(NodeRef::is_shown)
}

fn has_size(node: NodeRef<'_>) -> bool {
    node.visible_rect().width >= LEAST_SIDE && node.visible_rect().height >= LEAST_SIDE
}

async fn ask<T: DeserializeOwned>(
    page: &dyn Page,
    function: &str,
    argument: Value,
    element: &Handle,
) -> Result<T, EngineError> {
    FIELDS.call(function, argument).on(std::slice::from_ref(element)).run(page).await
}

impl Attempt<'_> {
    /// Chooses another value. What is seen is what followed the last input.
    pub async fn choose(
        &self,
        page: &dyn Page,
        face: &Handle,
        point: Point,
        choice: &mut Choice,
    ) -> Result<Seen, EngineError> {
        let field: Option<Field> = ask(page, "describe", Value::Null, face).await?;
        let field = field.ok_or_else(|| EngineError::Failed("it left the page".into()))?;
        choice.takes_typing = field.takes_typing;
        choice.before = field.value.clone();
        let seen = match field.way {
            Way::Click if field.is_chosen => Seen::default(),
            Way::Click => {
                choice.chosen = Some("the other state".into());
                self.watch_input(page, face, Input::Click(point)).await?
            }
            Way::Slide => {
                choice.chosen = Some("the next value".into());
                ask::<Value>(page, "focus", Value::Null, face).await?;
                self.watch_input(page, face, Input::Press(if field.is_at_end { Key::Left } else { Key::Right })).await?
            }
            Way::Select => self.select(page, face, choice).await?,
            Way::List => self.choose_from_list(page, face, point, choice).await?,
        };
        choice.after = self.read(page, face, "value").await?;
        Ok(seen)
    }

    /// Chooses the first value again. A checkbox and a radio button are left to the click that takes them back.
    pub async fn choose_back(&self, page: &dyn Page, face: &Handle) -> Result<(), EngineError> {
        let Some(first): Option<Field> = ask(page, "first", Value::Null, face).await? else { return Ok(()) };
        match first.way {
            Way::Click => {}
            Way::Slide => drop(
                self.watch_input(page, face, Input::Press(if first.is_at_end { Key::Right } else { Key::Left }))
                    .await?,
            ),
            Way::Select => {
                let mut watch = Watch::begin(page, face, None).await?;
                ask::<Value>(page, "select", json!(first.selected), face).await?;
                self.watch_out(&mut watch).await?;
            }
            Way::List => {
                let Aim::At(point) = click::aim(page, face).await? else { return Ok(()) };
                self.watch_input(page, face, Input::Click(point)).await?;
                ask::<Value>(page, "markFirst", Value::Null, face).await?;
                if let Some(option) = page.find_all("[sitegauge-option=first]").await?.pop()
                    && let Aim::At(point) = click::aim(page, &option).await?
                {
                    self.watch_input(page, &option, Input::Click(point)).await?;
                }
            }
        }
        Ok(())
    }

    /// The order of the table whose header this control is.
    pub async fn order(&self, page: &dyn Page, header: &Handle) -> Result<Option<Order>, EngineError> {
        self.read(page, header, "order").await
    }

    /// Asks the control or, if the page has drawn it anew, its new element.
    async fn read<T: DeserializeOwned>(
        &self,
        page: &dyn Page,
        control: &Handle,
        function: &str,
    ) -> Result<Option<T>, EngineError> {
        if let Some(answer) = ask(page, function, Value::Null, control).await? {
            return Ok(Some(answer));
        }
        match find_again(page, &self.candidate.found.place).await? {
            Some(control) => ask(page, function, Value::Null, &control).await,
            None => Ok(None),
        }
    }

    async fn select(&self, page: &dyn Page, face: &Handle, choice: &mut Choice) -> Result<Seen, EngineError> {
        let Some(index) = self.pick(page, face, choice).await? else { return Ok(Seen::default()) };
        let mut watch = Watch::begin(page, face, None).await?;
        ask::<Value>(page, "select", json!(index), face).await?;
        self.watch_out(&mut watch).await?;
        Ok(watch.seen)
    }

    async fn choose_from_list(
        &self,
        page: &dyn Page,
        face: &Handle,
        point: Point,
        choice: &mut Choice,
    ) -> Result<Seen, EngineError> {
        let typed = LETTERS.into_iter().filter(|_| choice.takes_typing).map(Input::Type);
        let mut openers =
            [Input::Click(point), Input::Press(Key::Down)].into_iter().chain(typed).collect::<Vec<_>>().into_iter();
        let mut opening = Seen::default();
        let mut index = None;
        while choice.opened != Some(true) {
            let Some(opener) = openers.next() else { return Ok(opening) };
            let seen = self.watch_input(page, face, opener).await?;
            if opening.effects.is_empty() || !seen.held.is_empty() || !seen.failed_requests.is_empty() {
                opening = seen;
            }
            if matches!(opener, Input::Type(_)) {
                choice.before = self.read(page, face, "value").await?.unwrap_or_default();
            }
            index = self.pick(page, face, choice).await?;
        }
        let Some(index) = index else { return Ok(opening) };
        ask::<Value>(page, "mark", json!(index), face).await?;
        let lost = || EngineError::Failed("no click reached its option".into());
        let option = page.find_all("[sitegauge-option]").await?.pop().ok_or_else(lost)?;
        choice.is_blocked = match click::aim(page, &option).await? {
            Aim::At(point) => return self.watch_input(page, &option, Input::Click(point)).await,
            Aim::Covered(_) | Aim::Modal => true,
            Aim::Hidden => ask(page, "takesNoPointer", Value::Null, &option).await?,
            Aim::Disabled => false,
        };
        if choice.is_blocked { Ok(opening) } else { Err(lost()) }
    }

    /// The place of the first option that is another one and is safe.
    async fn pick(&self, page: &dyn Page, face: &Handle, choice: &mut Choice) -> Result<Option<usize>, EngineError> {
        let options: Option<Vec<String>> = ask(page, "alternatives", Value::Null, face).await?;
        choice.opened = Some(options.is_some());
        let here = page.load().final_url.join("/").unwrap_or_else(|_| page.load().final_url);
        let is_safe =
            |text: &String| !text.is_empty() && self.operator.visit.safe_mode.forbids_link(text, &here).is_none();
        let picked = options.into_iter().flatten().enumerate().find(|(_, text)| is_safe(text));
        choice.option = picked.as_ref().map(|(_, text)| text.to_string());
        choice.chosen = picked.as_ref().map(|(_, text)| format!("\"{text}\""));
        Ok(picked.map(|(index, _)| index))
    }

    async fn watch_input(&self, page: &dyn Page, element: &Handle, input: Input<'_>) -> Result<Seen, EngineError> {
        let mut watch = Watch::begin(page, element, None).await?;
        page.input(input).await?;
        self.watch_out(&mut watch).await?;
        Ok(watch.seen)
    }

    /// A choice may be undone a moment later, so a thorough try waits for all that it started.
    async fn watch_out(&self, watch: &mut Watch<'_>) -> Result<(), EngineError> {
        let is_enough = |seen: &Seen| !self.is_second() && !seen.effects.is_empty();
        watch.until(self.grace(), CLICK_WORK, is_enough).await?;
        watch.follow().await
    }
}
