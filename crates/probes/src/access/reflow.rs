//! What scrolls, what is cut off under zoom, and what turns with the device.

use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::access::{Clipping, Loss, Rotation};
use sitegauge_core::{EngineError, NodeRef, Viewport};

use super::{MARKS, Subject};
use sitegauge_driver::scripts::DOM;

static REFLOW: Script = Script { name: "reflow", source: include_str!("reflow.js"), uses: &[&DOM, &MARKS] };

/// A window of 1280 by 1024 pixels at 200% zoom.
const ZOOMED: (u32, u32) = (640, 512);

/// A window of 1280 by 1024 pixels at 400% zoom.
const NARROW: (u32, u32) = (320, 256);

/// Only what is whole on the page as it is counts as lost.
pub async fn losses(subject: Subject<'_>) -> Result<Vec<(u32, Loss)>, EngineError> {
    let mut losses = subject.about_marked(&REFLOW, "markStrained", "loss").await?;
    let narrow = async {
        let mut found = subject.about_marked::<Loss>(&REFLOW, "markNarrow", "loss").await?;
        // A script may yet fold what sticks out.
        if !found.is_empty() {
            subject.page.settle().await?;
            found = subject.about_marked(&REFLOW, "markNarrow", "loss").await?;
        }
        Ok(found)
    };
    losses.extend(resized(subject, |_| NARROW, narrow).await?);
    Ok(losses)
}

pub async fn scrollers(subject: Subject<'_>) -> Result<Vec<u32>, EngineError> {
    let may_scroll = |node: &NodeRef<'_>| {
        matches!(node.style("overflow-x"), "auto" | "scroll") || matches!(node.style("overflow-y"), "auto" | "scroll")
    };
    let candidates: Vec<_> = subject.snapshot.elements().filter(|node| may_scroll(node) && node.is_shown()).collect();
    let answers = subject.ask::<bool>(&REFLOW, "scrolls", candidates).await?;
    Ok(answers.into_iter().filter(|(_, scrolls)| *scrolls).map(|(node, _)| node.index()).collect())
}

pub async fn clipped(subject: Subject<'_>) -> Result<Vec<Clipping>, EngineError> {
    let found = resized(subject, |_| ZOOMED, async {
        let marked = subject.marked(&REFLOW, "markClipping").await?;
        subject.ask::<Clipping>(&REFLOW, "clipping", marked).await
    });
    Ok(found.await?.into_iter().map(|(node, clipping)| Clipping { node: node.index(), ..clipping }).collect())
}

pub async fn rotations(subject: Subject<'_>) -> Result<Vec<Rotation>, EngineError> {
    let marked = subject.marked(&REFLOW, "markOriented").await?;
    if marked.is_empty() {
        return Ok(Vec::new());
    }
    let angles = || subject.ask::<f64>(&REFLOW, "angle", marked.iter().copied());
    let wide = resized(subject, |(one, other)| (one.max(other) + 1, one.min(other)), angles()).await?;
    let tall = resized(subject, |(one, other)| (one.min(other), one.max(other)), angles()).await?;
    let both = wide.into_iter().filter_map(|(node, landscape)| {
        let (_, portrait) = *tall.iter().find(|(other, _)| *other == node)?;
        Some(Rotation { node: node.index(), landscape, portrait })
    });
    Ok(both.collect())
}

/// Does some work in a window whose size follows from the present one, and then puts the page back.
async fn resized<T>(
    subject: Subject<'_>,
    size: impl Fn((u32, u32)) -> (u32, u32),
    work: impl Future<Output = Result<T, EngineError>>,
) -> Result<T, EngineError> {
    let present: (u32, u32) = REFLOW.call("screen", Value::Null).run(subject.page).await?;
    let (width, height) = size(present);
    subject.page.resize(&Viewport::window(width, height)).await?;
    let result = async {
        subject.page.call(&REFLOW.call("adjusted", Value::Null)).await?;
        work.await
    }
    .await;
    subject.page.resize(&Viewport::new(present.0, present.1)).await?;
    result
}
