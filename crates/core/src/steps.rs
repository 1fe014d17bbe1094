//! The way to a state of a page: what a journey is written in, and how the explorer says what revealed something.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::Modifier;
use crate::{NodeRef, Point};

/// A page, and the steps that lead from it to the state that is meant.
#[derive(Debug, Clone, PartialEq)]
pub struct Subject {
    /// Where it starts.
    pub url: Url,
    /// What is done there; none for the page as loaded.
    pub steps: Vec<Step>,
}

/// One thing that a visitor does. As JSON or TOML it reads `{"click": "Next"}` or `{"fill": "Email", "with": "…"}`.
///
/// An element is named as a visitor would name it: by its accessible name, its label or its text. `css=` and
/// `testid=` in front of a name are for the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    #[serde(flatten)]
    #[doc(hidden)]
    pub action: Action,
    /// The text to type, or the option to choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub with: Option<String>,
    /// How many elements an `expect` step wants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub count: Option<usize>,
    /// The step may send requests that write.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub writes: bool,
    /// The very element, where the explorer has seen it.
    #[serde(skip)]
    #[doc(hidden)]
    pub place: Option<Place>,
    /// Further locators for the same element, as a recording has them. The first that finds it counts.
    #[serde(skip)]
    #[doc(hidden)]
    pub fallbacks: Vec<String>,
    /// Where a recorded click landed, from its element's top left corner.
    #[serde(skip)]
    #[doc(hidden)]
    pub offset: Option<Point>,
    /// The keys that were down during a recorded click.
    #[serde(skip)]
    #[doc(hidden)]
    pub modifiers: Vec<Modifier>,
    /// Where the user wrote it, such as `sitegauge.toml, line 12`.
    #[serde(skip)]
    #[doc(hidden)]
    pub written_at: Option<String>,
}

/// What a step does, and to what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Opens an address, which may be relative to the page.
    Goto(String),
    /// Clicks a control.
    Click(String),
    /// Moves the pointer onto an element.
    Hover(String),
    /// Types `with` into a field, in place of what it holds.
    Fill(String),
    /// Chooses the option `with` in a select or a combobox.
    Select(String),
    /// Turns a checkbox, a switch or a radio button on, or off if `with` is `off`.
    Check(String),
    /// Presses a key, such as `Enter`, `Tab` or `Escape`.
    Press(String),
    /// Scrolls an element into view.
    Scroll(String),
    /// Waits until an element shows.
    Wait(String),
    /// Has this state judged too, under a name.
    Look(String),
    /// Waits until an element shows. With `with`, its value or the text that it labels must hold that; with `count`, that
    /// many must show. `url` stands for the address.
    Expect(String),
    /// Has requests such as `GET /api/orders` fail from now on. `with` is a status, `offline` or `empty`.
    Fail(String),
    /// Goes back in the history. Its value is `true`.
    Back(
        #[serde(with = "switch")]
        #[schemars(with = "bool")]
        String,
    ),
    /// Loads the page again. Its value is `true`.
    Reload(
        #[serde(with = "switch")]
        #[schemars(with = "bool")]
        String,
    ),
    /// Gives a file field the file at the path `with`.
    Upload(String),
    /// Drags an element onto the one that `with` names.
    Drag(String),
    /// Clicks a control twice in quick succession.
    #[serde(rename = "double-click")]
    DoubleClick(String),
}

/// The value of a step that names nothing.
mod switch {
    use serde::de::{Deserialize, Deserializer, Error};

    pub fn serialize<S: serde::Serializer>(_: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(true)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        bool::deserialize(deserializer)?.then(String::new).ok_or_else(|| Error::custom("it takes true"))
    }
}

impl Action {
    /// The key that names it in JSON and TOML, and that key's value.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Goto(address) => ("goto", address),
            Self::Click(control) => ("click", control),
            Self::Hover(element) => ("hover", element),
            Self::Fill(field) => ("fill", field),
            Self::Select(field) => ("select", field),
            Self::Check(field) => ("check", field),
            Self::Press(key) => ("press", key),
            Self::Scroll(element) => ("scroll", element),
            Self::Wait(element) => ("wait", element),
            Self::Look(name) => ("look", name),
            Self::Expect(element) => ("expect", element),
            Self::Fail(request) => ("fail", request),
            Self::Back(unused) => ("back", unused),
            Self::Reload(unused) => ("reload", unused),
            Self::Upload(field) => ("upload", field),
            Self::Drag(element) => ("drag", element),
            Self::DoubleClick(control) => ("double-click", control),
        }
    }

    /// The key's value, for filling in variables.
    pub fn object_mut(&mut self) -> &mut String {
        match self {
            Self::Goto(object)
            | Self::Click(object)
            | Self::Hover(object)
            | Self::Fill(object)
            | Self::Select(object)
            | Self::Check(object)
            | Self::Press(object)
            | Self::Scroll(object)
            | Self::Wait(object)
            | Self::Look(object)
            | Self::Expect(object)
            | Self::Fail(object)
            | Self::Back(object)
            | Self::Reload(object)
            | Self::Upload(object)
            | Self::Drag(object)
            | Self::DoubleClick(object) => object,
        }
    }
}

impl Step {
    #[doc(hidden)]
    pub fn new(action: Action) -> Self {
        Self {
            action,
            with: None,
            count: None,
            writes: false,
            place: None,
            fallbacks: Vec::new(),
            offset: None,
            modifiers: Vec::new(),
            written_at: None,
        }
    }

    /// Opens an address, which may be relative to the page.
    pub fn goto(address: impl Into<String>) -> Self {
        Self::new(Action::Goto(address.into()))
    }

    /// Clicks a control.
    pub fn click(control: impl Into<String>) -> Self {
        Self::new(Action::Click(control.into()))
    }

    /// Moves the pointer onto an element.
    pub fn hover(element: impl Into<String>) -> Self {
        Self::new(Action::Hover(element.into()))
    }

    /// Types into a field, in place of what it holds.
    pub fn fill(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self { with: Some(text.into()), ..Self::new(Action::Fill(field.into())) }
    }

    /// Chooses an option in a select or a combobox.
    pub fn select(field: impl Into<String>, option: impl Into<String>) -> Self {
        Self { with: Some(option.into()), ..Self::new(Action::Select(field.into())) }
    }

    /// Turns a checkbox, a switch or a radio button on.
    pub fn check(field: impl Into<String>) -> Self {
        Self::new(Action::Check(field.into()))
    }

    /// Turns a checkbox or a switch off.
    pub fn uncheck(field: impl Into<String>) -> Self {
        Self { with: Some("off".into()), ..Self::check(field) }
    }

    /// Presses a key, such as `Enter`, `Tab` or `Escape`.
    pub fn press(key: impl Into<String>) -> Self {
        Self::new(Action::Press(key.into()))
    }

    /// Scrolls an element into view.
    pub fn scroll(element: impl Into<String>) -> Self {
        Self::new(Action::Scroll(element.into()))
    }

    /// Waits until an element shows.
    pub fn wait(element: impl Into<String>) -> Self {
        Self::new(Action::Wait(element.into()))
    }

    /// Has this state judged too, under a name.
    pub fn look(name: impl Into<String>) -> Self {
        Self::new(Action::Look(name.into()))
    }

    /// Waits until an element shows, or `url` for the address. [`Step::with`] and [`Step::count`] ask for more.
    pub fn expect(element: impl Into<String>) -> Self {
        Self::new(Action::Expect(element.into()))
    }

    /// Has requests such as `GET /api/orders` answered with 500 from now on, or as [`Step::with`] says: with another
    /// status, `offline` or `empty`.
    pub fn fail(request: impl Into<String>) -> Self {
        Self::new(Action::Fail(request.into()))
    }

    /// Goes back in the history.
    pub fn back() -> Self {
        Self::new(Action::Back(String::new()))
    }

    /// Loads the page again.
    pub fn reload() -> Self {
        Self::new(Action::Reload(String::new()))
    }

    /// Gives a file field the file at this path.
    pub fn upload(field: impl Into<String>, path: impl Into<String>) -> Self {
        Self::new(Action::Upload(field.into())).with(path)
    }

    /// Drags an element onto another.
    pub fn drag(element: impl Into<String>, onto: impl Into<String>) -> Self {
        Self::new(Action::Drag(element.into())).with(onto)
    }

    /// Clicks a control twice in quick succession.
    pub fn double_click(control: impl Into<String>) -> Self {
        Self::new(Action::DoubleClick(control.into()))
    }

    /// The same step, with the text that an `expect` wants or the way in which a `fail` fails.
    pub fn with(self, text: impl Into<String>) -> Self {
        Self { with: Some(text.into()), ..self }
    }

    /// The same `expect` step, which wants exactly this many elements.
    pub fn count(self, count: usize) -> Self {
        Self { count: Some(count), ..self }
    }

    /// The same step, allowed to send requests that write.
    pub fn writes(self) -> Self {
        Self { writes: true, ..self }
    }

    /// The same step, on an element that has been seen.
    #[doc(hidden)]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }
}

/// The step in words. What is typed is left out, since it may be a password.
impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.action, self.with.as_deref()) {
            (Action::Goto(address), _) => write!(formatter, "go to {address}"),
            (Action::Click(control), _) => write!(formatter, "click \"{control}\""),
            (Action::Hover(element), _) => write!(formatter, "hover over \"{element}\""),
            (Action::Fill(field), _) => write!(formatter, "fill in \"{field}\""),
            (Action::Select(field), Some(option)) => write!(formatter, "select \"{option}\" in \"{field}\""),
            (Action::Select(field), None) => write!(formatter, "select in \"{field}\""),
            (Action::Check(field), Some("off")) => write!(formatter, "uncheck \"{field}\""),
            (Action::Check(field), _) => write!(formatter, "check \"{field}\""),
            (Action::Press(key), _) => write!(formatter, "press {key}"),
            (Action::Scroll(element), _) => write!(formatter, "scroll to \"{element}\""),
            (Action::Wait(element), _) => write!(formatter, "wait for \"{element}\""),
            (Action::Look(name), _) => write!(formatter, "look at \"{name}\""),
            (Action::Expect(element), _) => write!(formatter, "expect \"{element}\""),
            (Action::Fail(request), with) => write!(formatter, "fail {request} with {}", with.unwrap_or("500")),
            (Action::Back(_), _) => write!(formatter, "go back"),
            (Action::Reload(_), _) => write!(formatter, "reload"),
            (Action::Upload(field), _) => write!(formatter, "upload a file in \"{field}\""),
            (Action::Drag(element), onto) => write!(formatter, "drag \"{element}\" to \"{}\"", onto.unwrap_or("")),
            (Action::DoubleClick(control), _) => write!(formatter, "double-click \"{control}\""),
        }
    }
}

/// Where an element stood and what it looked like: enough to find it again on a fresh page.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// Finds the element where it stood.
    pub selector: String,
    /// A selector without ids, for pages that make up new ones at every load.
    pub structural: String,
    /// Its tag's name.
    pub tag: String,
    /// Its name or text.
    pub label: String,
    /// The first words of its own text.
    words: Vec<String>,
}

pub(crate) fn locator(label: &str, selector: &str) -> String {
    if label.trim().is_empty() { format!("css={selector}") } else { label.into() }
}

impl Place {
    /// How far into an element its first words are looked for, and how many are kept.
    const NODES_READ: usize = 40;
    const WORDS_KEPT: usize = 3;

    /// How a journey would name it: by its label or, without one, by its selector.
    pub fn locator(&self) -> String {
        locator(&self.label, &self.selector)
    }

    /// A click on it.
    pub fn click(&self) -> Step {
        Step::click(self.locator()).at(self.clone())
    }

    /// What finds this element again on a fresh page.
    pub fn of(node: NodeRef<'_>) -> Self {
        let mut target = node.target();
        node.drop_made_up_ids(&mut target);
        // What a field or a list shows is its value, which changes.
        let shows_a_value = node.is_field() || node.role() == "combobox";
        let is_own_text = |inner: &NodeRef<'_>| inner.is_text() && inner.scope() == node.scope() && !shows_a_value;
        let texts = node.descendants().take(Self::NODES_READ).filter(is_own_text);
        let words = texts.flat_map(|text| text.data().split(|letter: char| !letter.is_alphabetic()));
        Self {
            selector: target.selector,
            structural: node.structural_selector(),
            tag: node.tag().into(),
            label: target.label,
            words: words.filter(|word| word.len() > 1).take(Self::WORDS_KEPT).map(String::from).collect(),
        }
    }

    /// Whether an element with this text, found by this selector, is the one that was meant. Safe mode judged that one.
    pub fn matches(&self, text: &str, selector: &str) -> bool {
        let is_by_id =
            selector.strip_prefix('#').is_some_and(|id| !id.contains(' ') && !crate::libraries::is_made_up_id(id));
        is_by_id || self.words.iter().all(|word| text.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn steps_read_back_as_they_are_written() {
        let steps = vec![Step::hover("Terms"), Step::fill("Email", "a@example.com"), Step::click("Pay").writes()];
        let written =
            json!([{"hover": "Terms"}, {"fill": "Email", "with": "a@example.com"}, {"click": "Pay", "writes": true}]);
        assert_eq!(json!(steps), written);
        assert_eq!(serde_json::from_value::<Vec<Step>>(written).unwrap(), steps);
    }

    #[test]
    fn a_step_in_words_leaves_out_what_is_typed() {
        assert_eq!(Step::fill("Password", "rhubarb").to_string(), "fill in \"Password\"");
        assert_eq!(Step::select("Day", "Friday").to_string(), "select \"Friday\" in \"Day\"");
    }
}
