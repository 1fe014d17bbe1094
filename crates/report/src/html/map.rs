//! The map: each page as a tree of its states, with their pictures, their failures and where the run stopped.

use std::collections::{BTreeMap, HashMap};

use askama::Template;
use sitegauge_core::report::{MapState, PageSummary, Record, Report};
use sitegauge_core::steps::Step;
use sitegauge_core::text::count;

use super::Pictures;
use super::cards::Cards;
use crate::wording::{Places, line};

/// Pages start open while the map has no more states than this.
const OPEN_STATES: usize = 12;
/// How many controls are named for one reason to stop.
const NAMED: usize = 3;

#[derive(Template)]
#[template(path = "map.html")]
pub(super) struct Map {
    pages: Vec<Page>,
}

struct Page {
    name: String,
    facts: String,
    failures: usize,
    is_open: bool,
    root: String,
}

#[derive(Template)]
#[template(path = "state.html")]
struct State {
    name: String,
    picture: Option<String>,
    /// A check, how often it fails here, and the id of its cards.
    failures: Vec<(String, usize, String)>,
    /// Controls, and why the run did not get beyond them.
    stops: Vec<(String, String)>,
    /// The states that lie behind it, drawn.
    next: Vec<String>,
}

impl Map {
    /// None for a run that operated nothing.
    pub fn of(report: &Report, cards: &Cards, pictures: &Pictures<'_>) -> Option<Self> {
        let places = Places::of(report);
        let mut failures: HashMap<_, Vec<&Record>> = HashMap::new();
        for record in report.failures() {
            let pages = std::iter::once(&record.page).chain(&record.also_on);
            pages.for_each(|page| failures.entry((page, record.state())).or_default().push(record));
        }
        let is_open = report.pages.iter().map(|page| page.map.len()).sum::<usize>() <= OPEN_STATES;
        let page = |page: &PageSummary| {
            let failures = failures.get(&(&page.url, page.state())).map_or(&[][..], Vec::as_slice);
            let stops: usize = page.map.iter().map(|state| state.stops.len()).sum();
            let facts = [
                Some(count(page.map.len(), "state")),
                (stops > 0).then(|| count(stops, "stop")),
                page.carried.as_ref().map(|_| "carried".into()),
                page.changed.as_ref().map(|change| format!("tested, since {}", line(change, 200))),
            ];
            let root = Tree::new(&page.map, failures, cards, pictures).draw(0)?;
            let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
            Some(Page { name: places.subject(&page.url, page.state()), facts, failures: failures.len(), is_open, root })
        };
        let pages: Vec<_> = report.pages.iter().filter_map(page).collect();
        (!pages.is_empty() && report.pages.iter().any(|page| page.coverage.is_some())).then_some(Self { pages })
    }
}

/// One page's states. The first is the page as loaded.
struct Tree<'a> {
    states: &'a [MapState],
    /// For each state, the one that it lies behind.
    parents: Vec<Option<usize>>,
    /// Each with the state that it holds in.
    failures: Vec<(usize, &'a Record)>,
    cards: &'a Cards,
    pictures: &'a Pictures<'a>,
}

impl<'a> Tree<'a> {
    fn new(states: &'a [MapState], failures: &[&'a Record], cards: &'a Cards, pictures: &'a Pictures<'a>) -> Self {
        let last_on = |way: &[Step]| MapState::last_on(states, way);
        let parent =
            |(index, state): (usize, &MapState)| Some(last_on(state.via.split_last()?.1)).filter(|_| index > 0);
        let failures = failures.iter().map(|record| (last_on(&record.via), *record)).collect();
        Self { states, parents: states.iter().enumerate().map(parent).collect(), failures, cards, pictures }
    }

    fn draw(&self, index: usize) -> Option<String> {
        let state = self.states.get(index)?;
        let known = self.parents[index].map_or(0, |parent| self.states[parent].via.len());
        let steps: Vec<_> = state.via.iter().skip(known).map(Step::to_string).collect();
        let mut checks: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, record) in self.failures.iter().filter(|failure| failure.0 == index) {
            *checks.entry(&record.check).or_default() += 1;
        }
        let section_of =
            |check: &str| self.cards.sections.iter().find(|it| it.check == check).map_or("log", |it| &it.id).to_owned();
        let mut reasons: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        state.stops.iter().for_each(|stop| reasons.entry(&stop.reason).or_default().push(&stop.label));
        let state = State {
            name: if steps.is_empty() { "as loaded".into() } else { line(&steps.join(", then "), 200) },
            picture: state.picture.as_ref().and_then(|file| self.pictures.embed(file)),
            failures: checks.into_iter().map(|(check, number)| (line(check, 100), number, section_of(check))).collect(),
            stops: reasons.into_iter().map(|(reason, labels)| (named(&labels), line(reason, 200))).collect(),
            next: (1..self.states.len())
                .filter(|next| self.parents[*next] == Some(index))
                .filter_map(|next| self.draw(next))
                .collect(),
        };
        Some(state.to_string())
    }
}

fn named(labels: &[&str]) -> String {
    let names: Vec<_> = labels
        .iter()
        .filter(|label| !label.is_empty())
        .take(NAMED)
        .map(|label| format!("“{}”", line(label, 40)))
        .collect();
    match labels.len() - names.len() {
        0 => names.join(", "),
        all if names.is_empty() => count(all, "control"),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
