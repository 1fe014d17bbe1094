//! What the pointer and the focus change about controls.
//!
//! The hover state is forced rather than a pointer moved: no handler of the page runs, so nothing can open or write.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Hover, Manner, State, View};
use sitegauge_core::paint;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::PseudoState;
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot};

use async_trait::async_trait;
use sitegauge_core::Probe;
use sitegauge_driver::scripts::DOM;
use sitegauge_driver::{Budget, Visit};

use crate::states::StateProbes;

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
    let changes = while_forced(page, &controls, Manner::Hovered, budget, async |changes| Ok(changes)).await?;
    let measured = controls.iter().zip(changes.unwrap_or_default());
    Ok(measured.filter_map(|(control, changes)| Some(Hover { node: control.index(), changes: changes? })).collect())
}

/// The page with its controls hovered or focused, one of each look, if that changes a colour.
pub async fn state(
    page: &dyn Page,
    view: &View,
    manner: Manner,
    visit: &Visit,
    probes: &StateProbes<'_>,
) -> Result<Option<Arc<State>>, EngineError> {
    let budget = &visit.budget;
    let mut looks = HashSet::new();
    let mut controls = controls(&view.snapshot, budget.hover_targets * 4);
    controls.retain(|node| looks.insert((look_of(*node), node.attr("id"), node.parent().map(look_of))));
    let capture = async |changes: Changes| {
        let recolours = |changes: &Option<Vec<Change>>| {
            changes.iter().flatten().any(|change| matches!(&*change.0, "color" | "background-color" | "opacity"))
        };
        let changed: Vec<_> = controls
            .iter()
            .zip(&changes)
            .filter(|(_, changes)| recolours(changes))
            .map(|(control, _)| control.handle())
            .collect();
        if changed.is_empty() {
            return Ok(None);
        }
        let snapshot = page.snapshot(paint::STYLES).await?;
        let nodes =
            changed.iter().filter_map(|control| snapshot.node_of(control)).flat_map(NodeRef::self_and_descendants);
        let mut new_part: Vec<_> = nodes.map(NodeRef::index).collect();
        new_part.sort_unstable();
        let state = State::new(manner, Vec::new(), new_part, page.load(), View::new(view.viewport.clone(), snapshot));
        Ok(Some(probes.measure(page, state).await?.0))
    };
    Ok(while_forced(page, &controls, manner, budget, capture).await?.flatten())
}

/// A property with its value before and after.
type Change = (String, String, String);
/// For each control; none for one that has left the page.
type Changes = Vec<Option<Vec<Change>>>;

/// Runs `work` while the controls are hovered or focused. None without any control.
async fn while_forced<T>(
    page: &dyn Page,
    controls: &[NodeRef<'_>],
    manner: Manner,
    budget: &Budget,
    work: impl AsyncFnOnce(Changes) -> Result<T, EngineError>,
) -> Result<Option<T>, EngineError> {
    if controls.is_empty() {
        return Ok(None);
    }
    let handles: Vec<_> = controls.iter().map(|control| control.handle()).collect();
    let (forced, states): (Vec<Handle>, &[PseudoState]) = match manner {
        Manner::Focused => (handles.clone(), &[PseudoState::Focus]),
        _ => {
            let hovered: BTreeMap<_, _> = controls
                .iter()
                .flat_map(|control| under_pointer(*control))
                .map(|node| (node.index(), node.handle()))
                .collect();
            (hovered.into_values().collect(), &[PseudoState::Hover])
        }
    };
    let call = |function, argument| HOVER.call(function, argument).within(budget.hover_time);
    // An element that has left the page cannot be forced, and is not reported either.
    let force = |states| join_all(forced.iter().map(move |handle| page.force_states(handle, states)));
    page.call(&call("remember", json!(WRAPPERS)).on(&handles)).await?;
    let was_forced = force(states).await;
    let result = match call("changes", Value::Null).run(page).await {
        Ok(changes) => work(changes).await,
        Err(error) => Err(error),
    };
    force(&[]).await;
    page.call(&call("rest", Value::Null)).await?;
    was_forced.into_iter().reduce(Result::or).transpose()?;
    result.map(Some)
}

fn look_of(node: NodeRef<'_>) -> (&str, Option<&str>, Option<u32>) {
    (node.tag(), node.attr("class"), node.style_id())
}

/// Up to `most` controls in document order, chosen so that each look is covered before any is repeated.
fn controls(snapshot: &Snapshot, most: usize) -> Vec<NodeRef<'_>> {
    let mut seen: HashMap<_, usize> = HashMap::new();
    let all = snapshot.elements().filter(|node| matches!(node.role(), "link" | "button" | "tab" | "menuitem"));
    let usable = all.filter(|node| node.in_main_frame() && node.is_shown() && !node.is_disabled());
    let mut ranked: Vec<_> = usable
        .map(|node| {
            let repeats = seen.entry(look_of(node)).or_default();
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
