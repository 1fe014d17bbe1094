//! The user's headers, cookies and stored state, narrowed to one target's origin.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hyper::header::{HeaderName, HeaderValue};
use sitegauge_core::credentials::{Cookie, Credentials};
use sitegauge_core::text::percent_decoded;
use url::Url;

use crate::storage_state::StorageState;
use crate::{Error, Settings};

/// The credentials for `target`, and warnings of what was left out.
///
/// A user name and a password in the address become a header, and leave the address.
pub fn credentials(
    settings: &Settings,
    target: &mut Url,
    all_targets: &[Url],
) -> Result<(Credentials, Vec<String>), Error> {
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
    let mut warnings = Vec::new();
    if let Some(file) = &settings.storage_state {
        let state = StorageState::read(file)?;
        let advice = "which sitegauge cannot restore; if the session needs them, sign in with a [login]";
        warnings.extend(state.left_out().map(|part| format!("{} holds {part}, {advice}", file.display())));
        if !all_targets.iter().any(|target| state.has_login_for(target)) {
            let (file, origin) = (file.display(), &credentials.origin);
            if let Some(cause) = warnings.pop() {
                return Err(Error::Input(cause));
            }
            return Err(Error::Input(format!(
                "{file} holds nothing for {origin}, or it has expired; save it while signed in at that address"
            )));
        }
        state.add_to(&mut credentials, target);
    }
    Ok((credentials, warnings))
}
