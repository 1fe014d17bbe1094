//! Is it well made? Taste is a warning at most.

pub const CHECKS: &[&dyn sitegauge_core::Check] = &[];
