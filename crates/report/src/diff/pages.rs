//! Which page of one run is which page of another.

use std::collections::HashSet;

use sitegauge_core::report::{PageSummary, Record, Report};
use sitegauge_core::site::is_loopback;
use url::{Position, Url};

/// Names pages so that the same page has the same name in both runs.
pub(super) struct Pages {
    /// Each run is of one host, which then need not be the same one.
    one_host_each: bool,
}

impl Pages {
    pub(super) fn of(before: &Report, after: &Report) -> Self {
        let hosts = |report: &Report| report.pages.iter().map(|page| split(&page.url).0).collect::<HashSet<_>>().len();
        Self { one_host_each: hosts(before) == 1 && hosts(after) == 1 }
    }

    pub(super) fn name(&self, url: &str) -> String {
        let (host, path) = split(url);
        if self.one_host_each { path } else { host + &path }
    }

    /// Each state of a journey counts as a page of its own.
    pub(super) fn own(&self, record: &Record) -> String {
        self.name(&record.page) + &record.state().map(|state| format!(" {state}")).unwrap_or_default()
    }

    pub(super) fn with(&self, record: &Record) -> impl Iterator<Item = String> {
        std::iter::once(self.own(record)).chain(record.also_on.iter().map(|page| self.name(page)))
    }

    pub(super) fn visited(&self, report: &Report) -> HashSet<String> {
        let state = |page: &PageSummary| page.state().map(|state| format!(" {state}")).unwrap_or_default();
        report.pages.iter().map(|page| self.name(&page.url) + &state(page)).collect()
    }
}

pub(super) fn split(page: &str) -> (String, String) {
    let Ok(url) = Url::parse(page) else { return (String::new(), page.into()) };
    let host = url.host_str().filter(|_| !is_loopback(&url)).unwrap_or_default();
    (host.trim_start_matches("www.").into(), url[Position::BeforePath..].into())
}
