//! What a list showed as it was searched, filtered and sorted.

use serde::{Deserialize, Serialize};

use super::{Deed, Picture, Removal};
use crate::Target;
use crate::steps::Step;

/// All that was tried with one list.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListTrial {
    /// The list at first.
    pub first: Listing,
    /// In the order in which they were made.
    pub changes: Vec<ListChange>,
    /// For a cart, the name of the run's own item in it.
    pub bought: String,
    /// Each look at that cart.
    pub cart: Vec<CartLook>,
    /// What came of removing that item.
    pub removal: Option<Removal>,
    /// For a second try with other values, the first.
    pub earlier: Option<Box<ListTrial>>,
}

/// A cart at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CartLook {
    /// What had last been done.
    pub after: Deed,
    /// The steps since the cart first showed.
    pub steps: Vec<Step>,
    /// The texts of all its lines.
    pub lines: Vec<String>,
    /// The control that opens it, if there is one.
    pub link: Option<Target>,
    /// The digits that this shows.
    pub badge: String,
    /// The screen.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// A list at one moment.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    /// In the order in which they show.
    pub items: Vec<Item>,
    /// The short texts outside the list that have a number and a word: where each stands, and its text.
    pub counts: Vec<(String, String)>,
}

/// One row or card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// Its heading, or else its first words.
    pub name: String,
    /// Each of its texts, under a key that is the same for the same part of other items.
    pub cells: Vec<(String, String)>,
}

/// One use of a control that belongs to a list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListChange {
    /// The control.
    pub control: Target,
    /// What was done with it.
    pub act: ListAct,
    /// The same as steps.
    pub steps: Vec<Step>,
    /// The list afterwards. None if the page was left, or lacked an answer.
    pub after: Option<Listing>,
    /// The screen afterwards.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// What is done with a list's control.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListAct {
    /// A text of the item with this name was searched for.
    Search {
        /// What was typed.
        text: String,
        /// The item's name.
        item: String,
    },
    /// One of a filter's values was chosen.
    Filter {
        /// The value.
        chosen: String,
        /// All that it offers.
        options: Vec<String>,
    },
    /// The order with this name was chosen.
    Sort(String),
    /// The search or the filter was put back.
    Clear,
}

impl Item {
    /// Whether one of its texts is this one, in any letter case.
    pub fn has_cell(&self, text: &str) -> bool {
        self.cells.iter().any(|cell| cell.1.to_lowercase() == text.to_lowercase())
    }
}
