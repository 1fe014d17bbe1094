//! Versioned files under the output folder, each written whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sitegauge_compare::{Attempts, Comparison};

use crate::{Error, read_text};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    content: T,
}

/// A user's name for a baseline or a loop, which becomes a file name.
pub(super) fn checked_name(name: &str) -> Result<&str, Error> {
    let name = name.trim();
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    match is_plain && (1..=100).contains(&name.len()) && !name.starts_with('.') {
        true => Ok(name),
        false => Err(Error::Input(format!(
            "'{}' cannot be a name; use up to 100 letters, digits, '-', '_' and '.'",
            name.escape_debug()
        ))),
    }
}

pub(super) fn encode(content: &impl Serialize) -> std::io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version: VERSION, content })?)
}

/// `way_out` says what to do about a damaged file.
pub(super) fn decode<T: DeserializeOwned>(json: &[u8], file: &Path, way_out: &str) -> Result<T, Error> {
    let version = || serde_json::from_slice::<Versioned<serde::de::IgnoredAny>>(json).map(|stored| stored.version);
    match serde_json::from_slice::<Versioned<T>>(json) {
        Ok(stored) if stored.version == VERSION => Ok(stored.content),
        _ => Err(Error::Input(match version() {
            Ok(newer) if newer > VERSION => format!(
                "{} has format version {newer}, and this sitegauge reads {VERSION}; update sitegauge",
                file.display()
            ),
            _ => format!("{} is damaged; {way_out}", file.display()),
        })),
    }
}

/// Writes beside the file and renames, so that a failed or killed run leaves what was there.
pub(super) fn write_whole(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

pub(super) fn attempts_file(out: &Path, name: &str) -> Result<PathBuf, Error> {
    let file = out.join("attempts").join(format!("{}.json", checked_name(name)?));
    read_attempts(&file).map(|_| file)
}

pub(super) fn count_attempt(file: &Path, comparison: &mut Comparison) -> Result<(), Error> {
    let mut attempts = read_attempts(file)?;
    attempts.record(comparison);
    encode(&attempts).and_then(|json| write_whole(file, &json)).map_err(Error::file("write", file))
}

fn read_attempts(file: &Path) -> Result<Attempts, Error> {
    match file.exists() {
        true => decode(read_text(file)?.as_bytes(), file, "delete it to start the count again"),
        false => Ok(Attempts::default()),
    }
}
