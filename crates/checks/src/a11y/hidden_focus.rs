use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;
use sitegauge_core::text::count;

use super::judge_each;
use super::semantics::is_tab_stop;
use crate::prelude::*;

check! {
    /// Nothing under `aria-hidden="true"` is a Tab stop.
    ///
    /// The focus would land on something that a screen reader does not announce. An element that hands the focus
    /// straight on, such as a guard around a dialog, passes.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div aria-hidden="true"><button>Borrow</button></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <div inert><button>Borrow</button></div>
    /// ```
    "a11y.hidden-focus",
    needs: &[Need::Markup, Need::Access(AccessNeed::HiddenFocus)],
    pillar: Pillar::Accessibility,
    wcag: &["4.1.2"],
    act: &["6cfa84"],
    fix: "Use `inert` or `hidden` in place of `aria-hidden`, or give the controls `tabindex=\"-1\"`.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let guards = evidence.access.focus_guards.get()?;
    let is_hidden = |node: &NodeRef<'_>| node.attr_is("aria-hidden", "true");
    let outermost = evidence
        .markup()?
        .elements()
        .filter(|node| is_hidden(node) && !node.ancestors().any(|outer| is_hidden(&outer)));
    judge_each(findings, outermost, ("hidden element", "without a Tab stop"), |hidden| {
        // An empty frame is passed over; the stops inside any other are counted.
        let stops =
            hidden.self_and_descendants().filter(|node| node.tag() != "iframe" && is_tab_stop(*node, evidence)).count();
        (stops > 0 && !guards.contains(&hidden.index())).then(|| {
            Observation::fail(format!("it is hidden from screen readers, and has {}", count(stops, "Tab stop")))
                .cause("aria-hidden content takes the focus")
                .on(hidden)
                .basis(&[Basis::Markup, Basis::Interaction])
                .act("6cfa84")
        })
    });
    Ok(())
}
