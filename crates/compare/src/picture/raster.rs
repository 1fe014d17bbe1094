//! A picture at one pixel to a CSS pixel, and finding a patch of one in another.

use image::{DynamicImage, GrayImage, RgbImage};
use sitegauge_core::{Point, Rect};
use sitegauge_scoring::Color;

/// How far a patch is looked for, in pixels.
const REACH: i32 = 160;
/// The most points at which a patch is compared.
const PATCH_POINTS: f64 = 260.0;
/// A step in lightness, out of 255, that stands clear of the noise of compression.
const CLEAR_STEP: f64 = 16.0;

/// How far something lies in the design from where it is on the page.
pub type Shift = (i32, i32);

pub fn as_point(shift: Shift) -> Point {
    Point { x: shift.0.into(), y: shift.1.into() }
}

pub struct Raster {
    colors: RgbImage,
    /// Blurred, so that two renderings of the same text agree.
    light: GrayImage,
}

impl Raster {
    pub fn new(image: DynamicImage) -> Self {
        Self { light: image.grayscale().blur(1.2).into_luma8(), colors: image.into_rgb8() }
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.colors.width().into(), self.colors.height().into())
    }

    pub fn color(&self, x: i32, y: i32) -> Option<[u8; 3]> {
        Some(self.colors.get_pixel_checked(x.try_into().ok()?, y.try_into().ok()?)?.0)
    }

    fn light(&self, x: i32, y: i32) -> Option<u8> {
        let (width, height) = (self.light.width() as i32, self.light.height() as i32);
        (x >= 0 && y >= 0 && x < width && y < height).then(|| self.light.as_raw()[(y * width + x) as usize])
    }

    /// The span from the darkest to the lightest point of an area.
    pub fn contrast(&self, area: Rect, samples: f64) -> u8 {
        let lights = grid(area, samples).into_iter().filter_map(|(x, y)| self.light(x, y));
        let (darkest, lightest) = lights.fold((u8::MAX, 0), |(low, high), light| (low.min(light), high.max(light)));
        lightest.saturating_sub(darkest)
    }

    pub fn mean(&self, area: Rect) -> Color {
        let colors: Vec<_> = grid(area, 900.0).into_iter().filter_map(|(x, y)| self.color(x, y)).collect();
        let channel =
            |at: usize| (colors.iter().map(|color| usize::from(color[at])).sum::<usize>() / colors.len().max(1)) as u8;
        Color::rgb(channel(0), channel(1), channel(2))
    }

    pub fn patch(&self, area: Rect) -> Patch {
        Patch(
            grid(area, PATCH_POINTS).into_iter().filter_map(|(x, y)| Some((x, y, self.light(x, y)?.into()))).collect(),
        )
    }
}

/// About this many points, spread evenly over an area.
pub fn grid(area: Rect, samples: f64) -> Vec<(i32, i32)> {
    let step = (area.area() / samples).sqrt().ceil().max(1.0) as usize;
    let rows = (area.y.ceil() as i32..area.bottom() as i32).step_by(step).zip(0..);
    // Each row starts a little further on, so that upright strokes cannot fall between the points.
    rows.flat_map(|(y, row)| {
        (area.x.ceil() as i32 + row % step as i32..area.right() as i32).step_by(step).map(move |x| (x, y))
    })
    .collect()
}

pub fn are_near(first: [u8; 3], second: [u8; 3], tolerance: u8) -> bool {
    (0..3).all(|at| first[at].abs_diff(second[at]) <= tolerance)
}

/// Whether a colour at an edge belongs to `inside` rather than to `outside`. JPEG smears hue over a few pixels and
/// keeps lightness, so that decides where it can.
pub fn is_rather(color: [u8; 3], inside: [u8; 3], outside: [u8; 3]) -> bool {
    let light =
        |[red, green, blue]: [u8; 3]| 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    let apart = |other: [u8; 3]| (0..3).map(|at| f64::from(color[at].abs_diff(other[at]))).sum::<f64>();
    match (light(inside) - light(outside)).abs() {
        step @ CLEAR_STEP.. => (light(color) - light(inside)).abs() < step / 2.0,
        _ => apart(inside) < apart(outside),
    }
}

/// Points of a picture with their lightness.
pub struct Patch(Vec<(i32, i32, f32)>);

impl Patch {
    /// How well the shape is repeated at a shift, from 0 to 1, whatever its colours.
    pub fn likeness(&self, other: &Raster, shift: Shift) -> f32 {
        let (mut count, mut sums, mut squares, mut product) = (0.0, (0.0, 0.0), (0.0, 0.0), 0.0);
        for &(x, y, own) in &self.0 {
            let Some(light) = other.light(x + shift.0, y + shift.1) else { continue };
            let (own, light) = (own - 128.0, f32::from(light) - 128.0);
            count += 1.0;
            product += own * light;
            sums = (sums.0 + own, sums.1 + light);
            squares = (squares.0 + own * own, squares.1 + light * light);
        }
        let spreads = (squares.0 - sums.0 * sums.0 / count, squares.1 - sums.1 * sums.1 / count);
        let is_measurable = count * 2.0 > self.0.len() as f32 && spreads.0 > count && spreads.1 > count;
        if is_measurable { ((product - sums.0 * sums.1 / count) / (spreads.0 * spreads.1).sqrt()).abs() } else { 0.0 }
    }

    /// The best of these shifts, the earliest among equals, improved by steps of a pixel.
    pub fn best(&self, other: &Raster, shifts: impl IntoIterator<Item = Shift>) -> (Shift, f32) {
        let better = |best: (Shift, f32), shift: Shift| match self.likeness(other, shift) {
            likeness if likeness > best.1 + 0.01 => (shift, likeness),
            _ => best,
        };
        let mut best = shifts.into_iter().fold(((0, 0), -1.0), better);
        for _ in 0..4 {
            let (x, y) = best.0;
            best = [(x, y - 1), (x, y + 1), (x - 1, y), (x + 1, y)].into_iter().fold(best, better);
            if best.0 == (x, y) {
                break;
            }
        }
        best
    }

    /// Looks up, down and sideways from a shift, and all round it nearby.
    pub fn search(&self, other: &Raster, (x, y): Shift) -> (Shift, f32) {
        let steps = |reach: i32, step: usize| (0..=reach).step_by(step).flat_map(|distance| [distance, -distance]);
        let straight = steps(REACH, 2).flat_map(|by| [(x, y + by), (x + by, y)]);
        let nearby = steps(24, 3).flat_map(|down| steps(24, 2).map(move |across| (x + across, y + down)));
        self.best(other, straight.chain(nearby))
    }
}
