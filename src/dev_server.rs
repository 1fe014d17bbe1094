//! Starts and stops a project's development server.

use std::path::Path;

use url::Url;

use crate::Error;

/// A running server. Dropping it stops its process tree.
pub(crate) struct DevServer {
    /// The address that it printed.
    pub url: Url,
}

impl DevServer {
    pub async fn start(command: &str, _folder: &Path) -> Result<Self, Error> {
        Err(Error::Job(format!("{command} was not started")))
    }
}
