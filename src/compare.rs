//! Does a page look as it should, and which line is to blame?
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let comparison = sitegauge::compare::compare("localhost:3000", "design@2x.png").await?;
//! print!("{}", comparison.to_text());
//! # Ok(())
//! # }
//! ```

mod baseline;
mod blame;
mod design;
mod journeys;
mod record;
mod store;

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_compare::capture::Capture;
pub use sitegauge_compare::{Comparison, Dimension, Escalation, Mismatch, Verdict};
use sitegauge_compare::{Pictures, attach_pictures, between, judge};
use sitegauge_core::Viewport;
use sitegauge_core::text::Setting;

pub use self::baseline::{Baseline, baselines};
use self::baseline::{Captures, Stored};
use self::design::Picture;
use self::record::{Recorded, Recorder, area};
use crate::session::{Requires, Session};
use crate::{Error, Journey, Options};

/// Compares a page with its reference at three widths.
///
/// The page is a URL, a bare host, a file or a folder. So is the reference, or else it is a PNG or JPEG file.
pub async fn compare(actual: impl Into<String>, reference: impl Into<String>) -> Result<Comparison, Error> {
    Compare::new(actual).against(reference).await
}

/// A page to compare, or to store as a baseline.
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
}

enum Reference {
    Page,
    Baseline(Box<Stored>),
    Picture(Picture),
}

/// The other side of one page or state.
enum Expected<'a> {
    Live(Box<Recorder<'a>>),
    Stored(Capture),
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

    /// Compares the page with another page, a PNG or JPEG file, `baseline:NAME` or `baseline:NAME@DATE`.
    pub async fn against(&self, reference: impl Into<String>) -> Result<Comparison, Error> {
        let entered = reference.into();
        let entered = entered.trim();
        let attempts = self.name.as_ref().map(|name| store::attempts_file(self.out()?, name)).transpose()?;
        let baseline = self.save_on_pass.as_ref().map(|name| baseline::folder(self.out()?, name)).transpose()?;
        let reference = match entered.split_once(':').filter(|parts| parts.0.eq_ignore_ascii_case("baseline")) {
            Some((_, name)) => Reference::Baseline(Box::new(Stored::load(self.out()?, name)?)),
            None if Picture::is_named_by(entered) => Reference::Picture(Picture::read(entered, self)?),
            None => Reference::Page,
        };
        let job = self.suited_to(&reference)?;
        let targets = [job.actual.clone(), entered.into()];
        let targets = &targets[..if matches!(reference, Reference::Page) { 2 } else { 1 }];
        let session = Session::start(&job.options, targets, Requires::Browser).await?;
        let outcome = watched(&session, job.run(&session, reference)).await;
        let mut names = session.entries.iter().map(|entry| entry.entered.clone()).collect::<Vec<_>>().into_iter();
        let held = session.held();
        session.close().await;
        let (mut comparison, capture) = outcome?;
        comparison.held = held;
        comparison.actual = names.next().unwrap_or_default();
        comparison.reference = names.next().unwrap_or(entered.into());
        if let Some(folder) = baseline.filter(|_| comparison.passed()) {
            let saved = Stored::new(&job, &comparison.actual, capture).save(&folder)?;
            comparison.saved_baseline = Some(saved.file.display().to_string());
        }
        if let Some(file) = attempts {
            store::count_attempt(&file, &mut comparison)?;
        }
        Ok(comparison)
    }

    /// Stores the page as it is now under [`Options::out`]. Earlier baselines of this name are kept.
    pub async fn save_baseline(&self, name: &str) -> Result<Baseline, Error> {
        let folder = baseline::folder(self.out()?, name)?;
        let session = Session::start(&self.options, std::slice::from_ref(&self.actual), Requires::Browser).await?;
        let recording = async {
            let recorder = Recorder::new(self, &session, 0)?;
            let page = recorder.record(&self.viewports(), true).await?.capture;
            let states = Box::pin(journeys::record(self, &session)).await?;
            Ok(Stored::new(self, &recorder.entry.entered, Captures { page, states }))
        };
        let stored = watched(&session, recording).await;
        session.close().await;
        stored?.save(&folder)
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
            Reference::Picture(_) => Ok(self.clone()),
            _ if self.scale.is_some() => {
                Err(Error::Input(format!("{} is for a PNG or JPEG reference; leave it out", Setting("scale"))))
            }
            Reference::Baseline(stored) => stored.settings_for(self),
            Reference::Page => Ok(self.clone()),
        }
    }

    async fn run(&self, session: &Session, reference: Reference) -> Result<(Comparison, Captures), Error> {
        let recorder = Recorder::new(self, session, 0)?;
        let (expected, stored_states) = match reference {
            Reference::Picture(picture) => return journeys::compare_with_picture(self, session, picture).await,
            Reference::Baseline(stored) => {
                let Captures { page, states } = stored.at(&self.viewports());
                (Expected::Stored(page), Some(states))
            }
            Reference::Page => (Expected::Live(Box::new(Recorder::new(self, session, 1)?)), None),
        };
        let (comparison, page) = self.compare_subject(&recorder, expected).await?;
        let (comparison, states) = Box::pin(journeys::compare(self, session, comparison, stored_states)).await?;
        Ok((comparison, Captures { page, states }))
    }

    /// Compares the page as it loads, or in one state of a journey.
    async fn compare_subject(
        &self,
        recorder: &Recorder<'_>,
        expected: Expected<'_>,
    ) -> Result<(Comparison, Capture), Error> {
        let viewports = self.viewports();
        let recording = recorder.record(&viewports, self.pictures || self.save_on_pass.is_some());
        let (actual, expected) = match expected {
            Expected::Stored(capture) => (recording.await?, capture),
            Expected::Live(other) => {
                tokio::try_join!(recording, async { Ok(other.record(&viewports, self.pictures).await?.capture) })?
            }
        };
        let selector = self.selector.as_deref().unwrap_or_default();
        let mut differences = between(&actual.capture, &expected).ok_or_else(|| {
            Error::Input(format!(
                "the reference has nothing that answers to '{selector}'; leave out {}",
                Setting("selector")
            ))
        })?;
        blame::add_hints(&mut differences.list, &actual, Some(&expected.rules), recorder).await;
        let Recorded { capture, warnings, .. } = actual;
        let mut comparison = judge(&differences, &capture.views);
        comparison.warnings.extend(warnings);
        let pictures =
            capture.views.iter().zip(&expected.views).filter(|_| self.pictures).filter_map(|(own, other)| {
                let [actual, reference] = [own, other].map(|view| BASE64_STANDARD.decode(view.picture.as_ref()?).ok());
                let (viewport, reference_width) = (own.viewport.name().into(), area(other).width);
                Some(Pictures { viewport, area: area(own), actual: actual?, reference: reference?, reference_width })
            });
        attach_pictures(&mut comparison, pictures.collect());
        Ok((comparison, capture))
    }
}

/// Ends the work when the run is cancelled or has stalled.
async fn watched<T>(session: &Session, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::select! {
        outcome = Box::pin(work) => outcome.map_err(|error| session.options.redacted(error)),
        reason = session.stopped() => Err(if session.options.cancel.is_cancelled() { Error::Cancelled } else { Error::Job(reason) }),
    }
}
