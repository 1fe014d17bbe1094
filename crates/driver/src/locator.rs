//! Finds the elements that a visitor would mean by a name. It reads a snapshot and touches no page.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use sitegauge_core::text::{collapse, shorten};
use sitegauge_core::{NodeRef, Snapshot};

/// An element with more nodes than this is a region of the page, which nobody names by all of its text.
const LARGEST_NAMED: usize = 200;
const NAMES_OFFERED: usize = 3;
const LONGEST_OFFER: usize = 60;

/// How a step names its element.
#[derive(Debug, Clone, PartialEq)]
pub enum Locator<'a> {
    /// An accessible name, a label or shown text.
    Name(&'a str),
    Css(String),
    XPath(&'a str),
    /// An element without a name, by its role and the locator of an ancestor.
    Inside {
        role: &'a str,
        ancestor: &'a str,
    },
}

impl<'a> Locator<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.split_once('=') {
            Some(("css", selector)) => Self::Css(selector.trim().into()),
            Some(("xpath", path)) => Self::XPath(path),
            Some(("role", rest)) if let Some((role, ancestor)) = rest.split_once(" in ") => {
                Self::Inside { role, ancestor }
            }
            Some(("testid", id)) => {
                let quoted = id.trim().replace('\\', "\\\\").replace('"', "\\\"");
                let attributes = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
                Self::Css(attributes.map(|name| format!("[{name}=\"{quoted}\"]")).join(","))
            }
            _ => Self::Name(text),
        }
    }
}

/// What a step can act on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Control,
    /// A field to type in. A recording also "types" into a select.
    Field,
    /// A select or a combobox.
    Choice,
    /// An entry of an open list.
    Option,
    /// A checkbox, a switch or a radio button.
    Toggle,
    Anything,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Control => "control",
            Self::Field => "field",
            Self::Choice => "select or combobox",
            Self::Option => "option",
            Self::Toggle => "checkbox, switch or radio button",
            Self::Anything => "element",
        }
    }

    /// Whether an element is of this kind, and how surely.
    fn fit(self, node: NodeRef<'_>) -> Option<Fit> {
        let is_toggle = matches!(node.role(), "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio");
        let is_editable = node.has_attr("contenteditable") && !node.attr_is("contenteditable", "false");
        let takes_text =
            (node.is_field() && !is_toggle && node.input_type() != "file") || is_editable || is_segmented(node);
        let is_option = node.tag() != "option" && matches!(node.role(), "option" | "treeitem");
        let is_control = node.is_interactive() || is_option || is_editable;
        let looks_clickable = || node.listens() || node.style("cursor") == "pointer";
        let (is_sure, may_be) = match self {
            Self::Control => (is_control, looks_clickable()),
            Self::Field => (takes_text, false),
            Self::Choice => (
                matches!(node.role(), "combobox" | "listbox") || node.attr_is("aria-haspopup", "listbox"),
                takes_text || node.has_attr("aria-haspopup"),
            ),
            Self::Option => (is_option || node.role().starts_with("menuitem"), node.tag() == "li" || looks_clickable()),
            Self::Toggle => (is_toggle, node.has_attr("aria-pressed")),
            Self::Anything => (is_control, true),
        };
        if is_sure { Some(Fit::Sure) } else { may_be.then_some(Fit::Likely) }
    }
}

/// How well an element answers to a locator. The better rank is the smaller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// It lies behind a dialog, or waits to be scrolled to before it shows.
    is_out_of_play: bool,
    pub closeness: Closeness,
    fit: Fit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Exact,
    /// The same but for letter case and the marks around it, as `Email *` and `email`.
    Alike,
    /// The name holds it as whole words.
    Part,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Sure,
    Likely,
}

/// Elements of one rank, in document order.
pub type Matches<'a> = (Rank, Vec<NodeRef<'a>>);

/// What shows, is of this kind and has this name, the best matches first.
pub fn by_name<'a>(snapshot: &'a Snapshot, name: &str, kind: Kind) -> Vec<Matches<'a>> {
    let exact = collapse(name);
    let plain = plain(name);
    let ranked = candidates(snapshot, kind).filter_map(|(node, fit, is_out_of_play)| {
        let closeness = names_of(node).iter().filter_map(|own| closeness(own, &exact, &plain)).min()?;
        // A wrapper that listens for all clicks holds every word of the page.
        let is_guess = fit == Fit::Likely && closeness == Closeness::Part && kind != Kind::Anything;
        (!is_guess).then_some((Rank { is_out_of_play, closeness, fit }, node))
    });
    grouped(ranked).into_iter().map(|(rank, nodes)| (rank, innermost(&nodes))).collect()
}

/// Of the elements that a selector found, those that show and can be acted on.
pub fn among<'a>(found: impl Iterator<Item = NodeRef<'a>>, kind: Kind) -> Vec<Matches<'a>> {
    // Whoever writes a selector knows that the element takes clicks.
    let is_of_kind = |node: NodeRef<'_>| !matches!(kind, Kind::Field | Kind::Toggle) || kind.fit(node).is_some();
    let ranked = found.filter(|node| is_of_kind(*node)).filter_map(|node| {
        let is_out_of_play = presence(node, kind)?;
        Some((Rank { is_out_of_play, closeness: Closeness::Exact, fit: Fit::Sure }, node))
    });
    grouped(ranked)
}

/// What has this role within the elements that matched. It ranks as they did.
pub fn inside<'a>(ancestors: Vec<Matches<'a>>, role: &str) -> Vec<Matches<'a>> {
    // The browser's name for the role `img`, which it also gives to a plain `svg`.
    let has_role =
        |node: &NodeRef<'_>| node.role() == role || (role == "image" && (node.role() == "img" || node.tag() == "svg"));
    let within = |(rank, nodes): Matches<'a>| {
        let inner = nodes.into_iter().flat_map(NodeRef::descendants).filter(|node| has_role(node) && node.is_shown());
        inner.map(move |node| (rank, node))
    };
    grouped(ancestors.into_iter().flat_map(within))
}

/// The names on the page that are most like one that was not found.
pub fn nearest_names(snapshot: &Snapshot, name: &str, kind: Kind) -> Vec<String> {
    let wanted = plain(name);
    let offered = candidates(snapshot, kind).filter(|(_, fit, _)| *fit == Fit::Sure || kind == Kind::Anything);
    let names = offered.filter_map(|(node, ..)| names_of(node).into_iter().find(|own| !own.is_empty()));
    let mut names: Vec<String> = names.map(|own| shorten(&own, LONGEST_OFFER)).collect();
    names.sort();
    names.dedup();
    let unlikeness = |own: &String| 1.0 - strsim::normalized_damerau_levenshtein(&plain(own), &wanted);
    names.sort_by_cached_key(|own| (unlikeness(own) * 1000.0) as u32);
    names.truncate(NAMES_OFFERED);
    names
}

/// Whether it is a field for a date or a time with a spin button for each part.
pub fn is_segmented(node: NodeRef<'_>) -> bool {
    let is_part = |inner: &NodeRef<'_>| inner.attr_is("role", "spinbutton");
    node.attr_is("role", "group") && node.descendants().take(40).filter(is_part).nth(1).is_some()
}

fn candidates(snapshot: &Snapshot, kind: Kind) -> impl Iterator<Item = (NodeRef<'_>, Fit, bool)> {
    snapshot.elements().filter_map(move |node| Some((node, kind.fit(node)?, presence(node, kind)?)))
}

/// Nothing if a visitor cannot see it; otherwise whether it is out of play.
fn presence(node: NodeRef<'_>, kind: Kind) -> Option<bool> {
    /// A link that holds only floats has no box of its own, but these first nodes in it do.
    const INNER_NODES: usize = 20;
    let shows_inside = || node.is_interactive() && node.descendants().take(INNER_NODES).any(NodeRef::is_shown);
    // A styled checkbox or select hides the real field, and shows its label or a box around it.
    let has_stand_in = || {
        let is_styled = node.tag() == "select" || matches!(node.input_type(), "checkbox" | "radio");
        let is_in_a_box = || node.is_rendered() && node.parent().is_some_and(NodeRef::is_shown);
        let may_be_styled = node.is_field() && (is_styled || kind == Kind::Choice) && kind != Kind::Anything;
        may_be_styled && (node.labels().any(NodeRef::is_shown) || is_in_a_box())
    };
    if node.is_shown() || shows_inside() || has_stand_in() {
        return Some(node.ancestors().any(|outer| outer.has_attr("inert") || outer.attr_is("aria-hidden", "true")));
    }
    let is_below = node.has_box() && node.rect().y > node.snapshot().viewport().bottom();
    let is_in_flow = || node.self_and_ancestors().all(|outer| !matches!(outer.style("position"), "absolute" | "fixed"));
    (is_below && node.is_rendered() && !node.visible_rect().is_empty() && is_in_flow()).then_some(true)
}

/// All that a visitor might call it, the likeliest first.
fn names_of(node: NodeRef<'_>) -> Vec<String> {
    let mut names = Vec::new();
    if node.is_interactive() || node.role() == "listbox" || is_segmented(node) {
        names.push(node.name());
        names.extend(node.labels().map(NodeRef::shown_text));
        // A combobox is often labelled by its label and its present value together.
        names.extend(node.references("aria-labelledby").map(NodeRef::text));
    }
    if !node.is_field() && node.descendants().nth(LARGEST_NAMED).is_none() {
        names.push(if node.opacity() > 0.0 { node.shown_text() } else { node.text() });
    }
    let own_texts = node.children().filter(|child| child.is_text() && child.is_shown() && !node.is_field());
    names.extend(own_texts.map(|text| collapse(text.data())));
    let attributes = ["aria-label", "placeholder", "alt", "title"];
    names.extend(attributes.iter().filter_map(|name| node.attr(name)).map(collapse));
    names
}

fn closeness(name: &str, exact: &str, wanted: &str) -> Option<Closeness> {
    if name == exact {
        return Some(Closeness::Exact);
    }
    if wanted.is_empty() {
        return None;
    }
    let name = plain(name);
    if name == wanted {
        return Some(Closeness::Alike);
    }
    // Scripts without letter case, such as Japanese, put no space between words.
    let joins = |letter: char| letter.is_lowercase() || letter.is_numeric();
    let is_whole = |start: usize| !name[..start].ends_with(joins) && !name[start + wanted.len()..].starts_with(joins);
    name.match_indices(wanted).any(|(start, _)| is_whole(start)).then_some(Closeness::Part)
}

/// In lower case, with plain apostrophes, and without the marks around it.
fn plain(name: &str) -> String {
    collapse(name).trim_matches(|letter: char| !letter.is_alphanumeric()).replace('’', "'").to_lowercase()
}

fn grouped<'a>(ranked: impl Iterator<Item = (Rank, NodeRef<'a>)>) -> Vec<Matches<'a>> {
    let mut groups: BTreeMap<Rank, Vec<NodeRef<'a>>> = BTreeMap::new();
    for (rank, node) in ranked {
        groups.entry(rank).or_default().push(node);
    }
    groups.into_iter().collect()
}

/// An element and the wrappers that have their name from it are one match.
fn innermost<'a>(nodes: &[NodeRef<'a>]) -> Vec<NodeRef<'a>> {
    let wraps_the_next = |place: usize| nodes.get(place + 1).is_some_and(|next| nodes[place].contains(*next));
    (0..nodes.len()).filter(|place| !wraps_the_next(*place)).map(|place| nodes[place]).collect()
}
