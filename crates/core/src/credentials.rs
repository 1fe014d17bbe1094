//! What opens a page behind a login. None of it can be serialised or printed, so none of it reaches a report.

use url::Url;

/// A cookie as a browser stores it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// The host; with a leading dot, its subdomains too.
    pub domain: String,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
}

impl Cookie {
    /// A cookie for the whole of one host.
    pub fn new(name: impl Into<String>, value: impl Into<String>, domain: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), domain: domain.into(), path: "/".into(), ..Self::default() }
    }

    /// An address that could have set this cookie.
    pub fn source_url(&self) -> Option<Url> {
        let scheme = if self.secure { "https" } else { "http" };
        format!("{scheme}://{}/", self.domain.trim_start_matches('.')).parse().ok()
    }
}

/// Headers, cookies and storage for one origin.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Credentials {
    /// The only origin that receives them, such as `https://example.com`.
    pub origin: String,
    pub headers: Vec<(String, String)>,
    pub cookies: Vec<Cookie>,
    pub local_storage: Vec<(String, String)>,
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty() && self.cookies.is_empty() && self.local_storage.is_empty()
    }

    /// The headers to add to a request for `url`: none unless it goes to the target's own origin.
    pub fn headers_for(&self, url: &Url) -> &[(String, String)] {
        if !self.headers.is_empty() && url.origin().ascii_serialization() == self.origin { &self.headers } else { &[] }
    }
}
