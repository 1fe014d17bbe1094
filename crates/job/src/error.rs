//! Why a job could not run.

use std::path::{Path, PathBuf};

/// Why a job could not run. A fault of the audited site is never an error, but a finding.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A target, a setting or a file's content is wrong. The text names the cause and the way out.
    #[error("{0}")]
    Input(String),
    /// A file or a folder could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// What was tried, such as `write to`.
        action: &'static str,
        /// The file or the folder.
        path: PathBuf,
        /// The system's own error.
        source: std::io::Error,
    },
    /// No browser could be started, and the job needs one.
    #[error("{0}")]
    Browser(String),
    /// The job could not be finished, such as a comparison whose page does not load.
    #[error("{0}")]
    Job(String),
    /// The job was cancelled before it had anything to report.
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    /// For `map_err`: `action` completes "cannot …", as in `Error::file("read", path)`.
    #[doc(hidden)]
    pub fn file(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |source| Self::File { action, path, source }
    }
}

impl From<sitegauge_site::Error> for Error {
    fn from(error: sitegauge_site::Error) -> Self {
        match error {
            sitegauge_site::Error::Input(cause) => Self::Input(cause),
            sitegauge_site::Error::File { action, path, source } => Self::File { action, path, source },
            sitegauge_site::Error::Job(cause) => Self::Job(cause),
        }
    }
}

impl From<sitegauge_core::EngineError> for Error {
    fn from(error: sitegauge_core::EngineError) -> Self {
        match error {
            sitegauge_core::EngineError::BadSelector(_) => Self::Input(error.to_string()),
            _ => Self::Job(error.to_string()),
        }
    }
}

/// A file and a line; nothing for what was given on the command line.
#[derive(Clone, Default)]
pub struct Place(pub Option<String>);

impl Place {
    /// The error, saying where its cause stands.
    pub fn blame(&self, error: Error) -> Error {
        match &self.0 {
            Some(place) => Error::Input(format!("{place}: {error}")),
            None => error,
        }
    }
}
