use super::semantics::{global_attribute, is_exposed, is_focusable, is_marked_decorative, stated};
use super::{WIDENED, judge_each};
use crate::prelude::*;

check! {
    /// What is marked as decoration is really left out of the accessibility tree.
    ///
    /// Browsers ignore `role="none"` and `alt=""` on an element that takes the focus or has a global ARIA attribute.
    /// A picture that is marked so, and still has a title or words in `alt`, says two things at once.
    ///
    /// Bad:
    ///
    /// ```html
    /// <img src="photo.png" alt="" tabindex="0">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <img src="photo.png" alt="">
    /// ```
    "a11y.decorative",
    severity: Severity::Low,
    pillar: Pillar::Accessibility,
    act: &["46ca7f"],
    fix: "If it is decoration, remove its ARIA attributes and `tabindex`. If it is not, remove the role and name it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let marked = evidence
        .markup()?
        .elements()
        .filter(|node| is_marked_decorative(*node) && node.tag() != "iframe" && is_exposed(*node));
    judge_each(findings, marked, ("decoration", "left out of the tree"), |node| {
        if let Some(name) =
            ["alt", "title"].into_iter().find(|name| node.tag() == "img" && stated(node, name).is_some())
            && global_attribute(node).is_none()
            && !is_focusable(node)
        {
            return Some(
                Observation::warn(format!("it is marked as decoration, but has words in {name}"))
                    .on(node)
                    .since(WIDENED),
            );
        }
        let reason = global_attribute(node)
            .map(|name| format!("has {name}"))
            .or_else(|| is_focusable(node).then(|| "takes the focus".into()))?;
        Some(
            Observation::warn(format!("it is marked as decoration, but {reason}, so it is announced"))
                .on(node)
                .act("46ca7f"),
        )
    });
    Ok(())
}
