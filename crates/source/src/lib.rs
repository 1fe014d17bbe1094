//! Reads a site's source folder: finds the file and line behind an element, a style or an error, and records what stands
//! in its templates. No hint is better than a wrong one.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

mod cascade;
pub mod code;
mod document;
mod element;
mod fit;
mod frameworks;
mod links;
mod locator;
mod maps;
mod markup;
mod patterns;
mod rules;
mod script_styles;
mod tags;
mod tracer;
mod tree;
mod wording;

pub use crate::cascade::{physical, winner};
pub use crate::element::Element;
pub use crate::frameworks::has_debug_data;
pub use crate::links::link_line;
pub use crate::locator::{Located, Locator};
pub use crate::patterns::find_patterns;
pub use crate::tracer::{Question, Tracer};
pub use crate::tree::Tree;
pub use sitegauge_core::evidence::Mark;
