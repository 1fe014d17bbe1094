//! Pairs two pages and explains their differences. Nothing here touches a page or a file.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod attempts;
pub mod capture;
mod causes;
mod diff;
mod pairing;
pub mod parts;
pub mod picture;
mod render;
mod report;
pub mod restless;
mod side;
mod values;

pub use crate::attempts::Attempts;
pub use crate::causes::judge;
pub use crate::diff::{Difference, Differences, between};
pub use crate::report::{
    Change, Comparison, Dimension, Escalation, Mismatch, PageVerdict, Pictures, Verdict, attach_pictures,
};
