//! Evidence for the `a11y.*` checks.

use serde::{Deserialize, Serialize};

use crate::snapshot::Handle;

/// A kind of accessibility evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessNeed {
    /// The browser's accessibility tree.
    Tree,
}

/// Accessibility evidence, at the first viewport.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Access {
    pub tree: super::Part<Vec<AccessibleNode>>,
}

/// A node of the browser's accessibility tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AccessibleNode {
    pub element: Handle,
}
