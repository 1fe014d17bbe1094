//! Pictures of a page.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use headless_chrome::protocol::cdp::Page;
use serde::Deserialize;
use serde_json::json;
use sitegauge_core::engine::Area;
use sitegauge_core::{EngineError, Point, Rect, limits};

use crate::transport::Session;

const DEADLINE: Duration = Duration::from_secs(30);

pub async fn capture(session: &Session, area: Area) -> Result<Vec<u8>, EngineError> {
    #[derive(Deserialize)]
    struct Picture {
        data: String,
    }
    let mut params = json!({"format": "png", "optimizeForSpeed": true});
    if !matches!(area, Area::Viewport) {
        let metrics = session.call::<Page::GetLayoutMetrics>(json!({})).await?;
        let number = |part: &str, name: &str| metrics[part][name].as_f64().unwrap_or_default();
        let clip = match area {
            Area::OnScreen(rect) => {
                rect.moved(Point { x: number("cssLayoutViewport", "pageX"), y: number("cssLayoutViewport", "pageY") })
            }
            Area::Page(rect) => rect,
            _ => Rect::new(0.0, 0.0, number("cssContentSize", "width"), number("cssContentSize", "height")),
        };
        let (width, height) = (clip.width.clamp(1.0, 8000.0), clip.height.clamp(1.0, limits::PAGE_HEIGHT));
        params["clip"] = json!({"x": clip.x, "y": clip.y, "width": width, "height": height, "scale": 1});
        params["captureBeyondViewport"] = (!matches!(area, Area::OnScreen(_))).into();
    }
    let picture: Picture = session.call_within::<Page::CaptureScreenshot>(params, DEADLINE).await?.parse()?;
    BASE64_STANDARD.decode(picture.data).map_err(|error| EngineError::Failed(format!("a damaged screenshot: {error}")))
}
