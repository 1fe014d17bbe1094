//! Reads the files that users hand in, and writes those that they keep.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Error;

const LARGEST_FILE: u64 = 64 << 20;

/// A text file of up to 64 MiB, as every job reads its inputs: UTF-8, or what its byte order mark says.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    match encoding_rs::UTF_8.decode(&read_bytes(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::Input(format!("{} is not UTF-8 text; save it as UTF-8", path.display()))),
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(Error::file("read", path))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::Input(format!("{} is over {} MiB, the limit", path.display(), LARGEST_FILE >> 20)));
    }
    Ok(bytes)
}

/// Writes beside the file and renames, so that a full disk or a killed run leaves what was there.
pub fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(file).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A pipe or a device, such as /dev/stdout, must not be replaced.
        return fs::write(file, bytes);
    }
    // A link stays a link.
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    earlier.map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
