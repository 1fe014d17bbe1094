//! Tries the keyboard in a dialog that a click has opened.

use serde_json::Value;
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::DialogTrial;
use sitegauge_core::{EngineError, NodeRef, Page};
use sitegauge_driver::scripts::DOM;

static DIALOG: Script = Script { name: "dialog", source: include_str!("dialog.js"), uses: &[&DOM] };
/// The first press may only reach a focus guard, or the browser's own bar.
const TAB_PRESSES: usize = 2;

/// None for a dialog that leaves the page usable. It ends by pressing Escape.
pub async fn try_keys(page: &dyn Page, dialog: NodeRef<'_>) -> Result<Option<DialogTrial>, EngineError> {
    let element = [dialog.handle()];
    let call = |function| DIALOG.call(function, Value::Null).on(&element);
    let Some(mut trial): Option<DialogTrial> = call("opened").run(page).await? else { return Ok(None) };
    trial.node = dialog.index();
    for _ in 0..TAB_PRESSES {
        if trial.takes_focus && !trial.loses_focus {
            page.input(Input::Press(Key::Tab)).await?;
            trial.loses_focus = call("isBehind").run(page).await?;
        }
    }
    page.input(Input::Press(Key::Escape)).await?;
    let [closes_on_escape, returns_focus] = call("closed").run(page).await?;
    Ok(Some(DialogTrial { closes_on_escape, returns_focus, ..trial }))
}
