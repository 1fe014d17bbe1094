use super::aria::{self, lists};
use super::judge_each;
use super::semantics::{is_exposed, is_tab_stop, role};
use crate::prelude::*;

check! {
    /// No Tab stop lies inside a button, a tab, a checkbox, a picture or the like.
    ///
    /// Screen readers flatten the content of these roles to text, so the inner control has no name or role.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div role="button" tabindex="0">Spade <a href="about.html">Rules</a></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button>Spade</button> <a href="about.html">Rules</a>
    /// ```
    "a11y.nested-controls",
    pillar: Pillar::Accessibility,
    wcag: &["4.1.2"],
    act: &["307n5z"],
    in_states: true,
    fix: "Move the inner control out, so that the two stand side by side.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let flattens =
        |node: &NodeRef<'_>| (node.has_attr("role") || node.tag() == "button") && lists(aria::FLATTENING, role(*node));
    let controls = evidence.markup()?.elements().filter(flattens).filter(|node| is_exposed(*node));
    judge_each(findings, controls, ("control", "with no other inside"), |outer| {
        let inner = outer.descendants().find(|inner| is_tab_stop(*inner, evidence))?;
        let actual = format!("its role is {}, and it holds the Tab stop {}", role(outer), inner.describe());
        Some(Observation::fail(actual).on(outer).act("307n5z"))
    });
    Ok(())
}
