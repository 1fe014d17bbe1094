//! Do forms answer?

mod search;
mod submit;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[&search::Rule, &submit::Rule];
