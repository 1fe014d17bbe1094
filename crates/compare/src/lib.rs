//! Pairs two pages and explains their differences. Nothing here touches a page or a file.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod attempts;
pub mod capture;
mod causes;
mod diff;
mod pairing;
pub mod picture;
mod render;
mod report;
mod side;
pub mod states;
mod values;

pub use crate::attempts::Attempts;
pub use crate::causes::judge;
pub use crate::diff::{Difference, Differences, between};
pub use crate::report::{Comparison, Dimension, Escalation, Mismatch, Pictures, Verdict, attach_pictures};
