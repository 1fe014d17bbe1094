//! Do videos and sounds play?

mod play;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[&play::Rule];
