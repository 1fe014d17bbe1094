//! Which pages to visit next. It works in waves, so the choice does not depend on how many run at once.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::Entry;

/// Pages of one shape that are visited before the other shapes have had their turn.
pub const FAIR_SHARE: usize = 3;
/// A shape that keeps leading to itself, as a calendar does, is followed this far.
const LONGEST_CHAIN: u32 = 2;
const MOST_WAITING: usize = 100_000;
const TRACKING_PARAMETERS: [&str; 6] = ["gclid", "fbclid", "msclkid", "mc_cid", "mc_eid", "phpsessid"];

/// How a page was found, in the order in which pages are visited.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Navigation,
    Sitemap,
    Link,
}

pub struct Page {
    pub entry: Entry,
    pub is_target: bool,
    rank: Rank,
    shape: String,
    /// Pages of its own shape that led to it, one after the other.
    chain: u32,
}

pub struct Frontier {
    targets: Vec<Page>,
    waiting: Vec<Page>,
    seen: HashSet<String>,
    taken: HashMap<String, usize>,
    budget: usize,
}

impl Frontier {
    /// Every target is visited, whatever the budget.
    pub fn new(entries: &[Entry], max_pages: usize) -> Self {
        let mut distinct = HashSet::new();
        let targets = entries.iter().filter(|entry| distinct.insert(&entry.url));
        let page = |entry: &Entry| Page {
            entry: entry.clone(),
            is_target: true,
            rank: Rank::Navigation,
            shape: shape(&entry.url),
            chain: 0,
        };
        let targets: Vec<Page> = targets.map(page).collect();
        let seen = entries.iter().map(|entry| identity(&entry.url)).collect();
        Self {
            budget: max_pages.saturating_sub(targets.len()),
            targets,
            waiting: Vec::new(),
            seen,
            taken: HashMap::new(),
        }
    }

    pub fn mark_seen(&mut self, url: &Url) {
        let identity = identity(url);
        if self.seen.insert(identity.clone()) {
            return;
        }
        self.waiting.retain(|page| page.entry.url.path() != url.path() || self::identity(&page.entry.url) != identity);
    }

    pub fn offer(&mut self, url: &Url, rank: Rank, from: &Page) {
        let shape = shape(url);
        let chain = if shape == from.shape { from.chain + 1 } else { 0 };
        if chain > LONGEST_CHAIN || self.waiting.len() >= MOST_WAITING {
            return;
        }
        if self.seen.insert(identity(url)) {
            let url = if is_hash_route(url) { url.clone() } else { sitegauge_core::site::without_fragment(url) };
            let entry = Entry { entered: url.to_string(), url, site: from.entry.site.clone() };
            self.waiting.push(Page { entry, is_target: false, rank, shape, chain });
        } else if rank == Rank::Navigation && from.is_target {
            self.waiting.iter_mut().filter(|page| page.entry.url == *url).for_each(|page| page.rank = rank);
        }
    }

    /// The targets first; then pages of shapes that have not had their share; then a few of the rest.
    pub fn next_wave(&mut self) -> Vec<Page> {
        if !self.targets.is_empty() {
            return std::mem::take(&mut self.targets);
        }
        self.waiting.sort_by_key(|page| page.rank);
        let mut within_share = |page: &mut Page| {
            let taken = self.taken.entry(page.shape.clone()).or_default();
            *taken += 1;
            *taken <= FAIR_SHARE
        };
        let mut wave: Vec<Page> = self.waiting.extract_if(.., &mut within_share).take(self.budget).collect();
        if wave.is_empty() {
            wave = self.waiting.drain(..self.waiting.len().min(self.budget).min(8)).collect();
        }
        self.budget -= wave.len();
        wave
    }

    pub fn left(&self) -> usize {
        self.waiting.len()
    }
}

fn is_hash_route(url: &Url) -> bool {
    sitegauge_core::site::hash_route(url)
        .is_some_and(|route| route.len() > 2 && route.trim_start_matches('!').starts_with('/'))
}

/// The same for every spelling of one page.
fn identity(url: &Url) -> String {
    let path = sitegauge_core::text::percent_decoded(url.path());
    let path =
        ["/index.html", "/index.htm", "/index.php"].iter().find_map(|index| path.strip_suffix(index)).unwrap_or(&path);
    let is_tracking =
        |name: &str| name.starts_with("utm_") || TRACKING_PARAMETERS.contains(&name.to_lowercase().as_str());
    let mut query: Vec<_> = url.query_pairs().filter(|pair| !is_tracking(&pair.0)).collect();
    query.sort();
    let route = url.fragment().filter(|_| is_hash_route(url)).unwrap_or_default();
    format!("{}{} {query:?} {route}", url.origin().ascii_serialization(), path.trim_end_matches('/'))
}

/// The same for pages that differ only in numbers and query values.
pub fn shape(url: &Url) -> String {
    let mut path: Vec<char> =
        url.path().chars().map(|letter| if letter.is_ascii_digit() { '0' } else { letter }).collect();
    path.dedup_by(|a, b| (*a, *b) == ('0', '0'));
    format!("{}{}{}", url.authority(), String::from_iter(path), if url.query().is_some() { "?" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("https://example.com{path}").parse().unwrap()
    }

    #[test]
    fn spellings_of_one_page_are_one() {
        for spelling in ["/docs/", "/docs/index.html", "/docs#intro", "/%64ocs?utm_source=mail", "/docs?"] {
            assert_eq!(identity(&url(spelling)), identity(&url("/docs")), "{spelling}");
        }
        assert_eq!(identity(&url("/?a=1&b=2")), identity(&url("/?b=2&a=1")));
        assert_ne!(identity(&url("/?page=1")), identity(&url("/?page=2")));
        assert_ne!(identity(&url("/#/prices")), identity(&url("/")));
    }

    #[test]
    fn a_calendar_has_one_shape() {
        assert_eq!(shape(&url("/events/2031/7")), shape(&url("/events/2032/11")));
        assert_ne!(shape(&url("/events")), shape(&url("/prices")));
    }
}
