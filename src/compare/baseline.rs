//! Stored pages: `baselines/NAME/DATE.json.gz`, one file for each save.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use sitegauge_compare::capture::Capture;
use sitegauge_core::Viewport;
use sitegauge_core::text::Setting;

use super::{Compare, store};
use crate::Error;

const ENDING: &str = ".json.gz";
const LARGEST_UNPACKED: u64 = 1 << 30;
const WAY_OUT: &str = "save the baseline again, or name an earlier one as baseline:NAME@DATE";

/// One save of a baseline.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The name that follows `baseline:`.
    pub name: String,
    /// When it was saved, in UTC, such as `2026-03-01T093000.250Z`. Any start of this can follow `baseline:NAME@`.
    pub date: String,
    /// Where it is stored.
    pub file: PathBuf,
}

/// Every baseline under an output folder, by name and then from oldest to newest.
pub fn baselines(out: impl AsRef<Path>) -> Result<Vec<Baseline>, Error> {
    let entries = |folder: &Path| -> Result<Vec<PathBuf>, Error> {
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(Error::file("read", folder))
    };
    let mut found = Vec::new();
    for folder in entries(&out.as_ref().join("baselines"))? {
        found.extend(entries(&folder)?.into_iter().filter_map(Baseline::at));
    }
    found.sort();
    Ok(found)
}

impl Baseline {
    fn at(file: PathBuf) -> Option<Self> {
        let date = file.file_name()?.to_str()?.strip_suffix(ENDING).filter(|date| !date.starts_with('.'))?.into();
        Some(Self { name: file.parent()?.file_name()?.to_str()?.into(), date, file })
    }
}

pub(super) fn folder(out: &Path, name: &str) -> Result<PathBuf, Error> {
    Ok(out.join("baselines").join(store::checked_name(name.trim().trim_start_matches("baseline:"))?))
}

/// A baseline's content: the page, and how it was looked at.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    target: String,
    selector: Option<String>,
    masks: Vec<String>,
    dark: bool,
    reload: bool,
    capture: Capture,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    states: Vec<(String, Capture)>,
}

/// A page, and the states of its journeys by their names.
pub(super) struct Captures {
    pub page: Capture,
    pub states: Vec<(String, Capture)>,
}

impl Stored {
    pub fn new(job: &Compare, target: &str, Captures { page: capture, states }: Captures) -> Self {
        let (selector, masks) = (job.selector.clone(), job.masks.clone());
        Self {
            target: target.into(),
            selector,
            masks,
            dark: job.options.site.dark,
            reload: job.reload,
            capture,
            states,
        }
    }

    /// The latest save of `NAME`, or the latest whose date starts as in `NAME@DATE`.
    pub fn load(out: &Path, wanted: &str) -> Result<Self, Error> {
        let (name, date) = wanted.split_once('@').unwrap_or((wanted, ""));
        let (name, all) = (store::checked_name(name)?, baselines(out)?);
        let Some(Baseline { file, .. }) =
            all.iter().rfind(|saved| saved.name == name && saved.date.starts_with(date.trim()))
        else {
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
        let damaged = || Error::Input(format!("{} is damaged; {WAY_OUT}", file.display()));
        let (packed, mut json) = (std::fs::File::open(file).map_err(Error::file("read", file))?, Vec::new());
        GzDecoder::new(packed).take(LARGEST_UNPACKED).read_to_end(&mut json).map_err(|_| damaged())?;
        Some(store::decode::<Self>(&json, file, WAY_OUT)?)
            .filter(|stored| {
                stored.capture.is_consistent() && stored.states.iter().all(|state| state.1.is_consistent())
            })
            .ok_or_else(damaged)
    }

    pub fn save(&self, folder: &Path) -> Result<Baseline, Error> {
        let date = jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%S%.3fZ").to_string();
        let file = folder.join(format!("{date}{ENDING}"));
        let write = || {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            packed.write_all(&store::encode(self)?)?;
            store::write_whole(&file, &packed.finish()?)
        };
        write().map_err(Error::file("write", &file))?;
        Ok(Baseline { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), date, file })
    }

    /// The job as it must be run to be set against this baseline.
    pub fn settings_for(&self, job: &Compare) -> Result<Compare, Error> {
        let mut job = job.clone();
        let held: Vec<_> = self.capture.views.iter().map(|view| view.viewport.clone()).collect();
        if let Some(other) = job.options.viewports.iter().find(|viewport| !held.contains(viewport)) {
            let names = held.iter().map(Viewport::name).collect::<Vec<_>>().join(", ");
            return Err(Error::Input(format!("the baseline has no {} viewport; it has {names}", other.name())));
        }
        if let Some(own) = self.selector.as_ref().filter(|own| job.selector.as_ref().is_some_and(|given| given != *own))
        {
            return Err(Error::Input(format!(
                "the baseline is of '{own}' alone; leave out {}, or save it again",
                Setting("selector")
            )));
        }
        if job.options.viewports.is_empty() {
            job.options.viewports = held;
        }
        job.masks.retain(|mask| !self.masks.contains(mask));
        job.masks.splice(..0, self.masks.iter().cloned());
        job.selector = job.selector.or(self.selector.clone());
        job.options.site.dark = job.options.site.dark || self.dark;
        job.reload = job.reload || self.reload;
        Ok(job)
    }

    /// The captures at these of its viewports.
    pub fn at(self, viewports: &[Viewport]) -> Captures {
        let states = self.states.into_iter().map(|(name, capture)| (name, narrowed(capture, viewports)));
        Captures { page: narrowed(self.capture, viewports), states: states.collect() }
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
