//! The browser's throw-away profile folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const PREFIX: &str = "sitegauge-profile-";
const LOCK: &str = "in-use";

/// A folder that is removed on drop. The system releases its lock when the process dies, so a later run can tell
/// an abandoned profile from one in use.
pub struct Profile {
    folder: PathBuf,
    lock: Option<File>,
}

impl Profile {
    /// Makes a profile, after sweeping away those that killed runs left.
    pub fn create() -> io::Result<Self> {
        sweep(&std::env::temp_dir());
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?.keep();
        let mut profile = Self { folder, lock: None };
        // Locked before it gets its name, so that no other run sees it unlocked.
        let unnamed = profile.folder.join("locking");
        profile.lock.insert(File::create(&unnamed)?).lock()?;
        fs::rename(unnamed, profile.folder.join(LOCK))?;
        Ok(profile)
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        self.lock.take();
        // A dying browser process can still add a file while the folder is being emptied.
        for _ in 0..20 {
            if fs::remove_dir_all(&self.folder).is_ok() || !self.folder.exists() {
                break;
            }
        }
    }
}

fn sweep(temporary: &Path) {
    let entries = fs::read_dir(temporary).into_iter().flatten().flatten();
    for profile in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(profile.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(profile.path());
        }
    }
}
