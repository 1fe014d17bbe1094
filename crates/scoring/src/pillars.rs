//! The five pillars and a report's confidence.

use std::collections::{BTreeMap, HashSet};

/// The most that a pillar scores with any failure in it.
const FAILURE_CAP: u32 = 3;
/// The most that it scores with a barrier, such as text that cannot be read.
const BARRIER_CAP: u32 = 2;
const BEST: u32 = 4;
/// A check with this many distinct causes has found a habit, not a slip.
const WIDESPREAD: usize = 3;

/// How much one finding weighs.
#[derive(Debug, Clone, Copy)]
pub enum Weight {
    /// It makes the page unusable.
    Critical,
    /// It stops some visitors.
    High,
    /// It hinders.
    Medium,
    /// It is a blemish.
    Low,
}

impl Weight {
    /// The points that one finding is worth. What may be intended design counts half.
    fn points(self, may_be_intended: bool) -> f64 {
        let points = match self {
            Self::Critical => 2.0,
            Self::High => 1.0,
            Self::Medium => 0.75,
            Self::Low => 0.5,
        };
        if may_be_intended { points / 2.0 } else { points }
    }
}

/// A failure or a warning, as one pillar sees it.
#[derive(Debug, Clone, Copy)]
pub struct Fault<'a> {
    /// The check's id.
    pub check: &'a str,
    /// What it shares with the other findings of its problem.
    pub cause: &'a str,
    /// Names the finding.
    pub fingerprint: &'a str,
    /// `None` for another pillar's fault, which is a barrier in this one and costs no points here.
    pub weight: Option<Weight>,
    /// Its confidence is low, so it counts half.
    pub may_be_intended: bool,
    /// It is no mere warning.
    pub is_failure: bool,
    /// It caps the pillar's score.
    pub is_barrier: bool,
}

/// How many of a pillar's checks reported anything, and how many of those did more than skip.
#[derive(Debug, Clone, Copy)]
pub struct Checked {
    /// Checks with any finding.
    pub reported: usize,
    /// Those with more than skips.
    pub measured: usize,
}

/// One pillar's score, and how it came about.
#[derive(Debug)]
pub struct Sum<'a> {
    /// From 1 to 4.
    pub score: u32,
    /// By check id.
    pub costs: Vec<Cost<'a>>,
}

/// What one check's faults cost a pillar.
#[derive(Debug)]
pub struct Cost<'a> {
    /// The check's id.
    pub check: &'a str,
    /// What is taken off.
    pub points: f64,
    /// The most that the pillar can score beside these faults.
    pub cap: Option<u32>,
    /// The findings behind it.
    pub fingerprints: Vec<&'a str>,
}

/// Scores a pillar. One whose checks were mostly skipped has no score, since it would do well for what nobody looked
/// at, unless a barrier settles the matter.
pub fn add_up<'a>(faults: impl IntoIterator<Item = Fault<'a>>, checked: Checked) -> Option<Sum<'a>> {
    let mut by_check: BTreeMap<&str, Vec<Fault<'a>>> = BTreeMap::new();
    for fault in faults {
        by_check.entry(fault.check).or_default().push(fault);
    }
    let costs: Vec<_> = by_check.into_iter().map(|(check, faults)| cost(check, &faults)).collect();
    let cap = costs.iter().filter_map(|cost| cost.cap).min();
    let score = score(costs.iter().map(|cost| cost.points).sum(), cap);
    let is_measured = checked.measured > 0 && checked.measured * 2 >= checked.reported;
    (is_measured || cap == Some(BARRIER_CAP)).then_some(Sum { score, costs })
}

fn cost<'a>(check: &'a str, faults: &[Fault<'a>]) -> Cost<'a> {
    let causes: HashSet<_> = faults.iter().filter(|fault| fault.weight.is_some()).map(|fault| fault.cause).collect();
    let points = faults.iter().filter_map(|fault| Some(fault.weight?.points(fault.may_be_intended)));
    let cap =
        |fault: &Fault<'_>| if fault.is_barrier { Some(BARRIER_CAP) } else { fault.is_failure.then_some(FAILURE_CAP) };
    Cost {
        check,
        points: deduction(points.fold(0.0, f64::max), causes.len()),
        cap: faults.iter().filter_map(cap).min(),
        fingerprints: faults.iter().map(|fault| fault.fingerprint).collect(),
    }
}

/// What a check costs its pillar, from the points of its heaviest finding.
fn deduction(heaviest: f64, causes: usize) -> f64 {
    if causes >= WIDESPREAD { heaviest * 1.5 } else { heaviest }
}

/// A pillar's score, from 1 to 4.
fn score(deducted: f64, cap: Option<u32>) -> u32 {
    ((f64::from(BEST) - deducted).round() as u32).min(cap.unwrap_or(BEST)).clamp(1, BEST)
}

/// The word for the sum of the five pillars.
pub fn rating(total: u32) -> &'static str {
    match total {
        17.. => "excellent",
        13.. => "good",
        9.. => "needs work",
        _ => "poor",
    }
}

/// The total whose rating is the best that a site gets while something on it does not work.
pub const BEST_WHEN_BROKEN: u32 = 12;

/// The kinds of evidence that a report rests on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Coverage {
    /// Screenshots were saved.
    pub screenshots: bool,
    /// Computed styles were read.
    pub computed_styles: bool,
    /// Contrast was measured.
    pub contrast: bool,
    /// The accessibility tree was read.
    pub accessibility_tree: bool,
    /// The source was searched.
    pub source_search: bool,
    /// The page was seen at more than one size.
    pub several_viewports: bool,
}

impl Coverage {
    /// In percent, from 50 to 100.
    pub fn confidence(self) -> u32 {
        let bonuses = [
            (self.screenshots, 15),
            (self.computed_styles, 10),
            (self.contrast, 10),
            (self.accessibility_tree, 5),
            (self.source_search, 5),
            (self.several_viewports, 5),
        ];
        50 + bonuses.iter().filter(|bonus| bonus.0).map(|bonus| bonus.1).sum::<u32>()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn one_slight_warning_is_free_and_two_cost_a_point() {
        let slight = deduction(Weight::Low.points(false), 1);
        assert_eq!([score(slight, None), score(2.0 * slight, None)], [4, 3]);
        assert_eq!(score(deduction(Weight::Critical.points(false), 3), None), 1);
    }

    #[test]
    fn ratings_change_at_the_published_totals() {
        let expected = ["poor", "needs work", "needs work", "good", "good", "excellent"];
        assert_eq!([8, 9, 12, 13, 16, 17].map(rating), expected);
    }

    #[test]
    fn confidence_grows_with_the_evidence() {
        assert_eq!(Coverage::default().confidence(), 50);
        assert_eq!(Coverage { screenshots: true, contrast: true, ..Coverage::default() }.confidence(), 75);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_score_stays_in_bounds_and_never_rises_with_more_faults(
            deducted in 0.0..8.0, more in 0.0..1e6, cap in proptest::option::of(1..=4_u32)
        ) {
            prop_assert!((1..=cap.unwrap_or(4)).contains(&score(deducted, cap)));
            prop_assert!((1..=score(deducted, cap)).contains(&score(deducted + more, cap)));
        }
    }
}
