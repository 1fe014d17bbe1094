//! What the guards of all of one target's pages share.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use url::{Origin, Url};

use super::{HeldRequest, RequestPattern, SafeMode};

/// A page that makes up addresses must not fill the report.
const MOST_HELD: usize = 200;

/// The user's terms for one target's requests, and what its pages have sent and held so far.
#[derive(Debug, Default)]
pub struct Safety {
    /// The words that mark an action.
    pub words: Arc<SafeMode>,
    /// Requests that only read, by the user's word.
    pub reads: Vec<RequestPattern>,
    /// The throwaway server that may be written to.
    pub writable: Option<Origin>,
    /// What the run has made may be removed again.
    pub is_throwaway: bool,
    /// The addresses that the user named. Without a list, every page counts as named.
    pub named: Option<Vec<Url>>,
    /// What all of the target's pages have sent and held.
    pub ledger: Ledger,
}

impl Safety {
    /// Whether the user named this page, where a crawl may have found it.
    pub fn is_named(&self, page: &Url) -> bool {
        let is_it = |named: &Url| named[url::Position::BeforeHost..] == page[url::Position::BeforeHost..];
        self.named.as_ref().is_none_or(|named| named.iter().any(is_it))
    }

    /// The user's patterns that cover this address. A `*` does not lift the `word` that the request holds.
    pub fn reads_at(&self, method: &str, url: &Url, page: &Url, word: Option<&str>) -> Vec<&RequestPattern> {
        let covers = |read: &&RequestPattern| read.matches(method, url, page) && word.is_none_or(|it| read.spells(it));
        self.reads.iter().filter(covers).collect()
    }

    /// Why a redirect from `asked` must not be followed to `next`. A user who names `/checkout` gets `/checkout/1`.
    pub fn forbids_hop(&self, asked: &Url, next: &Url) -> Option<String> {
        let word =
            self.words.word_in_structure(next).filter(|word| self.words.word_in_structure(asked) != Some(word))?;
        (!self.reads_at("GET", next, asked, Some(word)).iter().any(|read| read.names(None, next))).then(|| {
            format!("safe mode: it leads to {}, which reads like \"{word}\"", crate::site::name_of(next, asked))
        })
    }
}

/// What a target's pages have sent and held.
#[derive(Debug, Default)]
pub struct Ledger {
    /// The kinds of request that named pages sent as they loaded, and that other pages may therefore send too.
    routine: Mutex<HashSet<String>>,
    /// The shapes of the requests that follow any click, as a tracker's do.
    ambient: Mutex<HashSet<String>>,
    held: Mutex<Vec<HeldRequest>>,
    written: Mutex<Vec<HeldRequest>>,
    /// A router has written another path than its document's. A folder's server shares this.
    pub has_router: Arc<AtomicBool>,
}

impl Ledger {
    /// Notes a kind of write that a named page sent as it loaded.
    pub fn add_routine(&self, kind: String) {
        lock(&self.routine).insert(kind);
    }

    /// Whether a named page sent this kind of write as it loaded.
    pub fn is_routine(&self, kind: &str) -> bool {
        lock(&self.routine).contains(kind)
    }

    /// Notes the shape of a request that followed a click on a decoy.
    pub fn add_ambient(&self, shape: String) {
        lock(&self.ambient).insert(shape);
    }

    /// Whether requests of this shape follow any click.
    pub fn is_ambient(&self, shape: impl FnOnce() -> String) -> bool {
        let ambient = lock(&self.ambient);
        !ambient.is_empty() && ambient.contains(&shape())
    }

    /// How many such shapes are known.
    pub fn ambient_count(&self) -> usize {
        lock(&self.ambient).len()
    }

    /// Counts a request that was held.
    pub fn add_held(&self, request: HeldRequest) {
        count(request, &mut lock(&self.held));
    }

    /// Counts a write that was sent because the user allowed it.
    pub fn add_written(&self, request: HeldRequest) {
        count(request, &mut lock(&self.written));
    }

    /// All such writes so far.
    pub fn written(&self) -> Vec<HeldRequest> {
        lock(&self.written).clone()
    }

    /// All that has been held so far.
    pub fn held(&self) -> Vec<HeldRequest> {
        lock(&self.held).clone()
    }
}

fn count(request: HeldRequest, list: &mut Vec<HeldRequest>) {
    if list.len() < MOST_HELD || list.iter().any(|known| known.pattern() == request.pattern()) {
        request.add_to(list);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
