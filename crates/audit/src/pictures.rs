//! Saves a picture of each problem.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{DynamicImage, GenericImageView, Rgb, RgbImage};
use sitegauge_core::evidence::{Control, Outcome, State, View};
use sitegauge_core::report::{Record, stable_hash};
use sitegauge_core::{Evidence, Point, Rect, Status};

use crate::sighting::{self, InStates};

/// The most problems with a picture: on one page, and of one check's failures and warnings there.
const PER_PAGE: usize = 24;
const PER_CHECK: [usize; 2] = [4, 2];
/// The width and height of a state's picture on the map.
const THUMBNAIL: (u32, u32) = (320, 200);
/// A picture's width and height, between which the element and this margin decide.
const SMALLEST: (f64, f64) = (360.0, 160.0);
const LARGEST: (f64, f64) = (800.0, 400.0);
const MARGIN: f64 = 32.0;
/// From the inside out. White on both sides keeps the box visible on any page.
const BOX: [[u8; 3]; 5] = [[255, 255, 255], [230, 0, 90], [230, 0, 90], [230, 0, 90], [255, 255, 255]];

enum Picture {
    /// A box in a screenshot.
    Crop(PathBuf, Rect),
    /// The first screen of a screenshot, for a failure of the whole page.
    Screen(PathBuf, Rect, (u32, u32)),
    /// The screen of another state, for the map.
    Thumbnail(Vec<u8>),
    /// A box in a screen of another state.
    Sighted(Vec<u8>, Rect),
    /// A screen that a probe took, with its boxes.
    Probed(sitegauge_core::evidence::Picture),
    /// A box in the screen before a click, and after it.
    Click([Vec<u8>; 2], Rect),
}

/// Whose picture it is.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The record at this index.
    Record(usize),
    /// The state at this index on the page's map.
    State(usize),
}

/// The pictures of the records and the map, from the evidence's screenshots. All paths are relative to `out`.
///
/// A picture that cannot be made is left out: the finding stands without it.
pub(super) async fn draw(
    records: &[Record],
    evidence: &Evidence,
    in_states: &InStates<'_>,
    seen: &[Arc<State>],
    out: Option<&Path>,
    run_id: &str,
) -> Vec<(Owner, Vec<String>)> {
    let Some(out) = out.map(Path::to_owned) else { return Vec::new() };
    let mut wanted = choose(records, evidence, in_states);
    wanted.extend(thumbnails(evidence, seen));
    if wanted.is_empty() {
        return Vec::new();
    }
    let folder = format!("pictures/{run_id}");
    tokio::task::spawn_blocking(move || save(wanted, &out, &folder)).await.unwrap_or_default()
}

/// The page as loaded and its revealed states, in the order of the map.
fn thumbnails(evidence: &Evidence, seen: &[Arc<State>]) -> impl Iterator<Item = (Owner, String, Picture)> {
    let first = evidence.first_view().ok();
    let page = first.and_then(|view| {
        Some(Picture::Screen(view.screenshot.get().ok()?.clone(), view.snapshot.viewport(), THUMBNAIL))
    });
    let states = crate::map::revealed(seen).map(|state| state.sighting.screen.clone().map(Picture::Thumbnail));
    let subject = stable_hash(&[&format!(
        "{:?}",
        (evidence.url.as_str(), evidence.journey.as_ref().map(|it| (&it.name, &it.look)))
    )]);
    let named = move |(nth, picture): (usize, Option<Picture>)| {
        Some((Owner::State(nth), format!("{subject:016x}-map-{nth}"), picture?))
    };
    std::iter::once(page).chain(states).enumerate().filter_map(named)
}

/// For the most widespread problems, the first finding that can be shown, by a click if possible, with a file name.
fn choose(records: &[Record], evidence: &Evidence, in_states: &InStates<'_>) -> Vec<(Owner, String, Picture)> {
    let mut problems: HashMap<_, Vec<(usize, &Record)>> = HashMap::new();
    for (index, record) in records.iter().enumerate().filter(|entry| entry.1.status.is_flagged()) {
        let cause = record.cause.as_ref().unwrap_or(&record.actual);
        problems.entry((record.status, &record.check, cause)).or_default().push((index, record));
    }
    let mut problems: Vec<_> = problems.into_iter().collect();
    problems.sort_by_key(|(key, found)| (key.0, std::cmp::Reverse(found.len()), found.first().map(|first| first.0)));
    let mut taken = HashMap::new();
    let chosen = problems.into_iter().filter_map(|((status, check, _), found)| {
        let taken = taken.entry((status, check)).or_insert(0);
        if *taken == PER_CHECK[usize::from(status != Status::Fail)] {
            return None;
        }
        let pictured = found
            .into_iter()
            .filter_map(|(index, record)| Some((index, record, picture(record, evidence, in_states)?)));
        let (index, record, picture) =
            pictured.take(20).min_by_key(|entry| matches!(entry.2, Picture::Crop(..) | Picture::Sighted(..)))?;
        *taken += 1;
        Some((Owner::Record(index), name(record, &picture), picture))
    });
    chosen.take(PER_PAGE).collect()
}

fn picture(record: &Record, evidence: &Evidence, in_states: &InStates<'_>) -> Option<Picture> {
    if let Some(picture) = &record.picture {
        return Some(Picture::Probed(picture.clone()));
    }
    let Some(target) = &record.target else { return first_screen(record, evidence) };
    let controls = evidence.controls.get().map_or(&[][..], |controls| &controls.controls);
    let control = controls.iter().find(|control| control.target.selector == target.selector);
    if let Some(Control { outcome: Outcome::Operated(click), .. }) =
        control.filter(|_| record.check.starts_with("control."))
        && let Some((before, after)) = &click.pictures
    {
        return Some(Picture::Click([before.clone(), after.clone()], on_screen(target.rect?, click.clicked_at)));
    }
    if let Some((sighting, node, _)) = in_states.0.get(&record.fingerprint) {
        return sighting::picture(sighting, *node).map(|(png, rect)| Picture::Sighted(png.clone(), rect));
    }
    // What only a click reveals is not in the screenshot.
    if sighting::manner_of(record).is_some() || control.is_some_and(|control| !control.path.is_empty()) {
        return None;
    }
    let views = evidence.views.get().ok()?;
    let view = &views[view_index(record, views)?];
    let rect =
        target.rect.filter(|rect| rect.width > 1.0 && rect.height > 1.0 && rect.overlaps(view.snapshot.content()))?;
    Some(Picture::Crop(view.screenshot.get().ok()?.clone(), rect))
}

fn first_screen(record: &Record, evidence: &Evidence) -> Option<Picture> {
    let views = evidence.views.get().ok().filter(|_| record.status == Status::Fail && record.via.is_empty())?;
    let view = &views[view_index(record, views)?];
    Some(Picture::Screen(
        view.screenshot.get().ok()?.clone(),
        view.snapshot.viewport(),
        (LARGEST.0 as u32, LARGEST.1 as u32),
    ))
}

/// Which view shows a finding: that of its first viewport, or the first of all if it holds at any.
pub(super) fn view_index(record: &Record, views: &[View]) -> Option<usize> {
    views.iter().position(|view| record.viewports.first().is_none_or(|name| name == view.viewport.name()))
}

/// Where a control was when it was clicked. If the page had scrolled, the click was aimed at its middle.
fn on_screen(control: Rect, click: Point) -> Rect {
    let start = |start: f64, length: f64, at: f64| {
        if (start..=start + length).contains(&at) { start } else { at - length / 2.0 }
    };
    Rect { x: start(control.x, control.width, click.x), y: start(control.y, control.height, click.y), ..control }
}

/// The very same fault in the same spot, as in a shared header, has one name on every page and is drawn once.
fn name(record: &Record, picture: &Picture) -> String {
    let mut hasher = DefaultHasher::new();
    match picture {
        Picture::Screen(screenshot, ..) => screenshot.hash(&mut hasher),
        _ => (&record.check, &record.actual, &record.viewports, format!("{:?}", record.target)).hash(&mut hasher),
    }
    matches!(picture, Picture::Click(..) | Picture::Sighted(..) | Picture::Probed(_))
        .then_some(&record.fingerprint)
        .hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn save(mut wanted: Vec<(Owner, String, Picture)>, out: &Path, folder: &str) -> Vec<(Owner, Vec<String>)> {
    let _ = std::fs::create_dir_all(out.join(folder));
    // A decoded screenshot can take 50 MB, so only one is held at a time.
    wanted.sort_by_key(|entry| match &entry.2 {
        Picture::Crop(file, _) | Picture::Screen(file, ..) => Some(file.clone()),
        _ => None,
    });
    let mut decoded: Option<(PathBuf, Option<DynamicImage>)> = None;
    let saved = wanted.into_iter().filter_map(|(index, name, picture)| match picture {
        Picture::Click(screens, rect) => {
            let files = ["before", "after"].map(|moment| format!("{folder}/{name}-{moment}.png"));
            for (file, png) in files.iter().zip(screens) {
                write(boxed(&image::load_from_memory(&png).ok()?, &[rect])?, &out.join(file))?;
            }
            Some((index, files.into()))
        }
        Picture::Sighted(png, rect) => {
            let file = format!("{folder}/{name}-state.png");
            write(boxed(&image::load_from_memory(&png).ok()?, &[rect])?, &out.join(&file))?;
            Some((index, vec![file]))
        }
        Picture::Thumbnail(png) => {
            let file = format!("{folder}/{name}.png");
            write(
                image::load_from_memory(&png).ok()?.thumbnail(THUMBNAIL.0, THUMBNAIL.1).into_rgb8(),
                &out.join(&file),
            )?;
            Some((index, vec![file]))
        }
        Picture::Probed(picture) => {
            let file = format!("{folder}/{name}-seen.png");
            let screen = image::load_from_memory(&picture.png).ok()?;
            let whole = || screen.thumbnail(LARGEST.0 as u32, LARGEST.0 as u32).into_rgb8();
            write(boxed(&screen, &picture.marks).unwrap_or_else(whole), &out.join(&file))?;
            Some((index, vec![file]))
        }
        Picture::Crop(ref screenshot, rect) | Picture::Screen(ref screenshot, rect, _) => {
            let file = format!("{folder}/{name}.png");
            if !out.join(&file).exists() {
                decoded.take_if(|held| held.0 != *screenshot);
                let (_, page) = decoded.get_or_insert_with(|| (screenshot.clone(), decode(&out.join(screenshot))));
                let page = page.as_ref()?;
                let drawn = match picture {
                    Picture::Screen(_, _, size) => shrunk(page, rect, size),
                    _ if is_blank(page, rect) => return None,
                    _ => boxed(page, &[rect])?,
                };
                write(drawn, &out.join(&file))?;
            }
            Some((index, vec![file]))
        }
    });
    saved.collect()
}

fn decode(file: &Path) -> Option<DynamicImage> {
    image::load_from_memory(&std::fs::read(file).ok()?).ok()
}

/// In one step, since two pages may draw the same picture at once.
fn write(picture: RgbImage, file: &Path) -> Option<()> {
    let draft =
        tempfile::Builder::new().suffix(".png").make_in(file.parent()?, |path| std::fs::File::create(path)).ok()?;
    DynamicImage::from(picture).save(draft.path()).ok()?;
    draft.persist(file).ok().map(drop)
}

/// The top of a page, as much as one screen shows, at no more than this size.
fn shrunk(page: &DynamicImage, screen: Rect, size: (u32, u32)) -> RgbImage {
    page.crop_imm(0, 0, page.width(), screen.height as u32).thumbnail(size.0, size.1).into_rgb8()
}

/// Whether an element and its edge are all of one colour, so that a box would mark nothing.
fn is_blank(page: &DynamicImage, element: Rect) -> bool {
    let area = element.grown(2.0).intersection(Rect::new(0.0, 0.0, page.width().into(), page.height().into()));
    let rows = area.y as u32..area.bottom() as u32;
    let points = rows.flat_map(|y| (area.x as u32..area.right() as u32).map(move |x| (x, y)));
    let mut pixels = points.filter(|(x, y)| page.in_bounds(*x, *y)).map(|(x, y)| page.get_pixel(x, y));
    let first = pixels.next();
    pixels.all(|pixel| Some(pixel) == first)
}

/// The part of a page around the first of some elements, with a box drawn around each. None if it is off the picture.
fn boxed(page: &DynamicImage, elements: &[Rect]) -> Option<RgbImage> {
    let whole = Rect::new(0.0, 0.0, page.width().into(), page.height().into());
    let element = Some(elements.first()?.intersection(whole)).filter(|shown| !shown.is_empty())?;
    // Centred on the element, or showing its start when it is too large.
    let span = |start: f64, length: f64, least: f64, most: f64, page: f64| {
        let size = (length + 2.0 * MARGIN).clamp(least, most).min(page);
        ((start - ((size - length) / 2.0).max(MARGIN)).clamp(0.0, page - size).floor(), size)
    };
    let (x, width) = span(element.x, element.width, SMALLEST.0, LARGEST.0, whole.width);
    let (y, height) = span(element.y, element.height, SMALLEST.1, LARGEST.1, whole.height);
    let mut picture = page.crop_imm(x as u32, y as u32, width as u32, height as u32).into_rgb8();
    let thickness = BOX.len() as f64;
    let inner = |element: &Rect| {
        let moved = Rect { x: element.x - x, y: element.y - y, ..*element }.grown(2.0);
        moved.intersection(Rect::new(0.0, 0.0, width - 1.0, height - 1.0).grown(-thickness))
    };
    for (inner, (ring, colour)) in
        elements.iter().map(inner).flat_map(|inner| BOX.into_iter().enumerate().map(move |ring| (inner, ring)))
    {
        let ring = inner.grown(ring as f64);
        let [left, top, right, bottom] = [ring.x, ring.y, ring.right(), ring.bottom()].map(|edge| edge as u32);
        let across = (left..=right).flat_map(|x| [(x, top), (x, bottom)]);
        for (x, y) in across.chain((top..=bottom).flat_map(|y| [(left, y), (right, y)])) {
            picture.get_pixel_mut_checked(x, y).into_iter().for_each(|pixel| *pixel = Rgb(colour));
        }
    }
    Some(picture)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_element_is_boxed_and_left_unpainted() {
        let mut page = RgbImage::new(1000, 700);
        page.put_pixel(550, 510, Rgb([0, 255, 0]));
        let picture = boxed(&page.into(), &[Rect::new(500.0, 500.0, 100.0, 20.0)]).unwrap();
        assert_eq!(picture.dimensions(), (360, 160));
        assert_eq!((picture[(180, 80)].0, picture[(180, 66)].0), ([0, 255, 0], BOX[2]));
    }

    #[test]
    fn huge_tiny_and_distant_elements_stay_within_bounds() {
        let page = DynamicImage::new_rgb8(375, 900);
        assert_eq!(boxed(&page, &[Rect::new(-50.0, 10.0, 9000.0, 9000.0)]).unwrap().dimensions(), (375, 400));
        assert!(boxed(&page, &[Rect::new(0.0, 5000.0, 10.0, 10.0)]).is_none());
        assert!(boxed(&DynamicImage::new_rgb8(2, 2), &[Rect::new(0.0, 0.0, 2.0, 2.0)]).is_some());
    }
}
