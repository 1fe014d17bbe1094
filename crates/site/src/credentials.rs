//! The user's headers, cookies and stored state, narrowed to one target's origin.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hyper::header::{HeaderName, HeaderValue};
use serde::Deserialize;
use sitegauge_core::credentials::{Cookie, Credentials};
use sitegauge_core::text::percent_decoded;
use url::Url;

use crate::{Error, Settings, read_text};

/// What Playwright's `storageState()` writes.
#[derive(Deserialize, Default)]
struct StorageState {
    cookies: Vec<StoredCookie>,
    #[serde(default)]
    origins: Vec<StoredOrigin>,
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
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredOrigin {
    origin: String,
    local_storage: Vec<StoredItem>,
}

#[derive(Deserialize)]
struct StoredItem {
    name: String,
    value: String,
}

impl StorageState {
    fn has_login_for(&self, target: &Url) -> bool {
        self.cookies.iter().any(|cookie| cookie.is_for(target))
            || self.origins.iter().any(|origin| origin.is_for(target) && !origin.local_storage.is_empty())
    }
}

impl StoredCookie {
    fn is_for(&self, target: &Url) -> bool {
        let host = target.host_str().unwrap_or_default();
        self.domain.eq_ignore_ascii_case(host)
            || (self.domain.starts_with('.') && format!(".{host}").ends_with(&self.domain))
    }
}

impl StoredOrigin {
    fn is_for(&self, target: &Url) -> bool {
        self.origin.trim_end_matches('/') == target.origin().ascii_serialization()
    }
}

/// The credentials for `target`. A user name and a password in the address become a header, and leave the address.
pub fn credentials(settings: &Settings, target: &mut Url, all_targets: &[Url]) -> Result<Credentials, Error> {
    let mut credentials = Credentials::default();
    let host = target.host_str().unwrap_or_default().to_owned();
    credentials.origin = target.origin().ascii_serialization();
    let mut cookies = settings.cookies.clone();
    for (name, value) in &settings.headers {
        if HeaderName::from_bytes(name.as_bytes()).is_err() || HeaderValue::from_str(value).is_err() {
            return Err(Error::Input(format!(
                "the header '{}' has a character that HTTP forbids",
                name.escape_debug()
            )));
        }
        // A browser takes cookies only through its cookie store.
        if name.eq_ignore_ascii_case("cookie") {
            let pairs = value.split(';').filter_map(|pair| pair.trim().split_once('='));
            cookies.extend(pairs.map(|(name, value)| (name.into(), value.into())));
        } else {
            credentials.headers.push((name.clone(), value.clone()));
        }
    }
    if !target.username().is_empty() {
        let pair = percent_decoded(&format!("{}:{}", target.username(), target.password().unwrap_or_default()));
        credentials.headers.push(("Authorization".into(), format!("Basic {}", BASE64_STANDARD.encode(pair))));
        let _ = (target.set_username(""), target.set_password(None));
    }
    for (name, value) in cookies {
        let mut cookie = Cookie::new(name, value, &host);
        cookie.secure = cookie.name.starts_with("__Host-") || cookie.name.starts_with("__Secure-");
        credentials.cookies.push(cookie);
    }
    if let Some(file) = &settings.storage_state {
        // The parser's own message could quote a secret.
        let state: StorageState = serde_json::from_str(&read_text(file)?).map_err(|error| {
            let (file, line) = (file.display(), error.line());
            Error::Input(format!(
                "{file}, line {line}: not a Playwright storage state, with \"cookies\" and \"origins\""
            ))
        })?;
        if !all_targets.iter().any(|target| state.has_login_for(target)) {
            let (file, origin) = (file.display(), &credentials.origin);
            return Err(Error::Input(format!(
                "{file} holds nothing for {origin}; save it while signed in at that address"
            )));
        }
        for stored in state.cookies.into_iter().filter(|stored| stored.is_for(target)) {
            let mut cookie = Cookie::new(stored.name, stored.value, &host);
            (cookie.secure, cookie.http_only) = (stored.secure, stored.http_only);
            cookie.path = stored.path.unwrap_or(cookie.path);
            credentials.cookies.push(cookie);
        }
        let own = state.origins.into_iter().filter(|stored| stored.is_for(target));
        credentials.local_storage =
            own.flat_map(|stored| stored.local_storage).map(|item| (item.name, item.value)).collect();
    }
    Ok(credentials)
}
