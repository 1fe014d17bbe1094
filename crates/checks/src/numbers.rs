//! Reads numbers as pages write them.

use std::sync::LazyLock;

use regex::Regex;

/// Three digits after a separator are thousands, and one or two are decimals.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([0-9]+(?:[,. '’][0-9]{3}\b)*)(?:[.,]([0-9]{1,2})\b)?").expect("the pattern is valid")
});

/// Each number in a text, without its sign, and how many decimals it has.
pub fn numbers_in(text: &str) -> Vec<(f64, usize)> {
    let read = |found: regex::Captures<'_>| {
        let whole = found[1].replace(|letter: char| !letter.is_ascii_digit(), "");
        let decimals = found.get(2).map_or("", |part| part.as_str());
        Some((format!("{whole}.{decimals}").parse().ok()?, decimals.len()))
    };
    NUMBER.captures_iter(text).filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_of_either_custom_are_read() {
        assert_eq!(numbers_in("£1,219.99 or 1.219,5 € for 12"), [(1219.99, 2), (1219.5, 1), (12.0, 0)]);
    }
}
