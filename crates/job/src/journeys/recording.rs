//! Reads the JSON that Chrome's Recorder panel exports, whose schema is that of `@puppeteer/replay`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::engine::Modifier;
use sitegauge_core::journey::{Journey, mistake_in};
use sitegauge_core::steps::Step;
use sitegauge_core::{Point, Viewport};

use super::made_portable;
use crate::{Error, read_text};

#[derive(Deserialize)]
struct Flow {
    title: String,
    steps: Vec<Value>,
}

/// What every kind of step may have.
#[derive(Deserialize)]
struct Recorded {
    #[serde(flatten)]
    kind: Kind,
    /// `main`, or the address of another tab.
    target: Option<String>,
    /// Not of the schema: sitegauge's own permission to write.
    #[serde(default)]
    writes: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Kind {
    SetViewport {
        width: u32,
        height: u32,
    },
    Navigate {
        url: String,
    },
    Click {
        selectors: Vec<Selector>,
        button: Option<String>,
        #[serde(rename = "offsetX")]
        x: Option<f64>,
        #[serde(rename = "offsetY")]
        y: Option<f64>,
    },
    DoubleClick {
        selectors: Vec<Selector>,
    },
    Hover {
        selectors: Vec<Selector>,
    },
    Change {
        selectors: Vec<Selector>,
        value: String,
    },
    KeyDown {
        key: String,
    },
    KeyUp {
        key: String,
    },
    Scroll {
        selectors: Option<Vec<Selector>>,
        x: Option<f64>,
        y: Option<f64>,
    },
    WaitForElement {
        selectors: Vec<Selector>,
        operator: Option<String>,
        count: Option<u32>,
        visible: Option<bool>,
        properties: Option<Value>,
        attributes: Option<Value>,
    },
    Close,
    WaitForExpression,
    EmulateNetworkConditions,
    CustomStep,
}

/// One selector, or a chain of them from an ancestor or a shadow host down to the element.
#[derive(Deserialize, PartialEq)]
#[serde(untagged)]
enum Selector {
    One(String),
    Chain(Vec<String>),
}

const MODIFIERS: [&str; 6] = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
/// Keys that do more in a field than change its text.
const COMMAND_KEYS: [&str; 3] = ["Enter", "Tab", "Escape"];

/// Reads a recording from Chrome's Recorder panel, exported as JSON.
///
/// Its title is the journey's name, and its origin gives way to the target's. A step that sitegauge cannot carry out is an
/// error that names it.
pub fn read_recording(file: impl AsRef<Path>) -> Result<Journey, Error> {
    let file = file.as_ref();
    parse(&file.display().to_string(), &read_text(file)?).map_err(Error::Input)
}

fn parse(file: &str, json: &str) -> Result<Journey, String> {
    // The parser's own messages could quote a password.
    let flow: Flow = serde_json::from_str(json).map_err(|error| {
        format!("{file}, line {}: not a recording, with \"title\" and \"steps\"; export it as JSON", error.line())
    })?;
    let place = |index: usize| format!("{file}, step {}", index + 1);
    let refusal = |index: usize, cause: &str| {
        format!("{} ({}): {cause}", place(index), flow.steps[index]["type"].as_str().unwrap_or("no type"))
    };
    let read = |(index, step)| {
        Recorded::deserialize(step)
            .map_err(|_| refusal(index, "it is no step of the Recorder's format, or lacks a part"))
    };
    let recorded: Vec<Recorded> = flow.steps.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let mut reader = Reader { journey: Journey::new(&flow.title), modifiers: Vec::new() };
    for (index, current) in recorded.iter().enumerate() {
        let step = reader.read(current, &recorded[index + 1..]);
        let step = step.map_err(|cause| refusal(index, &format!("{cause}; take it out of the recording")))?;
        let step = step.map(|step| Step { writes: current.writes, written_at: Some(place(index)), ..step });
        reader.journey.steps.extend(step);
    }
    Ok(made_portable(&Journey { written_at: Some(file.into()), ..reader.journey }, &[]))
}

struct Reader {
    journey: Journey,
    /// The modifier keys that are down.
    modifiers: Vec<String>,
}

impl Reader {
    /// The step for a recorded one, if it takes one, or why there can be none.
    fn read(&mut self, recorded: &Recorded, following: &[Recorded]) -> Result<Option<Step>, String> {
        if recorded.target.as_deref().is_some_and(|target| target != "main") {
            return Err("it acts in another tab".into());
        }
        let is_first = self.journey.steps.is_empty();
        let step = match &recorded.kind {
            Kind::SetViewport { width, height } => {
                self.journey.viewport.get_or_insert(Viewport::new(*width, *height));
                return Ok(None);
            }
            Kind::Navigate { url } if is_first => {
                // A recording that was begun on a new tab starts with the browser's own page.
                self.journey.url = Some(url.clone()).filter(|url| url.starts_with("http"));
                return Ok(None);
            }
            Kind::Navigate { url } => Step::goto(url),
            Kind::Click { selectors, button, x, y } if button.as_deref().is_none_or(|button| button == "primary") => {
                let offset = x.zip(*y).map(|(x, y)| Point { x, y });
                let modifiers =
                    self.modifiers.iter().filter_map(|key| Modifier::deserialize(Value::from(key.as_str())).ok());
                Step { offset, modifiers: modifiers.collect(), ..on(selectors, Step::click)? }
            }
            Kind::Click { .. } => return Err("only the primary button can be clicked".into()),
            Kind::DoubleClick { selectors } if field_changed_next(following) == Some(selectors) => return Ok(None),
            Kind::DoubleClick { selectors } => on(selectors, Step::double_click)?,
            Kind::Hover { selectors } => on(selectors, Step::hover)?,
            Kind::Change { selectors, value } => on(selectors, |field| Step::fill(field, value))?,
            Kind::KeyDown { key } => return self.press(key, following),
            Kind::KeyUp { key } => {
                self.modifiers.retain(|down| down != key);
                return Ok(None);
            }
            Kind::Scroll { selectors, x, y } => {
                let page = || Ok(Step::scroll("css=html"));
                let step = selectors.as_ref().map_or_else(page, |selectors| on(selectors, Step::scroll))?;
                Step { with: Some(format!("{},{}", x.unwrap_or_default(), y.unwrap_or_default())), ..step }
            }
            Kind::WaitForElement { selectors, operator, count, visible, properties: None, attributes: None }
                if operator.as_deref() != Some("<=") && count.unwrap_or(1) == 1 && *visible != Some(false) =>
            {
                on(selectors, Step::wait)?
            }
            Kind::WaitForElement {
                selectors,
                visible: Some(false),
                count: None,
                properties: None,
                attributes: None,
                ..
            } => on(selectors, Step::expect)?.count(0),
            Kind::WaitForElement {
                selectors,
                operator,
                count: Some(count),
                visible,
                properties: None,
                attributes: None,
            } if operator.as_deref() == Some("==") && *visible != Some(false) => {
                on(selectors, Step::expect)?.count(*count as usize)
            }
            Kind::WaitForElement { .. } => return Err("a journey can only wait for an exact number of elements".into()),
            Kind::Close if following.is_empty() => return Ok(None),
            _ => return Err("sitegauge cannot carry out this kind of step".into()),
        };
        Ok(Some(step))
    }

    fn press(&mut self, key: &str, following: &[Recorded]) -> Result<Option<Step>, String> {
        if MODIFIERS.contains(&key) {
            // A key that is held repeats its `keyDown`.
            self.modifiers.retain(|down| down != key);
            self.modifiers.push(key.into());
            return Ok(None);
        }
        // The recorder gives a field's whole text after it, whatever was pasted or deleted on the way.
        if !COMMAND_KEYS.contains(&key) && field_changed_next(following).is_some() {
            return Ok(None);
        }
        let is_down = |modifier: &str| self.modifiers.iter().any(|down| down == modifier);
        if is_down("Control") || is_down("Meta") || is_down("Alt") {
            return Err("keys cannot be pressed together".into());
        }
        let step = Step::press(if key == "Tab" && is_down("Shift") { "Shift+Tab" } else { key });
        mistake_in(&step).map_or(Ok(Some(step)), Err)
    }
}

/// The field whose text is given next, with nothing but editing keys before that.
fn field_changed_next(following: &[Recorded]) -> Option<&Vec<Selector>> {
    let edits = |step: &&Recorded| match &step.kind {
        Kind::KeyDown { key } => !COMMAND_KEYS.contains(&key.as_str()),
        kind => matches!(kind, Kind::KeyUp { .. }),
    };
    match &following.iter().find(|step| !edits(step))?.kind {
        Kind::Change { selectors, .. } => Some(selectors),
        _ => None,
    }
}

/// A step whose element is found by any of the selectors.
fn on(selectors: &[Selector], step: impl FnOnce(String) -> Step) -> Result<Step, String> {
    let mut locators = selectors.iter().filter_map(locator);
    let first = locators.next().ok_or("it has no selector that names an element")?;
    Ok(Step { fallbacks: locators.collect(), ..step(first) })
}

fn locator(selector: &Selector) -> Option<String> {
    let parts = match selector {
        Selector::One(only) => std::slice::from_ref(only),
        Selector::Chain(parts) => parts,
    };
    let is_css = |part: &String| !["aria/", "text/", "xpath/", "pierce/"].iter().any(|kind| part.starts_with(kind));
    if !parts.is_empty() && parts.iter().all(is_css) {
        return Some(format!("css={}", parts.join(" >>> ")));
    }
    // Names are sought in the whole page, shadow roots too. Only an element without one needs its ancestor.
    let (last, ancestors) = parts.split_last()?;
    let Some(role) = last.strip_prefix("aria/[role=") else { return Some(part_locator(last)) };
    let ancestor = ancestors.iter().rfind(|part| !part.starts_with("aria/[role="))?;
    Some(format!("role={} in {}", role.trim_matches(['"', '\'', ']']), part_locator(ancestor)))
}

fn part_locator(part: &str) -> String {
    match part.split_once('/') {
        Some(("aria", name)) => name.split("[role=").next().unwrap_or(name).into(),
        Some(("text", text)) => text.into(),
        Some(("xpath", path)) => format!("xpath={path}"),
        Some(("pierce", css)) => format!("css={css}"),
        _ => format!("css={part}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(steps: Value) -> Result<Journey, String> {
        parse("flow.json", &json!({"title": "order", "steps": steps}).to_string())
    }

    #[test]
    fn a_recording_becomes_steps_on_any_origin() {
        let key = |kind: &str, key: &str| json!({"type": kind, "key": key});
        let journey = read(json!([
            {"type": "navigate", "url": "http://localhost:5173/cart?a=1"},
            {"type": "doubleClick", "selectors": [["#name"]], "offsetX": 1, "offsetY": 1},
            key("keyDown", "Meta"), key("keyDown", "v"), key("keyUp", "Meta"),
            {"type": "change", "selectors": [["#name"]], "value": "Ada"},
            key("keyDown", "Shift"), key("keyDown", "Tab"), key("keyUp", "Shift"), key("keyDown", "Enter"),
            {"type": "click", "selectors": [["aria/Pay[role=\"button\"]", "aria/[role=\"image\"]"], ["pay-box", "b"], "xpath///b"]},
            {"type": "navigate", "url": "http://localhost:5173/thanks"},
            {"type": "close"},
        ]))
        .unwrap();
        assert_eq!(journey.url.as_deref(), Some("/cart?a=1"));
        let words: Vec<_> = journey.steps.iter().map(Step::to_string).collect();
        assert_eq!(
            words,
            ["fill in \"css=#name\"", "press Shift+Tab", "press Enter", "click \"role=image in Pay\"", "go to /thanks"]
        );
        assert_eq!(journey.steps[3].fallbacks, ["css=pay-box >>> b", "xpath=//b"]);
    }

    #[test]
    fn a_click_keeps_its_point_and_the_keys_that_were_down() {
        let key = |kind: &str| json!({"type": kind, "key": "Shift"});
        let click = json!({"type": "click", "selectors": ["#a"], "offsetX": 4, "offsetY": 9.5});
        let steps = read(json!([key("keyDown"), key("keyDown"), click, key("keyUp"), click])).unwrap().steps;
        assert_eq!(steps[0].offset, Some(Point { x: 4.0, y: 9.5 }));
        assert_eq!([&steps[0].modifiers[..], &steps[1].modifiers], [&[Modifier::Shift][..], &[]]);
    }

    #[test]
    fn a_double_click_and_a_count_become_steps() {
        let journey = read(json!([
            {"type": "doubleClick", "selectors": ["#a"]},
            {"type": "waitForElement", "selectors": ["li"], "operator": "==", "count": 3},
        ]));
        let steps = journey.unwrap().steps;
        assert_eq!((steps[0].action.parts(), steps[1].count), (("double-click", "css=#a"), Some(3)));
    }

    #[test]
    fn a_step_that_cannot_be_run_is_refused_by_name() {
        for step in [
            json!({"type": "waitForExpression", "expression": "true"}),
            json!({"type": "customStep", "name": "x", "parameters": {}}),
            json!({"type": "click", "selectors": ["#a"], "button": "secondary"}),
            json!({"type": "click", "selectors": ["#a"], "target": "https://pay.example/"}),
            json!({"type": "click", "selectors": []}),
            json!({"type": "waitForElement", "selectors": ["#a"], "operator": "<=", "count": 3}),
            json!({"type": "keyDown", "key": "F5"}),
            json!({"type": "change", "selectors": "hunter2"}),
            json!({"type": "swipe"}),
        ] {
            let error = read(json!([{"type": "navigate", "url": "http://localhost/"}, step])).unwrap_err();
            let start = format!("flow.json, step 2 ({}): ", step["type"].as_str().unwrap());
            assert!(error.starts_with(&start) && !error.contains("hunter2"), "{error}");
        }
    }
}
