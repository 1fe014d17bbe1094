//! Gives a stage a page in its first state: by a reload, which is cheap, or in a new context where a reload would differ.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::evidence::{Activity, Fault, Request, RequestEnd, ResourceKind};
use sitegauge_core::{EngineError, Page, Viewport};
use sitegauge_driver::Visit;
use sitegauge_driver::scripts::WATCH;

pub struct Loader {
    visit: Visit,
    pub viewport: Viewport,
    /// A reload once needed a request that the guard held.
    needs_new_contexts: bool,
}

/// A page that is being watched.
pub struct Loaded {
    pub page: Arc<dyn Page>,
    /// A request for its data was held as it loaded.
    pub was_hindered: bool,
    /// What it wrote to the console as it loaded.
    pub said_at_load: Arc<[String]>,
    /// It uses no other origin's storage, which a reload would not clear.
    reloads_alike: bool,
    /// What became of the requests of its first load.
    fates: Fates,
}

impl Loader {
    pub fn new(visit: Visit, viewport: Viewport) -> Self {
        Self { visit, viewport, needs_new_contexts: false }
    }

    pub async fn load(&mut self, spent: Option<Loaded>) -> Result<Loaded, EngineError> {
        if let Some(spent) = spent.filter(|spent| spent.reloads_alike && !self.needs_new_contexts)
            && let Some(loaded) = self.reload(spent).await
        {
            return Ok(loaded);
        }
        let page = self.visit.enter(&self.viewport).await?;
        let is_only_slowed = page.unready().is_some() && page.load().fault == Some(Fault::Throttled);
        match page.load().problem().filter(|_| !is_only_slowed) {
            Some(problem) => Err(EngineError::Failed(format!("the page did not load again: {problem}"))),
            None => Loaded::watch(page.into(), &Activity::default()).await,
        }
    }

    /// None if the page cannot be trusted to show what a new context would.
    async fn reload(&mut self, Loaded { page, fates, .. }: Loaded) -> Option<Loaded> {
        let earlier = page.activity().ok()?;
        page.tamper(Vec::new()).ok();
        page.reload(&self.viewport).await.ok().filter(|load| load.problem().is_none())?;
        self.visit.enter_again(&*page, &self.viewport).await.ok()?;
        let loaded = Loaded::watch(page, &earlier).await.ok()?;
        self.needs_new_contexts = loaded.fates.lost_any_of(&fates);
        (loaded.reloads_alike && !self.needs_new_contexts).then_some(Loaded { fates, ..loaded })
    }
}

impl Loaded {
    /// Starts watching a page whose latest load followed this activity.
    pub async fn watch(page: Arc<dyn Page>, earlier: &Activity) -> Result<Self, EngineError> {
        page.call_in_frames(&WATCH.call("start", Value::Null)).await?;
        let origin = page.load().final_url.origin();
        let activity = page.activity()?;
        let all = activity.requests.get(earlier.requests.len()..).unwrap_or_default();
        let own = || all.iter().filter(|request| !activity.is_tracker(&request.url));
        Ok(Self {
            page,
            was_hindered: own().any(|request| request.end == RequestEnd::Held && request.kind.is_data()),
            said_at_load: activity.console.iter().skip(earlier.console.len()).map(|line| line.text.clone()).collect(),
            reloads_alike: !all
                .iter()
                .any(|request| request.kind == ResourceKind::Document && request.url.origin() != origin),
            fates: Fates::of(own()),
        })
    }
}

/// How many requests of each method and path were sent, and how many held.
struct Fates(HashMap<String, (usize, usize)>);

impl Fates {
    fn of<'a>(requests: impl Iterator<Item = &'a Request>) -> Self {
        let mut fates = HashMap::<_, (usize, usize)>::new();
        for request in requests {
            let key = format!("{} {}", request.method, &request.url[..url::Position::AfterPath]);
            let (sent, held) = fates.entry(key).or_default();
            *if request.end == RequestEnd::Held { held } else { sent } += 1;
        }
        Self(fates)
    }

    /// Whether the guard held something here that it sent in the `first` load.
    fn lost_any_of(&self, first: &Self) -> bool {
        let mut sent_at_first = first.0.iter().filter(|(_, (sent, _))| *sent > 0);
        sent_at_first.any(|(key, (_, held))| self.0.get(key).is_some_and(|now| now.1 > *held))
    }
}
