//! What a click brought into view: a state to measure, and more controls to try.

use sitegauge_core::evidence::{ControlKind, Effect, Manner, State, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, words};
use sitegauge_driver::click::Seen;
use sitegauge_explore::Survey;
use sitegauge_explore::graph::{Edge, Group};
use sitegauge_explore::look::Known;
use sitegauge_explore::restore::{Change, Compartment};

use super::attempt::Attempt;
use super::discover::{Discovery, Wanted};
use super::plan::{Candidate, Plan};

impl Attempt<'_> {
    /// The edge to what shows now and, if measuring has left the page there, the step that leads there.
    ///
    /// With `only`, whatever is new elsewhere is what earlier clicks have left.
    pub async fn revealed(
        &self,
        page: &dyn Page,
        seen: &Seen,
        change: &mut Change,
        only: Option<&Compartment>,
    ) -> Result<Option<(Edge<Plan>, Option<Step>)>, EngineError> {
        let Some(via) = self.way_to_more(seen) else { return Ok(None) };
        self.revealed_by(page, via, seen, change, only).await
    }

    /// The same, for what these steps have led to.
    pub async fn revealed_by(
        &self,
        page: &dyn Page,
        via: Vec<Step>,
        seen: &Seen,
        change: &mut Change,
        only: Option<&Compartment>,
    ) -> Result<Option<(Edge<Plan>, Option<Step>)>, EngineError> {
        let probes = self.operator.states;
        let snapshot = page.snapshot(&probes.styles).await?;
        let (known, new_part) = self.new_part(page, &snapshot, only).await?;
        let new_nodes = || new_part.iter().filter_map(|index| snapshot.node(*index));
        let reads_as_failure =
            |node: NodeRef<'_>| node.role() == "alert" || (node.is_text() && words::FAILURE.is_in(node.data()));
        if !seen.held.is_empty() && (self.plan.kind() != ControlKind::Button || new_nodes().any(reads_as_failure)) {
            return Ok(None);
        }
        let survey = Survey::new(self.operator.visit, page, &snapshot, &via).await?;
        let closer = new_nodes().find(|node| {
            node.role() == "button" && words::CLOSE.is_in(&node.name()) && survey.found(*node).forbidden.is_none()
        });
        change.undo = change.undo.take().or(closer.map(|closer| survey.found(closer).place));
        let mut controls = self.controls_in(survey, known, &new_part);
        controls.retain(|found| only.is_none_or(|part| found.found.place.structural.starts_with(&part.selector)));
        let mut edge = Edge { change: change.clone(), state: None, controls };
        let mut step = via.last().cloned().filter(|_| !seen.effects.contains(&Effect::HoverMenu));
        if !probes.is_empty() && !new_part.is_empty() {
            let view = View::new(self.candidate.viewport.clone(), snapshot);
            let (state, is_left) =
                probes.measure(page, State::new(Manner::Revealed, via, new_part, page.load(), view)).await?;
            edge.state = Some(state);
            step.take_if(|_| is_left);
        }
        Ok(Some((edge, step)))
    }

    async fn new_part(
        &self,
        page: &dyn Page,
        snapshot: &Snapshot,
        only: Option<&Compartment>,
    ) -> Result<(Known, Vec<u32>), EngineError> {
        let (known, mut new_part) = self.candidate.known.with(snapshot);
        let lies_in = |part: Option<NodeRef<'_>>, index: u32| {
            part.zip(snapshot.node(index)).is_some_and(|(part, node)| part.contains(node))
        };
        let own = page.find(&self.candidate.found.place.selector).await?.and_then(|own| snapshot.node_of(&own));
        // The control itself has the pointer and the focus on it now, but it may hold the panel that it opens.
        let holds_items = |part: &NodeRef<'_>| part.descendants().any(NodeRef::is_interactive);
        let panels: Vec<_> = own.into_iter().flat_map(NodeRef::children).filter(holds_items).collect();
        new_part.retain(|index| !lies_in(own, *index) || panels.iter().any(|panel| lies_in(Some(*panel), *index)));
        if let Some(compartment) = only {
            let part = page.find(&compartment.selector).await?.and_then(|part| snapshot.node_of(&part));
            new_part.retain(|index| lies_in(part, *index));
        }
        Ok((known, new_part))
    }

    /// The steps to what shows now, if that is worth a look.
    fn way_to_more(&self, seen: &Seen) -> Option<Vec<Step>> {
        let found = &self.candidate.found;
        let wanted = self.operator.wanted;
        let opens_under_pointer =
            seen.effects.contains(&Effect::HoverMenu) && !seen.routed && seen.control.revealed_controls == 0;
        if wanted.explore && opens_under_pointer {
            let hover = Step::hover(found.place.locator()).at(found.place.clone());
            return Some(found.via.iter().cloned().chain([hover]).collect());
        }
        let opens = match self.plan.kind() {
            ControlKind::Menu => wanted.explore,
            kind => matches!(kind, ControlKind::Tab | ControlKind::Button | ControlKind::Navigation),
        };
        let has_slid_in = seen.control.revealed_links > 0 || seen.control.expanded;
        let shows_more =
            seen.control.revealed_controls > 0 || has_slid_in || (wanted.states && seen.control.revealed_content);
        // A tab may keep its name in the address. Any other new address is a page, which a crawl visits.
        let stays = seen.address.is_none() || (seen.routed && self.plan.kind() == ControlKind::Tab);
        (opens && stays && shows_more).then(|| found.way_through())
    }

    fn controls_in(&self, survey: Survey<'_>, known: Known, new_part: &[u32]) -> Vec<Candidate> {
        let parent = self.candidate;
        if parent.depth() >= super::DEEPEST {
            return Vec::new();
        }
        let all = self.operator.wanted;
        let discovery = Discovery {
            survey,
            viewport: &parent.viewport,
            wanted: Wanted { navigation: all.navigation && all.submenus, jumps: false, cover: false, ..all },
            known,
            new_part,
            opened_navigation: matches!(self.plan.kind(), ControlKind::Menu | ControlKind::Navigation),
            is_second_screen: parent.traits.group == Group::Phone,
        };
        let mut found = discovery.controls();
        found.retain(|candidate| {
            (candidate.is_due() || !candidate.traits.is_hidden) && candidate.traits.identity != parent.traits.identity
        });
        for candidate in &mut found {
            let own = &mut candidate.plan.record;
            if own.path.is_empty() && self.plan.kind() == ControlKind::Tab {
                own.path = self.plan.record.path.iter().cloned().chain([self.plan.label().into()]).collect();
            }
            if let Some(key) = parent.traits.shared_key.as_ref().filter(|_| !candidate.plan.leads_here) {
                candidate.traits.shared_key = Some(format!("{key} > {} {}", own.target.selector, own.target.label));
            }
        }
        found
    }
}
