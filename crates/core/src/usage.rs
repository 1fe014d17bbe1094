//! What a subject's pages used, over all their loads: what they asked servers for, and which code they ran.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::watch;
use url::Url;

use crate::evidence::ResourceKind;
use crate::limits;
use crate::report::stable_hash;

/// How finely the browser says which code ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Counting {
    /// It is not asked.
    #[default]
    Nothing,
    /// Whether each function was called.
    Functions,
    /// Each branch within the functions too.
    Blocks,
}

/// The pages that share one write to it, and whoever opened them reads it.
#[derive(Default)]
pub struct Usage {
    /// How finely code is counted.
    pub counting: Counting,
    log: Mutex<Log>,
    /// How many entries the browser has yet to deliver.
    awaited: watch::Sender<usize>,
}

/// All that has been noted.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// The requests that were sent and answered.
    pub answers: BTreeMap<Question, Answer>,
    /// The parts of each script that ran, by its address and its length. Inline scripts have their document's address.
    pub ran: HashMap<(Url, u32), Spans>,
    /// The engine writes to it, which one of an embedder's may not.
    pub is_kept: bool,
    /// Something was sent that may have changed the server, or more was asked than is kept.
    pub is_unrepeatable: bool,
}

/// What it takes to make a request again.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Question {
    pub url: Url,
    pub method: String,
    pub content_type: Option<String>,
    pub body: String,
}

/// The gist of what a server said.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    /// What the page wanted it for.
    pub kind: ResourceKind,
    /// None if the request failed.
    pub status: Option<u16>,
    /// The length that was announced.
    pub length: Option<usize>,
    /// A digest of its shape if it is JSON, or else of its bytes. None if it was not read.
    pub content: Option<u64>,
    /// The [`crate::evidence::Exchange::kind`] of a read.
    #[serde(skip)]
    pub read_kind: Option<String>,
    /// It is JSON with a list that has items.
    #[serde(skip)]
    pub has_list: bool,
    /// The addresses that the page was at when it asked.
    pub asked_at: BTreeSet<Url>,
}

/// An entry that is on its way. [`Usage::log`] waits until this is dropped.
pub struct Awaited(Arc<Usage>);

impl Usage {
    /// An empty one.
    pub fn new(counting: Counting) -> Arc<Self> {
        Arc::new(Self { counting, ..Self::default() })
    }

    /// The log as it stands, to write in.
    pub fn open(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Announces an entry that takes a call to the browser.
    pub fn await_entry(self: &Arc<Self>) -> Awaited {
        self.awaited.send_modify(|count| *count += 1);
        Awaited(self.clone())
    }

    /// The log, once all that was announced is in it.
    pub async fn log(&self) -> Log {
        self.awaited.subscribe().wait_for(|count| *count == 0).await.ok();
        self.open().clone()
    }
}

impl Awaited {
    /// The log, to write the entry in.
    pub fn open(&self) -> MutexGuard<'_, Log> {
        self.0.open()
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        self.0.awaited.send_modify(|count| *count -= 1);
    }
}

impl Log {
    /// Notes an answer. Of several to one question the first counts. Says whether its content is still unknown.
    pub fn add(&mut self, question: Question, answer: Answer) -> bool {
        if self.answers.len() >= limits::REQUESTS {
            self.is_unrepeatable = true;
            return false;
        }
        let known = self.answers.entry(question).or_insert_with(|| answer.clone());
        known.asked_at.extend(answer.asked_at);
        known.content.is_none()
    }

    /// Whether the reads of this kind were all seen to have no list to empty.
    pub fn lacks_list(&self, kind: &str) -> bool {
        let mut answers = self.answers.values().filter(|answer| answer.read_kind.as_deref() == Some(kind)).peekable();
        answers.peek().is_some() && answers.all(|answer| answer.content.is_some() && !answer.has_list)
    }

    /// All that ran of the scripts with this address. None if none was counted.
    pub fn ran_of(&self, script: &Url) -> Option<Spans> {
        let counts = self.ran.iter().filter(|((url, _), _)| url == script);
        counts.map(|(_, spans)| spans.clone()).reduce(|mut all, spans| {
            all.add(spans);
            all
        })
    }

    /// Takes in the scripts that other pages have used.
    pub fn absorb(&mut self, other: Self) {
        self.answers.extend(other.answers.into_iter().filter(|(_, answer)| answer.kind == ResourceKind::Script));
        other.ran.into_iter().for_each(|(script, spans)| self.ran.entry(script).or_default().add(spans));
    }
}

impl Answer {
    /// Notes what its body holds.
    pub fn read(&mut self, body: &[u8]) {
        let json = serde_json::from_slice::<Value>(body).ok();
        self.has_list = json.as_ref().is_some_and(has_list);
        self.content = Some(json.as_ref().map_or_else(|| text_digest(&String::from_utf8_lossy(body)), shape));
    }

    /// Whether a page could tell a later answer from this one by more than its values.
    pub fn differs_from(&self, later: &Self) -> bool {
        // A document names the build's scripts, and is compared by what it shows.
        let lengths = self.length.zip(later.length).filter(|_| self.kind != ResourceKind::Document);
        let is_resized = lengths.is_some_and(|(before, now)| before != now);
        self.status != later.status || if self.content.is_some() { self.content != later.content } else { is_resized }
    }
}

/// Markup leaves out the tags that name scripts, whose names change with any line of the site.
fn text_digest(text: &str) -> u64 {
    let names_script = |tag: &&str| (tag.starts_with("script") || tag.starts_with("link")) && tag.contains(".js\"");
    stable_hash(&text.split('<').filter(|tag| !names_script(tag)).collect::<Vec<_>>())
}

fn has_list(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => members.values().any(has_list),
        _ => false,
    }
}

/// The same for values with the same members and types, and the same switches.
fn shape(value: &Value) -> u64 {
    let parts: BTreeSet<String> = match value {
        Value::Array(items) => items.iter().map(|item| shape(item).to_string()).chain(["list".into()]).collect(),
        Value::Object(members) => members.iter().map(|(name, member)| format!("{name} {}", shape(member))).collect(),
        Value::String(text) => [format!("text {}", text.is_empty())].into(),
        Value::Number(_) => ["number".into()].into(),
        Value::Bool(_) | Value::Null => [value.to_string()].into(),
    };
    stable_hash(&parts.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Parts of a script, as offsets in UTF-16 units. They are in order, and do not touch.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spans(Vec<(u32, u32)>);

impl Spans {
    /// What ran, from ranges that nest and say whether they ran. The innermost range decides.
    pub fn of(mut ranges: Vec<(u32, u32, bool)>) -> Self {
        ranges.sort_by_key(|(start, end, _)| (*start, std::cmp::Reverse(*end)));
        let mut spans = Vec::new();
        let mut open: Vec<(u32, bool)> = Vec::new();
        let mut reached = 0;
        for (start, end, has_run) in ranges.into_iter().chain([(u32::MAX, u32::MAX, false)]) {
            while let Some(&(outer_end, outer_has_run)) = open.last() {
                let until = outer_end.min(start);
                spans.extend((outer_has_run && reached < until).then_some((reached, until)));
                reached = reached.max(until);
                if outer_end > start {
                    break;
                }
                open.pop();
            }
            reached = reached.max(start);
            open.push((end, has_run));
        }
        let mut joined = Self::default();
        joined.add(Self(spans));
        joined
    }

    /// Adds what ran at another time.
    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort_unstable();
        self.0.dedup_by(|later, earlier| {
            let touches = later.0 <= earlier.1;
            if touches {
                earlier.1 = earlier.1.max(later.1);
            }
            touches
        });
    }

    /// The same parts, of a script that starts at this offset in its document.
    pub fn moved_by(&self, start: u32) -> Self {
        Self(self.0.iter().map(|span| (span.0.saturating_add(start), span.1.saturating_add(start))).collect())
    }

    /// Whether the code at this offset ran.
    pub fn contains(&self, offset: u32) -> bool {
        self.0.get(self.0.partition_point(|span| span.1 <= offset)).is_some_and(|span| span.0 <= offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_range_says_what_ran() {
        let mut spans = Spans::of(vec![(0, 100, true), (10, 40, false), (20, 30, true), (60, 100, false)]);
        assert_eq!(spans.0, [(0, 10), (20, 30), (40, 60)]);
        spans.add(Spans::of(vec![(10, 40, true), (15, 20, false)]));
        assert_eq!(spans.0, [(0, 15), (20, 60)]);
        assert_eq!([14, 15, 59, 60].map(|offset| spans.contains(offset)), [true, false, true, false]);
    }

    #[test]
    fn answers_differ_by_shape_and_not_by_value() {
        let answer = |body: &str| {
            let mut answer = Answer::default();
            answer.read(body.as_bytes());
            answer
        };
        let first = answer(r#"{"rows": [{"name": "Alder"}], "total": 1}"#);
        assert!(first.has_list && !answer(r#"{"rows": []}"#).has_list);
        assert!(!first.differs_from(&answer(r#"{"total": 2, "rows": [{"name": "Elm"}, {"name": "Ivy"}]}"#)));
        for other in [r#"{"rows": [], "total": 1}"#, r#"{"rows": [{"name": null}], "total": 1}"#, "<p>Sorry"] {
            assert!(first.differs_from(&answer(other)), "{other}");
        }
    }
}
