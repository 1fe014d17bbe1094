mod targets;

use std::collections::{HashMap, HashSet};

use sitegauge_core::text::count;
use sitegauge_core::{Level, Point, Rect};

use self::targets::{Target, targets};
use crate::prelude::*;

check! {
    /// On a phone, whatever takes a tap is large enough for a finger.
    ///
    /// Under 44×44 px warns with `--level aaa` (WCAG 2.5.5), and is otherwise counted in one `info`.
    /// Under 24×24 px fails when a circle of 24 px around the target touches another target or
    /// its circle (WCAG 2.5.8), unless the browser chose the size or a larger link leads to the same place. Targets
    /// within a sentence are exempt from both. The area measured is all that takes the tap: a field's label, and
    /// pseudo-elements and children that reach past the element.
    ///
    /// Bad:
    ///
    /// ```html
    /// <style>button { width: 14px; height: 14px; padding: 0 }</style><button>−</button><button>+</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <style>button { width: 44px; height: 44px }</style><button>−</button><button>+</button>
    /// ```
    "layout.touch-target",
    needs: &[Need::Viewports],
    styles: &["pointer-events", "font-size"],
    severity: Severity::Medium,
    pillar: Pillar::Responsiveness,
    wcag: &["2.5.8", "2.5.5"],
    personas: &[Persona::RushedMobileUser],
    fix_order: FixOrder::Layout,
    in_states: true,
    fix: "Add padding or a min-height of 44 px. A pseudo-element can enlarge the area without changing the look.",
}

const COMFORTABLE: f64 = 44.0;
const MINIMUM: f64 = 24.0;
/// Layout works in fractions of a pixel, so 24 px may come out a hair less.
const ROUNDING: f64 = 0.1;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.phone_view()?;
    let targets = targets(&view.snapshot);
    let grid = Grid::of(&targets);
    let roomy = targets.iter().filter(|target| !is_under(target.area, MINIMUM));
    let roomy_destinations: HashSet<_> = roomy.filter_map(Target::destination).collect();
    let mut fine = 0;
    let mut small = 0;
    for target in &targets {
        if target.in_sentence || !is_under(target.area, COMFORTABLE) {
            fine += 1;
            continue;
        }
        let has_equivalent = target.destination().is_some_and(|href| roomy_destinations.contains(href));
        let needs_room = is_under(target.area, MINIMUM) && !has_equivalent && !has_default_size(target.node);
        let neighbour = needs_room.then(|| grid.near(target).find(|other| crowds(target, other))).flatten();
        match neighbour.is_some() || evidence.level == Level::Aaa {
            true => findings.add(too_small(target, neighbour).on(target.node).at(&view.viewport)),
            false => small += 1,
        }
    }
    if small > 0 {
        let counted = Observation::info(format!("{} under 44×44 px, which AAA asks for", count(small, "target")));
        findings.add(counted.subject("small").measured("small", small).at(&view.viewport));
    }
    if fine > 0 {
        let passed = Observation::pass(format!("{} of 44 px or within a sentence", count(fine, "target")));
        findings.add(passed.measured("count", fine).at(&view.viewport));
    }
    Ok(())
}

fn too_small(target: &Target<'_>, neighbour: Option<&Target<'_>>) -> Observation {
    let (width, height) = ((target.area.width + ROUNDING).floor(), (target.area.height + ROUNDING).floor());
    let finding = match neighbour {
        Some(other) => Observation::fail(format!("{width}×{height} px, and too close to {}", other.node.describe()))
            .expected("24×24 px, or that much room around it")
            .cause("targets under 24×24 px that crowd each other")
            .wcag("2.5.8"),
        None => Observation::warn(format!("{width}×{height} px"))
            .expected("44×44 px")
            .cause("targets under 44×44 px")
            .wcag("2.5.5"),
    };
    finding.measured("width", width).measured("height", height)
}

fn is_under(area: Rect, side: f64) -> bool {
    area.width.min(area.height) < side - ROUNDING
}

/// WCAG exempts a control whose size the author left to the browser. These are Chromium's sizes.
fn has_default_size(node: NodeRef<'_>) -> bool {
    let Rect { width, height, .. } = node.rect();
    let heights = match (node.tag(), node.input_type()) {
        (_, "checkbox" | "radio") => return (width, height) == (13.0, 13.0),
        (_, "range") => 16.0..=16.0,
        ("select", _) => 19.0..=19.5,
        ("input" | "button", _) => 21.0..=21.5,
        _ => return false,
    };
    heights.contains(&height) && node.style("font-size").starts_with("13.33")
}

fn crowds(small: &Target<'_>, other: &Target<'_>) -> bool {
    let center = small.area.center();
    let leads_alike = small.destination().is_some() && small.destination() == other.destination();
    if small.node.contains(other.node) || small.layer != other.layer || leads_alike {
        return false;
    }
    // Of two unrelated targets on one spot, one is likely under some other layer and takes no tap at all.
    if other.pieces.iter().any(|piece| distance(center, *piece) == 0.0) {
        return other.node.contains(small.node) && other.node.is_interactive();
    }
    let circles_meet = is_under(other.area, MINIMUM) && !other.in_sentence && {
        let Point { x, y } = other.area.center();
        (x - center.x).hypot(y - center.y) < MINIMUM - ROUNDING
    };
    circles_meet || other.pieces.iter().any(|piece| distance(center, *piece) < MINIMUM / 2.0 - ROUNDING)
}

fn distance(point: Point, rect: Rect) -> f64 {
    let across = (rect.x - point.x).max(point.x - rect.right()).max(0.0);
    across.hypot((rect.y - point.y).max(point.y - rect.bottom()).max(0.0))
}

/// Finds a target's neighbours without looking at every other target.
struct Grid<'a>(HashMap<(i32, i32), Vec<&'a Target<'a>>>);

impl<'a> Grid<'a> {
    const CELL: f64 = 128.0;
    /// Bounds the work for a target as large as the page, and for a pile of targets on one spot.
    const MOST: usize = 256;

    fn of(targets: &'a [Target<'a>]) -> Self {
        let mut cells: HashMap<_, Vec<_>> = HashMap::new();
        for target in targets {
            let reach = target.area.grown(MINIMUM);
            let (left, top) = Self::cell(reach.x, reach.y);
            let (right, bottom) = Self::cell(reach.right(), reach.bottom());
            for cell in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))).take(Self::MOST) {
                cells.entry(cell).or_default().push(target);
            }
        }
        Self(cells)
    }

    fn cell(x: f64, y: f64) -> (i32, i32) {
        ((x / Self::CELL).floor() as i32, (y / Self::CELL).floor() as i32)
    }

    fn near(&self, target: &Target<'_>) -> impl Iterator<Item = &'a Target<'a>> {
        let Point { x, y } = target.area.center();
        self.0.get(&Self::cell(x, y)).into_iter().flatten().copied().take(Self::MOST)
    }
}

#[cfg(test)]
mod tests {
    use crate::design::sketch::{flagged, phone};

    fn judged(body: &str) -> Vec<String> {
        let mut evidence = phone(body);
        evidence.level = sitegauge_core::Level::Aaa;
        flagged(&super::Rule, &evidence)
    }

    #[test]
    fn small_targets_fail_only_when_their_circles_meet() {
        let pair =
            |x| judged(&format!("<button id=a box='0 0 16 16'></button><button id=b box='{x} 0 16 16'></button>"));
        assert_eq!(pair(23), ["fail #a", "fail #b"]);
        assert_eq!(pair(24), ["warn #a", "warn #b"]);
    }

    #[test]
    fn at_aa_a_target_under_44_px_is_only_counted() {
        assert!(flagged(&super::Rule, &phone("<button box='0 0 30 30'></button>")).is_empty());
    }

    #[test]
    fn a_larger_link_to_the_same_place_excuses_a_small_one() {
        let page =
            "<a id=a href=/a box='0 0 16 16'></a><a id=b href=/b box='16 0 16 16'></a><a href=/a box='0 99 44 44'>";
        assert_eq!(judged(page), ["warn #a", "fail #b"]);
    }

    #[test]
    fn a_fixed_bar_does_not_crowd_what_scrolls_past_it() {
        let page = "<a id=a href=/a box='0 0 16 16'></a><a href=/b box='16 0 44 44' style='position:fixed'></a>";
        assert_eq!(judged(page), ["warn #a"]);
    }

    #[test]
    fn words_make_a_sentence_and_separators_do_not() {
        let line = |between| judged(&format!("<p><a id=a href=/a box='0 0 60 18'>Terms</a> {between} </p>"));
        assert!(line("apply here").is_empty());
        assert_eq!(line("|"), ["warn #a"]);
    }
}
