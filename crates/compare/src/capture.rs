//! What is recorded of a page: all that a comparison needs, and what a baseline stores.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{NodeRef, Rect, Snapshot, Viewport, limits};

use crate::diff::{layout, look, pixels, states};
use crate::pairing::common;

/// Properties whose computed value is wanted, such as `auto` or `50%`, where a snapshot has the pixels that it came to.
pub const UNRESOLVED: [&str; 18] = [
    "width",
    "height",
    "margin-top",
    "margin-right",
    "margin-bottom",
    "margin-left",
    "padding-top",
    "padding-right",
    "padding-bottom",
    "padding-left",
    "top",
    "right",
    "bottom",
    "left",
    "grid-template-columns",
    "grid-template-rows",
    "line-height",
    "transform",
];
/// The most elements that are put in each state.
const MOST_SUBJECTS: usize = 150;
const WIDEST_PICTURE: f64 = 8000.0;

/// The computed styles that a view's snapshot needs.
pub fn styles() -> Vec<&'static str> {
    required_styles().chain(pixels::STYLES).collect()
}

/// Those that a baseline of any version holds.
fn required_styles() -> impl Iterator<Item = &'static str> {
    layout::PROPERTIES.iter().map(|entry| entry.0).chain(look::STYLES).chain(states::STYLES)
}

/// A page at several widths.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Capture {
    /// The widest first.
    pub views: Vec<View>,
    /// Measured in the first view.
    pub states: Vec<Forced>,
    /// What its style sheets say.
    pub rules: Rules,
    /// None in a version 1 baseline. Its pictures were not stilled either, so its pixels are not compared.
    #[serde(default)]
    pub loads: Option<Loads>,
}

/// Which of a page's fonts and pictures arrived.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Loads {
    /// The families of the web fonts that loaded, in lower case.
    pub fonts: BTreeSet<String>,
    /// Those that failed.
    pub failed_fonts: BTreeSet<String>,
    /// The file names of the pictures that failed.
    pub failed_pictures: BTreeSet<String>,
}

/// What the page's style sheets hold.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    /// For each custom property, a digest of all the values that it is given.
    pub variables: BTreeMap<String, u32>,
    /// For each `@media` condition, how many rules have it.
    pub media: BTreeMap<String, u32>,
    /// Each property and value whose length is a share of the viewport, such as `height: 100vh`.
    #[serde(default)]
    pub of_viewport: BTreeSet<(String, String)>,
    /// For each state, selectors of the elements that have a rule for it.
    #[serde(default, skip_serializing)]
    pub subjects: BTreeMap<String, Vec<String>>,
}

/// What a script read of the elements, in document order.
#[derive(Debug, Default, Deserialize)]
pub struct Computed {
    /// Each element's tag, and its row if it is rendered.
    elements: Vec<(String, Option<u32>)>,
    /// The values of [`UNRESOLVED`], then a picture's thumbnail in hexadecimal.
    rows: Vec<Vec<String>>,
}

/// A page at one width.
#[derive(Debug, Serialize, Deserialize)]
pub struct View {
    /// The screen that it was seen on.
    pub viewport: Viewport,
    /// The page once it was ready.
    pub snapshot: Snapshot,
    /// The one component to compare.
    pub scope: Option<u32>,
    /// The indices of the elements that are left out.
    pub masked: Vec<u32>,
    /// The indices of the elements that change by themselves, which are left out too.
    #[serde(default)]
    pub restless: Vec<u32>,
    /// A PNG picture of the scope or the page, in base64.
    pub picture: Option<String>,
    row_of: Vec<Option<u32>>,
    rows: Vec<Vec<String>>,
}

impl View {
    /// A view of the whole page, with nothing masked.
    pub fn new(viewport: Viewport, snapshot: Snapshot, computed: Computed) -> Self {
        // The script and the snapshot walk the same tree, but the script cannot enter every frame and shadow root.
        let elements: Vec<_> = snapshot.elements().collect();
        let tags: Vec<_> = elements.iter().map(|element| element.tag()).collect();
        let read: Vec<_> = computed.elements.iter().map(|element| element.0.as_str()).collect();
        let mut row_of = vec![None; snapshot.nodes().count()];
        for (element, row) in common(&tags, &read) {
            row_of[elements[element].index() as usize] = computed.elements[row].1;
        }
        Self {
            viewport,
            snapshot,
            scope: None,
            masked: Vec::new(),
            restless: Vec::new(),
            picture: None,
            row_of,
            rows: computed.rows,
        }
    }

    /// The part of the page that its picture shows.
    pub fn area(&self) -> Rect {
        let scope = self.scope.and_then(|scope| self.snapshot.node(scope)).map(|scope| scope.rect());
        let Rect { x, y, width, height } = scope.filter(|rect| !rect.is_empty()).unwrap_or(self.snapshot.content());
        Rect::new(x.round(), y.round(), width.round().min(WIDEST_PICTURE), height.round().min(limits::PAGE_HEIGHT))
    }

    pub(crate) fn left_out(&self) -> Vec<u32> {
        [&self.masked[..], &self.restless].concat()
    }

    /// A computed value before layout, if the property is one of [`UNRESOLVED`] and the script saw the node.
    pub(crate) fn unresolved(&self, node: NodeRef<'_>, property: &str) -> Option<&str> {
        self.cell(node, UNRESOLVED.iter().position(|name| *name == property)?)
    }

    pub(crate) fn thumbnail(&self, node: NodeRef<'_>) -> Option<&str> {
        self.cell(node, UNRESOLVED.len())
    }

    fn cell(&self, node: NodeRef<'_>, column: usize) -> Option<&str> {
        let row = self.rows.get((*self.row_of.get(node.index() as usize)?)? as usize)?;
        row.get(column).map(String::as_str)
    }
}

impl Capture {
    /// Whether it can be compared, which a file from disk need not be.
    pub fn is_consistent(&self) -> bool {
        let whole = |snapshot: &Snapshot| {
            let has = |name: &&str| snapshot.properties().iter().any(|held| held == name);
            let mut needed = required_styles().chain(sitegauge_core::snapshot::BASE_STYLES);
            snapshot.is_consistent() && snapshot.root().is_some() && needed.all(|name| has(&name))
        };
        !self.views.is_empty() && self.views.iter().all(|view| whole(&view.snapshot))
    }
}

/// A state that is forced on controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Under the pointer.
    Hover,
    /// With the keyboard's focus.
    Focus,
    /// While it is pressed.
    Active,
}

impl State {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Hover, Self::Focus, Self::Active];
    /// The computed styles that a snapshot in a state needs.
    pub const STYLES: &[&str] = &states::STYLES;

    /// The word that reports use.
    pub fn name(self) -> &'static str {
        ["hover", "focus", "active"][self as usize]
    }

    /// What makes a browser style it so.
    pub fn pseudo(self) -> PseudoState {
        [PseudoState::Hover, PseudoState::Focus, PseudoState::Active][self as usize]
    }
}

/// How a page looks with many elements in one state at once.
#[derive(Debug, Serialize, Deserialize)]
pub struct Forced {
    /// The state that was forced.
    pub state: State,
    /// The elements that were put in the state.
    pub subjects: Vec<u32>,
    /// No element that could answer to the state was left out.
    pub complete: bool,
    /// For each node that changed, its new values.
    pub changes: BTreeMap<u32, BTreeMap<String, String>>,
}

impl Forced {
    /// Chooses the shown controls and `styled` elements, one of each kind before any second.
    pub fn plan(state: State, view: &View, styled: &HashSet<u32>) -> Self {
        let scope = view.scope.and_then(|scope| view.snapshot.node(scope));
        let answers = |node: &NodeRef<'_>| {
            let is_control = node.is_interactive() && !node.is_disabled();
            (is_control || styled.contains(&node.index())) && scope.is_none_or(|scope| scope.contains(*node))
        };
        let mut kinds = HashSet::new();
        let (first, rest): (Vec<_>, Vec<_>) = (view.snapshot.elements().filter(answers))
            .filter(|node| node.is_shown())
            .partition(|node| kinds.insert((node.tag(), node.attr("class"), node.parent().map(|up| up.attr("class")))));
        let complete = first.len() + rest.len() <= MOST_SUBJECTS;
        let subjects = first.iter().chain(&rest).take(MOST_SUBJECTS).map(|node| node.index()).collect();
        Self { state, subjects, complete, changes: BTreeMap::new() }
    }

    /// Notes how the page in the state differs from the page at rest.
    pub fn observe(&mut self, resting: &Snapshot, forced: &Snapshot) {
        let subjects: Vec<_> = self.subjects.iter().filter_map(|index| resting.node(*index)).collect();
        // A state can restyle a sibling too, as in `input:focus + label`.
        let near = subjects.iter().flat_map(|subject| {
            let siblings = subject.parent().into_iter().flat_map(NodeRef::children);
            subject.self_and_descendants().chain(siblings.skip_while(move |node| node != subject).skip(1).take(4))
        });
        let mut seen = HashSet::new();
        for before in near.filter(|node| !node.is_text() && seen.insert(node.index())) {
            let Some(after) = forced.node_of(&before.handle()) else { continue };
            let changed = |name: &&str| states::value(before, name) != states::value(after, name);
            // What appears or disappears has no other style to set against its former self.
            let names = if before.has_box() == after.has_box() { &states::STYLES[..] } else { &["display"] };
            for name in names.iter().copied().filter(changed) {
                self.changes.entry(before.index()).or_default().insert(name.into(), states::value(after, name).into());
            }
        }
    }
}
