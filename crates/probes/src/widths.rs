//! Finds text that overlaps, is cut off or sticks out. Boxes raise each doubt, and pixels are then counted for it.

mod sweep;

use async_trait::async_trait;
use image::RgbImage;
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::engine::{Area, Script};
use sitegauge_core::evidence::{Flaw, FlawKind, Picture};
use sitegauge_core::{EngineError, NodeRef, Page, Rect, Snapshot, Source};
use sitegauge_driver::scripts::DOM;

pub use self::sweep::sweep;
use crate::picture;

static RUNS: Script = Script { name: "runs", source: include_str!("widths/runs.js"), uses: &[&DOM] };
static DOUBTS: Script = Script { name: "doubts", source: include_str!("widths/doubts.js"), uses: &[&RUNS] };
static STAGE: Script = Script { name: "stage", source: include_str!("widths/stage.js"), uses: &[&DOUBTS] };
/// The most doubts that are measured on one page at one width.
const MOST_DOUBTS: usize = 12;
/// A pixel is ink if hiding the text changes a channel by this much.
const INK_STEP: u8 = 24;

/// Names the line that declares a property of an element, as the page is now.
#[async_trait]
pub trait Blame: Send + Sync {
    async fn source(&self, page: &dyn Page, node: NodeRef<'_>, property: &str) -> Option<Source>;
}

/// What boxes say at one width. Places that are built alike are one doubt, at the worst of them.
#[derive(Debug, Clone, Deserialize)]
struct Doubt {
    /// The same at every width.
    key: String,
    kind: FlawKind,
    amount: f64,
}

/// A doubt that has been scrolled into view.
#[derive(Deserialize)]
struct Staged {
    /// The selectors of its two elements, and their boxes on the screen.
    elements: Vec<String>,
    boxes: Vec<Rect>,
    area: Rect,
    /// The selector of an element, and its property that is the likeliest cause.
    culprit: Option<(String, String)>,
}

async fn doubts(page: &dyn Page) -> Result<Vec<Doubt>, EngineError> {
    DOUBTS.call("find", Value::Null).run(page).await
}

/// The flaws of a page as it shows, among these nodes or all. That it scrolls sideways is left to its snapshot.
pub async fn flaws(
    page: &dyn Page,
    snapshot: &Snapshot,
    part: Option<&[u32]>,
    blame: Option<&dyn Blame>,
) -> Result<Vec<Flaw>, EngineError> {
    let mut flaws = Vec::new();
    let doubts = doubts(page).await?;
    for doubt in doubts.iter().filter(|doubt| doubt.kind != FlawKind::Overflow).take(MOST_DOUBTS) {
        flaws.extend(measure(page, snapshot, doubt, part, blame).await?);
    }
    if !doubts.is_empty() {
        page.call(&STAGE.call("rest", Value::Null)).await?;
    }
    Ok(flaws)
}

/// None if the doubt's element is gone, or lies outside `part`.
async fn measure(
    page: &dyn Page,
    snapshot: &Snapshot,
    doubt: &Doubt,
    part: Option<&[u32]>,
    blame: Option<&dyn Blame>,
) -> Result<Option<Flaw>, EngineError> {
    let own: Option<String> = STAGE.call("selectorOf", json!(doubt.key)).run(page).await?;
    let is_in_part = |node: &NodeRef<'_>| part.is_none_or(|part| part.binary_search(&node.index()).is_ok());
    let Some(target) = node(page, snapshot, own.as_ref()).await?.filter(is_in_part) else { return Ok(None) };
    let Some(staged): Option<Staged> = STAGE.call("stage", json!(doubt.key)).run(page).await? else { return Ok(None) };
    let picture = Picture { png: page.screenshot(Area::Viewport).await?.into(), marks: staged.boxes };
    let ink = if doubt.kind == FlawKind::Overflow { (0, 0) } else { ink(page, doubt, staged.area).await? };
    let culprit = node(page, snapshot, staged.culprit.as_ref().map(|culprit| &culprit.0)).await?;
    let property = staged.culprit.map(|culprit| culprit.1);
    let source = match (blame, culprit, &property) {
        (Some(blame), Some(culprit), Some(property)) => blame.source(page, culprit, property).await,
        _ => None,
    };
    Ok(Some(Flaw {
        kind: doubt.kind,
        target: target.target(),
        other: node(page, snapshot, staged.elements.get(1)).await?.map(NodeRef::target),
        amount: doubt.amount,
        ink,
        width: snapshot.viewport().width.round() as u32,
        widths: Vec::new(),
        property,
        source,
        picture: Some(picture),
    }))
}

async fn node<'a>(
    page: &dyn Page,
    snapshot: &'a Snapshot,
    selector: Option<&String>,
) -> Result<Option<NodeRef<'a>>, EngineError> {
    let Some(selector) = selector else { return Ok(None) };
    Ok(page.find(selector).await?.and_then(|found| snapshot.node_of(&found)))
}

/// How many pixels the text paints in an area or, under a cover, loses there, and how many of those touch the other text's.
async fn ink(page: &dyn Page, doubt: &Doubt, area: Rect) -> Result<(u32, u32), EngineError> {
    if area.width < 1.0 || area.height < 1.0 {
        return Ok((0, 0));
    }
    let showing = |parts: [bool; 2]| async move {
        page.call(&STAGE.call("show", json!({"key": doubt.key, "parts": parts}))).await?;
        picture::take(page, Area::OnScreen(area)).await
    };
    let bare = showing([false, false]).await?;
    let mut own = inked(&bare, &showing([true, false]).await?);
    // What shows through a cover, as through a picture's clear parts, is not hidden.
    if doubt.kind == FlawKind::Covered {
        let through = inked(&showing([false, true]).await?, &showing([true, true]).await?);
        own.truncate(if through.len() * 2 > own.len() { 0 } else { own.len() - through.len() });
    }
    let other = if doubt.kind == FlawKind::Overlap { inked(&bare, &showing([false, true]).await?) } else { Vec::new() };
    page.call(&STAGE.call("show", json!({"key": doubt.key, "parts": [true, true]}))).await?;
    let other: std::collections::HashSet<_> = other.into_iter().collect();
    let touches = |(x, y): &&(u32, u32)| [*x, x + 1, x.saturating_sub(1)].iter().any(|x| other.contains(&(*x, *y)));
    Ok((own.len() as u32, own.iter().filter(touches).count() as u32))
}

fn inked(bare: &RgbImage, shown: &RgbImage) -> Vec<(u32, u32)> {
    let differs = |(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| {
        bare.get_pixel_checked(*x, *y)
            .is_some_and(|under| under.0.iter().zip(pixel.0).any(|(a, b)| a.abs_diff(b) >= INK_STEP))
    };
    shown.enumerate_pixels().filter(differs).map(|(x, y, _)| (x, y)).collect()
}
