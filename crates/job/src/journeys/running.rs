//! A session's login and journeys: whether they may run, where they start, and what is said when they fail.

use std::io::Write;
use std::sync::Arc;

use sitegauge_core::journey::{Journey, Login};
use sitegauge_core::text::Setting;
use sitegauge_core::{EngineError, Viewport, site};
use sitegauge_driver::login::{Refused, SignIn};
use sitegauge_driver::perform::Halt;
use sitegauge_driver::tour::Tour;
use sitegauge_site::Entry;
use url::Url;

use super::made_relative;
use crate::Progress;
use crate::session::Session;

const PICTURES: &str = "pictures";

/// What a job that has no finding for a journey says about those that did not run to their end.
#[derive(Default)]
pub struct JourneyNotes {
    pub warnings: Vec<String>,
    /// The job's result is incomplete.
    pub has_failed: bool,
}

impl JourneyNotes {
    pub fn note(&mut self, journey: &Journey, outcome: Result<(), String>) {
        self.has_failed |= outcome.is_err();
        self.warnings.extend(outcome.err().map(|cause| format!("the journey '{}' failed: {cause}", journey.name)));
    }
}

impl Session {
    /// Runs the login once for each origin among the targets. The error says why it failed.
    pub async fn sign_in(&mut self) -> Result<(), String> {
        let Some(login) = self.options.journeys.login.clone() else { return Ok(()) };
        for entry in self.entries.clone() {
            let origin = entry.url.origin();
            if self.sign_ins.contains_key(&origin) {
                continue;
            }
            if !self.may_type_secrets(login.url.as_deref(), &entry) {
                let origin = origin.ascii_serialization();
                let warning = format!("the login was not run on {origin}; give it a full address there as its url");
                self.options.tell(Progress::Warning(warning.clone()));
                self.warnings.push(warning);
                continue;
            }
            let sign_in = tokio::select! {
                sign_in = Box::pin(self.sign_in_for(&login, &entry)) => sign_in,
                reason = self.stopped() => Err(reason),
            };
            let sign_in = sign_in.map_err(|cause| format!("the login for {} failed: {cause}", entry.entered))?;
            self.sign_ins.insert(origin, Arc::new(sign_in));
        }
        Ok(())
    }

    async fn sign_in_for(&self, login: &Login, entry: &Entry) -> Result<SignIn, String> {
        if !self.engine.capabilities().operates {
            return Err(EngineError::Unsupported.to_string());
        }
        // A login that is written for one side of a comparison serves the other too.
        let origins: Vec<_> = self.entries.iter().map(|entry| entry.url.origin()).collect();
        let url = start_of(login.url.as_ref().map(|url| made_relative(url, &origins)).as_deref(), entry);
        self.options.step(&url, "signing in");
        let mut visit = self.visit(&entry.site, &url);
        // The login may write, which is no reason to be counted as a visitor.
        visit.request.hold = Some(sitegauge_core::tracking::collects);
        visit.request.wait_for = None;
        let signed_in = SignIn::start(visit, login.steps.clone(), entry.url.clone()).await;
        signed_in.map_err(|Refused { halt, picture }| self.explain(&halt, picture.as_deref()))
    }

    /// A server's client chooses the target, and must not get the settings' passwords typed into a site of their own.
    fn may_type_secrets(&self, url: Option<&str>, target: &Entry) -> bool {
        let written = url.and_then(|url| Url::parse(url).ok());
        !self.options.journeys.is_served
            || site::is_loopback(&target.url)
            || written.is_some_and(|written| written.origin() == target.url.origin())
    }

    /// The target that a journey belongs to: the one at its own origin, or else the first.
    pub fn target_of(&self, journey: &Journey) -> Option<&Entry> {
        let origin = journey.url.as_ref().and_then(|url| Url::parse(url).ok()).map(|url| url.origin());
        self.entries.iter().find(|entry| Some(entry.url.origin()) == origin).or(self.entries.first())
    }

    /// A journey's first page on this target's site.
    pub fn first_page(&self, journey: &Journey, target: &Entry) -> Entry {
        Entry { url: start_of(journey.url.as_deref(), target), ..target.clone() }
    }

    /// Why a journey must not run on this target.
    pub fn refusal_of(&self, journey: &Journey, target: &Entry) -> Option<String> {
        let journeys = &self.options.journeys;
        let is_named = !journeys.named.is_empty();
        let is_local = site::is_loopback(&target.url) && site::is_loopback(&self.first_page(journey, target).url);
        if !self.engine.capabilities().operates {
            Some(EngineError::Unsupported.to_string())
        } else if journey.has_writes() && journeys.is_served {
            Some("a journey that writes is never run from MCP or the web page".into())
        } else if journey.has_writes() && !is_local && !is_named {
            Some(format!("it writes, and the site is not on this machine; {} runs it by name", Setting("journey")))
        } else if !is_named && !self.may_type_secrets(journey.url.as_deref(), target) {
            Some("it is not written for this site; give it a full address there as its url".into())
        } else {
            None
        }
    }

    /// The journeys that may run, each with its first page. The others are noted.
    pub fn runnable_journeys(&self, notes: &mut JourneyNotes) -> Vec<(&Journey, Entry)> {
        let mut runnable = Vec::new();
        for journey in self.options.journeys.chosen() {
            let Some(target) = self.target_of(journey) else { continue };
            match self.refusal_of(journey, target) {
                Some(reason) => notes.warnings.push(format!("the journey '{}' was not run: {reason}", journey.name)),
                None => runnable.push((journey, self.first_page(journey, target))),
            }
        }
        runnable
    }

    /// One run of a journey from its first page, at `viewport` unless it was recorded at another kind of screen.
    pub fn tour(&self, journey: &Journey, first_page: &Entry, viewport: &Viewport) -> Tour {
        self.options.step(&first_page.url, &format!("journey {}", journey.name));
        Tour::new(self.visit(&first_page.site, &first_page.url), journey, viewport)
    }

    /// Why steps stopped, and where the picture of that is.
    pub fn explain(&self, halt: &Halt, picture: Option<&[u8]>) -> String {
        let file = picture.and_then(|png| self.save_picture(png)).zip(self.options.out.as_ref());
        let shown = file.map(|(file, out)| format!("; {} shows the page", out.join(file).display()));
        self.options.secrets.hide_in_text(&halt.to_string()) + &shown.unwrap_or_default()
    }

    /// Saves the picture of a failed step, and says where, relative to the output folder. The failure stands without it.
    pub fn save_picture(&self, png: &[u8]) -> Option<String> {
        let folder = self.options.out.as_ref()?.join(PICTURES);
        std::fs::create_dir_all(&folder).ok()?;
        let prefix = format!("step-{}-", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let mut naming = tempfile::Builder::new();
        let mut file =
            naming.prefix(&prefix).suffix(".png").make_in(folder, |path| std::fs::File::create_new(path)).ok()?;
        file.write_all(png).ok()?;
        let (_, path) = file.keep().ok()?;
        Some(format!("{PICTURES}/{}", path.file_name()?.display()))
    }
}

/// The address was checked before the run.
fn start_of(url: Option<&str>, target: &Entry) -> Url {
    url.and_then(|url| target.url.join(url).ok()).unwrap_or_else(|| target.url.clone())
}
