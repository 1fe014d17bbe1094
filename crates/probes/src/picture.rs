//! Screenshots as pixels.

use image::RgbImage;
use sitegauge_core::engine::Area;
use sitegauge_core::{EngineError, Page};

pub async fn decode(png: Vec<u8>) -> Result<RgbImage, EngineError> {
    let decoding =
        tokio::task::spawn_blocking(move || image::load_from_memory(&png).map(|picture| picture.into_rgb8()));
    let damaged = |error: &dyn std::fmt::Display| EngineError::Failed(format!("a damaged screenshot: {error}"));
    decoding.await.map_err(|error| damaged(&error))?.map_err(|error| damaged(&error))
}

pub async fn take(page: &dyn Page, area: Area) -> Result<RgbImage, EngineError> {
    decode(page.screenshot(area).await?).await
}
