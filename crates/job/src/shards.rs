//! Splits a job's pages between machines.

use sitegauge_core::text::Setting;

use crate::Error;

pub fn require_valid((index, total): (usize, usize), crawl: bool) -> Result<(), Error> {
    if crawl {
        let message = format!("a crawl cannot be split; list its pages as targets, or leave out {}", Setting("shard"));
        return Err(Error::Input(message));
    }
    if !(1..=total).contains(&index) {
        return Err(Error::Input(format!("there is no shard {index}/{total}; shards count from 1/N to N/N")));
    }
    Ok(())
}

/// The shard's stretch of `items`. Stretches keep the list's order, so joining reports is laying them end to end.
pub fn part<T>(items: &[T], (index, total): (usize, usize)) -> &[T] {
    let (size, longer) = (items.len() / total, items.len() % total);
    let start = |before: usize| before * size + before.min(longer);
    &items[start(index - 1)..start(index)]
}
