//! The run of a comparison: it records both sides, keeps baselines, and blames lines.
//!
//! Internal to `sitegauge`, which re-exports it as `compare`.

mod approval;
mod baseline;
mod blame;
mod design;
mod folder;
mod journeys;
mod pages;
mod record;
mod run;
mod shards;
mod store;

use std::path::Path;

use sitegauge_compare::Comparison;
use sitegauge_core::Viewport;
use sitegauge_core::text::Setting;

use self::approval::Draft;
pub use self::approval::approve;
use self::baseline::Stored;
pub use self::baseline::{Baseline, baselines};
use self::design::Picture;
use self::run::{Reference, Run};
pub use self::shards::{merge, read_comparison};
use sitegauge_core::journey::Journey;
use sitegauge_job::session::{Requires, Session};
use sitegauge_job::{Error, Options, Progress};

/// Compares a page with its reference at three widths.
///
/// The page is a URL, a bare host, a file or a folder. So is the reference, or else it is a PNG, JPEG or WebP file.
pub async fn compare(actual: impl Into<String>, reference: impl Into<String>) -> Result<Comparison, Error> {
    Compare::new(actual).against(reference).await
}

/// A page or a site to compare, or to store as a baseline.
///
/// ```no_run
/// # async fn example() -> Result<(), sitegauge::Error> {
/// use sitegauge::Options;
/// use sitegauge::compare::Compare;
///
/// let page = Compare::new("./dist").options(Options::new().out(".sitegauge").root(".")).mask(".clock");
/// page.save_baseline("home").await?;
/// assert!(page.against("baseline:home").await?.passed());
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Compare {
    actual: String,
    options: Options,
    selector: Option<String>,
    masks: Vec<String>,
    scale: Option<f64>,
    name: Option<String>,
    save_on_pass: Option<String>,
    pictures: bool,
    reload: bool,
    /// A version 1 baseline was taken without ever opening a page anew for a width.
    only_resizes: bool,
    crawl: bool,
    pages: Vec<String>,
    shard: Option<(usize, usize)>,
}

impl Compare {
    /// The page under test: a URL, a bare host, a file or a folder.
    pub fn new(actual: impl Into<String>) -> Self {
        Self {
            actual: actual.into(),
            options: Options::new(),
            selector: None,
            masks: Vec::new(),
            scale: None,
            name: None,
            save_on_pass: None,
            pictures: false,
            reload: false,
            only_resizes: false,
            crawl: false,
            pages: Vec::new(),
            shard: None,
        }
    }

    /// Sets the engine, the viewports, the traffic rules and the rest of what all jobs share.
    pub fn options(self, options: Options) -> Self {
        Self { options: options.replacing(self.options), ..self }
    }

    /// Also compares this journey's states, on both sides.
    ///
    /// Journeys that are given here run in place of those of a settings file, and may write on any target.
    pub fn journey(self, journey: Journey) -> Self {
        Self { options: self.options.journey(journey), ..self }
    }

    /// Compares only the first element that this CSS selector finds.
    pub fn selector(self, selector: impl Into<String>) -> Self {
        Self { selector: Some(selector.into()), ..self }
    }

    /// Leaves out the elements that this CSS selector finds.
    pub fn mask(mut self, selector: impl Into<String>) -> Self {
        self.masks.push(selector.into());
        self
    }

    /// How many pixels of a reference picture make one CSS pixel. By default this is inferred.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Counts comparisons under this name as attempts. It needs [`Options::out`].
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Stores the page as this baseline if the verdict is PASS. It needs [`Options::out`].
    pub fn save_on_pass(self, baseline: impl Into<String>) -> Self {
        Self { save_on_pass: Some(baseline.into()), ..self }
    }

    /// Takes the screenshots that [`Comparison::to_html`] shows.
    pub fn pictures(self, pictures: bool) -> Self {
        Self { pictures, ..self }
    }

    /// Loads the page anew at each width, for pages whose scripts read the width only once. By default it is resized.
    pub fn reload(self, reload: bool) -> Self {
        Self { reload, ..self }
    }

    /// Compares every page that either side links to, paired by path. [`Options::crawl`] has no effect on a comparison.
    pub fn crawl(self, crawl: bool) -> Self {
        Self { crawl, ..self }
    }

    /// Compares this page, and others named so, in place of the target itself. Of a full address, only the path counts.
    pub fn page(mut self, path: impl Into<String>) -> Self {
        self.pages.push(path.into());
        self
    }

    /// Compares part `index` of `total` of a site's pages, counted from 1. [`merge`] joins the parts.
    pub fn shard(self, index: usize, total: usize) -> Self {
        Self { shard: Some((index, total)), ..self }
    }

    /// Compares the page with another page, a PNG, JPEG or WebP file, `baseline:NAME` or `baseline:NAME@DATE`.
    pub async fn against(&self, reference: impl Into<String>) -> Result<Comparison, Error> {
        let entered = reference.into();
        let entered = entered.trim();
        let attempts = self.name.as_ref().map(|name| store::attempts_file(self.out()?, name)).transpose()?;
        let draft = self.save_on_pass.as_ref().map(|name| Draft::new(self, name)).transpose()?;
        let reference = match entered.split_once(':').filter(|parts| parts.0.eq_ignore_ascii_case("baseline")) {
            Some((_, name)) => Reference::Baseline(Box::new(Stored::load(self.out()?, name)?)),
            None if Picture::is_named_by(entered) => Reference::Picture(Picture::read(entered, self)?),
            None => Reference::Page,
        };
        let job = self.suited_to(&reference)?;
        let targets = [job.actual.clone(), entered.into()];
        let targets = &targets[..if matches!(reference, Reference::Page) { 2 } else { 1 }];
        let (mut comparison, names) = job.run(targets, &reference, draft.as_ref()).await?;
        let mut names = names.into_iter();
        comparison.actual = names.next().unwrap_or_default();
        comparison.reference = names.next().unwrap_or(entered.into());
        if let Some(draft) = draft.filter(|_| comparison.passed()) {
            comparison.saved_baseline = Some(draft.save(&job, &comparison)?.file.display().to_string());
        }
        if let Some(file) = attempts {
            store::count_attempt(&file, &mut comparison)?;
        }
        Ok(comparison)
    }

    /// Stores the page or the site as it is now under [`Options::out`]. A page's earlier saves are kept; a site's are
    /// replaced where they differ.
    pub async fn save_baseline(&self, name: &str) -> Result<Baseline, Error> {
        let draft = Draft::new(self, name)?;
        let (mut recorded, names) =
            self.run(std::slice::from_ref(&self.actual), &Reference::Nothing, Some(&draft)).await?;
        recorded.actual = names.concat();
        recorded.warnings.iter().for_each(|warning| self.options.tell(Progress::Warning(warning.clone())));
        draft.save(self, &recorded)
    }

    /// Gives the result, and the targets as reports name them.
    async fn run(
        &self,
        targets: &[String],
        reference: &Reference,
        draft: Option<&Draft>,
    ) -> Result<(Comparison, Vec<String>), Error> {
        let session = Session::start(&self.options.clone().crawl(self.crawl), targets, Requires::Browser).await?;
        let outcome = watched(&session, Run::new(self, &session, reference, draft).all()).await;
        let names = session.entries.iter().map(|entry| entry.entered.clone()).collect();
        let held = session.held();
        session.close().await;
        let mut comparison = outcome?;
        comparison.held = held;
        Ok((comparison, names))
    }

    fn out(&self) -> Result<&Path, Error> {
        let out = self.options.out.as_deref();
        out.ok_or_else(|| Error::Input(format!("baselines and attempts need a folder; give {}", Setting("out"))))
    }

    /// The widest first, since it is the one that the others are explained by.
    fn viewports(&self) -> Vec<Viewport> {
        let mut viewports = self.options.viewports.clone();
        if viewports.is_empty() {
            viewports = vec![Viewport::desktop(), Viewport::tablet(), Viewport::mobile()];
        }
        viewports.sort_by_key(|viewport| std::cmp::Reverse(viewport.width()));
        viewports
    }

    /// The job with the settings that a baseline was stored under.
    fn suited_to(&self, reference: &Reference) -> Result<Self, Error> {
        match reference {
            Reference::Picture(_) if self.crawl || !self.pages.is_empty() => Err(Error::Input(format!(
                "a picture shows one page; leave out {} and {}",
                Setting("crawl"),
                Setting("urls")
            ))),
            Reference::Picture(_) => Ok(self.clone()),
            _ if self.scale.is_some() => {
                Err(Error::Input(format!("{} is for a picture as the reference; leave it out", Setting("scale"))))
            }
            Reference::Baseline(stored) => stored.settings_for(self),
            Reference::Page | Reference::Nothing => Ok(self.clone()),
        }
    }
}

/// Ends the work when the run is cancelled or has stalled.
async fn watched<T>(session: &Session, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::select! {
        outcome = Box::pin(work) => outcome.map_err(|error| session.options.redacted(error)),
        reason = session.stopped() => Err(if session.options.cancel.is_cancelled() { Error::Cancelled } else { Error::Job(reason) }),
    }
}
