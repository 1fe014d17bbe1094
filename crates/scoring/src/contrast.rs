//! WCAG 2 contrast thresholds.

use crate::Color;

/// Whether WCAG counts this as large text: 18 pt, or 14 pt in bold.
pub fn is_large_text(size_px: f64, weight: f64) -> bool {
    size_px >= 24.0 || (size_px >= 18.66 && weight >= 700.0)
}

/// The ratio that level AA asks for.
pub fn minimum(large: bool) -> f64 {
    if large { 3.0 } else { 4.5 }
}

/// The ratio that level AAA asks for.
pub fn enhanced(large: bool) -> f64 {
    if large { 4.5 } else { 7.0 }
}

/// Two decimals, rounded down so that a failing ratio never reads as a passing one.
pub fn shown(ratio: f64) -> f64 {
    (ratio * 100.0 + 1e-9).floor() / 100.0
}

/// The closest darker or lighter shade of `text` that reaches `ratio` on `backdrop`.
pub fn nearest_passing(text: Color, backdrop: Color, ratio: f64) -> Option<Color> {
    let first_passing_towards = |end: Color| {
        (0..=255u8).map(|step| end.faded(f64::from(step) / 255.0).over(text).bytes()).find_map(|[red, green, blue]| {
            Some(Color::rgb(red, green, blue)).filter(|shade| shade.contrast(backdrop) >= ratio)
        })
    };
    [Color::BLACK, Color::WHITE]
        .into_iter()
        .filter_map(first_passing_towards)
        .min_by(|a, b| a.delta_e2000(text).total_cmp(&b.delta_e2000(text)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_near_miss_is_not_rounded_up() {
        let ratio = Color::rgb(0x77, 0x77, 0x77).contrast(Color::WHITE);
        assert_eq!(shown(ratio), 4.47);
        assert_eq!(shown(4.4999), 4.49);
    }

    #[test]
    fn large_text_starts_at_the_wcag_sizes() {
        assert!(is_large_text(24.0, 400.0) && is_large_text(18.6667, 700.0));
        assert!(!is_large_text(23.9, 400.0) && !is_large_text(18.6667, 600.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_pair_has_a_ratio_in_range_and_a_passing_suggestion(text: [u8; 3], back: [u8; 3]) {
            let (text, back) = (Color::rgb(text[0], text[1], text[2]), Color::rgb(back[0], back[1], back[2]));
            prop_assert!((1.0..=21.0001).contains(&text.contrast(back)));
            prop_assert!(nearest_passing(text, back, 4.5).unwrap().contrast(back) >= 4.5);
        }
    }
}
