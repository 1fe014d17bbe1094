//! Records what each step of a journey fires.

use sitegauge_core::engine::Area;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, Target, Viewport};
use sitegauge_driver::Visit;
use sitegauge_driver::perform::{Halt, Performer, acts};
use url::Url;

use super::Settings;
use super::tab::{Tab, is_another_page};
use sitegauge_core::recording::{Cause, Clicked, Recording};

/// What a journey did.
#[derive(Default)]
pub struct JourneyRecording {
    /// Each page that it passed, in order.
    pub pages: Vec<(Url, Recording)>,
    /// What the screen showed when a step failed.
    pub picture: Option<Vec<u8>>,
}

/// Runs the steps once. `recorded` keeps what was done by then if this fails or is dropped.
pub async fn record_journey(
    visit: &Visit,
    settings: &Settings,
    steps: &[Step],
    viewport: &Viewport,
    recorded: &mut JourneyRecording,
) -> Result<(), Halt> {
    let mut tab = Tab::open_for_steps(visit, settings, viewport).await?;
    let page = tab.shared_page();
    let outcome = record_steps(&mut tab, Performer::new(visit, &*page, steps), steps, recorded).await;
    if matches!(outcome, Err(Halt::Step(_))) {
        recorded.picture = page.screenshot(Area::Viewport).await.ok();
    }
    outcome
}

async fn record_steps(
    tab: &mut Tab<'_>,
    mut performer: Performer<'_>,
    steps: &[Step],
    recorded: &mut JourneyRecording,
) -> Result<(), Halt> {
    performer.require_loaded()?;
    // What a click fires may come during the waits after it, so it is collected when the next step acts.
    let mut clicked = None;
    recorded.pages.push((tab.page().load().final_url, Recording::default()));
    for (index, step) in steps.iter().enumerate() {
        if acts(step) {
            collect(tab, clicked.take(), recorded).await?;
            tab.follow_links().await?;
        }
        match performer.step(index).await {
            Ok(target) if matches!(step.action, Action::Click(_) | Action::Check(_) | Action::Select(_)) => {
                clicked = target
            }
            Ok(_) => {}
            Err(halt) => {
                // The failure says more than an error in collecting from the same page would.
                let _ = collect(tab, clicked, recorded).await;
                return Err(halt);
            }
        }
    }
    performer.rest(steps.len()).await?;
    collect(tab, clicked, recorded).await?;
    match recorded.pages.last_mut() {
        Some((_, recording)) => Ok(tab.leave(recording).await?),
        None => Ok(()),
    }
}

/// Puts what has happened down to the click, if there was one, and begins a new recording on a new page.
async fn collect(
    tab: &mut Tab<'_>,
    clicked: Option<Target>,
    recorded: &mut JourneyRecording,
) -> Result<(), EngineError> {
    let Some((address, recording)) = recorded.pages.last_mut() else { return Ok(()) };
    let led_to = Some(tab.page().load().final_url).filter(|now| is_another_page(now, address));
    let cause = if clicked.is_some() { Cause::Control(recording.controls.len()) } else { Cause::Page };
    recording.controls.extend(clicked.map(|target| Clicked { target, led_to: led_to.clone(), ..Clicked::default() }));
    tab.harvest(cause, recording).await?;
    recorded.pages.extend(led_to.map(|address| (address, Recording::default())));
    Ok(())
}
