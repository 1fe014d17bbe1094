//! Utility classes, and the line of markup that gives an element one.

use sitegauge_core::styles::Declaration;
use sitegauge_core::{NodeRef, Source};

use crate::tree::{MARKUP_ENDINGS, Tree, page_path};

/// What stands before the first dash in the utility classes of Tailwind, Bootstrap and their like.
const UTILITY_FAMILIES: &str = "p px py pt pr pb pl ps pe m mx my mt mr mb ml ms me w h min max size gap space text bg \
    font fw fs lh leading tracking border rounded shadow opacity ring outline flex grid col items justify self align \
    order d top right bottom left inset from via to fill stroke basis aspect object decoration";
const UTILITY_WORDS: &str =
    "flex grid block inline hidden border rounded shadow underline italic uppercase absolute relative";
/// How many lines from a tag its other attributes and its text are looked for.
const NEARBY: usize = 4;

/// A class without its variants, as `px-3` of `md:hover:px-3`.
fn bare(class: &str) -> &str {
    class.rsplit(':').next().unwrap_or(class).trim_start_matches(['!', '-'])
}

fn is_utility(class: &str) -> bool {
    match bare(class).split_once('-') {
        Some((family, _)) => UTILITY_FAMILIES.split_whitespace().any(|known| known == family),
        None => UTILITY_WORDS.split_whitespace().any(|known| known == bare(class)),
    }
}

fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_')
}

/// Whether `text` holds `word`, and not as a part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(|letter| is_name(letter) || letter == ':')
            && !text[at + word.len()..].starts_with(is_name)
    })
}

/// The class that brings in a declaration, where the class is what to change and not its rule.
pub fn class_to_change<'a>(declaration: &Declaration, owner: NodeRef<'a>, expected: Option<&str>) -> Option<&'a str> {
    let selectors = declaration.selector.replace('\\', "");
    let is_subject = |class: &&str| {
        selectors
            .split(',')
            .filter_map(|selector| selector.trim().strip_prefix('.')?.strip_prefix(*class))
            .any(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    let class = owner.classes().find(is_subject)?;
    let others = || expected.unwrap_or_default().split_ascii_whitespace();
    let is_variant = |other: &str| {
        class.contains('-')
            && other.split('-').next() == class.split('-').next()
            && !owner.classes().any(|own| own == other)
    };
    // If the reference has the class too, then its rule is what has changed.
    (others().all(|other| other != class) && (is_utility(class) || others().any(is_variant))).then_some(class)
}

/// The one utility class that the reference has besides all of the element's own.
pub fn class_to_add<'a>(owner: NodeRef<'_>, expected: &'a str) -> Option<&'a str> {
    let mut extra = expected.split_ascii_whitespace().filter(|class| owner.classes().all(|own| own != *class));
    let keeps_own = owner.classes().all(|own| expected.split_ascii_whitespace().any(|class| class == own));
    extra.next().filter(|class| keeps_own && is_utility(class) && extra.next().is_none())
}

/// The one line that holds `word` and fits the element best by its other classes, id, tag, text and page.
pub fn find(tree: &Tree, element: NodeRef<'_>, word: &str) -> Option<Source> {
    let page = element.frame().and_then(|frame| frame.url.as_ref()).map(page_path).unwrap_or_default();
    let text = element.descendants().filter(|node| node.is_text()).find_map(|node| node.data().trim().lines().next());
    let text: Option<String> = text.map(|text| text.chars().take(24).collect());
    let (classes, tag) = (element.classes().count(), format!("<{}", element.tag()));
    let whole = element.attr("class").map(|classes| format!("\"{classes}\""));
    let mut scored = Vec::new();
    for (file, content) in tree.written(&MARKUP_ENDINGS).into_iter().filter(|file| file.1.contains(word)) {
        let lines: Vec<_> = content.lines().collect();
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| has_word(line, word)) {
            let around = &lines[at.saturating_sub(NEARBY)..lines.len().min(at + NEARBY + 1)];
            let on_line = element.classes().filter(|class| has_word(line, class)).count();
            if element.classes().filter(|class| around.iter().any(|line| has_word(line, class))).count() * 2 < classes {
                continue;
            }
            let lines_to_text =
                text.as_ref().and_then(|text| lines[at..].iter().take(NEARBY * 3).position(|line| line.contains(text)));
            let signs = [
                (element.attr("id").is_some_and(|id| !id.is_empty() && has_word(line, id)), 20),
                (whole.as_ref().is_some_and(|whole| line.contains(whole)), 6),
                (line.contains(&tag), 3),
                (page.ends_with(&format!("/{file}")), 4),
            ];
            let score = signs.iter().filter(|sign| sign.0).map(|sign| sign.1).sum::<usize>()
                + on_line * 4
                + lines_to_text.map_or(0, |lines| NEARBY * 3 - lines);
            scored.push((score, Source::new(&file, at as u32 + 1)));
        }
    }
    scored.sort_by_key(|entry| entry.0);
    let (best, source) = scored.pop()?;
    scored.last().is_none_or(|second| second.0 < best).then_some(source)
}
