//! Language tags, and the text that each one governs.

use language_tags::LanguageTag;
use sitegauge_core::NodeRef;

use super::semantics::{has_words, is_exposed, stated};

/// The first subtag in lower case, if the IANA registry has it as a language.
pub fn primary_language(tag: &str) -> Option<String> {
    let primary = tag.split('-').next()?.to_ascii_lowercase();
    LanguageTag::parse(&primary).is_ok_and(|tag| tag.validate().is_ok()).then_some(primary)
}

/// Whether an element sets a language. An empty `lang` says that the language is unknown.
pub fn declares_language(node: NodeRef<'_>) -> bool {
    node.attr("lang").is_some_and(|tag| !tag.is_empty())
}

/// The pieces of text that take their language from this element: what is seen or heard, names included.
pub fn governed_text(element: NodeRef<'_>) -> impl Iterator<Item = (NodeRef<'_>, String)> {
    let mut skipped: Option<NodeRef<'_>> = None;
    let governed = element.self_and_descendants().filter(move |node| {
        let is_inside_skipped = skipped.is_some_and(|skipped| skipped.contains(*node));
        if !is_inside_skipped && *node != element && (declares_language(*node) || node.is_document_root()) {
            skipped = Some(*node);
            return false;
        }
        !is_inside_skipped
    });
    governed.filter_map(|node| {
        if node.is_text() {
            let counts = has_words(node) && (node.is_shown() || is_exposed(node));
            return counts.then(|| (node, node.data().to_owned()));
        }
        let pointed = || node.references("aria-labelledby").next().map(NodeRef::name);
        let name = pointed()
            .or_else(|| ["aria-label", "alt", "title"].iter().find_map(|name| stated(node, name)).map(String::from))?;
        is_exposed(node).then_some((node, name))
    })
}
