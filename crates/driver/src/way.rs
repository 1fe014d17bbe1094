//! How a visit gets from its address to the state that it is about.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use sitegauge_core::steps::Subject;
use sitegauge_core::{EngineError, Page, Viewport};

use crate::kept::Kept;
use crate::perform::{Halt, Performer};
use crate::{Visit, lock};

/// How long a step waits for its element at a viewport that the steps were not written for. The page is ready by then,
/// and there is another way.
const ELSEWHERE: Duration = Duration::from_secs(3);

/// A subject with steps, and how its state is reached.
pub struct Way {
    pub journey: String,
    pub subject: Subject,
    /// The viewport at which the steps are known to work.
    home: Viewport,
    /// Viewports at which they have not, as where a menu is folded away on a phone.
    misfits: Mutex<Vec<Viewport>>,
    /// The only page that has the state, if a step on the way writes.
    pub(crate) kept: Option<Arc<Kept>>,
    /// The name of what the steps put into the cart that the state shows.
    pub bought: Option<String>,
}

impl Way {
    pub(crate) fn new(journey: String, subject: Subject, home: Viewport, kept: Option<Arc<Kept>>) -> Self {
        Self { journey, subject, home, misfits: Mutex::default(), kept, bought: None }
    }

    /// Takes a page that has just loaded at this viewport to the state. Where the steps do not work at that viewport,
    /// they run at their own, and the page is resized.
    pub(crate) async fn go(&self, visit: &Visit, page: &dyn Page, viewport: &Viewport) -> Result<(), EngineError> {
        let steps = &self.subject.steps;
        if *viewport == self.home {
            return Performer::new(visit, page, steps).run(0..steps.len()).await.map_err(lost);
        }
        if !lock(&self.misfits).contains(viewport) {
            match Performer::new(visit, page, steps).within(ELSEWHERE).run(0..steps.len()).await {
                Err(Halt::Step(_)) => lock(&self.misfits).push(viewport.clone()),
                outcome => return outcome.map_err(lost),
            }
        }
        page.tamper(Vec::new()).ok();
        page.reload(&self.home).await?;
        Performer::new(visit, page, steps).run(0..steps.len()).await.map_err(lost)?;
        page.resize(viewport).await?;
        page.settle().await
    }
}

fn lost(halt: Halt) -> EngineError {
    match halt {
        Halt::Step(failure) => EngineError::Failed(format!("the journey could not be repeated: {failure}")),
        Halt::Engine(error) => error,
    }
}
