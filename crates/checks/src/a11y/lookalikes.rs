//! Text that only looks like a heading or a list.

use sitegauge_core::NodeRef;

use super::semantics::has_words;

/// A heading is shorter than this, and the text that it heads is longer than the other.
const LONGEST_HEADING: usize = 70;
const SHORTEST_PROSE: usize = 40;
const BOLD: f64 = 600.0;
const LARGER: f64 = 1.2;
const FEWEST_ITEMS: usize = 3;

/// A short, prominent block of its own before a paragraph.
pub fn looks_like_heading(node: NodeRef<'_>) -> bool {
    let is_plain = |it: NodeRef<'_>| !it.has_attr("role") && !it.is_interactive() && it.heading_level().is_none();
    let siblings =
        || node.parent().into_iter().flat_map(NodeRef::children).filter(|it| it.is_element() && it.is_shown());
    let is_candidate = matches!(node.tag(), "p" | "div")
        && node.has_box()
        && node.is_shown()
        && node.descendants().take(6).count() < 6;
    let Some(words) = node.descendants().find(|it| has_words(*it)).filter(|_| is_candidate) else { return false };
    let next = siblings()
        .find(|it| it.index() > node.index())
        .filter(|it| it.tag() == "p" && it.text().len() >= SHORTEST_PROSE);
    let Some(prose) = next.and_then(|it| it.descendants().find(|text| has_words(*text))) else { return false };
    let [size, prose_size, weight, prose_weight] =
        [(words, "font-size"), (prose, "font-size"), (words, "font-weight"), (prose, "font-weight")]
            .map(|(it, name)| it.number(name).unwrap_or_default());
    let text = node.text();
    // What follows a heading is its subtitle.
    let follows_heading = siblings()
        .take_while(|it| *it != node)
        .last()
        .is_some_and(|it| it.heading_level().is_some() && it.number("font-size") < Some(size * 1.5));
    (size >= prose_size * LARGER || (weight >= BOLD && prose_weight < BOLD && size >= prose_size))
        && text.len() <= LONGEST_HEADING
        && text.starts_with(char::is_alphabetic)
        && !text.ends_with(['.', '!', ':', ','])
        && node.descendants().filter(|it| has_words(*it)).count() == 1
        && !follows_heading
        && node.descendants().chain(node.self_and_ancestors().take(2)).all(|it| it.is_text() || is_plain(it))
        && !node
            .ancestors()
            .any(|outer| matches!(outer.tag(), "a" | "button" | "label" | "li" | "td" | "blockquote" | "aside"))
}

/// Whether its lines, or its paragraphs, start with bullets or numbers that were typed.
pub fn looks_like_list(node: NodeRef<'_>) -> bool {
    let starts_item = |text: &str| {
        let text = text.trim_start();
        let after_number = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let rest = if after_number.len() < text.len() {
            after_number.strip_prefix(['.', ')'])
        } else {
            text.strip_prefix(['*', '-', '•', '·', '–'])
        };
        rest.is_some_and(|rest| rest.starts_with(char::is_whitespace) && rest.contains(char::is_alphabetic))
    };
    let has_breaks = node.children().any(|child| child.tag() == "br");
    let starts = node.children().filter_map(|child| match child.tag() {
        "p" | "div" => child.children().find(|text| has_words(*text)),
        _ => (has_breaks && child.is_text()).then_some(child),
    });
    starts.filter(|text| text.is_rendered() && starts_item(text.data())).count() >= FEWEST_ITEMS
        && !node.self_and_ancestors().any(|outer| matches!(outer.tag(), "pre" | "code" | "textarea"))
}
