//! The local web page and the MCP server.
//!
//! Internal to the `sitegauge` command, with no stability promise of its own. The library does not depend on it.

pub mod mcp;
pub mod web;

use std::path::PathBuf;

use sitegauge::history::History;
use sitegauge::{Audit, Cancel, Error, Options};

/// What every job of a server starts from.
#[derive(Clone)]
pub struct Setup {
    pub options: Options,
    /// An audit without targets, which holds the ignore rules.
    pub audit: Audit,
    /// The folder that `options` writes to.
    pub out: PathBuf,
    /// Ends the server and its jobs.
    pub stop: Cancel,
}

impl Setup {
    /// Works on the history off the async threads.
    async fn with_history<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut History) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let out = self.out.clone();
        let done = tokio::task::spawn_blocking(move || work(&mut History::open(out)?)).await;
        done.map_err(|fault| Error::Job(fault.to_string()))?
    }
}
