use std::collections::HashMap;

use sitegauge_core::Snapshot;

use super::aria::{self, lists};
use super::lookalikes::looks_like_list;
use super::semantics::{explicit_role, global_attribute, has_words, implicit_role, is_exposed, is_focusable, role};
use super::{WIDENED, judge_each};
use crate::prelude::*;

check! {
    /// Lists, menus, tab lists, trees and tables hold only their own kind of item, and items lie in their container.
    ///
    /// Otherwise a screen reader cannot count the items or move between them. `aria-owns` is followed, and plain
    /// wrappers are looked through, except directly inside `ul` and `ol`. The same holds for `li`, `dt` and `dd`.
    /// Three or more lines that start with a typed bullet or number are a list that is not marked as one.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div><li>Spade</li></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <ul><li>Spade</li></ul>
    /// ```
    "a11y.aria-structure",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.1"],
    act: &["bc4a75", "ff89c9"],
    in_states: true,
    fix: "Give the items and their container matching roles, and `role=\"none\"` to any element between them.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    let tree = Ownership::of(snapshot);
    // The parser already keeps the parts of a native table in order.
    let containers =
        snapshot.elements().filter(|node| node.has_attr("role") || matches!(node.tag(), "ul" | "ol" | "menu"));
    let containers = containers.filter_map(|node| Some((node, aria::children_of(role(node))?))).filter(|(node, _)| {
        is_exposed(*node) && !node.self_and_ancestors().any(|outer| outer.attr_is("aria-busy", "true"))
    });
    judge_each(findings, containers, ("container", "with the right items"), |(node, allowed)| {
        let stray = tree.stray(node, allowed)?;
        let what = if matches!(role(stray), "" | "generic") {
            format!("a plain {}", stray.tag())
        } else {
            format!("the role {}", role(stray))
        };
        // A screen reader calls a table without rows empty.
        let has_no_rows = lists(allowed, "row") && !node.descendants().any(|inner| role(inner) == "row");
        let status = if has_no_rows { Status::Fail } else { Status::Warn };
        let finding = Observation::new(status, format!("the role {} holds {what}", role(node)))
            .expected(format!("only: {allowed}"));
        Some(finding.on(node).subject("items").measured("item", stray.selector()).act("bc4a75"))
    });
    let items = snapshot.elements().filter_map(|node| {
        let role = explicit_role(node).filter(|role| *role != implicit_role(node))?;
        Some((node, role, aria::parents_of(role)?)).filter(|_| is_exposed(node))
    });
    judge_each(findings, items, ("item", "in the right container"), |(node, own, allowed)| {
        (!tree.owner(node).is_some_and(|owner| lists(allowed, role(owner)))).then(|| {
            let finding = Observation::warn(format!("the role {own} is outside its container"));
            finding.expected(format!("a parent that is one of: {allowed}")).on(node).subject("container").act("ff89c9")
        })
    });
    let own_faults =
        snapshot.elements().filter_map(|node| Some((node, list_fault(node)?))).filter(|entry| is_exposed(entry.0));
    findings.extend(own_faults.map(|(node, fault)| Observation::warn(fault).on(node).subject("list").since(WIDENED)));
    Ok(())
}

/// What is wrong with HTML's own lists, and with containers that hold nothing of their kind.
fn list_fault(node: NodeRef<'_>) -> Option<&'static str> {
    let holder = || node.ancestors().find(|outer| outer.tag() != "slot");
    let parts = || {
        let children = node
            .children()
            .flat_map(|child| std::iter::once(child).chain(child.children().filter(move |_| child.tag() == "div")));
        children.filter(|part| {
            part.tag() != "div"
                && (has_words(*part)
                    || (part.is_element() && is_exposed(*part) && !matches!(part.tag(), "script" | "template")))
        })
    };
    match node.tag() {
        _ if node.has_attr("role") => {
            let is_bare = || {
                node.children().any(has_words)
                    && !node.children().any(NodeRef::is_element)
                    && !node.has_attr("aria-owns")
            };
            (aria::children_of(role(node)).is_some() && is_bare())
                .then_some("the container holds text, and none of its items")
        }
        "li" => holder()
            .is_none_or(|list| !matches!(list.tag(), "ul" | "ol" | "menu") && !list.has_attr("role"))
            .then_some("the item is in no list"),
        "dt" | "dd" => {
            (!node.ancestors().filter(|outer| outer.tag() != "slot").take(2).any(|outer| outer.tag() == "dl"))
                .then_some("it is in no `dl`")
        }
        "dl" if parts().any(|part| !matches!(part.tag(), "dt" | "dd")) => {
            Some("the `dl` holds more than terms and descriptions")
        }
        "dl" => parts()
            .next()
            .zip(parts().last())
            .is_some_and(|(first, last)| first.tag() != "dt" || last.tag() != "dd")
            .then_some("a term or its description is missing"),
        "ul" | "ol" => node.children().any(has_words).then_some("the list holds text outside its items"),
        _ => looks_like_list(node).then_some("it looks like a list, and is not marked as one"),
    }
}

/// The flat tree, as `aria-owns` rearranges it.
struct Ownership<'a> {
    adopted: HashMap<u32, NodeRef<'a>>,
}

impl<'a> Ownership<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let mut adopted = HashMap::new();
        for owner in snapshot.elements().filter(|node| node.has_attr("aria-owns")) {
            for owned in owner.references("aria-owns").filter(|owned| !owned.contains(owner)) {
                adopted.entry(owned.index()).or_insert(owner);
            }
        }
        Self { adopted }
    }

    fn owner(&self, node: NodeRef<'a>) -> Option<NodeRef<'a>> {
        let parent = |node: &NodeRef<'a>| self.adopted.get(&node.index()).copied().or(node.parent());
        // Two elements may claim each other.
        std::iter::successors(parent(&node), parent)
            .take(sitegauge_core::limits::NESTING)
            .find(|outer| !is_wrapper(*outer))
    }

    /// The first element that a container owns and must not.
    fn stray(&self, container: NodeRef<'a>, allowed: &str) -> Option<NodeRef<'a>> {
        let is_native_list = explicit_role(container).is_none();
        let mut waiting = vec![container];
        while let Some(outer) = waiting.pop() {
            let adopted =
                outer.references("aria-owns").filter(|owned| self.adopted.get(&owned.index()) == Some(&outer));
            let own = outer.children().filter(|child| child.is_element() && !self.adopted.contains_key(&child.index()));
            for child in
                own.chain(adopted).filter(|child| *child != container && child.tag() != "br" && is_exposed(*child))
            {
                match role(child) {
                    "none" => waiting.push(child),
                    "group" if lists(allowed, "group") => waiting.push(child),
                    role if lists(allowed, role) => {}
                    _ if is_native_list && matches!(child.tag(), "div" | "span") && outer == container => {
                        return Some(child);
                    }
                    _ if is_wrapper(child) && !child.children().any(has_words) => waiting.push(child),
                    _ => return Some(child),
                }
            }
        }
        None
    }
}

/// Whether it means nothing to assistive technology.
fn is_wrapper(node: NodeRef<'_>) -> bool {
    match role(node) {
        "none" => true,
        "" | "generic" => global_attribute(node).is_none() && !is_focusable(node),
        _ => false,
    }
}
