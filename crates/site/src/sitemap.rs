//! The sitemaps.org XML format.

use serde::Deserialize;

/// The addresses in a sitemap, or in an index of sitemaps.
#[derive(Debug, Default)]
pub struct Sitemap {
    pub pages: Vec<String>,
    pub sitemaps: Vec<String>,
}

pub fn parse(xml: &str) -> Result<Sitemap, quick_xml::DeError> {
    #[derive(Deserialize)]
    struct Entry {
        loc: String,
    }
    #[derive(Deserialize)]
    struct Root {
        #[serde(default)]
        url: Vec<Entry>,
        #[serde(default)]
        sitemap: Vec<Entry>,
    }
    let root: Root = quick_xml::de::from_str(xml.trim_start())?;
    let addresses = |entries: Vec<Entry>| entries.into_iter().map(|entry| entry.loc.trim().to_owned()).collect();
    Ok(Sitemap { pages: addresses(root.url), sitemaps: addresses(root.sitemap) })
}
