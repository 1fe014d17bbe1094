//! Reads what Playwright's `storageState()` writes.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sitegauge_core::credentials::{Cookie, Credentials};
use sitegauge_core::site;
use url::{Host, Url};

use crate::{Error, read_text};

#[derive(Deserialize)]
pub struct StorageState {
    cookies: Vec<StoredCookie>,
    #[serde(default)]
    origins: Vec<StoredOrigin>,
    /// Passkeys.
    #[serde(default)]
    credentials: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredCookie {
    name: String,
    value: String,
    domain: String,
    path: Option<String>,
    #[serde(default)]
    secure: bool,
    #[serde(default)]
    http_only: bool,
    /// -1 for a session cookie.
    expires: Option<f64>,
    same_site: Option<String>,
    /// Playwright writes the top-level site, and Puppeteer an object with it.
    #[serde(default)]
    partition_key: Value,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredOrigin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<StoredItem>,
    #[serde(default, rename = "indexedDB")]
    databases: Vec<Value>,
    /// The origin's private file system.
    #[serde(default)]
    opfs: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct StoredItem {
    name: String,
    value: String,
}

impl StorageState {
    pub fn read(file: &Path) -> Result<Self, Error> {
        serde_json::from_str(&read_text(file)?).map_err(|error| {
            let (file, line) = (file.display(), error.line());
            Error::Input(match error.is_data() {
                // Here the parser's own message could quote a secret.
                true => {
                    format!("{file}, line {line}: not a Playwright storage state, with \"cookies\" and \"origins\"")
                }
                false => format!("{file} is not valid JSON: {error}; mend it, or save the state again"),
            })
        })
    }

    /// The parts that no page is given.
    pub fn left_out(&self) -> impl Iterator<Item = &'static str> {
        let has_files = self.origins.iter().any(|origin| !origin.opfs.is_empty());
        let parts =
            [(has_files, "files of an origin's private file system"), (!self.credentials.is_empty(), "passkeys")];
        parts.into_iter().filter_map(|(is_there, part)| is_there.then_some(part))
    }

    pub fn has_login_for(&self, target: &Url) -> bool {
        let mut credentials = Credentials::default();
        self.add_to(&mut credentials, target);
        !credentials.is_empty()
    }

    /// Other sites' cookies stay out, or a link to one of them would be followed signed in.
    pub fn add_to(&self, credentials: &mut Credentials, target: &Url) {
        let cookies = self.cookies.iter().map(StoredCookie::cookie);
        credentials.cookies.extend(cookies.filter(|cookie| !cookie.has_expired() && belongs_to(cookie, target)));
        let origin = target.origin().ascii_serialization();
        for stored in self.origins.iter().filter(|stored| stored.origin.trim_end_matches('/') == origin) {
            let items = stored.local_storage.iter().map(|item| (item.name.clone(), item.value.clone()));
            credentials.local_storage.extend(items);
            credentials.databases.extend(stored.databases.iter().cloned());
        }
    }
}

impl StoredCookie {
    fn cookie(&self) -> Cookie {
        let host = self.domain.trim_start_matches('.').to_lowercase();
        let has_subdomains = host.contains('.') && matches!(Host::parse(&host), Ok(Host::Domain(_)));
        let domain = if has_subdomains && self.domain.starts_with('.') { format!(".{host}") } else { host };
        let mut cookie = Cookie::new(&self.name, &self.value, domain);
        cookie.path = self.path.clone().unwrap_or(cookie.path);
        cookie.secure = self.secure;
        cookie.http_only = self.http_only;
        cookie.expires = self.expires.filter(|seconds| *seconds > 0.0);
        cookie.same_site = self.same_site.clone();
        let key = &self.partition_key;
        let top_site = [key, &key["topLevelSite"], &key["sourceOrigin"]].into_iter().find_map(Value::as_str);
        cookie.partition = top_site.map(String::from);
        let is_foreign = top_site.and_then(|top| top.parse().ok()).is_some_and(|top| !is_from(&cookie, &top));
        cookie.is_embedded =
            self.has_cross_site_ancestor.or(key["hasCrossSiteAncestor"].as_bool()).unwrap_or(is_foreign);
        cookie
    }
}

/// Whether a cookie is the target's site's own, or was set by something embedded in it.
fn belongs_to(cookie: &Cookie, target: &Url) -> bool {
    match &cookie.partition {
        Some(top_site) => top_site.parse().is_ok_and(|top_site| site::same_site(&top_site, target)),
        None => is_from(cookie, target),
    }
}

fn is_from(cookie: &Cookie, site: &Url) -> bool {
    cookie.source_url().is_some_and(|source| site::same_site(&source, site))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn files_and_passkeys_are_named_as_left_out() {
        let left_out = |state| serde_json::from_value::<StorageState>(state).unwrap().left_out().count();
        let origin = |files| json!([{"origin": "https://example.com", "opfs": files}]);
        assert_eq!(left_out(json!({"cookies": [], "origins": origin(json!([])), "credentials": []})), 0);
        assert_eq!(left_out(json!({"cookies": [], "origins": origin(json!([{"path": "a"}])), "credentials": [{}]})), 2);
    }

    #[test]
    fn cookies_keep_their_scope_and_only_the_sites_live_ones_are_taken() {
        let cookies = json!([
            {"name": "wide", "value": "", "domain": ".example.com", "expires": -1, "sameSite": "Strict"},
            {"name": "api", "value": "", "domain": "api.example.com", "expires": 4e9},
            {"name": "chat", "value": "", "domain": "chat.example.org", "partitionKey": "https://example.com"},
            {"name": "stale", "value": "", "domain": "app.example.com", "expires": 1.6e9},
            {"name": "foreign", "value": "", "domain": ".example.org"},
            {"name": "elsewhere", "value": "", "domain": ".example.com", "partitionKey": "https://example.org"},
        ]);
        let state: StorageState = serde_json::from_value(json!({"cookies": cookies})).unwrap();
        let mut credentials = Credentials::default();
        state.add_to(&mut credentials, &"https://app.example.com/".parse().unwrap());
        let [wide, api, chat] = &credentials.cookies[..] else { panic!("{} were taken", credentials.cookies.len()) };
        assert_eq!(
            (wide.domain.as_str(), wide.expires, wide.same_site.as_deref()),
            (".example.com", None, Some("Strict"))
        );
        assert_eq!((api.domain.as_str(), api.expires), ("api.example.com", Some(4e9)));
        assert!(chat.is_embedded && chat.partition.is_some());
    }
}
