//! When a claimed design token counts as the true one, and what a grade must reach.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Color;

/// The radius of a control whose ends are half circles.
pub const PILL: f64 = 9999.0;

const COLOR_TOLERANCE: f64 = 10.0;
const RADIUS_TOLERANCE: f64 = 2.0;
const ACCURATE: f64 = 0.70;
const ACCURACY_MARGIN: f64 = 0.10;
const REASONS_MARGIN: f64 = 0.5;
const USABLE_RESEMBLANCE: f64 = 3.0;
/// Keeps a difference such as 0.8 - 0.7 from falling short of its threshold.
const ROUNDING: f64 = 1e-9;

const IGNORED_WORDS: [&str; 6] = ["variable", "var", "sans", "display", "text", "pro"];
/// Each system alias with the families behind it, as [`font_key`] gives them.
const SYSTEM_ALIASES: [(&[&str], &[&str]); 4] = [
    (&["applesystem", "blinkmacsystemfont"], &["sf", "sanfrancisco"]),
    (&["systemui", "uisansserif"], &["sf", "sanfrancisco", "segoeui", "roboto"]),
    (&["uimonospace"], &["sfmono"]),
    (&["uiserif"], &["newyork"]),
];

/// The families of a CSS `font-family` list, without their quotes.
pub fn families(list: &str) -> Vec<String> {
    let (mut names, mut name, mut quote) = (Vec::new(), String::new(), None);
    let mut letters = list.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', _) => name.extend(letters.next()),
            ('"' | '\'', None) if name.trim().is_empty() => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            (',', None) => names.push(std::mem::take(&mut name)),
            _ => name.push(letter),
        }
    }
    let named = names.iter().chain([&name]).map(|name| name.trim()).filter(|name| !name.is_empty());
    named.filter_map(without_loader).collect()
}

/// A font loader calls Playfair Display `__Playfair_Display_9f8e7d`, and adds a stand-in that is no font of the site's.
fn without_loader(name: &str) -> Option<String> {
    let parts = name.strip_prefix("__").and_then(|rest| rest.rsplit_once('_'));
    match parts.filter(|(_, hash)| hash.len() >= 5 && hash.chars().all(|digit| digit.is_ascii_hexdigit())) {
        Some((family, _)) => (!family.ends_with("_Fallback")).then(|| family.replace('_', " ")),
        None => Some(name.into()),
    }
}

/// Whether two `font-family` lists start with the same typeface.
pub fn fonts_match(truth: &str, claim: &str) -> bool {
    let [truth, claim] = [truth, claim].map(|list| families(list).into_iter().next().unwrap_or_default());
    let (true_key, claimed_key) = (font_key(&truth), font_key(&claim));
    if font_words(&truth).concat() == font_words(&claim).concat() {
        return true;
    }
    if true_key.is_empty() || claimed_key.is_empty() {
        return false;
    }
    let is_generic = |key: &str| matches!(key, "serif" | "sansserif");
    let holds = |outer: &str, inner: &str| !is_generic(inner) && outer.contains(inner);
    holds(&true_key, &claimed_key)
        || holds(&claimed_key, &true_key)
        || behind(&true_key).iter().any(|family| behind(&claimed_key).contains(family))
}

fn behind(key: &str) -> Vec<&str> {
    SYSTEM_ALIASES.iter().find(|alias| alias.0.contains(&key)).map_or_else(|| vec![key], |alias| alias.1.to_vec())
}

/// Lower-case words without accents. A capital after a small letter starts a word.
fn font_words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.nfkd().filter(|letter| !is_combining_mark(*letter)) {
        spaced.extend((after_small && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        after_small = letter.is_lowercase();
    }
    spaced.to_lowercase().replace("sans serif", "sansserif").split_whitespace().map(String::from).collect()
}

fn font_key(name: &str) -> String {
    font_words(name).into_iter().filter(|word| !IGNORED_WORDS.contains(&word.as_str())).collect()
}

/// Whether two colours look alike on this page background.
pub fn colors_match(truth: Color, claim: Color, background: Color) -> bool {
    let background = background.over(Color::WHITE);
    truth.over(background).delta_e76(claim.over(background)) <= COLOR_TOLERANCE
}

/// Whether two corner radii count as the same. All that make a pill do.
pub fn radii_match(truth: f64, claim: f64) -> bool {
    (truth - claim).abs() <= RADIUS_TOLERANCE + ROUNDING || (truth.max(claim) >= 999.0 && truth.min(claim) >= 100.0)
}

/// Whether the most common spacing is one, two or three units.
pub fn spacing_matches(most_common: f64, unit: f64) -> bool {
    unit > 0.0 && [1.0, 2.0, 3.0].iter().any(|times| (most_common - unit * times).abs() <= 0.1)
}

/// Whether a method is right often enough to rely on.
pub fn is_accurate(mean_accuracy: f64) -> bool {
    mean_accuracy + ROUNDING >= ACCURATE
}

/// Whether one mean accuracy is far enough above another to be evidence of a difference.
pub fn beats(accuracy: f64, other: f64) -> bool {
    accuracy - other + ROUNDING >= ACCURACY_MARGIN
}

/// Whether one method's reasons are rated clearly higher than another's.
pub fn explains_better(rating: f64, other: f64) -> bool {
    rating - other + ROUNDING >= REASONS_MARGIN
}

/// Whether what is built from the tokens looks enough like the site.
pub fn is_usable(resemblance: f64) -> bool {
    resemblance + ROUNDING >= USABLE_RESEMBLANCE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fonts_match_by_their_first_family() {
        for (first, second, expected) in [
            ("Manrope", "ManropeVariable", true),
            ("Café", "cafe-var", true),
            ("SF Pro", "-apple-system, Arial", true),
            ("system-ui", "BlinkMacSystemFont", true),
            ("\"Open Sans\", serif", "opensans", true),
            ("Inter", "__Inter_a1b2c3", true),
            ("Sans", "sans", true),
            ("Sans", "Inter", false),
            ("Display", "Text", false),
            ("Inter, Arial", "Arial, Inter", false),
            ("serif", "sans-serif", false),
            ("Proxima", "Maxima", false),
            ("-apple-system", "Roboto", false),
        ] {
            assert_eq!(fonts_match(first, second), expected, "{first} against {second}");
            assert_eq!(fonts_match(second, first), expected, "{second} against {first}");
        }
    }

    #[test]
    fn a_quoted_family_may_hold_a_comma() {
        assert_eq!(families(r#""A, \"B\"", Bob's, serif"#), ["A, \"B\"", "Bob's", "serif"]);
    }

    #[test]
    fn translucent_colours_are_composited_first() {
        let (veil, grey) = (Color::BLACK.faded(0.5), Color::rgb(128, 128, 128));
        assert!(colors_match(grey, veil, Color::WHITE));
        assert!(!colors_match(grey, veil, Color::BLACK));
    }

    #[test]
    fn sizes_and_margins_hold_at_their_edges() {
        assert!(radii_match(3.2, 5.2) && radii_match(100.0, 999.0));
        assert!(!radii_match(8.0, 10.5) && !radii_match(99.0, 9999.0) && !radii_match(100.0, 500.0));
        assert!(spacing_matches(24.0, 8.0) && !spacing_matches(32.0, 8.0) && !spacing_matches(4.0, 8.0));
        assert!(beats(0.9, 0.8) && !beats(0.89, 0.8) && is_accurate(0.7) && !is_accurate(0.69));
    }
}
