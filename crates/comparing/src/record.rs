//! Opens a page and records it at each width.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_compare::capture::{self, Capture, Forced, Loads, State, UNRESOLVED, View};
use sitegauge_compare::restless;
use sitegauge_core::engine::Area;
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Viewport};
use sitegauge_driver::Visit;
use sitegauge_driver::steps::select;
use sitegauge_probes::{compare as probe, images};
use sitegauge_site::Entry;

use super::Compare;
use super::pages::Pages;
use sitegauge_job::Error;
use sitegauge_job::session::Session;

/// The stretches of time after each of which a page is set against itself. They are uneven, so that no carousel is met
/// at the same slide each time, and add up to a little over Bootstrap's five seconds.
const WATCHED: [Duration; 3] = [Duration::ZERO, Duration::from_millis(2100), Duration::from_millis(3200)];
/// A difference notes the viewports at which it shows in a 16-bit mask.
const MOST_VIEWPORTS: usize = 16;

pub(super) struct Recorder<'a> {
    job: &'a Compare,
    pub entry: Entry,
    pub visit: Visit,
    is_reference: bool,
}

#[derive(Default)]
pub(super) struct Recorded {
    pub capture: Capture,
    /// The open page of each view. Views may share one, which stands at the width of the last.
    pub pages: Vec<Arc<dyn Page>>,
    pub warnings: Vec<String>,
    /// Selectors of what has been seen to change by itself.
    restless: BTreeSet<String>,
}

impl Recorded {
    /// With no page.
    pub fn stored(capture: Capture) -> Self {
        Self { capture, ..Self::default() }
    }
}

pub(super) async fn screenshot(page: &dyn Page, view: &View) -> Result<Vec<u8>, EngineError> {
    match view.area() == view.snapshot.viewport() {
        true => page.screenshot(Area::Viewport).await,
        false => probe::screenshot_beyond(page, view.area()).await,
    }
}

impl<'a> Recorder<'a> {
    pub fn new(job: &'a Compare, session: &Session, entry: Entry, is_reference: bool) -> Self {
        let visit = session.visit(&entry.site, &entry.url);
        Self { job, entry, visit: visit.clone(), is_reference }.by_way_of(visit)
    }

    /// For the session's first target, the actual page, or its second, the reference.
    pub fn of_target(job: &'a Compare, session: &Session, side: usize) -> Option<Self> {
        Some(Self::new(job, session, session.entries.get(side)?.clone(), side > 0))
    }

    /// For the state that this visit leads to.
    pub fn by_way_of(self, mut visit: Visit) -> Self {
        visit.request.preload.push(sitegauge_driver::scripts::CLOCK);
        Self { visit, ..self }
    }

    /// A page of a site may be missing from a side, which is no error: that gives the side's answer.
    pub async fn record_among(&self, pages: Option<&Pages<'_>>) -> Result<Result<Recorded, String>, Error> {
        if pages.is_some_and(|pages| pages.lacks_story(&self.entry.url, self.is_reference)) {
            return Ok(Err("no such story".into()));
        }
        self.step("loading");
        let page = self.visit.enter(&self.job.viewports()[0]).await?;
        match page.load().status {
            Some(status @ 400..) if status != 429 && pages.is_some_and(|pages| pages.may_lack(&self.entry.url)) => {
                Ok(Err(format!("HTTP {status}")))
            }
            _ => self.record(self.woken(page).await?).await.map(Ok),
        }
    }

    /// `first` is open at the widest viewport.
    pub async fn record(&self, first: Box<dyn Page>) -> Result<Recorded, Error> {
        let viewports = self.job.viewports();
        if viewports.len() > MOST_VIEWPORTS {
            return Err(Error::Input(format!("a comparison takes at most {MOST_VIEWPORTS} viewports")));
        }
        let mut recorded = Recorded::default();
        let mut first = Some(first);
        for viewport in &viewports {
            let page = match (first.take(), recorded.pages.last().filter(|_| !self.job.reload)) {
                (Some(page), _) => page.into(),
                (_, Some(page)) => self.resize(page.clone(), viewport).await?,
                _ => self.open(viewport).await?.into(),
            };
            let view = self.picture(&*page, viewport).await?;
            note_loads(&*page, recorded.capture.loads.get_or_insert_default()).await?;
            if recorded.capture.views.is_empty() {
                self.require_scope(&view)?;
                recorded.capture.rules = probe::rules(&*page).await?;
                match self.states(&*page, &view, &recorded.capture).await {
                    Err(EngineError::Unsupported) => recorded
                        .warnings
                        .push("hover and focus styles were left out, as the engine cannot force those states".into()),
                    states => recorded.capture.states = states?,
                }
            }
            recorded.capture.views.push(view);
            recorded.pages.push(page);
        }
        if !self.job.masks.is_empty() && recorded.capture.views.iter().all(|view| view.masked.is_empty()) {
            recorded.warnings.push(format!("the mask '{}' finds nothing on the page", self.job.masks.join(", ")));
        }
        Ok(recorded)
    }

    /// Loads the page again, watches it at the width of one view, and masks what differs from itself. Says whether
    /// there was any.
    pub async fn mask_restless(&self, recorded: &mut Recorded, view: usize) -> Result<bool, Error> {
        let known = recorded.restless.len();
        let Some(first) = recorded.capture.views.get_mut(view) else { return Ok(false) };
        let viewport = first.viewport.clone();
        // By the same way as the first time, since a script may keep what it measured at the start.
        let is_resized = view > 0 && !self.job.reload;
        let start = if is_resized { self.job.viewports().remove(0) } else { viewport.clone() };
        let mut page: Arc<dyn Page> = self.open(&start).await?.into();
        if is_resized {
            page = self.resize(page, &viewport).await?;
        }
        for time in WATCHED {
            if time.is_zero() || sitegauge_driver::clock::pass(&*page, time).await? {
                restless::find(first, &mut self.picture(&*page, &viewport).await?, &mut recorded.restless);
            }
        }
        restless::mask(&mut recorded.capture, &recorded.restless);
        Ok(recorded.restless.len() > known)
    }

    /// A reference may be built otherwise, and then its counterpart of the component is found by its look.
    pub fn require_scope(&self, view: &View) -> Result<(), Error> {
        match self.job.selector.as_ref().filter(|_| view.scope.is_none() && !self.is_reference) {
            Some(selector) => {
                Err(Error::Input(format!("the selector '{selector}' finds nothing on {}", self.entry.entered)))
            }
            None => Ok(()),
        }
    }

    pub async fn open(&self, viewport: &Viewport) -> Result<Box<dyn Page>, Error> {
        self.step("loading");
        self.woken(self.visit.enter(viewport).await?).await
    }

    async fn woken(&self, page: Box<dyn Page>) -> Result<Box<dyn Page>, Error> {
        if let Err(problem) = sitegauge_driver::require_loaded(&*page) {
            return Err(Error::Job(format!("cannot load {}: {problem}", self.entry.entered)));
        }
        probe::wake(&*page, &self.visit.budget).await?;
        Ok(page)
    }

    /// Tells the user and the watchdog that the work goes on.
    pub fn step(&self, name: &str) {
        self.job.options.step(&self.entry.url, name);
        self.visit.heartbeat.beat();
    }

    /// Gives the page at another width. One whose script answers with another layout, as by folding a sidebar away, is
    /// opened anew: a visitor who arrives at that width may not get the same.
    async fn resize(&self, page: Arc<dyn Page>, viewport: &Viewport) -> Result<Arc<dyn Page>, Error> {
        self.step("resizing");
        let may_reopen = !self.job.only_resizes && !self.visit.is_only_looked_at();
        probe::note_classes(&*page).await?;
        page.resize(viewport).await?;
        page.settle().await?;
        if may_reopen && probe::undo_switch(&*page).await? {
            return self.open(viewport).await.map(Arc::from);
        }
        images::load(&*page).await?;
        Ok(page)
    }

    async fn picture(&self, page: &dyn Page, viewport: &Viewport) -> Result<View, Error> {
        let mut view = self.look(page, viewport).await?;
        view.picture = Some(BASE64_STANDARD.encode(screenshot(page, &view).await?));
        Ok(view)
    }

    pub async fn look(&self, page: &dyn Page, viewport: &Viewport) -> Result<View, Error> {
        self.step(viewport.name());
        probe::end_frames(page).await?;
        probe::still(page).await?;
        let styles = capture::styles();
        let (snapshot, computed) = tokio::try_join!(page.snapshot(&styles), probe::computed(page, &UNRESOLVED))?;
        let mut view = View::new(viewport.clone(), snapshot, computed);
        if let Some(selector) = &self.job.selector {
            view.scope = indices(&view, &select(page, selector).await?).into_iter().next();
        }
        for mask in &self.job.masks {
            view.masked.extend(indices(&view, &select(page, mask).await?));
        }
        self.visit.heartbeat.beat();
        // Both sides and a baseline then hold the same in place of a secret.
        self.job.options.without_secrets(view)
    }

    async fn states(&self, page: &dyn Page, view: &View, capture: &Capture) -> Result<Vec<Forced>, EngineError> {
        let (mut states, mut held): (_, Vec<Handle>) = (Vec::new(), Vec::new());
        let has_shadow_roots = view.snapshot.elements().any(|node| node.scope().is_some());
        for state in State::ALL {
            self.step(state.name());
            let selectors = capture.rules.subjects.get(state.name()).filter(|selectors| !selectors.is_empty());
            let styled = match selectors {
                Some(selectors) => page.find_all(&format!(":is({})", selectors.join(","))).await?,
                None => Vec::new(),
            };
            let mut forced = Forced::plan(state, view, &HashSet::from_iter(indices(view, &styled)));
            let subjects: Vec<_> = forced
                .subjects
                .iter()
                .filter_map(|index| view.snapshot.node(*index))
                .map(|node| node.handle())
                .collect();
            // A new state replaces the last, so only those that do not take part again are let go.
            held.retain(|element| !subjects.contains(element));
            probe::force(page, &held, &[]).await?;
            if !subjects.is_empty() {
                probe::force(page, &subjects, &[state.pseudo()]).await?;
                self.visit.heartbeat.beat();
                probe::still(page).await?;
                forced.observe(&view.snapshot, &page.snapshot(State::STYLES).await?);
                // Reading shadow roots makes the browser forget the forced states, without restyling.
                if has_shadow_roots {
                    probe::force(page, &subjects, &[state.pseudo()]).await?;
                }
            }
            held = subjects;
            states.push(forced);
        }
        probe::force(page, &held, &[]).await?;
        Ok(states)
    }
}

async fn note_loads(page: &dyn Page, loads: &mut Loads) -> Result<(), EngineError> {
    let [fonts, failed_fonts] = probe::fonts(page).await?;
    loads.fonts.extend(fonts);
    loads.failed_fonts.extend(failed_fonts);
    let requests = page.activity().map(|activity| activity.requests).unwrap_or_default();
    let failed = requests.iter().filter(|request| request.kind == ResourceKind::Image && request.problem().is_some());
    loads.failed_pictures.extend(failed.filter_map(|request| Some(request.url.path_segments()?.next_back()?.into())));
    Ok(())
}

fn indices(view: &View, elements: &[Handle]) -> Vec<u32> {
    elements.iter().filter_map(|element| view.snapshot.node_of(element)).map(|node| node.index()).collect()
}
