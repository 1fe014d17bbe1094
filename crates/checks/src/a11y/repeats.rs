//! Tells what a page repeats from other pages of its site from what is its own.

use std::collections::HashSet;

use sitegauge_core::evidence::access::LinkedPage;
use sitegauge_core::text::collapse;
use sitegauge_core::{Evidence, Missing, NodeRef};

use super::aria::{self, lists};
use super::semantics::{has_words, is_exposed, is_widget, role, stated};

/// A page on which content of its own follows repeated content.
pub struct Repeats<'a> {
    pub linked: &'a LinkedPage,
    /// The index of the first node that the linked page has too.
    first_repeat: u32,
    /// Each text and named picture in order, and whether it is the page's own and follows repeated content.
    content: Vec<(NodeRef<'a>, bool)>,
}

impl<'a> Repeats<'a> {
    /// None where there is nothing to bypass.
    pub fn of(evidence: &'a Evidence) -> Result<Option<Self>, Missing> {
        let Some((linked, body)) = evidence.access.linked_page.get()?.as_ref().zip(evidence.markup()?.body()) else {
            return Ok(None);
        };
        let set = |texts: &'a [String]| texts.iter().map(String::as_str).collect::<HashSet<_>>();
        let (texts, headings) = (set(&linked.texts), set(&linked.headings));
        let mut first_repeat = None;
        let perceivable =
            body.descendants().filter(|node| is_content(*node) && node.in_main_frame() && node.is_rendered());
        let content = perceivable.map(|node| {
            let text = collapse(node.attr("alt").unwrap_or(node.data()));
            // The other page's menu has a link with the words of this page's heading.
            let repeated =
                texts.contains(text.as_str()) && (heading_of(node).is_none() || headings.contains(text.as_str()));
            first_repeat = first_repeat.or(repeated.then(|| node.index()));
            (node, first_repeat.is_some() && !repeated)
        });
        let content = content.collect();
        let repeats = Self { linked, content, first_repeat: first_repeat.unwrap_or_default() };
        Ok(repeats.content.iter().any(|(_, own)| *own).then_some(repeats))
    }

    fn own(&self) -> impl Iterator<Item = NodeRef<'a>> {
        self.content.iter().filter(|(_, own)| *own).map(|(node, _)| *node)
    }

    /// Whether the first content at or after a node is the page's own.
    fn begins_own_content(&self, node: NodeRef<'_>) -> bool {
        let first = self.content.partition_point(|(content, _)| content.index() < node.index());
        self.content.get(first).is_some_and(|(_, own)| *own)
    }

    pub fn has_heading(&self) -> bool {
        self.own().any(|node| heading_of(node).is_some() && node.is_shown() && is_exposed(node))
    }

    /// A `main` that leaves some repeated content out may start with more, such as a breadcrumb.
    pub fn has_landmark(&self) -> bool {
        let is_landmark = |outer: NodeRef<'_>| match role(outer) {
            "main" => outer.index() > self.first_repeat,
            role => lists(aria::LANDMARKS, role) && self.begins_own_content(outer),
        };
        self.own().any(|node| node.ancestors().any(|outer| is_landmark(outer) && is_exposed(outer)))
    }

    /// Whether a link leads to the page's own content.
    pub fn has_link(&self) -> bool {
        self.elements().filter_map(super::skip_link::destination).any(|target| self.begins_own_content(target))
    }

    /// Whether it has a control that runs a script, which might skip or fold a block.
    pub fn has_scripted_control(&self) -> bool {
        let is_scripted = |node: NodeRef<'_>| match node.attr("href") {
            Some(address) => address == "#" || address.starts_with("javascript:") || node.has_attr("onclick"),
            None => node.tag() == "summary" || node.has_attr("onclick") || (is_widget(node) && !node.is_field()),
        };
        self.elements().any(|node| is_scripted(node) && node.is_rendered())
    }

    fn elements(&self) -> impl Iterator<Item = NodeRef<'a>> {
        self.content.first().into_iter().flat_map(|(node, _)| node.snapshot().elements())
    }
}

fn is_content(node: NodeRef<'_>) -> bool {
    has_words(node) || (node.tag() == "img" && stated(node, "alt").is_some())
}

fn heading_of(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    node.ancestors().find(|outer| outer.heading_level().is_some())
}
