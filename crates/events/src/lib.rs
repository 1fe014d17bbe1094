//! Reads analytics events from console lines and vendors' requests, and finds the ambiguous ones.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod sheet;
