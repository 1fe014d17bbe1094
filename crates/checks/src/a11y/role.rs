use super::semantics::{explicit_role, is_exposed, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// Every `role` names a role that exists.
    ///
    /// Browsers ignore a misspelt or abstract role, so the element is announced as whatever its tag is.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div role="navigaton">Tools</div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <div role="navigation">Tools</div>
    /// ```
    "a11y.role",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.1", "4.1.2"],
    act: &["674b10"],
    in_states: true,
    fix: "Use a role from WAI-ARIA, or remove the attribute.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let roles = evidence.markup()?.elements().filter_map(|node| Some((node, stated(node, "role")?)));
    judge_each(findings, roles.filter(|(node, _)| is_exposed(*node)), ("role", "from WAI-ARIA"), |(node, role)| {
        if role.eq_ignore_ascii_case("directory") {
            return Some(
                Observation::warn("the role directory is deprecated").expected("list").on(node).since(super::WIDENED),
            );
        }
        explicit_role(node)
            .is_none()
            .then(|| Observation::fail(format!("{} is no ARIA role", quoted(role))).on(node).act("674b10"))
    });
    Ok(())
}
