//! Can the text be read?

pub mod blocks;
mod contrast;
pub(crate) mod leftover;
mod line_length;
mod raw_key;
mod reading_level;
mod size;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&contrast::Rule, &leftover::Rule, &raw_key::Rule, &size::Rule, &line_length::Rule, &reading_level::Rule];
