//! Operates a page through the traits of `sitegauge-core` and records what happened. Probes gather; they do not judge.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod access;
pub mod click;
pub mod compare;
mod consent;
pub mod controls;
pub mod events;
pub mod hover;
pub mod images;
pub mod picture;
pub mod scroll;
pub mod text_paint;
mod visit;

use sitegauge_core::engine::Script;

pub use crate::visit::{Budget, Pulse, Visit};

/// Helpers for other page scripts.
pub static DOM: Script = Script { name: "dom", source: include_str!("scripts/dom.js"), uses: &[] };
