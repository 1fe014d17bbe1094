//! Operates a page through the traits of `sitegauge-core` and records what happened. Probes gather; they do not judge.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod access;
pub mod compare;
pub mod controls;
pub mod events;
pub mod hover;
pub mod images;
pub mod picture;
pub mod states;
pub mod text_paint;
pub mod theme;
