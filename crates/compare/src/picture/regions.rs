//! Looks for each thing that the page shows in the design, then for what the design shows besides.

use std::collections::{BTreeSet, HashMap};

use sitegauge_core::{NodeRef, Point, Rect};
use sitegauge_scoring::Color;
use sitegauge_scoring::verdict::{Gap, SAME_COLOR};

use super::raster::{Raster, Shift, are_near, as_point, grid, is_rather};
use crate::diff::Difference;
use crate::side::{Ink, Side, background};
use crate::values::px;

/// From this likeness a patch is where it was expected.
const IN_PLACE: f32 = 0.85;
/// From this likeness a patch that was found elsewhere has moved there.
const CERTAIN: f32 = 0.9;
/// From this likeness a patch is the same thing.
const ALIKE: f32 = 0.72;
/// Scaling and rounding move edges by less than this.
const SLACK: i32 = 2;
/// Text is followed in pieces this wide, since two renderers space it a little differently.
const PIECE: f64 = 90.0;
/// The most things that are searched for away from their place.
const MOST_SEARCHES: usize = 120;
const CELL: f64 = 8.0;

struct Regions<'p, 'a> {
    side: &'p Side<'a>,
    /// Turns page coordinates into the pictures'.
    origin: Point,
    page: &'p Raster,
    design: &'p Raster,
    /// Where each leaf was found.
    shifts: HashMap<u32, Shift>,
    /// Each shift that has occurred, the latest last.
    seen: Vec<Shift>,
    /// Parts of the design that something on the page answers for.
    covered: Vec<Rect>,
    searches: usize,
    found: Vec<Difference>,
}

/// The differences, and the share of the page's text and pictures that the design has.
pub fn differences(side: &Side<'_>, area: Rect, page: &Raster, design: &Raster) -> (Vec<Difference>, f64) {
    let origin = Point { x: -area.x, y: -area.y };
    let covered = side.masked.iter().map(|node| node.rect().moved(origin)).collect();
    let mut regions = Regions {
        side,
        origin,
        page,
        design,
        shifts: HashMap::new(),
        seen: vec![(0, 0)],
        covered,
        searches: 0,
        found: Vec::new(),
    };
    let leaves = side.nodes().filter(|node| side.ink(*node).is_some_and(|ink| ink != Ink::Box));
    let tried = leaves.filter_map(|node| regions.locate(node)).count();
    let agreement = if tried == 0 { 1.0 } else { regions.shifts.len() as f64 / tried as f64 };
    let mut shift = (0, 0);
    for node in side.nodes() {
        shift = regions.shifts.get(&node.index()).copied().unwrap_or(shift);
        if !node.is_text() && (side.ink(node).is_some() || node.tag() == "body") {
            let inner = node.descendants().find_map(|inner| regions.shifts.get(&inner.index()));
            regions.surface(node, inner.copied().unwrap_or(shift));
        }
    }
    regions.missing();
    (regions.found, agreement)
}

impl<'a> Regions<'_, 'a> {
    fn on_picture(&self, rect: Rect) -> Rect {
        rect.moved(self.origin).intersection(self.page.bounds())
    }

    /// Finds a leaf in the design. `None` if there is nothing to look for.
    fn locate(&mut self, node: NodeRef<'a>) -> Option<()> {
        let whole = self.on_picture(node.visible_rect());
        let pieces = |line: &Rect| {
            let (line, count) = (self.on_picture(*line).intersection(whole), (line.width / PIECE).round().max(1.0));
            (0..count as u32).map(move |at| Rect {
                x: line.x + line.width / count * f64::from(at),
                width: line.width / count,
                ..line
            })
        };
        let mut pieces: Vec<_> = if node.is_text() {
            node.lines().iter().flat_map(pieces).take(30).collect()
        } else {
            vec![whole.grown(2.0)]
        };
        pieces.retain(|piece| self.page.contrast(*piece, 200.0) > 12);
        let last = self.seen.last().copied().unwrap_or_default();
        let first =
            pieces.first().filter(|first| self.design.bounds().contains(first.moved(as_point(last)).grown(-2.0)))?;
        let patch = self.page.patch(*first);
        let mut best = patch.best(self.design, self.seen.iter().rev().take(6).copied().chain([(0, last.1), (0, 0)]));
        let follows = |start: Shift| {
            let mut along = start;
            pieces.iter().skip(1).all(|piece| {
                let (found, likeness) = self.page.patch(*piece).best(self.design, [along, start]);
                along = found;
                likeness >= ALIKE || !self.design.bounds().contains(piece.moved(as_point(start)))
            })
        };
        if best.1 < IN_PLACE && self.searches < MOST_SEARCHES {
            // Among so many places some will resemble it by chance, so it has to be there beyond doubt.
            let far = patch.search(self.design, last);
            best = if far.1 >= CERTAIN && far.1 > best.1 + 0.1 && follows(far.0) { far } else { best };
            self.searches += 1;
        }
        let shift = if best.1 >= ALIKE { best.0 } else { last };
        let is_same = best.1 >= ALIKE && follows(shift);
        let there = whole.moved(as_point(shift));
        self.covered.push(there.grown(CELL));
        if best.1 >= ALIKE {
            self.moved(node, shift);
        }
        if is_same && node.is_text() {
            self.lettering(node, *first, shift);
        } else if !is_same {
            let difference = match self.design.contrast(there, 400.0) < 8 {
                true => Difference::new(node, "element", Gap::MinorContent, node.describe(), "absent".into())
                    .advising("remove it: the design has nothing there"),
                false => {
                    let (property, expected) =
                        (if node.is_text() { "text" } else { "picture" }, "what the design shows there");
                    Difference::new(node, property, Gap::MinorContent, node.target().label, expected.into())
                        .advising(format!("match the design's {property}, its look and its size"))
                }
            };
            self.found.push(difference);
        }
        Some(())
    }

    /// Notes a shift. Only a new one is a difference: what follows it is pushed along.
    fn moved(&mut self, node: NodeRef<'a>, shift: Shift) {
        let nearest = |part: fn(&Shift) -> i32| {
            self.seen.iter().map(|known| part(&shift) - part(known)).min_by_key(|step| step.abs())
        };
        for (step, ways) in [(nearest(|shift| shift.0), ["left", "right"]), (nearest(|shift| shift.1), ["up", "down"])]
        {
            let Some(step) = step.filter(|step| step.abs() >= SLACK) else { continue };
            let (size, way) = (f64::from(step.abs()), usize::from(step > 0));
            let difference = Difference::new(
                node,
                "position",
                Gap::Offset(size),
                format!("{} too far {}", px(size), ways[1 - way]),
                "as in the design".into(),
            );
            self.found.push(difference.advising(format!("move it {} {}", px(size), ways[way])));
        }
        self.shifts.insert(node.index(), shift);
        self.seen.retain(|known| *known != shift);
        self.seen.push(shift);
    }

    fn add_color(&mut self, node: NodeRef<'a>, property: &'static str, gap: Gap, actual: Color, expected: Color) {
        let mut difference = Difference::new(node, property, gap, actual.hex(), expected.hex());
        difference.is_style = property != "picture";
        self.found.push(difference);
    }

    /// Thin strokes never reach their full colour, so the design's is worked out from how much each picture's
    /// strokes tint their background.
    fn lettering(&mut self, node: NodeRef<'a>, piece: Rect, shift: Shift) -> Option<()> {
        let there = piece.moved(as_point(shift));
        let ground = |raster: &Raster, area: Rect| {
            commonest(grid(area, 500.0).into_iter().filter_map(|(x, y)| raster.color(x, y)), 0.3)
        };
        let (ground, expected_ground) = (ground(self.page, piece)?, ground(self.design, there)?);
        let color = node.color("color")?.faded(node.opacity()).over(ground);
        let from = |color: Color, ground: Color| {
            [color.red - ground.red, color.green - ground.green, color.blue - ground.blue]
        };
        let length = |vector: [f64; 3]| vector.iter().map(|part| part * part).sum::<f64>().sqrt();
        let coverage = length(from(self.page.mean(piece), ground)) / length(from(color, ground)).max(0.05);
        let tint = from(self.design.mean(there), expected_ground);
        let estimate = |weight: f64| {
            let channel = |ground: f64, tint: f64| (ground + tint / coverage / weight).clamp(0.0, 1.0);
            Color {
                red: channel(expected_ground.red, tint[0]),
                green: channel(expected_ground.green, tint[1]),
                blue: channel(expected_ground.blue, tint[2]),
                alpha: 1.0,
            }
        };
        // Renderers differ in how heavy they draw text, so only what no such difference explains counts.
        let least = [0.7, 0.8, 0.9, 1.0, 1.15, 1.3, 1.5]
            .map(|weight| estimate(weight).delta_e2000(color))
            .into_iter()
            .fold(f64::MAX, f64::min);
        (coverage > 0.06 && least > 8.0).then(|| self.add_color(node, "color", Gap::Color(least), color, estimate(1.0)))
    }

    fn surface(&mut self, node: NodeRef<'a>, shift: Shift) -> Option<()> {
        let is_page = node.tag() == "body";
        let rect = if is_page { self.page.bounds() } else { self.on_picture(node.visible_rect()) };
        let (rect, color) = (rect.intersection(self.design.bounds()), background(node));
        if rect.is_empty() {
            return None;
        }
        if self.side.ink(node) == Some(Ink::Picture) || node.style("background-image") != "none" {
            let (actual, expected) = (self.page.mean(rect), self.design.mean(rect.moved(as_point(shift))));
            let property = if self.side.leaf(node).is_some() { "picture" } else { "background-image" };
            let distance = actual.delta_e2000(expected);
            return (distance > 8.0 && rect.area() > 900.0)
                .then(|| self.add_color(node, property, Gap::Color(distance), actual, expected));
        }
        if !is_page && node.color("background-color")?.is_transparent() {
            return None;
        }
        let others: Vec<_> = node
            .descendants()
            .filter(|inner| self.side.ink(*inner).is_some_and(|ink| ink != Ink::Text))
            .chain(self.side.masked.iter().copied())
            .map(|inner| self.on_picture(inner.rect()))
            .take(300)
            .collect();
        let is_bare = |&(x, y): &(i32, i32)| {
            let spot = Rect::new(x.into(), y.into(), 1.0, 1.0);
            self.page.color(x, y).is_some_and(|shown| are_near(shown, color.bytes(), 2))
                && !others.iter().any(|other| other.overlaps(spot))
        };
        let bare: Vec<_> = grid(rect.grown(-1.0), 400.0).into_iter().filter(is_bare).collect();
        let expected = commonest(bare.iter().filter_map(|(x, y)| self.design.color(x + shift.0, y + shift.1)), 0.6)
            .filter(|_| bare.len() >= 12)?;
        let distance = color.delta_e2000(expected);
        if distance >= SAME_COLOR {
            let gap = if is_page && color.contrast(expected) > 7.0 { Gap::Inverted } else { Gap::Color(distance) };
            self.add_color(node, "background-color", gap, color, expected);
        }
        // A box grows when something in it has moved, which is reported already.
        let moved_alike = node
            .descendants()
            .filter_map(|inner| self.shifts.get(&inner.index()))
            .all(|inner| (inner.1 - shift.1).abs() < SLACK);
        (!is_page && moved_alike && self.seen.iter().all(|seen| seen.1.abs() < SLACK || rect.height < 100.0))
            .then(|| self.edges(node, rect, shift, (color, expected)))
    }

    /// Measures a plain box in both pictures, by walking in towards each edge until its colour begins.
    fn edges(&mut self, node: NodeRef<'a>, rect: Rect, shift: Shift, colors: (Color, Color)) {
        // Noise and shadows hide the edge of a box that has nearly its backdrop's colour.
        if node.parent().is_some_and(|parent| are_near(background(parent).bytes(), colors.0.bytes(), 16)) {
            return;
        }
        let span = |raster: &Raster, rect: Rect, color: Color, (across, down): Shift| {
            let (centre, half) = (rect.center(), (if across == 1 { rect.width } else { rect.height } / 2.0) as i32);
            let edge = |way: i32| {
                let at =
                    |far: i32| raster.color(centre.x as i32 + across * way * far, centre.y as i32 + down * way * far);
                let start = half + 16;
                let outside = at(start).filter(|shown| !are_near(*shown, color.bytes(), 6))?;
                (half / 2..start)
                    .rev()
                    .find(|far| at(*far).is_some_and(|shown| is_rather(shown, color.bytes(), outside)))
            };
            Some(edge(1)? + edge(-1)? + 1)
        };
        for (axis, length, word) in [((1, 0), rect.width, "wide"), ((0, 1), rect.height, "high")] {
            let spans = span(self.page, rect, colors.0, axis).zip(span(
                self.design,
                rect.moved(as_point(shift)),
                colors.1,
                axis,
            ));
            if let Some((own, other)) =
                spans.filter(|(own, other)| (f64::from(*own) - length).abs() <= 3.0 && (own - other).abs() > SLACK + 1)
            {
                let [actual, expected] =
                    [length, length + f64::from(other - own)].map(|length| format!("{} {word}", px(length.round())));
                let advice = format!("make it {expected}");
                self.found.push(
                    Difference::new(node, "size", Gap::Offset((own - other).abs().into()), actual, expected)
                        .advising(advice),
                );
            }
        }
    }

    /// Parts of the design that show something where the page is bare.
    fn missing(&mut self) {
        let bounds = self.design.bounds();
        let cell = |(column, row): Shift| Rect::new(f64::from(column) * CELL, f64::from(row) * CELL, CELL, CELL);
        let is_unanswered = |at: &Shift| {
            let is_bare = |shift: &Shift| {
                self.page.contrast(cell(*at).moved(as_point((-shift.0, -shift.1))).grown(CELL / 2.0), 64.0) < 10
            };
            self.design.contrast(cell(*at), 8.0) > 36
                && !self.covered.iter().any(|rect| rect.overlaps(cell(*at)))
                && self.seen.iter().rev().take(8).chain(&[(0, 0)]).all(is_bare)
        };
        let cells = (0..(bounds.height / CELL) as i32)
            .flat_map(|row| (0..(bounds.width / CELL) as i32).map(move |column| (column, row)));
        let mut open: BTreeSet<Shift> = cells.filter(is_unanswered).collect();
        while let Some(start) = open.pop_first() {
            let (mut region, mut members, mut next) = (cell(start), vec![start], 0);
            while let Some(&(column, row)) = members.get(next) {
                let around = (-3..=3).flat_map(|down| (-4..=4).map(move |across| (column + across, row + down)));
                members.extend(around.filter(|near| open.remove(near)));
                region = region.union(cell((column, row)));
                next += 1;
            }
            // A lone line of cells is the edge of a box of another size.
            if members.len() < 3 || (region.width.min(region.height) <= CELL && members.len() > 20) {
                continue;
            }
            let region = region.moved(Point { x: -self.origin.x, y: -self.origin.y });
            let holder =
                self.side.nodes().rfind(|node| node.is_element() && node.is_shown() && node.rect().contains(region));
            let gap = if region.height >= 32.0 && region.width >= 80.0 { Gap::MajorContent } else { Gap::MinorContent };
            let place = format!(
                "what the design shows at {:.0}, {:.0} ({:.0}×{:.0})",
                region.x, region.y, region.width, region.height
            );
            let mut difference =
                Difference::new(holder.unwrap_or(self.side.root), "element", gap, "missing".into(), place.clone());
            difference.boxes = vec![(String::new(), region)];
            difference.expected_boxes = difference.boxes.clone();
            self.found.push(difference.advising(format!("add {place}")));
        }
    }
}

/// The colour that at least this share of the samples have, give or take the noise of compression.
fn commonest(samples: impl Iterator<Item = [u8; 3]>, share: f64) -> Option<Color> {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_unstable();
    let mode = *samples.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?.first()?;
    let near = samples.iter().filter(|sample| are_near(**sample, mode, 5)).count();
    (near as f64 >= share * samples.len() as f64).then(|| Color::rgb(mode[0], mode[1], mode[2]))
}
