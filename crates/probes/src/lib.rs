//! Operates a page through the traits of `sitegauge-core` and records what happened. Probes gather; they do not judge.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod access;
pub mod cart;
pub mod compare;
pub mod controls;
pub mod events;
mod forms;
pub mod hover;
pub mod images;
mod lists;
pub mod picture;
mod removal;
pub mod states;
pub mod text_paint;
pub mod theme;
pub mod what_if;
pub mod widths;
