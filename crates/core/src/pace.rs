//! Slows a run down for a host that has asked for it.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use url::Url;

/// How often an answer of 429 or 503 is asked for again.
pub const RETRIES: usize = 3;
/// The wait after such an answer that names none.
const USUAL_WAIT: Duration = Duration::from_secs(1);
/// A host that asks for a longer wait is not asked again.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Each refusal puts this much more time between requests, up to [`LONGEST_GAP`].
const GAP_STEP: Duration = Duration::from_millis(50);
const LONGEST_GAP: Duration = Duration::from_millis(250);

/// For each host that has refused: when its next request may go, and the gap after that one.
#[derive(Debug, Default)]
pub struct Pace(Mutex<HashMap<String, (Instant, Duration)>>);

impl Pace {
    /// Notes a 429 or a 503. Says whether asking again is worth the wait.
    pub fn back_off(&self, url: &Url, retry_after: Option<Duration>) -> bool {
        let wait = retry_after.unwrap_or(USUAL_WAIT);
        if wait > LONGEST_WAIT {
            return false;
        }
        let now = Instant::now();
        let mut hosts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (next, gap) = hosts.entry(url.authority().into()).or_insert((now, Duration::ZERO));
        *next = (now + wait).max(*next);
        *gap = (*gap + GAP_STEP).min(LONGEST_GAP);
        true
    }

    /// Takes the host's next turn, and says how long it is until then.
    pub fn take_turn(&self, url: &Url) -> Duration {
        let mut hosts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((next, gap)) = hosts.get_mut(url.authority()) else { return Duration::ZERO };
        let now = Instant::now();
        let wait = next.saturating_duration_since(now);
        *next = now + wait + *gap;
        wait
    }
}

/// The value of a `Retry-After` header: seconds, or a date.
pub fn retry_after(header: &str) -> Option<Duration> {
    let date = || Some(httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    header.trim().parse().ok().map(Duration::from_secs).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_host_that_refused_waits_and_its_requests_are_spaced() {
        let pace = Pace::default();
        let busy: Url = "https://busy.example/a".parse().unwrap();
        assert!(!pace.back_off(&busy, retry_after("3600")));
        assert_eq!(pace.take_turn(&busy), Duration::ZERO);
        assert!(pace.back_off(&busy, retry_after(" 9")));
        assert!(pace.take_turn(&busy) > Duration::from_secs(5));
        assert_eq!(pace.0.lock().unwrap()["busy.example"].1, GAP_STEP);
        assert_eq!(pace.take_turn(&"https://calm.example/".parse().unwrap()), Duration::ZERO);
    }
}
