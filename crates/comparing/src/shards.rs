//! Joins the comparisons of a site's parts.

use std::path::Path;

use sitegauge_compare::{Comparison, parts};
use sitegauge_core::text::Setting;

use sitegauge_job::{Error, read_text};

/// Reads a comparison that was saved as JSON. It has no pictures.
pub fn read_comparison(file: impl AsRef<Path>) -> Result<Comparison, Error> {
    let name = file.as_ref().display();
    let malformed = |cause| Error::Input(format!("{name} is not a comparison ({cause}); save one in the JSON format"));
    match serde_json::from_str::<Comparison>(&read_text(&file)?).map_err(malformed)? {
        newer if newer.schema > 1 => Err(Error::Input(format!("{name} has format {}; update sitegauge", newer.schema))),
        comparison => Ok(comparison),
    }
}

/// Joins the comparisons of every [`Compare::shard`](super::Compare::shard) of one site, in any order.
///
/// It is an error when a shard is missing or repeated, or when the shards compared different things.
pub fn merge(shards: impl IntoIterator<Item = Comparison>) -> Result<Comparison, Error> {
    let mut shards: Vec<_> = shards.into_iter().collect();
    shards.sort_by_key(|shard| shard.shard);
    let numbers: Option<Vec<_>> = shards.iter().map(|shard| shard.shard).collect();
    let (Some(first), Some(numbers)) = (shards.first(), numbers) else {
        return Err(Error::Input(format!("merge takes the results of comparisons with {}", Setting("shard"))));
    };
    if !numbers.iter().copied().eq((1..=numbers.len()).map(|index| (index, numbers.len()))) {
        let given: Vec<_> = numbers.iter().map(|(index, total)| format!("{index}/{total}")).collect();
        return Err(Error::Input(format!("these are shards {}; give each shard's result once", given.join(", "))));
    }
    let sides = (first.actual.clone(), first.reference.clone());
    if shards.iter().any(|shard| shard.actual != sides.0 || shard.reference != sides.1) {
        return Err(Error::Input("the shards compared different sides; run all with one command".into()));
    }
    let mut whole = parts::site(shards);
    whole.actual = sides.0;
    whole.reference = sides.1;
    Ok(whole)
}
