//! Answers that sitegauge gives in the server's place, to see what a page makes of them.

use serde::{Deserialize, Serialize};

use crate::safety::RequestPattern;

/// What is done to some of a page's requests for data. It never sends one that the guard holds.
#[derive(Debug, Clone)]
pub struct Tamper {
    /// Which requests.
    pub requests: Requests,
    /// What is done to each.
    pub treatment: Treatment,
}

/// Some of the requests that a page's scripts make.
#[derive(Debug, Clone)]
pub enum Requests {
    /// Reads of one [`crate::evidence::Exchange::kind`].
    Kind(String),
    /// Those with one [`crate::evidence::Exchange::digest`].
    Exactly(u64),
    /// All that may write.
    Writes,
    /// Those that a user has named.
    Named(RequestPattern),
}

/// What is done to a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Treatment {
    /// It is answered with this status.
    Status(u16),
    /// Its connection drops.
    Dropped,
    /// It gets the server's answer, with the lists emptied.
    Emptied,
    /// It waits until the page is given other tampers.
    Stalled,
}

impl Treatment {
    /// What a `fail` step's `with` stands for.
    pub fn named(with: Option<&str>) -> Option<Self> {
        match with.unwrap_or("500") {
            "offline" => Some(Self::Dropped),
            "empty" => Some(Self::Emptied),
            status => status.parse().ok().filter(|status| (400..600).contains(status)).map(Self::Status),
        }
    }
}

impl std::fmt::Display for Treatment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Status(status) => write!(formatter, "answers {status}"),
            Self::Dropped => write!(formatter, "loses its connection"),
            Self::Emptied => write!(formatter, "answers with empty lists"),
            Self::Stalled => write!(formatter, "is slow"),
        }
    }
}
