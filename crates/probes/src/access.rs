//! Evidence for the `a11y.*` checks.

use sitegauge_core::evidence::access::{Access, AccessNeed};
use sitegauge_core::{Page, Snapshot};

use crate::Visit;

/// Collects what `needs` ask for. `page` is the one that `snapshot` shows, and nothing else operates it.
pub async fn collect(_visit: &Visit, page: &dyn Page, _snapshot: &Snapshot, needs: &[AccessNeed]) -> Access {
    let mut access = Access::default();
    if needs.contains(&AccessNeed::Tree) {
        access.tree = page.accessibility(None).await.into();
    }
    access
}
