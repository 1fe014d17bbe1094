//! Fetches scripts and source maps, and says where a served position comes from.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_core::Page;
use sitegauge_core::site::is_web;
use sitegauge_core::text::percent_decoded;
use sitegauge_engine_http::{Ask, Fetcher};
use sourcemap::{DecodedMap, SourceMap};
use url::Url;

use crate::tree::{Tree, is_dependency};

pub const MAP_COMMENT: &str = "//# sourceMappingURL=";

/// The address in a script's last comment.
pub fn map_address(script: &str) -> Option<&str> {
    script.rsplit_once(MAP_COMMENT)?.1.split_whitespace().next()
}

/// A file that a served one was built from.
pub struct Input<'a> {
    /// Its address or, failing that, its name as the map gives it.
    address: String,
    pub path: String,
    /// It belongs to a package, or the map asks debuggers to pass over it.
    pub is_foreign: bool,
    pub text: Option<&'a str>,
}

/// A position in a file that a served one was built from.
pub struct Original {
    /// The file's address or, failing that, its name as the map gives it.
    pub address: String,
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// It belongs to a package, or the map asks debuggers to pass over it.
    pub is_foreign: bool,
    /// That line as it was at the build, where the map holds it.
    built_from: Option<String>,
}

impl Original {
    /// A file that has changed since the build no longer has that line there, and is not named.
    pub fn file_in(&self, tree: &Tree) -> Option<String> {
        let is_current = |written: &str| self.built_from.as_ref().is_none_or(|built| built.trim() == written.trim());
        tree.locate(&self.path, self.line, is_current)
    }
}

/// A source map, and the address that its files' names are relative to.
pub struct Map {
    map: SourceMap,
    base: Option<Url>,
}

impl Map {
    /// The position is counted from 0.
    pub fn original(&self, line: u32, column: u32) -> Option<Original> {
        let token = self.map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
        let Input { address, path, is_foreign, .. } = self.source(token.get_src_id())?;
        let built_from = token.get_source_view().and_then(|text| text.get_line(token.get_src_line()));
        let line = token.get_src_line().checked_add(1)?;
        Some(Original { address, path, line, is_foreign, built_from: built_from.map(String::from) })
    }

    /// In the order of their ids.
    pub fn sources(&self) -> impl Iterator<Item = Input<'_>> {
        (0..self.map.get_source_count()).filter_map(|id| self.source(id))
    }

    /// In the order of the served file.
    pub fn tokens(&self) -> impl Iterator<Item = sourcemap::Token<'_>> {
        self.map.tokens()
    }

    fn source(&self, id: u32) -> Option<Input<'_>> {
        let name = self.map.get_source(id)?;
        let url = self.base.as_ref().and_then(|base| base.join(name).ok());
        // Webpack's `webpack://app/./src/a.js` and Turbopack's `turbopack:///[project]/a.js` end in the path too.
        let path = percent_decoded(url.as_ref().map_or(name, Url::path));
        Some(Input {
            is_foreign: is_dependency(&path) || self.map.ignore_list().any(|ignored| *ignored == id),
            address: url.map_or(name.into(), String::from),
            path,
            text: self.map.get_source_contents(id),
        })
    }
}

/// What has been fetched for one page.
pub struct Served<'a> {
    fetcher: &'a Fetcher,
    texts: HashMap<Url, Option<Arc<str>>>,
    /// By the address of the file, and that of its map.
    maps: HashMap<(String, String), Option<Arc<Map>>>,
    /// The maps that a browser has named, by the name of their script.
    evaluated: HashMap<Url, Option<Arc<Map>>>,
}

impl<'a> Served<'a> {
    pub fn new(fetcher: &'a Fetcher) -> Self {
        Self { fetcher, texts: HashMap::new(), maps: HashMap::new(), evaluated: HashMap::new() }
    }

    pub async fn text(&mut self, url: &Url) -> Option<Arc<str>> {
        if !self.texts.contains_key(url) && is_web(url) {
            let fetched = self.fetcher.fetch(url, Ask::File, &[]).await;
            let body = fetched.body.filter(|_| fetched.load.problem().is_none());
            self.texts.insert(url.clone(), body.map(|body| body.text().into()));
        }
        self.texts.get(url)?.clone()
    }

    /// Asks a page for the maps of those scripts that cannot be fetched, as evaluated modules and server components.
    pub async fn ask_for_maps(&mut self, page: &dyn Page, scripts: impl Iterator<Item = Url>) {
        let unknown: HashSet<_> = scripts.filter(|url| !is_web(url) && !self.evaluated.contains_key(url)).collect();
        let unknown = Vec::from_iter(unknown);
        if !unknown.is_empty()
            && let Ok(addresses) = page.source_maps(&unknown).await
        {
            for (script, address) in unknown.into_iter().zip(addresses) {
                let Some(address) = address else { continue };
                let map = self.map(page.load().final_url.as_str(), &address).await;
                self.evaluated.insert(script, map);
            }
        }
    }

    /// The map that a script names in its last comment.
    pub async fn map_of_script(&mut self, url: &Url) -> Option<Arc<Map>> {
        if let Some(map) = self.evaluated.get(url) {
            return map.clone();
        }
        let text = self.text(url).await?;
        self.map(url.as_str(), map_address(&text)?).await
    }

    /// The map at `address`, as the file at `served` gives it.
    pub async fn map(&mut self, served: &str, address: &str) -> Option<Arc<Map>> {
        let key = (served.to_owned(), address.to_owned());
        if !self.maps.contains_key(&key) {
            let map = self.load(Url::parse(served).ok(), address).await;
            self.maps.insert(key.clone(), map.map(Arc::new));
        }
        self.maps.get(&key)?.clone()
    }

    async fn load(&mut self, served: Option<Url>, address: &str) -> Option<Map> {
        let (bytes, base) = match address.strip_prefix("data:").and_then(|data| data.split_once(',')) {
            Some((kind, data)) if kind.ends_with("base64") => (BASE64_STANDARD.decode(data).ok()?, served),
            Some((_, data)) => (percent_decoded(data).into(), served),
            None => {
                let url = served?.join(address).ok()?;
                (self.text(&url).await?.as_bytes().into(), Some(url))
            }
        };
        let map = match sourcemap::decode_slice(&bytes).ok()? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(index) => index.flatten().ok()?,
            DecodedMap::Hermes(_) => return None,
        };
        Some(Map { map, base })
    }
}
