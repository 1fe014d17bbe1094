//! Stored pages and sites. A page is `baselines/NAME/DATE.json.gz`, one file for each save, and a site is a
//! [`Folder`] at `baselines/NAME`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use sitegauge_compare::capture::Capture;
use sitegauge_core::Viewport;
use sitegauge_core::text::Setting;
use sitegauge_driver::lock;

use super::folder::{Folder, Subject, TERMS_FILE};
use super::{Compare, store};
use sitegauge_job::Error;

pub(super) const VERSION: u32 = 2;
const ENDING: &str = ".json.gz";
const WAY_OUT: &str = "save the baseline again, or name an earlier one as baseline:NAME@DATE";

/// One save of a baseline.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The name that follows `baseline:`.
    pub name: String,
    /// When it was saved, in UTC, such as `2026-03-01T093000.250Z`. For a page, any start of this can follow `baseline:NAME@`.
    pub date: String,
    /// Where it is stored.
    pub file: PathBuf,
}

/// Every baseline under an output folder, by name and then from oldest to newest.
pub fn baselines(out: impl AsRef<Path>) -> Result<Vec<Baseline>, Error> {
    let mut found = Vec::new();
    for folder in store::entries(&out.as_ref().join("baselines"))? {
        found.extend(store::entries(&folder)?.into_iter().filter_map(Baseline::at));
    }
    found.sort();
    Ok(found)
}

impl Baseline {
    pub(super) fn at(file: PathBuf) -> Option<Self> {
        let date = match file.file_name()?.to_str()? {
            // A site's files hold no date, so that they change only with the site.
            TERMS_FILE => dated(file.metadata().ok()?.modified().ok()?.try_into().ok()?),
            name => name.strip_suffix(ENDING).filter(|date| !date.starts_with('.'))?.into(),
        };
        Some(Self { name: file.parent()?.file_name()?.to_str()?.into(), date, file })
    }

    /// Whether it is of a whole site, which has one save.
    pub fn is_site(&self) -> bool {
        self.file.ends_with(TERMS_FILE)
    }
}

fn dated(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H%M%S%.3fZ").to_string()
}

/// `kind` is `baselines`, or `pending` for what waits to be approved.
pub(super) fn folder(out: &Path, kind: &str, name: &str) -> Result<Folder, Error> {
    Ok(Folder(out.join(kind).join(store::checked_name(name.trim().trim_start_matches("baseline:"))?)))
}

/// How a baseline was looked at, which later comparisons keep to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    viewports: Vec<Viewport>,
    selector: Option<String>,
    masks: Vec<String>,
    dark: bool,
    reload: bool,
    mouse: bool,
    crawl: bool,
}

impl Terms {
    pub fn of(job: &Compare) -> Self {
        Self {
            viewports: job.viewports(),
            selector: job.selector.clone(),
            masks: job.masks.clone(),
            dark: job.options.site.dark,
            reload: job.reload,
            mouse: !job.options.lacks_mouse,
            crawl: job.crawl,
        }
    }
}

/// The file of one page.
#[derive(Serialize, Deserialize)]
struct PageFile {
    target: String,
    selector: Option<String>,
    masks: Vec<String>,
    dark: bool,
    reload: bool,
    /// Version 1 was taken with none.
    #[serde(default)]
    mouse: bool,
    capture: Capture,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    states: Vec<(String, Capture)>,
}

/// Saves a page and its states as a new file in `folder`.
pub(super) fn save_page(
    folder: &Folder,
    target: &str,
    terms: &Terms,
    captures: Vec<(Subject, Capture)>,
) -> Result<Baseline, Error> {
    let (pages, states): (Vec<_>, Vec<_>) = captures.into_iter().partition(|entry| entry.0.state.is_none());
    let capture = pages.into_iter().next().ok_or_else(|| Error::Job("nothing was recorded of the page".into()))?.1;
    let states = states.into_iter().filter_map(|(subject, capture)| Some((subject.state?, capture))).collect();
    let Terms { selector, masks, dark, reload, mouse, .. } = terms.clone();
    let content = PageFile { target: target.into(), selector, masks, dark, reload, mouse, capture, states };
    let date = dated(jiff::Timestamp::now());
    let file = folder.0.join(format!("{date}{ENDING}"));
    store::write_packed(&file, VERSION, &content)?;
    Ok(Baseline { name: folder.0.file_name().unwrap_or_default().to_string_lossy().into(), date, file })
}

/// A baseline that has been opened.
pub(super) struct Stored {
    pub terms: Terms,
    pub content: Content,
    /// Takes what a comparison finds changed.
    pub pending: Folder,
}

pub(super) enum Content {
    /// The target that it was taken of, and the captures that have not been handed out.
    Page(String, Mutex<Vec<(Subject, Capture)>>),
    Site(Folder),
}

impl Stored {
    /// The latest save of `NAME`, or the latest whose date starts as in `NAME@DATE`.
    pub fn load(out: &Path, wanted: &str) -> Result<Self, Error> {
        let (name, date) = wanted.split_once('@').unwrap_or((wanted, ""));
        let (name, all) = (store::checked_name(name)?, baselines(out)?);
        let (site, pending) = (folder(out, "baselines", name)?, folder(out, "pending", name)?);
        if site.exists() && date.is_empty() {
            return Ok(Self { terms: site.terms()?, content: Content::Site(site), pending });
        }
        let is_wanted =
            |saved: &&Baseline| saved.name == name && !saved.is_site() && saved.date.starts_with(date.trim());
        let Some(Baseline { file, .. }) = all.iter().rfind(is_wanted) else {
            let way_out = match all.iter().any(|saved| saved.name == name) {
                true => "`sitegauge baseline list` shows its dates".into(),
                false => format!("store one with `sitegauge baseline save {name} TARGET`"),
            };
            return Err(Error::Input(format!(
                "there is no baseline '{}' in {}; {way_out}",
                wanted.trim(),
                out.display()
            )));
        };
        let PageFile { target, selector, masks, dark, reload, mouse, capture, states } =
            store::read_packed(file, VERSION, WAY_OUT)?;
        let viewports = capture.views.iter().map(|view| view.viewport.clone()).collect();
        let states =
            states.into_iter().map(|(name, capture)| (Subject { state: Some(name), ..Subject::only_page() }, capture));
        let captures: Vec<_> = std::iter::once((Subject::only_page(), capture)).chain(states).collect();
        if !captures.iter().all(|entry| entry.1.is_consistent()) {
            return Err(store::damaged(file, WAY_OUT));
        }
        let terms = Terms { viewports, selector, masks, dark, reload, mouse, crawl: false };
        Ok(Self { terms, content: Content::Page(target, captures.into()), pending })
    }

    /// The job as it must be run to be set against this baseline.
    pub fn settings_for(&self, job: &Compare) -> Result<Compare, Error> {
        let (terms, mut job) = (&self.terms, job.clone());
        if let Some(other) = job.options.viewports.iter().find(|viewport| !terms.viewports.contains(viewport)) {
            let names = terms.viewports.iter().map(Viewport::name).collect::<Vec<_>>().join(", ");
            return Err(Error::Input(format!("the baseline has no {} viewport; it has {names}", other.name())));
        }
        if let Some(own) =
            terms.selector.as_ref().filter(|own| job.selector.as_ref().is_some_and(|given| given != *own))
        {
            return Err(Error::Input(format!(
                "the baseline is of '{own}' alone; leave out {}, or save it again",
                Setting("selector")
            )));
        }
        if matches!(self.content, Content::Page(..)) && (job.crawl || !job.pages.is_empty()) {
            return Err(Error::Input(format!(
                "the baseline is of one page; save one of the site with {}",
                Setting("crawl")
            )));
        }
        if job.options.viewports.is_empty() {
            job.options.viewports = terms.viewports.clone();
        }
        job.masks.retain(|mask| !terms.masks.contains(mask));
        job.masks.splice(..0, terms.masks.iter().cloned());
        job.selector = job.selector.or(terms.selector.clone());
        job.options.site.dark |= terms.dark;
        job.reload |= terms.reload;
        // Only version 1 lacks a mouse.
        (job.options.lacks_mouse, job.only_resizes) = (!terms.mouse, !terms.mouse);
        // A shard or a list keeps to its own pages.
        job.crawl |= terms.crawl && job.shard.is_none() && job.pages.is_empty();
        Ok(job)
    }

    fn subjects(&self) -> Result<Vec<Subject>, Error> {
        match &self.content {
            Content::Page(_, captures) => Ok(lock(captures).iter().map(|entry| entry.0.clone()).collect()),
            Content::Site(folder) => folder.subjects(),
        }
    }

    /// The paths of a site's pages. None for one page.
    pub fn paths(&self) -> Option<Result<Vec<String>, Error>> {
        let pages = |all: Vec<Subject>| all.into_iter().filter(|it| it.state.is_none()).map(|it| it.path).collect();
        matches!(self.content, Content::Site(_)).then(|| self.subjects().map(pages))
    }

    /// The names of the states of its journeys.
    pub fn states(&self) -> Result<Vec<String>, Error> {
        Ok(self.subjects()?.into_iter().filter_map(|subject| subject.state).collect())
    }

    /// Hands out a subject's capture, at these of its viewports.
    pub fn capture(&self, subject: &Subject, viewports: &[Viewport]) -> Result<Option<Capture>, Error> {
        let capture = match &self.content {
            Content::Page(_, captures) => {
                lock(captures).extract_if(.., |entry| entry.0 == *subject).next().map(|it| it.1)
            }
            Content::Site(folder) => folder.read(subject)?,
        };
        Ok(capture.map(|capture| narrowed(capture, viewports)))
    }

    /// Forgets what the last comparison left to be approved.
    pub fn begin_review(&self) -> Result<(), Error> {
        self.pending.clear()
    }

    /// Keeps a subject that has changed, or with no capture one that is gone, for approval. A comparison that looked
    /// at less than the baseline holds cannot stand in for it.
    pub fn offer(&self, job: &Compare, subject: &Subject, capture: Option<&mut Capture>) -> Result<(), Error> {
        let own = Terms::of(job);
        if (&own.viewports, &own.selector, own.dark) != (&self.terms.viewports, &self.terms.selector, self.terms.dark) {
            return Ok(());
        }
        self.pending.write(subject, capture)
    }
}

fn narrowed(mut capture: Capture, viewports: &[Viewport]) -> Capture {
    if capture.views.first().is_some_and(|widest| Some(&widest.viewport) != viewports.first()) {
        capture.states.clear();
    }
    capture.views.retain(|view| viewports.contains(&view.viewport));
    capture.views.sort_by_key(|view| viewports.iter().position(|viewport| *viewport == view.viewport));
    capture
}
