//! What a click brought into view: a state to judge, and more controls to try.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use sitegauge_core::evidence::{ControlKind, Effect, Manner, State, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Part, Probe, Snapshot, words};
use sitegauge_driver::click::Seen;
use sitegauge_driver::explorer::{Compartment, Survey};

use super::attempt::Attempt;
use super::candidate::Candidate;
use super::dialog;
use super::discover::{Discovery, Wanted};
use crate::images::{self, ImageProbe};
use crate::text_paint::PaintProbe;

/// An element is known again by itself and this many of its ancestors.
const ANCESTORS: usize = 3;
/// How many of a state's controls and pictures the browser is asked to name.
const MOST_NAMED: usize = 80;

/// The looks of the nodes that have shown so far. They hold no id or position, which differ from load to load.
#[derive(Debug, Clone, Default)]
pub struct Known(Arc<HashSet<u64>>);

impl Known {
    /// This and what a snapshot shows, with the nodes that are new in it.
    pub fn with(&self, snapshot: &Snapshot) -> (Self, Vec<u32>) {
        let mut looks = HashSet::clone(&self.0);
        let mut new_part = Vec::new();
        // A field that is only transparent still stands for the picture under it.
        let shows = |node: &NodeRef<'_>| {
            node.is_shown() || (node.is_field() && node.is_rendered() && node.parent().is_some_and(NodeRef::is_shown))
        };
        for node in snapshot.nodes().filter(shows) {
            let look = look_of(node);
            if !self.0.contains(&look) {
                new_part.push(node.index());
            }
            looks.insert(look);
        }
        (Self(Arc::new(looks)), new_part)
    }
}

fn look_of(node: NodeRef<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    let own_text = node.children().filter(|child| child.is_text()).map(NodeRef::data);
    own_text.chain(node.is_text().then(|| node.data())).for_each(|text| text.hash(&mut hasher));
    ["href", "src", "name", "aria-label"].map(|name| node.attr(name)).hash(&mut hasher);
    if node.is_interactive() {
        node.name().hash(&mut hasher);
    }
    for part in node.self_and_ancestors().take(ANCESTORS + 1).take_while(|part| part.tag() != "body") {
        // Later classes come and go with the focus and the pointer.
        (part.tag(), part.classes().next()).hash(&mut hasher);
    }
    hasher.finish()
}

/// What one click brought into view.
#[derive(Clone, Default)]
pub struct Revealed {
    pub candidates: Vec<Candidate>,
    /// With a hash of its new part, which is the same for the same state.
    pub state: Option<(u64, Arc<State>)>,
}

impl Attempt<'_> {
    /// With `only`, whatever is new elsewhere is what earlier clicks have left.
    pub async fn revealed(
        &self,
        page: &dyn Page,
        seen: &Seen,
        only: Option<&Compartment>,
    ) -> Result<Revealed, EngineError> {
        let Some(via) = self.way_to_more(seen) else { return Ok(Revealed::default()) };
        let snapshot = page.snapshot(if self.wanted.states { self.styles } else { &[] }).await?;
        let (known, mut new_part) = self.candidate.known.with(&snapshot);
        let own = page.find(&self.candidate.found.place.selector).await?.and_then(|own| snapshot.node_of(&own));
        // The control itself has the pointer and the focus on it now.
        new_part.retain(|index| own.is_none_or(|own| snapshot.node(*index).is_some_and(|node| !own.contains(node))));
        if let Some(compartment) = only {
            let part = page.find(&compartment.selector).await?.and_then(|part| snapshot.node_of(&part));
            new_part.retain(|index| part.zip(snapshot.node(*index)).is_some_and(|(part, node)| part.contains(node)));
        }
        let new_nodes = || new_part.iter().filter_map(|index| snapshot.node(*index));
        let reads_as_failure =
            |node: NodeRef<'_>| node.role() == "alert" || (node.is_text() && words::FAILURE.is_in(node.data()));
        if !seen.held.is_empty()
            && (self.candidate.control.kind != ControlKind::Button || new_nodes().any(reads_as_failure))
        {
            return Ok(Revealed::default());
        }
        let survey = Survey::new(self.visit, page, &snapshot, &via).await?;
        let mut candidates = self.candidates(survey, known, &new_part);
        candidates.retain(|found| only.is_none_or(|part| found.found.place.structural.starts_with(&part.selector)));
        if !self.wanted.states || new_part.is_empty() {
            return Ok(Revealed { candidates, state: None });
        }
        let mut hasher = DefaultHasher::new();
        new_nodes().for_each(|node| look_of(node).hash(&mut hasher));
        let state = self.measure(page, via, snapshot, new_part).await?;
        Ok(Revealed { candidates, state: Some((hasher.finish(), state.judged_at(self.level))) })
    }

    /// The steps to what shows now, if that is worth a look.
    fn way_to_more(&self, seen: &Seen) -> Option<Vec<Step>> {
        let Candidate { found, control, .. } = self.candidate;
        let explores = self.wanted.explore;
        if explores && seen.effects.contains(&Effect::HoverMenu) && !seen.routed && seen.control.revealed_controls == 0
        {
            let hover = Step::hover(found.place.locator()).at(found.place.clone());
            return Some(found.via.iter().cloned().chain([hover]).collect());
        }
        let opens = matches!(control.kind, ControlKind::Tab | ControlKind::Button | ControlKind::Navigation)
            || (explores && control.kind == ControlKind::Menu);
        let has_slid_in = seen.control.revealed_links > 0 || seen.control.expanded;
        let shows_more =
            seen.control.revealed_controls > 0 || has_slid_in || (self.wanted.states && seen.control.revealed_content);
        // A tab may keep its name in the address. Any other new address is a page, which a crawl visits.
        let stays = seen.address.is_none() || (seen.routed && control.kind == ControlKind::Tab);
        (opens && stays && shows_more).then(|| found.way_through())
    }

    fn candidates(&self, survey: Survey<'_>, known: Known, new_part: &[u32]) -> Vec<Candidate> {
        let parent = self.candidate;
        let wanted = Wanted {
            navigation: self.wanted.navigation && self.wanted.submenus,
            jumps: false,
            cover: false,
            ..self.wanted
        };
        let opened_navigation = matches!(parent.control.kind, ControlKind::Menu | ControlKind::Navigation);
        let mut found =
            Discovery { survey, viewport: &parent.control.viewport, wanted, known, new_part, opened_navigation }
                .controls();
        found.retain(|candidate| !candidate.is_hidden && !candidate.is_same_as(parent));
        for candidate in &mut found {
            let own = &mut candidate.control;
            if own.path.is_empty() && parent.control.kind == ControlKind::Tab {
                own.path = [&parent.control.path[..], std::slice::from_ref(&parent.control.target.label)].concat();
            }
            if let Some(key) = &parent.shared_key {
                candidate.shared_key = Some(format!("{key} > {} {}", own.target.selector, own.target.label));
            }
        }
        found
    }

    /// Gathers for the new part what the checks of a page read beyond its snapshot.
    async fn measure(
        &self,
        page: &dyn Page,
        via: Vec<Step>,
        snapshot: Snapshot,
        new_part: Vec<u32>,
    ) -> Result<State, EngineError> {
        let mut view = View::new(self.candidate.control.viewport.clone(), snapshot);
        let snapshot = &view.snapshot;
        let new_nodes = || new_part.iter().filter_map(|index| snapshot.node(*index));
        let named: Vec<_> = new_nodes()
            .filter(|node| node.is_interactive() || node.role() == "img")
            .take(MOST_NAMED)
            .map(NodeRef::handle)
            .collect();
        let tree = page.accessibility(Some(&named)).await.into();
        if new_nodes().any(|node| node.tag() == "img") {
            images::load(page).await?;
            view.images = ImageProbe.gather(page, snapshot).await.into();
        }
        if self.wanted.text_paint {
            view.text_paint = Part::from(
                PaintProbe { heartbeat: &self.visit.heartbeat, only: Some(&new_part) }.gather(page, snapshot).await,
            );
        }
        let opened = new_nodes().find(|node| self.wanted.dialogs && matches!(node.role(), "dialog" | "alertdialog"));
        let trial = match opened {
            Some(dialog) => dialog::try_keys(page, dialog).await?,
            None => None,
        };
        let mut state = State::new(Manner::Revealed, via, new_part, page.load(), view);
        state.evidence.access.tree = tree;
        state.evidence.dialog = trial;
        Ok(state)
    }
}
