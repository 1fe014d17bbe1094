//! Do embedded widgets show?

mod broken;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[&broken::Rule];
