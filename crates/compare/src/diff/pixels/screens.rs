//! Two screenshots, and where they differ.

use std::collections::{BTreeMap, HashMap};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use image::RgbImage;
use sitegauge_core::{Point, Rect};
use sitegauge_scoring::Color;
use sitegauge_scoring::verdict::SAME_COLOR;

use crate::capture::View;

/// Differing pixels are gathered in squares of this side, and squares that touch make one blot.
const CELL: i32 = 12;
/// Fewer pixels than this are the smoothing of one edge.
const FEWEST_PIXELS: f64 = 6.0;
/// Rounding to bytes can part two colours that count as the same by this much more.
const ROUNDING: f64 = 0.5;
/// A channel differs plainly when it lies this far outside all that is next to it on the other side.
const PLAIN: u8 = 40;
/// The most blots of one view that are explained, the largest first.
const MOST_BLOTS: usize = 60;

/// Differing pixels that lie together.
pub struct Blot {
    pub rect: Rect,
    pub pixels: f64,
}

struct Screen {
    image: RgbImage,
    /// Where it starts on its page.
    corner: (i32, i32),
}

/// The actual page's screenshot, and the reference's.
pub struct Screens(Screen, Screen);

impl Screen {
    fn of(view: &View) -> Option<Self> {
        let image = image::load_from_memory(&BASE64_STANDARD.decode(view.picture.as_ref()?).ok()?).ok()?.into_rgb8();
        Some(Self { image, corner: (view.area().x as i32, view.area().y as i32) })
    }

    fn bounds(&self) -> Rect {
        Rect::new(self.corner.0.into(), self.corner.1.into(), self.image.width().into(), self.image.height().into())
    }

    fn color(&self, x: i32, y: i32) -> Option<[u8; 3]> {
        Some(
            self.image.get_pixel_checked((x - self.corner.0).try_into().ok()?, (y - self.corner.1).try_into().ok()?)?.0,
        )
    }

    /// The bytes of a stretch of one row, which must lie within the bounds.
    fn row(&self, x: i32, y: i32, length: i32) -> &[u8] {
        let start = ((y - self.corner.1) as usize * self.image.width() as usize + (x - self.corner.0) as usize) * 3;
        self.image.as_raw().get(start..start + length as usize * 3).unwrap_or_default()
    }

    /// Whether a colour is far from all that this has at a point and around it.
    fn lacks(&self, color: [u8; 3], x: i32, y: i32) -> bool {
        let mut low = [u8::MAX; 3];
        let mut high = [0; 3];
        for near in (-1..=1).flat_map(|down| (-1..=1).filter_map(move |across| self.color(x + across, y + down))) {
            low = std::array::from_fn(|at| low[at].min(near[at]));
            high = std::array::from_fn(|at| high[at].max(near[at]));
        }
        (0..3).any(|at| color[at] < low[at].saturating_sub(PLAIN) || color[at] > high[at].saturating_add(PLAIN))
    }
}

impl Screens {
    /// None if they are the same, or one is lacking.
    pub fn of(actual: &View, reference: &View) -> Option<Self> {
        (actual.picture != reference.picture).then(|| Some(Self(Screen::of(actual)?, Screen::of(reference)?)))?
    }

    /// Where both show the same place of the page and look different, outside the ignored parts.
    pub fn blots(&self, ignored: &[Rect]) -> Vec<Blot> {
        let both = self.0.bounds().intersection(self.1.bounds());
        let (left, width) = (both.x as i32, both.width as i32);
        let mut cells: BTreeMap<(i32, i32), Blot> = BTreeMap::new();
        let mut known = HashMap::new();
        let mut is_ignored = vec![false; width.max(0) as usize];
        for y in (both.y as i32..both.bottom() as i32).filter(|_| !both.is_empty()) {
            let rows = (self.0.row(left, y, width), self.1.row(left, y, width));
            if rows.0 == rows.1 {
                continue;
            }
            is_ignored.fill(false);
            for part in ignored.iter().filter(|part| (part.y.floor()..part.bottom()).contains(&y.into())) {
                let [from, to] =
                    [part.x.floor(), part.right().ceil()].map(|x| (x - both.x).clamp(0.0, both.width) as usize);
                is_ignored.get_mut(from..to).into_iter().for_each(|stretch| stretch.fill(true));
            }
            let pixels = rows.0.as_chunks::<3>().0.iter().zip(rows.1.as_chunks::<3>().0).zip(&is_ignored).zip(left..);
            for (((own, other), _), x) in pixels.filter(|(((own, other), is_ignored), _)| !**is_ignored && own != other)
            {
                if looks_different(*own, *other, &mut known) {
                    let rect = Rect::new(x.into(), y.into(), 1.0, 1.0);
                    cells
                        .entry((y / CELL, x / CELL))
                        .or_insert(Blot { rect, pixels: 0.0 })
                        .add(&Blot { rect, pixels: 1.0 });
                }
            }
        }
        let mut blots = joined(cells);
        blots.retain(|blot| blot.pixels >= FEWEST_PIXELS);
        blots.sort_by(|first, second| second.pixels.total_cmp(&first.pixels));
        blots.truncate(MOST_BLOTS);
        blots
    }

    /// How many pixels of an area differ by more than smoothing explains. In the reference it lies `shift` further on.
    pub fn plainly_different(&self, area: Rect, shift: Point) -> f64 {
        let area = area.intersection(self.0.bounds());
        let (across, down) = (shift.x.round() as i32, shift.y.round() as i32);
        let points = (area.y as i32..area.bottom() as i32)
            .flat_map(|y| (area.x as i32..area.right() as i32).map(move |x| (x, y)));
        let differs = |&(x, y): &(i32, i32)| {
            self.0.color(x, y).zip(self.1.color(x + across, y + down)).is_some_and(|(own, other)| {
                own != other && (self.1.lacks(own, x + across, y + down) || self.0.lacks(other, x, y))
            })
        };
        points.filter(differs).count() as f64
    }
}

impl Blot {
    fn add(&mut self, other: &Self) {
        self.rect = self.rect.union(other.rect);
        self.pixels += other.pixels;
    }
}

/// The distance is slow to work out, so only the doubtful cases have it, and each once.
fn looks_different(own: [u8; 3], other: [u8; 3], known: &mut HashMap<[[u8; 3]; 2], bool>) -> bool {
    let color = |[red, green, blue]: [u8; 3]| Color::rgb(red, green, blue);
    match (0..3).map(|at| own[at].abs_diff(other[at])).max().unwrap_or_default() {
        ..=3 => false,
        48.. => true,
        _ => {
            *known.entry([own, other]).or_insert_with(|| color(own).delta_e2000(color(other)) >= SAME_COLOR + ROUNDING)
        }
    }
}

fn joined(mut cells: BTreeMap<(i32, i32), Blot>) -> Vec<Blot> {
    let mut blots = Vec::new();
    while let Some((start, mut blot)) = cells.pop_first() {
        let mut open = vec![start];
        while let Some((row, column)) = open.pop() {
            for near in (-1..=1).flat_map(|down| (-1..=1).map(move |across| (row + down, column + across))) {
                if let Some(cell) = cells.remove(&near) {
                    blot.add(&cell);
                    open.push(near);
                }
            }
        }
        blots.push(blot);
    }
    blots
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// White screens, of which the first has these squares.
    fn screens(squares: &[(u32, u32, u32, [u8; 3])]) -> Screens {
        let white = RgbImage::from_pixel(200, 100, Rgb([255; 3]));
        let mut marked = white.clone();
        for &(left, top, side, color) in squares {
            (0..side * side).for_each(|at| marked.put_pixel(left + at % side, top + at / side, Rgb(color)));
        }
        Screens(Screen { image: marked, corner: (0, 0) }, Screen { image: white, corner: (0, 0) })
    }

    #[test]
    fn blots_are_what_can_be_seen_and_is_not_ignored() {
        let squares = [(10, 10, 30, [0; 3]), (100, 10, 10, [230; 3]), (100, 60, 30, [252; 3]), (180, 90, 2, [0; 3])];
        let rects =
            |ignored: &[Rect]| screens(&squares).blots(ignored).iter().map(|blot| blot.rect).collect::<Vec<_>>();
        let (black, grey) = (Rect::new(10.0, 10.0, 30.0, 30.0), Rect::new(100.0, 10.0, 10.0, 10.0));
        assert_eq!(rects(&[]), [black, grey]);
        assert_eq!(rects(&[Rect::new(-50.0, 0.0, 90.0, 900.0)]), [grey]);
        assert_eq!([black, grey].map(|area| screens(&squares).plainly_different(area, Point::default())), [900.0, 0.0]);
    }
}
