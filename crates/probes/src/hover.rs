//! What the pointer changes about controls.

use sitegauge_core::evidence::Hover;
use sitegauge_core::{EngineError, Page, Snapshot};

use crate::Budget;

/// `page` is the one that `snapshot` shows, and is left as it was found.
pub async fn hover(_page: &dyn Page, _snapshot: &Snapshot, _budget: &Budget) -> Result<Vec<Hover>, EngineError> {
    Err(EngineError::Unsupported)
}
