//! Reads analytics events from console lines and vendors' requests, and finds the ambiguous ones.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod attribution;
mod console;
mod event;
pub mod iva;
mod judge;
mod literal;
mod page_views;
mod plan;
mod render;
mod report;
pub mod vendors;

pub use crate::console::Marker;
pub use crate::judge::{Visited, judge};
pub use crate::plan::Plan;
pub use crate::report::{
    Ambiguous, Control, Event, EventReport, Message, PageViews, PlanResult, Planned, Reason, Scope, SkippedRoute,
};

/// For patterns that are part of the source.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is valid")
}
