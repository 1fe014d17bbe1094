//! Where a page's links lead.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Content, Load};
use crate::Target;

/// The web links of a page.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Links {
    /// In document order.
    pub links: Vec<Link>,
    /// Links past the page's budget, which are not listed.
    pub over_budget: usize,
}

/// One link.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    /// Its element.
    pub target: Target,
    /// Where it leads.
    pub url: Url,
    /// The steps that bring it into the page, if it is not there at first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<crate::steps::Step>,
    /// Its attributes suggest that a script handles its clicks.
    pub scripted: bool,
    /// None if its address was not asked for.
    pub answer: Option<Answer>,
    /// None unless it names a fragment that was looked for.
    pub anchor: Option<Anchor>,
    /// For an outbound action link, the page as a browser shows it.
    pub opened: Option<Destination>,
    /// For a link to an app's own route, what the app draws there. Its server answers every path alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Content>,
}

/// What a request for an address gave.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// The server was asked, and this came of it.
    Received(Load),
    /// It was not asked, or the answer says nothing about the page, for this reason.
    Untested(String),
}

/// Whether a link's fragment has a target.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    /// The fragment's target is there.
    Present,
    /// Nothing has the fragment's id or name.
    Absent,
    /// Absent from the markup of a page whose scripts were not run, and might make it.
    AbsentFromMarkup,
    /// It could not be looked for, for this reason.
    Untested(String),
}

/// What a visitor finds at an address.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Destination {
    /// How its address answered.
    pub answer: Answer,
    /// What it shows.
    pub content: Content,
    /// What goes wrong there when it is opened by itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
}

impl Destination {
    /// One that was not visited, for this reason.
    pub fn untested(reason: String) -> Self {
        Self { answer: Answer::Untested(reason), content: Content::default(), faults: Vec::new() }
    }
}
