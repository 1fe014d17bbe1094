//! The evidence bundle: one JSON document, written and read a page at a time. `docs/evidence.md` gives the format.

mod version_1;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sitegauge_core::Evidence;
use sitegauge_core::evidence::{State, View};
use sitegauge_core::report::{Report, Run};
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::snapshot::BASE_STYLES;
use sitegauge_core::text::Setting;
use tempfile::NamedTempFile;

use sitegauge_job::Error;

const FORMAT: &str = "sitegauge-evidence";
const VERSION: u64 = 2;

/// What the bundle says about the run as a whole.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    #[serde(skip_serializing)]
    pub version: u64,
    pub engine: String,
    pub complete: bool,
    pub warnings: Vec<String>,
    #[serde(default)]
    pub held: Vec<HeldRequest>,
    #[serde(default)]
    pub written: Vec<HeldRequest>,
    pub run: Run,
}

/// One page of the bundle.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedPage {
    /// For people and other programs. Judging does not read it.
    #[serde(skip_deserializing)]
    pub summary: Value,
    /// The pictures of findings by fingerprint, relative to the output folder.
    #[serde(default)]
    pub pictures: BTreeMap<String, Vec<String>>,
    /// Its states, with their pictures.
    #[serde(default)]
    pub map: Vec<sitegauge_core::report::MapState>,
    pub evidence: Evidence,
}

/// Writes beside its file, which is replaced only by a finished bundle.
pub(super) struct Writer {
    path: PathBuf,
    draft: io::Result<NamedTempFile>,
    separator: &'static str,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self, Error> {
        if (path.exists() && !path.is_file()) || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::Input(format!(
                "{} is not a file; give {} a file name",
                path.display(),
                Setting("evidence")
            )));
        }
        let draft = || {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().unwrap_or(&path);
            std::fs::create_dir_all(folder)?;
            let mut draft = NamedTempFile::new_in(folder)?;
            write!(draft, r#"{{"format":"{FORMAT}","version":{VERSION},"pages":["#)?;
            Ok(Self { path, draft: Ok(draft), separator: "\n" })
        };
        draft().map_err(Error::file("write", path))
    }

    /// Adds a [`SavedPage`] as JSON. A failure waits for [`Writer::finish`], so that the audit goes on.
    pub fn add(&mut self, page: serde_json::Result<Vec<u8>>) {
        let Ok(draft) = &mut self.draft else { return };
        let written = draft.write_all(self.separator.as_bytes()).and_then(|()| draft.write_all(&page?));
        self.separator = ",\n";
        if let Err(error) = written {
            self.draft = Err(error);
        }
    }

    /// Puts the bundle in place. What goes wrong is told in the report, which is still worth having.
    pub fn finish(self, report: &mut Report, was_stopped: bool) {
        let header = Header {
            version: VERSION,
            engine: report.engine.clone(),
            complete: report.complete,
            warnings: report.warnings.clone(),
            held: report.held.clone(),
            written: report.written.clone(),
            run: report.run.clone(),
        };
        let spares_earlier = was_stopped && self.path.exists();
        let path = if spares_earlier { self.path.with_added_extension("partial") } else { self.path.clone() };
        let saved = self.draft.and_then(|mut draft| {
            // The header's fields close the object that `create` opened.
            writeln!(draft, "\n],{}", &serde_json::to_string(&header)?[1..])?;
            Ok(draft.persist(&path)?)
        });
        if let Err(error) = saved {
            report.complete = false;
            report.warnings.push(format!("the evidence was not saved: {}", Error::file("write", &path)(error)));
        } else if spares_earlier {
            let (kept, partial) = (self.path.display(), path.display());
            report.warnings.push(format!("{kept} is unchanged; the evidence of this stopped run is in {partial}"));
        }
    }
}

/// Reads all but the pages.
pub(super) fn read_header(path: &Path) -> Result<Header, Error> {
    // The version is looked at first, since a newer bundle's other fields may have any shape.
    let fields = read(path, None)?;
    if fields["format"] != FORMAT {
        return Err(unreadable(path, "it has no \"format\" of that name"));
    }
    match fields["version"].as_u64() {
        Some(1..=VERSION) => serde_json::from_value(fields).map_err(|cause| unreadable(path, cause)),
        Some(newer) if newer > VERSION => Err(Error::Input(format!(
            "{} is a version {newer} bundle, and this sitegauge reads up to version {VERSION}; upgrade sitegauge",
            path.display()
        ))),
        _ => Err(unreadable(path, "it has no known \"version\"")),
    }
}

/// Hands each page to `take`, which may stop the reading with a reason.
pub(super) fn read_pages(
    path: &Path,
    version: u64,
    take: &mut dyn FnMut(SavedPage) -> Result<(), &'static str>,
) -> Result<(), Error> {
    read(path, Some(Take { version, take })).map(drop)
}

struct Take<'a> {
    version: u64,
    take: &'a mut dyn FnMut(SavedPage) -> Result<(), &'static str>,
}

fn read(path: &Path, take: Option<Take<'_>>) -> Result<Value, Error> {
    let file = File::open(path).map_err(Error::file("read", path))?;
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(encoding_rs_io::DecodeReaderBytes::new(file)));
    let fields = de::Deserializer::deserialize_map(&mut json, Reader(take));
    fields.and_then(|fields| json.end().map(|()| fields)).map_err(|cause| match cause.is_io() {
        true => Error::file("read", path)(cause.into()),
        false => unreadable(path, cause),
    })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    let cause = sitegauge_core::text::shorten(&cause.to_string(), 200);
    Error::Input(format!(
        "{} is not a whole evidence bundle ({cause}); save one with {}",
        path.display(),
        Setting("evidence")
    ))
}

/// Visits the bundle's object, and as its own seed the list of pages, holding one page at a time.
struct Reader<'a>(Option<Take<'a>>);

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object with a list of pages")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Value, A::Error> {
        let (mut fields, mut has_pages) = (serde_json::Map::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            if key != "pages" {
                fields.insert(key, map.next_value()?);
                continue;
            }
            has_pages = true;
            match self.0.take() {
                Some(take) => drop(map.next_value_seed(Reader(Some(take)))?),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        if self.0.is_some() && !has_pages { Err(de::Error::missing_field("pages")) } else { Ok(fields.into()) }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pages: A) -> Result<Value, A::Error> {
        while let Some(Take { version, take }) = &mut self.0 {
            let page = match version {
                1 => pages.next_element()?.map(version_1::migrate).transpose().map_err(de::Error::custom)?,
                _ => pages.next_element::<SavedPage>()?,
            };
            let Some(page) = page else { break };
            page.validate().and_then(|()| take(page)).map_err(de::Error::custom)?;
        }
        Ok(Value::Null)
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl SavedPage {
    fn validate(&self) -> Result<(), &'static str> {
        let views = self.evidence.views.get().map_or(&[][..], Vec::as_slice);
        let is_whole = |view: &View| view.snapshot.is_consistent() && has_styles(view, &BASE_STYLES);
        let same_kind = |pair: &[View]| pair[0].snapshot.has_layout() == pair[1].snapshot.has_layout();
        if !views.iter().all(is_whole) || !views.windows(2).all(same_kind) {
            return Err("a snapshot in it is damaged");
        }
        let is_sound = |state: &Arc<State>| {
            state.evidence.states.is_empty() && state.evidence.views.get().is_ok_and(|views| views.iter().all(is_whole))
        };
        if !self.evidence.states.iter().all(is_sound) {
            return Err("a state in it is damaged");
        }
        // Reports embed these files, so a bundle from elsewhere must not name one outside the output folder.
        let screenshots = views.iter().filter_map(|view| view.screenshot.get().ok()).map(PathBuf::as_path);
        let mut files = screenshots.chain(self.pictures.values().flatten().map(Path::new));
        match files.all(|file| file.components().all(|part| matches!(part, Component::Normal(_)))) {
            true => Ok(()),
            false => Err("it names a picture outside the output folder"),
        }
    }
}

/// Whether a view holds these computed styles, or is plain markup and holds none.
pub(super) fn has_styles(view: &View, styles: &[&str]) -> bool {
    let held = view.snapshot.properties();
    held.is_empty() || styles.iter().all(|style| held.iter().any(|name| name == style))
}
