//! Does a site work, and can everyone use it?

mod collect;
mod control_evidence;
mod link_evidence;
mod pictures;
mod selection;
mod source_patterns;
mod summary;
mod trace;

use std::sync::Arc;
use std::time::Instant;

use sitegauge_core::report::{PageSummary, Record, Report};
use sitegauge_core::{Check, Evidence, Level, Viewport};

use self::collect::Collector;
pub use self::selection::Ignore;
use self::selection::Plan;
pub(crate) use self::selection::require_known;
use crate::crawl::Leads;
use crate::session::{Entry, Requires, Session};
use crate::{Error, Options};

/// Audits one page with every check and the default settings.
///
/// The target is a URL, a bare host such as `localhost:3000`, or a local file or folder.
pub async fn audit(target: impl Into<String>) -> Result<Report, Error> {
    Audit::new().target(target).run().await
}

/// An audit, step by step.
///
/// ```no_run
/// # async fn example() -> Result<(), sitegauge::Error> {
/// use sitegauge::{Audit, Options};
///
/// let options = Options::new().crawl(true).offline(true).on_progress(|event| eprintln!("{event:?}"));
/// let report = Audit::new().target("./dist").only("link").options(options).run().await?;
/// assert!(!report.has_failures());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Default)]
pub struct Audit {
    targets: Vec<String>,
    options: Options,
    only: Vec<String>,
    skip: Vec<String>,
    custom_checks: Vec<Arc<dyn Check>>,
    ignores: Vec<Ignore>,
    level: Level,
    deep: bool,
    submit_forms: bool,
    screenshots: Option<bool>,
}

/// One page's part of the report.
struct Judged {
    page: PageSummary,
    records: Vec<Record>,
    /// What kept the page from being audited in full.
    fault: Option<String>,
}

impl Audit {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a URL, a bare host, a file or a folder. Several targets share one browser and one report.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Runs this check or family, such as `text.contrast` or `link`, and others named so, in place of all.
    pub fn only(mut self, id: impl Into<String>) -> Self {
        self.only.push(id.into());
        self
    }

    /// Leaves out this check or family.
    pub fn skip(mut self, id: impl Into<String>) -> Self {
        self.skip.push(id.into());
        self
    }

    /// Adds a check of your own to the built-in ones.
    pub fn check(mut self, check: impl Check + 'static) -> Self {
        self.custom_checks.push(Arc::new(check));
        self
    }

    /// Sets matching failures and warnings aside. They are still counted and listed.
    pub fn ignore(mut self, rule: Ignore) -> Self {
        self.ignores.push(rule);
        self
    }

    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Raises each page's budgets. It changes coverage, never a rule.
    pub fn deep(self, deep: bool) -> Self {
        Self { deep, ..self }
    }

    /// Lets the harmless form probes reach the server. This is the one setting that allows a write.
    pub fn submit_forms(self, submit_forms: bool) -> Self {
        Self { submit_forms, ..self }
    }

    /// Whether to save screenshots under [`Options::out`]. By default they are saved unless checks were picked.
    pub fn screenshots(self, screenshots: bool) -> Self {
        Self { screenshots: Some(screenshots), ..self }
    }

    pub async fn run(self) -> Result<Report, Error> {
        let (clock, started) = (Instant::now(), jiff::Timestamp::now());
        let plan = Plan::of(&self)?;
        let session = Session::start(&self.options, &self.targets, Requires::Markup).await?;
        let mut report = summary::begin(&self, &plan, started);
        report.run.targets = session.entries.iter().map(|entry| entry.entered.clone()).collect();
        (report.engine, report.warnings) = (session.engine.name().into(), session.warnings.clone());
        let collector = Collector::new(&session, &self, &plan, started);
        let run_id = report.run.id.clone();
        let walked = session
            .walk(|entry| audit_page(&collector, entry, &run_id), |judged| summary::add(&mut report, judged))
            .await;
        drop(collector);
        session.close().await;
        summary::finish(&mut report, &self, walked);
        report.run.duration_ms = clock.elapsed().as_millis() as u64;
        Ok(report)
    }

    fn viewports(&self) -> Vec<Viewport> {
        match self.options.viewports.is_empty() {
            true => vec![Viewport::desktop(), Viewport::tablet(), Viewport::mobile()],
            false => self.options.viewports.clone(),
        }
    }
}

async fn audit_page(collector: &Collector<'_>, entry: Entry, run_id: &str) -> (Judged, Leads) {
    let (session, plan) = (collector.session, collector.plan);
    let collected = collector.collect(&entry).await;
    let evidence = Arc::new(collected.evidence);
    let mut records = plan.judge_off_thread(evidence.clone()).await;
    let mut evidence = Arc::into_inner(evidence).unwrap_or_else(|| Evidence::new(entry.url.clone()));
    tokio::select! {
        traces = trace::trace(&records, &evidence, &collected.pages, &entry.site) => evidence.traces = traces,
        _ = session.stopped() => {}
    }
    drop(collected.pages);
    summary::add_sources(&mut records, &evidence);
    if let Some(out) = &session.options.out {
        pictures::attach(&mut records, &evidence, out, run_id).await;
    }
    session.pulse.beat();
    let leads = evidence.markup().ok().filter(|_| session.options.crawl).map(Leads::of).unwrap_or_default();
    (Judged { page: summary::page(&evidence), records, fault: collected.fault }, leads)
}
