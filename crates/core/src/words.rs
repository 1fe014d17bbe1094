//! Word lists. They are data: `words/` has one file for each language, with a `[section]` for each list.
//!
//! Entries are separated by commas or lines, and `…` in an entry stands for any words between its two parts.

mod lists;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use self::lists::*;
use crate::text::words;

const LANGUAGES: [&str; 9] = [
    include_str!("words/en.txt"),
    include_str!("words/de.txt"),
    include_str!("words/fr.txt"),
    include_str!("words/es.txt"),
    include_str!("words/pt.txt"),
    include_str!("words/it.txt"),
    include_str!("words/nl.txt"),
    include_str!("words/ja.txt"),
    include_str!("words/zh.txt"),
];

/// One list, in all languages.
#[derive(Debug, Clone, Default)]
pub struct List {
    name: &'static str,
    is_also_in_ascii: bool,
    phrases: OnceLock<Vec<String>>,
}

impl List {
    const fn named(name: &'static str) -> Self {
        Self { name, is_also_in_ascii: false, phrases: OnceLock::new() }
    }

    /// For words that are looked for in addresses, which mostly do without accents.
    const fn also_in_ascii(mut self) -> Self {
        self.is_also_in_ascii = true;
        self
    }

    /// A list of the user's own entries.
    pub fn of(entries: &[String]) -> Self {
        Self { phrases: parse(entries.iter().map(String::as_str)).into(), ..Self::default() }
    }

    /// The entries, in lower case with one space between words.
    pub fn phrases(&self) -> &[String] {
        self.phrases.get_or_init(|| {
            let written = parse(LANGUAGES.iter().flat_map(|file| section(file, self.name)));
            let in_ascii = written.iter().filter(|_| self.is_also_in_ascii).flat_map(|phrase| ascii_spellings(phrase));
            in_ascii.chain(written.iter().cloned()).collect::<BTreeSet<_>>().into_iter().collect()
        })
    }

    /// The first entry that `text` holds as whole words.
    pub fn find(&self, text: &str) -> Option<&str> {
        self.find_all(text).next()
    }

    /// Each entry that `text` holds as whole words.
    pub fn find_all<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let padded = format!(" {} ", words(text).join(" "));
        let holds = move |part: &str| {
            // Japanese and Chinese put no spaces between words.
            let unspaced = part.starts_with(|letter| letter >= '\u{2e80}');
            let is_whole =
                |(at, _): (usize, &str)| padded[..at].ends_with(' ') && padded[at + part.len()..].starts_with(' ');
            padded.contains(part) && (unspaced || padded.match_indices(part).any(is_whole))
        };
        self.phrases().iter().map(String::as_str).filter(move |phrase| phrase.split('…').all(&holds))
    }

    /// Whether `text` holds an entry as whole words.
    pub fn is_in(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// The entry that is the whole of `text`.
    pub fn whole(&self, text: &str) -> Option<&str> {
        let text = words(text).join(" ");
        self.phrases().iter().map(String::as_str).find(|phrase| *phrase == text)
    }
}

/// Whether a control's label, in words or as a symbol, goes back.
pub fn is_backward(label: &str) -> bool {
    BACKWARD.is_in(label) || matches!(label, "-" | "−" | "–" | "‹" | "«" | "←" | "<")
}

/// Whether a control's label, in words or as a symbol, goes on.
pub fn is_forward(label: &str) -> bool {
    FORWARD.is_in(label) || matches!(label, "+" | "›" | "»" | "→" | ">")
}

fn section<'a>(file: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let heading = format!("[{name}]");
    let lines = file.lines().skip_while(move |line| *line != heading).skip(1);
    lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with('#'))
}

fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let plain = |entry: &str| entry.split('…').map(|part| words(part).join(" ")).collect::<Vec<_>>().join("…");
    let entries = lines.flat_map(|line| line.split(',')).map(plain);
    entries.filter(|entry| !entry.is_empty()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A phrase without its accents, and with its umlauts spelt out.
fn ascii_spellings(phrase: &str) -> impl Iterator<Item = String> {
    let phrase = phrase.replace('ß', "ss");
    let bare = phrase.nfd().filter(|letter| !is_combining_mark(*letter)).collect();
    let spelt_out = phrase.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue");
    [bare, spelt_out].into_iter().filter(|spelling: &String| spelling.split('…').all(str::is_ascii))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_and_the_lists_name_the_same_sections() {
        let declared = include_str!("words/lists.rs").split("named(\"").skip(1);
        let declared: BTreeSet<_> = declared.filter_map(|rest| rest.split('"').next()).collect();
        let lines = LANGUAGES.iter().flat_map(|file| file.lines());
        let written: BTreeSet<_> = lines.filter_map(|line| line.strip_prefix('[')?.strip_suffix(']')).collect();
        assert_eq!(written, declared);
    }

    #[test]
    fn entries_match_whole_words_with_gaps_and_in_any_language() {
        assert_eq!(DESTRUCTIVE.find("Add wool socks to cart"), Some("add…to cart"));
        assert!(SEARCH.is_in("サイト内検索") && !SEARCH.is_in("Research"));
        assert!(CLOSE.whole(" Schließen ").is_some() && CLOSE.whole("Close the gate").is_none());
    }
}
