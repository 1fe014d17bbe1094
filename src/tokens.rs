//! Which design system does a page use?
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let report = sitegauge::tokens::tokens("localhost:3000").await?;
//! println!("{}", report.render(sitegauge::tokens::Format::Tailwind));
//! # Ok(())
//! # }
//! ```

mod grading;

use serde_json::json;
use sitegauge_core::engine::{Area, Script};
use sitegauge_core::evidence::RequestEnd;
use sitegauge_core::{Page, Snapshot, Viewport};
use sitegauge_driver::Visit;
use sitegauge_driver::scripts::DOM;
pub use sitegauge_tokens::{
    Component, Format, Grade, Grades, Headline, MethodGrade, Rated, Shadow, ShadowLayer, SiteGrade, Standing, Step,
    Swatch, Token, TokenGrade, TokenReport, TokenSet, TypeStep,
};
use sitegauge_tokens::{STYLES, Sheets, Survey};

pub use self::grading::{Grading, read_tokens};
use crate::{Error, Journey, Options, Progress};
use sitegauge_job::journeys::JourneyNotes;
use sitegauge_job::session::{Requires, Session};
use sitegauge_site::Entry;
use sitegauge_site::crawl::Leads;

static SHEETS: Script = Script { name: "sheets", source: include_str!("tokens/sheets.js"), uses: &[&DOM] };
static SCHEME: Script =
    Script { name: "scheme", source: "({ wasAsked: () => '__sitegaugeAskedScheme' in window })", uses: &[] };

/// Reads one page's design tokens with the default settings.
pub async fn tokens(target: impl Into<String>) -> Result<TokenReport, Error> {
    Tokens::new().target(target).run().await
}

/// A reading of design tokens, step by step.
#[derive(Clone, Default)]
pub struct Tokens {
    targets: Vec<String>,
    options: Options,
    expected: Option<TokenSet>,
    screenshot: bool,
}

/// What one page gave.
struct Look {
    snapshot: Snapshot,
    sheets: Sheets,
    screenshot: Option<Vec<u8>>,
    dark: Option<Survey>,
    /// It is a state of a journey.
    is_state: bool,
}

impl Tokens {
    /// A reading with no target yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a URL, a bare host, a file or a folder. The pages of several targets, or of a crawl, are pooled.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets the engine, the traffic rules and the rest of what all jobs share.
    pub fn options(self, options: Options) -> Self {
        Self { options: options.replacing(self.options), ..self }
    }

    /// Also reads this journey's states, from the first target.
    ///
    /// Journeys that are given here run in place of those of a settings file, and may write on any target.
    pub fn journey(self, journey: Journey) -> Self {
        Self { options: self.options.journey(journey), ..self }
    }

    /// Grades the site against these tokens, which [`read_tokens`] reads from a file.
    pub fn expect(self, tokens: TokenSet) -> Self {
        Self { expected: Some(tokens), ..self }
    }

    /// Takes the picture of the first page that [`Format::Html`] shows.
    pub fn screenshot(self, screenshot: bool) -> Self {
        Self { screenshot, ..self }
    }

    /// Opens the targets and reads their tokens. It needs a browser.
    pub async fn run(self) -> Result<TokenReport, Error> {
        let mut report = self.read().await.map_err(|error| self.options.redacted(error))?;
        let screenshot = report.screenshot.take();
        let mut report = self.options.without_secrets(report)?;
        report.screenshot = screenshot;
        report.screen = Some((self.viewport().width(), self.viewport().height()));
        Ok(report)
    }

    async fn read(&self) -> Result<TokenReport, Error> {
        if self.expected.as_ref().is_some_and(TokenSet::is_empty) {
            return Err(Error::Input(
                "no token is expected; give at least one, such as {\"accent\": \"#0f766e\"}".into(),
            ));
        }
        if self.options.viewports.len() > 1 {
            return Err(Error::Input("tokens are read at one viewport; give --viewport once".into()));
        }
        let session = Session::start(&self.options, &self.targets, Requires::Browser).await?;
        let (mut survey, mut first, mut pages) = (Survey::default(), None, Vec::new());
        let (mut warnings, mut complete) = (Vec::new(), true);
        let mut pool = |(entry, look): (Entry, Result<Look, Error>)| match look {
            Ok(Look { snapshot, sheets, screenshot, dark, is_state }) => {
                let unread = |sheet| format!("{sheet} cannot be read by a script, so its breakpoints are left out");
                warnings.extend(sheets.unread.iter().map(unread).filter(|_| pages.is_empty()));
                if is_state {
                    survey.add_state(&snapshot, sheets)
                } else {
                    survey.add(&snapshot, sheets)
                }
                let dark = dark.and_then(|dark| dark.as_dark_theme_of(&survey));
                let title = if snapshot.title().is_empty() { &entry.entered } else { snapshot.title() };
                first.get_or_insert((title.to_owned(), screenshot, dark));
                if !pages.contains(&entry.url) {
                    pages.push(entry.url);
                }
            }
            Err(error) => {
                complete &= session.entries.iter().all(|target| target.url != entry.url);
                warnings.push(format!("{} was not read: {error}", entry.url));
            }
        };
        let walked = session.walk(|entry| self.visit(&session, entry), &mut pool).await;
        let mut journeys = JourneyNotes::default();
        for (journey, page) in session.runnable_journeys(&mut journeys) {
            let outcome = tokio::select! {
                biased;
                reason = session.stopped() => Err(reason),
                outcome = self.read_journey(&session, journey, &page, &mut pool) => outcome,
            };
            journeys.note(journey, outcome);
        }
        complete &= !journeys.has_failed;
        warnings.extend(journeys.warnings);
        let held = session.held();
        session.close().await;
        let Some((title, screenshot, dark)) = first else {
            return Err(if self.options.cancel.is_cancelled() {
                Error::Cancelled
            } else {
                Error::Job(warnings.join("; "))
            });
        };
        let mut report = survey.report();
        report.held = held;
        report.complete = complete && walked.stopped.is_none();
        warnings.extend(walked.warnings());
        warnings.iter().for_each(|warning| self.options.tell(Progress::Warning(warning.clone())));
        report.grade = self
            .expected
            .as_ref()
            .map(|expected| TokenSet::from(&report.tokens).grade_with(expected, survey.common_spacing()));
        report.title = title;
        report.screenshot = screenshot;
        report.dark = dark;
        report.pages = pages;
        report.warnings = warnings;
        Ok(report)
    }

    async fn visit(&self, session: &Session, entry: Entry) -> ((Entry, Result<Look, Error>), Leads) {
        self.options.step(&entry.url, "reading");
        let is_first = session.entries.first().is_some_and(|first| first.url == entry.url);
        let look = tokio::select! {
            look = self.look(session.visit(&entry.site, &entry.url), is_first) => look,
            reason = session.stopped() => Err(Error::Job(reason)),
        };
        let leads = look.as_ref().ok().filter(|_| self.options.crawl).map(|look| Leads::of(&look.snapshot));
        ((entry, look), leads.unwrap_or_default())
    }

    /// Gives `pool` each state of a journey.
    async fn read_journey(
        &self,
        session: &Session,
        journey: &Journey,
        page: &Entry,
        pool: &mut (dyn FnMut((Entry, Result<Look, Error>)) + Send),
    ) -> Result<(), String> {
        let mut tour = session.tour(journey, page, &self.viewport());
        while let Some(stop) = tour.next().await {
            let visit = stop.reached.map_err(|halt| session.explain(&halt, stop.picture.as_deref()))?;
            let look = self.look(visit, false).await.map_err(|error| error.to_string())?;
            pool((page.clone(), Ok(look)));
        }
        Ok(())
    }

    fn viewport(&self) -> Viewport {
        self.options.viewports.first().cloned().unwrap_or_else(Viewport::desktop)
    }

    async fn look(&self, mut visit: Visit, is_first: bool) -> Result<Look, Error> {
        visit.request.preload.extend(is_first.then_some(include_str!("tokens/scheme.js")));
        let page = self.open(&visit).await?;
        let (snapshot, sheets) = capture(&*page).await?;
        let mut look = Look { snapshot, sheets, screenshot: None, dark: None, is_state: visit.journey().is_some() };
        if is_first && self.screenshot {
            look.screenshot = Some(page.screenshot(Area::Viewport).await?);
        }
        if is_first && !self.options.site.dark {
            look.dark = self.look_in_the_dark(visit, page, &look.sheets).await?;
        }
        Ok(look)
    }

    /// A second look, only where the style sheets have a dark theme or may hide one, or a script asks for the preference.
    async fn look_in_the_dark(
        &self,
        mut visit: Visit,
        mut page: Box<dyn Page>,
        sheets: &Sheets,
    ) -> Result<Option<Survey>, Error> {
        let was_asked = SCHEME.call("wasAsked", json!(null)).in_main_world().run::<bool>(&*page).await?;
        if was_asked || sheets.follows_color_scheme() || !sheets.unread.is_empty() {
            visit.request.dark = true;
            page = self.open(&visit).await?;
        } else if sheets.dark_switch.is_none() {
            return Ok(None);
        }
        if let Some(switch) = &sheets.dark_switch {
            page.call(&SHEETS.call("darken", json!(switch))).await?;
        }
        let (snapshot, sheets) = capture(&*page).await?;
        let mut survey = Survey::default();
        survey.add(&snapshot, sheets);
        Ok(Some(survey))
    }

    async fn open(&self, visit: &Visit) -> Result<Box<dyn Page>, Error> {
        let page = match visit.journey() {
            Some(_) => visit.enter(&self.viewport()).await?,
            None => visit.open(&self.viewport()).await?,
        };
        sitegauge_driver::require_loaded(&*page).map_err(Error::Job)?;
        Ok(page)
    }
}

async fn capture(page: &dyn Page) -> Result<(Snapshot, Sheets), Error> {
    let requests = page.activity()?.requests;
    let failed = requests.iter().filter(|request| request.end != RequestEnd::Finished || request.problem().is_some());
    let sheets = SHEETS.call("read", failed.map(|request| request.url.as_str()).collect());
    let sheets = sheets.run(page).await?;
    Ok((page.snapshot(&STYLES).await?, sheets))
}
