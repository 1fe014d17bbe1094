//! Is it well made? Taste is a warning at most.

mod actions;
pub mod listing;
#[cfg(test)]
pub mod sketch;

family!(cta, density, hierarchy, fonts, palette, spacing, hover, decoration, image_size, source);
