//! Suspect patterns in the site's source files.

use std::path::Path;

use sitegauge_core::Part;
use sitegauge_core::evidence::SourcePattern;

/// Reads the files under `root`. It blocks, and runs once for each root.
pub(super) fn search(_root: &Path) -> Part<Vec<SourcePattern>> {
    Part::default()
}
