//! Finds what differs between two captures, each difference at the element where it starts.

mod content;
mod displacement;
pub(crate) mod layout;
mod loads;
pub(crate) mod look;
pub(crate) mod pixels;
pub(crate) mod states;

use std::collections::{HashMap, HashSet};

use sitegauge_core::styles::Hint;
use sitegauge_core::{NodeRef, Rect, Target};
use sitegauge_scoring::verdict::Gap;

use crate::Dimension;
use crate::capture::{Capture, Loads, Rules, State, View};
use crate::pairing::{Pair, Pairing};
use crate::values::{pixels as length, px, readable};

/// What a reference can answer, and what differs from it.
#[derive(Debug)]
pub struct Differences {
    /// Each thing that differs.
    pub list: Vec<Difference>,
    /// What could not be compared.
    pub warnings: Vec<String>,
    pub(crate) unanswered: Vec<Dimension>,
}

/// One property that is off, on elements of one kind.
#[derive(Debug, Clone)]
pub struct Difference {
    /// The view that shows it first, and the node of the actual page there.
    pub view: usize,
    /// The element's index in the snapshot.
    pub node: u32,
    /// What differs, mostly a CSS property.
    pub property: &'static str,
    /// The reference's value.
    pub expected: String,
    /// The page's value.
    pub actual: String,
    /// The state that has to be forced to see it.
    pub forced: Option<State>,
    /// The property is a CSS property of the node.
    pub is_style: bool,
    /// The classes of the node's counterpart.
    pub expected_classes: Option<String>,
    /// The index of that counterpart in the reference's view.
    pub counterpart: Option<u32>,
    /// The reference's own declaration, where it says more than the pixels that it came to.
    pub declared: Option<String>,
    /// Where that value is declared.
    pub hint: Option<Hint>,
    /// The name by which that line sets the property, if that is its physical or its logical twin.
    pub written_as: Option<String>,
    pub(crate) gap: Gap,
    pub(crate) dimension: Dimension,
    /// `disabled` or `loading`.
    pub(crate) condition: Option<&'static str>,
    /// One bit for each view that shows it.
    pub(crate) views: u32,
    /// The elements that show it in its first view.
    pub(crate) nodes: Vec<u32>,
    /// Where it shows, by the name of the viewport.
    pub(crate) boxes: Vec<(String, Rect)>,
    /// Where the reference has what the page lacks.
    pub(crate) expected_boxes: Vec<(String, Rect)>,
    /// It may only follow from another difference.
    pub(crate) doubtful: bool,
    /// The element to name, where that is not the node itself.
    pub(crate) subject: Option<u32>,
    pub(crate) advice: Option<String>,
}

impl Difference {
    /// A difference that no one CSS property describes.
    pub(crate) fn new(node: NodeRef<'_>, property: &'static str, gap: Gap, actual: String, expected: String) -> Self {
        let dimension = match gap {
            Gap::Offset(_) | Gap::Swapped => Dimension::Layout,
            Gap::Type(_) | Gap::Family => Dimension::Typography,
            Gap::Color(_) | Gap::Inverted => Dimension::Color,
            Gap::Broken(_) | Gap::NotResponsive => Dimension::Responsive,
            Gap::MinorState(_) | Gap::MajorState | Gap::NoStates => Dimension::Interactive,
            Gap::MinorContent | Gap::MajorContent | Gap::MuchContent => Dimension::Content,
        };
        let boxes =
            vec![(String::new(), if node.has_box() { node.rect() } else { node.parent().unwrap_or(node).rect() })];
        let node = if node.is_text() { node.element() } else { node }.index();
        Self {
            view: 0,
            node,
            property,
            expected,
            actual,
            forced: None,
            is_style: false,
            expected_classes: None,
            counterpart: None,
            declared: None,
            expected_boxes: Vec::new(),
            hint: None,
            written_as: None,
            gap,
            dimension,
            condition: None,
            views: 0,
            nodes: vec![node],
            doubtful: false,
            subject: None,
            advice: None,
            boxes,
        }
    }

    pub(crate) fn style(pair: Pair<'_>, property: &'static str, gap: Gap, (actual, expected): (&str, &str)) -> Self {
        let expected_classes = Some(pair.1.element().attr("class").unwrap_or_default().into());
        Self {
            is_style: true,
            expected_classes,
            counterpart: Some(pair.1.element().index()),
            ..Self::new(pair.0, property, gap, readable(actual), readable(expected))
        }
    }

    /// Notes the reference's rule in `vh` or `vw` that comes to the expected length, if it has one.
    fn name_share_of_viewport(&mut self, rules: &Rules, view: &View) {
        let Some(expected) = length(&self.expected).filter(|length| self.is_style && *length > 0.0) else { return };
        let screen = view.snapshot.viewport();
        let comes_to_it = |value: &str| {
            let whole = if value.ends_with("vh") { screen.height } else { screen.width };
            let share = value.trim_end_matches(char::is_alphabetic).parse::<f64>();
            share.is_ok_and(|share| (share * whole / 100.0 - expected).abs() < 0.1)
        };
        let rule = rules.of_viewport.iter().find(|(property, value)| property == self.property && comes_to_it(value));
        self.declared = rule.map(|(property, value)| format!("{property}: {value}"));
    }

    pub(crate) fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// Whether the actual page lacks the whole state, so that no rule for it need exist.
    pub fn lacks_state(&self) -> bool {
        self.forced.is_some() && self.advice.is_some()
    }

    /// Whether each of this many views shows it.
    pub fn is_everywhere(&self, views: usize) -> bool {
        self.views.count_ones() as usize == views
    }

    pub(crate) fn target(&self, views: &[View]) -> Target {
        let node = views.get(self.view).and_then(|view| view.snapshot.node(self.subject.unwrap_or(self.node)));
        let Some(node) = node else { return Target::default() };
        let mut target = node.element().target();
        target.element.push_str(if node.is_element() { "" } else { node.tag() });
        target
    }
}

/// Compares two captures view by view. `None` when the reference has nothing that answers to the chosen component.
pub fn between(actual: &Capture, reference: &Capture) -> Option<Differences> {
    let (mut list, mut unanswered, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let loads = actual.loads.as_ref().zip(reference.loads.as_ref());
    for (index, (view, expected)) in actual.views.iter().zip(&reference.views).enumerate() {
        let pairing = match Pairing::of(view, expected) {
            None if index > 0 => {
                add_view(&mut list, Vec::from_iter(lone_component(view, expected)), &actual.views, index);
                continue;
            }
            pairing => pairing?,
        };
        let mut found = in_view(&pairing, loads);
        let can_move = |difference: &Difference| !difference.doubtful && difference.dimension != Dimension::Color;
        if found.iter().any(can_move) {
            found.retain(|difference| !difference.doubtful);
        }
        states::mark_conditions(&pairing, &mut found);
        found.iter_mut().for_each(|difference| difference.name_share_of_viewport(&reference.rules, expected));
        if index == 0 {
            let states = actual.states.iter().zip(&reference.states);
            found.extend(states::differences(&pairing, states.clone(), &found));
            if states.clone().any(|(own, other)| !own.complete || !other.complete) {
                warnings.push("states were compared on a sample of the controls, each kind first".into());
            }
            unanswered.extend((states.count() == 0).then_some(Dimension::Interactive));
        }
        add_view(&mut list, found, &actual.views, index);
    }
    unanswered.extend((actual.views.len() < 2).then_some(Dimension::Responsive));
    Some(Differences { list, warnings, unanswered })
}

/// Without `loads`, pixels are left out.
pub(crate) fn in_view(pairing: &Pairing<'_>, loads: Option<(&Loads, &Loads)>) -> Vec<Difference> {
    let widths = [&pairing.actual, &pairing.reference].map(|side| side.view.snapshot.viewport().width);
    // A scroll bar takes less than this. The page is laid out for another screen, so all else follows.
    if (widths[0] - widths[1]).abs() > 40.0 {
        let gap = if widths[0] > widths[1] { Gap::NotResponsive } else { Gap::Swapped };
        let difference = Difference::new(pairing.actual.root, "viewport", gap, px(widths[0]), px(widths[1]));
        return vec![difference.advising("give the page the reference's <meta name=\"viewport\">")];
    }
    let mut found = look::differences(pairing);
    found.extend(content::differences(pairing));
    loads.iter().for_each(|loads| loads::explain(pairing, *loads, &mut found));
    let moved = layout::differences(pairing, &found);
    found.extend(moved);
    if loads.is_some() {
        let unexplained = pixels::differences(pairing, &found);
        found.extend(unexplained);
    }
    found
}

/// The chosen component, at a width where only one side has it.
fn lone_component(actual: &View, reference: &View) -> Option<Difference> {
    let node = actual.snapshot.node(actual.scope.unwrap_or_default())?;
    let [has, expected] = if actual.scope.is_some() { ["present", "absent"] } else { ["missing", "present"] };
    let advice = if reference.scope.is_some() { "add the component" } else { "remove the component" };
    let advice = format!("{advice} at {}px", actual.viewport.width());
    Some(Difference::new(node, "element", Gap::MajorContent, has.into(), expected.into()).advising(advice))
}

/// Adds one view's differences to those of the wider views, as one for each kind of element.
pub(crate) fn add_view(list: &mut Vec<Difference>, found: Vec<Difference>, views: &[View], index: usize) {
    let node = |view: usize, node: u32| views.get(view)?.snapshot.node(node);
    let name = |view: usize, index: u32| node(view, index).map(|node| (node.structural_selector(), node.tag()));
    let kind = |difference: &Difference| {
        let markup = |node: NodeRef<'_>| format!("{} {:?}", node.tag(), node.attr("class"));
        let lineage = node(difference.view, difference.node).into_iter().flat_map(NodeRef::self_and_ancestors);
        let lineage: Vec<_> = lineage.take(2).map(markup).collect();
        (
            difference.property,
            difference.forced.map(State::name),
            lineage,
            difference.actual.clone(),
            difference.expected.clone(),
        )
    };
    let mut kinds: HashMap<_, usize> = list.iter().map(kind).zip(0..).collect();
    let mut known = HashMap::new();
    for (at, wider) in list.iter().enumerate().filter(|entry| entry.1.forced.is_none()) {
        known.extend(wider.nodes.iter().map(|node| ((name(wider.view, *node), wider.property), at)));
    }
    let mut seen = HashSet::new();
    for mut difference in found {
        if !seen.insert((
            difference.node,
            difference.property,
            difference.forced.map(State::name),
            difference.expected.clone(),
        )) {
            continue;
        }
        difference.view = index;
        difference.views = 1 << index.min(31);
        for place in difference.boxes.iter_mut().chain(&mut difference.expected_boxes) {
            place.0 = views.get(index).map(|view| view.viewport.name().into()).unwrap_or_default();
        }
        let same_element = (index > 0).then(|| known.get(&(name(index, difference.node), difference.property)));
        // A slight difference in a wider view does not account for a severe one here.
        let accounts_for_it = |at: &usize| list[*at].gap.is_severe() || !difference.gap.is_severe();
        let at = same_element
            .flatten()
            .copied()
            .filter(accounts_for_it)
            .unwrap_or_else(|| *kinds.entry(kind(&difference)).or_insert(list.len()));
        match list.get_mut(at) {
            Some(earlier) => {
                earlier.boxes.extend(difference.boxes);
                earlier.expected_boxes.extend(difference.expected_boxes);
                earlier.views |= difference.views;
                earlier.nodes.extend((earlier.view == index).then_some(difference.node));
            }
            None => list.push(difference),
        }
    }
}
