//! Versioned files under the output folder, each written whole or not at all.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sitegauge_compare::{Attempts, Comparison};

use sitegauge_site::write_whole;

use sitegauge_job::{Error, read_text};

const ATTEMPTS_VERSION: u32 = 1;
const LARGEST_UNPACKED: u64 = 1 << 30;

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

pub(super) fn encode(version: u32, content: &impl Serialize) -> std::io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version, content })?)
}

/// A small file that people read in a review.
pub(super) fn write_readable(file: &Path, version: u32, content: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(&Versioned { version, content }).map_err(std::io::Error::from);
    json.and_then(|json| write_whole(file, format!("{json}\n").as_bytes())).map_err(Error::file("write", file))
}

pub(super) fn write_packed(file: &Path, version: u32, content: &impl Serialize) -> Result<(), Error> {
    let write = || {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(&encode(version, content)?)?;
        write_whole(file, &packed.finish()?)
    };
    write().map_err(Error::file("write", file))
}

pub(super) fn read_packed<T: DeserializeOwned>(file: &Path, latest: u32, way_out: &str) -> Result<T, Error> {
    let packed = std::fs::File::open(file).map_err(Error::file("read", file))?;
    let mut json = Vec::new();
    GzDecoder::new(packed).take(LARGEST_UNPACKED).read_to_end(&mut json).map_err(|_| damaged(file, way_out))?;
    decode(&json, file, latest, way_out)
}

pub(super) fn damaged(file: &Path, way_out: &str) -> Error {
    Error::Input(format!("{} is damaged; {way_out}", file.display()))
}

/// What is in a folder, in order. One that is not there is empty.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(Error::file("read", folder))?;
    paths.sort();
    Ok(paths)
}

/// Reads any version up to `latest`. `way_out` says what to do about a damaged file.
pub(super) fn decode<T: DeserializeOwned>(json: &[u8], file: &Path, latest: u32, way_out: &str) -> Result<T, Error> {
    let version = || serde_json::from_slice::<Versioned<serde::de::IgnoredAny>>(json).map(|stored| stored.version);
    match serde_json::from_slice::<Versioned<T>>(json) {
        Ok(stored) if (1..=latest).contains(&stored.version) => Ok(stored.content),
        _ => Err(match version() {
            Ok(newer) if newer > latest => Error::Input(format!(
                "{} has format version {newer}, and this sitegauge reads up to {latest}; update sitegauge",
                file.display()
            )),
            _ => damaged(file, way_out),
        }),
    }
}

pub(super) fn attempts_file(out: &Path, name: &str) -> Result<PathBuf, Error> {
    let file = out.join("attempts").join(format!("{}.json", checked_name(name)?));
    read_attempts(&file).map(|_| file)
}

pub(super) fn count_attempt(file: &Path, comparison: &mut Comparison) -> Result<(), Error> {
    let mut attempts = read_attempts(file)?;
    attempts.record(comparison);
    encode(ATTEMPTS_VERSION, &attempts).and_then(|json| write_whole(file, &json)).map_err(Error::file("write", file))
}

fn read_attempts(file: &Path) -> Result<Attempts, Error> {
    match file.exists() {
        true => decode(read_text(file)?.as_bytes(), file, ATTEMPTS_VERSION, "delete it to start the count again"),
        false => Ok(Attempts::default()),
    }
}
