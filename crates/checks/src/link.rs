//! Do links lead anywhere?

mod action;
mod fragment;
mod scheme;
mod status;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[&status::Rule, &fragment::Rule, &scheme::Rule, &action::Rule];
