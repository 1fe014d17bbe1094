//! Can everyone use it?

pub const CHECKS: &[&dyn sitegauge_core::Check] = &[];
