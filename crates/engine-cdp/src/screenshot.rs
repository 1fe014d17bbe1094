//! Pictures of a page.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use headless_chrome::protocol::cdp::{Emulation, Page};
use serde::Deserialize;
use serde_json::json;
use sitegauge_core::engine::Area;
use sitegauge_core::{EngineError, Point, Rect, limits};

use crate::transport::Session;

const DEADLINE: Duration = Duration::from_secs(30);

/// The end of touch emulation leaves a page with this machine's pointer, which may be none. A picture beyond the viewport
/// makes Chromium apply its command line's settings again, and those give a mouse.
pub async fn bring_mouse_back(session: &Session) -> Result<(), EngineError> {
    capture(session, Area::Page(Rect::new(0.0, 0.0, 1.0, 1.0)), false).await.map(drop)
}

pub async fn capture(session: &Session, area: Area, is_touch: bool) -> Result<Vec<u8>, EngineError> {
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
    // A phone would get that mouse too, as the picture starts and as it ends.
    let loses_touch = is_touch && params["captureBeyondViewport"] == true;
    let keep_touch =
        || loses_touch.then(|| session.fire::<Emulation::SetTouchEmulationEnabled>(json!({"enabled": true})));
    let taking = session.call_within::<Page::CaptureScreenshot>(params, DEADLINE);
    keep_touch();
    let taken = taking.await;
    keep_touch();
    let picture: Picture = taken?.parse()?;
    BASE64_STANDARD.decode(picture.data).map_err(|error| EngineError::Failed(format!("a damaged screenshot: {error}")))
}
