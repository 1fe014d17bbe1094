use sitegauge_core::finding::Basis;

use super::semantics::has_words;
use super::{WIDENED, judge_each};
use crate::prelude::*;

check! {
    /// A link within a sentence differs from the words around it by more than its hue.
    ///
    /// An underline, a border, a background, another weight or face, or a contrast of 3:1 with those words will do.
    /// A link that has their very colour, and none of those, cannot be seen at all.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>Please read <a href="about.html" style="color: #006; text-decoration: none">our rules</a> before you come.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>Please read <a href="about.html">our rules</a> before you come.</p>
    /// ```
    "a11y.link-in-text",
    styles: &["color", "background-color", "background-image", "border-bottom-width", "box-shadow", "font-family", "font-size", "font-style", "font-weight", "text-decoration-line"],
    severity: Severity::Low,
    pillar: Pillar::Accessibility,
    wcag: &["1.4.1"],
    fix: "Underline links in running text.",
}

/// Fewer words than this around a link make a label or a list, not a sentence.
const SENTENCE_WORDS: usize = 5;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let links =
        evidence.first_view()?.snapshot.elements().filter(|node| node.is_link() && node.is_inline() && node.is_shown());
    let in_sentences = links.filter_map(|link| {
        let mut prose = link.parent()?.children().filter(|node| has_words(*node)).peekable();
        let around = *prose.peek()?;
        prose
            .flat_map(|text| text.data().split_whitespace().filter(|word| word.contains(char::is_alphabetic)))
            .nth(SENTENCE_WORDS - 1)?;
        Some((link, link.descendants().find(|node| has_words(*node))?, around))
    });
    judge_each(findings, in_sentences, ("link", "standing out from the sentence"), |(link, words, around)| {
        let ratio = words.color("color")?.contrast(around.color("color")?);
        let has_own_face = ["font-family", "font-size", "font-style", "font-weight"]
            .iter()
            .any(|name| words.style(name) != around.style(name));
        let is_marked = has_own_face || link.self_and_descendants().any(|node| !node.is_text() && is_decorated(node));
        if !is_marked && ratio <= 1.0 {
            let finding =
                Observation::warn("the link looks like the words around it").expected("an underline").on(link);
            return Some(finding.basis(&[Basis::ComputedStyle]).property("text-decoration-line").since(WIDENED));
        }
        (!is_marked && ratio < 3.0).then(|| {
            Observation::warn(format!(
                "only its colour marks the link, at {:.2}:1 to the words around it",
                (ratio * 100.0).floor() / 100.0
            ))
            .expected("an underline, or 3:1")
            .on(link)
            .basis(&[Basis::ComputedStyle])
            .property("text-decoration-line")
        })
    });
    Ok(())
}

fn is_decorated(node: NodeRef<'_>) -> bool {
    let plain = [
        ("text-decoration-line", "none"),
        ("border-bottom-width", "0px"),
        ("box-shadow", "none"),
        ("background-image", "none"),
        ("background-color", "rgba(0, 0, 0, 0)"),
    ];
    let is_icon = !node.is_element() || matches!(node.tag(), "svg" | "img");
    node.has_box() && (is_icon || plain.iter().any(|(name, value)| node.style(name) != *value))
}
