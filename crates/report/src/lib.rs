//! Renders audit reports. Text from the audited site stays text in every format.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

mod text;

pub use crate::text::text;
