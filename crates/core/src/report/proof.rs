//! What a test must do and see to show that a failure is gone.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Evidence;
use crate::steps::Step;

/// A failure as a test, which starts once the finding's `via` has been followed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    /// What is done.
    pub steps: Vec<Step>,
    /// What must then hold.
    pub claim: Claim,
    /// The steps change what the server stores.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub writes: bool,
    /// The index of the step whose control stands in the item that the earlier steps have made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_own_item: Option<usize>,
    /// The roles of the controls that the steps name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, String>,
}

/// What holds after a test's steps once the fault has been mended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// The last step has an effect.
    Responds,
    /// It has one besides closing the menu that the step before it opened.
    DoesMoreThanClose,
    /// It brings new words into view.
    Reveals,
    /// Its click lands.
    Lands,
    /// It changes its field's value.
    ChangesValue,
    /// It, or a second click, changes the order of its table's rows.
    Reorders,
    /// It throws nothing.
    ThrowsNothing,
    /// Its requests for this path succeed.
    Succeeds(String),
    /// It sends this request at most this often, however slow the answer is.
    SendsAtMost(String, usize),
    /// The page is not blank.
    HasContent,
    /// The page is as it was before the last two steps.
    Restores,
    /// One of these texts shows.
    Shows(Vec<String>),
    /// This text does not show.
    Hides(String),
    /// These texts do not stand in this order.
    BreaksOrder(Vec<String>),
    /// When the first such request is answered last, this text does not show.
    OutlastsOlder(String, String),
    /// The field with this label has the value that it had before the steps.
    Keeps(String),
    /// This holds after a reload.
    AfterReload(Box<Claim>),
}

impl Proof {
    /// One whose steps are those of its finding or, without any, a click on its element.
    pub fn new(claim: Claim) -> Self {
        Self { steps: Vec::new(), claim, writes: false, in_own_item: None, roles: BTreeMap::new() }
    }

    /// Fills in what the finding and its page tell.
    pub(super) fn completed(mut self, record: &super::Record, evidence: &Evidence) -> Self {
        if self.steps.is_empty() {
            self.steps = record.steps.clone();
        }
        if self.steps.is_empty() {
            self.steps.extend(record.target.iter().map(|target| Step::click(target.locator())));
        }
        let controls = evidence.controls.get().map_or(&[][..], |controls| &controls.controls);
        let role_of = |step: &Step| {
            let label = step.action.parts().1;
            let named = || controls.iter().filter(|control| control.target.label == label);
            let own = named().find(|control| Some(&control.target) == record.target.as_ref());
            let role = &own.or(named().next())?.markup.role;
            (!role.is_empty()).then(|| (label.to_owned(), role.clone()))
        };
        self.roles = record.via.iter().chain(&self.steps).filter_map(role_of).collect();
        self
    }
}

impl Claim {
    /// One text shows.
    pub fn shows(text: impl Into<String>) -> Self {
        Self::Shows(vec![text.into()])
    }
}
