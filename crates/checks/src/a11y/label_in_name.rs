use sitegauge_core::evidence::access::AccessNeed;

use super::aria::{self, lists};
use super::naming::Names;
use super::semantics::{has_words, is_exposed, is_widget, role, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// A control's name contains the words that it shows.
    ///
    /// People who use voice control say what they see. The words must come whole and in order. Case, punctuation,
    /// remarks in brackets, abbreviations, another spelling of a word, icon fonts and a single letter used as an icon do not count.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button aria-label="Send request">Borrow</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button aria-label="Borrow this spade">Borrow</button>
    /// ```
    "a11y.label-in-name",
    needs: &[Need::Markup, Need::Access(AccessNeed::Tree)],
    styles: &["font-family"],
    pillar: Pillar::Accessibility,
    wcag: &["2.5.3"],
    act: &["2ee8b8"],
    in_states: true,
    fix: "Start the `aria-label` with the visible words, or remove it and let the text be the name.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let names = Names::of(evidence)?;
    let is_renamed = |node: &NodeRef<'_>| {
        ["aria-label", "aria-labelledby"].iter().any(|name| stated(*node, name).is_some())
            && is_widget(*node)
            && lists(aria::NAMED_BY_CONTENT, role(*node))
            && is_exposed(*node)
    };
    let controls = evidence.first_view()?.snapshot.elements().filter(is_renamed);
    let labelled = controls.map(|node| (node, visible_label(node))).filter(|(_, label)| !tokens(label).is_empty());
    judge_each(findings, labelled, ("control", "named by the words shown"), |(node, label)| {
        let name = names.get(node);
        (!name.is_empty() && !is_within(&label, &name)).then(|| {
            Observation::warn(format!("it shows {}, but is named {}", quoted(&label), quoted(&name)))
                .expected("a name that contains the visible words")
                .cause("the name lacks the visible words")
                .on(node)
                .act("2ee8b8")
        })
    });
    Ok(())
}

fn visible_label(control: NodeRef<'_>) -> String {
    let is_icon = |text: &NodeRef<'_>| {
        let families = text.style("font-family").split(',').next().unwrap_or_default().to_lowercase();
        ["icon", "symbols", "awesome"].iter().any(|word| families.contains(word))
    };
    let icons = control.descendants().filter(|node| has_words(*node)).filter(is_icon);
    let label = icons.fold(control.shown_text(), |label, icon| label.replacen(icon.data().trim(), " ", 1));
    // On a page that names no encoding, an ellipsis, a dash or a quotation mark starts with these.
    let label = label.replace("â€", " ");
    let mut letters = label.chars().filter(|letter| letter.is_alphanumeric());
    let is_one_letter = letters.next().is_some_and(|letter| letter.is_ascii_alphabetic()) && letters.next().is_none();
    if is_one_letter { String::new() } else { label }
}

/// The words in lower case, without what stands in round brackets.
fn tokens(text: &str) -> Vec<String> {
    let mut depth = 0_u32;
    let outside = text.chars().map(|letter| {
        depth = if letter == ')' { depth.saturating_sub(1) } else { depth + u32::from(letter == '(') };
        if depth == 0 && letter.is_alphanumeric() { letter } else { ' ' }
    });
    // Chinese and Japanese put no spaces between words.
    let spaced = outside.flat_map(|letter| if letter >= '\u{2e80}' { vec![' ', letter, ' '] } else { vec![letter] });
    spaced.collect::<String>().to_lowercase().split_whitespace().map(String::from).collect()
}

/// As "colour" and "color" are. The ACT rule leaves such pairs to a person.
fn is_respelt(shown: &str, named: &str) -> bool {
    let american = |word: &str| {
        let pairs = [
            ("our", "or"),
            ("ise", "ize"),
            ("isa", "iza"),
            ("yse", "yze"),
            ("tre", "ter"),
            ("ogue", "og"),
            ("ence", "ense"),
            ("ll", "l"),
            ("grey", "gray"),
        ];
        pairs.iter().fold(word.to_owned(), |word, (british, american)| word.replace(british, american))
    };
    shown.len().min(named.len()) > 3 && american(shown) == american(named)
}

fn is_within(label: &str, name: &str) -> bool {
    let lower = label.to_lowercase();
    let is_abbreviated = |short: &str| short.chars().all(char::is_alphabetic) && lower.contains(&format!("{short}."));
    let matches = |shown: &String, named: &String| {
        shown == named || is_respelt(shown, named) || (is_abbreviated(shown) && named.starts_with(shown))
    };
    let contains = |label: &str, name: &str| {
        let (shown, named) = (tokens(label), tokens(&name.replace(['(', ')'], " ")));
        let runs = |named: &[String]| {
            named
                .windows(shown.len().max(1))
                .any(|run| shown.iter().zip(run).all(|(shown, named)| matches(shown, named)))
        };
        runs(&named) || runs(&tokens(name))
    };
    contains(label, name) || contains(&label.replace('-', ""), &name.replace('-', ""))
}
