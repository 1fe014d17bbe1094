//! Opens a website in a real browser, operates it safely and reports what it measured.
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let report = sitegauge::audit("localhost:3000").await?;
//! for failure in report.failures() {
//!     println!("{}: {}", failure.check, failure.actual);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! [`Audit`] is the builder behind that line, and [`Options`] holds what all jobs share: the engine, the traffic
//! rules, logins, progress events and cancellation. [`compare`], [`tokens`] and [`events`] are the other three jobs,
//! each behind a default feature of its name.
//! To add a rule, implement [`check::Check`], and for facts that it lacks, [`check::Probe`]; to open pages another way, implement [`engine::Engine`].
//! [`Settings`] sets any of them up from a `sitegauge.toml`.
//!
//! The library runs on tokio. It never prints, exits or installs signal handlers, and dropping a job's future
//! ends its browser.

#![deny(missing_docs)]
// Parts of what the jobs share serve only some of them.
#![cfg_attr(not(all(feature = "compare", feature = "events", feature = "tokens")), allow(dead_code, unused_imports))]

#[cfg(feature = "compare")]
pub mod compare;
pub mod diff;
#[cfg(feature = "events")]
pub mod events;
pub mod export;
#[cfg(feature = "history")]
pub mod history;
pub mod render;
mod settings;
#[cfg(feature = "tokens")]
pub mod tokens;

pub use async_trait::async_trait;
pub use sitegauge_core::journey::{Journey, Login};
pub use sitegauge_core::report::Report;
pub use sitegauge_core::steps::Step;
pub use sitegauge_core::viewport::UnknownViewport;
pub use sitegauge_core::{Level, Status, Viewport};
#[doc(hidden)]
pub use sitegauge_site::write_whole;
pub use url::Url;

pub use crate::settings::Settings;
#[doc(hidden)]
pub use crate::settings::{Entry as SettingEntry, Value as SettingValue};
pub use sitegauge_audit::{Audit, Ignore, audit, merge};
pub use sitegauge_job::journeys::read_recording;
#[doc(hidden)]
pub use sitegauge_job::read_text;
pub use sitegauge_job::{Cancel, EngineChoice, Error, Options, Progress, read_targets};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// The parts of a [`Report`].
pub mod report {
    pub use sitegauge_core::finding::{Basis, Confidence, Pillar, Severity, Source, Target};
    pub use sitegauge_core::report::{
        CodeCoverage, Counts, Coverage, Deduction, FileCoverage, Gap, Ignored, InventoryItem, MapState, PageSummary,
        PersonaSummary, PillarScore, Problem, Record, Run, Scores, Share, Stale, Stop, TabCoverage, Unreached,
    };
    pub use sitegauge_core::safety::HeldRequest;
}

/// What it takes to write a check of your own.
pub mod check {
    pub use sitegauge_core::evidence::{
        Activity, BrowserEvent, ConsoleLevel, ConsoleMessage, Request, RequestEnd, ResourceKind, StackFrame, View,
    };
    pub use sitegauge_core::finding::Details;
    pub use sitegauge_core::{
        Check, CheckInfo, Evidence, Finding, Findings, Missing, Need, NodeRef, Observation, Part, Probe, Rect, Snapshot,
    };
    pub use sitegauge_scoring::Color;

    pub use sitegauge_audit::built_in;

    /// The built-in checks with this id or family. An unknown one is an error that suggests the nearest.
    pub fn find(id: &str) -> Result<Vec<CheckInfo>, crate::Error> {
        let mut all = built_in();
        sitegauge_audit::require_known(id, &all)?;
        all.retain(|info| info.matches(id));
        Ok(all)
    }
}

/// What it takes to write an engine of your own.
pub mod engine {
    pub mod conformance;

    pub use sitegauge_core::credentials::{Cookie, Credentials};
    pub use sitegauge_core::engine::{Area, Call, Capabilities, Guard, Input, Key, PageRequest, Script};
    pub use sitegauge_core::evidence::Load;
    pub use sitegauge_core::evidence::access::AccessibleNode;
    pub use sitegauge_core::policy::{NoAddress, Policy, Refusal, Resolver};
    pub use sitegauge_core::snapshot::{BASE_STYLES, DomPlace, Frame, Handle, Layout, Node, NodeKind};
    pub use sitegauge_core::styles::{Declaration, PseudoState, Sheet, SheetPlace};
    pub use sitegauge_core::{Engine, EngineError, Page, Point, Snapshot};
    pub use sitegauge_engine_cdp::CdpEngine;
    pub use sitegauge_engine_http::{HttpEngine, parse_html};
}
