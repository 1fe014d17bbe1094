//! The scripts that the driver runs in pages. Each file starts by saying what it does.

use serde_json::{Value, json};
use sitegauge_core::engine::{PageRequest, Script};
use sitegauge_core::{libraries, limits};

pub static DOM: Script = Script { name: "dom", source: include_str!("scripts/dom.js"), uses: &[] };
pub static ACT: Script = Script { name: "act", source: include_str!("scripts/act.js"), uses: &[&DOM] };
pub static WATCH: Script =
    Script { name: "watch", source: include_str!("scripts/watch.js"), uses: &[&QUIET, &SCAN, &SIGHT] };
pub(crate) static AIM: Script = Script { name: "aim", source: include_str!("scripts/aim.js"), uses: &[&DOM] };
pub(crate) static QUIET: Script = Script { name: "quiet", source: include_str!("scripts/quiet.js"), uses: &[&DOM] };
pub(crate) static PRELOADED: Script =
    Script { name: "preloaded", source: include_str!("scripts/preloaded.js"), uses: &[] };
static SCAN: Script = Script { name: "scan", source: include_str!("scripts/scan.js"), uses: &[&DOM] };
static SIGHT: Script = Script { name: "sight", source: include_str!("scripts/sight.js"), uses: &[&DOM] };
static PRELOAD: Script = Script { name: "preload", source: include_str!("scripts/preload.js"), uses: &[] };
static CEILINGS: Script = Script { name: "ceilings", source: include_str!("scripts/ceilings.js"), uses: &[] };
static DEV_TOOLS: Script = Script { name: "dev_tools", source: include_str!("scripts/dev_tools.js"), uses: &[] };

/// What a page must have in [`PageRequest::preload`] for its time to pass at once. The driver's own pages always do.
pub const CLOCK: &str = include_str!("scripts/clock.js");
/// What a page must have in [`PageRequest::preload`] for its clicks to be watched.
pub const HOOKS: &str = include_str!("scripts/hooks.js");

/// All that runs in a page before its own scripts.
pub(crate) fn preloads(request: &PageRequest) -> Vec<String> {
    let called = |script: &Script, argument: Value| format!("{}({argument});", script.expression());
    let limits =
        json!({"elements": limits::ELEMENTS, "nesting": limits::NESTING, "consoleLines": limits::CONSOLE_LINES});
    let dev_tools = json!({"tools": libraries::DEV_TOOLS, "error": libraries::DEV_TOOL_ERROR});
    let own = [CLOCK.into(), called(&PRELOAD, Value::Null), called(&CEILINGS, limits), called(&DEV_TOOLS, dev_tools)];
    let asked = request.preload.iter().filter(|source| **source != CLOCK);
    own.into_iter().chain(asked.map(|source| source.to_string())).collect()
}
