//! Reads design tokens from snapshots of pages, writes them in several formats, and grades them.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

#![deny(missing_docs)]

mod file;
mod grade;
mod headline;
mod render;
mod report;
mod scales;
mod sheets;
mod survey;
mod tally;

pub use crate::file::TokenSet;
pub use crate::grade::{Grade, Grades, MethodGrade, Rated, Rating, SiteGrade, Standing, TokenGrade};
pub use crate::render::Format;
pub use crate::report::{Component, Headline, Shadow, ShadowLayer, Step, Swatch, Token, TokenReport, TypeStep};
pub use crate::sheets::Sheets;
pub use crate::survey::{STYLES, Survey};
