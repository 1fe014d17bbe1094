//! Reads the painted colours of text whose backdrop is not plain, a screenful at a time.
//!
//! Thin glyphs never reach their full colour, so one screenshot shows them fattened and another shows the page
//! without them. Where the two differ, the first has the text's true colour after every filter and overlay, and the
//! second has what lies behind it.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use image::RgbImage;
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::engine::{Area, Script};
use sitegauge_core::evidence::{Reading, TextPaint};
use sitegauge_core::paint::{self, Text};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Part, Point, Rect, Snapshot};
use sitegauge_scoring::Color;
use tokio::time::Instant;

use async_trait::async_trait;
use sitegauge_core::Probe;
use sitegauge_driver::Heartbeat;
use sitegauge_driver::scripts::DOM;

use crate::picture;

static PAINT: Script = Script { name: "paint", source: include_str!("scripts/paint.js"), uses: &[&DOM] };
static LINEAR: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=255).map(|grey| Color::rgb(grey, grey, grey).luminance()).collect());
const CEILING: Duration = Duration::from_secs(40);

/// A text that is on screen now.
#[derive(Deserialize)]
struct OnScreen {
    /// Its place among the frame's texts.
    index: usize,
    lines: Vec<Rect>,
    haloed: bool,
}

/// The same part of the screen three ways.
struct Shots {
    origin: Point,
    /// With fat glyphs and no halo.
    ink: RgbImage,
    /// With neither glyphs nor halo.
    bare: RgbImage,
    /// With the halo alone, if any text has one.
    halo: Option<RgbImage>,
}

/// Leaves the page as it was found.
pub struct PaintProbe<'a> {
    pub heartbeat: &'a Heartbeat,
    /// Leaves out all but these nodes, in document order.
    pub only: Option<&'a [u32]>,
}

#[async_trait]
impl Probe for PaintProbe<'_> {
    const ID: &'static str = "contrast";
    type Facts = Vec<TextPaint>;

    async fn gather(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Self::Facts, EngineError> {
        measure(page, snapshot, self).await
    }
}

async fn measure(page: &dyn Page, snapshot: &Snapshot, probe: &PaintProbe<'_>) -> Result<Vec<TextPaint>, EngineError> {
    let PaintProbe { heartbeat, only } = *probe;
    let is_wanted = |text: &Text<'_>| only.is_none_or(|only| only.binary_search(&text.node.index()).is_ok());
    let mut by_frame: BTreeMap<String, Vec<Text<'_>>> = BTreeMap::new();
    for text in paint::texts(snapshot).into_iter().filter(Text::needs_pixels).filter(is_wanted) {
        by_frame.entry(text.node.handle().frame).or_default().push(text);
    }
    let deadline = Instant::now() + CEILING;
    let mut painted = Vec::new();
    for texts in by_frame.values() {
        let mut readings = vec![None; texts.len()];
        let anchor = [texts[0].node.element().handle()];
        let outcome = measure_frame(page, snapshot, texts, &anchor, &mut readings, deadline, heartbeat).await;
        let _ = page.call(&PAINT.call("end", Value::Null).on(&anchor)).await;
        let reason = outcome.err().map_or("the time ceiling was reached".into(), |error| error.to_string());
        let part = |readings: Option<_>| readings.map_or_else(|| Part::missing(&reason), Part::of);
        painted.extend(
            texts
                .iter()
                .zip(readings)
                .map(|(text, found)| TextPaint { node: text.node.index(), readings: part(found) }),
        );
    }
    Ok(painted)
}

async fn measure_frame(
    page: &dyn Page,
    snapshot: &Snapshot,
    texts: &[Text<'_>],
    anchor: &[Handle; 1],
    readings: &mut [Option<Vec<Reading>>],
    deadline: Instant,
    heartbeat: &Heartbeat,
) -> Result<(), EngineError> {
    // A pseudo-element cannot be handed to a script, so its lines are given from the corner of its element.
    let handles: Vec<_> =
        texts.iter().map(|text| if text.node.is_text() { text.node } else { text.node.element() }.handle()).collect();
    let offsets = texts.iter().map(|text| {
        let corner = text.node.element().rect();
        text.lines().into_iter().map(|line| line.moved(Point { x: -corner.x, y: -corner.y })).collect::<Vec<_>>()
    });
    page.call(&PAINT.call("begin", json!(offsets.collect::<Vec<_>>())).on(&handles)).await?;
    while Instant::now() < deadline {
        let Some(batch): Option<Vec<OnScreen>> = PAINT.call("next", Value::Null).on(anchor).run(page).await? else {
            break;
        };
        let frame = page.frame_origin(&anchor[0]).await?;
        let screen = Rect::new(0.0, 0.0, snapshot.viewport().width, snapshot.viewport().height);
        let on_screen = |text: &OnScreen| {
            text.lines
                .iter()
                .map(|line| line.moved(frame).intersection(screen))
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
        };
        let area = batch.iter().flat_map(on_screen).reduce(Rect::union);
        let shots = match area {
            Some(area) => Some(
                shoot(page, anchor, area.grown(2.0).intersection(screen), screen, batch.iter().any(|text| text.haloed))
                    .await?,
            ),
            None => None,
        };
        for shown in &batch {
            let Some((text, slot)) = texts.get(shown.index).zip(readings.get_mut(shown.index)) else { continue };
            let letter = text.node.number("font-size").unwrap_or(16.0).max(8.0) * 0.6;
            let color = text.node.color("-webkit-text-fill-color").filter(|color| color.is_opaque()).map(Color::bytes);
            *slot = Some(shots.iter().flat_map(|shots| shots.read(&on_screen(shown), letter, color)).collect());
        }
        heartbeat.beat();
    }
    Ok(())
}

async fn shoot(
    page: &dyn Page,
    anchor: &[Handle; 1],
    area: Rect,
    screen: Rect,
    haloed: bool,
) -> Result<Shots, EngineError> {
    let area =
        Rect::between(area.x.floor(), area.y.floor(), area.right().ceil(), area.bottom().ceil()).intersection(screen);
    let shot = async |look: &str| {
        page.call(&PAINT.call("show", json!(look)).on(anchor)).await?;
        picture::take(page, Area::OnScreen(area)).await
    };
    let (ink, bare) = (shot("ink").await?, shot("bare").await?);
    let halo = if haloed { Some(shot("halo").await?) } else { None };
    Ok(Shots { origin: Point { x: area.x, y: area.y }, ink, bare, halo })
}

fn distance(a: [u8; 3], b: [u8; 3]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

fn ratio(reading: &Reading) -> f64 {
    let luminance = |[red, green, blue]: [u8; 3]| {
        0.2126 * LINEAR[usize::from(red)]
            + 0.7152 * LINEAR[usize::from(green)]
            + 0.0722 * LINEAR[usize::from(blue)]
            + 0.05
    };
    let quotient = luminance(reading.text) / luminance(reading.backdrop);
    quotient.max(1.0 / quotient)
}

impl Shots {
    /// One reading for each stretch of `letter` pixels that holds part of a glyph.
    fn read(&self, lines: &[Rect], letter: f64, color: Option<[u8; 3]>) -> Vec<Reading> {
        let cells = lines.iter().flat_map(|line| {
            let line = line.moved(Point { x: -self.origin.x, y: -self.origin.y });
            let count = (line.width / letter).round().max(1.0);
            (0..count as u32).map(move |at| {
                Rect::new(line.x + line.width * f64::from(at) / count, line.y, line.width / count, line.height)
            })
        });
        let mut cells: Vec<Vec<Reading>> = cells.map(|cell| self.glyph_pixels(cell)).collect();
        // Where the text's own colour comes through unchanged, other pixels are a backdrop that moved between shots.
        let is_own = |pixel: &Reading| color.is_some_and(|color| distance(color, pixel.text) <= 1);
        if cells.iter().flatten().filter(|pixel| is_own(pixel)).count() * 8 > cells.iter().map(Vec::len).sum() {
            cells.iter_mut().for_each(|cell| cell.retain(is_own));
        }
        let median = |mut cell: Vec<Reading>| {
            let middle = cell.len() / 2;
            (cell.len() >= 4).then(|| *cell.select_nth_unstable_by(middle, |a, b| ratio(a).total_cmp(&ratio(b))).1)
        };
        cells.into_iter().filter_map(median).collect()
    }

    /// The pixels well inside a fat glyph, clear of its soft edge.
    fn glyph_pixels(&self, cell: Rect) -> Vec<Reading> {
        let at = |picture: &RgbImage, x: u32, y: u32| picture.get_pixel_checked(x, y).map(|pixel| pixel.0);
        let inked = |x: u32, y: u32| {
            at(&self.ink, x, y).zip(at(&self.bare, x, y)).is_some_and(|(ink, bare)| distance(ink, bare) > 1)
        };
        let mut pixels = Vec::new();
        for y in (cell.y.round() as u32).max(1)..cell.bottom().round() as u32 {
            for x in (cell.x.round() as u32).max(1)..cell.right().round() as u32 {
                if inked(x, y) && inked(x - 1, y) && inked(x + 1, y) && inked(x, y - 1) && inked(x, y + 1) {
                    let colors = at(&self.ink, x, y).zip(at(self.halo.as_ref().unwrap_or(&self.bare), x, y));
                    pixels.extend(colors.map(|(text, backdrop)| Reading { text, backdrop }));
                }
            }
        }
        pixels
    }
}
