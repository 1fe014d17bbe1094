//! What an element is to assistive technology and to the keyboard, in the terms of the W3C ACT rules.

use sitegauge_core::{Evidence, NodeRef};

use super::aria::{self, lists};

/// The first valid token of `role`.
pub fn explicit_role(node: NodeRef<'_>) -> Option<&'static str> {
    node.attr("role")?.split_ascii_whitespace().find_map(aria::role_named)
}

/// Whether the author asks for it to be left out, by its role or by an empty `alt`.
pub fn is_marked_decorative(node: NodeRef<'_>) -> bool {
    explicit_role(node).map_or(node.tag() == "img" && node.attr("alt") == Some(""), |role| role == "none")
}

/// The first of its attributes that ARIA allows on any element, and that therefore keeps it in the tree.
pub fn global_attribute(node: NodeRef<'_>) -> Option<&str> {
    let mut names = node.attributes().map(|(name, _)| name);
    // The braille properties only respell others, and mean nothing alone.
    let counts = |name: &str| name != "aria-hidden" && !name.starts_with("aria-braille");
    names.find(|name| counts(name) && aria::attribute(name).is_some_and(|known| known.roles.is_none()))
}

/// The role that browsers give it. Empty for an element that ARIA has no role for.
pub fn role(node: NodeRef<'_>) -> &'static str {
    match is_marked_decorative(node) {
        true if is_focusable(node) || global_attribute(node).is_some() => implicit_role(node),
        true => "none",
        false => explicit_role(node).unwrap_or_else(|| implicit_role(node)),
    }
}

/// The role that its tag implies.
pub fn implicit_role(node: NodeRef<'_>) -> &'static str {
    let is_named = || ["aria-label", "aria-labelledby", "title"].iter().any(|name| stated(node, name).is_some());
    match node.tag() {
        "a" | "area" if node.has_attr("href") || node.has_attr("xlink:href") => "link",
        "a" | "b" | "bdi" | "bdo" | "body" | "data" | "div" | "i" | "pre" | "q" | "samp" | "slot" | "small"
        | "span" | "u" => "generic",
        "p" => "paragraph",
        "li" if node.parent().is_some_and(|list| list.tag() != "div" && role(list) == "none") => "none",
        "li" => "listitem",
        "ul" | "ol" | "menu" => "list",
        "input" if node.input_type() == "password" => "",
        "input" if node.has_attr("list") && matches!(node.implied_role(), "textbox" | "searchbox") => "combobox",
        "select"
            if node.has_attr("multiple")
                || node.attr("size").is_some_and(|size| !matches!(size.trim(), "" | "0" | "1")) =>
        {
            "listbox"
        }
        "tr" | "td" | "th" | "thead" | "tbody" | "tfoot" | "caption" => table_part_role(node),
        "header" | "footer" if node.implied_role().is_empty() => "sectionheader",
        "section" if is_named() => "region",
        "section" => "generic",
        "address" | "details" | "fieldset" | "hgroup" | "optgroup" => "group",
        "hr" => "separator",
        "progress" => "progressbar",
        "output" => "status",
        "svg" => "graphics-document",
        "em" => "emphasis",
        "del" | "s" => "deletion",
        "ins" => "insertion",
        "sub" => "subscript",
        "sup" => "superscript",
        "dfn" => "term",
        tag @ ("article" | "blockquote" | "code" | "figure" | "mark" | "math" | "meter" | "strong" | "time") => {
            aria::role_named(tag).unwrap_or_default()
        }
        _ => aria::role_named(node.implied_role()).unwrap_or_default(),
    }
}

/// The parts of a table have roles only so long as it is a table.
fn table_part_role(part: NodeRef<'_>) -> &'static str {
    let table = part.ancestors().find(|outer| outer.tag() == "table").map_or("", role);
    match part.tag() {
        _ if !is_table_role(table) => "none",
        "tr" => "row",
        "td" if table == "table" => "cell",
        "td" => "gridcell",
        "th" if part.attr_is("scope", "row") || part.attr_is("scope", "rowgroup") => "rowheader",
        "th" => "columnheader",
        "caption" => "caption",
        _ => "rowgroup",
    }
}

pub fn is_table_role(role: &str) -> bool {
    matches!(role, "table" | "grid" | "treegrid")
}

pub fn is_widget(node: NodeRef<'_>) -> bool {
    lists(aria::WIDGETS, role(node))
}

/// An attribute's value, unless that is blank.
pub fn stated<'a>(node: NodeRef<'a>, attribute: &str) -> Option<&'a str> {
    node.attr(attribute).map(str::trim).filter(|value| !value.is_empty())
}

/// Whether it is rendered, counting elements that never have a box of their own by what shows them.
pub fn is_present(node: NodeRef<'_>) -> bool {
    match node.tag() {
        "option" | "optgroup" => {
            node.ancestors().find(|outer| outer.tag() == "select").is_some_and(NodeRef::is_rendered)
        }
        "area" => node.ancestors().find(|outer| outer.tag() == "map").is_some_and(|map| {
            let uses = |image: NodeRef<'_>| {
                image.attr("usemap").and_then(|name| name.strip_prefix('#')) == map.attr("name").or(map.attr("id"))
            };
            node.snapshot().elements().any(|image| image.has_attr("usemap") && uses(image) && image.is_rendered())
        }),
        _ => node.is_rendered(),
    }
}

/// Whether assistive technology gets it, or would if its role were not `none`.
pub fn is_exposed(node: NodeRef<'_>) -> bool {
    is_present(node)
        && !node.self_and_ancestors().any(|outer| outer.attr_is("aria-hidden", "true") || outer.has_attr("inert"))
}

/// `tabindex`, read as HTML reads an integer.
pub fn tab_index(node: NodeRef<'_>) -> Option<i64> {
    let value = node.attr("tabindex")?.trim_start();
    let end =
        value.char_indices().find(|(at, letter)| !letter.is_ascii_digit() && (*at > 0 || !matches!(letter, '+' | '-')));
    value.get(..end.map_or(value.len(), |(at, _)| at))?.parse().ok()
}

/// Whether it is the `summary` that opens its `details`.
pub fn is_disclosure(node: NodeRef<'_>) -> bool {
    let details = || node.parent().filter(|parent| parent.tag() == "details");
    node.tag() == "summary"
        && details().and_then(|details| details.children().find(|child| child.tag() == "summary")) == Some(node)
}

/// Whether its markup lets it take the focus.
pub fn is_focusable(node: NodeRef<'_>) -> bool {
    let is_control = matches!(node.tag(), "button" | "input" | "select" | "textarea");
    let in_disabled_group = || {
        let mut groups = node.ancestors().filter(|outer| outer.tag() == "fieldset" && outer.has_attr("disabled"));
        groups.any(|group| {
            !group.children().find(|child| child.tag() == "legend").is_some_and(|legend| legend.contains(node))
        })
    };
    if is_control {
        return node.input_type() != "hidden" && !node.has_attr("disabled") && !in_disabled_group();
    }
    node.is_link()
        || tab_index(node).is_some()
        || is_disclosure(node)
        || matches!(node.tag(), "iframe" | "frame")
        || (matches!(node.tag(), "audio" | "video") && node.has_attr("controls"))
        || (node.has_attr("contenteditable") && !node.attr_is("contenteditable", "false"))
}

/// Whether `inert` or an open modal dialog keeps all input from it.
pub fn is_inert(node: NodeRef<'_>, evidence: &Evidence) -> bool {
    let modal = evidence.access.modal.and_then(|modal| node.snapshot().node(modal));
    modal.is_some_and(|modal| !modal.contains(node)) || node.self_and_ancestors().any(|outer| outer.has_attr("inert"))
}

/// Whether the Tab key stops at it.
pub fn is_tab_stop(node: NodeRef<'_>, evidence: &Evidence) -> bool {
    is_focusable(node)
        && tab_index(node).is_none_or(|index| index >= 0)
        && is_present(node)
        && !is_inert(node, evidence)
}

/// Whether it is a text node with more than white space in it.
pub fn has_words(node: NodeRef<'_>) -> bool {
    node.is_text() && !node.data().trim().is_empty()
}
