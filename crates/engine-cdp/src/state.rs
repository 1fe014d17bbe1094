//! One tab's frames, sessions and style sheets, kept current by the browser's events.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use sitegauge_core::usage::Counting;
use sitegauge_driver::backend::Setup;
use sitegauge_driver::lock;
use sitegauge_driver::monitor::Monitor;

use crate::transport::Session;

/// What a tab and the event router share.
pub struct Shared {
    pub monitor: Arc<Monitor>,
    /// Scripts that every frame starts with.
    pub preloads: Vec<String>,
    /// The page itself has to keep WebSocket messages back.
    pub lacks_proxy: bool,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub main_frame: String,
    /// The tab's own session first, then those of its out-of-process frames.
    pub targets: Vec<FrameTarget>,
    pub frames: HashMap<String, FrameWorld>,
    pub sheets: crate::styles::Headers,
    /// How many documents the main frame has shown.
    pub documents: usize,
    /// The browser has been given the Basic login, and keeps it for this context.
    pub knows_login: bool,
    /// The scripts whose source maps are being asked for, each with the address of its map.
    pub source_maps: HashMap<url::Url, Option<String>>,
    /// By the id and the address of each script that has been counted.
    pub script_lengths: HashMap<(String, url::Url), u32>,
}

/// A session that renders a frame and those of its descendants that share its process.
#[derive(Clone)]
pub struct FrameTarget {
    pub session: Session,
    pub root_frame: String,
    pub parent: Option<Session>,
}

#[derive(Clone)]
pub struct FrameWorld {
    pub session: Session,
    /// The execution context of the page's own scripts.
    pub context: i64,
    /// The execution context of sitegauge's isolated world in this document, once it has been asked for.
    pub isolated: Option<i64>,
    /// The names of the scripts that are installed there, each with that context.
    pub scripts: Vec<(i64, &'static str)>,
}

impl Shared {
    pub fn new(monitor: Arc<Monitor>, setup: &Setup) -> Self {
        Self { monitor, preloads: setup.preloads.clone(), lacks_proxy: setup.proxy.is_none(), state: Mutex::default() }
    }

    pub fn counting(&self) -> Counting {
        self.monitor.request.usage.as_ref().map(|usage| usage.counting).unwrap_or_default()
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&lock(&self.state))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut lock(&self.state))
    }
}
