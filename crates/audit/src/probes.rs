//! Runs the probes that an embedder has added.

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::{EngineError, Page, Probe, Snapshot, Viewport};
use sitegauge_driver::Visit;

/// A [`Probe`] without the type of its facts, so that several fit in one list.
#[async_trait]
pub(super) trait AnyProbe: Send + Sync {
    fn id(&self) -> &'static str;

    async fn facts(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Value, EngineError>;
}

#[async_trait]
impl<P: Probe> AnyProbe for P {
    fn id(&self) -> &'static str {
        P::ID
    }

    async fn facts(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Value, EngineError> {
        let facts = self.gather(page, snapshot).await?;
        serde_json::to_value(facts).map_err(|error| EngineError::Failed(error.to_string()))
    }
}

/// Each probe gets a page of its own, so that nothing it does can change another's facts.
pub(super) async fn run(
    probe: &dyn AnyProbe,
    visit: &Visit,
    viewport: &Viewport,
    styles: &[&str],
) -> Result<Value, EngineError> {
    let page = visit.enter(viewport).await?;
    if let Some(problem) = page.load().problem() {
        return Err(EngineError::Failed(format!("the page did not load again: {problem}")));
    }
    probe.facts(&*page, &page.snapshot(styles).await?).await
}
