//! What became of some findings when they were measured again.

use serde::Serialize;
use sitegauge_core::Status;
use sitegauge_core::report::{Record, Report};
use sitegauge_core::steps::{Action, Step};

use super::{Pages, SCHEMA, Tested, flagged, pair};
use crate::wording::{self, line};

/// What became of the findings that were asked about.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Recheck {
    /// The version of this format.
    pub schema: u32,
    /// In the order asked for.
    pub findings: Vec<Rechecked>,
    /// Failures of the same checks on the same pages that the earlier run did not have.
    pub new: Vec<Record>,
}

/// One finding, measured again.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Rechecked {
    /// Its fingerprint in the earlier run.
    pub fingerprint: String,
    /// What became of it.
    pub fate: Fate,
    /// Why it was not tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// As it is now if it is still there, and otherwise as it was.
    pub finding: Record,
}

/// What became of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fate {
    /// It was tested for on each of its pages, and is on none.
    Fixed,
    /// It was found again.
    StillThere,
    /// It was not found, by a run that could not have found it.
    NotTested,
}

impl Recheck {
    /// `asked` are findings of `before`.
    #[doc(hidden)]
    pub fn of(asked: &[&Record], before: &Report, after: &Report) -> Self {
        let pages = Pages::of(before, after);
        let on_each_page: Vec<_> = flagged(before).into_iter().flat_map(on_each_page).collect();
        let earlier: Vec<_> = on_each_page.iter().collect();
        let later = flagged(after);
        let partners = pair(&earlier, &later, &pages).into_iter().map(|partner| earlier.get(partner?).copied());
        let pairs: Vec<_> = partners.zip(later).collect();
        let tested = Tested::by(after, &pages);
        let selector = |record: &Record| record.target.as_ref().map(|target| target.selector.clone());
        let recheck = |record: &&Record| {
            let copies = || earlier.iter().copied().filter(|copy| copy.fingerprint == record.fingerprint);
            // An element that was renamed and has the same fault has a new fingerprint, and is not fixed.
            let is_renamed = |now: &Record| {
                let is_on_its_page = copies().any(|copy| pages.name(&copy.page) == pages.name(&now.page));
                now.check == record.check && now.target.is_some() && selector(now) == selector(record) && is_on_its_page
            };
            let again = pairs.iter().find(|(then, now)| match then {
                Some(then) => then.fingerprint == record.fingerprint && now.status <= record.status,
                None => is_renamed(now) && now.status <= record.status,
            });
            let doubt = || copies().find_map(|copy| doubt(copy, before, &tested));
            let (fate, reason, finding) = match again.map(|pair| pair.1).ok_or_else(doubt) {
                Ok(now) => (Fate::StillThere, None, now),
                Err(Some(reason)) => (Fate::NotTested, Some(reason), *record),
                Err(None) => (Fate::Fixed, None, *record),
            };
            Rechecked { fingerprint: record.fingerprint.clone(), fate, reason, finding: finding.clone() }
        };
        let findings: Vec<_> = asked.iter().map(recheck).collect();
        let unpaired = pairs.iter().filter(|pair| pair.0.is_none() && pair.1.status == Status::Fail).map(|pair| pair.1);
        let new = unpaired.filter(|now| findings.iter().all(|known| known.finding != **now)).cloned().collect();
        Self { schema: SCHEMA, findings, new }
    }

    /// Whether every finding that was asked about is fixed.
    pub fn all_fixed(&self) -> bool {
        self.count(Fate::Fixed) == self.findings.len()
    }

    /// How many findings came to this.
    pub fn count(&self, fate: Fate) -> usize {
        self.findings.iter().filter(|finding| finding.fate == fate).count()
    }

    /// A summary, and then a line or two for each finding.
    pub fn to_text(&self) -> String {
        let words = [(Fate::StillThere, "still there"), (Fate::NotTested, "not tested"), (Fate::Fixed, "fixed")];
        let counts = words.iter().filter(|(fate, _)| self.count(*fate) > 0);
        let counts: Vec<_> = counts.map(|(fate, word)| format!("{} {word}", self.count(*fate))).collect();
        let mut lines =
            vec![if counts.is_empty() { "The run has no failure to recheck".into() } else { counts.join(", ") } + "."];
        for (fate, word) in words {
            for found in self.findings.iter().filter(|found| found.fate == fate) {
                let now = (fate == Fate::StillThere).then(|| wording::measurement(&found.finding));
                lines.push(entry(word, &found.finding, found.reason.clone().or(now)));
            }
        }
        lines.extend(self.new.iter().map(|record| entry("new", record, Some(wording::measurement(record)))));
        lines.join("\n")
    }
}

fn entry(word: &str, record: &Record, detail: Option<String>) -> String {
    let parts = [wording::label(record).or_else(|| wording::element(record)), wording::source(record)];
    let place: String = parts.into_iter().flatten().map(|part| format!(" {part}")).collect();
    let detail = detail.map(|detail| format!("\n  {}", line(&detail, 300))).unwrap_or_default();
    format!("{word}: {}{place} [{}]{detail}", line(&record.check, 100), wording::short_fingerprint(record))
}

fn on_each_page(record: &Record) -> impl Iterator<Item = Record> {
    std::iter::once(&record.page).chain(&record.also_on).map(|page| {
        let mut copy = record.clone();
        copy.page = page.clone();
        copy.also_on.clear();
        copy
    })
}

/// Why the later run's silence on one page proves nothing, if it does not.
fn doubt<'a>(record: &'a Record, before: &Report, tested: &Tested<'a>) -> Option<String> {
    let pages = tested.pages;
    let name = pages.name(&record.page);
    let arrival = |report: &Report| {
        report.pages.iter().find(|page| pages.name(&page.url) == name).map(|page| pages.name(&page.final_url))
    };
    let after = tested.report;
    // As when a session is lost, and a sign-in form is measured in the page's place.
    let is_elsewhere = |now: &String| record.target.is_some() && arrival(before).is_some_and(|then| then != *now);
    if let Some(now) = arrival(after).filter(is_elsewhere) {
        return Some(format!("{name} now leads to {now}"));
    }
    if after.complete && tested.covers(record) {
        return (!reached_state(record, after, |page| pages.name(page) == name)).then(|| match &record.via[..] {
            [] => "the page showed no dark theme".into(),
            steps => format!(
                "its state was not reached: {}",
                steps.iter().map(Step::to_string).collect::<Vec<_>>().join(", ")
            ),
        });
    }
    let is_its_skip =
        |skip: &&Record| skip.status == Status::Skip && skip.check == record.check && pages.name(&skip.page) == name;
    let reason = after.findings.iter().find(is_its_skip).map(|skip| &skip.actual).or(after.warnings.first());
    Some(reason.cloned().unwrap_or_else(|| "the run did not reach it".into()))
}

/// Whether a run came to the state in which a finding held.
fn reached_state(record: &Record, run: &Report, is_its_page: impl Fn(&str) -> bool) -> bool {
    let coverage = run.pages.iter().find(|page| is_its_page(&page.url)).and_then(|page| page.coverage.as_ref());
    if record.scheme.is_some() {
        return coverage.is_some_and(|coverage| coverage.dark);
    }
    // Text is judged under the pointer wherever its control shows.
    let steps = match &record.via[..] {
        [before @ .., Step { action: Action::Hover(_), .. }] => before,
        all => all,
    };
    let is_behind_them =
        |other: &Record| other.via.iter().map(|step| &step.action).eq(steps.iter().map(|step| &step.action));
    steps.is_empty()
        || coverage.is_some_and(|coverage| coverage.has_state(steps))
        || run.findings.iter().any(|other| {
            other.check == record.check
                && other.status != Status::Skip
                && is_its_page(&other.page)
                && is_behind_them(other)
        })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{finding, report_of};

    fn fates(before: &Report, after: &Report) -> Vec<Fate> {
        let asked: Vec<_> = before.failures().collect();
        Recheck::of(&asked, before, after).findings.iter().map(|found| found.fate).collect()
    }

    #[test]
    fn fixing_the_first_of_two_twins_fixes_that_one() {
        let twin = |selector, fingerprint| {
            let target = json!({"selector": selector, "label": "", "element": "img"});
            finding("a.b", "fail", "", json!({"target": target, "fingerprint": fingerprint}))
        };
        let before = report_of([twin("p > img", "0"), twin("li > img", "1")]);
        assert_eq!(fates(&before, &report_of([twin("li > img", "0")])), [Fate::Fixed, Fate::StillThere]);
    }

    #[test]
    fn a_shared_fault_is_fixed_only_on_all_its_pages() {
        let on = |status, page| finding("a.b", status, "#a", json!({"page": page, "fingerprint": page}));
        let before = report_of([finding("a.b", "fail", "#a", json!({"also_on": ["http://localhost/b"]}))]);
        for (second, fate) in [("pass", Fate::Fixed), ("fail", Fate::StillThere), ("skip", Fate::NotTested)] {
            assert_eq!(
                fates(&before, &report_of([on("pass", "http://localhost/"), on(second, "http://localhost/b")])),
                [fate]
            );
        }
    }

    #[test]
    fn a_fault_behind_a_click_is_fixed_only_if_that_state_was_reached() {
        let via = json!([{"click": "Book"}]);
        let before = report_of([finding("a.b", "fail", "#a", json!({"via": via}))]);
        let mut after = report_of([finding("a.b", "pass", "#other", json!({}))]);
        assert_eq!(fates(&before, &after), [Fate::NotTested]);
        after.pages[0].coverage = serde_json::from_value(json!({"states": [via]})).unwrap();
        assert_eq!(fates(&before, &after), [Fate::Fixed]);
    }

    #[test]
    fn a_page_that_leads_elsewhere_or_a_renamed_element_is_no_fix() {
        let before = report_of([finding("a.b", "fail", "#a", json!({}))]);
        let mut signed_out = report_of([finding("a.b", "pass", "#other", json!({}))]);
        signed_out.pages[0].final_url = "http://localhost/login".into();
        assert_eq!(fates(&before, &signed_out), [Fate::NotTested]);
        let renamed = json!({"target": {"selector": "#a", "label": "New"}, "fingerprint": "new"});
        assert_eq!(fates(&before, &report_of([finding("a.b", "fail", "#a", renamed)])), [Fate::StillThere]);
    }
}
