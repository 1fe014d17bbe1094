//! Which pages of a site are compared, and which page of one side is which page of the other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use sitegauge_core::text::Setting;
use sitegauge_core::{Snapshot, site};
use sitegauge_engine_http::Ask;
use sitegauge_site::Entry;
use sitegauge_site::crawl::Leads;
use url::{Position, Url};

use super::Compare;
use super::baseline::Stored;
use sitegauge_job::Error;
use sitegauge_job::session::Session;
use sitegauge_job::shards;

/// The page of a Storybook build that shows one story.
const STORY_PAGE: &str = "iframe.html";

pub(super) struct Pages<'a> {
    /// Where the walk starts, on the actual side.
    pub entries: Vec<Entry>,
    target: &'a Entry,
    reference: Option<&'a Entry>,
    /// For each side, the address that paths start from.
    roots: [Url; 2],
    /// For each side, the ids of its stories, if these are Storybook builds.
    stories: Option<[BTreeSet<String>; 2]>,
}

#[derive(Deserialize)]
struct StoryIndex {
    entries: BTreeMap<String, Story>,
}

#[derive(Deserialize)]
struct Story {
    r#type: String,
}

impl<'a> Pages<'a> {
    /// None for a comparison of one page.
    pub async fn of(job: &Compare, session: &'a Session, baseline: Option<&Stored>) -> Result<Option<Self>, Error> {
        let Some(target) = session.entries.first() else { return Ok(None) };
        let reference = session.entries.get(1);
        let stored = baseline.and_then(Stored::paths).transpose()?;
        let is_site = job.crawl || !job.pages.is_empty() || stored.is_some();
        let is_local_storybook =
            ["index.json", STORY_PAGE].iter().all(|file| Path::new(&job.actual).join(file).is_file());
        let stories =
            if is_site || (is_local_storybook && baseline.is_none()) { stories_of(target).await } else { None };
        if !is_site && stories.is_none() {
            let one_page = || Error::Input(format!("one page cannot be split; leave out {}", Setting("shard")));
            return job.shard.map_or(Ok(None), |_| Err(one_page()));
        }
        let folders = [target, reference.unwrap_or(target)].map(|entry| joined(&entry.url, "."));
        // Two copies of a site may lie in different folders of their servers.
        let is_in_folder = stories.is_some() || folders[0].path() != folders[1].path();
        let roots = folders.map(|folder| if is_in_folder { folder } else { joined(&folder, "/") });
        let mut pages = Self { entries: Vec::new(), target, reference, roots, stories: None };
        if let Some(own) = stories {
            let other = if let Some(reference) = reference { stories_of(reference).await } else { None };
            pages.stories = Some([own, other.unwrap_or_default()]);
        }
        let mut paths: Vec<String> = match &pages.stories {
            _ if !job.pages.is_empty() => job.pages.iter().map(|page| pages.listed_path(page)).collect(),
            Some(stories) => stories.iter().flatten().cloned().chain(stored.into_iter().flatten()).collect(),
            None => {
                let first = (job.crawl || stored.is_none()).then(|| pages.of_target());
                first.into_iter().chain(stored.into_iter().flatten()).collect()
            }
        };
        let mut seen = BTreeSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        job.shard.iter().try_for_each(|shard| shards::require_valid(*shard, job.crawl && pages.stories.is_none()))?;
        let part = shards::part(&paths, job.shard.unwrap_or((1, 1)));
        pages.entries = part.iter().map(|path| pages.entry(target, 0, path)).collect();
        Ok(Some(pages))
    }

    /// The path of the target's own page.
    pub fn of_target(&self) -> String {
        self.path_on(0, &self.target.url).unwrap_or("/".into())
    }

    /// None for an address outside the actual side.
    pub fn path_of(&self, url: &Url) -> Option<String> {
        match self.stories {
            Some(_) => url.query_pairs().find(|pair| pair.0 == "id").map(|pair| pair.1.into_owned()),
            None => self.path_on(0, url),
        }
    }

    /// The same page on a live reference.
    pub fn twin(&self, entry: &Entry) -> Option<Entry> {
        let reference = self.reference?;
        Some(if entry.url == self.target.url {
            reference.clone()
        } else {
            self.entry(reference, 1, &self.path_of(&entry.url)?)
        })
    }

    /// Whether a side may be without this page. Without the target itself, there is nothing to compare.
    pub fn may_lack(&self, url: &Url) -> bool {
        *url != self.target.url
    }

    /// Whether the side is a Storybook build without this story. Its story page answers for any id.
    pub fn lacks_story(&self, url: &Url, is_reference: bool) -> bool {
        let stories = self.stories.as_ref().map(|stories| &stories[usize::from(is_reference)]);
        stories.is_some_and(|stories| self.path_of(url).is_none_or(|id| !stories.contains(&id)))
    }

    /// Where a page leads on either side, as addresses on the actual one.
    pub fn leads(&self, [actual, reference]: [Option<&Snapshot>; 2]) -> Leads {
        if self.stories.is_some() {
            return Leads::default();
        }
        let mut leads = actual.map(Leads::of).unwrap_or_default();
        if let Some(twin) = reference {
            leads = leads.and_those_of_twin(twin, |url| Some(self.address(0, &self.path_on(1, url)?)));
            leads.reached.get_or_insert_with(|| self.target.url.clone());
        }
        leads.within(|url| self.path_of(url).is_some())
    }

    fn path_on(&self, side: usize, url: &Url) -> Option<String> {
        let root = &self.roots[side];
        // A site may send its visitors on to `www.` or to `https:`.
        let inside =
            url.path().strip_prefix(root.path()).filter(|_| site::same_site(url, root) && url.port() == root.port())?;
        let inside =
            inside.strip_suffix("index.html").filter(|rest| rest.is_empty() || rest.ends_with('/')).unwrap_or(inside);
        let end = if site::hash_route(url).is_some() { Position::AfterFragment } else { Position::AfterQuery };
        Some(format!("/{inside}{}", &url[Position::AfterPath..end]))
    }

    fn listed_path(&self, listed: &str) -> String {
        let listed = listed.trim();
        match Url::parse(listed).ok().filter(site::is_web) {
            _ if self.stories.is_some() => listed.into(),
            Some(url) => {
                let here = joined(&self.roots[0], &url[Position::BeforePath..]);
                self.path_on(0, &here).unwrap_or_else(|| url[Position::BeforePath..].into())
            }
            None => self.path_on(0, &self.address(0, listed)).unwrap_or_else(|| listed.into()),
        }
    }

    fn address(&self, side: usize, path: &str) -> Url {
        if self.stories.is_none() {
            // The dot keeps a path from being read as another host or scheme.
            return joined(&self.roots[side], &format!("./{}", path.trim_start_matches('/')));
        }
        let mut url = joined(&self.roots[side], STORY_PAGE);
        url.query_pairs_mut().append_pair("id", path).append_pair("viewMode", "story");
        url
    }

    fn entry(&self, target: &Entry, side: usize, path: &str) -> Entry {
        if self.stories.is_none() && self.path_on(side, &target.url).as_deref() == Some(path) {
            return target.clone();
        }
        let url = self.address(side, path);
        Entry { entered: format!("{path} of {}", target.entered), url, site: target.site.clone() }
    }
}

fn joined(base: &Url, relative: &str) -> Url {
    base.join(relative).unwrap_or_else(|_| base.clone())
}

async fn stories_of(target: &Entry) -> Option<BTreeSet<String>> {
    let body = target.site.fetcher.fetch(&joined(&target.url, "index.json"), Ask::File, &[]).await.body?;
    let index: StoryIndex = serde_json::from_slice(&body.bytes).ok()?;
    let stories = index.entries.into_iter().filter(|entry| entry.1.r#type == "story").map(|entry| entry.0);
    Some(stories.collect::<BTreeSet<_>>()).filter(|stories| !stories.is_empty())
}
