//! The score of a comparison: six dimensions, their weights and their bands.

/// Colours closer than this, by CIEDE2000, count as the same.
pub const SAME_COLOR: f64 = 2.0;
/// Colours this far apart are clearly different.
const CLEAR_COLOR: f64 = 5.0;
/// Colours further apart than this hold a verdict at REVISE.
const WRONG_COLOR: f64 = 10.0;
/// Lengths closer than this, in CSS pixels, count as the same.
pub const SAME_LENGTH: f64 = 0.75;
/// The lowest score that passes.
pub const PASS: f64 = 90.0;
/// The lowest score that asks for a revision and does not fail.
pub const REVISE: f64 = 60.0;
/// The weights of layout, typography, colour, responsiveness, states and content.
pub const WEIGHTS: [f64; 6] = [0.25, 0.15, 0.15, 0.15, 0.15, 0.15];

/// The kind and size of one cause.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gap {
    /// Off by this many pixels.
    Offset(f64),
    /// Elements stand in another order.
    Swapped,
    /// One attribute of type, such as `font-weight`.
    Type(&'static str),
    /// Another font family.
    Family,
    /// A colour this far away, by CIEDE2000.
    Color(f64),
    /// A light page for a dark one, or the reverse.
    Inverted,
    /// These viewports break, one bit for each.
    Broken(u32),
    /// The layout does not adapt at all.
    NotResponsive,
    /// A state differs, by this colour distance if it is a colour.
    MinorState(f64),
    /// A hover or focus state is missing.
    MajorState,
    /// No control has a hover or focus state.
    NoStates,
    /// A lesser text or picture differs.
    MinorContent,
    /// A heading or a call to action is missing.
    MajorContent,
    /// So much is missing in one place that it counts as several items.
    MuchContent,
}

impl Gap {
    /// Whether this cause alone keeps a page from passing.
    pub fn is_severe(self) -> bool {
        match self {
            Self::Offset(pixels) => pixels > 16.0,
            Self::Color(distance) | Self::MinorState(distance) => distance > WRONG_COLOR,
            Self::Type(_) | Self::MinorContent => false,
            _ => true,
        }
    }

    /// Whether few would notice it.
    pub fn is_slight(self) -> bool {
        matches!(self, Self::Offset(..4.0) | Self::Color(..CLEAR_COLOR))
    }

    /// Its dimension's score if it were the only cause, and the floor of that band.
    fn band(self) -> (f64, f64) {
        match self {
            Self::Offset(pixels @ ..4.0) => (89.0 - (pixels - 1.0).max(0.0) * 4.0, 75.0),
            Self::Offset(pixels @ ..=16.0) => (74.0 - (pixels - 4.0) * 2.0, 50.0),
            Self::Offset(pixels) => ((49.0 - (pixels - 16.0) / 4.0).max(25.0), 0.0),
            Self::Type(_) => (80.0, 70.0),
            Self::Color(..SAME_COLOR) => (100.0, 100.0),
            Self::Color(..CLEAR_COLOR) => (96.0, 90.0),
            Self::Color(..=WRONG_COLOR) => (85.0, 65.0),
            Self::Color(distance) => ((80.0 - (distance - WRONG_COLOR) / 3.0).max(65.0), 65.0),
            Self::Broken(_) => (78.0, 65.0),
            Self::MinorState(_) => (82.0, 70.0),
            Self::MinorContent => (85.0, 75.0),
            Self::MajorState | Self::MajorContent => (62.0, 50.0),
            Self::Swapped | Self::Family | Self::NoStates | Self::MuchContent => (40.0, 0.0),
            Self::Inverted | Self::NotResponsive => (25.0, 0.0),
        }
    }
}

/// One dimension's score from its causes. The worst sets the band, and each further one costs two points within it.
pub fn dimension_score(gaps: &[Gap]) -> f64 {
    let worst = gaps.iter().map(|gap| gap.band()).chain(combined_band(gaps)).min_by(|a, b| a.0.total_cmp(&b.0));
    worst.map_or(100.0, |(score, floor)| (score - 2.0 * (gaps.len() - 1) as f64).max(floor).floor())
}

/// Whether one dimension's causes keep a page from passing: one of them alone, or all together in the lowest band.
pub fn holds_back(gaps: &[Gap]) -> bool {
    gaps.iter().any(|gap| gap.is_severe()) || combined_band(gaps).is_some_and(|(_, floor)| floor == 0.0)
}

/// The lower band that several causes reach together.
fn combined_band(gaps: &[Gap]) -> Option<(f64, f64)> {
    let count = |counts: fn(&Gap) -> bool| gaps.iter().filter(|gap| counts(gap)).count();
    let attributes: Vec<_> = gaps.iter().filter(|gap| matches!(gap, Gap::Type(_))).collect();
    let broken = gaps.iter().fold(0, |all, gap| if let Gap::Broken(widths) = gap { all | widths } else { all });
    let major = count(|gap| *gap == Gap::MajorContent);
    if attributes.windows(2).any(|pair| pair[0] != pair[1]) {
        Some((64.0, 50.0))
    } else if count(|gap| matches!(gap, Gap::Color(CLEAR_COLOR..))) > 1 || broken.count_ones() > 1 {
        Some((60.0, 40.0))
    } else {
        (major > 1 || major + count(|gap| *gap == Gap::MinorContent) > 3).then_some((49.0, 0.0))
    }
}

/// The weighted sum. The weight of a dimension that was not measured goes to the others.
pub fn total(scores: [Option<f64>; 6]) -> f64 {
    let measured = || scores.iter().zip(WEIGHTS).filter_map(|(score, weight)| Some(((*score)?, weight)));
    let sum = measured().map(|(score, weight)| score * weight).sum::<f64>();
    let weights = measured().map(|(_, weight)| weight).sum::<f64>();
    (sum / weights.max(f64::EPSILON) * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::Gap::*;
    use super::*;

    #[test]
    fn the_total_is_the_weighted_sum() {
        assert_eq!(total([92.0, 68.0, 96.0, 80.0, 82.0, 91.0].map(Some)), 85.55);
        assert_eq!(total([Some(100.0), None, Some(45.0), None, None, Some(100.0)]), 85.0);
    }

    #[test]
    fn minor_causes_that_reach_the_lowest_band_hold_back_a_pass() {
        assert!(holds_back(&[MinorContent; 4]) && !holds_back(&[MinorContent; 3]));
    }

    #[test]
    fn causes_fall_in_their_bands() {
        let cases: [(&[Gap], u8, u8); 17] = [
            (&[], 100, 100),
            (&[Offset(3.9); 30], 75, 89),
            (&[Offset(4.0)], 50, 74),
            (&[Offset(16.0), Offset(1.0)], 50, 74),
            (&[Offset(17.0)], 0, 49),
            (&[Type("font-size"); 9], 70, 89),
            (&[Type("font-size"), Type("font-weight")], 50, 69),
            (&[Family], 0, 49),
            (&[Color(3.0); 9], 90, 99),
            (&[Color(7.13)], 85, 85),
            (&[Color(90.0)], 65, 80),
            (&[Color(6.0), Color(6.0)], 40, 64),
            (&[Broken(4), Broken(4)], 65, 89),
            (&[Broken(2), Broken(4)], 40, 64),
            (&[MajorState, MinorState(0.0)], 50, 69),
            (&[MajorContent, MinorContent], 50, 74),
            (&[MajorContent, MajorContent], 0, 49),
        ];
        for (gaps, least, most) in cases {
            assert!((least..=most).contains(&(dimension_score(gaps) as u8)), "{gaps:?}: {}", dimension_score(gaps));
        }
    }
}
