//! Makes what was recorded a baseline: all of it, or what the last comparison found changed.

use std::path::Path;

use sitegauge_compare::capture::Capture;
use sitegauge_compare::{Comparison, between};
use sitegauge_core::text::Setting;
use tempfile::TempDir;

use super::Compare;
use super::baseline::{self, Baseline, Content, Stored, Terms};
use super::folder::{Folder, Subject, TERMS_FILE};
use sitegauge_job::Error;

/// Takes into a baseline what the last comparison with it found changed, added or removed, and opens no page. With
/// `pages`, only those paths are taken. Gives the paths that were.
///
/// `out` is the folder of [`Options::out`](sitegauge_job::Options::out).
pub fn approve(out: impl AsRef<Path>, name: &str, pages: &[String]) -> Result<Vec<String>, Error> {
    let name = name.trim().trim_start_matches("baseline:");
    let stored = Stored::load(out.as_ref(), name)?;
    let mut waiting = stored.pending.subjects()?;
    if waiting.is_empty() {
        return Err(Error::Input(format!(
            "nothing waits to be approved; first compare with baseline:{name}, at all of its viewports"
        )));
    }
    let is_named =
        |subject: &Subject, page: &String| subject.path.trim_start_matches('/') == page.trim().trim_start_matches('/');
    if let Some(unknown) = pages.iter().find(|page| !waiting.iter().any(|subject| is_named(subject, page))) {
        let known = paths(&waiting).join(", ");
        return Err(Error::Input(format!(
            "'{}' has no change to approve; these have: {known}",
            unknown.escape_debug()
        )));
    }
    waiting.retain(|subject| pages.is_empty() || pages.iter().any(|page| is_named(subject, page)));
    match stored.content {
        Content::Site(folder) => waiting.iter().try_for_each(|subject| folder.take(subject, &stored.pending))?,
        Content::Page(target, captures) => {
            let mut captures = captures.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
            captures.retain(|entry| !waiting.contains(&entry.0));
            captures.extend(read_all(&stored.pending, &waiting)?);
            baseline::save_page(&baseline::folder(out.as_ref(), "baselines", name)?, &target, &stored.terms, captures)?;
            stored.pending.clear()?;
        }
    }
    Ok(paths(&waiting))
}

fn paths(subjects: &[Subject]) -> Vec<String> {
    let paths: std::collections::BTreeSet<_> = subjects.iter().map(|subject| subject.path.clone()).collect();
    paths.into_iter().collect()
}

fn read_all(folder: &Folder, subjects: &[Subject]) -> Result<Vec<(Subject, Capture)>, Error> {
    let captures = subjects.iter().map(|subject| Ok(folder.read(subject)?.map(|capture| (subject.clone(), capture))));
    captures.filter_map(Result::transpose).collect()
}

/// A baseline in the making. A run that fails leaves the stored one as it was.
pub(super) struct Draft {
    folder: Folder,
    destination: Folder,
    pending: Folder,
    _removed_on_drop: TempDir,
}

impl Draft {
    pub fn new(job: &Compare, name: &str) -> Result<Self, Error> {
        let out = job.out()?;
        let destination = baseline::folder(out, "baselines", name)?;
        if job.shard.is_some() {
            return Err(Error::Input(format!("a baseline holds a whole site; leave out {}", Setting("shard"))));
        }
        let made = std::fs::create_dir_all(out).and_then(|()| tempfile::tempdir_in(out));
        let temporary = made.map_err(Error::file("write to", out))?;
        let pending = baseline::folder(out, "pending", name)?;
        Ok(Self { folder: Folder(temporary.path().into()), destination, pending, _removed_on_drop: temporary })
    }

    pub fn keep(&self, subject: &Subject, capture: &mut Capture) -> Result<(), Error> {
        self.folder.write(subject, Some(capture))
    }

    /// `recorded` is the result of the run that filled it.
    pub fn save(self, job: &Compare, recorded: &Comparison) -> Result<Baseline, Error> {
        let (site, terms, subjects) = (&self.destination, Terms::of(job), self.folder.subjects()?);
        if recorded.pages.is_empty() && site.exists() {
            let (name, crawl) = (site.0.display(), Setting("crawl"));
            return Err(Error::Input(format!("{name} is the baseline of a site; give {crawl}, or another name")));
        }
        self.pending.clear()?;
        if recorded.pages.is_empty() {
            return baseline::save_page(site, &recorded.actual, &terms, read_all(&self.folder, &subjects)?);
        }
        let has_same_terms = site.terms().is_ok_and(|stored| stored == terms);
        for subject in &subjects {
            if !has_same_terms || !self.is_unchanged(subject)? {
                site.take(subject, &self.folder)?;
            }
        }
        site.subjects()?.iter().filter(|stored| !subjects.contains(stored)).try_for_each(|gone| site.remove(gone))?;
        site.set_terms(&terms)?;
        let file = site.0.join(TERMS_FILE);
        Baseline::at(file.clone()).ok_or_else(|| Error::Job(format!("{} was not written", file.display())))
    }

    /// Two captures of one page differ in their bytes, so the stored one is kept unless it looks different.
    fn is_unchanged(&self, subject: &Subject) -> Result<bool, Error> {
        let both = self.folder.read(subject)?.zip(self.destination.read(subject).ok().flatten());
        Ok(both.and_then(|(now, stored)| between(&now, &stored)).is_some_and(|found| found.list.is_empty()))
    }
}
