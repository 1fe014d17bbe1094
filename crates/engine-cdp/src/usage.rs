//! Asks the browser which code a tab has run, and for the bodies of its answers.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use headless_chrome::protocol::cdp::{Network, Profiler};
use serde::Deserialize;
use serde_json::{Value, json};
use sitegauge_core::site;
use sitegauge_core::usage::{Counting, Spans};
use sitegauge_driver::monitor::WantedBody;
use url::Url;

use crate::state::Shared;
use crate::transport::Session;

/// A tab that is being closed may be frozen, and is not waited for longer.
const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Taken {
    result: Vec<Script>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Script {
    script_id: String,
    url: String,
    functions: Vec<Function>,
}

/// Its first range is all of it, and the rest are its blocks.
#[derive(Deserialize)]
struct Function {
    ranges: Vec<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: u32,
    end_offset: u32,
    count: u64,
}

pub fn start_counting(session: &Session, tab: &Shared) {
    let counting = tab.counting();
    if counting != Counting::Nothing {
        session.fire::<Profiler::Enable>(json!({}));
        session.fire::<Profiler::StartPreciseCoverage>(json!({"detailed": counting == Counting::Blocks}));
    }
}

/// Moves the tab's counts into its usage. They are lost with its document, so this must be called before that goes.
pub fn take_counts(tab: &Arc<Shared>) -> impl Future<Output = ()> + Send + use<> {
    let usage = tab.monitor.request.usage.as_ref().filter(|_| tab.counting() != Counting::Nothing);
    let session = tab.read(|state| state.targets.first().filter(|_| state.documents > 0).map(|it| it.session.clone()));
    let asked = usage.zip(session).map(|(usage, session)| {
        (usage.await_entry(), session.call_within::<Profiler::TakePreciseCoverage>(json!({}), DEADLINE))
    });
    let tab = tab.clone();
    async move {
        let Some((entry, reply)) = asked else { return };
        let Ok(taken) = reply.await.and_then(|reply| reply.parse::<Taken>()) else {
            entry.open().is_unrepeatable = true;
            return;
        };
        for script in taken.result {
            let Some(url) = Url::parse(&script.url).ok().filter(site::is_web) else { continue };
            // Only the first report of a script has the range of its top level, which gives its length.
            let end = script.functions.iter().filter_map(|it| it.ranges.first()).map(|range| range.end_offset).max();
            let key = (script.script_id, url.clone());
            let length = tab.update(|state| *state.script_lengths.entry(key).or_insert(end.unwrap_or_default()));
            let spans = Spans::of(script.functions.iter().flat_map(|function| ranges(function, length)).collect());
            entry.open().ran.entry((site::without_fragment(&url), length)).or_default().add(spans);
        }
    }
}

/// A function's first letter counts as part of the code around it, which has made the function, if not called it.
fn ranges(function: &Function, length: u32) -> impl Iterator<Item = (u32, u32, bool)> {
    function.ranges.iter().enumerate().map(move |(nth, range)| {
        let is_function = nth == 0 && (range.start_offset, range.end_offset) != (0, length);
        (range.start_offset.saturating_add(is_function.into()), range.end_offset, range.count > 0)
    })
}

pub fn read_body(session: &Session, id: &Value, wanted: WantedBody) {
    let reply = session.call_within::<Network::GetResponseBody>(json!({"requestId": id}), DEADLINE);
    tokio::spawn(async move {
        if let Ok(reply) = reply.await.and_then(|reply| reply.parse()) {
            wanted.deliver(&body_of(&reply));
        }
    });
}

/// The bytes in a reply of `getResponseBody`.
pub fn body_of(reply: &Value) -> Vec<u8> {
    let text = reply["body"].as_str().unwrap_or_default();
    if reply["base64Encoded"] == true { BASE64_STANDARD.decode(text).unwrap_or_default() } else { text.into() }
}
