//! Events of Adobe's Web SDK, read as the hits that Adobe Analytics makes of them.

use serde_json::Value;

use super::queries::{is_adobe_variable, page_view};
use super::stamp;
use crate::event::Fired;

/// The fields of an event that the SDK fills in, or that are read one by one.
const CONTEXT: [&str; 9] = [
    "_experience",
    "_id",
    "device",
    "environment",
    "eventType",
    "implementationDetails",
    "placeContext",
    "timestamp",
    "web",
];

pub fn event(item: &Value) -> Option<Fired> {
    let xdm = &item["xdm"];
    let analytics = &item["data"]["__adobe"]["analytics"];
    let kind = xdm["eventType"].as_str().unwrap_or_default();
    let link = analytics.get("linkName").or(xdm.pointer("/web/webInteraction/name"));
    let names_page = analytics.get("pageName").or(xdm.pointer("/web/webPageDetails")).is_some();
    let fired = match link.or(xdm.get("eventType")) {
        // A page view may also tell of the click that led to its page.
        _ if kind == "web.webpagedetails.pageViews" => page_view("adobe", item),
        Some(name) => Fired {
            automatic: kind.starts_with("decisioning."),
            ..Fired::of_vendor("adobe", name, parameters(xdm, analytics), item)
        },
        None => names_page.then(|| page_view("adobe", item))?,
    };
    Some(Fired { stamp: stamp(xdm), ..fired })
}

/// The site's own fields, and its variables under the names that they have in a hit.
fn parameters(xdm: &Value, analytics: &Value) -> Value {
    let dimensions = &xdm["_experience"]["analytics"]["customDimensions"];
    let variables = [&dimensions["eVars"], &dimensions["props"], analytics].into_iter().flat_map(fields);
    let variables = variables.map(|(key, value)| (key.replace("eVar", "v").replace("prop", "c"), value));
    let own = fields(xdm).filter(|(key, _)| !CONTEXT.contains(&key.as_str()));
    variables.filter(|(key, _)| is_adobe_variable(key)).chain(own).collect()
}

fn fields(object: &Value) -> impl Iterator<Item = (String, Value)> {
    object.as_object().cloned().into_iter().flatten()
}
