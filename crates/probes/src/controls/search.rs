//! What is typed into a search field.

use sitegauge_core::{NodeRef, Snapshot, words};

/// A word that no site has results for.
pub const NONSENSE: &str = "zqxjvkw";
const SEARCH_WORDS: usize = 3;

/// A few different words from the page's headings and lists, which its search is likely to know.
pub fn search_words(snapshot: &Snapshot) -> Vec<String> {
    let in_content = |node: &NodeRef<'_>| {
        !node.ancestors().any(|outer| matches!(outer.role(), "navigation" | "banner" | "contentinfo"))
    };
    let sources = snapshot
        .elements()
        .filter(|node| (node.role() == "heading" || matches!(node.tag(), "li" | "td")) && node.is_shown());
    let mut words: Vec<String> = Vec::new();
    for text in sources.filter(in_content).take(SEARCH_WORDS * 10).map(NodeRef::text) {
        let word = text
            .split(|letter: char| !letter.is_alphabetic())
            .find(|word| word.chars().count() > 3)
            .map(str::to_lowercase);
        words.extend(
            word.filter(|word| !words.contains(word) && words.len() < SEARCH_WORDS && !words::DESTRUCTIVE.is_in(word)),
        );
    }
    words
}
