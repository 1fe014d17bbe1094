//! Extends sitegauge as an outside crate would. It may depend on `sitegauge` and tokio alone, and use only what
//! `cargo doc` shows.
#![cfg(test)]
#![allow(clippy::unwrap_used)]

mod check;
mod engine;
mod probe;

/// The folder that the tests audit.
const SITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/site");
