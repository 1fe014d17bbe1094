//! What is new, fixed and unchanged between two audits.

mod baseline;
mod pages;
mod recheck;
mod tested;

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use sitegauge_core::report::{Record, Report, Stale};
use url::{Position, Url};

pub use self::baseline::baseline_file;
use self::pages::{Pages, split};
pub use self::recheck::{Fate, Recheck, Rechecked};
use self::tested::Tested;
use crate::wording::{self, Places, line};

/// The version of a difference's JSON form.
const SCHEMA: u32 = 1;

/// The failures and warnings of two runs, sorted by what became of them. Each part is a report of its own.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Diff {
    /// Only in the later run, or a warning that became a failure.
    pub new: Report,
    /// Gone, although the later run tested for them.
    pub fixed: Report,
    /// In both runs.
    pub unchanged: Report,
    /// Gone from a run that did not visit their page or could not run their check, which proves nothing.
    pub untested: Report,
    /// Only in the later run, on a page where the earlier one did not test for them, so they may be old.
    pub not_tested_before: Report,
    /// How the runs differ in site, viewports or checks.
    pub warnings: Vec<String>,
}

impl Diff {
    /// Sorts the failures and warnings of an earlier and a later run.
    pub fn between(before: &Report, after: &Report) -> Self {
        let pages = Pages::of(before, after);
        let (earlier, later) = (flagged(before), flagged(after));
        let pairs = pair(&earlier, &later, &pages);
        let (mut new, mut unchanged) = (Vec::new(), Vec::new());
        let reported = after.findings.iter().filter(|record| record.status.is_flagged()).count();
        for (index, (record, partner)) in later.iter().zip(&pairs).enumerate() {
            match partner.and_then(|partner| earlier.get(partner)) {
                Some(known) if known.status <= record.status => unchanged.push(*record),
                // One that the later run set aside is no news.
                _ if index < reported => new.push(*record),
                _ => {}
            }
        }
        let tested_before = Tested::by(before, &pages);
        let is_news = |record: &&Record| {
            tested_before.covers(record) || !tested_before.visited_a_page_of(record) || tested_before.had(record)
        };
        let (new, not_tested_before) = new.into_iter().partition(is_news);
        let paired: HashSet<usize> = pairs.into_iter().flatten().collect();
        let tested = Tested::by(after, &pages);
        let gone = earlier.iter().enumerate().filter(|entry| !paired.contains(&entry.0)).map(|entry| *entry.1);
        let (fixed, untested) = gone.partition(|record| tested.covers(record));
        Self {
            new: part(after, new),
            fixed: part(before, fixed),
            unchanged: part(after, unchanged),
            untested: part(before, untested),
            not_tested_before: part(after, not_tested_before),
            warnings: mismatches(before, after),
        }
    }

    /// "2 new, 1 fixed, 14 unchanged".
    pub fn summary(&self) -> String {
        let [new, fixed, unchanged, untested] =
            [&self.new, &self.fixed, &self.unchanged, &self.untested].map(|part| part.findings.len());
        let untested = if untested > 0 { format!(", {untested} not tested again") } else { String::new() };
        let unknown = self.not_tested_before.findings.len();
        let unknown = if unknown > 0 { format!(", {unknown} not tested before") } else { String::new() };
        format!("{new} new, {fixed} fixed, {unchanged} unchanged{untested}{unknown}")
    }

    pub(crate) fn runs(&self) -> String {
        let runs = format!("from run {} to run {}", self.fixed.run.id, self.new.run.id);
        line(&[&[runs][..], &self.warnings].concat().join("; "), 600)
    }
}

impl Serialize for Diff {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Form<'a> {
            schema: u32,
            before: &'a str,
            after: &'a str,
            new: &'a [Record],
            fixed: &'a [Record],
            unchanged: &'a [Record],
            untested: &'a [Record],
            not_tested_before: &'a [Record],
            warnings: &'a [String],
        }
        let [new, fixed, unchanged, untested] =
            [&self.new, &self.fixed, &self.unchanged, &self.untested].map(|part| &part.findings[..]);
        let (before, after) = (&self.fixed.run.id, &self.new.run.id);
        let not_tested_before = &self.not_tested_before.findings;
        Form {
            schema: SCHEMA,
            before,
            after,
            new,
            fixed,
            unchanged,
            untested,
            not_tested_before,
            warnings: &self.warnings,
        }
        .serialize(serializer)
    }
}

/// How two runs differ in what they looked at.
fn mismatches(before: &Report, after: &Report) -> Vec<String> {
    let site = |report: &Report| report.pages.first().map(|page| split(&page.url).0);
    let (earlier, later) = (&before.run, &after.run);
    let differences = [
        (site(before) != site(after), "the runs are of different sites"),
        (earlier.viewports != later.viewports, "the runs had different viewports"),
        (earlier.checks != later.checks || earlier.explore != later.explore, "the runs had different checks"),
        (!before.complete || !after.complete, "a run was cut short"),
    ];
    differences.into_iter().filter(|(holds, _)| *holds).map(|(_, warning)| warning.into()).collect()
}

/// Sets aside the failures and warnings that `baseline` has too, so that only what is new can fail a run.
pub fn apply_baseline(report: &mut Report, baseline: &Report) {
    let pages = Pages::of(baseline, report);
    let earlier = flagged(baseline);
    let later: Vec<_> = report.findings.iter().filter(|record| record.status.is_flagged()).collect();
    let is_known = |(partner, record): (Option<usize>, &&Record)| {
        partner.and_then(|partner| earlier.get(partner)).is_some_and(|known| known.status <= record.status)
    };
    let mut known =
        pair(&earlier, &later, &pages).into_iter().zip(&later).map(is_known).collect::<Vec<_>>().into_iter();
    let gone = Diff::between(baseline, report).fixed;
    let places = Places::of(&gone);
    report.stale.extend(gone.findings.iter().map(|record| {
        let parts =
            [Some(record.check.clone()), wording::label(record), wording::element(record), places.pages(record)];
        Stale::new(
            "baseline",
            parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
            Some(record.fingerprint.clone()),
        )
    }));
    let visited = pages.visited(baseline);
    if pages.visited(report).is_disjoint(&visited) {
        report.warnings.push("the baseline has none of this run's pages, so every finding counts as new".into());
    }
    let tested = Tested::by(baseline, &pages);
    report.set_aside(|record| match known.next() {
        Some(true) => Some("in the baseline".into()),
        _ if record.since > baseline.run.generation && tested.visited_a_page_of(record) && !tested.had(record) => {
            Some("the baseline's release could not test this; save a new baseline".into())
        }
        _ => None,
    });
}

/// Failures and warnings, followed by those that were set aside.
fn flagged(report: &Report) -> Vec<&Record> {
    let ignored = report.ignored.iter().map(|ignored| &ignored.finding);
    report.findings.iter().filter(|record| record.status.is_flagged()).chain(ignored).collect()
}

fn part(whole: &Report, findings: Vec<&Record>) -> Report {
    let mut part = Report::default();
    part.schema = whole.schema;
    part.engine = whole.engine.clone();
    part.complete = whole.complete;
    part.run = whole.run.clone();
    part.pages = whole.pages.clone();
    part.findings = findings.into_iter().cloned().collect();
    part.set_aside(|_| None);
    part
}

/// For each later finding, the earlier one that it is.
///
/// Fingerprints decide. They name one page of one host, so what is left is matched by check, element and cause on
/// any shared page: a crawl lists a repeated fault under whichever page came first, and previews change hosts.
fn pair(earlier: &[&Record], later: &[&Record], pages: &Pages) -> Vec<Option<usize>> {
    let mut pairs = vec![None; later.len()];
    let mut taken = HashSet::new();
    let mut pair_by = |keys: &dyn Fn(&Record) -> Vec<String>| {
        let mut waiting: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, record) in earlier.iter().enumerate().rev() {
            keys(record).into_iter().for_each(|key| waiting.entry(key).or_default().push(index));
        }
        for (record, partner) in later.iter().zip(&mut pairs).filter(|entry| entry.1.is_none()) {
            *partner = keys(record).iter().find_map(|key| {
                let candidates = waiting.get_mut(key)?;
                std::iter::from_fn(|| candidates.pop()).find(|index| taken.insert(*index))
            });
        }
    };
    let on_each_page = |record: &Record| -> Vec<String> {
        let (element, label) = record.target.as_ref().map_or(("", ""), |target| (&target.element, &target.label));
        let origin = Url::parse(&record.page).map(|url| url[..Position::BeforePath].to_owned()).unwrap_or_default();
        let cause = record.cause.as_ref().unwrap_or(&record.actual).replace(&origin, "");
        pages.with(record).map(|page| [&record.check, element, label, &cause, &page].join("\0")).collect()
    };
    // Twins are numbered in their fingerprints, so once the first is fixed the second has its fingerprint.
    pair_by(&|record| {
        let selector = record.target.as_ref().map_or("", |target| &target.selector);
        on_each_page(record).into_iter().map(|key| key + "\0" + selector).collect()
    });
    pair_by(&|record| vec![record.fingerprint.clone()]);
    pair_by(&on_each_page);
    pairs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{finding, report_of};

    fn link(status: &str, selector: &str) -> Record {
        finding("link.status", status, selector, json!({}))
    }

    #[test]
    fn findings_are_new_fixed_or_unchanged() {
        let before = report_of([link("fail", "#stays"), link("fail", "#goes"), link("warn", "#worsens")]);
        let after = report_of([
            link("fail", "#stays"),
            link("pass", "#goes"),
            link("fail", "#worsens"),
            link("fail", "#comes"),
        ]);
        assert_eq!(Diff::between(&before, &after).summary(), "2 new, 1 fixed, 1 unchanged");
    }

    #[test]
    fn what_was_not_tested_again_is_not_called_fixed() {
        let before = report_of([
            link("fail", "#skipped"),
            finding("link.status", "fail", "#a", json!({"page": "http://localhost/unvisited"})),
            finding("link.status", "fail", "#b", json!({"viewports": ["mobile"]})),
            finding("image.broken", "fail", "#unchosen", json!({})),
        ]);
        let diff = Diff::between(&before, &report_of([link("skip", "#skipped")]));
        assert_eq!(diff.summary(), "0 new, 0 fixed, 0 unchanged, 4 not tested again");
    }

    #[test]
    fn what_a_run_did_not_reach_is_neither_fixed_nor_new() {
        let in_dialog = finding("text.contrast", "fail", "#hint", json!({"via": [{"click": "Book"}], "since": 1}));
        let plain = || report_of([finding("text.contrast", "pass", "", json!({"target": null}))]);
        let explored = report_of([in_dialog]);
        assert_eq!(Diff::between(&explored, &plain()).summary(), "0 new, 0 fixed, 0 unchanged, 1 not tested again");
        assert_eq!(Diff::between(&plain(), &explored).summary(), "0 new, 0 fixed, 0 unchanged, 1 not tested before");
        let mut again = plain();
        again.pages[0].coverage = serde_json::from_value(json!({"states": [[{"click": "Book"}]]})).unwrap();
        assert_eq!(Diff::between(&explored, &again).summary(), "0 new, 1 fixed, 0 unchanged");
        again.complete = false;
        let cut_short = Diff::between(&explored, &again);
        assert_eq!((cut_short.fixed.findings.len(), cut_short.warnings.len()), (0, 1));
    }

    #[test]
    fn what_an_earlier_release_could_not_test_fails_nothing_but_on_a_new_page() {
        let leftover = |page: &str| finding("text.leftover", "fail", page, json!({"since": 1, "page": page}));
        let mut baseline = report_of([link("pass", "#a")]);
        let fails = |baseline: &Report| {
            let mut report = report_of([leftover("http://localhost/"), leftover("http://localhost/new")]);
            apply_baseline(&mut report, baseline);
            report.counts.fail
        };
        assert_eq!(fails(&baseline), 1);
        baseline.run.generation = 1;
        assert_eq!(fails(&baseline), 2);
    }

    #[test]
    fn what_fell_over_the_budget_is_not_called_fixed() {
        let before = report_of([link("fail", "#mended"), link("fail", "#late")]);
        let summary = |mut note: serde_json::Value| {
            note["target"] = json!(null);
            let after = report_of([link("pass", "#mended"), finding("link.status", "info", "", note)]);
            Diff::between(&before, &after).summary()
        };
        for cut in [json!({"measured": {"over_budget": 1}}), json!({"measured": {"count": 1}})] {
            assert_eq!(summary(cut), "0 new, 1 fixed, 0 unchanged, 1 not tested again");
        }
        for other in [json!({"actual": "over budget"}), json!({"measured": {"status": 429}})] {
            assert_eq!(summary(other), "0 new, 2 fixed, 0 unchanged");
        }
    }

    #[test]
    fn a_repeated_fault_is_known_under_another_first_page_and_host() {
        let on = |fingerprint, page, also_on: &[&str]| {
            finding("link.status", "fail", "#a", json!({"fingerprint": fingerprint, "page": page, "also_on": also_on}))
        };
        let baseline = report_of([on("1", "https://shop.example/b", &[])]);
        let mut preview = report_of([on("2", "https://pr-7.example/a", &["https://pr-7.example/b"])]);
        apply_baseline(&mut preview, &baseline);
        assert_eq!((preview.counts.fail, preview.counts.ignored), (0, 1));
        let mut elsewhere = report_of([on("3", "https://shop.example/c", &[])]);
        apply_baseline(&mut elsewhere, &baseline);
        assert_eq!((elsewhere.counts.fail, elsewhere.warnings.len()), (1, 1));
    }

    #[test]
    fn one_known_fault_excuses_one_fault_and_a_baseline_can_be_renewed() {
        let twin = finding("link.status", "fail", "#a", json!({"fingerprint": "twin"}));
        let mut second = report_of([link("fail", "#a"), twin]);
        let mut third = second.clone();
        apply_baseline(&mut second, &report_of([link("fail", "#a")]));
        assert_eq!(second.failures().map(|record| &*record.fingerprint).collect::<Vec<_>>(), ["twin"]);
        apply_baseline(&mut third, &second);
        assert!(!third.has_failures());
    }
}
