//! What an element is and what it is called, as far as a snapshot can tell.

use super::{NodeKind, NodeRef};
use crate::text::collapse;

const INLINE_TAGS: [&str; 18] = [
    "a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "kbd", "mark", "s", "small", "span", "strong", "sub",
    "sup", "u",
];
const INPUT_TYPES: [&str; 22] = [
    "button",
    "checkbox",
    "color",
    "date",
    "datetime-local",
    "email",
    "file",
    "hidden",
    "image",
    "month",
    "number",
    "password",
    "radio",
    "range",
    "reset",
    "search",
    "submit",
    "tel",
    "text",
    "time",
    "url",
    "week",
];
/// Names are for labels and word lists, so a wrapper around a whole page need not be read to its end.
const NAME_BYTES: usize = 400;

impl<'a> NodeRef<'a> {
    /// An `input`'s type in lower case; empty for other elements.
    pub fn input_type(self) -> &'static str {
        if self.tag() != "input" {
            return "";
        }
        INPUT_TYPES.into_iter().find(|kind| self.attr_is("type", kind)).unwrap_or("text")
    }

    /// Whether a visitor types or chooses a value in it.
    pub fn is_field(self) -> bool {
        matches!(self.tag(), "select" | "textarea")
            || !matches!(self.input_type(), "" | "hidden" | "button" | "submit" | "reset" | "image")
    }

    /// Whether it would submit a form that it is in.
    pub fn is_submit(self) -> bool {
        matches!(self.input_type(), "submit" | "image")
            || (self.tag() == "button" && !self.attr_is("type", "button") && !self.attr_is("type", "reset"))
    }

    /// The form that a field or a button belongs to.
    pub fn form(self) -> Option<Self> {
        self.references("form").next().or_else(|| self.ancestors().find(|node| node.tag() == "form"))
    }

    /// Whether it is disabled, by itself, by a fieldset or by `aria-disabled`.
    pub fn is_disabled(self) -> bool {
        let can_be =
            |node: Self| matches!(node.tag(), "button" | "input" | "select" | "textarea" | "option" | "fieldset");
        let in_legend_of = |fieldset: Self| {
            fieldset.children().find(|child| child.tag() == "legend").is_some_and(|legend| legend.contains(self))
        };
        self.self_and_ancestors().any(|node| {
            node.attr_is("aria-disabled", "true")
                || (node.has_attr("disabled")
                    && (node.tag().contains('-') || (can_be(node) && can_be(self) && !in_legend_of(node))))
        })
    }

    /// The first token of `role`, or else the role that the tag implies; empty when it has none of note.
    pub fn role(self) -> &'a str {
        if let Some(role) = self.attr("role").and_then(|roles| roles.split_ascii_whitespace().next()) {
            return role;
        }
        self.implied_role()
    }

    /// The role that the tag implies, for controls, landmarks, headings and pictures. Accessibility checks add the rest.
    #[doc(hidden)]
    pub fn implied_role(self) -> &'a str {
        let in_section =
            || self.ancestors().any(|node| matches!(node.tag(), "article" | "aside" | "main" | "nav" | "section"));
        match (self.tag(), self.input_type()) {
            ("a" | "area", _) if self.is_link() => "link",
            ("button", _) | (_, "button" | "submit" | "reset" | "image") => "button",
            (_, kind @ ("checkbox" | "radio")) => kind,
            (_, "range") => "slider",
            (_, "number") => "spinbutton",
            (_, "search") => "searchbox",
            ("textarea", _) | (_, "text" | "email" | "tel" | "url" | "password") => "textbox",
            ("select", _) => "combobox",
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => "heading",
            ("img", _) => "img",
            ("nav", _) => "navigation",
            ("aside", _) => "complementary",
            ("header", _) if !in_section() => "banner",
            ("footer", _) if !in_section() => "contentinfo",
            (tag @ ("main" | "dialog" | "form" | "search" | "table" | "option"), _) => tag,
            _ => "",
        }
    }

    /// Whether it is a link, a button, a field or a widget with a role like theirs.
    pub fn is_interactive(self) -> bool {
        self.is_link()
            || self.is_field()
            || matches!(self.tag(), "summary" | "button")
            || matches!(
                self.role(),
                "link"
                    | "button"
                    | "tab"
                    | "checkbox"
                    | "radio"
                    | "switch"
                    | "slider"
                    | "combobox"
                    | "textbox"
                    | "menuitem"
                    | "menuitemcheckbox"
                    | "menuitemradio"
            )
    }

    /// Whether its role is that of a dialog, open or not.
    pub fn is_dialog(self) -> bool {
        matches!(self.role(), "dialog" | "alertdialog")
    }

    /// A heading's level.
    pub fn heading_level(self) -> Option<u32> {
        let stated = || self.attr("aria-level").and_then(|level| level.trim().parse().ok());
        let implied = || self.tag().strip_prefix('h').and_then(|level| level.parse().ok());
        (self.role() == "heading").then(|| stated().or_else(implied).unwrap_or(2))
    }

    /// The rendered text in and under it, with white space collapsed.
    pub fn text(self) -> String {
        self.gather(usize::MAX, |node| node.is_text() && node.is_rendered())
    }

    /// The text in and under it that a visitor can see.
    pub fn shown_text(self) -> String {
        self.gather(usize::MAX, |node| node.is_text() && node.is_shown())
    }

    /// What a sighted visitor would call it, for labels and word lists. Fingerprints rest on it.
    ///
    /// Unlike the accessible name, it reads text that is hidden from assistive technology, and the content of any element.
    pub fn name(self) -> String {
        let attr = |name: &str| self.attr(name).map(collapse);
        let joined =
            |nodes: &mut dyn Iterator<Item = Self>| Some(nodes.map(Self::content).collect::<Vec<_>>().join(" "));
        let is_button_input = matches!(self.input_type(), "button" | "submit" | "reset");
        let sources: [&dyn Fn() -> Option<String>; 8] = [
            &|| joined(&mut self.references("aria-labelledby")),
            &|| attr("aria-label"),
            &|| self.is_field().then(|| joined(&mut self.labels())).flatten(),
            &|| attr("alt"),
            &|| is_button_input.then(|| attr("value").unwrap_or_else(|| self.input_type().replace("button", ""))),
            &|| (!self.is_field() && self.tag() != "iframe").then(|| self.content()),
            &|| attr("title"),
            &|| attr("placeholder"),
        ];
        sources.iter().filter_map(|source| source()).find(|name| !name.trim().is_empty()).unwrap_or_default()
    }

    /// What to call it in a report: its name, or failing that the file that it shows.
    pub(super) fn label(self) -> String {
        if !self.is_element() {
            return collapse(self.data());
        }
        let name = if self.is_document_root() || self.tag() == "body" { String::new() } else { self.name() };
        let file = || self.attr("src").filter(|src| !src.starts_with("data:"))?.rsplit('/').next().map(String::from);
        if name.is_empty() { file().unwrap_or_default() } else { name }
    }

    /// Text and picture names under it. A hidden element is read whole, as `aria-labelledby` reads it.
    fn content(self) -> String {
        let hidden = !self.is_rendered();
        self.gather(NAME_BYTES, |node| {
            let parent = node.parent().map_or("", Self::tag);
            parent == "title" || (!matches!(parent, "script" | "style") && (hidden || node.is_rendered()))
        })
    }

    fn gather(self, limit: usize, counts: impl Fn(Self) -> bool) -> String {
        let mut text = String::new();
        let mut block_ends: Vec<u32> = Vec::new();
        for node in self.self_and_descendants() {
            while block_ends.pop_if(|end| *end <= node.index).is_some() {
                text.push(' ');
            }
            if node.is_element() && !node.is_inline() {
                block_ends.push(node.end());
                text.push(' ');
            }
            match node.kind() {
                NodeKind::Text if node.data().trim().is_empty() => text.push(' '),
                NodeKind::Text if counts(node) => text.push_str(node.data()),
                NodeKind::Pseudo
                    if node.tag() != "::marker" && node.data().contains(char::is_alphabetic) && counts(node) =>
                {
                    text.push_str(node.data())
                }
                NodeKind::Element if node != self => {
                    if let Some(name) = node.attr("aria-label").or(node.attr("alt")).filter(|_| counts(node)) {
                        text.extend([" ", name, " "]);
                    }
                }
                _ => {}
            }
            if text.len() > limit && text.split_whitespace().map(str::len).sum::<usize>() > limit {
                break;
            }
        }
        collapse(&text)
    }

    /// Whether it flows within a line, so that no word ends at its edges.
    pub fn is_inline(self) -> bool {
        match self.has_box() {
            true => self.style("display") == "inline" && self.tag() != "br",
            false => INLINE_TAGS.contains(&self.tag()) || self.tag() == "slot",
        }
    }
}
