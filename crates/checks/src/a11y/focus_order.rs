use std::collections::HashSet;

use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

use super::semantics::{is_exposed, is_tab_stop, role, tab_index};
use crate::prelude::*;

check! {
    /// Tab follows the order on screen, and stops only where there is something to do.
    ///
    /// It warns of a positive `tabindex`, of a stop on plain text, and where Tab goes back along a line or up a column among
    /// neighbours. Whether such an order still makes sense takes a person to judge.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button>First</button><button tabindex="1">Second</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button>First</button><button>Second</button>
    /// ```
    "a11y.focus-order",
    needs: &[Need::Markup, Need::Access(AccessNeed::Walk), Need::Access(AccessNeed::Scrollers)],
    styles: &["direction"],
    wcag: &["2.4.3"],
    in_states: true,
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Write elements in the order in which they show, and use no `tabindex` above 0.",
}

/// Stops are neighbours when an ancestor this near holds both.
const NEAR: usize = 3;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    for node in snapshot.elements().filter(|node| tab_index(*node) > Some(0) && is_exposed(*node)) {
        findings.add(Observation::warn("a positive tabindex puts it before all else").on(node).subject("tabindex"));
    }
    let scrollers = evidence.access.scrollers.get()?;
    let is_plain = |node: &NodeRef<'_>| {
        let does_more =
            ["title", "aria-describedby", "aria-label", "aria-labelledby", "contenteditable", "onkeydown", "onfocus"];
        matches!(role(*node), "generic" | "paragraph" | "heading" | "listitem")
            && !(node.listens() || node.style("cursor") == "pointer" || scrollers.contains(&node.index()))
            && node.style("overflow-y") == "visible"
            && !node.attributes().any(|(name, _)| does_more.contains(&name) || name.starts_with("data-"))
            && node.descendants().all(|inner| !inner.is_element() || (inner.is_shown() && !inner.is_interactive()))
            && !node.shown_text().is_empty()
    };
    let stops = snapshot.elements().filter(|node| tab_index(*node) == Some(0) && is_tab_stop(*node, evidence));
    for node in stops.filter(is_plain) {
        findings
            .add(Observation::warn("Tab stops on plain text").on(node).subject("text").fix("Remove its `tabindex`."));
    }
    let stops: Vec<_> = evidence.access.focus.get()?.stops.iter().filter_map(|stop| snapshot.node(*stop)).collect();
    let mut holders = HashSet::new();
    for pair in stops.windows(2).filter(|pair| pair.iter().all(|stop| stop.is_shown() && tab_index(*stop) <= Some(0))) {
        let holder = pair[0].ancestors().take(NEAR).find(|outer| pair[1].ancestors().take(NEAR).any(|it| it == *outer));
        if let Some((holder, way)) = holder.zip(way_back(pair[0], pair[1]))
            && holders.insert(holder.index())
        {
            let finding = Observation::warn(format!("Tab comes {way} to it, against the order on screen"));
            findings.add(finding.on(pair[1]).subject("order").basis(&[Basis::Interaction, Basis::ComputedStyle]));
        }
    }
    if findings.is_empty() {
        findings.add(Observation::pass("Tab follows the order on screen"));
    }
    Ok(())
}

fn way_back(from: NodeRef<'_>, to: NodeRef<'_>) -> Option<&'static str> {
    let (first, next) = (from.rect(), to.rect());
    // A link that wraps has a box as wide as its lines, and a fixed one has no place on the page.
    let is_simple = |node: NodeRef<'_>| {
        node.descendants().all(|text| text.lines().len() < 2) && node.pinned_ancestor() == from.pinned_ancestor()
    };
    let share_a_line = (first.center().y - next.center().y).abs() * 2.0 < first.height.min(next.height);
    let goes_back =
        if to.style("direction") == "rtl" { next.x >= first.right() - 1.0 } else { next.right() <= first.x + 1.0 };
    let share_a_column = next.x < first.right() && first.x < next.right();
    match is_simple(from) && is_simple(to) {
        true if share_a_line && goes_back => Some("back along the line"),
        true if share_a_column && next.bottom() <= first.y + 1.0 => Some("up the column"),
        _ => None,
    }
}
