//! Can a visitor get through the journeys that the user has written?

mod step;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[&step::Rule];
