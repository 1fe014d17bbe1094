use super::judge_each;
use super::semantics::{explicit_role, implicit_role, is_exposed, is_focusable, stated};
use crate::prelude::*;

check! {
    /// An element with a role has the states that the role requires.
    ///
    /// A `role="checkbox"` without `aria-checked` cannot say whether it is ticked. A native element that has the
    /// state by itself needs no attribute.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div role="checkbox" tabindex="0">Remind me</div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <div role="checkbox" tabindex="0" aria-checked="false">Remind me</div>
    /// ```
    "a11y.aria-required",
    pillar: Pillar::Accessibility,
    wcag: &["4.1.2"],
    act: &["4e8ab6"],
    in_states: true,
    fix: "Add the attribute and keep it up to date, or use the native element.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let with_roles = evidence.markup()?.elements().filter_map(|node| Some((node, explicit_role(node)?)));
    let demanding = with_roles
        .filter(|(node, role)| !required(*node, role).is_empty() && *role != implicit_role(*node) && is_exposed(*node));
    judge_each(findings, demanding, ("role", "with the required states"), |(node, role)| {
        let missing: Vec<_> =
            required(node, role).iter().copied().filter(|name| stated(node, name).is_none()).collect();
        (!missing.is_empty()).then(|| {
            Observation::fail(format!("the role {role} lacks {}", missing.join(" and "))).on(node).act("4e8ab6")
        })
    });
    Ok(())
}

fn required(node: NodeRef<'_>, role: &str) -> &'static [&'static str] {
    match role {
        "checkbox" | "menuitemcheckbox" | "menuitemradio" | "radio" | "switch"
            if !matches!(node.input_type(), "checkbox" | "radio") =>
        {
            &["aria-checked"]
        }
        "combobox" if node.attr_is("aria-expanded", "true") => &["aria-controls"],
        "combobox" => &["aria-expanded"],
        "heading" => &["aria-level"],
        "meter" | "slider" if !matches!(node.input_type(), "range" | "number") => &["aria-valuenow"],
        "scrollbar" => &["aria-controls", "aria-valuenow"],
        "separator" if is_focusable(node) => &["aria-valuenow"],
        _ => &[],
    }
}
