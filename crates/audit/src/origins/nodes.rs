//! Finds the element that a finding is about in the snapshots of its page.

use std::collections::{HashMap, HashSet};

use sitegauge_core::report::Record;
use sitegauge_core::{NodeRef, Snapshot, Target};

/// Elements by how findings name them: their `element`, and their selector.
pub struct Nodes<'a>(HashMap<(String, String), Vec<NodeRef<'a>>>);

impl<'a> Nodes<'a> {
    pub fn of(records: &[&Record], snapshots: impl IntoIterator<Item = &'a Snapshot>) -> Self {
        let targets = records.iter().filter_map(|record| record.target.as_ref());
        let wanted: HashSet<&str> = targets.map(|target| target.element.as_str()).collect();
        let mut nodes: HashMap<_, Vec<_>> = HashMap::new();
        let elements = snapshots.into_iter().filter(|_| !wanted.is_empty()).flat_map(Snapshot::elements);
        for node in elements.filter(|node| node.has_attr("id") || wanted.contains(node.describe().as_str())) {
            let mut name = Target::new(node.selector(), "");
            name.element = node.describe();
            nodes.entry((name.element.clone(), name.selector.clone())).or_default().push(node);
            // This is how a finding in another state names it.
            node.drop_made_up_ids(&mut name);
            nodes.entry((name.element, name.selector)).or_default().push(node);
        }
        Self(nodes)
    }

    /// In another state, a selector may find another element, which its label gives away.
    pub fn get(&self, record: &Record) -> Option<NodeRef<'a>> {
        let target = record.target.as_ref()?;
        let named = self.0.get(&(target.element.clone(), target.selector.clone()))?;
        named.iter().copied().find(|node| {
            // A finding about text is labelled with that text.
            let mut labelled = std::iter::once(*node).chain(node.children().filter(|child| !child.is_element()));
            target.element.contains('#') || labelled.any(|one| one.target().label == target.label)
        })
    }

    /// Those of the records whose elements are here.
    pub fn with<'r>(&self, records: &[&'r Record]) -> Vec<(&'r Record, NodeRef<'a>)> {
        records.iter().filter_map(|record| Some((*record, self.get(record)?))).collect()
    }
}
