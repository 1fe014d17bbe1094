//! Whether focus changes what is painted: from computed styles where they are certain, otherwise from pictures.

use std::collections::HashMap;

use serde::Deserialize;
use sitegauge_core::engine::{Area, Script};
use sitegauge_core::evidence::access::Indicator;
use sitegauge_core::{EngineError, NodeRef, Part, Rect};
use tokio::time::Instant;

use super::{Subject, kind_of};
use sitegauge_driver::scripts::DOM;

pub(super) static INDICATOR: Script = Script { name: "indicator", source: include_str!("indicator.js"), uses: &[&DOM] };

/// What focus does to the styles in and around an element.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Restyling {
    /// The new values, and the changes that a script made. Empty when nothing changes.
    changes: String,
    /// One of them cannot fail to show.
    certain: bool,
    in_sight: bool,
}

pub async fn measure(subject: Subject<'_>, stops: &[u32], ringed: &[u32]) -> Result<Vec<Indicator>, EngineError> {
    let deadline = Instant::now() + subject.visit.budget.focus_time;
    let by_styles = |node: u32, shows| Indicator { node, shows, by_pixels: false, out_of_sight: false };
    // The browser draws the focus on a player's own buttons, and a frame's content has stops of its own.
    let is_own =
        |node: &NodeRef<'_>| !matches!(node.tag(), "iframe" | "frame" | "object" | "embed" | "video" | "audio");
    let doubtful: Vec<_> = stops
        .iter()
        .filter(|stop| !ringed.contains(stop))
        .filter_map(|stop| subject.snapshot.node(*stop))
        .filter(is_own)
        .collect();
    let mut indicators: Vec<_> = ringed.iter().map(|stop| by_styles(*stop, Part::of(true))).collect();
    let restylings = subject.ask::<Restyling>(&INDICATOR, "restyling", doubtful.iter().copied()).await?;
    let mut pictured: HashMap<(String, &str, bool), Part<bool>> = HashMap::new();
    for node in doubtful {
        let Some((_, restyling)) = restylings.iter().find(|(answered, _)| *answered == node) else {
            indicators
                .push(by_styles(node.index(), Part::missing("it did not keep the focus long enough to be measured")));
            continue;
        };
        let by_pixels = !restyling.certain && !restyling.changes.is_empty();
        let kind = (kind_of(node), restyling.changes.as_str(), restyling.in_sight);
        let shows = match pictured.get(&kind) {
            _ if !by_pixels => Part::of(restyling.certain),
            Some(shows) => shows.clone(),
            None if pictured.len() >= subject.visit.budget.focus_stops => {
                Part::missing("it is over the page's budget; --deep tests more")
            }
            None if Instant::now() >= deadline => Part::missing("the focus pass reached its time ceiling"),
            None => pictured.entry(kind).or_insert(compare_pictures(subject, node).await.into()).clone(),
        };
        indicators.push(Indicator { node: node.index(), shows, by_pixels, out_of_sight: !restyling.in_sight });
        subject.visit.heartbeat.beat();
    }
    indicators.sort_by_key(|indicator| indicator.node);
    Ok(indicators)
}

async fn compare_pictures(subject: Subject<'_>, node: NodeRef<'_>) -> Result<bool, EngineError> {
    let area: Option<Rect> = subject.call(&INDICATOR, "stage", (), node).await?;
    let area = area.ok_or_else(|| EngineError::Failed("it did not take the focus again".into()))?;
    if area.is_empty() {
        return Ok(false);
    }
    let area = Area::OnScreen(area.moved(subject.page.frame_origin(&node.handle()).await?));
    let focused = subject.page.screenshot(area).await?;
    subject.call::<()>(&INDICATOR, "release", (), node).await?;
    let at_rest = subject.page.screenshot(area).await?;
    if focused != at_rest && at_rest != subject.page.screenshot(area).await? {
        return Err(EngineError::Failed("the page keeps moving behind it".into()));
    }
    Ok(focused != at_rest)
}
