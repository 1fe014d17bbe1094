//! When a page is ready. The rule is a pure function of what the page shows and what it has under way.

use std::time::Duration;

use serde::Deserialize;
use sitegauge_core::evidence::Unready;

/// Once content shows, a fetch that has been pending this long is a poll.
pub const POLL: Duration = Duration::from_secs(3);
/// How long a spinner is waited for with nothing under way.
pub const SPINNER: Duration = Duration::from_secs(4);
/// How long a blank page is waited for with nothing under way. Compiling a script shows no sign of life.
const BLANK: Duration = Duration::from_secs(1);
/// The same, while it has a timer that fires within this time.
const BLANK_WITH_TIMER: Duration = Duration::from_secs(5);
/// How long the short timers of a page's start are waited for in all.
const TIMERS: Duration = Duration::from_secs(2);
/// The least time that passes at once. What a timer asks a server for is awaited before the next step.
const STEP: Duration = Duration::from_millis(300);
/// How often a page that shows no content is looked at, since any request or timer may be the one that it needs.
const LOOK_AGAIN: Duration = Duration::from_millis(100);
/// How many pending requests a message names.
const NAMED: usize = 3;

/// What a page shows once its DOM is quiet.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sight {
    pub is_blank: bool,
    /// A spinner, a skeleton or a busy region.
    pub spinners: Vec<String>,
    /// Its main content has next to no text.
    pub is_sparse: bool,
}

/// What a page's timers are up to, in milliseconds from now.
#[derive(Debug, Default, Deserialize)]
pub struct Timers {
    /// Until the last short timer from the page's start fires.
    pub soon: u64,
    /// Until the last of the longer ones does, which it set in its first moments.
    pub late: u64,
    /// Until the next of any of its timers fires.
    pub next: Option<u64>,
}

impl Timers {
    /// How much time may pass at once.
    pub fn step(&self) -> Duration {
        self.next.map_or(Duration::MAX, |next| Duration::from_millis(next).max(STEP))
    }
}

/// A request that may still change what the page shows.
#[derive(Debug)]
pub struct Pending {
    pub name: String,
    /// It is one of the site's own scripts or style sheets.
    pub is_own_code: bool,
    /// It is data from another site, or the page keeps asking for the same.
    pub is_background: bool,
    pub age: Duration,
}

/// How long the wait has been.
#[derive(Debug, Default)]
pub struct Waited {
    pub is_over: bool,
    /// Since a request was last under way.
    pub idle: Duration,
    /// Since content began to show with no spinner.
    pub with_content: Duration,
    pub for_timers: Duration,
}

/// What to do next.
#[derive(Debug, PartialEq)]
pub enum Next {
    Ready,
    /// Look again when a request has ended, or after this long.
    Watch(Duration),
    /// Move the page's clock this far ahead.
    Skip(Duration),
    /// Let this much real time go by. A timer that fired early could be the one that gives a request up.
    Pause(Duration),
    GiveUp(Unready),
}

pub fn next(sight: &Sight, timers: &Timers, pending: &[Pending], waited: &Waited) -> Next {
    let spinner = sight.spinners.first();
    let lacks_content = sight.is_blank || spinner.is_some();
    let is_poll = |request: &Pending| request.is_background || request.age >= POLL || waited.with_content >= POLL * 2;
    let awaited: Vec<_> =
        pending.iter().filter(|request| lacks_content || request.is_own_code || !is_poll(request)).collect();
    if !awaited.is_empty() && waited.is_over {
        let names: Vec<_> = awaited.iter().take(NAMED).map(|request| request.name.as_str()).collect();
        // A poll beside a spinner that is only decoration has kept the page waiting for nothing.
        let is_whole = !sight.is_blank && !sight.is_sparse && !awaited.iter().any(|request| request.is_own_code);
        return if is_whole { Next::Ready } else { Next::GiveUp(Unready::Requests(names.join(", "))) };
    }
    if let Some(youngest) = awaited.iter().map(|request| request.age).min() {
        return Next::Watch(if lacks_content {
            LOOK_AGAIN * 2
        } else {
            POLL.saturating_sub(youngest).max(LOOK_AGAIN * 2)
        });
    }
    let timer = timers.next.map(Duration::from_millis).filter(|next| waited.idle + *next < BLANK_WITH_TIMER);
    let step = timers.step().min(Duration::from_millis(timers.soon));
    match spinner {
        Some(_) if waited.idle < SPINNER && !waited.is_over => Next::Watch(LOOK_AGAIN),
        Some(spinner) if sight.is_sparse && !sight.is_blank => Next::GiveUp(Unready::Spinner(spinner.clone())),
        _ if waited.is_over => Next::Ready,
        _ if sight.is_blank && (waited.idle < BLANK || timer.is_some()) => Next::Watch(LOOK_AGAIN),
        _ if timers.soon == 0 || waited.for_timers >= TIMERS => Next::Ready,
        _ if pending.iter().any(|request| request.age < POLL) => Next::Pause(step),
        _ => Next::Skip(step),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The page is described in words: what it shows, what is pending and for how long it has waited.
    fn outcome(page: &str, seconds: u64) -> &'static str {
        let has = |word: &str| page.split(' ').any(|own| own == word);
        let time = Duration::from_secs(seconds);
        let sight = Sight {
            is_blank: has("blank"),
            spinners: has("spinner").then(|| "div.spinner".into()).into_iter().collect(),
            is_sparse: has("sparse"),
        };
        let request = Pending { name: "/x".into(), is_own_code: has("script"), is_background: has("poll"), age: time };
        let pending = Vec::from_iter((has("script") || has("fetch") || has("poll")).then_some(request));
        let timers = Timers { soon: if has("timer") { 300 } else { 0 }, late: 0, next: has("timer").then_some(300) };
        let waited = Waited { is_over: seconds >= 30, idle: time, for_timers: time, with_content: Duration::ZERO };
        match next(&sight, &timers, &pending, &waited) {
            Next::Ready => "ready",
            Next::Watch(_) | Next::Pause(_) => "wait",
            Next::Skip(_) => "skip",
            Next::GiveUp(_) => "not ready",
        }
    }

    #[test]
    fn the_rule_in_a_table() {
        for (page, seconds, expected) in [
            ("content", 0, "ready"),
            ("content script", 20, "wait"),
            ("content script", 30, "not ready"),
            ("content fetch", 2, "wait"),
            ("content fetch", 3, "ready"),
            ("content poll", 0, "ready"),
            ("content timer", 0, "skip"),
            ("content timer poll", 0, "wait"),
            ("content timer", 2, "ready"),
            ("spinner sparse fetch", 20, "wait"),
            ("spinner sparse poll", 20, "wait"),
            ("spinner sparse fetch", 30, "not ready"),
            ("spinner content fetch", 30, "ready"),
            ("spinner sparse", 3, "wait"),
            ("spinner sparse", 4, "not ready"),
            ("spinner content", 3, "wait"),
            ("spinner content", 4, "ready"),
            ("blank", 0, "wait"),
            ("blank", 1, "ready"),
            ("blank timer", 4, "wait"),
            ("blank timer", 5, "ready"),
            ("blank fetch", 30, "not ready"),
        ] {
            assert_eq!(outcome(page, seconds), expected, "{page} after {seconds} s");
        }
    }
}
