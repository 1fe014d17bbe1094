//! Reads one other page of the site, to learn what the site repeats.

use std::collections::HashSet;

use serde_json::json;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::access::LinkedPage;
use sitegauge_core::{EngineError, NodeRef, Snapshot, limits, site};
use sitegauge_driver::Visit;

use super::Subject;

static LINKED_PAGE: Script = Script { name: "linkedPage", source: include_str!("linked_page.js"), uses: &[] };

/// Links that are tried until one gives a page.
const TRIES: usize = 3;

/// The first other pages of the site that a page links to.
pub fn linked_pages(visit: &Visit, snapshot: &Snapshot) -> Vec<url::Url> {
    let Some(here) = snapshot.url() else { return Vec::new() };
    let folder = |url: &url::Url| url.path().trim_end_matches("index.html").to_owned();
    let is_other_page = |link: NodeRef<'_>| {
        let url = link.href().filter(|url| url.origin() == here.origin() && folder(url) != folder(here))?;
        let extension = url.path().rsplit('/').next().and_then(|file| file.rsplit_once('.')).map(|file| file.1);
        let is_page =
            extension.is_none_or(|extension| extension.contains("htm") || ["php", "aspx", "jsp"].contains(&extension));
        let allowed = !link.has_attr("download") && visit.safe_mode.forbids_anchor(link, &url).is_none();
        (is_page && allowed).then(|| site::without_fragment(&url))
    };
    let mut seen = HashSet::new();
    let links = snapshot.elements().filter(|node| node.is_link() && node.in_main_frame());
    links.filter_map(is_other_page).filter(|url| seen.insert(url.clone())).take(TRIES).collect()
}

pub async fn read(subject: Subject<'_>) -> Result<Option<LinkedPage>, EngineError> {
    let urls = linked_pages(subject.visit, subject.snapshot);
    if urls.is_empty() {
        return Ok(None);
    }
    let argument = json!({"urls": urls, "limit": limits::DOCUMENT_BYTES});
    let page: Option<LinkedPage> = LINKED_PAGE.call("read", argument).run(subject.page).await?;
    page.map(Some)
        .ok_or_else(|| EngineError::Failed("no linked page could be read, to learn what the site repeats".into()))
}
