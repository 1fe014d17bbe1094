//! Puts the page back after a control, so that no result depends on another.

use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::Effect;
use sitegauge_core::{EngineError, Page};
use sitegauge_driver::click::Seen;
use sitegauge_driver::explorer::{Compartment, Stage};
use sitegauge_driver::scripts::WATCH;
use sitegauge_driver::steps::press_briefly;

use super::attempt::Attempt;
use super::candidate::{Action, Candidate};

/// Ends the watch of a try on a page that the next control may use.
pub async fn release(page: &dyn Page) -> Result<(), EngineError> {
    page.call_in_frames(&WATCH.call("release", Value::Null)).await.map(drop)
}

impl Attempt<'_> {
    /// Where a plain quick try may leave its traces without costing a load.
    pub fn compartment(&self) -> Option<&Compartment> {
        let Candidate { action, found, is_header, compartment, .. } = self.candidate;
        let is_plain = matches!(action, Action::Click) && found.via.is_empty() && !is_header && self.hints.is_none();
        compartment.as_ref().filter(|_| is_plain)
    }

    /// Whether the click changed the document alone, and only within the control's compartment.
    pub async fn stays_inside(&self, page: &dyn Page, seen: &Seen) -> Result<bool, EngineError> {
        let is_in_document = seen.effects.iter().all(|effect| (Effect::Content..=Effect::Scroll).contains(effect));
        if self.compartment().is_none() || !is_in_document || !seen.errors.is_empty() || seen.busy {
            return Ok(false);
        }
        Ok(page.call_in_frames(&WATCH.call("isConfined", Value::Null)).await?.iter().all(|frame| *frame == true))
    }

    async fn leave_soiled(&self, stage: &mut Stage, page: &dyn Page) -> Result<(), EngineError> {
        self.compartment().into_iter().for_each(|compartment| stage.soil(compartment));
        release(page).await
    }

    /// Brings the page back to its first state where that is cheap, and otherwise has it loaded again.
    pub async fn put_back(
        &self,
        stage: &mut Stage,
        page: &dyn Page,
        operated: Option<&Seen>,
    ) -> Result<(), EngineError> {
        let candidate = self.candidate;
        if matches!(candidate.action, Action::Submit(_)) && self.wanted.submit_forms {
            stage.discard();
            return Ok(());
        }
        if stage.is_soiled() && operated.is_some() {
            return self.leave_soiled(stage, page).await;
        }
        let effects = operated.map(|seen| &seen.effects);
        let has = |test: fn(&Effect) -> bool| effects.is_some_and(|effects| effects.iter().any(test));
        let leaves_a_mark =
            has(|effect| matches!(effect, Effect::Storage | Effect::Pixels | Effect::Media | Effect::HeldRequest))
                || candidate.action.types()
                || candidate.found.via.len() > candidate.depth()
                || (self.hints.is_some() && has(|_| true))
                || operated.is_some_and(|seen| !seen.errors.is_empty() && !seen.effects.is_empty());
        let is_restored = async |was_toggled_back: bool| {
            Ok::<_, EngineError>(
                page.call_in_frames(&WATCH.call("isRestored", json!(was_toggled_back)))
                    .await?
                    .iter()
                    .all(|restored| *restored == true),
            )
        };
        let changed_page = has(|effect| *effect <= Effect::Scroll && *effect != Effect::Url)
            || operated.is_some_and(|seen| seen.routed);
        let mut restored =
            !leaves_a_mark && ((!changed_page && candidate.found.via.is_empty()) || is_restored(false).await?);
        if !restored && !leaves_a_mark {
            // A second click closes what the first one opened in place. It would only repeat a request or a move.
            let toggles = operated.is_some_and(|seen| {
                let in_place = seen.address.is_none() && seen.effects.iter().all(|effect| *effect <= Effect::Scroll);
                in_place && (!seen.effects.contains(&Effect::Overlay) || seen.control.expanded)
            });
            let toggles = toggles
                && !(matches!(candidate.action, Action::Choose)
                    && operated.is_some_and(|seen| seen.effects.contains(&Effect::Content)));
            let undo = candidate
                .undo
                .as_ref()
                .or(toggles.then_some(&candidate.found.place))
                .or_else(|| candidate.found.via.first()?.place.as_ref());
            // A click that led to another page has taken the way back with it.
            if operated.is_some_and(|seen| seen.routed && seen.control.lost_most) {
                stage.spoil();
                return Ok(());
            }
            if let Some(undo) = undo {
                restored = press_briefly(page, undo).await? && is_restored(true).await?;
            }
            if !restored {
                page.input(Input::Press(Key::Escape)).await?;
                restored = is_restored(false).await?;
            }
        }
        match operated {
            _ if restored => release(page).await?,
            Some(seen) if self.stays_inside(page, seen).await? => self.leave_soiled(stage, page).await?,
            _ => stage.spoil(),
        }
        Ok(())
    }
}
