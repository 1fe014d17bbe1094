//! The vocabulary that every part of sitegauge shares: the [`Engine`], [`Check`] and [`Finding`] traits, evidence,
//! reports and the traffic policy. The one piece of I/O here is the default resolver's name lookup.
//!
//! Internal to `sitegauge`, which re-exports what embedders need. This crate makes no stability promise of its own.

#![deny(missing_docs)]

pub mod check;
pub mod credentials;
pub mod engine;
pub mod evidence;
pub mod finding;
pub mod geometry;
mod heartbeat;
pub mod journey;
pub mod libraries;
pub mod limits;
pub mod pace;
pub mod paint;
pub mod policy;
pub mod probe;
pub mod recording;
pub mod report;
pub mod safety;
pub mod secrets;
pub mod sheet;
pub mod shortage;
pub mod site;
pub mod snapshot;
pub mod steps;
pub mod styles;
pub mod tamper;
pub mod text;
pub mod tracking;
pub mod usage;
pub mod viewport;
pub mod words;

pub use crate::heartbeat::Heartbeat;
pub use check::{Check, CheckInfo, Findings, Level, Need};
pub use engine::{Engine, EngineError, Page};
pub use evidence::{Evidence, Missing, Part};
pub use finding::{Confidence, Finding, Observation, Pillar, Severity, Source, Status, Target};
pub use geometry::{Point, Rect};
pub use probe::Probe;
pub use snapshot::{NodeRef, Snapshot};
pub use viewport::Viewport;
