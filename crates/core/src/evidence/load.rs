//! How a document arrived.

use serde::{Deserialize, Serialize};
use url::Url;

/// How a document arrived, or why it did not.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Load {
    /// The address after redirects.
    pub final_url: Url,
    /// The HTTP status, if the server answered.
    pub status: Option<u16>,
    /// Why no document arrived, such as "the connection was refused".
    pub error: Option<String>,
    /// The traffic policy stopped it, which says nothing about the site.
    #[serde(default)]
    pub refused: bool,
    /// The kind of the error, where that changes what is done about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub fault: Option<Fault>,
}

/// A kind of failed load.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// No answer came in time.
    TimedOut,
    /// The server reset or closed the connection.
    Dropped,
    /// The server kept answering 429.
    Throttled,
}

/// Why a page was not ready when the wait for it ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Unready {
    /// These requests were still under way.
    #[error("it was still waiting for {0}")]
    Requests(String),
    /// This spinner or skeleton stayed.
    #[error("{0} still stands in for its content, with nothing under way")]
    Spinner(String),
    /// The server would not serve this address for now.
    #[error("the server kept answering 429, too many requests, for {0}")]
    Throttled(String),
    /// The locator that the user said to wait for.
    #[error("\"{0}\" did not show")]
    Absent(String),
}

impl Load {
    /// The server answered with this status, whatever it is.
    pub fn answered(final_url: Url, status: u16) -> Self {
        Self { final_url, status: Some(status), error: None, refused: false, fault: None }
    }

    /// No document arrived.
    pub fn failed(final_url: Url, error: impl Into<String>) -> Self {
        Self { final_url, status: None, error: Some(error.into()), refused: false, fault: None }
    }

    /// The address was not asked for, since that is not allowed.
    pub fn refused(final_url: Url, refusal: impl ToString) -> Self {
        Self { refused: true, ..Self::failed(final_url, refusal.to_string()) }
    }

    /// The document did not arrive in time. `detail` says how far it got.
    pub fn timed_out(final_url: Url, detail: impl std::fmt::Display) -> Self {
        Self::failed(final_url, format!("timed out: {detail}")).of_kind(Fault::TimedOut)
    }

    #[doc(hidden)]
    pub fn of_kind(self, fault: Fault) -> Self {
        Self { fault: Some(fault), ..self }
    }

    /// The same load, but an answer of 429 says nothing about the page.
    #[doc(hidden)]
    pub fn unless_throttled(self) -> Self {
        match self.status {
            Some(429) => Self::refused(self.final_url, "the server kept answering 429, too many requests")
                .of_kind(Fault::Throttled),
            _ => self,
        }
    }

    /// What went wrong, if anything did: the error, or a status of 400 and up.
    pub fn problem(&self) -> Option<String> {
        self.error
            .clone()
            .or_else(|| self.status.filter(|status| *status >= 400).map(|status| format!("HTTP {status}")))
    }
}
