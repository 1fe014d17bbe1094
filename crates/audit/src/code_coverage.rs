//! Adds up which of the site's own code a run executed, and writes the tracefile.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use sitegauge_core::Evidence;
use sitegauge_core::evidence::{Outcome, Untested};
use sitegauge_core::report::Report;
use sitegauge_core::text::Setting;
use sitegauge_core::usage::{Counting, Log, Usage};
use sitegauge_driver::lock;
use sitegauge_job::session::Session;
use sitegauge_source::code::{Barrier, Build, Tally};

const TRACEFILE: &str = "lcov.info";

pub(super) struct Counter {
    /// The login and the journeys write to it, and each page adds its own.
    pub usage: Arc<Usage>,
    barriers: Mutex<Vec<Barrier>>,
}

impl Counter {
    pub fn new() -> Self {
        Self { usage: Usage::new(Counting::Blocks), barriers: Mutex::default() }
    }

    /// Takes in what a page ran, and the controls whose work was not seen.
    pub fn add(&self, log: Log, evidence: &Evidence) {
        self.usage.open().absorb(log);
        let controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
        lock(&self.barriers).extend(controls.filter_map(|control| {
            let setting = match &control.outcome {
                Outcome::Untested(Untested::Unsafe(_)) => "allow",
                Outcome::Untested(Untested::OverBudget | Untested::TooLate) => "deep",
                Outcome::Untested(_) | Outcome::Disabled => "journey",
                Outcome::Operated(click) if !click.held.is_empty() => "allow-writes",
                _ => return None,
            };
            Some(Barrier { label: control.target.label.clone(), setting })
        }));
    }

    /// The session's pages must have been closed.
    pub async fn conclude(&self, session: &Session, build: &Build, report: &mut Report) {
        if !session.engine.capabilities().operates {
            return report.warnings.push(format!("{} needs a browser", Setting("coverage")));
        }
        let log = self.usage.log().await;
        let mut tally = Tally::default();
        let mut sites = HashSet::new();
        for entry in session.entries.iter().filter(|entry| sites.insert(entry.url.origin())) {
            tally.add_site(build, &log, &entry.url, &entry.site.fetcher, entry.site.tree.as_deref()).await;
        }
        let mut barriers = std::mem::take(&mut *lock(&self.barriers));
        barriers.sort_by(|one, other| (&one.label, one.setting).cmp(&(&other.label, other.setting)));
        let mut coverage = tally.coverage(&barriers, session.options.crawl);
        if let Some(file) = session.options.out.as_ref().map(|out| out.join(TRACEFILE)) {
            match sitegauge_site::write_whole(&file, tally.to_lcov().as_bytes()) {
                Ok(()) => coverage.lcov = Some(TRACEFILE.into()),
                Err(error) => report.warnings.push(format!("cannot write {}: {error}", file.display())),
            }
        }
        report.coverage = Some(coverage);
    }
}
