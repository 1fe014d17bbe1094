use std::collections::BTreeMap;

use sitegauge_core::evidence::access::AccessNeed;

use super::naming::Names;
use super::semantics::{is_exposed, role, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// Radio buttons and checkboxes that belong together are grouped and named, and each field has one label of its own.
    ///
    /// Without the group's name a screen reader says "Yes" and not the question. Two fields with one name must lie in
    /// different named groups, forms or table rows. All of these are warnings, since the labels may say enough.
    ///
    /// Bad:
    ///
    /// ```html
    /// <label><input type="radio" name="a"> Yes</label><label><input type="radio" name="a"> No</label>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <fieldset><legend>Remind me</legend>
    /// <label><input type="radio" name="a"> Yes</label><label><input type="radio" name="a"> No</label></fieldset>
    /// ```
    "a11y.form-groups",
    needs: &[Need::Markup, Need::Access(AccessNeed::Tree)],
    wcag: &["1.3.1"],
    in_states: true,
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Put them in a `fieldset` with a `legend`, and give each field one label that is its own.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let (snapshot, names) = (evidence.markup()?, Names::of(evidence)?);
    let is_choice = |node: NodeRef<'_>| matches!(role(node), "radio" | "checkbox");
    let is_own_field = |node: &NodeRef<'_>| {
        (node.is_field() || is_choice(*node))
            && role(*node) != "button"
            && node.input_type() != "hidden"
            && is_exposed(*node)
    };
    let fields: Vec<_> = snapshot.elements().filter(is_own_field).collect();
    let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for field in fields.iter().copied().filter(|field| is_choice(*field) && row_of(*field).is_none()) {
        let holder = field.form().or_else(|| field.scope()).map(NodeRef::index);
        let name = stated(field, "name").filter(|_| field.is_field());
        // Checkboxes often have a name each, and belong together by standing together.
        let neighbours = field
            .ancestors()
            .take(3)
            .find(|outer| outer.descendants().filter(|it| it.is_element() && is_choice(*it)).nth(1).is_some());
        let stands_apart =
            |outer: &NodeRef<'_>| !outer.descendants().any(|it| it.is_field() && !is_choice(it) && it.is_shown());
        let key = match neighbours.filter(|outer| role(field) == "checkbox" && stands_apart(outer)) {
            Some(outer) => (Some(outer.index()), None),
            None if name.is_some() => (holder, name),
            None => continue,
        };
        sets.entry((role(field), key)).or_default().push(field);
    }
    let least = |set: &[NodeRef<'_>]| {
        if set.iter().all(|field| field.attr("name") == set[0].attr("name") && field.has_attr("name")) { 2 } else { 3 }
    };
    let sets = sets.into_values().filter(|set| set.len() >= least(set));
    judge_each(findings, sets, ("set", "of choices in a group"), |set| {
        let kind = if role(set[0]) == "radio" { "radio buttons" } else { "checkboxes" };
        let finding =
            Observation::warn(format!("{} {kind} are in no group", set.len())).cause(format!("{kind} in no group"));
        group_of(set[0]).is_none().then(|| finding.on(set[0]).subject("group"))
    });
    let groups = snapshot
        .elements()
        .filter(|node| is_group(*node) && fields.iter().any(|field| group_of(*field) == Some(*node)));
    let groups = groups
        .filter(|group| group.tag() == "fieldset" || group.descendants().any(|it| it.is_element() && is_choice(it)));
    judge_each(findings, groups, ("group", "with a name"), |group| {
        group_name(group).is_empty().then(|| {
            Observation::warn("the group has no name")
                .on(group)
                .fix("Give it a `legend` with words, or `aria-labelledby`.")
        })
    });
    let mut seen = std::collections::HashSet::new();
    judge_each(findings, fields.iter().copied(), ("field", "with one label of its own"), |field| {
        let labels = field.labels().filter(|label| is_exposed(*label)).count();
        let name = names.get(field);
        let context = group_of(field).or_else(|| row_of(field)).or_else(|| field.form()).map(NodeRef::index);
        if labels > 1 && stated(field, "aria-labelledby").is_none() {
            return Some(
                Observation::warn(format!("{labels} labels point at it"))
                    .cause("a field has several labels")
                    .on(field)
                    .subject("labels"),
            );
        }
        let is_twin =
            !name.is_empty() && field.is_shown() && !seen.insert((field.handle().frame, context, name.to_lowercase()));
        is_twin.then(|| {
            let finding = Observation::warn(format!("another field is named {} too", quoted(&name)));
            finding.cause("two fields share a name").on(field).subject("name")
        })
    });
    Ok(())
}

fn is_group(node: NodeRef<'_>) -> bool {
    (node.tag() == "fieldset" || matches!(node.attr("role"), Some("group" | "radiogroup"))) && is_exposed(node)
}

fn group_of(field: NodeRef<'_>) -> Option<NodeRef<'_>> {
    field.ancestors().find(|outer| is_group(*outer))
}

/// A table's headers, or a list's item, say what a field in it is for.
fn row_of(field: NodeRef<'_>) -> Option<NodeRef<'_>> {
    field
        .ancestors()
        .find(|outer| outer.tag() == "tr" || matches!(outer.attr("role"), Some("row" | "menu" | "listbox" | "tree")))
}

fn group_name(group: NodeRef<'_>) -> String {
    let legends = group.children().filter(|child| child.tag() == "legend");
    let labels = group.references("aria-labelledby").chain(legends).map(NodeRef::name);
    labels.chain(stated(group, "aria-label").map(String::from)).collect::<String>().trim().into()
}
