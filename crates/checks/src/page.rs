//! Does the page arrive, draw and run?

mod blank;
pub(crate) mod error_screen;
mod load;
mod mixed_content;
mod ready;
mod redirect;
mod resource;
pub(crate) mod script_error;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[
    &load::Rule,
    &redirect::Rule,
    &ready::Rule,
    &blank::Rule,
    &error_screen::Rule,
    &script_error::Rule,
    &resource::Rule,
    &mixed_content::Rule,
];
