//! States of a page other than the one that it loads in.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Activity, Evidence, Load, Part, View};
use crate::Level;
use crate::steps::Step;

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
        evidence.load = Part::of(load);
        evidence.views = Part::of(vec![view]);
        evidence.activity = Part::of(Activity::default());
        Self { manner, via, new_part, evidence }
    }

    /// The finished state, to be judged at the level of its page.
    pub fn judged_at(mut self, level: Level) -> Arc<Self> {
        self.evidence.level = level;
        Arc::new(self)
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
    /// After Escape, something other than the body had the focus.
    pub returns_focus: bool,
}
