//! Gives work that is done once a run to the first page that has it, however fast the others are.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use sitegauge_driver::lock;
use tokio::sync::watch;

#[derive(Default)]
struct Book {
    issued: usize,
    /// The pages that have yet to claim.
    waiting: BTreeSet<usize>,
    taken: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Claims(watch::Sender<Book>);

/// A page's place in the line. Dropping it lets the later pages go on.
pub(super) struct Turn<'a> {
    claims: &'a Claims,
    number: usize,
    claim: Mutex<Claim>,
}

/// The keys of the work that a page had, each with whether it fell to that page.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Claim(Vec<(String, bool)>);

/// A page's places in both lines.
pub struct Turns<'a> {
    pub(super) sweep: Turn<'a>,
    pub(super) experiments: Turn<'a>,
}

/// What a page has claimed in both lines.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Claimed([Claim; 2]);

impl Turns<'_> {
    pub(super) fn claimed(&self) -> Claimed {
        Claimed([&self.sweep, &self.experiments].map(|turn| lock(&turn.claim).clone()))
    }

    /// Claims what the page did in an earlier run, unless other work would fall to it now.
    pub async fn repeat(&self, earlier: &Claimed) -> bool {
        let both = [&self.sweep, &self.experiments].into_iter().zip(&earlier.0);
        for (turn, claim) in both.clone().filter(|(_, claim)| !claim.0.is_empty()) {
            turn.wait().await;
            let taken = &turn.claims.0.borrow().taken;
            if claim.0.iter().any(|(key, was_own)| taken.contains(key) == *was_own) {
                return false;
            }
        }
        for (turn, claim) in both {
            turn.claim(claim.0.iter().map(|(key, _)| (key.clone(), ())).collect()).await;
        }
        true
    }
}

impl Claims {
    /// Pages must take their turns in the order in which the report lists them.
    pub fn turn(&self) -> Turn<'_> {
        let mut number = 0;
        self.0.send_modify(|book| {
            book.issued += 1;
            number = book.issued;
            book.waiting.insert(number);
        });
        Turn { claims: self, number, claim: Mutex::default() }
    }
}

impl Turn<'_> {
    /// Those of these that no earlier page has had.
    pub async fn claim<T>(&self, mut work: Vec<(String, T)>) -> Vec<T> {
        let keys: BTreeSet<String> = work.iter().map(|item| item.0.clone()).collect();
        work.retain(|item| !self.claims.0.borrow().taken.contains(&item.0));
        if !work.is_empty() {
            self.wait().await;
        }
        self.claims.0.send_modify(|book| {
            work.retain(|item| book.taken.insert(item.0.clone()));
            book.waiting.remove(&self.number);
        });
        let with_verdict = |key: String| {
            let is_own = work.iter().any(|item| item.0 == key);
            (key, is_own)
        };
        *lock(&self.claim) = Claim(keys.into_iter().map(with_verdict).collect());
        work.into_iter().map(|item| item.1).collect()
    }

    async fn wait(&self) {
        let is_next = |book: &Book| book.waiting.range(..self.number).next().is_none();
        self.claims.0.subscribe().wait_for(is_next).await.ok();
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.claims.0.send_if_modified(|book| book.waiting.remove(&self.number));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_earlier_page_gets_the_work_though_it_asks_later() {
        let claims = Claims::default();
        let (first, second) = (claims.turn(), claims.turn());
        let work = |keys: &[&'static str]| keys.iter().map(|key| (key.to_string(), *key)).collect();
        let claimed = tokio::join!(biased; second.claim(work(&["shared", "own"])), first.claim(work(&["shared"])));
        assert_eq!(claimed, (vec!["own"], vec!["shared"]));
    }
}
