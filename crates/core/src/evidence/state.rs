//! States of a page other than the one that it loads in.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Activity, Evidence, Load, Mark, Part, View};
use crate::steps::Step;
use crate::{NodeRef, Rect, Source};

/// A state that a visitor can reach, with evidence of its own.
#[derive(Debug, Serialize, Deserialize)]
pub struct State {
    /// How it came about.
    pub manner: Manner,
    /// The steps to it.
    pub via: Vec<Step>,
    /// The nodes that are judged in it, in document order. The rest is as on the page.
    pub new_part: Vec<u32>,
    /// It has one view.
    pub evidence: Evidence,
    /// The same for the same state, however it was reached.
    #[serde(skip)]
    pub identity: u64,
    /// What was noted for its findings while it showed.
    #[serde(skip)]
    pub sighting: Sighting,
}

/// Pictures and source lines of a state, by the indices of its nodes.
#[derive(Debug, Default)]
pub struct Sighting {
    /// A PNG of the screen, as its snapshot shows it.
    pub screen: Option<Vec<u8>>,
    /// For a node that is not on that screen, a PNG of one that has it, and where.
    pub close_ups: HashMap<u32, (Vec<u8>, Rect)>,
    /// Where a property of a node is declared.
    pub sources: HashMap<(u32, String), Source>,
    /// What a dev server said of a node.
    pub marks: HashMap<u32, Mark>,
}

/// How a state differs from its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Manner {
    /// Its steps revealed the new part.
    Revealed,
    /// The controls of the new part are styled as if under the pointer.
    Hovered,
    /// They are styled as if they had the keyboard's focus.
    Focused,
    /// The page is in its dark theme.
    Dark,
}

impl State {
    /// A state seen in one view. `new_part` are the indices of what it adds to the page.
    pub fn new(manner: Manner, via: Vec<Step>, new_part: Vec<u32>, load: Load, view: View) -> Self {
        let mut evidence = Evidence::new(load.final_url.clone());
        evidence.manner = Some(manner);
        evidence.load = Part::of(load);
        evidence.views = Part::of(vec![view]);
        evidence.activity = Part::of(Activity::default());
        Self { manner, via, new_part, evidence, identity: 0, sighting: Sighting::default() }
    }

    /// Its one view.
    pub fn view(&self) -> Option<&View> {
        self.evidence.views.get().ok()?.first()
    }

    /// The same, for a probe to add to.
    pub fn view_mut(&mut self) -> Option<&mut View> {
        self.evidence.views.get_mut()?.first_mut()
    }

    /// What it adds to the page.
    pub fn new_nodes(&self) -> impl Iterator<Item = NodeRef<'_>> {
        self.new_part.iter().filter_map(|index| self.view()?.snapshot.node(*index))
    }

    /// The dialog that it opened.
    pub fn dialog(&self) -> Option<NodeRef<'_>> {
        self.new_nodes().find(|node| node.is_dialog())
    }
}

/// What the keyboard could do in a dialog that a click had opened.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DialogTrial {
    /// The dialog's index in the snapshot.
    pub node: u32,
    /// It was opened as a modal, or says that it is one.
    pub is_modal: bool,
    /// The focus was inside it once it had opened.
    pub takes_focus: bool,
    /// Tab from its last stop led to the page behind.
    pub loses_focus: bool,
    /// Escape closed it.
    pub closes_on_escape: bool,
    /// Once it had closed, the page took no clicks.
    pub leaves_page_frozen: bool,
    /// After Escape, something other than the body had the focus.
    pub returns_focus: bool,
}
