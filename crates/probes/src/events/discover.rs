//! Finds the controls that a visitor could click now.

use std::collections::HashSet;

use futures_util::future::join_all;
use sitegauge_core::evidence::{Outcome, Untested};
use sitegauge_core::recording::{Clicked, Obstacle, Recording};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, words};
use sitegauge_driver::Visit;
use sitegauge_explore::Survey;
use sitegauge_explore::graph::{Control, Status, Traits};
use url::Url;

use super::Settings;
use crate::forms::harmless;

const EXPLORED: &str = "select, summary, input[type=submit], input[type=button], [role^=menuitem], [role=switch], \
                        [role=combobox], [role=option]:not([aria-selected=true]), [role=treeitem]";

/// What is noted of a visible, enabled match of a selector.
#[derive(Clone)]
pub struct Plan {
    pub clicked: Clicked,
    pub href: Option<Url>,
    /// Its element, in the load with this number.
    pub element: Handle,
    pub load: usize,
    /// How many of the last steps to it fill the fields before it.
    pub fillings: usize,
}

/// Those in a dialog come first, and those that close something last. Selectors that find any element are noted as matched.
pub async fn controls(
    page: &dyn Page,
    visit: &Visit,
    settings: &Settings,
    via: &[Step],
    recording: &mut Recording,
) -> Result<(Snapshot, Vec<Control<Plan>>), EngineError> {
    let (snapshot, matches) =
        tokio::join!(page.snapshot(&[]), join_all(settings.selectors.iter().map(|selector| page.find_all(selector))));
    let snapshot = snapshot?;
    let mut chosen = HashSet::new();
    for (selector, handles) in settings.selectors.iter().zip(matches) {
        let handles = handles?;
        recording.matched.extend(handles.first().map(|_| selector.clone()));
        chosen.extend(handles.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
    }
    if settings.explores {
        let handles = page.find_all(EXPLORED).await?;
        chosen.extend(handles.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
    }
    let survey = Survey::new(visit, page, &snapshot, via).await?;
    let is_control = |node: &NodeRef<'_>| chosen.contains(&node.index());
    let mut usable: Vec<_> = survey
        .elements()
        .filter(is_control)
        .filter(|node| is_seen(*node) && (!node.is_disabled() || !fillings_for(*node, visit).is_empty()))
        .collect();
    usable.sort_by_cached_key(|node| (!node.ancestors().any(NodeRef::is_dialog), closes(*node, &node.target().label)));
    let controls = usable.into_iter().map(|node| {
        let mut found = survey.found(node);
        let fillings = fillings_for(node, visit);
        let clicked = Clicked {
            target: node.target(),
            within: node.ancestors().filter(is_control).map(NodeRef::selector).collect(),
            found_after: recording.controls.len(),
            obstacle: (fillings.is_empty() && sends_empty_field(node)).then_some(Obstacle::EmptyForm),
            led_to: None,
        };
        let plan = Plan { clicked, href: node.href(), element: node.handle(), load: 0, fillings: fillings.len() };
        found.via.extend(fillings);
        let identity = format!("{} {}", node.position(), found.place.label);
        let forbidden = found.forbidden.clone().map(|reason| Status::Done(Outcome::Untested(Untested::Unsafe(reason))));
        let control = Control::new(
            found,
            settings.viewport.clone(),
            Traits { identity, is_new: true, ..Traits::default() },
            plan,
        );
        Control { status: forbidden.unwrap_or(Status::Due), ..control }
    });
    let controls = controls.collect();
    Ok((snapshot, controls))
}

/// For a wizard's button to its next step, the steps that fill the fields before it.
fn fillings_for(node: NodeRef<'_>, visit: &Visit) -> Vec<Step> {
    Some(node)
        .filter(|node| node.role() == "button")
        .and_then(|node| harmless::steps_before(node, &visit.safe_mode))
        .unwrap_or_default()
}

/// Whether it is a button beside a text field that is empty, in a form or what serves as one.
fn sends_empty_field(node: NodeRef<'_>) -> bool {
    let is_empty = |field: NodeRef<'_>| {
        field.role() == "textbox" && field.is_shown() && field.attr("value").is_none_or(str::is_empty)
    };
    let form = || node.ancestors().find(|outer| outer.tag() == "form" || outer.is_dialog());
    let scope = || form().or_else(|| node.parent().filter(|parent| parent.tag() != "body"));
    node.role() == "button" && scope().is_some_and(|scope| scope.descendants().take(500).any(is_empty))
}

/// A styled checkbox hides its input and is clicked where its label lies over it; a link may hold only floats.
fn is_seen(node: NodeRef<'_>) -> bool {
    let has_label_over_it =
        || node.visible_rect().area() > 4.0 && node.is_rendered() && node.labels().any(NodeRef::is_shown);
    // Below the first screen, what is transparent in the flow of the page is waiting to be scrolled to.
    let awaits_scroll = || {
        let is_in_flow =
            || node.self_and_ancestors().all(|outer| !matches!(outer.style("position"), "absolute" | "fixed"));
        node.rect().y > node.snapshot().viewport().bottom()
            && node.is_rendered()
            && node.visible_rect().area() > 4.0
            && is_in_flow()
    };
    node.self_and_descendants().take(20).any(NodeRef::is_shown)
        || awaits_scroll()
        || (node.is_field() && has_label_over_it())
}

fn closes(node: NodeRef<'_>, label: &str) -> bool {
    let is_marked = node.attributes().any(|(name, value)| {
        let is_name = name == "class" || name == "id" || name == "command" || name.starts_with("data-");
        is_name && words::CLOSE.is_in(&format!("{name} {value}"))
    });
    is_marked || words::CLOSE.is_in(label) || ["×", "✕", "✖", "x", "X", "OK", "Done"].contains(&label.trim())
}
