//! Measures some findings again, and nothing else.

use std::collections::BTreeSet;

use sitegauge_core::report::{Record, Report};
use sitegauge_core::site::is_loopback;
use url::{Position, Url};

use super::{Audit, Entry};
use sitegauge_core::journey::Journey;
use sitegauge_job::Error;
use sitegauge_report::diff::Recheck;

impl Audit {
    /// Measures findings of an earlier run again, on their own pages and with their own checks alone.
    ///
    /// A fingerprint may be given by its start. With none, the run's failures are meant. The viewports and the level are
    /// that run's, and so are the targets unless this audit has some. Logins, journeys and traffic rules come from its options.
    ///
    /// ```no_run
    /// # async fn example() -> Result<(), sitegauge::Error> {
    /// let report = sitegauge::audit("./dist").await?;
    /// // … change the site …
    /// let recheck = sitegauge::Audit::new().recheck(&report, &[]).await?;
    /// assert!(recheck.all_fixed(), "{}", recheck.to_text());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn recheck(mut self, earlier: &Report, fingerprints: &[String]) -> Result<Recheck, Error> {
        let asked: Vec<&Record> = match fingerprints {
            [] => earlier.failures().collect(),
            _ => fingerprints.iter().map(|fingerprint| find(earlier, fingerprint)).collect::<Result<_, _>>()?,
        };
        if asked.is_empty() {
            return Ok(Recheck::of(&[], earlier, earlier));
        }
        let run = &earlier.run;
        if self.targets.is_empty() {
            // The address that a started server prints may be another this time.
            let is_started = |target: &&String| self.options.site.start.is_some() && target.contains("://");
            self.targets = run.targets.iter().filter(|target| !is_started(target)).cloned().collect();
        }
        let pages = asked.iter().flat_map(|record| std::iter::once(&record.page).chain(&record.also_on));
        self.revisits = pages.collect::<BTreeSet<_>>().into_iter().filter_map(|page| page.parse().ok()).collect();
        self.only = asked.iter().map(|record| record.check.clone()).collect();
        let is_asked = |journey: &Journey| asked.iter().any(|record| record.journey.as_ref() == Some(&journey.name));
        self.options.journeys.declared.retain(is_asked);
        self.options.journeys.named.retain(is_asked);
        self.skip.clear();
        self.personas.clear();
        self.level = run.level;
        self.deep = run.deep;
        self.keeps_to_page = !run.explore;
        self.screenshots = Some(false);
        self.options.crawl = false;
        self.options.site.dark |= run.dark;
        // Some checks judge the first viewport, and some hold one viewport against the others.
        let is_needed = |name: &&String| {
            let holds = |record: &&Record| record.viewports.is_empty() || record.viewports.contains(name);
            run.viewports.first() == Some(name) || asked.iter().any(holds)
        };
        self.options.viewports = run.viewports.iter().filter(is_needed).filter_map(|name| name.parse().ok()).collect();
        Ok(Recheck::of(&asked, earlier, &self.run().await?))
    }
}

/// The pages of an earlier run, each under the target that it belongs to. A folder is served on a new port each time.
pub(super) fn entries(pages: &[Url], targets: &[Entry]) -> Vec<Entry> {
    let revisit = |page: &Url| {
        let of_origin = targets.iter().find(|target| target.url.origin() == page.origin());
        let moved = || {
            let is_its_own = |target: &&Entry| is_loopback(page) && target.url.path() == page.path();
            targets.iter().find(is_its_own).or(targets.first())
        };
        let mut entry = of_origin.or_else(moved)?.clone();
        entry.url = format!("{}{}", &entry.url[..Position::BeforePath], &page[Position::BeforePath..]).parse().ok()?;
        Some(entry)
    };
    pages.iter().filter_map(revisit).collect()
}

/// The failure or warning that has this fingerprint, or the only one whose fingerprint starts so.
pub fn find<'a>(report: &'a Report, fingerprint: &str) -> Result<&'a Record, Error> {
    let start = fingerprint.trim().trim_matches(['[', ']']).to_lowercase();
    let all = report.findings.iter().chain(report.ignored.iter().map(|ignored| &ignored.finding));
    let mut found = all.filter(|record| record.status.is_flagged() && record.fingerprint.starts_with(&start));
    let start = start.escape_debug();
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Error::Input(format!(
            "run {} has no failure or warning with the fingerprint '{start}'; take one from that run's report",
            report.run.id
        ))),
        _ => Err(Error::Input(format!("several fingerprints start with '{start}'; give more of it"))),
    }
}
