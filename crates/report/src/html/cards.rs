//! Problems as cards.

use std::collections::{HashMap, HashSet};

use askama::Template;
use sitegauge_core::Status;
use sitegauge_core::report::{Problem, Record, Report};
use sitegauge_core::text::count;
use url::Url;

use super::Pictures;
use crate::outline::Group;
use crate::wording::{self, Places, line};

/// How many cards of one check are open, for failures and for warnings, and how many there are at most.
const OPEN_CARDS: [usize; 2] = [4, 2];
const CARDS: usize = 25;
const OPEN_PLACES: usize = 3;
const PLACES: usize = 20;
const SHORT_SELECTOR: usize = 48;

#[derive(Template)]
#[template(path = "cards.html")]
pub(super) struct Cards {
    pub sections: Vec<Section>,
}

pub(super) struct Section {
    pub id: String,
    pub check: String,
    pub status: &'static str,
    pub size: String,
    pub findings: usize,
    about: String,
    cards: Folded<Card>,
}

#[derive(Template)]
#[template(path = "card.html")]
struct Card {
    status: &'static str,
    cause: String,
    tags: Vec<String>,
    expected: Option<String>,
    measured: Option<String>,
    fix: Option<Vec<(bool, String)>>,
    /// Caption and address.
    pictures: Vec<(String, String)>,
    places: Folded<Place>,
}

#[derive(Clone, PartialEq, Eq, Hash, Template)]
#[template(path = "place.html")]
struct Place {
    label: Option<String>,
    /// The selector if it is short or the card's first, and otherwise the element's tag and classes.
    name: Option<String>,
    selector: Option<String>,
    pages: Option<String>,
    link: Option<String>,
    viewports: Option<String>,
    way: Option<String>,
    source: Option<String>,
    no_source: Option<String>,
    /// The run that measured it, if that is an earlier one.
    carried: Option<String>,
    /// What was measured here, where the card does not say so already.
    actual: Option<String>,
}

/// A list whose start is shown, whose middle opens on request, and whose end is left to the log.
struct Folded<T> {
    open: Vec<T>,
    closed: Vec<T>,
    left_out: usize,
}

impl<T> Folded<T> {
    fn of(mut items: impl Iterator<Item = T>, total: usize, open: usize, most: usize) -> Self {
        let shown = items.by_ref().take(open).collect();
        Self { open: shown, closed: items.take(most - open).collect(), left_out: total.saturating_sub(most) }
    }

    fn more(&self, noun: &str) -> String {
        count(self.closed.len() + self.left_out, &format!("more {noun}"))
    }
}

impl Cards {
    pub fn of(report: &Report, groups: &[Group<'_>], id: &str, pictures: &Pictures<'_>) -> Self {
        let places = Places::of(report);
        let section = |(index, group): (usize, &Group<'_>)| {
            let info = pictures.sources.checks.iter().find(|info| info.id == group.check);
            let cards = group.problems.iter().filter_map(|problem| card(problem, &places, pictures));
            let open = OPEN_CARDS[usize::from(group.status != Status::Fail)];
            Section {
                id: format!("{id}check-{}", index + 1),
                check: line(group.check, 100),
                status: group.status.name(),
                size: group.size(),
                findings: group.findings().count(),
                about: info.map(|info| info.summary().replace('`', "")).unwrap_or_default(),
                cards: Folded::of(cards, group.problems.len(), open, CARDS),
            }
        };
        Self { sections: groups.iter().enumerate().map(section).collect() }
    }
}

fn card(problem: &Problem<'_>, places: &Places, pictures: &Pictures<'_>) -> Option<Card> {
    // The finding in the picture leads, so that the card's figures and its picture agree.
    let mut findings = problem.findings.clone();
    findings.sort_by_key(|record| record.pictures.is_empty());
    let lead = *findings.first()?;
    let name = wording::label(lead).or_else(|| wording::element(lead)).unwrap_or_else(|| "The page".into());
    let captions = match lead.pictures.len() {
        2 => vec![format!("{name} before the click"), "After the click".into()],
        _ => vec![lead.viewports.first().map_or(name.clone(), |viewport| format!("{name} at {}", line(viewport, 20)))],
    };
    let embedded =
        lead.pictures.iter().zip(captions).filter_map(|(file, caption)| Some((caption, pictures.embed(file)?)));
    let tags = [
        lead.severity.map(|severity| format!("{severity:?} severity")),
        lead.confidence.map(|confidence| format!("{confidence:?} confidence")),
        (!lead.wcag.is_empty()).then(|| format!("WCAG {}", lead.wcag.join(", "))),
        (!lead.act.is_empty()).then(|| format!("ACT {}", lead.act.join(", "))),
        wording::signs(problem),
    ];
    let listed = told_apart(findings.iter().map(|record| place(record, lead, places)).collect());
    let total = listed.len();
    Some(Card {
        status: problem.status.name(),
        cause: as_heading(line(problem.cause, 300)),
        tags: tags.into_iter().flatten().map(|tag| line(&tag, 100)).collect(),
        expected: lead.expected.as_ref().map(|expected| line(expected, 600)),
        measured: (lead.actual != problem.cause || lead.expected.is_some()).then(|| line(&lead.actual, 1000)),
        fix: lead.fix.as_deref().map(wording::code_spans),
        pictures: embedded.collect(),
        places: Folded::of(listed.into_iter(), total, OPEN_PLACES, PLACES),
    })
}

/// Places that would read alike show their selectors, and those that still would are listed once.
fn told_apart(mut places: Vec<Place>) -> Vec<Place> {
    let as_read = |place: &Place| Place { selector: None, ..place.clone() };
    let mut times: HashMap<Place, usize> = HashMap::new();
    for place in &places {
        *times.entry(as_read(place)).or_default() += 1;
    }
    for place in places.iter_mut().filter(|place| times.get(&as_read(place)) > Some(&1)) {
        place.name = place.selector.clone();
    }
    let mut listed = HashSet::new();
    places.retain(|place| !place.is_empty() && listed.insert(place.clone()));
    places
}

/// With a capital, unless it starts with a name from code, an address or a figure.
fn as_heading(mut cause: String) -> String {
    let is_word = cause.split(' ').next().is_some_and(|first| first.bytes().all(|letter| letter.is_ascii_lowercase()));
    cause.get_mut(..1).filter(|_| is_word).into_iter().for_each(str::make_ascii_uppercase);
    cause
}

fn place(record: &Record, lead: &Record, places: &Places) -> Place {
    let is_reachable = |url: &Url| matches!(url.scheme(), "http" | "https") && !sitegauge_core::site::is_loopback(url);
    Place {
        label: wording::label(record),
        name: wording::selector(record)
            .filter(|selector| selector.len() <= SHORT_SELECTOR || std::ptr::eq(record, lead))
            .or_else(|| wording::element(record)),
        selector: wording::selector(record),
        pages: places.pages(record),
        link: Url::parse(&record.page).ok().filter(is_reachable).map(String::from),
        viewports: places.viewports(record),
        way: wording::way(record),
        source: wording::source(record),
        no_source: record.no_source.as_ref().map(|reason| line(reason, 200)),
        carried: record.carried.as_ref().map(|run| line(run, 80)),
        actual: (record.actual != lead.actual).then(|| line(&record.actual, 300)),
    }
}

impl Place {
    fn is_empty(&self) -> bool {
        [&self.selector, &self.pages, &self.viewports, &self.source, &self.no_source, &self.carried, &self.actual]
            .iter()
            .all(|part| part.is_none())
    }
}
