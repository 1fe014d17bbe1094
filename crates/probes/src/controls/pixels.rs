//! Whether a click changed what is painted, apart from what moves by itself.

use image::RgbImage;
use serde_json::Value;
use sitegauge_core::engine::{Area, Input};
use sitegauge_core::{EngineError, Page, Point, Rect};

use crate::picture;
use sitegauge_driver::scripts::WATCH;

/// Fewer changed pixels than this are rendering noise.
const LEAST_PIXELS: usize = 12;
const LEAST_STEP: u8 = 12;

/// The screen with the pointer and the focus out of the way.
pub struct Still {
    pub png: Vec<u8>,
    /// The parts of it that change by themselves.
    moving: Vec<Rect>,
}

impl Still {
    pub async fn take(page: &dyn Page) -> Result<Self, EngineError> {
        page.input(Input::Move(Point::default())).await?;
        let moving = WATCH.call("calm", Value::Null).run(page).await?;
        Ok(Self { png: page.screenshot(Area::Viewport).await?, moving })
    }

    pub async fn differs_from(&self, before: &Self) -> Result<bool, EngineError> {
        if self.png == before.png {
            return Ok(false);
        }
        let (earlier, later) =
            tokio::try_join!(picture::decode(before.png.clone()), picture::decode(self.png.clone()))?;
        // A turning box sweeps over more than it covers at any one moment.
        let masks: Vec<Rect> = self
            .moving
            .iter()
            .chain(&before.moving)
            .map(|rect| rect.grown(8.0 + rect.width.min(rect.height).min(200.0) / 4.0))
            .collect();
        Ok(changed_pixels(&earlier, &later, |pixel| !masks.iter().any(|mask| mask.contains(pixel))) >= LEAST_PIXELS)
    }
}

fn changed_pixels(earlier: &RgbImage, later: &RgbImage, counts: impl Fn(Rect) -> bool) -> usize {
    let row_bytes = (earlier.width() as usize * 3).max(1);
    let rows = earlier.chunks(row_bytes).zip(later.chunks(row_bytes)).zip(0..).filter(|((a, b), _)| a != b);
    let changed = rows.flat_map(|((a, b), y)| {
        let pixels = a.chunks(3).zip(b.chunks(3)).zip(0..);
        let differing = pixels.filter(|((a, b), _)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) >= LEAST_STEP));
        differing.map(move |(_, x)| Rect::new(f64::from(x), f64::from(y), 1.0, 1.0))
    });
    changed.filter(|pixel| counts(*pixel)).take(LEAST_PIXELS).count()
}
