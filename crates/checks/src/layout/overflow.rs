use sitegauge_core::Snapshot;
use sitegauge_core::evidence::FlawKind;

use super::flaws::with_cause;
use crate::prelude::*;

check! {
    /// The page does not scroll sideways, at any width from 320 to 1,920 px.
    ///
    /// Fails when it really scrolls by more than 5 px, and names the outermost elements that stick out. Content
    /// that is clipped, parked off canvas or inside its own scroller is fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="width: 600px">Opening hours</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="max-width: 600px">Opening hours</p>
    /// ```
    "layout.overflow",
    needs: &[Need::Viewports, Need::Widths],
    severity: Severity::High,
    pillar: Pillar::Responsiveness,
    wcag: &["1.4.10"],
    personas: &[Persona::LowVisionUser],
    barrier: Barrier::OnPhones(Pillar::Responsiveness),
    fix_order: FixOrder::Layout,
    in_states: true,
    fix: "Let the named element shrink or wrap (max-width: 100%, flex-wrap, overflow-wrap), or give it its own scroller.",
}

const TOLERANCE: f64 = 5.0;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let swept = evidence.sweep.iter().flat_map(|sweep| &sweep.flaws).find(|flaw| flaw.kind == FlawKind::Overflow);
    let mut has_failed = false;
    for view in evidence.rendered()? {
        let snapshot = &view.snapshot;
        let extra = snapshot.content().width - snapshot.viewport().width;
        let finding = if extra > TOLERANCE && !clips_sideways(snapshot) {
            let culprits = culprits(snapshot);
            let names: Vec<_> = culprits.iter().take(3).map(|node| node.describe()).collect();
            let blame = if names.is_empty() { String::new() } else { format!(" because of {}", names.join(", ")) };
            let selectors: Vec<_> = culprits.iter().take(10).map(|node| node.selector()).collect();
            has_failed = true;
            let finding = Observation::fail(format!(
                "at {} px it scrolls sideways by {extra:.0} px{blame}",
                view.viewport.width()
            ))
            .expected("no sideways scrolling")
            .measured("overflow_px", extra.round())
            .measured("elements", selectors)
            .because_of(culprits.first().map(|node| node.target()));
            swept.into_iter().fold(finding, |finding, flaw| with_cause(finding.widths(&flaw.widths), flaw))
        } else {
            Observation::pass("it does not scroll sideways")
        };
        findings.add(finding.at(&view.viewport));
    }
    if let Some(flaw) = swept.filter(|_| !has_failed) {
        let actual = format!(
            "at {} px it scrolls sideways by {:.0} px because of {}",
            flaw.width, flaw.amount, flaw.target.element
        );
        let finding =
            Observation::fail(actual).expected("no sideways scrolling").measured("overflow_px", flaw.amount.round());
        let finding = finding.measured("elements", vec![flaw.target.selector.as_str()]).widths(&flaw.widths);
        findings.add(with_cause(finding, flaw).because_of(Some(flaw.target.clone())).since(2));
    }
    Ok(())
}

/// The viewport takes its overflow from the root or, where that is `visible`, from the body.
fn clips_sideways(snapshot: &Snapshot) -> bool {
    let mut values = snapshot.root().into_iter().chain(snapshot.body()).map(|node| node.style("overflow-x"));
    matches!(values.find(|value| *value != "visible"), Some("hidden" | "clip"))
}

/// The outermost elements that pass the page's edge, those that reach farthest first.
fn culprits(snapshot: &Snapshot) -> Vec<NodeRef<'_>> {
    let (width, leftwards) = (snapshot.viewport().width, snapshot.content().x < 0.0);
    let excess =
        |node: NodeRef<'_>| if leftwards { -node.visible_rect().x } else { node.visible_rect().right() - width };
    let contained = |node: NodeRef<'_>| {
        let scrolls = |outer: NodeRef<'_>| {
            matches!(outer.style("overflow-x"), "auto" | "scroll") && !matches!(outer.tag(), "html" | "body")
        };
        node.ancestors().any(scrolls) || node.self_and_ancestors().any(|outer| outer.style("position") == "fixed")
    };
    let mut found: Vec<(NodeRef<'_>, f64)> = Vec::new();
    for node in snapshot.nodes().filter(|node| node.in_main_frame() && !node.visible_rect().is_empty()) {
        let inside_last = found.last().is_some_and(|last| last.0.contains(node));
        if excess(node) > TOLERANCE && !inside_last && node.tag() != "html" && !contained(node) {
            found.push((node.element(), excess(node)));
        }
    }
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(node, _)| node).collect()
}
