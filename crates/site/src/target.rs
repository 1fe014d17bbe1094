//! Targets as people give them: an address, a bare host, a file or a folder.

use std::path::{Path, PathBuf};

use sitegauge_core::text::Setting;
use url::{Host, Url};

use crate::{Error, read_text, sitemap};

const PAGE_ENDINGS: [&str; 5] = [".html", ".htm", ".xhtml", ".svg", ".php"];

#[derive(Debug, PartialEq)]
pub enum Target {
    Web(Url),
    /// A file or a folder that exists.
    Local(PathBuf),
}

impl Target {
    /// The error names the cause and the way out.
    pub fn parse(entered: &str) -> Result<Self, String> {
        let text =
            entered.trim_matches(|letter: char| letter.is_whitespace() || "\u{feff}\u{200b}\"'<>“”".contains(letter));
        let malformed = |cause: &dyn std::fmt::Display| {
            format!("'{}' is not a target ({cause}); give a URL, a host, a file or a folder", text.escape_debug())
        };
        let scheme =
            text.split_once("://").map(|parts| parts.0).filter(|scheme| scheme.chars().all(char::is_alphabetic));
        if scheme.is_some() {
            let url = Url::parse(text).map_err(|cause| malformed(&cause))?;
            return match url.scheme() {
                "http" | "https" => Ok(Self::Web(url)),
                "file" => Self::local(&url.to_file_path().map_err(|()| malformed(&"not a local path"))?),
                _ => Err(malformed(&"only http and https can be audited")),
            };
        }
        let first_part = text.split(['/', '?', '#']).next().unwrap_or_default();
        let is_path = text.starts_with(['.', '/', '~'])
            || text.contains('\\')
            || PAGE_ENDINGS.iter().any(|end| first_part.ends_with(end));
        let is_host = first_part.contains(['.', ':', '。']) || first_part.eq_ignore_ascii_case("localhost");
        if text.is_empty() {
            return Err(malformed(&"it is empty"));
        }
        if Path::new(text).exists() || is_path || !is_host {
            return Self::local(Path::new(text));
        }
        let plain = Url::parse(&format!("http://{text}")).map_err(|cause| malformed(&cause))?;
        if matches!(plain.host_str(), Some("http" | "https"))
            || (first_part.contains('@') && first_part.starts_with("mailto"))
        {
            return Err(malformed(&"a URL starts with http:// or https://"));
        }
        // People leave out the scheme of a dev server, which is plain, and of a public site, which is secure.
        let is_local = match plain.host() {
            Some(Host::Domain(name)) => {
                matches!(name.rsplit('.').next(), Some("localhost" | "local" | "test" | "internal"))
                    || !name.contains('.')
            }
            _ => true,
        };
        let has_plain_port = first_part.ends_with(":80") || plain.port().is_some();
        match plain.port() == Some(443) || !(is_local || has_plain_port) {
            true => Url::parse(&format!("https://{text}")).map(Self::Web).map_err(|cause| malformed(&cause)),
            false => Ok(Self::Web(plain)),
        }
    }

    fn local(path: &Path) -> Result<Self, String> {
        path.canonicalize().map(Self::Local).map_err(|cause| {
            format!("cannot open {} ({cause}); give a file, a folder or a URL with http://", path.display())
        })
    }
}

/// The targets in a file: one a line, or the addresses of an XML sitemap. Blank lines and `#` comments are left out.
pub fn read_targets(file: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    read_list(file, |line| Target::parse(line).map(drop))
}

/// The same for the pages of one site, which may also be paths from its root.
pub fn read_pages(file: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    read_list(file, |_| Ok(()))
}

fn read_list(file: impl AsRef<Path>, check: fn(&str) -> Result<(), String>) -> Result<Vec<String>, Error> {
    let (text, name) = (read_text(&file)?, file.as_ref().display());
    let mut targets = Vec::new();
    if ["<urlset", "<sitemapindex", "<rss", "<feed"].iter().any(|root| text.contains(root)) {
        let sitemap =
            sitemap::parse(&text).map_err(|cause| Error::Input(format!("{name} is not a valid sitemap: {cause}")))?;
        if let Some(first) = sitemap.sitemaps.first() {
            return Err(Error::Input(format!(
                "{name} lists other sitemaps; give one of them, such as {first}, or use {}",
                Setting("crawl")
            )));
        }
        targets = sitemap.pages;
    } else {
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let line = line.split(" #").next().unwrap_or_default().trim().trim_end_matches([',', ';']);
            if !line.is_empty() && !line.starts_with('#') {
                check(line).map_err(|cause| Error::Input(format!("{name}, line {number}: {cause}")))?;
                targets.push(line.to_owned());
            }
        }
    }
    if targets.is_empty() {
        Err(Error::Input(format!("{name} lists no target; write one a line")))
    } else {
        Ok(targets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_read_as_people_type_them() {
        for (typed, url) in [
            (" Example.COM ", "https://example.com/"),
            ("HTTP://Example.com/a b", "http://example.com/a%20b"),
            ("example.com/about.html?from=http://a", "https://example.com/about.html?from=http://a"),
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:8000/shop", "http://127.0.0.1:8000/shop"),
            ("[::1]:8000", "http://[::1]:8000/"),
            ("bücher.example", "https://xn--bcher-kva.example/"),
            ("example.com:443", "https://example.com/"),
        ] {
            assert_eq!(Target::parse(typed).unwrap(), Target::Web(url.parse().unwrap()), "{typed}");
        }
    }

    #[test]
    fn a_missing_path_is_not_taken_for_a_host() {
        for typed in [
            "",
            "no-such-folder",
            "./a.b",
            "missing.html",
            "http://",
            "ftp://example.com",
            "http:/example.com",
            "a b.com",
        ] {
            assert!(Target::parse(typed).is_err(), "{typed}");
        }
    }
}
