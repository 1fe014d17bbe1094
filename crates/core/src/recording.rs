//! What a page said and sent while its controls were clicked, for the events job.
#![allow(missing_docs, reason = "the types are internal, and most fields say it all")]

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use crate::evidence::ConsoleMessage;
use crate::{Snapshot, Target};

/// What a page did. Times are its own, in milliseconds since 1970.
#[derive(Debug, Default)]
pub struct Recording {
    pub controls: Vec<Clicked>,
    pub not_tested: Vec<(Target, String)>,
    /// When each cause began to hold, in order.
    pub causes: Vec<(f64, Cause)>,
    pub signals: Vec<Signal>,
    pub console: Vec<ConsoleMessage>,
    /// The selectors that found an element.
    pub matched: HashSet<String>,
    /// The page before any click.
    pub snapshot: Option<Snapshot>,
    /// It asked for consent.
    pub asked_consent: bool,
}

/// A control that was clicked.
#[derive(Debug, Clone, Default)]
pub struct Clicked {
    pub target: Target,
    /// The selectors of the controls around it.
    pub within: Vec<String>,
    /// How many clicks came before it was found.
    pub found_after: usize,
    /// The other page that a router showed for it.
    pub led_to: Option<Url>,
    /// Its click may have stopped short of what it does for a visitor.
    pub obstacle: Option<Obstacle>,
}

/// What stood between a click and its result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// Safe mode held its request.
    HeldWrite,
    /// It sends fields that were empty.
    EmptyForm,
}

/// Why a page did something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    Page,
    /// A click on the control with this index.
    Control(usize),
    /// A load or a click that was repeated, to get back to a control.
    Replay,
}

/// Something that may be an event.
#[derive(Debug)]
pub struct Signal {
    /// When it happened or, in a timer, when that was started.
    pub at: f64,
    pub content: Content,
}

/// Where a signal turned up.
#[derive(Debug)]
pub enum Content {
    /// A line, with logged objects as JSON.
    Console(String),
    DataLayer(Value),
    /// The address changed without a load.
    Route,
    /// A request that was held back.
    Request {
        url: Url,
        body: Vec<u8>,
    },
}
