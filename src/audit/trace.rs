//! Finds the declaration behind each style finding.

use sitegauge_core::evidence::Trace;
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, Page};

use crate::session::Site;

/// `pages` are still open, one for each of the evidence's views.
pub(super) async fn trace(
    _records: &[Record],
    _evidence: &Evidence,
    _pages: &[Box<dyn Page>],
    _site: &Site,
) -> Vec<Trace> {
    Vec::new()
}
