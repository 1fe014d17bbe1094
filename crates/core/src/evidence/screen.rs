//! What a page shows at one moment, as a visitor would read it out.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::Content;
use crate::text::{collapse, shorten};
use crate::{NodeRef, Rect, Snapshot};

const MOST_LINES: usize = 600;
const LONGEST_LINE: usize = 300;

/// What a page shows at one moment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Screen {
    /// What the address bar says.
    pub address: Option<Url>,
    /// The page in brief.
    pub content: Content,
    /// The text of each block, in order.
    pub lines: Vec<String>,
    /// Those of them that stand in an alert.
    pub alerts: Vec<String>,
    /// The labels of the tabs that are selected.
    pub selected: Vec<String>,
    /// Spinners, skeletons and busy regions.
    pub spinners: Vec<String>,
}

/// A picture that a probe took for a finding.
#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    /// The screen.
    pub png: Arc<[u8]>,
    /// What is to be boxed in it.
    pub marks: Vec<Rect>,
}

impl Screen {
    /// What a snapshot with [`Content::STYLES`] shows. It does not tell spinners.
    pub fn of(snapshot: &Snapshot) -> Self {
        let blocks = blocks(snapshot.nodes());
        let is_alert = |block: NodeRef<'_>| block.self_and_ancestors().any(|outer| outer.role() == "alert");
        let is_selected = |node: &NodeRef<'_>| node.role() == "tab" && node.attr_is("aria-selected", "true");
        Self {
            address: snapshot.url().cloned(),
            content: Content::of(snapshot),
            alerts: blocks.iter().filter(|block| is_alert(block.0)).map(|block| block.1.clone()).collect(),
            lines: blocks.into_iter().map(|block| block.1).collect(),
            selected: snapshot.elements().filter(is_selected).filter(|tab| tab.is_shown()).map(NodeRef::name).collect(),
            spinners: Vec::new(),
        }
    }

    /// Its lines that another screen lacks. Numbers do not count, since clocks change them.
    pub fn beyond(&self, other: &Self) -> Vec<&str> {
        let known: HashSet<_> = other.lines.iter().map(|line| without_numbers(line)).collect();
        self.lines.iter().map(String::as_str).filter(|line| !known.contains(&without_numbers(line))).collect()
    }

    /// How many of these lines it shows.
    pub fn count_of(&self, lines: &[&str]) -> usize {
        let own: HashSet<_> = self.lines.iter().map(|line| without_numbers(line)).collect();
        lines.iter().filter(|line| own.contains(&without_numbers(line))).count()
    }
}

fn without_numbers(line: &str) -> String {
    line.replace(char::is_numeric, "")
}

/// Each block among these nodes that shows text of its own, with that text. What fields hold is left out.
pub fn blocks<'a>(nodes: impl Iterator<Item = NodeRef<'a>>) -> Vec<(NodeRef<'a>, String)> {
    let mut blocks: Vec<(NodeRef<'a>, String)> = Vec::new();
    for text in nodes.filter(|node| node.is_text() && node.is_shown()) {
        let is_typed = |outer: NodeRef<'_>| outer.is_field() || outer.attr_is("contenteditable", "true");
        let block = text.ancestors().find(|outer| !outer.is_inline()).unwrap_or(text.element());
        match blocks.last_mut() {
            _ if text.ancestors().take(6).any(is_typed) => {}
            Some((last, line)) if *last == block => line.push_str(text.data()),
            _ => blocks.push((block, text.data().into())),
        }
    }
    let tidied = blocks.into_iter().map(|(block, line)| (block, shorten(&collapse(&line), LONGEST_LINE)));
    tidied.filter(|block| !block.1.is_empty()).take(MOST_LINES).collect()
}
