//! Tells when this process runs out of files, sockets or memory, so that no site is blamed for it.

use std::io;
use std::sync::LazyLock;

use tokio::sync::watch;

/// What reports say.
pub const REASON: &str = "sitegauge ran out of open files or memory on this machine";

/// `ENFILE` and `EMFILE`; on Windows, `WSAEMFILE` and `WSAENOBUFS`.
const CODES: [i32; 2] = if cfg!(windows) { [10024, 10055] } else { [23, 24] };

/// The limits are the process's, so every job in it is told.
static NOTICES: LazyLock<watch::Sender<()>> = LazyLock::new(watch::Sender::default);

/// Whether the error is such a shortage. If so, all who watch are told.
pub fn report(error: &io::Error) -> bool {
    let is_shortage =
        error.kind() == io::ErrorKind::OutOfMemory || error.raw_os_error().is_some_and(|code| CODES.contains(&code));
    if is_shortage {
        NOTICES.send_replace(());
    }
    is_shortage
}

/// Changes at each shortage from now on.
pub fn watch() -> watch::Receiver<()> {
    NOTICES.subscribe()
}
