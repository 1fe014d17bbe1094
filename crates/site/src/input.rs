//! Reading the files that users hand in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

const LARGEST_FILE: u64 = 64 << 20;

/// A text file of up to 64 MiB, as every job reads its inputs: UTF-8, or what its byte order mark says.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(Error::file("read", path))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::Input(format!("{} is over {} MiB, the limit", path.display(), LARGEST_FILE >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::Input(format!("{} is not UTF-8 text; save it as UTF-8", path.display()))),
    }
}
