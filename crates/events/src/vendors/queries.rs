//! Matomo's and Adobe's hits, which are fields of a query or a form.

use serde_json::{Value, json};
use sitegauge_core::tracking::is_adobe;
use url::{Url, form_urlencoded};

use super::parameters;
use crate::event::Fired;

pub fn fields(query: &str, body: &str) -> Value {
    let pairs = [query, body].into_iter().flat_map(|text| form_urlencoded::parse(text.as_bytes()));
    pairs.map(|(key, value)| (key.into_owned(), value.into_owned())).collect()
}

pub fn matomo(hit: &Value) -> Option<Fired> {
    hit.get("idsite")?;
    let is_own = |key: &str| ["e_c", "e_n", "e_v"].contains(&key) || key.starts_with("dimension");
    match hit.get("e_a") {
        Some(name) => Some(Fired::of_vendor("matomo", name, parameters(hit, is_own), hit)),
        None => hit.get("action_name").map(|_| page_view("matomo", hit)),
    }
}

pub fn adobe(url: &Url, hit: &Value) -> Option<Fired> {
    match hit.get("pev2") {
        _ if !is_adobe(url) => None,
        Some(name) => Some(Fired::of_vendor("adobe", name, parameters(hit, is_adobe_variable), hit)),
        None => hit.get("pe").is_none().then(|| page_view("adobe", hit)),
    }
}

/// Adobe's variables are numbered: `v1` is an eVar and `c1` a prop.
pub fn is_adobe_variable(key: &str) -> bool {
    key == "events" || key.strip_prefix(['v', 'c']).is_some_and(|rest| rest.parse::<u8>().is_ok())
}

pub fn page_view(vendor: &str, hit: &Value) -> Fired {
    Fired { automatic: true, ..Fired::of_vendor(vendor, &json!("page_view"), json!({}), hit) }
}
