use std::collections::{HashMap, HashSet};

use super::semantics::{is_exposed, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// The ids that labels and ARIA attributes point at exist, and are unique.
    ///
    /// A label for nothing, an open control whose panel is missing, and an id that two fields share all fail. A missing
    /// description is a warning, since many libraries add it only with an error. A closed control may name a panel that is
    /// yet to be made.
    ///
    /// Bad:
    ///
    /// ```html
    /// <label for="tol">Tool</label><input id="tool">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <label for="tool">Tool</label><input id="tool">
    /// ```
    "a11y.references",
    wcag: &["1.3.1", "4.1.2"],
    in_states: true,
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Correct the id, and give each element an id of its own.",
}

const POINTERS: [&str; 7] = [
    "for",
    "aria-labelledby",
    "aria-describedby",
    "aria-controls",
    "aria-owns",
    "aria-activedescendant",
    "aria-errormessage",
];

/// An id means something only within its frame and shadow root.
type Id<'a> = (String, Option<u32>, &'a str);

fn id_at<'a>(node: NodeRef<'_>, id: &'a str) -> Id<'a> {
    (node.handle().frame, node.scope().map(NodeRef::index), id)
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    let mut owners: HashMap<Id<'_>, Vec<NodeRef<'_>>> = HashMap::new();
    for (node, id) in snapshot.elements().filter_map(|node| Some((node, stated(node, "id")?))) {
        owners.entry(id_at(node, id)).or_default().push(node);
    }
    let pointed_at: HashSet<_> =
        snapshot.elements().flat_map(|node| node.references("aria-labelledby")).map(NodeRef::index).collect();
    let references = snapshot.elements().flat_map(|node| {
        let own = POINTERS.into_iter().filter(move |name| *name != "for" || node.tag() == "label");
        own.filter_map(move |name| Some((node, name, stated(node, name)?))).filter(move |_| is_exposed(node))
    });
    let mut repeated = HashSet::new();
    judge_each(findings, references, ("reference", "with one target"), |(node, name, ids)| {
        let ids: Vec<_> = if name == "for" { vec![ids] } else { ids.split_ascii_whitespace().collect() };
        let targets = |id: &str| owners.get(&id_at(node, id)).cloned().unwrap_or_default();
        let finding = match ids.iter().find(|id| targets(id).len() > 1) {
            Some(id) if !repeated.insert(id_at(node, id)) => return None,
            Some(id) => {
                let shown_fields = targets(id).into_iter().filter(|target| target.is_field() && is_exposed(*target));
                let status = if shown_fields.count() > 1 { Status::Fail } else { Status::Warn };
                Observation::new(
                    status,
                    format!("{name} names {}, which {} elements have", quoted(id), targets(id).len()),
                )
                .cause("an id that is pointed at is not unique")
            }
            None if ids.iter().any(|id| !targets(id).is_empty()) => return None,
            // A library's own select is named by its label's id.
            None if name == "for" && pointed_at.contains(&node.index()) => return None,
            None => Observation::new(
                weight(node, name)?,
                format!("{name} names {}, which no element has", quoted(&ids.join(" "))),
            )
            .cause(format!("{name} names an id that is not there")),
        };
        Some(finding.on(node).subject(name).wcag(if name == "for" { "1.3.1" } else { "4.1.2" }))
    });
    Ok(())
}

/// How much it matters that the target is missing, if at all.
fn weight(node: NodeRef<'_>, attribute: &str) -> Option<Status> {
    let is_open = node.attr_is("aria-expanded", "true") || node.attr_is("aria-selected", "true");
    let is_closed = node.attr_is("aria-expanded", "false")
        || node.attr_is("aria-selected", "false")
        || node.has_attr("aria-haspopup");
    match attribute {
        "for" if node.descendants().any(NodeRef::is_field) || node.is_shown() => Some(Status::Fail),
        "aria-activedescendant" => Some(Status::Fail),
        "aria-controls" if is_open => Some(Status::Fail),
        "aria-controls" | "aria-owns" if is_closed => None,
        "aria-errormessage" if !node.attr_is("aria-invalid", "true") => None,
        _ => Some(Status::Warn),
    }
}
