use super::aria::{self, Attribute, Kind, lists};
use super::semantics::{is_disclosure, is_exposed, is_focusable, role};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// Every `aria-*` attribute exists, has a valid value, and suits the element's role.
    ///
    /// An unknown attribute or value fails. One that the role does not support, such as `aria-label` on a plain
    /// `div`, is a warning: assistive technology may or may not use it.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button aria-expanded="yes">Fees</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button aria-expanded="true">Fees</button>
    /// ```
    "a11y.aria-attributes",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.1", "4.1.2"],
    act: &["5f99a7", "6a7281", "5c01ea", "kb1m8s"],
    in_states: true,
    fix: "Correct the attribute, give the element a role that supports it, or remove it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let attributes = evidence.markup()?.elements().flat_map(|node| {
        node.attributes()
            .filter(|(name, _)| name.starts_with("aria-"))
            .map(move |(name, value)| (node, name, value.trim()))
    });
    judge_each(findings, attributes, ("ARIA attribute", "in order"), |(node, name, value)| {
        let faults = match aria::attribute(name) {
            None => [Some(Observation::fail(format!("{} is no ARIA attribute", quoted(name))).act("5f99a7")), None],
            Some(attribute) => [
                wrong_value(name, value, attribute.kind),
                misplaced(node, name, attribute).or_else(|| out_of_place(node, name, value)),
            ],
        };
        faults.into_iter().flatten().map(move |fault| fault.on(node).subject(name))
    });
    Ok(())
}

fn wrong_value(name: &str, value: &str, kind: Kind) -> Option<Observation> {
    let lower = value.to_ascii_lowercase();
    let (is_valid, expected) = match kind {
        Kind::Any => return None,
        Kind::Integer => (value.parse::<i64>().is_ok(), "a whole number".into()),
        Kind::Number => (value.parse().is_ok_and(f64::is_finite), "a number".into()),
        Kind::OneOf(tokens) => (lists(tokens, &lower), format!("one of: {tokens}")),
        Kind::SomeOf(tokens) => {
            (lower.split_whitespace().all(|token| lists(tokens, token)), format!("any of: {tokens}"))
        }
    };
    (!is_valid && !value.is_empty())
        .then(|| Observation::fail(format!("{name} is {}", quoted(value))).expected(expected).act("6a7281"))
}

/// Attributes that the role supports, and that are still wrong on this element.
fn out_of_place(node: NodeRef<'_>, name: &str, value: &str) -> Option<Observation> {
    let in_treegrid = || node.ancestors().any(|outer| outer.attr_is("role", "treegrid"));
    let finding = match name {
        "aria-hidden" if node.tag() == "body" && value == "true" => {
            Observation::fail("aria-hidden hides the whole page")
        }
        _ if !is_exposed(node) => return None,
        "aria-checked"
            if node.input_type() == "checkbox"
                && role(node) == "checkbox"
                && (value == "true") != node.has_attr("checked") =>
        {
            Observation::warn("aria-checked contradicts the checkbox's own state")
        }
        "aria-expanded" | "aria-level" | "aria-posinset" | "aria-setsize" if role(node) == "row" && !in_treegrid() => {
            Observation::warn(format!("a row has {name} only in a treegrid"))
        }
        "aria-braillelabel" if node.name().is_empty() => Observation::warn("it has a name in braille alone"),
        "aria-brailleroledescription" if !node.has_attr("aria-roledescription") => {
            Observation::warn("it has a role description in braille alone")
        }
        _ => return None,
    };
    Some(finding.since(super::WIDENED))
}

fn misplaced(node: NodeRef<'_>, name: &str, attribute: Attribute) -> Option<Observation> {
    // Where HTML gives an element no role, it still lends it the attributes of one.
    let role = match (role(node), node.tag()) {
        ("", "audio" | "video") => "application",
        ("", "input") if node.input_type() != "color" => "textbox",
        ("", "summary") if is_disclosure(node) => "button",
        // A custom element may have its role from a script.
        ("", tag) if tag.contains('-') => return None,
        (role, _) => role,
    };
    let rule = match attribute.roles {
        None if aria::prohibits(role, name) => "kb1m8s",
        Some(roles)
            if !lists(roles, role)
                || (role == "separator" && name.starts_with("aria-value") && !is_focusable(node)) =>
        {
            "5c01ea"
        }
        _ => return None,
    };
    let holder =
        if matches!(role, "" | "generic") { format!("a plain {}", node.tag()) } else { format!("the role {role}") };
    is_exposed(node).then(|| Observation::warn(format!("{holder} does not support {name}")).act(rule))
}
