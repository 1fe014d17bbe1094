//! Counts the page views that a client-side router sends for each change of route.

use std::collections::BTreeMap;

use sitegauge_core::site::hash_route;
use sitegauge_core::text::{percent_decoded, words};
use url::Url;

use crate::event::Fired;

/// Where vendors and sites put the address that was viewed.
const ADDRESS_KEYS: [&str; 8] = ["page_path", "page_location", "path", "dl", "u", "url", "$current_url", "g"];

/// Whether an event stands for a view of a page.
pub fn is_one(event: &Fired) -> bool {
    let name = words(&event.name).concat();
    ["pageview", "pageviewed", "screenview"].iter().any(|ending| name.ends_with(ending))
        || (name == "page" && event.automatic)
}

/// An address as a report names it.
pub fn route_of(address: &Url) -> String {
    let hash = hash_route(address).map(|hash| format!("#{hash}")).unwrap_or_default();
    percent_decoded(&format!("{}{hash}", address.path()))
}

/// How many views of `to` the source that sent most has sent. `late` are the page's events that no click claims, among
/// which a client that batches may have the view.
pub fn count<'a>(to: &Url, own: impl Iterator<Item = &'a Fired>, late: impl Iterator<Item = &'a Fired>) -> usize {
    let mut sources: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for view in own.filter(|event| is_one(event) && (!event.automatic || is_of(event, to) != Some(false))) {
        *sources.entry((&view.kind, &view.name)).or_default() += 1;
    }
    let mut late = late.filter(|event| is_one(event));
    sources.into_values().max().unwrap_or_else(|| usize::from(late.any(|view| is_of(view, to) == Some(true))))
}

/// Whether a view names this address; `None` if it names none.
fn is_of(view: &Fired, address: &Url) -> Option<bool> {
    let holders = [&view.payload, &view.payload["properties"]].into_iter().chain(&view.parameters);
    let named = holders.flat_map(|holder| ADDRESS_KEYS.map(|key| holder[key].as_str())).flatten().next()?;
    Some(address.join(named).ok()?.path() == address.path())
}
