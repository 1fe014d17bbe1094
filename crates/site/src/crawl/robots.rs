//! What a site says about being crawled: its robots.txt and its sitemaps.

use std::collections::VecDeque;
use std::io::Read;

use flate2::read::GzDecoder;
use sitegauge_core::limits;
use sitegauge_engine_http::Ask;
use texting_robots::Robot;
use url::Url;

use crate::Site;
use crate::sitemap;

const MOST_SITEMAPS: usize = 10;
/// Endings of addresses that are files to download, not pages.
const FILES: &str = "7z avi avif bz2 css csv deb dmg doc docx epub exe gif gz ico ics jpeg jpg js json map md mov mp3 mp4 msi \
                     odt ogg pdf pkg png ppt pptx py rss rst svg tar tgz ttf txt wav webm webp whl woff woff2 xls xlsx xml xz yaml zip";

pub struct Directions {
    origin: url::Origin,
    robot: Option<Robot>,
    pub sitemap: Vec<Url>,
}

impl Directions {
    pub async fn fetch(site: &Site, page: &Url) -> Self {
        let at = |path: &str| page.join(path).unwrap_or_else(|_| page.clone());
        let robot = download(site, &at("/robots.txt")).await.and_then(|text| Robot::new("sitegauge", &text).ok());
        let named = robot.iter().flat_map(|robot| &robot.sitemaps).filter_map(|address| page.join(address).ok());
        let mut queue: VecDeque<Url> = named.collect();
        if queue.is_empty() {
            queue.push_back(at("/sitemap.xml"));
        }
        let mut pages = Vec::new();
        for _ in 0..MOST_SITEMAPS {
            let Some(address) = queue.pop_front() else { break };
            let Some(bytes) = download(site, &address).await else { continue };
            let found = sitemap::parse(&String::from_utf8_lossy(&bytes)).unwrap_or_default();
            queue.extend(found.sitemaps.iter().filter_map(|address| page.join(address).ok()));
            pages.extend(found.pages.iter().filter_map(|address| page.join(address).ok()));
        }
        Self { origin: page.origin(), robot, sitemap: pages }
    }

    /// Whether robots.txt lets a crawl go there.
    pub fn allows(&self, url: &Url) -> bool {
        self.robot.as_ref().is_none_or(|robot| robot.allowed(url.as_str()))
    }

    /// Whether a link with this label leads to a page of the site that is safe to open.
    pub fn is_a_page(&self, site: &Site, url: &Url, label: &str) -> bool {
        let ending = url.path().rsplit_once('.').map(|parts| parts.1.to_lowercase()).unwrap_or_default();
        url.origin() == self.origin
            && !FILES.split_whitespace().any(|file| file == ending)
            && site.safe_mode.forbids_link(label, url).is_none()
    }
}

async fn download(site: &Site, url: &Url) -> Option<Vec<u8>> {
    let fetched = site.fetcher.fetch(url, Ask::File, &[]).await;
    let body = fetched.body.filter(|_| fetched.load.problem().is_none())?;
    if !url.path().ends_with(".gz") {
        return Some(body.bytes.to_vec());
    }
    let mut unpacked = Vec::new();
    GzDecoder::new(&*body.bytes).take(limits::DOCUMENT_BYTES as u64).read_to_end(&mut unpacked).ok()?;
    Some(unpacked)
}
