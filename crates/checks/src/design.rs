//! Is it well made? Taste is a warning at most.

mod actions;
mod cta;
mod decoration;
mod density;
mod fonts;
mod hierarchy;
mod hover;
mod image_size;
pub mod listing;
mod palette;
#[cfg(test)]
pub mod sketch;
pub mod source;
mod spacing;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[
    &cta::Rule,
    &density::Rule,
    &hierarchy::Rule,
    &fonts::Rule,
    &palette::Rule,
    &spacing::Rule,
    &hover::Rule,
    &decoration::Rule,
    &image_size::Rule,
    &source::Rule,
];
