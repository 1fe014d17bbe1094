//! How long a page is waited for.

use std::time::Duration;

/// How long a page that shows something waits for one of its own requests.
pub const REQUEST: Duration = Duration::from_secs(2);
/// How long a page that shows something may go on changing.
pub const SETTLING: Duration = Duration::from_secs(3);
/// How long a blank page may wait for its requests and timers.
pub const BLANK: Duration = Duration::from_secs(10);
