//! Finds the controls that a visitor could click now.

use std::collections::HashSet;

use futures_util::future::join_all;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::text::has_phrase;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, site};

use super::{Clicked, Fault, Settings};
use crate::Visit;

const CLOSE_WORDS: [&str; 12] = [
    "close",
    "dismiss",
    "cancel",
    "schließen",
    "abbrechen",
    "fermer",
    "annuler",
    "cerrar",
    "fechar",
    "chiudi",
    "sluiten",
    "閉じる",
];

/// A visible, enabled match of a selector.
#[derive(Clone)]
pub struct Found {
    pub handle: Handle,
    /// Which load of the page the handle belongs to.
    pub load: usize,
    /// Its position and label, which are the same on a fresh page.
    pub place: String,
    pub clicked: Clicked,
    /// Why safe mode leaves it alone.
    pub forbidden: Option<String>,
    /// The user lifted safe mode's words for it.
    pub is_allowed: bool,
    pub in_dialog: bool,
    pub closes: bool,
}

impl Found {
    /// The control in the same place, or else the only one that looks the same.
    pub fn twin_in<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        let looks = |found: &Self| (found.clicked.target.element.clone(), found.clicked.target.label.clone());
        let mut alike = all.iter().filter(|other| looks(other) == looks(self));
        let twin = all
            .iter()
            .find(|other| other.place == self.place)
            .or_else(|| alike.next().filter(|_| alike.next().is_none()));
        twin.filter(|twin| twin.forbidden.is_none())
    }
}

/// The controls in document order. Selectors that find any element are added to `matched`.
pub async fn controls(
    page: &dyn Page,
    visit: &Visit,
    settings: &Settings,
    matched: &mut HashSet<String>,
) -> Result<(Snapshot, Vec<Found>), Fault> {
    let (snapshot, matches) =
        tokio::join!(page.snapshot(&[]), join_all(settings.selectors.iter().map(|selector| page.find_all(selector))));
    let (snapshot, mut chosen) = (snapshot?, HashSet::new());
    for (selector, handles) in settings.selectors.iter().zip(matches) {
        let handles = match handles {
            Err(EngineError::Failed(cause)) if cause.contains("valid selector") => {
                return Err(Fault::Selector(selector.clone()));
            }
            handles => handles?,
        };
        matched.extend(handles.first().map(|_| selector.clone()));
        chosen.extend(handles.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
    }
    let allowed = visit.allowed_nodes(page, &snapshot).await?;
    let is_control = |node: &NodeRef<'_>| chosen.contains(&node.index());
    let is_usable = |node: &NodeRef<'_>| {
        !node.is_disabled()
            && is_seen(*node)
            && !node.frame().and_then(|frame| frame.url.as_ref()).is_some_and(|url| is_embedded(url, *node))
    };
    let found = snapshot.elements().filter(is_control).filter(is_usable).map(|node| {
        let (target, is_allowed) =
            (node.target(), node.self_and_ancestors().any(|outer| allowed.contains(&outer.index())));
        // A click lands on what is inside, and bubbles to what is around.
        let inner = node.descendants().filter(|inner| inner.is_interactive());
        let mut reached =
            std::iter::once(node).chain(inner).chain(node.ancestors().find(|outer| outer.is_interactive()));
        Found {
            handle: node.handle(),
            load: 0,
            place: format!("{} {}", node.structural_selector(), target.label),
            forbidden: reached.find_map(|control| visit.safe_mode.forbids_control(control)).filter(|_| !is_allowed),
            is_allowed,
            in_dialog: node
                .ancestors()
                .any(|outer| outer.tag() == "dialog" || matches!(outer.attr("role"), Some("dialog" | "alertdialog"))),
            closes: closes(node, &target.label),
            clicked: Clicked {
                target,
                within: node.ancestors().filter(is_control).map(NodeRef::selector).collect(),
                led_to: None,
            },
        }
    });
    let found = found.collect();
    Ok((snapshot, found))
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

/// A frame from another site, such as a video player, is not the site's to track.
fn is_embedded(frame: &url::Url, node: NodeRef<'_>) -> bool {
    site::is_web(frame) && node.snapshot().url().is_some_and(|page| !site::same_site(page, frame))
}

fn closes(node: NodeRef<'_>, label: &str) -> bool {
    let is_marked = node.attributes().any(|(name, value)| {
        let is_name = name == "class" || name == "id" || name == "command" || name.starts_with("data-");
        is_name && has_phrase(&format!("{name} {value}"), &["close", "dismiss"])
    });
    is_marked || has_phrase(label, &CLOSE_WORDS) || ["×", "✕", "✖", "x", "X", "OK", "Done"].contains(&label.trim())
}
