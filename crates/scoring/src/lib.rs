//! The numbers behind sitegauge's judgements: colour science, thresholds and weights.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod color;
pub mod contrast;
pub mod pillars;
pub mod tokens;
pub mod verdict;

pub use color::Color;
