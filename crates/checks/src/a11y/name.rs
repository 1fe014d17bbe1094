use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::text::collapse;

use super::naming::Names;
use super::semantics::{explicit_role, is_disclosure, is_exposed, role, stated, tab_index};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// Buttons, links, fields, frames and widgets have a name in the browser's accessibility tree.
    ///
    /// Without one a screen reader says only "button", and voice control has nothing to call it by. A placeholder
    /// alone is a warning, since it goes when typing starts. Without a browser the name comes from the markup.
    ///
    /// Bad:
    ///
    /// ```html
    /// <input>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <label>Tool <input></label>
    /// ```
    "a11y.name",
    needs: &[Need::Markup, Need::Access(AccessNeed::Tree)],
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["4.1.2", "2.4.4"],
    act: &["97a4e1", "c487ae", "e086e5", "59796f", "m6b1q3", "2t702h", "cae760"],
    personas: &[Persona::ScreenReaderUser],
    in_states: true,
    fix: "Give it visible text or a `label`. For an icon use `aria-label`, and for a frame `title`.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let names = Names::of(evidence)?;
    let mut frames = std::collections::HashMap::new();
    let controls = evidence.markup()?.elements().filter_map(|node| Some((node, kind(node)?)));
    judge_each(
        findings,
        controls.filter(|(node, _)| is_exposed(*node)),
        ("control", "with a name"),
        |(node, (kind, rule))| {
            let name = names.get(node);
            let finding = if name.is_empty() {
                let finding = Observation::fail(format!("the {kind} has no name")).expected("a name");
                let finding = if kind == "link" { finding.wcag("2.4.4") } else { finding };
                rule.into_iter().fold(finding.since(u32::from(kind == "tooltip")), Observation::act)
            } else if kind == "frame" && *frames.entry(name.clone()).or_insert(node) != node {
                Observation::warn(format!("another frame is named {} too", quoted(&name))).since(super::WIDENED)
            } else if has_only_placeholder(node, &name) {
                let actual = format!("only its placeholder, {}, names the field", quoted(&name));
                Observation::warn(actual).expected("a label").cause("only a placeholder names the field")
            } else {
                return None;
            };
            Some(finding.wcag("4.1.2").on(node).basis(names.basis(node)))
        },
    );
    Ok(())
}

/// What to call an element that needs a name, and the ACT rule that asks for one.
fn kind(node: NodeRef<'_>) -> Option<(&'static str, Option<&'static str>)> {
    if !node.has_attr("role")
        && !matches!(
            node.tag(),
            "a" | "area" | "button" | "input" | "select" | "textarea" | "summary" | "iframe" | "frame"
        )
    {
        return None;
    }
    Some(match role(node) {
        "none" => return None,
        _ if node.input_type() == "image" => ("image button", Some("59796f")),
        "button" => ("button", Some("97a4e1")),
        "link" => ("link", Some("c487ae")),
        "menuitem" => ("menu item", Some("m6b1q3")),
        "checkbox" | "combobox" | "listbox" | "menuitemcheckbox" | "menuitemradio" | "radio" | "searchbox"
        | "slider" | "spinbutton" | "switch" | "textbox" => ("field", Some("e086e5")),
        "" if node.is_field() => ("field", Some("e086e5")),
        "" if is_disclosure(node) => ("summary", Some("2t702h")),
        _ if matches!(node.tag(), "iframe" | "frame") => {
            let is_left_out = explicit_role(node) == Some("none") || tab_index(node).is_some_and(|index| index < 0);
            return (!is_left_out).then_some(("frame", Some("cae760")));
        }
        "progressbar" => ("progress bar", None),
        "treeitem" => ("tree item", None),
        role @ ("tab" | "option" | "meter") => (role, None),
        "tooltip" if node.is_shown() => ("tooltip", None),
        _ => return None,
    })
}

fn has_only_placeholder(field: NodeRef<'_>, name: &str) -> bool {
    stated(field, "placeholder").is_some_and(|placeholder| collapse(placeholder) == name)
        && ["aria-label", "title"].iter().all(|attribute| stated(field, attribute).is_none())
        && field
            .references("aria-labelledby")
            .chain(field.labels().filter(|label| label.is_rendered()))
            .all(|label| label.name().is_empty())
}
