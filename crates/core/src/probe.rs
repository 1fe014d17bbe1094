//! The seam between a page and evidence.

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{EngineError, Page, Snapshot};

/// Gathers facts from an open page, and judges nothing. A check asks for them with [`crate::Need::Probe`] and reads
/// them with [`crate::Evidence::facts`].
#[async_trait]
pub trait Probe: Send + Sync {
    /// Names the facts in evidence bundles, such as `house.timing`.
    const ID: &'static str;

    /// What it records. Bundles store this as JSON, so a later version of the probe should still read it.
    type Facts: Serialize + DeserializeOwned + Send;

    /// Looks at the page, or operates it. `snapshot` shows the page as it is handed over.
    ///
    /// An error becomes a skip for each check that reads the facts.
    async fn gather(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Self::Facts, EngineError>;
}
