//! Reading the files that users hand in.

use std::path::Path;

use crate::Error;

/// A text file of up to 64 MiB, as every job reads its inputs: UTF-8, or what its byte order mark says.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    Ok(sitegauge_site::read_text(path)?)
}

/// The targets in a file: one a line, or the addresses of an XML sitemap. Blank lines and `#` comments are left out.
pub fn read_targets(file: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    Ok(sitegauge_site::read_targets(file)?)
}
