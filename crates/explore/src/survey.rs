//! What every search for controls needs: which elements are the site's own, and which may be operated.

use std::collections::HashSet;

use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, site};

use sitegauge_driver::Visit;
use sitegauge_driver::steps::select;

/// A control, and the way to it.
#[derive(Debug, Clone)]
pub struct Found {
    pub place: Place,
    /// The steps that make it show.
    pub via: Vec<Step>,
    /// Why safe mode leaves it alone.
    pub forbidden: Option<String>,
    /// The user lifted safe mode's words for it.
    pub is_allowed: bool,
}

impl Found {
    /// The steps to whatever a click on this control reveals.
    pub fn way_through(&self) -> Vec<Step> {
        self.via.iter().cloned().chain([self.place.click()]).collect()
    }
}

/// One state of a page, in which controls are looked for.
pub struct Survey<'a> {
    pub snapshot: &'a Snapshot,
    pub visit: &'a Visit,
    /// The steps that led to this state.
    pub via: &'a [Step],
    /// Nodes that may be operated whatever their words.
    allowed: HashSet<u32>,
}

impl<'a> Survey<'a> {
    /// `snapshot` shows `page` as it is now.
    pub async fn new(
        visit: &'a Visit,
        page: &dyn Page,
        snapshot: &'a Snapshot,
        via: &'a [Step],
    ) -> Result<Self, EngineError> {
        let mut allowed = HashSet::new();
        for selector in visit.allowed.iter() {
            let found = select(page, selector).await?;
            allowed.extend(found.iter().filter_map(|handle| snapshot.node_of(handle)).map(NodeRef::index));
        }
        Ok(Self { snapshot, visit, via, allowed })
    }

    /// The site's own elements. A frame from another site, such as a video player, is not the site's to answer for.
    pub fn elements(&self) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
        let snapshot = self.snapshot;
        snapshot.elements().filter(move |node| {
            let frame = node.frame().and_then(|frame| frame.url.as_ref()).filter(|url| site::is_web(url));
            node.in_main_frame() || frame.zip(snapshot.url()).is_none_or(|(frame, page)| site::same_site(frame, page))
        })
    }

    /// How to get back to a control, and whether it may be operated.
    pub fn found(&self, control: NodeRef<'_>) -> Found {
        let is_allowed = control.self_and_ancestors().any(|outer| self.allowed.contains(&outer.index()));
        // A click lands on what is inside, and bubbles to what is around.
        // The arrow of a combobox needs no name of its own.
        let is_arrow = |inner: &NodeRef<'_>| control.role() == "combobox" && inner.name().is_empty();
        // No click lands in a closed menu that the control holds.
        let is_folded = |inner: &NodeRef<'_>| control.has_attr("aria-expanded") && !inner.is_rendered();
        let inner =
            control.descendants().filter(|inner| inner.is_interactive() && !is_arrow(inner) && !is_folded(inner));
        let outer = control.ancestors().find(|outer| outer.is_interactive());
        let mut reached = std::iter::once(control).chain(inner).chain(outer);
        let forbidden = reached.find_map(|node| self.visit.safe_mode.forbids_control(node)).filter(|_| !is_allowed);
        Found { place: Place::of(control), via: self.via.to_vec(), forbidden, is_allowed }
    }
}
