//! What is known of an element whose tag is looked for.

use sitegauge_core::{NodeRef, Target};

use crate::wording::letters;

/// Roles whose text is a value that was chosen or typed, and so stands in another tag or in none.
const VALUE_ROLES: [&str; 5] = ["combobox", "textbox", "searchbox", "spinbutton", "listbox"];
const FIELD_TAGS: [&str; 3] = ["input", "select", "textarea"];
/// More text than this belongs to a container, which its text does not tell from its children.
const LONGEST_TEXT: usize = 1200;
/// How many texts around an element, and of what least length, say which file it comes from.
const NEIGHBOURS: usize = 8;
const SHORTEST_NEIGHBOUR: usize = 6;

/// An element as a page had it.
pub struct Element<'a> {
    /// None where a finding's own description is all that is left of it.
    pub(crate) node: Option<NodeRef<'a>>,
    pub(crate) tag: &'a str,
    attributes: Vec<(&'a str, String)>,
    /// Its text as it is shown. A field has none.
    pub(crate) text: String,
    /// The [`letters`] of its text, and of its name.
    pub(crate) words: String,
    pub(crate) name: String,
    pub(crate) has_own_text: bool,
    pub(crate) is_field: bool,
    pub(crate) is_control: bool,
}

impl<'a> From<NodeRef<'a>> for Element<'a> {
    fn from(node: NodeRef<'a>) -> Self {
        let node = node.element();
        let is_field = node.is_field() || VALUE_ROLES.contains(&node.role());
        let text = if is_field { String::new() } else { text_of(node) };
        Self {
            node: Some(node),
            tag: node.tag(),
            attributes: node.attributes().map(|(name, value)| (name, value.into())).collect(),
            words: letters(&text),
            text,
            name: if node.is_interactive() || is_field { letters(&node.name()) } else { String::new() },
            has_own_text: node.children().any(|child| child.is_text() && !child.data().trim().is_empty()),
            is_field,
            is_control: node.is_interactive() || is_field,
        }
    }
}

/// For a control that only a click revealed, which no snapshot holds.
impl<'a> From<&'a Target> for Element<'a> {
    fn from(target: &'a Target) -> Self {
        let (tag, marks) = target.element.split_at(target.element.find(['#', '.']).unwrap_or(target.element.len()));
        let attribute = match marks.strip_prefix('#') {
            Some(id) => ("id", id.into()),
            None => ("class", marks.replace('.', " ")),
        };
        let is_field = FIELD_TAGS.contains(&tag);
        let text = if is_field { String::new() } else { target.label.clone() };
        Self {
            node: None,
            tag,
            attributes: vec![attribute],
            words: letters(&text),
            text,
            name: letters(&target.label),
            has_own_text: true,
            is_field,
            is_control: true,
        }
    }
}

impl Element<'_> {
    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1.as_str())
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }

    /// The texts that are nearest to it in the page, its own aside.
    pub(crate) fn neighbours(&self) -> Vec<&str> {
        let mut found = Vec::new();
        let lineage = self.node.into_iter().flat_map(NodeRef::self_and_ancestors);
        for (inner, outer) in lineage.filter_map(|inner| Some((inner, inner.parent()?))) {
            let siblings = outer.children().filter(|child| *child != inner);
            let texts = siblings.flat_map(NodeRef::self_and_descendants).filter(|node| is_prose(*node));
            let long = texts.map(|text| text.data().trim()).filter(|text| text.len() >= SHORTEST_NEIGHBOUR);
            found.extend(long.take(NEIGHBOURS - found.len()));
            if found.len() == NEIGHBOURS {
                break;
            }
        }
        found
    }
}

/// Whether it is text for a visitor, shown or not.
pub fn is_prose(node: NodeRef<'_>) -> bool {
    let holder = node.parent().map_or("", NodeRef::tag);
    node.is_text() && !matches!(holder, "script" | "style" | "noscript" | "iframe")
}

/// The start of all the text under a node, as the DOM has it.
pub fn text_of(node: NodeRef<'_>) -> String {
    let mut text = String::new();
    for piece in node.descendants().filter(|inner| is_prose(*inner)).map(NodeRef::data) {
        text += if piece.trim().is_empty() { "" } else { piece };
        if text.len() > LONGEST_TEXT {
            break;
        }
    }
    text.trim().into()
}
