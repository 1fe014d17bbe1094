//! Past audits, in an SQLite file beside their pictures.
//!
//! Each run is added in one transaction, so several processes can write at once and a killed one damages nothing.
//! Calls block while another process writes: from async code, use `spawn_blocking`.
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! use sitegauge::{diff::Diff, history::History};
//!
//! let mut history = History::open(".sitegauge")?;
//! let (before, after) = (history.report("latest")?, sitegauge::audit("./dist").await?);
//! history.add(&after)?;
//! println!("{}", Diff::between(&before, &after).summary());
//! # Ok(())
//! # }
//! ```

mod address;

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rusqlite::{Connection, TransactionBehavior, params};
use serde::{Deserialize, Serialize};
use sitegauge_core::report::Counts;
use sitegauge_core::text::Setting;

use self::address::Address;
use crate::render::picture_path;
use crate::{Error, Report};

const FILE: &str = "history.db";
const VERSION: u32 = 1;
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS runs (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, summary TEXT NOT NULL, report BLOB NOT NULL
    );
    CREATE TABLE IF NOT EXISTS pictures (run TEXT NOT NULL, file TEXT NOT NULL, PRIMARY KEY (file, run));";
const WAIT_FOR_WRITERS: Duration = Duration::from_secs(60);

type Failure = Box<dyn std::error::Error>;

/// The runs that are stored in one output folder.
#[derive(Debug)]
pub struct History {
    folder: PathBuf,
    database: Connection,
}

/// A stored run, in brief.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The id of the run, by which [`History::report`] finds it.
    pub id: String,
    /// RFC 3339, in UTC.
    pub started: String,
    /// How long the run took.
    pub duration_ms: u64,
    /// As they were entered.
    pub targets: Vec<String>,
    /// How many pages it audited.
    pub pages: usize,
    /// False when it was cut short.
    pub complete: bool,
    /// Its findings by status.
    pub counts: Counts,
    /// The total score, from 5 to 20.
    pub score: Option<u32>,
    /// The names of its viewports. Empty for a run that the first release stored, which kept neither these nor `crawl`.
    #[serde(default)]
    pub viewports: Vec<String>,
    /// It walked the whole site.
    #[serde(default)]
    pub crawl: bool,
}

impl History {
    /// Opens the history in an output folder, and starts one if there is none.
    pub fn open(folder: impl Into<PathBuf>) -> Result<Self, Error> {
        let folder = folder.into();
        std::fs::create_dir_all(&folder).map_err(Error::file("write to", &folder))?;
        let database = connect(&folder.join(FILE)).map_err(|cause| unusable(&folder, &cause))?;
        Ok(Self { folder, database })
    }

    /// Whether a folder has a history.
    pub fn exists(folder: impl AsRef<Path>) -> bool {
        folder.as_ref().join(FILE).exists()
    }

    /// Stores a run, in place of any with the same id.
    pub fn add(&mut self, report: &Report) -> Result<(), Error> {
        insert(&mut self.database, report).map_err(|cause| unusable(&self.folder, &cause))
    }

    /// Every run, the last to finish first.
    pub fn runs(&self) -> Result<Vec<Entry>, Error> {
        let read = || -> Result<_, Failure> {
            let mut query = self.database.prepare("SELECT summary FROM runs ORDER BY number DESC")?;
            let summaries = query.query_map([], |row| row.get::<_, String>(0))?;
            summaries.map(|summary| Ok(serde_json::from_str(&summary?)?)).collect()
        };
        read().map_err(|cause| unusable(&self.folder, &cause))
    }

    /// Finds a run by its id, a start or an end that only its id has, `latest`, or `previous`: the last complete run before
    /// the latest that had the same targets.
    pub fn find(&self, name: &str) -> Result<Entry, Error> {
        let (runs, name) = (self.runs()?, name.trim().to_lowercase());
        let is_named = |run: &&Entry| !name.is_empty() && (run.id.starts_with(&name) || run.id.ends_with(&name));
        let found: Vec<_> = match name.as_str() {
            "latest" => runs.first().into_iter().collect(),
            "previous" => runs.first().and_then(|latest| latest.predecessor(&runs)).into_iter().collect(),
            _ => runs
                .iter()
                .find(|run| run.id == name)
                .map_or_else(|| runs.iter().filter(is_named).collect(), |run| vec![run]),
        };
        let (name, folder) = (name.escape_debug(), self.folder.display());
        match found[..] {
            [run] => Ok(run.clone()),
            [] => {
                Err(Error::Input(format!("there is no run '{name}' in {folder}; `sitegauge history` lists the runs")))
            }
            _ => Err(Error::Input(format!("'{name}' fits {} runs in {folder}; give more of the id", found.len()))),
        }
    }

    /// The report of the run that [`History::find`] finds.
    pub fn report(&self, name: &str) -> Result<Report, Error> {
        let id = self.find(name)?.id;
        let read = || -> Result<_, Failure> {
            let packed: Vec<u8> =
                self.database.query_row("SELECT report FROM runs WHERE id = ?", [&id], |row| row.get(0))?;
            let mut json = String::new();
            GzDecoder::new(&packed[..]).read_to_string(&mut json)?;
            Ok(json)
        };
        crate::diff::parse_report(&read().map_err(|cause| unusable(&self.folder, &cause))?, &format!("run {id}"))
    }

    /// Removes all but the latest `keep` runs, with the pictures that only they use. Returns how many runs went.
    pub fn prune(&mut self, keep: usize) -> Result<usize, Error> {
        let (removed, files) = delete(&mut self.database, keep).map_err(|cause| unusable(&self.folder, &cause))?;
        // The rows go first, so that an interruption leaves spare files and never a run without its pictures.
        for path in files.iter().filter_map(|file| picture_path(&self.folder, file)).filter(|path| path.exists()) {
            std::fs::remove_file(&path).map_err(Error::file("remove", &path))?;
            // This succeeds with a run's last picture.
            let _ = path.parent().filter(|parent| parent.parent() != Some(&self.folder)).map(std::fs::remove_dir);
        }
        self.database.execute_batch("VACUUM").map_err(|cause| unusable(&self.folder, &cause))?;
        Ok(removed)
    }
}

impl Entry {
    /// The last complete run before this one that had the same targets, among [`History::runs`].
    #[doc(hidden)]
    pub fn predecessor<'a>(&self, runs: &'a [Self]) -> Option<&'a Self> {
        runs.iter().skip_while(|run| run.id != self.id).skip(1).find(|run| run.complete && run.is_of(&self.targets))
    }

    /// Whether it had these targets, however they were typed.
    #[doc(hidden)]
    pub fn is_of(&self, targets: &[String]) -> bool {
        self.targets.iter().map(|target| Address::of(target)).eq(targets.iter().map(|target| Address::of(target)))
    }

    /// The host or the folder of its first target, however that was typed.
    #[doc(hidden)]
    pub fn site(&self) -> String {
        self.targets.first().map(|target| Address::of(target).site).unwrap_or_default()
    }
}

fn unusable(folder: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::Input(format!(
        "cannot use {}: {cause}; move it away or change {}",
        folder.join(FILE).display(),
        Setting("out")
    ))
}

fn connect(file: &Path) -> Result<Connection, Failure> {
    let database = Connection::open(file)?;
    database.busy_timeout(WAIT_FOR_WRITERS)?;
    match database.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => database.execute_batch(&format!("BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = {VERSION}; COMMIT;"))?,
        VERSION => {}
        newer => Err(format!("a newer sitegauge wrote it (format {newer}; this one reads {VERSION})"))?,
    }
    Ok(database)
}

fn insert(database: &mut Connection, report: &Report) -> Result<(), Failure> {
    let run = &report.run;
    let summary = serde_json::to_string(&Entry {
        id: run.id.clone(),
        started: run.started.clone(),
        duration_ms: run.duration_ms,
        targets: run.targets.clone(),
        pages: report.pages.len(),
        complete: report.complete,
        counts: report.counts,
        score: report.scores.total,
        viewports: run.viewports.clone(),
        crawl: run.crawl,
    })?;
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&serde_json::to_vec(report)?)?;
    let packed = packer.finish()?;
    let records = report.findings.iter().chain(report.ignored.iter().map(|ignored| &ignored.finding));
    let states = report.pages.iter().flat_map(|page| &page.map).filter_map(|state| state.picture.as_ref());
    let screenshots = report.pages.iter().flat_map(|page| page.screenshots.values()).chain(states);
    let files: BTreeSet<_> = records.flat_map(|record| &record.pictures).chain(screenshots).collect();

    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction
        .execute("REPLACE INTO runs (id, summary, report) VALUES (?, ?, ?)", params![run.id, summary, packed])?;
    for file in files {
        transaction.execute("REPLACE INTO pictures (run, file) VALUES (?, ?)", [&run.id, file])?;
    }
    Ok(transaction.commit()?)
}

/// How many runs went, and the files that no run uses any more.
fn delete(database: &mut Connection, keep: usize) -> Result<(usize, Vec<String>), Failure> {
    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let removed = transaction.execute(
        "DELETE FROM runs WHERE number NOT IN (SELECT number FROM runs ORDER BY number DESC LIMIT ?)",
        [i64::try_from(keep).unwrap_or(i64::MAX)],
    )?;
    let files = transaction
        .prepare("SELECT file FROM pictures GROUP BY file HAVING NOT max(run IN (SELECT id FROM runs))")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    transaction.execute("DELETE FROM pictures WHERE run NOT IN (SELECT id FROM runs)", [])?;
    transaction.commit()?;
    Ok((removed, files))
}
