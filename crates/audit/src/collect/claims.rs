//! Gives work that is done once a run to the first page that has it, however fast the others are.

use std::collections::{BTreeSet, HashSet};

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
        Turn { claims: self, number }
    }
}

impl Turn<'_> {
    /// Those of these that no earlier page has had.
    pub async fn claim<T>(&self, mut work: Vec<(String, T)>) -> Vec<T> {
        work.retain(|item| !self.claims.0.borrow().taken.contains(&item.0));
        if !work.is_empty() {
            let is_next = |book: &Book| book.waiting.range(..self.number).next().is_none();
            self.claims.0.subscribe().wait_for(is_next).await.ok();
        }
        self.claims.0.send_modify(|book| {
            work.retain(|item| book.taken.insert(item.0.clone()));
            book.waiting.remove(&self.number);
        });
        work.into_iter().map(|item| item.1).collect()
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
