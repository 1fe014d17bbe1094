//! Reads the settings for a company's network.

use std::path::PathBuf;

use sitegauge_core::text::Setting;
use url::Url;

use crate::Error;
use crate::files::{read_bytes, read_text};

/// The certificates in these files, in DER.
pub fn authorities(files: &[PathBuf]) -> Result<Vec<Vec<u8>>, Error> {
    let mut all = Vec::new();
    for file in files {
        // DER is no text.
        let bytes = read_text(file).map(String::into_bytes).or_else(|_| read_bytes(file))?;
        let found = sitegauge_net::trust::certificates_in(&bytes);
        if found.is_empty() {
            let file = file.display();
            return Err(Error::Input(format!("{file} holds no certificate; give the authority's, as PEM or DER")));
        }
        all.extend(found);
    }
    Ok(all)
}

/// An error never quotes the address, which may hold a password.
pub fn proxy(text: &str, public_only: bool) -> Result<Url, Error> {
    let setting = Setting("proxy");
    if public_only {
        let other = Setting("public-only");
        return Err(Error::Input(format!("{other} cannot see where a proxy connects to; leave out it or {setting}")));
    }
    let address = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{}", text.trim()) });
    address.ok().filter(|address| address.scheme() == "http").ok_or_else(|| {
        Error::Input(format!("{setting} takes an HTTP proxy, such as http://name:password@proxy.example:3128"))
    })
}
