//! A site's scripts, taken apart into the files that they were built from: for coverage, and to tell what has changed.

mod coverage;
mod gaps;
mod outline;
mod script;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use sitegauge_engine_http::Fetcher;
use tokio::sync::OnceCell;
use url::Url;

pub use self::coverage::Tally;
pub use self::gaps::Barrier;
pub use self::script::{File, Script};
use crate::maps::{Served, map_address};

/// The most scripts that imports are followed to.
const MOST_SCRIPTS: usize = 2000;

type Reading = OnceCell<Option<Arc<Script>>>;

/// The scripts that a run has met, each fetched and read once.
#[derive(Default)]
pub struct Build {
    scripts: Mutex<HashMap<Url, Arc<Reading>>>,
}

impl Build {
    /// None if the server does not give it.
    pub async fn script(&self, fetcher: &Fetcher, url: &Url) -> Option<Arc<Script>> {
        let slot = self.scripts.lock().unwrap_or_else(PoisonError::into_inner).entry(url.clone()).or_default().clone();
        let reading = async {
            let mut served = Served::new(fetcher);
            // A single-page app's server answers any address with its shell.
            let text = served.text(url).await.filter(|text| !text.trim_start().starts_with('<'))?;
            let map = match map_address(&text).filter(|_| !script::is_library(url.path())) {
                Some(address) => served.map(url.as_str(), address).await,
                None => None,
            };
            let url = url.clone();
            tokio::task::spawn_blocking(move || Arc::new(Script::read(url, text, map.as_deref()))).await.ok()
        };
        slot.get_or_init(|| reading).await.clone()
    }

    /// These scripts, and then all that they import, whether a page has loaded it or not.
    pub async fn with_imports(&self, fetcher: &Fetcher, mut urls: Vec<Url>) -> Vec<Arc<Script>> {
        let mut seen: HashSet<Url> = urls.iter().cloned().collect();
        let mut scripts = Vec::new();
        let mut next = 0;
        while let Some(url) = urls.get(next).filter(|_| next < MOST_SCRIPTS) {
            next += 1;
            let Some(script) = self.script(fetcher, url).await else { continue };
            urls.extend(script.imports.iter().filter(|import| seen.insert((*import).clone())).cloned());
            scripts.push(script);
        }
        scripts
    }
}
