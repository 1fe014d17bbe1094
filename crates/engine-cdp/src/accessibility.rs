//! The browser's accessibility tree.

use sitegauge_core::EngineError;
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::snapshot::Handle;

use crate::tab::Tab;

pub async fn nodes(_tab: &Tab, _only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
    Err(EngineError::Unsupported)
}
