//! Does the page fit the screen and the finger?

mod adapts;
mod clipped;
pub(crate) mod flaws;
mod overflow;
mod overlap;
mod sticky_cover;
mod touch_target;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&overflow::Rule, &overlap::Rule, &clipped::Rule, &adapts::Rule, &sticky_cover::Rule, &touch_target::Rule];
