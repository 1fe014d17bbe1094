//! Gathers one page's evidence: the union of what the chosen checks need, once.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use futures_util::future::join_all;

use sitegauge_core::evidence::{Activity, Content, Load, PassTime, View};
use sitegauge_core::text::Setting;
use sitegauge_core::{EngineError, Evidence, Need, Page, Part, Probe, Snapshot, Viewport};
use sitegauge_driver::explorer::Survey;
use sitegauge_driver::{Budget, Visit, scripts, scroll};
use sitegauge_probes::access::AccessProbe;
use sitegauge_probes::controls::{Memory, Operator, Wanted};
use sitegauge_probes::hover::HoverProbe;
use sitegauge_probes::images::{self, ImageProbe};
use sitegauge_probes::text_paint::PaintProbe;
use tokio::time::Instant;

use super::selection::Plan;
use super::{Audit, control_evidence, link_evidence, probes, screenshots};
use crate::session::Session;
use sitegauge_site::Entry;
use sitegauge_site::links::{LinkChecker, Referrer};

pub(super) struct Collector<'a> {
    pub session: &'a Session,
    pub plan: &'a Plan,
    audit: &'a Audit,
    checker: LinkChecker,
    memory: Memory,
    /// The time in the names of screenshots.
    stamp: String,
}

pub(super) struct Collected {
    pub evidence: Evidence,
    /// The first view's page, while its findings are still to be traced.
    pub page: Option<Box<dyn Page>>,
    /// What kept the page from being audited in full.
    pub fault: Option<String>,
}

/// One page's evidence while it is gathered. Whatever is here when the run stops is still judged.
struct Gathering<'a> {
    collector: &'a Collector<'a>,
    entry: &'a Entry,
    visit: Visit,
    passes: Mutex<Vec<PassTime>>,
    /// Present when a chosen check asks about controls.
    operator: Option<Operator<'a>>,
}

impl<'a> Collector<'a> {
    pub fn new(session: &'a Session, audit: &'a Audit, plan: &'a Plan, started: jiff::Timestamp) -> Self {
        Self {
            session,
            plan,
            audit,
            checker: LinkChecker::default(),
            memory: Memory::default(),
            stamp: started.strftime("%Y%m%d-%H%M%S").to_string(),
        }
    }

    pub async fn collect(&self, entry: &Entry) -> Collected {
        let mut visit = self.session.visit(&entry.site, &entry.url);
        visit.budget = Budget::new(self.audit.deep);
        let wanted = control_evidence::wanted(self.plan).filter(|_| visit.engine.capabilities().operates);
        let wanted = wanted.map(|wanted| Wanted {
            // A crawl clicks a shared submenu once for all its pages.
            submenus: self.audit.deep || self.audit.options.crawl,
            submit_forms: self.audit.submit_forms,
            pictures: self.takes_screenshots(),
            ..wanted
        });
        // Even where nothing is clicked, the hooks keep an animated chart from taking most of the CPU.
        visit.request.preload.push(scripts::HOOKS);
        let operator = wanted.map(|wanted| Operator::new(&visit, wanted, &self.memory));
        let mut gathering = Gathering { collector: self, entry, visit, passes: Mutex::default(), operator };
        let mut collected = Collected { evidence: Evidence::new(entry.url.clone()), page: None, fault: None };
        collected.evidence.level = self.audit.level;
        set_all_missing(&mut collected.evidence, "the run was cut short");
        let fault = tokio::select! {
            gathered = gathering.gather(&mut collected) => gathered.err().map(|error| error.to_string()),
            reason = self.session.stopped() => Some(reason),
        };
        if let Some((operator, first)) = gathering.operator.take().zip(collected.page.as_ref()) {
            let passes = gathering.passes.get_mut().unwrap_or_else(PoisonError::into_inner);
            for pass in passes.iter_mut().filter(|pass| pass.name == "controls") {
                pass.reached_ceiling = operator.reached_ceiling();
            }
            let mut controls = operator.finish();
            let (page, cookies) = (collected.evidence.final_url().clone(), first.cookies().await.unwrap_or_default());
            let referrer = Referrer { site: &entry.site, visit: &gathering.visit, page: &page, cookies: &cookies };
            tokio::select! {
                biased;
                _ = self.session.stopped() => {}
                () = control_evidence::add_destinations(&self.checker, referrer, &mut controls) => {}
            }
            collected.evidence.controls = Part::of(controls);
        }
        if let Some(fault) = fault.as_ref().filter(|_| collected.page.is_none()) {
            set_all_missing(&mut collected.evidence, fault);
        }
        // The source is the whole site's, so it is reported with the first page alone.
        if self.plan.needs(Need::SourceFiles) {
            let is_first = self
                .session
                .entries
                .iter()
                .find(|other| other.site.root == entry.site.root)
                .is_some_and(|first| first.url == entry.url);
            collected.evidence.source_patterns = match entry.site.root.clone() {
                Some(root) if is_first => tokio::task::spawn_blocking(move || {
                    sitegauge_source::find_patterns(&root, &sitegauge_checks::SOURCE_TERMS)
                })
                .await
                .unwrap_or_else(Part::missing),
                Some(_) => Part::missing("the source is reported with the first page"),
                None => Part::missing(format!("it needs {}, the site's source folder", Setting("root"))),
            };
        }
        collected.evidence.passes = gathering.passes.into_inner().unwrap_or_else(PoisonError::into_inner);
        Collected { fault, ..collected }
    }

    fn takes_screenshots(&self) -> bool {
        let audit = self.audit;
        audit.options.out.is_some()
            && (audit.screenshots.unwrap_or(audit.only.is_empty()) || self.plan.needs(Need::Screenshots))
    }
}

/// Gives every part that is still missing this reason.
fn set_all_missing(evidence: &mut Evidence, reason: &str) {
    fn set<T>(part: &mut Part<T>, reason: &str) {
        if part.get().is_err() {
            *part = Part::missing(reason);
        }
    }
    set(&mut evidence.load, reason);
    set(&mut evidence.views, reason);
    set(&mut evidence.activity, reason);
    set(&mut evidence.links, reason);
    set(&mut evidence.controls, reason);
}

impl Gathering<'_> {
    fn needs(&self, need: Need) -> bool {
        self.collector.plan.needs(need)
    }

    async fn timed<T>(&self, name: &str, pass: impl Future<Output = T>) -> T {
        self.collector.session.options.step(&self.entry.url, name);
        let started = Instant::now();
        let result = pass.await;
        let time =
            PassTime { name: name.into(), milliseconds: started.elapsed().as_millis() as u64, reached_ceiling: false };
        self.passes.lock().unwrap_or_else(PoisonError::into_inner).push(time);
        self.visit.heartbeat.beat();
        result
    }

    async fn run<P: Probe>(&self, probe: P, page: &dyn Page, snapshot: &Snapshot) -> Result<P::Facts, EngineError> {
        self.timed(P::ID, probe.gather(page, snapshot)).await
    }

    async fn gather(&self, collected: &mut Collected) -> Result<(), EngineError> {
        let evidence = &mut collected.evidence;
        let renders = self.visit.engine.capabilities().renders;
        let mut viewports = self.collector.audit.viewports();
        viewports.truncate(if renders && (self.needs(Need::Viewports) || self.collector.takes_screenshots()) {
            usize::MAX
        } else {
            1
        });
        let mut captured = join_all(viewports.iter().map(|viewport| self.capture_twice(viewport))).await.into_iter();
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
        evidence.activity = joined_activity(&pages).into();
        evidence.controls = if renders { Part::default() } else { Part::missing(EngineError::Unsupported) };
        let mut pages = pages.into_iter();
        collected.page = pages.next();
        if let Some(first) = &collected.page {
            self.probe(evidence, &**first, pages.collect()).await?;
        }
        for probe in self.collector.audit.probes.iter().filter(|probe| self.needs(Need::Probe(probe.id()))) {
            let facts = probes::run(&**probe, &self.visit, &viewports[0], &self.collector.plan.styles);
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
        let referrer = Referrer { site: &self.entry.site, visit: &self.visit, page: &page_url, cookies: &cookies };
        if let Some(view) = views.first_mut().filter(|view| self.needs(Need::Images) && !view.snapshot.has_layout()) {
            view.images = Part::of(link_evidence::images(&self.collector.checker, referrer, &view.snapshot).await);
        }

        let mut surveys = Vec::new();
        let pages: Vec<&dyn Page> = std::iter::once(page).chain(others.iter().map(AsRef::as_ref)).collect();
        for (view, page) in views.iter().zip(pages).filter(|_| self.operator.is_some()) {
            surveys.push((&view.viewport, Survey::new(&self.visit, page, &view.snapshot, &[]).await?));
        }
        if let Some(operator) = &self.operator {
            operator.discover(surveys);
        }
        let spare = views.iter().skip(1).map(|view| view.viewport.clone()).zip(others).collect();
        let controls = async {
            if let Some(operator) = &self.operator {
                self.timed("controls", operator.run(spare)).await;
            }
        };
        tokio::join!(self.probe_first_view(evidence, page, referrer), controls);
        Ok(())
    }

    async fn probe_first_view(&self, evidence: &mut Evidence, page: &dyn Page, referrer: Referrer<'_>) {
        let (checker, plan) = (&self.collector.checker, self.collector.plan);
        let Some(snapshot) = evidence.views.get().ok().and_then(|views| views.first()).map(|view| &view.snapshot)
        else {
            return;
        };
        let links = async {
            evidence.links = match [Need::LinkStatus, Need::Fragments, Need::ActionLinks]
                .into_iter()
                .any(|need| self.needs(need))
            {
                true => Part::of(self.timed("links", link_evidence::links(checker, referrer, plan, snapshot)).await),
                false => Part::default(),
            };
        };
        let access = async {
            let needs = plan.access_needs();
            if !needs.is_empty() {
                evidence.access = self
                    .run(AccessProbe { visit: &self.visit, needs: &needs }, page, snapshot)
                    .await
                    .unwrap_or_default();
            }
        };
        tokio::join!(links, access);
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
        let view = match load.problem() {
            Some(problem) => Err(EngineError::Failed(format!("at the {} viewport: {problem}", viewport.name()))),
            None => self.look(&*page, viewport).await,
        };
        (Some(load), view.map(|view| (view, page)))
    }

    async fn look(&self, page: &dyn Page, viewport: &Viewport) -> Result<View, EngineError> {
        let mut scrolled = Part::default();
        if self.needs(Need::Scroll) {
            scrolled = self.timed("scrolling", scroll::scroll_through(page, &self.visit.budget)).await.into();
        }
        let loaded = if self.needs(Need::Images) { images::load(page).await } else { Ok(()) };
        let styles = [&self.collector.plan.styles, Content::STYLES].concat();
        let mut view = View::new(viewport.clone(), self.timed("snapshot", page.snapshot(&styles)).await?);
        view.scroll = scrolled;
        if self.needs(Need::Images) {
            view.images = async { loaded.and(ImageProbe.gather(page, &view.snapshot).await) }.await.into();
        }
        if self.needs(Need::TextPaint) && view.snapshot.has_layout() {
            view.text_paint = self.run(PaintProbe(&self.visit.heartbeat), page, &view.snapshot).await.into();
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
        let name = screenshots::name(&self.entry.url, session.options.crawl || session.entries.len() > 1);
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
        joined.dropped += activity.dropped;
    }
    Ok(joined)
}
