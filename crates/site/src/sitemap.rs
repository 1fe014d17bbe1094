//! The formats that sitemaps.org allows: its own XML, RSS, Atom, and one address a line.

use serde::Deserialize;

/// The addresses in a sitemap, or in an index of sitemaps.
#[derive(Debug, Default)]
pub struct Sitemap {
    pub pages: Vec<String>,
    pub sitemaps: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Root {
    url: Vec<Entry>,
    sitemap: Vec<Entry>,
    channel: Channel,
    entry: Vec<Item>,
}

#[derive(Deserialize)]
struct Entry {
    loc: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Channel {
    item: Vec<Item>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Item {
    link: Vec<Link>,
}

/// RSS has the address as text, and Atom as an attribute.
#[derive(Deserialize)]
struct Link {
    #[serde(rename = "$text")]
    text: Option<String>,
    #[serde(rename = "@href")]
    href: Option<String>,
    #[serde(rename = "@rel")]
    relation: Option<String>,
}

pub fn parse(text: &str) -> Result<Sitemap, quick_xml::DeError> {
    let trimmed = |address: &str| address.trim().to_owned();
    if !text.trim_start().starts_with('<') {
        let pages = text.lines().map(trimmed).filter(|line| line.starts_with("http"));
        return Ok(Sitemap { pages: pages.collect(), sitemaps: Vec::new() });
    }
    let root: Root = quick_xml::de::from_str(text.trim_start())?;
    let links = root.channel.item.iter().chain(&root.entry).flat_map(|item| &item.link);
    let to_pages = links.filter(|link| link.relation.as_ref().is_none_or(|relation| relation == "alternate"));
    let in_feed = to_pages.filter_map(|link| link.href.as_deref().or(link.text.as_deref()));
    Ok(Sitemap {
        pages: root.url.iter().map(|entry| entry.loc.as_str()).chain(in_feed).map(trimmed).collect(),
        sitemaps: root.sitemap.iter().map(|entry| trimmed(&entry.loc)).collect(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_format_gives_its_pages() {
        for text in [
            "<urlset><url><loc> http://a/1 </loc></url><url><loc>http://a/2</loc></url></urlset>",
            "http://a/1\r\n\r\nhttp://a/2\r\n",
            "<?xml version='1.0'?><rss><channel><link>http://a/</link><item><link>http://a/1</link></item><ttl>5</ttl>
             <item><title>Two</title><link><![CDATA[http://a/2]]></link></item></channel></rss>",
            "<feed><link href='http://a/'/><entry><link rel='edit' href='http://a/edit'/><id>1</id>
             <link rel='alternate' href='http://a/1'/></entry><entry><link href='http://a/2'/></entry></feed>",
        ] {
            assert_eq!(super::parse(text).unwrap().pages, ["http://a/1", "http://a/2"], "{text}");
        }
    }
}
