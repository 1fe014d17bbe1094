//! What the pointer changes about controls.
//!
//! The hover state is forced rather than a pointer moved: no handler of the page runs, so nothing can open or write.

use std::collections::{BTreeMap, HashMap};

use futures_util::future::join_all;
use serde_json::{Value, json};
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::Hover;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot};

use async_trait::async_trait;
use sitegauge_core::Probe;
use sitegauge_driver::Budget;
use sitegauge_driver::scripts::DOM;

static HOVER: Script = Script { name: "hover", source: include_str!("hover/styles.js"), uses: &[&DOM] };

/// Wrappers of a control that are hovered with it, for rules such as `.card:hover .button`.
const WRAPPERS: usize = 3;

/// Leaves the page as it was found.
pub struct HoverProbe<'a>(pub &'a Budget);

#[async_trait]
impl Probe for HoverProbe<'_> {
    const ID: &'static str = "hover";
    type Facts = Vec<Hover>;

    async fn gather(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Self::Facts, EngineError> {
        hover(page, snapshot, self.0).await
    }
}

async fn hover(page: &dyn Page, snapshot: &Snapshot, budget: &Budget) -> Result<Vec<Hover>, EngineError> {
    // All are hovered at once, so twice the budget costs little more than the budget.
    let controls = controls(snapshot, budget.hover_targets * 2);
    if controls.is_empty() {
        return Ok(Vec::new());
    }
    let handles: Vec<_> = controls.iter().map(|control| control.handle()).collect();
    let hovered = controls.iter().flat_map(|control| under_pointer(*control)).map(|node| (node.index(), node.handle()));
    let hovered: BTreeMap<u32, Handle> = hovered.collect();
    let call = |function, argument| HOVER.call(function, argument).within(budget.hover_time);
    // An element that has left the page cannot be forced, and is not reported either.
    let force = |states| join_all(hovered.values().map(move |handle| page.force_states(handle, states)));
    page.call(&call("remember", json!(WRAPPERS)).on(&handles)).await?;
    let forced = force(&[PseudoState::Hover]).await;
    let changes = call("changes", Value::Null).run::<Vec<Option<_>>>(page).await;
    force(&[]).await;
    page.call(&call("rest", Value::Null)).await?;
    forced.into_iter().reduce(Result::or).transpose()?;
    let measured = controls.iter().zip(changes?);
    Ok(measured.filter_map(|(control, changes)| Some(Hover { node: control.index(), changes: changes? })).collect())
}

/// Up to `most` controls in document order, chosen so that each look is covered before any is repeated.
fn controls(snapshot: &Snapshot, most: usize) -> Vec<NodeRef<'_>> {
    let mut seen: HashMap<_, usize> = HashMap::new();
    let all = snapshot.elements().filter(|node| matches!(node.role(), "link" | "button" | "tab" | "menuitem"));
    let usable = all.filter(|node| node.in_main_frame() && node.is_shown() && !node.is_disabled());
    let mut ranked: Vec<_> = usable
        .map(|node| {
            let repeats = seen.entry((node.tag(), node.attr("class"), node.style_id())).or_default();
            *repeats += 1;
            ((*repeats, node.is_inline()), node)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut chosen: Vec<_> = ranked.into_iter().take(most).map(|(_, node)| node).collect();
    chosen.sort_by_key(|node| node.index());
    chosen
}

fn under_pointer(control: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    let inside = control.descendants().filter(|node| node.is_element()).take(2);
    control.self_and_ancestors().take(WRAPPERS + 1).take_while(|node| node.tag() != "body").chain(inside)
}
