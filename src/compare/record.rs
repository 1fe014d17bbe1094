//! Opens a page and records it at each width.

use std::collections::HashSet;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_compare::capture::{self, Capture, Forced, State, UNRESOLVED, View};
use sitegauge_core::engine::Area;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, Rect, Viewport, limits};
use sitegauge_driver::Visit;
use sitegauge_driver::explorer::select;
use sitegauge_probes::{compare as probe, images};

use super::Compare;
use crate::Error;
use crate::session::Session;
use sitegauge_site::Entry;

/// A difference notes the viewports at which it shows in a 16-bit mask.
const MOST_VIEWPORTS: usize = 16;

pub(super) struct Recorder<'a> {
    job: &'a Compare,
    pub entry: &'a Entry,
    pub visit: Visit,
    is_reference: bool,
}

#[derive(Default)]
pub(super) struct Recorded {
    pub capture: Capture,
    /// Still open: one for all views, or one for each.
    pub pages: Vec<Box<dyn Page>>,
    pub warnings: Vec<String>,
}

/// The part of the page that a view's picture shows.
pub(super) fn area(view: &View) -> Rect {
    let scope = view.scope.and_then(|scope| view.snapshot.node(scope)).map(|scope| scope.rect());
    let Rect { x, y, width, height } = scope.filter(|rect| !rect.is_empty()).unwrap_or(view.snapshot.content());
    Rect::new(x.round(), y.round(), width.round().min(8000.0), height.round().min(limits::PAGE_HEIGHT))
}

pub(super) async fn screenshot(page: &dyn Page, view: &View) -> Result<Vec<u8>, EngineError> {
    page.screenshot(if area(view) == view.snapshot.viewport() { Area::Viewport } else { Area::Page(area(view)) }).await
}

impl<'a> Recorder<'a> {
    /// For the session's first target, the actual page, or its second, the reference.
    pub fn new(job: &'a Compare, session: &'a Session, target: usize) -> Result<Self, Error> {
        let entry = session.entries.get(target).ok_or_else(|| Error::Input("no page was given".into()))?;
        Ok(Self { job, entry, visit: session.visit(&entry.site, &entry.url), is_reference: target > 0 })
    }

    pub async fn record(&self, viewports: &[Viewport], pictures: bool) -> Result<Recorded, Error> {
        if viewports.len() > MOST_VIEWPORTS {
            return Err(Error::Input(format!("a comparison takes at most {MOST_VIEWPORTS} viewports")));
        }
        let mut recorded = Recorded::default();
        for viewport in viewports {
            let page = match recorded.pages.pop_if(|_| !self.job.reload) {
                Some(page) => self.resize(&*page, viewport).await.map(|()| page)?,
                None => self.open(viewport).await?,
            };
            let mut view = self.look(&*page, viewport).await?;
            if pictures {
                view.picture = Some(BASE64_STANDARD.encode(screenshot(&*page, &view).await?));
            }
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
        let page = self.visit.enter(viewport).await?;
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

    async fn resize(&self, page: &dyn Page, viewport: &Viewport) -> Result<(), EngineError> {
        self.step("resizing");
        page.resize(viewport).await?;
        page.settle().await?;
        images::load(page).await
    }

    pub async fn look(&self, page: &dyn Page, viewport: &Viewport) -> Result<View, Error> {
        self.step(viewport.name());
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

fn indices(view: &View, elements: &[Handle]) -> Vec<u32> {
    elements.iter().filter_map(|element| view.snapshot.node_of(element)).map(|node| node.index()).collect()
}
