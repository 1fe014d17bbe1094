//! Finds the controls that a visitor could click now.

use std::collections::HashSet;

use futures_util::future::join_all;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, words};
use sitegauge_driver::Visit;
use sitegauge_driver::explorer::{Found, Survey};
use url::Url;

use super::{Clicked, Obstacle, Settings};

const EXPLORED: &str = "select, summary, input[type=submit], input[type=button], [role^=menuitem], [role=switch], \
                        [role=combobox], [role=option]:not([aria-selected=true]), [role=treeitem]";

/// A visible, enabled match of a selector.
pub struct Clickable {
    pub found: Found,
    /// Its element, for as long as the document that it was found in lives.
    pub handle: Option<Handle>,
    pub clicked: Clicked,
    pub href: Option<Url>,
    pub in_dialog: bool,
    pub closes: bool,
}

/// The controls in document order. Selectors that find any element are added to `matched`.
pub async fn controls(
    page: &dyn Page,
    visit: &Visit,
    settings: &Settings,
    via: &[Step],
    matched: &mut HashSet<String>,
) -> Result<(Snapshot, Vec<Clickable>), EngineError> {
    let (snapshot, matches) =
        tokio::join!(page.snapshot(&[]), join_all(settings.selectors.iter().map(|selector| page.find_all(selector))));
    let snapshot = snapshot?;
    let mut chosen = HashSet::new();
    for (selector, handles) in settings.selectors.iter().zip(matches) {
        let handles = handles?;
        matched.extend(handles.first().map(|_| selector.clone()));
        chosen.extend(handles.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
    }
    if settings.explores {
        let handles = page.find_all(EXPLORED).await?;
        chosen.extend(handles.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
    }
    let survey = Survey::new(visit, page, &snapshot, via).await?;
    let is_control = |node: &NodeRef<'_>| chosen.contains(&node.index());
    let usable = survey.elements().filter(is_control).filter(|node| !node.is_disabled() && is_seen(*node));
    let controls = usable.map(|node| {
        let target = node.target();
        Clickable {
            found: survey.found(node),
            handle: Some(node.handle()),
            href: node.href(),
            in_dialog: node.ancestors().any(|outer| matches!(outer.role(), "dialog" | "alertdialog")),
            closes: closes(node, &target.label),
            clicked: Clicked {
                target,
                within: node.ancestors().filter(is_control).map(NodeRef::selector).collect(),
                obstacle: sends_empty_field(node).then_some(Obstacle::EmptyForm),
                ..Clicked::default()
            },
        }
    });
    let controls = controls.collect();
    Ok((snapshot, controls))
}

/// Whether it is a button beside a text field that is empty, in a form or what serves as one.
fn sends_empty_field(node: NodeRef<'_>) -> bool {
    let is_empty = |field: NodeRef<'_>| {
        field.role() == "textbox" && field.is_shown() && field.attr("value").is_none_or(str::is_empty)
    };
    let form = || node.ancestors().find(|outer| outer.tag() == "form" || outer.role() == "dialog");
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
