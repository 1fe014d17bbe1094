//! Renders audit reports and the differences between them. Text from the audited site stays text in every format.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod brief;
pub mod diff;
pub mod html;
mod junit;
mod log;
pub mod markdown;
mod outline;
pub mod playwright;
mod sarif;
pub mod shell;
#[cfg(test)]
mod testing;
pub mod text;
pub mod wording;

pub use crate::brief::brief;
pub use crate::junit::{PageTest, junit, junit_of_pages};
pub use crate::log::{csv, json};
pub use crate::sarif::sarif;
