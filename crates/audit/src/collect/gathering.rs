//! The passes over one page, from its first load to what follows from its clicks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::links::Referrer;
use futures_util::future::join_all;
use sitegauge_core::engine::{Guard, Input};
use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::evidence::{Activity, Links, Load, Manner, PassTime, State, Unready, View};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, Evidence, Need, Page, Part, Point, Probe, Snapshot, Viewport};
use sitegauge_driver::{Visit, lock, require_loaded, scroll};
use sitegauge_explore::look::{self, Known};
use sitegauge_explore::{Pool, Stage, Survey, Way};
use sitegauge_probes::access::{AccessProbe, linked_pages};
use sitegauge_probes::controls::Operator;
use sitegauge_probes::hover::{self, HoverProbe};
use sitegauge_probes::images::{self, ImageProbe};
use sitegauge_probes::states::StateProbes;
use sitegauge_probes::text_paint::PaintProbe;
use sitegauge_probes::what_if::Start;
use sitegauge_probes::{theme, widths};
use sitegauge_site::Entry;
use tokio::time::Instant;
use tracing::{Instrument, debug_span};

use super::claims::Turns;
use super::{Collected, Collector, set_all_missing};
use crate::{changes, control_evidence, link_evidence, probes, screenshots};

/// One page's evidence while it is gathered. Whatever is here when the run stops is still judged.
pub(super) struct Gathering<'a, 'p> {
    pub collector: &'a Collector<'a>,
    pub entry: &'a Entry,
    pub visit: &'a Visit,
    pub passes: Mutex<Vec<PassTime>>,
    /// The viewports at which the page never became ready, with what it did there.
    pub unready: Mutex<Vec<(Viewport, Unready, Activity)>>,
    /// Present when a chosen check asks about controls.
    pub operator: Option<&'a Operator<'p>>,
    pub states: &'a StateProbes<'a>,
    pub pool: &'a Pool<'p>,
    pub turns: Turns<'a>,
    pub start: OnceLock<Start>,
    /// A digest of the first view as it loaded.
    pub markup: OnceLock<u64>,
}

impl Gathering<'_, '_> {
    pub fn needs(&self, need: Need) -> bool {
        self.collector.plan.needs(need)
    }

    fn explores_phone(&self) -> bool {
        self.collector.audit.explores()
            && [Need::Buttons, Need::Navigation, Need::Cover].into_iter().any(|need| self.needs(need))
    }

    fn explores_colours(&self) -> bool {
        self.collector.audit.explores() && self.needs(Need::TextPaint) && self.visit.engine.capabilities().renders
    }

    /// What follows from the clicks: their destinations, the links that they revealed, a dark theme and experiments.
    pub async fn follow_up(
        &self,
        evidence: &mut Evidence,
        page: &dyn Page,
        theme_switch: Option<Vec<Step>>,
    ) -> Result<(), EngineError> {
        let checker = &self.collector.checker;
        let address = evidence.final_url().clone();
        let cookies = page.cookies().await?;
        let referrer = Referrer { site: &self.entry.site, visit: self.visit, page: &address, cookies: &cookies };
        if let Some(view) = evidence.first_view().ok().filter(|_| self.links_follow_clicks()) {
            evidence.links = self.links(&view.snapshot, referrer).await;
        }
        if let Some(controls) = evidence.controls.get_mut() {
            control_evidence::add_destinations(checker, referrer, controls).await;
        }
        if let Some(links) = evidence.links.get_mut() {
            link_evidence::add_revealed(checker, referrer, self.collector.plan, &evidence.states, links).await;
        }
        // The markup of a single-page app has no words, so there the linked page has to be drawn.
        if self.needs(Need::Access(AccessNeed::LinkedPage))
            && evidence.access.linked_page.get().is_err()
            && let Some(url) =
                evidence.first_view().ok().and_then(|view| linked_pages(self.visit, &view.snapshot).into_iter().next())
            && let Some(words) = checker.render(referrer, &url).await.outline.as_ref().and_then(|it| it.words.clone())
        {
            evidence.access.linked_page = Part::of(Some(words));
        }
        if self.explores_colours()
            && !self.visit.request.dark
            && !self.visit.is_only_looked_at()
            && let Ok(view) = evidence.first_view()
        {
            let follows_scheme = theme::may_follow_scheme(page).await.unwrap_or_default();
            if follows_scheme || theme_switch.is_some() {
                let dark = self.timed("dark theme", self.dark(view, follows_scheme, theme_switch)).await?;
                evidence.states.extend(dark);
            }
        }
        evidence.experiments = Part::of(match (evidence.first_view(), self.start.get()) {
            (Ok(view), Some(start)) => self.timed("experiments", self.experiments(view, start)).await,
            _ => Vec::new(),
        });
        Ok(())
    }

    /// The dark theme that the page's own switch gives or, failing that, the visitor's preference, which costs a load.
    async fn dark(
        &self,
        view: &View,
        follows_scheme: bool,
        switch: Option<Vec<Step>>,
    ) -> Result<Option<Arc<State>>, EngineError> {
        if let Some(steps) = switch {
            let way = Way { steps: &steps, changes: &[], known: &Known::default(), compartment: None };
            let guard = Guard::staying(Some(self.visit.safe_mode.clone()));
            let mut stage = self.pool.take(&view.viewport);
            let entered = stage.enter(way, sitegauge_explore::Need::State, &guard).await?;
            if entered.has_arrived
                && let Some(state) = theme::dark_state(self.visit, &*entered.page, view, &steps, self.states).await?
            {
                return Ok(Some(state));
            }
        }
        if !follows_scheme {
            return Ok(None);
        }
        let mut visit = self.visit.clone();
        visit.request.dark = true;
        let page = visit.enter(&view.viewport).await?;
        require_loaded(&*page).map_err(EngineError::Failed)?;
        theme::dark_state(self.visit, &*page, view, &[], self.states).await
    }

    /// The page's controls as if under the pointer, and with the focus. An engine that cannot force that gives none.
    async fn forced(&self, page: &dyn Page, view: &View) -> Vec<Arc<State>> {
        let mut states = Vec::new();
        for manner in [Manner::Hovered, Manner::Focused] {
            if manner == Manner::Focused || !view.viewport.is_touch() {
                states.extend(hover::state(page, view, manner, self.visit, self.states).await.ok().flatten());
            }
        }
        states
    }

    pub async fn timed<T>(&self, name: &str, pass: impl Future<Output = T>) -> T {
        self.collector.session.options.step(&self.entry.url, name);
        let started = Instant::now();
        let result = pass.instrument(debug_span!(parent: None, "pass", name)).await;
        let time =
            PassTime { name: name.into(), milliseconds: started.elapsed().as_millis() as u64, reached_ceiling: false };
        self.passes.lock().unwrap_or_else(PoisonError::into_inner).push(time);
        self.visit.heartbeat.beat();
        result
    }

    async fn run<P: Probe>(&self, probe: P, page: &dyn Page, snapshot: &Snapshot) -> Result<P::Facts, EngineError> {
        self.timed(P::ID, probe.gather(page, snapshot)).await
    }

    pub async fn gather(&self, collected: &mut Collected) -> Result<(), EngineError> {
        let evidence = &mut collected.evidence;
        let renders = self.visit.engine.capabilities().renders;
        let mut viewports = self.collector.audit.viewports();
        viewports.truncate(
            if renders && (self.needs(Need::Viewports) || self.explores_phone() || self.collector.takes_screenshots()) {
                usize::MAX
            } else {
                1
            },
        );
        let mut captured = Vec::new();
        for together in viewports.chunks(if self.visit.is_only_looked_at() { 1 } else { usize::MAX }) {
            captured.extend(join_all(together.iter().map(|viewport| self.capture_twice(viewport))).await);
        }
        let mut captured = captured.into_iter();
        let Some((load, first)) = captured.next() else { return Ok(()) };
        if let Some(load) = load {
            let problem =
                load.problem().map(|problem| if load.refused { problem } else { "the page did not load".into() });
            evidence.load = Part::of(load);
            if let Some(reason) = problem {
                set_all_missing(evidence, &reason);
                return Ok(());
            }
        }
        let mut unready = std::mem::take(&mut *lock(&self.unready));
        unready.sort_by_key(|entry| viewports.iter().position(|viewport| *viewport == entry.0));
        if let Some((_, why, activity)) = unready.first() {
            evidence.activity = Part::of(activity.clone());
            let reason = format!("the page was not ready: {why}");
            evidence.unready = Part::of(unready.into_iter().map(|(viewport, why, _)| (viewport, why)).collect());
            set_all_missing(evidence, &reason);
            return Ok(());
        }
        let (mut views, mut pages, mut lost) = (Vec::new(), Vec::new(), None);
        for capture in std::iter::once(Ok(first?)).chain(captured.map(|(_, capture)| capture)) {
            match capture {
                Ok((view, page)) => {
                    views.push(view);
                    pages.push(page);
                }
                Err(error) => lost = Some(error),
            }
        }
        evidence.views = Part::of(views);
        evidence.unready = if renders { Part::of(Vec::new()) } else { Part::missing(EngineError::Unsupported) };
        evidence.activity = joined_activity(&pages).into();
        evidence.controls = if renders { Part::default() } else { Part::missing(EngineError::Unsupported) };
        let mut pages = pages.into_iter();
        collected.page = pages.next();
        if let Some(first) = &collected.page {
            self.probe(evidence, &**first, pages.collect()).await?;
        }
        for probe in self.collector.audit.probes.iter().filter(|probe| self.needs(Need::Probe(probe.id()))) {
            let facts = probes::run(&**probe, self.visit, &viewports[0], &self.collector.plan.styles);
            evidence.probed.insert(probe.id().into(), self.timed(probe.id(), facts).await.into());
        }
        lost.map_or(Ok(()), Err)
    }

    /// What takes more than a look: links, the keyboard and the controls.
    async fn probe(
        &self,
        evidence: &mut Evidence,
        page: &dyn Page,
        others: Vec<Box<dyn Page>>,
    ) -> Result<(), EngineError> {
        let page_url = evidence.final_url().clone();
        let Some(views) = evidence.views.get_mut() else { return Ok(()) };
        let cookies = page.cookies().await.unwrap_or_default();
        let referrer = Referrer { site: &self.entry.site, visit: self.visit, page: &page_url, cookies: &cookies };
        if let Some(view) = views.first_mut().filter(|view| self.needs(Need::Images) && !view.snapshot.has_layout()) {
            view.images = Part::of(link_evidence::images(&self.collector.checker, referrer, &view.snapshot).await);
        }

        let pages = std::iter::once(page).chain(others.iter().map(AsRef::as_ref));
        let Some(first) = views.first() else { return Ok(()) };
        let sweeps = self.claims_sweep(first).await;
        if self.needs(Need::Widths) && !sweeps {
            for (view, page) in views.iter_mut().zip(pages.clone()).filter(|(view, _)| view.snapshot.has_layout()) {
                view.flaws = self.timed("widths", widths::flaws(page, &view.snapshot, None, Some(self))).await.into();
            }
        }
        if let Some(start) = self.start(page).await {
            self.start.get_or_init(|| start);
        }
        let first_phone = views.iter().position(|view| view.viewport.is_phone());
        for (index, (view, page)) in views.iter().zip(pages).enumerate() {
            if let Some(operator) = self.operator.filter(|_| index == 0 || Some(index) == first_phone) {
                let survey = Survey::new(self.visit, page, &view.snapshot, &[]).await?;
                operator.discover(page, &view.viewport, survey, index == 0).await?;
            }
        }
        let Some(first) = views.first() else { return Ok(()) };
        let first = (first.viewport.clone(), look::identity(look::shown(&first.snapshot)));
        let spare: Vec<_> = views.iter().map(|view| view.viewport.clone()).enumerate().skip(1).zip(others).collect();
        let controls = async {
            let Some(operator) = self.operator else { return };
            // The phone's page serves its own controls, and any other is resized for those of the first viewport.
            let adopting = spare.into_iter().map(|((index, viewport), page)| {
                let is_phone = Some(index) == first_phone;
                let mut stage = Stage::new(self.visit, if is_phone { &viewport } else { &first.0 }, None);
                async move {
                    stage.adopt(page, (!is_phone).then_some(first.1)).await;
                    self.pool.put(stage);
                }
            });
            join_all(adopting).await;
            self.timed("controls", operator.run(self.pool)).await;
        };
        let first_view = async {
            self.probe_first_view(evidence, page, referrer).await;
            // Last, since a script may leave the page folded once it has been narrow.
            if let Some(view) = evidence.first_view().ok().filter(|_| sweeps) {
                evidence.sweep = self.sweep(page, view).await.inspect_err(|error| tracing::debug!(%error)).ok();
            }
        };
        tokio::join!(first_view, controls);
        Ok(())
    }

    async fn probe_first_view(&self, evidence: &mut Evidence, page: &dyn Page, referrer: Referrer<'_>) {
        let Some(snapshot) = evidence.views.get().ok().and_then(|views| views.first()).map(|view| &view.snapshot)
        else {
            return;
        };
        let links = async {
            if !self.links_follow_clicks() {
                evidence.links = self.links(snapshot, referrer).await;
            }
        };
        let access = async {
            if let Some(view) =
                evidence.views.get().ok().and_then(|views| views.first()).filter(|_| self.explores_colours())
            {
                evidence.states = self.timed("hover and focus", self.forced(page, view)).await;
            }
            let needs = self.collector.plan.access_needs();
            if !needs.is_empty() {
                evidence.access = self
                    .run(AccessProbe { visit: self.visit, needs: &needs }, page, snapshot)
                    .await
                    .unwrap_or_default();
            }
        };
        tokio::join!(links, access);
    }

    /// A served folder answers an app's routes only once a click has shown that it has a router.
    fn links_follow_clicks(&self) -> bool {
        self.entry.site.is_folder && self.operator.is_some()
    }

    async fn links(&self, snapshot: &Snapshot, referrer: Referrer<'_>) -> Part<Links> {
        let Collector { checker, plan, .. } = self.collector;
        match [Need::LinkStatus, Need::Fragments, Need::ActionLinks].into_iter().any(|need| self.needs(need)) {
            true => Part::of(self.timed("links", link_evidence::links(checker, referrer, plan, snapshot)).await),
            false => Part::default(),
        }
    }

    /// A crash may be another page's doing, so it earns one more try.
    async fn capture_twice(&self, viewport: &Viewport) -> (Option<Load>, Result<(View, Box<dyn Page>), EngineError>) {
        match self.capture(viewport).await {
            (_, Err(EngineError::Crashed | EngineError::Disconnected)) => self.capture(viewport).await,
            first_try => first_try,
        }
    }

    async fn capture(&self, viewport: &Viewport) -> (Option<Load>, Result<(View, Box<dyn Page>), EngineError>) {
        let page = match self.timed("loading", self.visit.enter(viewport)).await {
            Ok(page) => page,
            Err(EngineError::Crashed) => {
                return (
                    Some(Load::failed(self.entry.url.clone(), EngineError::Crashed.to_string())),
                    Err(EngineError::Crashed),
                );
            }
            Err(error) => return (None, Err(error)),
        };
        let load = page.load();
        self.collector.servers.note(&self.entry.url, &load);
        if self.collector.changes.records()
            && self.collector.audit.viewports().first() == Some(viewport)
            && let Some(markup) = changes::markup_of(&*page).await
        {
            self.markup.get_or_init(|| markup);
        }
        let view = match load.problem() {
            Some(problem) => Err(EngineError::Failed(format!("at the {} viewport: {problem}", viewport.name()))),
            None if page.unready().is_some() => Err(EngineError::Failed("it is not ready".into())),
            None => self.look(&*page, viewport).await,
        };
        if let Some(why) = page.unready() {
            lock(&self.unready).push((viewport.clone(), why, page.activity().unwrap_or_default()));
        }
        (Some(load), view.map(|view| (view, page)))
    }

    async fn look(&self, page: &dyn Page, viewport: &Viewport) -> Result<View, EngineError> {
        let mut scrolled = Part::default();
        if self.needs(Need::Scroll) {
            scrolled = self.timed("scrolling", scroll::scroll_through(page, &self.visit.budget)).await.into();
        }
        let loaded = if self.needs(Need::Images) { images::load(page).await } else { Ok(()) };
        let styles = self.collector.styles();
        let mut snapshot = self.timed("snapshot", page.snapshot(&styles)).await?;
        // A script that is yet to come may fold what sticks out, so that is measured twice.
        if snapshot.has_layout()
            && snapshot.content().width > snapshot.viewport().width + 1.0
            && page.unready().is_none()
        {
            page.input(Input::Move(Point::default())).await.ok();
            page.settle().await?;
            snapshot = page.snapshot(&styles).await?;
        }
        let mut view = View::new(viewport.clone(), snapshot);
        view.scroll = scrolled;
        if self.needs(Need::Images) {
            view.images = async { loaded.and(ImageProbe.gather(page, &view.snapshot).await) }.await.into();
        }
        if self.needs(Need::TextPaint) && view.snapshot.has_layout() {
            view.text_paint = self
                .run(PaintProbe { heartbeat: &self.visit.heartbeat, only: None }, page, &view.snapshot)
                .await
                .into();
        }
        if self.collector.takes_screenshots() {
            view.screenshot = self.timed("screenshot", self.screenshot(page, &view)).await.into();
        }
        if self.needs(Need::Hover) && !viewport.is_touch() {
            view.hover = self.run(HoverProbe(&self.visit.budget), page, &view.snapshot).await.into();
        }
        Ok(view)
    }

    async fn screenshot(&self, page: &dyn Page, view: &View) -> Result<PathBuf, EngineError> {
        let Collector { session, stamp, .. } = self.collector;
        let name = screenshots::name(&self.entry.url, self.visit.journey(), session);
        let png = screenshots::take(page, view, self.visit.budget.folds).await?;
        let out = session.options.out.clone().unwrap_or_default();
        screenshots::save(&out, &name, &format!("{}-{stamp}", view.viewport.name()), &png)
            .map_err(|error| EngineError::Failed(format!("the screenshot could not be saved: {error}")))
    }
}

/// What the page did at all viewports together.
fn joined_activity(pages: &[Box<dyn Page>]) -> Result<Activity, EngineError> {
    let mut joined = Activity::default();
    for page in pages {
        let activity = page.activity()?;
        joined.console.extend(activity.console);
        joined.requests.extend(activity.requests);
        joined.beacons.extend(activity.beacons);
        joined.holds.extend(activity.holds);
        joined.dropped += activity.dropped;
    }
    Ok(joined)
}
