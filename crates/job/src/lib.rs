//! What the four jobs share: their options, their errors, and a session with its engine, targets and login.
//!
//! Internal to `sitegauge`, which re-exports what embedders need.

mod error;
mod input;
pub mod journeys;
mod options;
pub mod session;
pub mod shards;

pub use crate::error::{Error, Place};
pub use crate::input::{read_targets, read_text};
pub use crate::options::{Cancel, EngineChoice, Options, Progress};
