//! What a site's controls report. A page is named by its route.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sitegauge_core::Target;
use sitegauge_core::safety::HeldRequest;

/// A site's analytics events, and what is wrong with them.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EventReport {
    /// The version of this format.
    pub schema: u32,
    /// False when the run was cut short, or a target did not load.
    pub complete: bool,
    /// The day of the run.
    pub date: String,
    /// What the reader should know about the run itself.
    pub warnings: Vec<String>,
    /// The requests that safe mode did not send.
    #[serde(default)]
    pub held: Vec<HeldRequest>,
    /// The routes that were visited.
    pub pages: Vec<String>,
    /// The project's routes that were not.
    pub skipped_routes: Vec<SkippedRoute>,
    /// How many controls were clicked.
    pub clicked: usize,
    /// The unambiguous events: global ones first, then by slide, type and name.
    pub events: Vec<Event>,
    /// The events that an analyst could not place.
    pub ambiguous: Vec<Ambiguous>,
    /// Controls that fired nothing.
    pub untracked: Vec<Control>,
    /// Controls that fired one event twice.
    pub fired_twice: Vec<Control>,
    /// Controls whose click sent what looks like tracking and could not be read.
    #[serde(default)]
    pub unreadable: Vec<Control>,
    /// Changes of route that sent no page view or several, on a site that sends them.
    #[serde(default)]
    pub page_views: Vec<PageViews>,
    /// Controls that safe mode left alone, or that could not be clicked.
    pub not_tested: Vec<Control>,
    /// Console messages other than events.
    pub messages: Vec<Message>,
    /// How the events differ from the tracking plan, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanResult>,
    /// The Markdown and CSV files that were written.
    pub files: Vec<PathBuf>,
}

impl EventReport {
    /// With a plan, whether an event is missing, unplanned or faulty; without one, whether any is ambiguous.
    pub fn has_failures(&self) -> bool {
        self.plan.as_ref().map_or(!self.ambiguous.is_empty(), |plan| {
            [&plan.missing, &plan.unplanned, &plan.faulty].iter().any(|rows| !rows.is_empty())
        })
    }
}

/// Whether an event belongs to what pages share, or to one page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scope {
    /// It belongs to what pages share, such as a header.
    Global,
    /// It belongs to one page.
    Slide,
}

/// An event that can be told from every other.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// Whether pages share it.
    pub scope: Scope,
    /// `None` for a global event.
    pub slide: Option<String>,
    /// Its type, such as `button`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its name.
    pub name: String,
    /// The routes on which it fired.
    pub pages: Vec<String>,
    /// The vendor sends it by itself.
    pub automatic: bool,
    /// What fired it; empty when the page did so without a click.
    pub elements: Vec<Control>,
    /// As it was first sent.
    pub payload: Value,
}

/// An event that an analyst could not place. A missing field is empty.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ambiguous {
    /// The route on which it fired.
    pub page: String,
    /// The slide that it names.
    pub slide: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its name.
    pub name: String,
    /// All that makes it ambiguous.
    pub reasons: Vec<Reason>,
    /// What fired it; empty when the page did so without a click.
    pub elements: Vec<Control>,
    /// As it was first sent.
    pub payload: Value,
}

/// Why an event is ambiguous.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// It lacks a slide, a type or a name, or a parameter is `undefined`.
    MissingField,
    /// Its name says nothing, such as `button1`.
    GenericName,
    /// Its name only repeats its type.
    NameEqualsType,
    /// Different controls fire the very same event.
    Duplicate,
    /// It names another slide than that of its page.
    SlideMismatch,
}

/// An element on a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Control {
    /// The route of the page.
    pub page: String,
    /// The element.
    pub target: Target,
    /// Why it was not tested, which event it fired twice, or which request could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A change of route that did not send exactly one page view.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageViews {
    /// What was clicked.
    pub control: Control,
    /// The route that it led to.
    pub to: String,
    /// How many page views were sent.
    pub count: usize,
}

/// A console message, without its leading timestamp.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Message {
    /// `error`, `warning`, `info`, `log` or `debug`.
    pub level: String,
    /// As the console shows it.
    pub text: String,
    /// The routes that logged it.
    pub pages: Vec<String>,
}

/// A page of the project that was not visited.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SkippedRoute {
    /// Its route, such as `/blog/[slug]/`.
    pub route: String,
    /// Why it was left out.
    pub reason: String,
}

impl SkippedRoute {
    #[doc(hidden)]
    pub fn new(route: String, reason: &str) -> Self {
        Self { route, reason: reason.into() }
    }
}

/// How the events differ from a tracking plan.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanResult {
    /// In the plan, and never fired.
    pub missing: Vec<Planned>,
    /// Fired, and not in the plan.
    pub unplanned: Vec<Planned>,
    /// Fired, but twice, without a parameter, or not for each change of route.
    #[serde(default)]
    pub faulty: Vec<Planned>,
    /// Not fired, and the run did not get as far as what may fire it.
    #[serde(default)]
    pub not_tested: Vec<Planned>,
}

/// One row of a tracking plan. The slide of a global event is `GLOBAL`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Planned {
    /// The slide on which it should fire.
    pub slide: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Why it is faulty, or was not tested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
