//! Selectors that find exactly one element, and the tree scopes that ids live in.

use std::collections::HashMap;
use std::fmt::Write;

use super::{NodeRef, Snapshot};
use crate::text::shorten;
use crate::{Rect, Target};

/// Where each node stands in the DOM, as opposed to the flat tree.
#[derive(Debug, Default)]
pub(super) struct Places {
    /// For each node, the shadow host or frame element whose tree it belongs to.
    scopes: Vec<Option<u32>>,
    /// For each node, its place among siblings with its tag; 0 when it is the only one.
    nth_of_type: Vec<u32>,
    /// For each scope and id: the first element that has it, and whether it is the only one.
    ids: HashMap<Option<u32>, HashMap<String, (u32, bool)>>,
    /// For each element, the `label` elements that name it through `for`.
    labels: HashMap<u32, Vec<u32>>,
}

impl Places {
    fn of(snapshot: &Snapshot) -> Self {
        let mut places = Self::default();
        let mut siblings: HashMap<(Option<u32>, &str), u32> = HashMap::new();
        for node in snapshot.nodes() {
            let scope_of = |index: u32| places.scopes.get(index as usize).copied().flatten();
            let scope = match node.node.place {
                _ if node.is_document_root() => node.node.parent,
                Some(place) if place.in_shadow_root => Some(place.parent),
                Some(place) => scope_of(place.parent),
                None => node.node.parent.and_then(scope_of),
            };
            places.scopes.push(scope);
            let seen = siblings.entry((node.node.parent, node.tag())).or_default();
            *seen += 1;
            places.nth_of_type.push(*seen);
            if let Some(id) = node.attr("id").filter(|id| !id.is_empty()) {
                let ids = places.ids.entry(scope).or_default();
                ids.entry(id.into()).and_modify(|first| first.1 = false).or_insert((node.index, true));
            }
        }
        for (node, nth) in snapshot.nodes().zip(&mut places.nth_of_type) {
            if let Some(place) = node.node.place {
                *nth = place.nth_of_type;
            } else if siblings.get(&(node.node.parent, node.tag())) == Some(&1) {
                *nth = 0;
            }
        }
        for label in snapshot.elements().filter(|node| node.tag() == "label") {
            if let Some((field, _)) = label.attr("for").and_then(|id| places.lookup(label, id)) {
                places.labels.entry(field).or_default().push(label.index);
            }
        }
        places
    }

    fn lookup(&self, from: NodeRef<'_>, id: &str) -> Option<(u32, bool)> {
        self.ids.get(self.scopes.get(from.index as usize)?)?.get(id).copied()
    }
}

impl<'a> NodeRef<'a> {
    /// The shadow host or frame element whose tree this node belongs to; none in the main document.
    pub fn scope(self) -> Option<Self> {
        self.snapshot.node((*self.places().scopes.get(self.index as usize)?)?)
    }

    /// The element with this id in the node's own document or shadow tree.
    pub fn by_id(self, id: &str) -> Option<Self> {
        self.snapshot.node(self.places().lookup(self, id)?.0)
    }

    /// The elements that an id-list attribute, such as `aria-labelledby`, points at.
    pub fn references(self, attribute: &str) -> impl Iterator<Item = Self> {
        self.attr(attribute).unwrap_or_default().split_ascii_whitespace().filter_map(move |id| self.by_id(id))
    }

    /// The `label` elements of a field.
    pub fn labels(self) -> impl Iterator<Item = Self> {
        let pointing = self.places().labels.get(&self.index).into_iter().flatten();
        let wrapping = self.ancestors().find(|node| node.tag() == "label" && !node.has_attr("for"));
        pointing.filter_map(move |index| self.snapshot.node(*index)).chain(wrapping)
    }

    /// A selector for exactly this element: `#id` where that is unique, with ` >>> ` into shadow roots and frames.
    pub fn selector(self) -> String {
        self.element().path(true)
    }

    /// A selector without ids, for pages that make up new ones at every load.
    #[doc(hidden)]
    pub fn structural_selector(self) -> String {
        self.element().path(false)
    }

    /// Where it stands, to be compared with another snapshot: an only child becomes a first one when a menu is added after it.
    #[doc(hidden)]
    pub fn position(self) -> String {
        self.structural_selector().replace(":nth-of-type(1)", "")
    }

    /// The tag with its id or first classes, such as `a.nav-link`.
    pub fn describe(self) -> String {
        let element = self.element();
        let marks: String = match element.attr("id").filter(|id| !id.is_empty()) {
            Some(id) => format!("#{id}"),
            None => element.classes().take(2).map(|class| format!(".{class}")).collect(),
        };
        shorten(&format!("{}{marks}", element.tag()), 60)
    }

    /// Names this element without ids that a framework counts up, which depend on what was opened before.
    #[doc(hidden)]
    pub fn drop_made_up_ids(self, target: &mut Target) {
        let has_made_up_id = |node: Self| node.attr("id").is_some_and(crate::libraries::is_made_up_id);
        let element = self.element();
        if has_made_up_id(element) {
            let classes: String = element.classes().take(2).map(|class| format!(".{class}")).collect();
            target.element = shorten(&format!("{}{classes}", element.tag()), 60);
        }
        if element.self_and_ancestors().find(|outer| outer.has_attr("id")).is_some_and(has_made_up_id) {
            target.selector = element.structural_selector();
        }
    }

    /// How a finding names this node. Text is named by its element and labelled with its own words.
    pub fn target(self) -> Target {
        let Rect { x, y, width, height } = self.rect();
        let rect = Rect::new(x.round(), y.round(), width.round(), height.round());
        Target {
            selector: self.selector(),
            label: shorten(&self.label(), 80),
            element: self.describe(),
            rect: (!rect.is_empty()).then_some(rect),
        }
    }

    fn path(self, use_ids: bool) -> String {
        let mut steps = Vec::new();
        let mut node = self;
        loop {
            let is_unique = |id: &&str| self.places().lookup(node, id).is_some_and(|found| found.1);
            if let Some(id) = node.attr("id").filter(|_| use_ids).filter(is_unique) {
                steps.push(format!("#{}", escape(id)));
                break;
            }
            let nth = self.places().nth_of_type.get(node.index as usize).copied().unwrap_or_default();
            steps.push(if nth == 0 {
                escape(node.tag())
            } else {
                format!("{}:nth-of-type({nth})", escape(node.tag()))
            });
            if node.node.place.is_some_and(|place| place.in_shadow_root) {
                steps.push(":host".into());
                break;
            }
            let parent = node.node.place.map(|place| place.parent).or(node.node.parent);
            match parent.and_then(|parent| self.snapshot.node(parent)) {
                Some(parent) if !node.is_document_root() && (node.tag(), nth) != ("body", 0) => node = parent,
                _ => break,
            }
        }
        steps.reverse();
        let own = steps.join(" > ");
        match self.scope() {
            Some(scope) => format!("{} >>> {own}", scope.path(use_ids)),
            None => own,
        }
    }

    fn places(self) -> &'a Places {
        self.snapshot.places.get_or_init(|| Places::of(self.snapshot))
    }
}

impl From<NodeRef<'_>> for Target {
    fn from(node: NodeRef<'_>) -> Self {
        node.target()
    }
}

/// Serialises a CSS identifier (CSSOM, "serialize an identifier"). `>` is a code too, so that ` >>> ` never appears.
fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for (at, letter) in name.char_indices() {
        let leading_digit = letter.is_ascii_digit() && (at == 0 || (at == 1 && name.starts_with('-')));
        if leading_digit || letter.is_ascii_control() || letter == '>' {
            let _ = write!(escaped, "\\{:x} ", letter as u32);
            continue;
        }
        if name == "-" || (letter.is_ascii() && !letter.is_ascii_alphanumeric() && !matches!(letter, '-' | '_')) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
