//! What a site says about being crawled: its robots.txt and its sitemaps.

use std::collections::{HashSet, VecDeque};
use std::io::Read;

use flate2::read::GzDecoder;
use sitegauge_core::Heartbeat;
use sitegauge_core::evidence::{Fault, Load};
use sitegauge_core::limits;
use sitegauge_core::text::count;
use sitegauge_engine_http::Ask;
use texting_robots::Robot;
use url::Url;

use crate::Site;
use crate::sitemap;

const MOST_SITEMAPS: usize = 200;
/// No further sitemap is read once so many pages are known.
const MOST_PAGES: usize = 50_000;
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// Endings of addresses that are files to download, not pages.
const FILES: &str = "7z avi avif bz2 css csv deb dmg doc docx epub exe gif gz ico ics jpeg jpg js json map md mov mp3 mp4 msi \
                     odt ogg pdf pkg png ppt pptx py rss rst svg tar tgz ttf txt wav webm webp whl woff woff2 xls xlsx xml xz yaml zip";

pub struct Directions {
    origin: url::Origin,
    robot: Option<Robot>,
    /// robots.txt is out of reach, which RFC 9309 counts as forbidding everything.
    is_closed: bool,
    pub sitemap: Vec<Url>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

impl Directions {
    pub async fn fetch(site: &Site, page: &Url, heartbeat: &Heartbeat) -> Self {
        let at = |path: &str| page.join(path).unwrap_or_else(|_| page.clone());
        let mut directions =
            Self { origin: page.origin(), robot: None, is_closed: false, sitemap: Vec::new(), warnings: Vec::new() };
        match download(site, &at("/robots.txt")).await {
            Ok(text) => directions.robot = Robot::new("sitegauge", text.as_bytes()).ok(),
            Err(load) if is_out_of_reach(&load) => {
                let problem = load.problem().unwrap_or_default();
                directions.warnings.push(format!("robots.txt could not be read ({problem}), which forbids a crawl"));
                return Self { is_closed: true, ..directions };
            }
            Err(_) => {}
        }
        let named = directions.robot.iter().flat_map(|robot| &robot.sitemaps);
        let named: VecDeque<Url> = named.filter_map(|address| page.join(address).ok()).collect();
        let guess = named.is_empty().then(|| at("/sitemap.xml"));
        directions.read_sitemaps(site, named, guess, heartbeat).await;
        directions
    }

    /// Nothing is amiss if the `guess` is no sitemap.
    async fn read_sitemaps(
        &mut self,
        site: &Site,
        mut queue: VecDeque<Url>,
        guess: Option<Url>,
        heartbeat: &Heartbeat,
    ) {
        queue.extend(guess.clone());
        let (mut seen, mut unread) = (HashSet::new(), Vec::new());
        while seen.len() < MOST_SITEMAPS
            && self.sitemap.len() < MOST_PAGES
            && let Some(address) = queue.pop_front()
        {
            if !seen.insert(address.clone()) {
                continue;
            }
            let text = download(site, &address).await.map_err(|load| load.problem().unwrap_or_default());
            heartbeat.beat();
            let found = text.and_then(|text| sitemap::parse(&text).map_err(|_| "it is not valid XML".into()));
            let join = |inner: &String| address.join(inner).ok();
            match found {
                Ok(found) if !found.pages.is_empty() || !found.sitemaps.is_empty() => {
                    queue.extend(found.sitemaps.iter().filter_map(join));
                    self.sitemap.extend(found.pages.iter().filter_map(join));
                }
                _ if guess.as_ref() == Some(&address) => {}
                Ok(_) => unread.push(format!("{address} (it lists no page)")),
                Err(problem) => unread.push(format!("{address} ({problem})")),
            }
        }
        if let Some(first) = unread.first() {
            self.warnings.push(format!("{} gave no pages, such as {first}", count(unread.len(), "sitemap")));
        }
        if !queue.is_empty() {
            let left = count(queue.len(), "sitemap");
            self.warnings.push(format!("{left} not read: the limit is {MOST_SITEMAPS} files or {MOST_PAGES} pages"));
        }
    }

    /// Whether robots.txt lets a crawl go there.
    pub fn allows(&self, url: &Url) -> bool {
        !self.is_closed && self.robot.as_ref().is_none_or(|robot| robot.allowed(url.as_str()))
    }

    /// Whether a link with this label leads to a page of the site that is safe to open.
    pub fn is_a_page(&self, site: &Site, url: &Url, label: &str) -> bool {
        let ending = url.path().rsplit_once('.').map(|parts| parts.1.to_lowercase()).unwrap_or_default();
        url.origin() == self.origin
            && !FILES.split_whitespace().any(|file| file == ending)
            && site.safe_mode.forbids_link(label, url).is_none()
    }
}

/// A server's error or no answer at all, as opposed to a file that is not there.
fn is_out_of_reach(load: &Load) -> bool {
    load.status >= Some(500) || matches!(load.fault, Some(Fault::TimedOut | Fault::Dropped | Fault::Throttled))
}

async fn download(site: &Site, url: &Url) -> Result<String, Box<Load>> {
    let fetched = site.fetcher.fetch(url, Ask::File, &[]).await;
    let Some(body) = fetched.body.filter(|_| fetched.load.problem().is_none()) else { return Err(fetched.load.into()) };
    let mut bytes = body.bytes.to_vec();
    // A name's `.gz` proves nothing: with `Content-Encoding` the file has been unpacked on the way.
    if bytes.starts_with(&GZIP) {
        bytes.clear();
        let unpacked = GzDecoder::new(&*body.bytes).take(limits::DOCUMENT_BYTES as u64).read_to_end(&mut bytes);
        unpacked.map_err(|error| Load::failed(url.clone(), error.to_string()))?;
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
