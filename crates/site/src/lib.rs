//! Everything about reaching a site that needs no browser: targets, local servers, credentials and the crawl.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod crawl;
mod credentials;
mod dev_server;
mod files;
mod folder_server;
mod network;
mod reach;
mod sitemap;
mod storage_state;
mod target;

use std::path::{Path, PathBuf};

pub use crate::files::{read_text, write_whole};
pub use crate::reach::{Entry, Servers, Settings, Site, reach};
pub use crate::target::{Target, read_pages, read_targets};

/// Why a target could not be reached. `sitegauge::Error` has a variant for each, and words them.
#[derive(Debug)]
pub enum Error {
    Input(String),
    File { action: &'static str, path: PathBuf, source: std::io::Error },
    Job(String),
}

impl Error {
    /// For `map_err`: `action` completes "cannot …".
    fn file(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |source| Self::File { action, path, source }
    }
}
