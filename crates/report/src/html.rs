//! The report as a web page: a self-contained file, or the parts that `sitegauge serve` puts in its own frame.

mod cards;
mod map;
mod tables;

use std::cell::Cell;

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sitegauge_core::report::{PageSummary, PillarScore, Report, Run};
use sitegauge_core::text::count;
use sitegauge_core::{CheckInfo, Status};

use self::cards::Cards;
use self::map::Map;
use crate::diff::Diff;
use crate::outline::{self, Reason};
use crate::shell::{Assets, Shell};
use crate::wording::{self, LOW_CONFIDENCE, Places, line};

/// The style sheet of every report.
pub const STYLE: &str = include_str!("html/report.css");
/// Works the filters, the copy button and the pictures.
pub const SCRIPT: &str = include_str!("html/report.js");

/// Pictures are embedded, the first problems first, until they come to this much. The map has as much again.
const PICTURE_BYTES: usize = 8 << 20;
/// The longest list of reasons, notes or pages with tabs. The log has the rest.
const LIST: usize = 30;
/// The ends of the strip that shows a page's widths.
const SWEPT: (u32, u32) = (320, 1920);

/// A range of widths on that strip: its name, and its start and length in percent.
type Bar = (String, f64, f64);

/// What a page needs beside the report.
pub struct Sources<'a> {
    /// What each check says about itself.
    pub checks: &'a [CheckInfo],
    /// Reads a picture that a finding names.
    pub picture: &'a dyn Fn(&str) -> Option<Vec<u8>>,
}

/// A title as text, and the markup for a page's `main` element. It needs [`STYLE`] and [`SCRIPT`].
#[derive(Template)]
#[template(path = "document.html")]
pub struct Content {
    /// For the browser's tab.
    pub title: String,
    /// The markup of the page's main part.
    pub main: String,
}

impl Content {
    /// A whole page that loads nothing.
    pub fn document(&self) -> String {
        let assets = Assets::Inline { style: STYLE, script: Some(SCRIPT) };
        Shell { title: &self.title, assets, body: &self.to_string() }.to_string()
    }
}

/// An audit's page.
pub fn report(report: &Report, sources: &Sources<'_>) -> Content {
    let (groups, pictures) = (outline::groups(report), Pictures::new(sources));
    let cards = Cards::of(report, &groups, "", &pictures);
    let page = ReportPage {
        report,
        places: Places::of(report),
        map: Map::of(report, &cards, &Pictures::new(sources)),
        cards,
        checklist: crate::markdown::checklist(report),
        reasons: [
            ("Not tested", outline::reasons(report, Status::Skip)),
            ("Set aside", outline::set_aside(report)),
            ("Noted", outline::reasons(report, Status::Info)),
        ],
        log: tables::log(report),
        inventory: tables::inventory(report),
    };
    Content { title: format!("{}: {}", wording::title(report), wording::verdict(report)), main: page.to_string() }
}

/// The page on what changed between two audits.
pub fn diff(diff: &Diff, sources: &Sources<'_>) -> Content {
    let pictures = Pictures::new(sources);
    let parts = [
        ("new", "New", &diff.new),
        ("unknown", "Not tested before", &diff.not_tested_before),
        ("fixed", "Fixed", &diff.fixed),
        ("untested", "Not tested again", &diff.untested),
        ("unchanged", "Unchanged", &diff.unchanged),
    ];
    let parts = parts.map(|(id, heading, part)| {
        let cards = Cards::of(part, &outline::groups(part), id, &pictures).to_string();
        (id, heading, part.findings.len(), cards)
    });
    Content {
        title: format!("{}: {}", wording::title(&diff.new), diff.summary()),
        main: DiffPage { diff, parts }.to_string(),
    }
}

struct Pictures<'a> {
    sources: &'a Sources<'a>,
    room: Cell<usize>,
}

impl<'a> Pictures<'a> {
    fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, room: Cell::new(PICTURE_BYTES) }
    }

    fn embed(&self, file: &str) -> Option<String> {
        let bytes = (self.sources.picture)(file).filter(|bytes| bytes.starts_with(b"\x89PNG"))?;
        self.room.set(self.room.get().checked_sub(bytes.len())?);
        Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    diff: &'a Diff,
    /// Id, heading, number of findings and cards.
    parts: [(&'static str, &'static str, usize, String); 5],
}

impl DiffPage<'_> {
    fn runs(&self) -> [(&'static str, &Run); 2] {
        [("From", &self.diff.fixed.run), ("To", &self.diff.new.run)]
    }
}

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    report: &'a Report,
    places: Places,
    cards: Cards,
    map: Option<Map>,
    checklist: String,
    reasons: [(&'static str, Vec<Reason<'a>>); 3],
    log: String,
    inventory: Option<String>,
}

impl ReportPage<'_> {
    /// Where the one target led, if that is not what was entered.
    fn arrived(&self) -> Option<String> {
        let [entered] = &self.report.run.targets[..] else { return None };
        let address = &self.report.pages.first()?.final_url;
        (address.trim_end_matches('/') != entered.trim_end_matches('/')).then(|| line(address, 200))
    }

    fn counts(&self) -> Vec<(&'static str, &'static str, usize)> {
        let counts = self.report.counts;
        let all = [
            ("fail", "failed", counts.fail),
            ("warn", "warned", counts.warn),
            ("pass", "passed", counts.pass),
            ("skip", "not tested", counts.skip),
            ("ignored", "set aside", counts.ignored),
        ];
        all.into_iter().filter(|count| count.0 != "ignored" || count.2 > 0).collect()
    }

    fn is_scored(&self) -> bool {
        self.report.scores.pillars.values().any(Option::is_some)
    }

    fn has_coverage(&self) -> bool {
        let report = self.report;
        self.is_scored()
            || report.pages.len() > 1
            || report.coverage.is_some()
            || !report.stale.is_empty()
            || !report.personas.is_empty()
            || !self.pages_with_tabs().is_empty()
            || self.reasons.iter().any(|part| !part.1.is_empty())
    }

    fn deductions(&self, score: &PillarScore) -> String {
        let each = score.deductions.iter().map(|deduction| {
            let points = (deduction.points * 100.0).round() / 100.0;
            let effects = [
                (points > 0.0).then(|| format!("−{points}")),
                deduction.cap.map(|cap| format!("allows at most {cap}/4")),
            ];
            format!("{} ({})", deduction.check, effects.into_iter().flatten().collect::<Vec<_>>().join(", "))
        });
        line(&each.collect::<Vec<_>>().join(", "), 600)
    }

    /// Each page with a fault at some widths: its name, and those ranges.
    fn strips(&self) -> Vec<(String, Vec<Bar>)> {
        let (least, most) = SWEPT;
        let percent = |width: u32| f64::from(width.clamp(least, most) - least) * 100.0 / f64::from(most - least);
        let strip = |page: &PageSummary| {
            let own = self.report.findings.iter().filter(|it| it.page == page.url || it.also_on.contains(&page.url));
            let ranges = own.filter(|record| record.status.is_flagged()).flat_map(|record| &record.widths);
            let ranges: std::collections::BTreeSet<_> = ranges.collect();
            let bar = |(from, to): &(u32, u32)| (format!("{from}–{to}"), percent(*from), percent(*to) - percent(*from));
            (self.places.subject(&page.url, page.state()), ranges.into_iter().map(bar).collect::<Vec<_>>())
        };
        let pages = self.report.pages.iter().filter(|page| page.state().is_none());
        pages.map(strip).filter(|strip| !strip.1.is_empty()).collect()
    }

    fn pages_with_tabs(&self) -> Vec<&PageSummary> {
        self.report.pages.iter().filter(|page| !page.tabs.is_empty()).collect()
    }
}
