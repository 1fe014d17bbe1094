//! Keeps what each page used and what was found on it, so that a later run tests only the pages that have changed.

mod inputs;
mod last_run;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use sitegauge_core::check::id_matches;
use sitegauge_core::report::{PageSummary, Record, Report};
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::site;
use sitegauge_core::text::Setting;
use sitegauge_driver::lock;
use sitegauge_explore::Exit;
use sitegauge_job::Error;
use sitegauge_job::session::Session;
use sitegauge_site::Entry;
use sitegauge_site::crawl::Leads;
use sitegauge_source::code::Build;
use url::Url;

pub(super) use self::inputs::{Inputs, markup_of};
use self::last_run::{Identity, Run};
use super::collect::{Claimed, Collector, Turns};
use super::selection::Plan;
use super::{Audit, Judged};

/// Where the run to compare with is.
#[derive(Clone)]
pub(super) enum Since {
    LastRun,
    File(PathBuf),
}

/// One page of a run, with all that it takes to carry it into a later one.
#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    /// The run that tested it.
    pub run: String,
    pub page: PageSummary,
    pub records: Vec<Record>,
    pub leads: Leads,
    pub claimed: Claimed,
    pub exits: Vec<Exit>,
    /// None if they are not all known.
    pub inputs: Option<Inputs>,
}

/// The run that pages may be carried from.
struct Earlier {
    id: String,
    pages: HashMap<String, Kept>,
    held: Vec<HeldRequest>,
    /// What is said of a page that it does not have.
    lack: &'static str,
}

pub(super) struct Changes {
    pub build: Build,
    /// None if this run is not kept.
    identity: Option<Identity>,
    pub run_id: String,
    earlier: Mutex<Option<Arc<Earlier>>>,
    /// This run's pages as JSON, which takes less room than their records.
    kept: Mutex<Vec<String>>,
}

impl Changes {
    /// Adds a note to the report if all is to be tested, though only changes were asked for.
    pub fn open(audit: &Audit, plan: &Plan, session: &Session, report: &mut Report) -> Result<Self, Error> {
        let options = &audit.options;
        let obstacle = if !audit.custom_checks.is_empty() || !audit.probes.is_empty() {
            Some("custom checks may have changed")
        } else if options.site.allow_writes || options.site.throwaway {
            Some("a run that writes changes what the next page finds")
        } else {
            (!session.engine.capabilities().operates).then_some("only a browser can tell what a page uses")
        };
        // What is kept has the addresses and the queries of a site's reads, so a remote site's are kept only when asked.
        let is_own = session.entries.iter().all(|entry| site::is_loopback(&entry.url));
        let is_kept = obstacle.is_none() && audit.revisits.is_empty() && (is_own || audit.since.is_some());
        let identity = is_kept.then(|| Identity::of(audit, plan, session));
        let found = match (&audit.since, &identity) {
            (None, _) => None,
            (Some(since), Some(identity)) => Some(last_run::find(since, options.out.as_deref(), identity)?),
            (Some(_), None) => obstacle.map(|obstacle| Err(obstacle.into())),
        };
        let note = |why| report.warnings.push(format!("{} tested every page: {why}", Setting("changed")));
        let earlier = found.and_then(|found| found.map_err(note).ok()).map(|run| Earlier::of(run, "it is new"));
        report.run.changed_since = earlier.as_ref().map(|earlier| earlier.id.clone());
        Ok(Self {
            build: Build::default(),
            identity: identity.filter(|_| options.out.is_some()),
            run_id: report.run.id.clone(),
            earlier: earlier.map(Arc::new).into(),
            kept: Mutex::default(),
        })
    }

    pub fn records(&self) -> bool {
        self.identity.is_some()
    }

    pub fn keep(&self, page: &Kept) {
        lock(&self.kept).extend(serde_json::to_string(page));
    }

    /// The page as the earlier run has it, if nothing that it uses has changed. The error says what has, if that was asked.
    pub async fn carry(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        turns: &Turns<'_>,
    ) -> Result<(Judged, Leads), Option<String>> {
        let earlier = lock(&self.earlier).clone().ok_or(None)?;
        let kept = earlier.pages.get(entry.url.as_str()).ok_or_else(|| earlier.lack.to_owned())?;
        let inputs = kept.inputs.as_ref().ok_or_else(|| "not all that it uses is known".to_owned())?;
        let is_another_page = |url: &Url| *url != entry.url && earlier.pages.contains_key(url.as_str());
        inputs.confirm(collector, entry, &is_another_page).await?;
        if !turns.repeat(&kept.claimed).await {
            return Err(Some("its share of the work that is done once a run has changed".into()));
        }
        collector.memory.restore(&kept.exits);
        self.keep(kept);
        let mut judged = Judged {
            page: kept.page.clone(),
            records: kept.records.clone(),
            fault: None,
            ceilings: Vec::new(),
            offer: None,
        };
        if kept.run != self.run_id {
            judged.page.carried = Some(kept.run.clone());
            judged.page.changed = None;
            judged.records.iter_mut().for_each(|record| record.carried = Some(kept.run.clone()));
        }
        // A CI artifact may come without its pictures.
        let exists = |file: &String| collector.session.options.out.as_ref().is_some_and(|out| out.join(file).is_file());
        judged.page.screenshots.retain(|_, file| exists(file));
        judged.page.map.iter_mut().for_each(|state| state.picture = state.picture.take().filter(exists));
        judged.records.iter_mut().for_each(|record| record.pictures.retain(exists));
        Ok((judged, kept.leads.clone()))
    }

    /// Says whether the pages must be walked again, because a change on a tested one may reach those that were carried.
    /// Only the tested ones can be carried from then on.
    pub fn must_widen(&self, report: &Report) -> bool {
        let mut earlier = lock(&self.earlier);
        if !earlier.as_ref().is_some_and(|earlier| earlier.has_spreading_change(report)) {
            return false;
        }
        let kept = std::mem::take(&mut *lock(&self.kept));
        let pages = kept.iter().filter_map(|json| serde_json::from_str::<Kept>(json).ok());
        let run = Run {
            id: self.run_id.clone(),
            held: Vec::new(),
            pages: pages.filter(|page| page.run == self.run_id).collect(),
        };
        *earlier = Some(Earlier::of(run, "a change on another page may reach it").into());
        true
    }

    /// Adds what safe mode held on the carried pages, and keeps a complete run for the next one.
    pub fn close(self, session: &Session, report: &mut Report) {
        if let Some(earlier) =
            lock(&self.earlier).as_ref().filter(|_| report.pages.iter().any(|page| page.carried.is_some()))
        {
            let known: Vec<_> = report.held.iter().map(HeldRequest::pattern).collect();
            let others = earlier.held.iter().filter(|held| !known.contains(&held.pattern()));
            others.for_each(|held| held.clone().add_to(&mut report.held));
        }
        let pages = std::mem::take(&mut *lock(&self.kept));
        if let Some((identity, out)) = self.identity.zip(session.options.out.as_ref()).filter(|_| report.complete)
            && let Err(error) = last_run::save(out, &identity, report, pages, &session.options.secrets)
        {
            report.warnings.push(format!("this run was not kept for {}: {error}", Setting("changed")));
        }
    }
}

impl Earlier {
    fn of(run: Run, lack: &'static str) -> Self {
        let pages = run.pages.into_iter().map(|kept| (kept.page.url.clone(), kept)).collect();
        Self { id: run.id, pages, held: run.held, lack }
    }

    /// A shared control is tried on one page, and a linked page is looked at once, for all that have them.
    fn has_spreading_change(&self, report: &Report) -> bool {
        let carried = report.findings.iter().filter(|record| record.carried.is_some());
        let on_carried: BTreeSet<_> = carried.map(subject).collect();
        let spreads = |(subject, _): &(Subject<'_>, &str)| match subject {
            // It is what other pages' links lead to.
            (check, None) => id_matches(check, "page"),
            (check, Some(_)) => id_matches(check, "link") || on_carried.contains(subject),
        };
        let tested = report.pages.iter().filter(|page| page.carried.is_none());
        let mut pairs = tested.filter_map(|page| Some((page, self.pages.get(&page.url)?)));
        !on_carried.is_empty()
            && pairs.any(|(page, kept)| {
                let now = faults(report.findings.iter().filter(|record| record.page == page.url));
                (&page.final_url, &page.title) != (&kept.page.final_url, &kept.page.title)
                    || now.symmetric_difference(&faults(kept.records.iter())).any(spreads)
            })
    }
}

/// A check, and the selector and the label of an element.
type Subject<'a> = (&'a str, Option<(&'a str, &'a str)>);

fn subject(record: &Record) -> Subject<'_> {
    (&record.check, record.target.as_ref().map(|target| (&*target.selector, &*target.label)))
}

fn faults<'a>(records: impl Iterator<Item = &'a Record>) -> BTreeSet<(Subject<'a>, &'a str)> {
    records.filter(|record| record.status.is_flagged()).map(|record| (subject(record), &*record.fingerprint)).collect()
}
