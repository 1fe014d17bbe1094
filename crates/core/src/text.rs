//! Small helpers for text that came from a page.

/// Runs of white space become one space, and the ends are trimmed.
pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in an ellipsis when cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The lower-case words of a label, a class name or a path. `logOut` and `log_out` both give two words.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut after_lower_case = false;
    for letter in text.chars() {
        if after_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower_case = letter.is_lowercase();
        spaced.push(letter);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether `text` holds one of `phrases` (lower case, one space between words) as whole words.
pub fn has_phrase(text: &str, phrases: &[&str]) -> bool {
    let padded = format!(" {} ", words(text).join(" "));
    phrases.iter().any(|phrase| padded.contains(&format!(" {phrase} ")))
}

/// Whether a character steers a terminal, reorders text or breaks XML.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Text for a terminal or a table: what is unprintable becomes a space.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// Text that Markdown shows as it is, also in a table's cell.
///
/// Words that a forge would turn into a link, a mention or an issue number become code.
pub fn markdown(text: &str) -> String {
    let is_live = |word: &str| word.contains(['@', '#']) || word.contains("://") || word.contains("www.");
    let set = |word: &str| {
        let (bare, punctuation) = word.split_at(word.trim_end_matches([',', '.', ';']).len());
        if is_live(word) { markdown_code(bare) + punctuation } else { escape_markdown(word) }
    };
    printable(text).split(' ').map(set).collect::<Vec<_>>().join(" ")
}

/// Text as a Markdown code span, also in a table's cell.
pub fn markdown_code(text: &str) -> String {
    let text = printable(text);
    if text.is_empty() || text.contains(['`', '<', '|']) {
        format!("<code>{}</code>", escape_markdown(&text).replace("://", "\\://").replace("www.", "www\\."))
    } else {
        format!("`{text}`")
    }
}

fn escape_markdown(text: &str) -> String {
    let letters: Vec<char> = format!(" {text} ").chars().collect();
    let mut escaped = String::with_capacity(text.len());
    for &[before, letter, after] in letters.array_windows() {
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // Within a word it means nothing, and names such as `sign_up` stay readable.
            '_' if before.is_alphanumeric() && after.is_alphanumeric() => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' | '#' => escaped.extend(['\\', letter]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Names a setting in a message, in words that hold for the flag, the key of `sitegauge.toml` and the builder's method.
#[derive(Debug, Clone, Copy)]
pub struct Setting(pub &'static str);

impl std::fmt::Display for Setting {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the `{}` setting", self.0)
    }
}

/// "1 link", "2 links".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A percent-encoded part of a URL as text.
pub fn percent_decoded(part: &str) -> String {
    percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_only() {
        assert!(has_phrase("/session/logOut", &["log out"]));
        assert!(!has_phrase("Buyer's guide", &["buy"]));
    }

    #[test]
    fn markdown_keeps_names_readable_and_links_and_mentions_inert() {
        assert_eq!(markdown("sign_up _a_ @all, www.a.example"), "sign_up \\_a\\_ `@all`, `www.a.example`");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("自転車工房", 5), "自転車工房");
        assert_eq!(shorten("自転車工房", 3), "自転…");
    }
}
