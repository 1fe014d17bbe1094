//! Reads a site's source folder: finds the file and line behind a style, and records what stands in its templates.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

mod cascade;
mod markup;
mod patterns;
mod rules;
mod tracer;
mod tree;

pub use crate::cascade::winner;
pub use crate::patterns::find_patterns;
pub use crate::tracer::{Question, Tracer};
