//! Walks a job's targets and, in a crawl, the pages that they lead to.

mod frontier;
mod robots;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{FutureExt, StreamExt};
use sitegauge_core::Heartbeat;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::text::{Setting, count};
use sitegauge_core::{Snapshot, site};
use tokio::sync::{Semaphore, mpsc, oneshot};
use url::Url;

use self::frontier::{Frontier, Page, Rank};
use self::robots::Directions;
use crate::Entry;

const MAX_PAGES: usize = 80;
/// Results wait for those of earlier pages. This many to each job keep one slow page from idling the rest.
const LOOK_AHEAD: usize = 8;

/// Where a page leads.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Leads {
    /// The page's address after redirects.
    pub reached: Option<Url>,
    /// Each link's address and label, and whether it is in the navigation.
    links: Vec<(Url, String, bool)>,
}

impl Leads {
    /// Adds addresses that no link of the page as loaded has, each with the label of what leads there.
    pub fn and(mut self, more: impl Iterator<Item = (Url, String)>) -> Self {
        let mut taken: HashMap<String, usize> = HashMap::new();
        for (url, label) in more {
            // Each row of a table leads to a page like the last one's.
            let alike = taken.entry(frontier::shape(&url)).or_default();
            *alike += 1;
            self.links.extend((*alike <= frontier::FAIR_SHARE).then_some((url, label, false)));
        }
        self
    }

    /// Adds the links of the same page on another site, each at the address that `here` gives it on this one.
    pub fn and_those_of_twin(mut self, twin: &Snapshot, here: impl Fn(&Url) -> Option<Url>) -> Self {
        self.links.extend(Self::of(twin).links.into_iter().filter_map(|link| Some((here(&link.0)?, link.1, link.2))));
        self
    }

    /// Keeps the links to these addresses.
    pub fn within(mut self, is_wanted: impl Fn(&Url) -> bool) -> Self {
        self.links.retain(|link| is_wanted(&link.0));
        self
    }

    /// Leads to the same pages with one bare link to each, since an index may have thousands into a few.
    pub fn distinct(mut self, safe_mode: &SafeMode) -> Self {
        let mut seen = HashSet::new();
        let origin = self.reached.as_ref().map(Url::origin);
        self.links.retain_mut(|(url, label, in_navigation)| {
            let may_follow = Some(url.origin()) == origin && safe_mode.forbids_link(label, url).is_none();
            if site::element_fragment(url).is_some() {
                url.set_fragment(None);
            }
            *label = String::new();
            may_follow && seen.insert((url.clone(), *in_navigation))
        });
        self.links.shrink_to_fit();
        self
    }

    /// Adds the links of another state of the page.
    pub fn and_those_of(mut self, state: &Snapshot) -> Self {
        self.links.extend(Self::of(state).links);
        self
    }

    pub fn of(snapshot: &Snapshot) -> Self {
        let links = snapshot.elements().filter(|node| !node.has_attr("download")).filter_map(|node| {
            let url = node.href().filter(|_| SafeMode::marked_as_action(node).is_none())?;
            Some((
                url,
                SafeMode::label_of(node),
                node.ancestors().any(|outer| matches!(outer.role(), "navigation" | "banner")),
            ))
        });
        Self { reached: snapshot.url().cloned(), links: links.collect() }
    }
}

/// What a walk left undone.
#[derive(Default)]
pub struct Walked {
    /// Pages that were found and not visited, for the budget.
    over_budget: usize,
    /// Pages that were found and that robots.txt forbids.
    disallowed: HashSet<Url>,
    /// Why robots.txt or a sitemap was not read.
    unread: Vec<String>,
    /// Why the walk was cut short.
    pub stopped: Option<String>,
}

impl Walked {
    /// What the reader of a report should know about the walk.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let left = |pages: usize, why: &str| {
            (pages > 0).then(|| format!("{} found and not visited{why}", count(pages, "page")))
        };
        let over_budget = left(self.over_budget, &format!("; {} raises the budget", Setting("max-pages")));
        let disallowed =
            left(self.disallowed.len(), ", as robots.txt asks; pages that are named as targets are visited");
        [self.stopped.clone(), over_budget, disallowed].into_iter().flatten().chain(self.unread.clone())
    }
}

/// How pages are walked.
pub struct Crawl<'a> {
    /// Without this, only the targets are visited.
    pub follows_links: bool,
    pub max_pages: Option<usize>,
    pub at_once: usize,
    pub heartbeat: &'a Heartbeat,
}

/// Takes a page's leads as soon as they are known, so that other pages need not wait for the rest of its work.
pub struct Signpost(oneshot::Sender<Leads>);

impl Signpost {
    pub fn post(self, leads: Leads) {
        self.0.send(leads).ok();
    }
}

impl Crawl<'_> {
    /// Runs `work` on each page until `stopped` resolves. `done` gets each result in an order that does not depend on
    /// timing, with the page, the number of pages done and the number known.
    pub async fn walk<T, F>(
        &self,
        entries: &[Entry],
        stopped: impl Future<Output = String>,
        work: impl Fn(Entry, Signpost) -> F,
        mut done: impl FnMut(T, &Url, usize, usize),
    ) -> Walked
    where
        F: Future<Output = T> + Send,
    {
        let turns = Semaphore::new(self.at_once);
        let stop = OnceLock::new();
        let known = AtomicUsize::new(0);
        let (queue, mut queued) = mpsc::unbounded_channel();
        let mut search = Search {
            frontier: Frontier::new(entries, self.max_pages.unwrap_or(MAX_PAGES)),
            directions: HashMap::new(),
            walked: Walked::default(),
        };
        let finding = async {
            while let wave = search.frontier.next_wave()
                && !wave.is_empty()
            {
                known.fetch_add(wave.len(), Ordering::Relaxed);
                let enqueue = |page: &Page| {
                    let (signpost, leads) = oneshot::channel();
                    queue.send((page.entry.clone(), Signpost(signpost))).ok();
                    leads
                };
                for (page, leads) in wave.iter().zip(wave.iter().map(enqueue).collect::<Vec<_>>()) {
                    if let Some(leads) = leads.await.ok().filter(|_| self.follows_links && stop.get().is_none()) {
                        search.follow(self, page, leads).await;
                    }
                }
                if stop.get().is_some() {
                    break;
                }
            }
            drop(queue);
        };
        let working = async {
            let pages = futures_util::stream::poll_fn(|context| queued.poll_recv(context)).map(|(entry, signpost)| {
                let url = entry.url.clone();
                // Boxed, or the compiler's proof that a job is `Send` goes deeper than an embedder's recursion limit.
                let work = work(entry, signpost).boxed();
                async {
                    let _turn = turns.acquire().await;
                    if stop.get().is_some() { None } else { Some((url, work.await)) }
                }
            });
            let mut results = pages.buffered(self.at_once * LOOK_AHEAD);
            let mut finished = 0;
            while let Some(result) = results.next().await {
                if let Some((url, result)) = result {
                    finished += 1;
                    done(result, &url, finished, known.load(Ordering::Relaxed));
                }
            }
        };
        let watching = async {
            stop.set(stopped.await).ok();
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = watching => {}
            _ = futures_util::future::join(finding, working) => {}
        }
        let stopped = stop.into_inner();
        Walked { over_budget: if stopped.is_some() { 0 } else { search.frontier.left() }, stopped, ..search.walked }
    }
}

/// What a walk has learnt of its sites.
struct Search {
    frontier: Frontier,
    directions: HashMap<url::Origin, Directions>,
    walked: Walked,
}

impl Search {
    /// Offers the pages that this one leads to.
    async fn follow(&mut self, crawl: &Crawl<'_>, page: &Page, leads: Leads) {
        let Some(reached) = leads.reached else { return };
        self.frontier.mark_seen(&reached);
        // A target may redirect to `www.` or to `https:`; a page that was found must not move the crawl.
        if page.is_target
            && site::same_site(&reached, &page.entry.url)
            && !self.directions.contains_key(&reached.origin())
        {
            let mut found = Directions::fetch(&page.entry.site, &reached, crawl.heartbeat).await;
            crawl.heartbeat.beat();
            self.walked.unread.append(&mut found.warnings);
            for url in
                found.sitemap.iter().filter(|url| found.is_a_page(&page.entry.site, url, "") && found.allows(url))
            {
                self.frontier.offer(url, Rank::Sitemap, page);
            }
            self.directions.insert(reached.origin(), found);
        }
        let Some(directions) = self.directions.get(&reached.origin()) else { return };
        for (url, _, in_navigation) in
            leads.links.iter().filter(|link| directions.is_a_page(&page.entry.site, &link.0, &link.1))
        {
            if directions.allows(url) {
                self.frontier.offer(url, if *in_navigation { Rank::Navigation } else { Rank::Link }, page);
            } else if !site::same_document(url, &reached) {
                self.walked.disallowed.insert(site::without_fragment(url));
            }
        }
    }
}
