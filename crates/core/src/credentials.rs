//! What opens a page behind a login. None of it can be serialised or printed, so none of it reaches a report.

use std::sync::Arc;

use url::Url;

/// A cookie as a browser stores it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Cookie {
    /// The part before `=`.
    pub name: String,
    /// The part after `=`.
    pub value: String,
    /// The host; with a leading dot, its subdomains too.
    pub domain: String,
    /// It is sent for this path and those below.
    pub path: String,
    /// It is sent over HTTPS only.
    pub secure: bool,
    /// Scripts cannot read it.
    pub http_only: bool,
    /// In seconds since 1970. None for a session cookie.
    pub expires: Option<f64>,
    /// `Strict`, `Lax` or `None`.
    pub same_site: Option<String>,
    /// For a partitioned cookie, the top-level site under which it is sent, such as `https://example.com`.
    pub partition: Option<String>,
    /// A partitioned cookie was set in a frame that is, or is inside, another site's.
    pub is_embedded: bool,
}

impl Cookie {
    /// A cookie for the whole of one host.
    pub fn new(name: impl Into<String>, value: impl Into<String>, domain: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), domain: domain.into(), path: "/".into(), ..Self::default() }
    }

    /// Whether its expiry has passed.
    pub fn has_expired(&self) -> bool {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.expires.is_some_and(|expires| expires <= now.as_secs_f64())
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
    /// Names and values, for the origin alone.
    pub headers: Vec<(String, String)>,
    /// Set before the first request.
    pub cookies: Vec<Cookie>,
    /// Keys and values of the origin's local storage.
    pub local_storage: Vec<(String, String)>,
    /// IndexedDB databases, as a Playwright storage state holds them.
    pub databases: Vec<serde_json::Value>,
    /// The server asks for the Basic login among the headers. A browser that answers it can also sign its WebSockets.
    #[doc(hidden)]
    pub is_challenged: bool,
    /// What a login left in the tab's session storage.
    pub session_storage: Vec<(String, String)>,
    /// The origin that the storage belongs to, where the target redirects to another.
    #[doc(hidden)]
    pub storage_origin: Option<String>,
    /// What has become of this session, for all pages that are opened with it or with a clone of it.
    #[doc(hidden)]
    pub newest: Arc<tokio::sync::Mutex<Newest>>,
}

/// What a browser holds of a session.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
pub struct Stored {
    /// Of all hosts.
    #[serde(skip)]
    pub cookies: Vec<Cookie>,
    /// The origin that the rest belongs to.
    pub origin: String,
    /// Local storage.
    pub local: Vec<(String, String)>,
    /// Session storage.
    pub session: Vec<(String, String)>,
    /// IndexedDB, as a Playwright storage state holds it.
    pub databases: Vec<serde_json::Value>,
}

/// A session as its latest page left it. Whoever holds the lock is the only one to use it.
#[derive(Default)]
pub struct Newest {
    /// What its pages have done to its tokens.
    pub habit: Habit,
    /// None until a token has changed.
    pub stored: Option<Stored>,
    /// Tokens that have been replaced.
    pub spent: Vec<String>,
}

/// What pages do to a session's tokens. What is learnt later never lowers it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Habit {
    /// No page has loaded yet.
    #[default]
    Unknown,
    /// They stay as they are, so pages can load side by side.
    Keeps,
    /// A load replaces one.
    Replaces,
    /// It has a refresh token, which any page may trade for a new one.
    Renews,
}

impl Credentials {
    /// Whether there is nothing to sign in with.
    pub fn is_empty(&self) -> bool {
        let stores_nothing =
            self.local_storage.is_empty() && self.session_storage.is_empty() && self.databases.is_empty();
        self.headers.is_empty() && self.cookies.is_empty() && stores_nothing
    }

    /// The encoded name and password, if the headers hold a Basic login.
    #[doc(hidden)]
    pub fn basic_login(&self) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|header| header.0.eq_ignore_ascii_case("authorization"))?;
        value.split_once(' ').filter(|parts| parts.0.eq_ignore_ascii_case("basic")).map(|parts| parts.1.trim())
    }

    /// The headers to add to a request for `url`: none unless it goes to the target's own origin.
    pub fn headers_for(&self, url: &Url) -> &[(String, String)] {
        if !self.headers.is_empty() && url.origin().ascii_serialization() == self.origin { &self.headers } else { &[] }
    }
}
