//! Which analytics event does each control fire?
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let report = sitegauge::events::events("localhost:3000").await?;
//! println!("{}", report.summary());
//! # Ok(())
//! # }
//! ```

mod project;

use std::path::{Path, PathBuf};

use sitegauge_core::recording::Recording;
use sitegauge_core::text::{Setting, percent_decoded};
use sitegauge_core::{EngineError, Viewport};
use sitegauge_events::iva::Config;
pub use sitegauge_events::{
    Ambiguous, Control, Event, EventReport, Message, PageViews, Plan, PlanResult, Planned, Reason, Scope, SkippedRoute,
};
use sitegauge_events::{Marker, Visited, judge};
use sitegauge_probes::events::{JourneyRecording, Settings, record, record_journey};
use url::Url;

use crate::{Error, Journey, Options, Progress, read_text};
use sitegauge_job::journeys::JourneyNotes;
use sitegauge_job::session::{Requires, Session};
use sitegauge_site::Entry;
use sitegauge_site::crawl::Leads;

const CLICKABLE: [&str; 9] = [
    "a",
    "button",
    "input[type=checkbox]",
    "input[type=radio]",
    "[role=button]",
    "[role=link]",
    "[role=tab]",
    "[role=checkbox]",
    "[role=radio]",
];
const MOST_CONTROLS: usize = 500;
/// How many links a router may follow from a target, and from a crawled page, which mostly has the same ones.
const MOST_ROUTES: (usize, usize) = (20, 2);

/// Clicks through one page with the default settings.
pub async fn events(target: impl Into<String>) -> Result<EventReport, Error> {
    Events::new().target(target).run().await
}

/// Reads a tracking plan: CSV with the columns `slide`, `type`, `name` and, if wanted, `parameters`.
pub fn read_plan(file: impl AsRef<Path>) -> Result<Plan, Error> {
    Plan::parse(&read_text(&file)?).map_err(|cause| Error::Input(format!("{}: {cause}", file.as_ref().display())))
}

/// An analytics audit, step by step. With [`Options::out`], it also writes its report as Markdown and CSV.
#[derive(Clone, Default)]
pub struct Events {
    targets: Vec<String>,
    options: Options,
    project: Option<PathBuf>,
    selectors: Vec<String>,
    only_those: bool,
    pattern: Option<String>,
    plan: Option<Plan>,
    most_controls: Option<usize>,
}

impl Events {
    /// An analytics audit with no target yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a URL, a bare host, a file or a folder; with a project, also a path such as `/blog/first/`.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets the engine, the traffic rules and the rest of what all jobs share.
    pub fn options(self, options: Options) -> Self {
        Self { options: options.replacing(self.options), ..self }
    }

    /// Also records what each step of this journey fires, from the first target.
    ///
    /// Journeys that are given here run in place of those of a settings file, and may write on any target.
    pub fn journey(self, journey: Journey) -> Self {
        Self { options: self.options.journey(journey), ..self }
    }

    /// Runs `npm run dev`, or the command of [`Options::start`], in this folder, and visits the project's pages.
    pub fn project(self, folder: impl Into<PathBuf>) -> Self {
        Self { project: Some(folder.into()), ..self }
    }

    /// Also clicks what matches this CSS selector.
    pub fn click(mut self, selector: impl Into<String>) -> Self {
        self.selectors.push(selector.into());
        self
    }

    /// Clicks nothing but the selectors given with [`Events::click`].
    pub fn click_only(self, only_those: bool) -> Self {
        Self { only_those, ..self }
    }

    /// What marks a console line as an event: text, or a regular expression between slashes. The default is `DEBUG: track`.
    pub fn pattern(self, marker: impl Into<String>) -> Self {
        Self { pattern: Some(marker.into()), ..self }
    }

    /// Holds the site to a plan, which [`read_plan`] reads from a file.
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// The most controls that are clicked on one page. The default is 500.
    pub fn max_controls(self, controls: usize) -> Self {
        Self { most_controls: Some(controls), ..self }
    }

    /// Clicks through the targets and records what they fire. It needs a browser.
    pub async fn run(self) -> Result<EventReport, Error> {
        let options = self.options.clone();
        self.collect().await.map_err(|error| options.redacted(error))
    }

    async fn collect(mut self) -> Result<EventReport, Error> {
        let (started, marker) =
            (jiff::ZonedDateTime::now(), self.pattern.as_deref().map_or(Ok(Marker::default()), Marker::new));
        let marker = marker.map_err(Error::Input)?;
        if self.only_those && self.selectors.is_empty() {
            return Err(Error::Input(format!("{} has no selector; give one, such as .cta", Setting("click-only"))));
        }
        if self.options.viewports.len() > 1 {
            return Err(Error::Input(format!(
                "events are collected at one viewport; give {} once",
                Setting("viewport")
            )));
        }
        let skipped_routes = self.open_project()?;
        let session = Session::start(&self.options, &self.targets, Requires::Browser).await?;
        let root = session.entries.first().and_then(|entry| entry.site.root.as_deref());
        let (iva, mut warnings) = root.map(project::iva_config).unwrap_or_default();
        let settings = self.settings(iva);
        let (mut pages, mut complete, mut bad_selector) = (Vec::new(), true, None);
        let keep = |(entry, visited, fault): (Entry, Option<Visited>, Option<EngineError>)| {
            match fault {
                Some(EngineError::BadSelector(selector)) => bad_selector = Some(selector),
                Some(cause) => {
                    complete &= visited.is_none() && session.entries.iter().all(|target| target.url != entry.url);
                    warnings.push(format!(
                        "{} was not {}: {cause}",
                        entry.url,
                        if visited.is_some() { "finished" } else { "loaded" }
                    ));
                }
                None => {}
            }
            pages.extend(visited);
        };
        let walked = session.walk(|entry| visit(&session, &settings, entry), keep).await;
        let journeys = Box::pin(visit_journeys(&session, &settings, &mut pages)).await;
        complete &= !journeys.has_failed;
        warnings.extend(journeys.warnings);
        let held = session.held();
        session.close().await;
        if let Some(selector) = bad_selector {
            return Err(Error::Input(format!(
                "'{selector}' is not a CSS selector; correct it in {} or in selectors.clickable",
                Setting("click")
            )));
        } else if pages.is_empty() {
            return Err(if self.options.cancel.is_cancelled() {
                Error::Cancelled
            } else {
                Error::Job(warnings.join("; "))
            });
        }
        let mut report = judge(&pages, &marker, self.plan.as_ref());
        report.warnings.iter().for_each(|warning| self.options.tell(Progress::Warning(warning.clone())));
        report.complete = complete && walked.stopped.is_none();
        report.skipped_routes = skipped_routes;
        report.held = held;
        report.date = started.strftime("%F %T %:z").to_string();
        warnings.extend(walked.warnings());
        for selector in settings
            .selectors
            .iter()
            .filter(|selector| !pages.iter().any(|page| page.recording.matched.contains(*selector)))
        {
            let warning = format!("the selector {selector} found no element");
            // Few sites have every kind of control, so the usual selectors are named in the report alone.
            let is_usual =
                CLICKABLE.contains(&selector.as_str()) || *selector == format!("[{}]", Config::default().data);
            if !is_usual || self.selectors.contains(selector) {
                self.options.tell(Progress::Warning(warning.clone()));
            }
            report.warnings.push(warning);
        }
        warnings.iter().for_each(|warning| self.options.tell(Progress::Warning(warning.clone())));
        report.warnings.extend(warnings);
        let mut report = self.options.without_secrets(report)?;
        match self.options.out.as_deref().map(|out| save(&report, out, started.datetime())) {
            Some(Ok(files)) => report.files = files,
            Some(Err(error)) => {
                self.options.tell(Progress::Warning(error.to_string()));
                report.warnings.push(error.to_string());
            }
            None => {}
        }
        Ok(report)
    }

    /// Makes the project's server and pages those of the job, and gives the routes that cannot be visited.
    fn open_project(&mut self) -> Result<Vec<SkippedRoute>, Error> {
        let Some(folder) = &self.project else { return Ok(Vec::new()) };
        folder.read_dir().map_err(Error::file("read the project folder", folder))?;
        let command = match self.options.site.start.take() {
            Some((command, _)) => command,
            // npm would look further up, and start some other project.
            None if !folder.join("package.json").is_file() => {
                return Err(Error::Input(format!(
                    "{} has no package.json; name the project's folder, or give {}",
                    folder.display(),
                    Setting("start")
                )));
            }
            None => "npm run dev".into(),
        };
        self.options.site.start = Some((command, folder.clone()));
        self.options.site.root.get_or_insert_with(|| folder.clone());
        if !self.targets.is_empty() {
            return Ok(Vec::new());
        }
        let routes = project::astro_routes(folder)?.unwrap_or_default();
        self.options.crawl |= routes.paths.is_empty();
        self.targets = routes.paths;
        Ok(routes.skipped)
    }

    fn settings(&self, iva: Config) -> Settings {
        let explores = iva.clickable.is_none() && !self.only_those;
        let usual = iva.clickable.unwrap_or_else(|| CLICKABLE.map(String::from).into());
        let usual = std::iter::once(format!("[{}]", iva.data)).chain(usual).filter(|_| !self.only_those);
        let mut selectors: Vec<String> = usual.filter(|selector| !self.selectors.contains(selector)).collect();
        selectors.extend(self.selectors.iter().cloned());
        Settings {
            selectors,
            explores,
            viewport: self.options.viewports.first().cloned().unwrap_or_else(Viewport::desktop),
            most_controls: self.most_controls.unwrap_or(MOST_CONTROLS),
            gotoslide: iva.gotoslide,
            navigate_disabled: iva.navigate_disabled,
            hold: sitegauge_core::tracking::collects,
        }
    }
}

async fn visit(
    session: &Session,
    settings: &Settings,
    entry: Entry,
) -> ((Entry, Option<Visited>, Option<EngineError>), Leads) {
    session.options.step(&entry.url, "clicking");
    let (visit, mut recording) = (session.visit(&entry.site, &entry.url), Recording::default());
    let is_target = session.entries.iter().any(|target| target.url == entry.url);
    let most_routes = if is_target { MOST_ROUTES.0 } else { MOST_ROUTES.1 };
    let fault = tokio::select! {
        recorded = record(&visit, settings, most_routes, &mut recording) => recorded.err(),
        reason = session.stopped() => Some(EngineError::Failed(reason)),
    };
    let snapshot = recording.snapshot.take();
    let routes =
        recording.controls.iter().filter_map(|control| Some((control.led_to.clone()?, control.target.label.clone())));
    let leads = snapshot.as_ref().filter(|_| session.options.crawl).map(|snapshot| Leads::of(snapshot).and(routes));
    let leads = leads.unwrap_or_default();
    let visited =
        snapshot.map(|snapshot| Visited { route: route(snapshot.url().unwrap_or(&entry.url), session), recording });
    ((entry, visited, fault), leads)
}

/// Runs each journey once, and adds the pages that it passes.
async fn visit_journeys(session: &Session, settings: &Settings, pages: &mut Vec<Visited>) -> JourneyNotes {
    let mut notes = JourneyNotes::default();
    for (journey, page) in session.runnable_journeys(&mut notes) {
        session.options.step(&page.url, &format!("journey {}", journey.name));
        let visit = session.visit(&page.site, &page.url);
        let viewport = journey.home(&settings.viewport);
        let mut recorded = JourneyRecording::default();
        let outcome = tokio::select! {
            biased;
            reason = session.stopped() => Err(reason),
            outcome = record_journey(&visit, settings, &journey.steps, &viewport, &mut recorded) => Ok(outcome),
        };
        let picture = recorded.picture.as_deref();
        notes.note(journey, outcome.and_then(|ended| ended.map_err(|halt| session.explain(&halt, picture))));
        pages.extend(
            recorded.pages.into_iter().map(|(url, recording)| Visited { route: route(&url, session), recording }),
        );
    }
    notes
}

/// A page's path with its hash route, and without the base that a dev server puts in front of every route.
fn route(url: &Url, session: &Session) -> String {
    let on_dev_server =
        session.entries.first().filter(|first| session.options.site.start.is_some() && first.entered.starts_with('/'));
    let base = on_dev_server.and_then(|first| first.url.path().strip_suffix(&first.entered)).unwrap_or_default();
    let path = url.path().strip_prefix(base).filter(|path| path.starts_with('/')).unwrap_or(url.path());
    let hash = sitegauge_core::site::hash_route(url).map(|hash| format!("#{hash}"));
    percent_decoded(&format!("{path}{}", hash.unwrap_or_default()))
}

/// Writes both reports, under a later second if another run has taken this one.
fn save(report: &EventReport, out: &Path, mut time: jiff::civil::DateTime) -> Result<Vec<PathBuf>, Error> {
    let file = |time: jiff::civil::DateTime, ending: &str| {
        out.join(format!("analytics-audit-report-{}.{ending}", time.strftime("%Y%m%d%H%M%S")))
    };
    while file(time, "md").exists() {
        time = time.saturating_add(jiff::SignedDuration::from_secs(1));
    }
    let written = [("md", report.to_markdown()), ("csv", report.to_csv())].map(|(ending, text)| {
        let path = file(time, ending);
        sitegauge_site::write_whole(&path, text.as_bytes()).map_err(Error::file("write", &path))?;
        Ok(path)
    });
    written.into_iter().collect()
}
