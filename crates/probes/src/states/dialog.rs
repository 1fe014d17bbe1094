//! Tries the keyboard in a dialog that a click has opened.

use async_trait::async_trait;
use serde_json::Value;
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::{DialogTrial, State};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page};
use sitegauge_driver::scripts::DOM;
use sitegauge_driver::{Visit, steps};

use super::{StateProbe, Touch};

static DIALOG: Script = Script { name: "dialog", source: include_str!("dialog.js"), uses: &[&DOM] };
/// The first press may only reach a focus guard, or the browser's own bar.
const TAB_PRESSES: usize = 2;

pub struct DialogKeys;

#[async_trait]
impl StateProbe for DialogKeys {
    fn name(&self) -> &'static str {
        "dialog"
    }

    fn touch(&self) -> Touch {
        Touch::Closes
    }

    async fn gather(&self, _: &Visit, page: &dyn Page, state: &mut State) -> Result<bool, EngineError> {
        let Some(dialog) = state.dialog() else { return Ok(false) };
        let node = dialog.index();
        let mut element = Some(dialog.handle());
        // The Escape that was meant for a tooltip may have closed the dialog too.
        let is_shown = DIALOG.call("isShown", Value::Null).on(element.as_slice()).run::<bool>(page).await?;
        if !is_shown
            && let Some(opener) = state.via.last()
            && steps::replay(page, std::slice::from_ref(opener)).await?
        {
            element = steps::find_again(page, &sitegauge_core::steps::Place::of(dialog)).await?;
        }
        let Some(element) = element else { return Ok(true) };
        state.evidence.dialog = try_keys(page, element).await?.map(|trial| DialogTrial { node, ..trial });
        Ok(true)
    }
}

/// None for a dialog that leaves the page usable. It ends by pressing Escape.
async fn try_keys(page: &dyn Page, dialog: Handle) -> Result<Option<DialogTrial>, EngineError> {
    let element = [dialog];
    let call = |function| DIALOG.call(function, Value::Null).on(&element);
    let Some(mut trial): Option<DialogTrial> = call("opened").run(page).await? else { return Ok(None) };
    for _ in 0..TAB_PRESSES {
        if trial.takes_focus && !trial.loses_focus {
            page.input(Input::Press(Key::Tab)).await?;
            trial.loses_focus = call("isBehind").run(page).await?;
        }
    }
    page.input(Input::Press(Key::Escape)).await?;
    let [closes_on_escape, returns_focus, leaves_page_frozen] = call("closed").run(page).await?;
    Ok(Some(DialogTrial { closes_on_escape, returns_focus, leaves_page_frozen, ..trial }))
}
