//! What an engine that takes input must do, above all keep it from changing the site.

use serde_json::json;
use sitegauge_core::evidence::BrowserEvent;

use super::trial::{Outcome, SCRIPT, Trial, expect, global, node};
use crate::Viewport;
use crate::engine::{Guard, Input, Key, Page, Point};

const PAGE: &str = "/operating";
/// The page asks for this a moment after a click.
const FINISHED: &str = "GET /finished";

pub async fn input(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    page.input(Input::Move(middle(&*page, "count").await?)).await?;
    click(&*page, "count").await?;
    page.input(Input::Press(Key::Tab)).await?;
    page.input(Input::Type("Ada")).await?;
    page.input(Input::Press(Key::Escape)).await?;
    expect("the trusted events", global(&*page, "trusted").await?, json!(["pointermove", "click", "keydown"]))?;
    expect("what was typed into the next field", global(&*page, "typed").await?, "Ada")
}

pub async fn holds_writes(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    click(&*page, "post").await?;
    trial.expect_received(FINISHED, 1).await?;
    trial.expect_never_received("POST /write")?;
    let is_the_write = |event: &BrowserEvent| matches!(event, BrowserEvent::Held { url, .. } if url.path() == "/write");
    expect("whether the held request was recorded", page.activity()?.events.iter().any(is_the_write), true)?;
    // No input follows the reload, so only a guard that has lasted can hold this one.
    page.reload(&Viewport::desktop()).await?;
    page.call(&SCRIPT.call("start", "probe".into()).in_main_world()).await?;
    trial.expect_received(FINISHED, 2).await?;
    trial.expect_never_received("POST /write")
}

pub async fn holds_socket_messages(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    trial.expect_received("MESSAGE before", 1).await?;
    click(&*page, "message").await?;
    trial.expect_received(FINISHED, 1).await?;
    trial.expect_never_received("MESSAGE after")
}

pub async fn stay(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let mut guard = Guard::default();
    guard.stay = true;
    page.guard(guard).await?;
    click(&*page, "away").await?;
    trial.expect_received(FINISHED, 1).await?;
    trial.expect_never_received("GET /plain")?;
    let navigation = BrowserEvent::Navigation(trial.url("/plain"));
    expect("whether the navigation was recorded", page.activity()?.events.contains(&navigation), true)?;
    page.guard(Guard::default()).await?;
    click(&*page, "away").await?;
    trial.expect_received("GET /plain", 1).await
}

pub async fn probe_values(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let mut guard = Guard::default();
    guard.probe_values.push("marigold".into());
    page.guard(guard.clone()).await?;
    click(&*page, "probe").await?;
    trial.expect_received(FINISHED, 1).await?;
    trial.expect_never_received("GET /query")?;
    trial.expect_never_received("POST /entry")?;
    guard.send_probe_values = true;
    page.guard(guard).await?;
    click(&*page, "probe").await?;
    trial.expect_received("GET /query", 1).await?;
    trial.expect_received("POST /entry", 1).await?;
    trial.expect_received(FINISHED, 2).await?;
    trial.expect_never_received("POST /write")
}

async fn click(page: &dyn Page, id: &str) -> Outcome {
    Ok(page.input(Input::Click(middle(page, id).await?)).await?)
}

/// The page does not scroll, so its coordinates are the viewport's.
async fn middle(page: &dyn Page, id: &str) -> Outcome<Point> {
    Ok(node(&page.snapshot(&[]).await?, id)?.rect().center())
}
