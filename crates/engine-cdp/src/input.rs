//! Trusted mouse, touch and keyboard input.

use std::time::Duration;

use futures_util::future::try_join_all;
use headless_chrome::protocol::cdp::Input::{DispatchKeyEvent, DispatchMouseEvent, DispatchTouchEvent};
use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Key, Modifier};
use sitegauge_core::{EngineError, Point};

use crate::tab::Tab;

/// The browser confirms an event once its handlers have returned. One that takes longer has frozen the page.
const DEADLINE: Duration = Duration::from_secs(6);
const SHIFT: u32 = 8;
/// Libraries start a drag only after some movement, and follow it from move to move.
const DRAG_MOVES: u32 = 10;

pub async fn send(tab: &Tab, input: Input<'_>, is_touch: bool) -> Result<(), EngineError> {
    let keys = if let Input::ClickWith(_, keys) = input { keys } else { &[] };
    let modifiers: u32 = keys.iter().map(|key| describe_modifier(*key).2).sum();
    let nth_mouse = |kind: &str, at: Point, buttons: u32, count: u32| {
        let button = if count == 0 && buttons == 0 { "none" } else { "left" };
        let event = json!({"type": kind, "x": at.x, "y": at.y, "button": button, "buttons": buttons, "clickCount": count, "modifiers": modifiers});
        tab.session.call_within::<DispatchMouseEvent>(event, DEADLINE)
    };
    let mouse = |kind: &str, at: Point, buttons: u32| nth_mouse(kind, at, buttons, u32::from(kind != "mouseMoved"));
    let touch = |kind: &str, points: Value| {
        tab.session.call_within::<DispatchTouchEvent>(json!({"type": kind, "touchPoints": points}), DEADLINE)
    };
    match input {
        Input::Move(to) => drop(mouse("mouseMoved", to, 0).await?),
        Input::Click(at) if is_touch => {
            touch("touchStart", json!([{"x": at.x, "y": at.y}])).await?;
            touch("touchEnd", json!([])).await?;
        }
        Input::Click(at) => drop(tokio::try_join!(mouse("mousePressed", at, 1), mouse("mouseReleased", at, 0))?),
        Input::DoubleClick(at) => {
            mouse("mouseMoved", at, 0).await?;
            for count in [1, 2] {
                tokio::try_join!(nth_mouse("mousePressed", at, 1, count), nth_mouse("mouseReleased", at, 0, count))?;
            }
        }
        Input::Drag(from, to) => {
            mouse("mouseMoved", from, 0).await?;
            mouse("mousePressed", from, 1).await?;
            for share in (1..=DRAG_MOVES).map(|step| f64::from(step) / f64::from(DRAG_MOVES)).chain([1.0]) {
                let at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
                mouse("mouseMoved", at, 1).await?;
            }
            mouse("mouseReleased", to, 0).await?;
        }
        // Pages read the keys from the click, or follow them as they go down and up.
        Input::ClickWith(at, _) => {
            let move_keys = |kind: &'static str, modifiers: u32| {
                try_join_all(keys.iter().map(|key| describe_modifier(*key)).map(move |(name, number, _)| {
                    let event = json!({
                        "type": kind, "key": name, "code": format!("{name}Left"),
                        "windowsVirtualKeyCode": number, "modifiers": modifiers,
                    });
                    tab.session.call_within::<DispatchKeyEvent>(event, DEADLINE)
                }))
            };
            move_keys("rawKeyDown", modifiers).await?;
            tokio::try_join!(mouse("mousePressed", at, 1), mouse("mouseReleased", at, 0))?;
            move_keys("keyUp", 0).await?;
        }
        Input::Press(key) => stroke(tab, describe(key)?).await?,
        Input::Type(text) => {
            let strokes = text.chars().map(|letter| {
                let code = if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() as u32 } else { 0 };
                stroke(tab, json!({"key": letter, "text": letter, "windowsVirtualKeyCode": code}))
            });
            try_join_all(strokes).await?;
        }
        _ => return Err(EngineError::Unsupported),
    }
    Ok(())
}

/// Sends a key down and up at once, and resolves when both were handled.
fn stroke(tab: &Tab, mut event: Value) -> impl Future<Output = Result<(), EngineError>> + use<> {
    event["type"] = if event["text"].is_string() { "keyDown" } else { "rawKeyDown" }.into();
    let down = tab.session.call_within::<DispatchKeyEvent>(event.clone(), DEADLINE);
    event["type"] = "keyUp".into();
    let up = tab.session.call_within::<DispatchKeyEvent>(event, DEADLINE);
    async { tokio::try_join!(down, up).map(drop) }
}

/// Its name, its key code and its bit among the modifiers.
fn describe_modifier(key: Modifier) -> (&'static str, u32, u32) {
    match key {
        Modifier::Alt => ("Alt", 18, 1),
        Modifier::Control => ("Control", 17, 2),
        Modifier::Meta => ("Meta", 91, 4),
        Modifier::Shift => ("Shift", 16, SHIFT),
    }
}

fn describe(key: Key) -> Result<Value, EngineError> {
    let (name, number) = match key {
        Key::Tab | Key::ShiftTab => ("Tab", 9),
        Key::Enter => ("Enter", 13),
        Key::Escape => ("Escape", 27),
        Key::Space => ("Space", 32),
        Key::Left => ("ArrowLeft", 37),
        Key::Up => ("ArrowUp", 38),
        Key::Right => ("ArrowRight", 39),
        Key::Down => ("ArrowDown", 40),
        Key::Backspace => ("Backspace", 8),
        Key::Delete => ("Delete", 46),
        Key::Home => ("Home", 36),
        Key::End => ("End", 35),
        Key::PageUp => ("PageUp", 33),
        Key::PageDown => ("PageDown", 34),
        _ => return Err(EngineError::Unsupported),
    };
    let mut event = json!({"key": name, "code": name, "windowsVirtualKeyCode": number});
    match key {
        Key::ShiftTab => event["modifiers"] = SHIFT.into(),
        Key::Enter => event["text"] = "\r".into(),
        Key::Space => (event["key"], event["text"]) = (" ".into(), " ".into()),
        _ => {}
    }
    Ok(event)
}
