//! Captures as files that can be reviewed: for each subject a folder, with a PNG for each width beside its data.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sitegauge_compare::capture::Capture;
use sitegauge_core::report::stable_hash;

use super::baseline::{Terms, VERSION};
use super::store;
use sitegauge_job::{Error, read_text};

pub(super) const TERMS_FILE: &str = "site.json";
const SUBJECT_FILE: &str = "page.json";
const DATA_FILE: &str = "data.json.gz";
const WAY_OUT: &str = "restore it from version control, or save the baseline again";
const LONGEST_NAME: usize = 60;

/// A page, or one state of a journey from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Subject {
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

impl Subject {
    /// In a comparison of one page.
    pub fn only_page() -> Self {
        Self { path: "/".into(), state: None }
    }

    /// Readable, and distinct on a file system that ignores case.
    fn folder_name(&self) -> String {
        let state = self.state.as_deref().unwrap_or_default();
        let words = [&self.path, state].into_iter().flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric()));
        let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
        name.truncate(LONGEST_NAME);
        let name = if name.is_empty() { "index" } else { &name };
        format!("{name}-{:08x}", stable_hash(&[&self.path, state]) >> 32)
    }
}

pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub fn exists(&self) -> bool {
        self.0.join(TERMS_FILE).is_file()
    }

    pub fn terms(&self) -> Result<Terms, Error> {
        read_readable(&self.0.join(TERMS_FILE))
    }

    pub fn set_terms(&self, terms: &Terms) -> Result<(), Error> {
        store::write_readable(&self.0.join(TERMS_FILE), VERSION, terms)
    }

    pub fn subjects(&self) -> Result<Vec<Subject>, Error> {
        let files = store::entries(&self.0.join("pages"))?.into_iter().map(|folder| folder.join(SUBJECT_FILE));
        files.filter(|file| file.is_file()).map(|file| read_readable(&file)).collect()
    }

    fn place(&self, subject: &Subject) -> PathBuf {
        self.0.join("pages").join(subject.folder_name())
    }

    pub fn read(&self, subject: &Subject) -> Result<Option<Capture>, Error> {
        let file = self.place(subject).join(DATA_FILE);
        if !file.is_file() {
            return Ok(None);
        }
        let mut capture: Capture = store::read_packed(&file, VERSION, WAY_OUT)?;
        for view in &mut capture.views {
            let picture = self.place(subject).join(picture_name(view.viewport.name()));
            let png = std::fs::read(&picture).map_err(Error::file("read", &picture))?;
            // As when Git LFS has left its pointer in the picture's place.
            if !png.starts_with(b"\x89PNG") {
                return Err(store::damaged(&picture, WAY_OUT));
            }
            view.picture = Some(BASE64_STANDARD.encode(png));
        }
        if capture.is_consistent() { Ok(Some(capture)) } else { Err(store::damaged(&file, WAY_OUT)) }
    }

    /// With no capture, it notes that the subject is gone. A subject counts only once all of its files are there.
    pub fn write(&self, subject: &Subject, capture: Option<&mut Capture>) -> Result<(), Error> {
        let place = self.place(subject);
        self.remove(subject)?;
        if let Some(capture) = capture {
            let pictures: Vec<_> = capture.views.iter_mut().map(|view| view.picture.take()).collect();
            store::write_packed(&place.join(DATA_FILE), VERSION, capture)?;
            for (view, picture) in capture.views.iter_mut().zip(pictures) {
                let file = place.join(picture_name(view.viewport.name()));
                let png = BASE64_STANDARD.decode(picture.as_deref().unwrap_or_default()).unwrap_or_default();
                sitegauge_site::write_whole(&file, &png).map_err(Error::file("write", &file))?;
                view.picture = picture;
            }
        }
        store::write_readable(&place.join(SUBJECT_FILE), VERSION, subject)
    }

    pub fn remove(&self, subject: &Subject) -> Result<(), Error> {
        remove_folder(&self.place(subject))
    }

    /// Takes over what `other` has of a subject, its absence included.
    pub fn take(&self, subject: &Subject, other: &Self) -> Result<(), Error> {
        let (from, to) = (other.place(subject), self.place(subject));
        self.remove(subject)?;
        if !from.join(DATA_FILE).is_file() {
            return other.remove(subject);
        }
        std::fs::create_dir_all(self.0.join("pages"))
            .and_then(|()| std::fs::rename(from, &to))
            .map_err(Error::file("write", &to))
    }

    pub fn clear(&self) -> Result<(), Error> {
        remove_folder(&self.0)
    }
}

/// The name of a viewport comes from a file, and must not lead out of the folder.
fn picture_name(viewport: &str) -> String {
    format!("{}.png", viewport.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"))
}

fn read_readable<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T, Error> {
    store::decode(read_text(file)?.as_bytes(), file, VERSION, WAY_OUT)
}

fn remove_folder(folder: &Path) -> Result<(), Error> {
    if folder.exists() { std::fs::remove_dir_all(folder).map_err(Error::file("remove", folder)) } else { Ok(()) }
}
