//! The five pillars and a report's confidence.

/// The most that a pillar scores with any failure in it.
pub const FAILURE_CAP: u32 = 3;
/// The most that accessibility scores with a contrast failure, and responsiveness with sideways scroll on a phone.
pub const BARRIER_CAP: u32 = 2;
const BEST: u32 = 4;
/// A check with this many distinct causes has found a habit, not a slip.
const WIDESPREAD: usize = 3;

/// How much one finding weighs.
#[derive(Debug, Clone, Copy)]
pub enum Weight {
    Critical,
    High,
    Medium,
    Low,
}

impl Weight {
    /// The points that one finding is worth. What may be intended design counts half.
    pub fn points(self, may_be_intended: bool) -> f64 {
        let points = match self {
            Self::Critical => 2.0,
            Self::High => 1.0,
            Self::Medium => 0.75,
            Self::Low => 0.5,
        };
        if may_be_intended { points / 2.0 } else { points }
    }
}

/// What a check costs its pillar, from the points of its heaviest finding.
pub fn deduction(heaviest: f64, causes: usize) -> f64 {
    if causes >= WIDESPREAD { heaviest * 1.5 } else { heaviest }
}

/// A pillar's score, from 1 to 4.
pub fn score(deducted: f64, cap: Option<u32>) -> u32 {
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

/// The kinds of evidence that a report rests on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Coverage {
    pub screenshots: bool,
    pub computed_styles: bool,
    pub contrast: bool,
    pub accessibility_tree: bool,
    pub source_search: bool,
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
