//! Does the page arrive, draw and run?

mod blank;
mod load;
mod mixed_content;
mod redirect;
mod resource;
mod script_error;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] =
    &[&load::Rule, &redirect::Rule, &blank::Rule, &script_error::Rule, &resource::Rule, &mixed_content::Rule];
