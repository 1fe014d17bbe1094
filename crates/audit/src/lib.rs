//! The run of an audit: does a site work, and can everyone use it?
//!
//! Internal to `sitegauge`, which re-exports it.

mod bundle;
mod changes;
mod code_coverage;
mod collect;
mod control_evidence;
mod digest;
mod journeys;
mod link_evidence;
mod links;
mod map;
mod origins;
mod page;
mod personas;
mod pictures;
mod probes;
mod recheck;
mod replay;
mod screenshots;
mod selection;
mod servers;
mod shards;
mod shopping;
mod sighting;
mod summary;
mod trace;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use sitegauge_core::report::{PageSummary, Record, Report};
use sitegauge_core::text::Setting;
use sitegauge_core::{Check, CheckInfo, Level, Need, Probe, Viewport};

use self::changes::{Changes, Since};
use self::code_coverage::Counter;
use self::collect::Collector;
use self::page::Saved;
pub use self::recheck::find;
pub use self::selection::Ignore;
use self::selection::Plan;
pub use self::selection::require_known;
pub use self::shards::merge;
use sitegauge_core::journey::Journey;
use sitegauge_job::session::{Requires, Session};
use sitegauge_job::shards::{part, require_valid};
use sitegauge_job::{Error, Options};
use sitegauge_probes::cart::find::Offer;
use sitegauge_site::Entry;

/// Audits one page with every check and the default settings.
///
/// The target is a URL, a bare host such as `localhost:3000`, or a local file or folder.
pub async fn audit(target: impl Into<String>) -> Result<Report, Error> {
    Audit::new().target(target).run().await
}

/// What each built-in check says about itself.
pub fn built_in() -> Vec<CheckInfo> {
    sitegauge_checks::all().map(|check| check.info()).collect()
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
    probes: Vec<Arc<dyn probes::AnyProbe>>,
    ignores: Vec<Ignore>,
    /// The check ids that a settings file names, each with its line.
    named_in_file: Vec<(String, sitegauge_job::Place)>,
    level: Level,
    deep: bool,
    keeps_to_page: bool,
    submit_forms: bool,
    screenshots: Option<bool>,
    personas: Vec<String>,
    shard: Option<(usize, usize)>,
    evidence_file: Option<PathBuf>,
    replay_file: Option<PathBuf>,
    measures_coverage: bool,
    since: Option<Since>,
    /// For a recheck: the pages to open, in place of the targets themselves.
    revisits: Vec<url::Url>,
}

/// One page's part of the report.
struct Judged {
    page: PageSummary,
    records: Vec<Record>,
    /// What kept the page from being audited in full.
    fault: Option<String>,
    /// Passes that were stopped at their time ceiling.
    ceilings: Vec<String>,
    /// What the page lets a throwaway run put into a cart.
    offer: Option<(Entry, Offer)>,
}

impl Audit {
    /// An audit with every check and the default settings, and no target yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a URL, a bare host, a file or a folder. Several targets share one browser and one report.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets what all jobs share, such as the engine and the traffic rules.
    pub fn options(self, options: Options) -> Self {
        Self { options: options.replacing(self.options), ..self }
    }

    /// Also audits this journey's states, from the first target.
    ///
    /// Journeys that are given here run in place of those of a settings file, and may write on any target.
    pub fn journey(self, journey: Journey) -> Self {
        Self { options: self.options.journey(journey), ..self }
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

    /// Runs the checks that this kind of visitor needs, such as `keyboard-user`, and others named so, in place of all.
    pub fn persona(mut self, name: impl Into<String>) -> Self {
        self.personas.push(name.into());
        self
    }

    /// Adds a check of your own to the built-in ones.
    pub fn check(mut self, check: impl Check + 'static) -> Self {
        self.custom_checks.push(Arc::new(check));
        self
    }

    /// Adds a probe of your own. It runs on each page for which a chosen check needs it, on a fresh load at the first viewport.
    pub fn probe(mut self, probe: impl Probe + 'static) -> Self {
        self.probes.push(Arc::new(probe));
        self
    }

    /// Sets matching failures and warnings aside. They are still counted and listed.
    pub fn ignore(mut self, rule: Ignore) -> Self {
        self.ignores.push(rule);
        self
    }

    /// The WCAG level to judge by. The default is AA.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Raises each page's budgets. It changes coverage, never a rule.
    pub fn deep(self, deep: bool) -> Self {
        Self { deep, ..self }
    }

    /// Whether to judge every state that a visitor can reach: what clicks reveal, a phone's own controls, text under the
    /// pointer and a dark theme. It is on by default; off, an audit keeps to the page as loaded, and its clicks.
    pub fn explore(self, explore: bool) -> Self {
        Self { keeps_to_page: !explore, ..self }
    }

    /// Lets the harmless form probes reach the server.
    pub fn submit_forms(self, submit_forms: bool) -> Self {
        Self { submit_forms, ..self }
    }

    /// Whether to save screenshots under [`Options::out`]. By default they are saved unless checks were picked.
    pub fn screenshots(self, screenshots: bool) -> Self {
        Self { screenshots: Some(screenshots), ..self }
    }

    /// Audits part `index` of `total` of the targets, counted from 1. [`merge`] joins the parts' reports.
    pub fn shard(self, index: usize, total: usize) -> Self {
        Self { shard: Some((index, total)), ..self }
    }

    /// Saves all that was measured to this file, for [`Audit::replay`].
    pub fn save_evidence(self, file: impl Into<PathBuf>) -> Self {
        Self { evidence_file: Some(file.into()), ..self }
    }

    /// Judges the pages of a saved bundle in place of any target, with no browser and no network.
    ///
    /// The checks are those of the run that saved it, unless others are picked.
    pub fn replay(self, file: impl Into<PathBuf>) -> Self {
        Self { replay_file: Some(file.into()), ..self }
    }

    /// Also measures how much of the site's own code ran, and writes `lcov.info` under [`Options::out`].
    pub fn coverage(self, measures_coverage: bool) -> Self {
        Self { measures_coverage, ..self }
    }

    /// Tests only the pages that have changed since the last complete run in [`Options::out`], and carries the rest.
    pub fn changed(self, is_on: bool) -> Self {
        Self { since: is_on.then_some(Since::LastRun), ..self }
    }

    /// The same, since the run in this `last-run.json` of another output folder.
    pub fn changed_since(self, file: impl Into<PathBuf>) -> Self {
        Self { since: Some(Since::File(file.into())), ..self }
    }

    /// Runs the audit. A site's failures are in the report; an error means that the job could not run.
    pub async fn run(self) -> Result<Report, Error> {
        let clock = Instant::now();
        let mut report = match self.replay_file.clone() {
            Some(file) => off_thread(move || replay::run(self, &file)).await?,
            None => self.run_live(clock).await.map_err(|error| self.options.redacted(error))?,
        };
        report.run.duration_ms = clock.elapsed().as_millis() as u64;
        Ok(report)
    }

    async fn run_live(&self, clock: Instant) -> Result<Report, Error> {
        let started = jiff::Timestamp::now();
        let plan = Plan::of(self)?;
        self.shard.iter().try_for_each(|shard| require_valid(*shard, self.options.crawl))?;
        let needs_all = [(self.measures_coverage, "coverage"), (self.evidence_file.is_some(), "evidence")];
        if let Some((_, other)) = needs_all.into_iter().find(|setting| setting.0 && self.since.is_some()) {
            let (changed, other) = (Setting("changed"), Setting(other));
            return Err(Error::Input(format!("{other} needs every page tested; leave it out, or {changed}")));
        }
        let mut bundle = self.evidence_file.as_deref().map(bundle::Writer::create).transpose()?;
        let mut session = Session::start_signed_out(&self.options, &self.targets, Requires::Markup).await?;
        let counter = self.measures_coverage.then(Counter::new);
        session.usage = counter.as_ref().map(|counter| counter.usage.clone());
        let signed_in = session.sign_in().await;
        let mut report = summary::begin(self, &plan, started);
        report.run.targets = session.entries.iter().map(|entry| entry.entered.clone()).collect();
        let root = session.entries.first().and_then(|entry| entry.site.root.as_deref());
        report.run.root = root.and_then(origins::root_in_repository).unwrap_or_default();
        report.engine = session.engine.name().into();
        report.warnings = session.warnings.clone();
        let mut seen = HashSet::new();
        let distinct: Vec<_> = session.entries.iter().filter(|entry| seen.insert(&entry.url)).cloned().collect();
        let distinct = if self.revisits.is_empty() { distinct } else { recheck::entries(&self.revisits, &distinct) };
        let mut entries = part(&distinct, self.shard.unwrap_or((1, 1)));
        if let Err(cause) = &signed_in {
            report.complete = false;
            report.warnings.insert(0, cause.clone());
            entries = &[];
        }
        let changes = Changes::open(self, &plan, &session, &mut report)?;
        let mut add = |report: &mut Report, (judged, saved): (Judged, Option<Saved>)| {
            summary::add(report, judged);
            bundle.iter_mut().zip(saved).for_each(|(bundle, page)| bundle.add(page));
        };
        let blank = report.clone();
        let mut offer = None;
        let (collector, walked) = loop {
            let collector = Collector::new(&session, self, &plan, &changes, counter.as_ref(), started);
            let work = |entry, signpost| self.audit_page(&collector, entry, signpost);
            let take = |mut page: (Judged, Option<Saved>)| {
                offer = offer.take().or(page.0.offer.take());
                add(&mut report, page);
            };
            let walked = session.walk_from(entries, work, take).await;
            if walked.stopped.is_some() || !changes.must_widen(&report) {
                break (collector, walked);
            }
            report = blank.clone();
        };
        if let Some((entry, offer)) = offer.filter(|_| walked.stopped.is_none()) {
            let shopped = Box::pin(self.audit_shop(&collector, &entry, &offer, &mut |it| add(&mut report, it))).await;
            let warning =
                |cause| format!("the cart and the checkout were not audited: {cause}; a journey may reach them");
            report.warnings.extend(shopped.err().map(warning));
        }
        // Of several shards, the first has the journeys, so that each writes once.
        if signed_in.is_ok() && walked.stopped.is_none() && self.shard.is_none_or(|(index, _)| index == 1) {
            self.audit_journeys(&collector, &mut |state| add(&mut report, state)).await;
        }
        drop(collector);
        report.held = session.held();
        report.written = session.written();
        if let Some(counter) = &counter {
            counter.conclude(&session, &changes.build, &mut report).await;
        }
        if session.has_fallen_back {
            summary::require_a_browser(&mut report, &plan);
        }
        summary::add_walk(&mut report, &walked);
        summary::require_an_opened_page(&mut report);
        changes.close(&session, &mut report);
        session.close().await;
        report.run.duration_ms = clock.elapsed().as_millis() as u64;
        report.warnings = self.options.without_secrets(report.warnings)?;
        if let Some(bundle) = bundle {
            bundle.finish(&mut report, walked.stopped.is_some());
        }
        summary::conclude(&mut report, self, &plan);
        self.options.without_secrets(report)
    }

    fn takes_screenshots(&self, plan: &Plan) -> bool {
        self.options.out.is_some()
            && (self.screenshots.unwrap_or(self.only.is_empty()) || plan.needs(Need::Screenshots))
    }

    fn explores(&self) -> bool {
        !self.keeps_to_page
    }

    fn viewports(&self) -> Vec<Viewport> {
        match self.options.viewports.is_empty() {
            true => vec![Viewport::desktop(), Viewport::tablet(), Viewport::mobile()],
            false => self.options.viewports.clone(),
        }
    }
}

/// Work on a large page takes long enough to hold up the other pages' calls.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this future next.
        Err(Err(_)) => std::future::pending().await,
    }
}
