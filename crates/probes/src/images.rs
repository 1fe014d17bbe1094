//! Whether each picture arrived and decoded.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::Probe;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Image, ImageState, Request, RequestEnd};
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot};
use url::Url;

use sitegauge_driver::scripts::DOM;

static IMAGES: Script = Script { name: "images", source: include_str!("scripts/images.js"), uses: &[&DOM] };

/// Starts the lazy pictures and waits a few seconds for all to arrive. Call it before the snapshot.
pub async fn load(page: &dyn Page) -> Result<(), EngineError> {
    page.call_in_frames(&IMAGES.call("load", Value::Null)).await.map(drop)
}

/// The `img` elements that take part in the page and have a source. Tracking pixels do not count.
pub fn candidates(snapshot: &Snapshot) -> impl Iterator<Item = NodeRef<'_>> {
    let is_pixel =
        |node: &NodeRef<'_>| ["width", "height"].iter().all(|side| matches!(node.attr(side), Some("0" | "1")));
    let has_source = |node: &NodeRef<'_>| {
        ["src", "srcset"].iter().any(|name| node.attr(name).is_some_and(|source| !source.trim().is_empty()))
            || node.parent().is_some_and(|parent| parent.tag() == "picture")
    };
    snapshot
        .elements()
        .filter(move |node| node.tag() == "img" && node.is_rendered() && has_source(node) && !is_pixel(node))
}

#[derive(Deserialize)]
struct Inspected {
    source: String,
    complete: bool,
    decoded: bool,
    width: u32,
}

/// Reads the state of each picture, once [`load`] has given them time.
pub struct ImageProbe;

#[async_trait]
impl Probe for ImageProbe {
    const ID: &'static str = "images";
    type Facts = Vec<Image>;

    async fn gather(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Self::Facts, EngineError> {
        inspect(page, snapshot).await
    }
}

async fn inspect(page: &dyn Page, snapshot: &Snapshot) -> Result<Vec<Image>, EngineError> {
    let mut by_frame: BTreeMap<String, Vec<NodeRef<'_>>> = BTreeMap::new();
    candidates(snapshot).for_each(|node| by_frame.entry(node.handle().frame).or_default().push(node));
    let requests = page.activity()?.requests;
    let mut images = Vec::new();
    for nodes in by_frame.values() {
        let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
        let inspected: Vec<Option<Inspected>> = match IMAGES.call("inspect", Value::Null).on(&handles).run(page).await {
            Err(_) if !nodes[0].in_main_frame() => continue,
            inspected => inspected?,
        };
        for (node, inspected) in nodes.iter().zip(inspected).filter_map(|(node, found)| Some((node, found?))) {
            let url: Option<Url> = inspected.source.parse().ok();
            let request = requests.iter().rfind(|request| Some(&request.url) == url.as_ref());
            images.push(Image {
                node: node.index(),
                state: state(&inspected, request),
                url,
                natural_width: inspected.width,
            });
        }
    }
    images.sort_by_key(|image| image.node);
    Ok(images)
}

fn state(inspected: &Inspected, request: Option<&Request>) -> ImageState {
    match request.map(|request| &request.end) {
        _ if inspected.decoded => ImageState::Decoded,
        Some(RequestEnd::Refused(reason)) => ImageState::Untested(reason.clone()),
        Some(RequestEnd::Held) => ImageState::Untested("safe mode held its request".into()),
        _ if !inspected.complete => ImageState::Untested("it was still loading".into()),
        _ => ImageState::Broken(
            request.and_then(Request::problem).unwrap_or_else(|| "the answer is not a picture".into()),
        ),
    }
}
