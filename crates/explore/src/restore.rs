//! The ways back from what an action has changed. The stage proves each, and loads the page again if none works.

use serde_json::{Value, json};
use sitegauge_core::engine::{Input, Key, Script};
use sitegauge_core::evidence::Effect;
use sitegauge_core::steps::Place;
use sitegauge_core::{EngineError, Page, Point};
use sitegauge_driver::click::Seen;
use sitegauge_driver::scripts::WATCH;
use sitegauge_driver::steps::press_briefly;

static RESTORE: Script = Script { name: "restore", source: include_str!("restore.js"), uses: &[&WATCH] };

/// What an action changed.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub extent: Extent,
    /// The control itself, if a second click on it may take the change back.
    pub toggle: Option<Place>,
    /// Another control that may, such as a Close button or the tab that was selected.
    pub undo: Option<Place>,
    /// The part of the page that the change may have stayed in.
    pub compartment: Option<Compartment>,
}

/// How far a change reaches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    Nothing,
    /// Content or a state changed where it stands.
    #[default]
    InPlace,
    /// A dialog or a menu came or went.
    Layer,
    /// The address changed, and most of the page stayed.
    Address,
    /// A router showed another page.
    Route,
    /// No look at the page could prove it undone, as with what a canvas draws.
    Lasting,
    /// The server knows of it, or the page has broken, so not even its browser context is used again.
    Context,
}

/// A frame or a table's row. A change that stays inside one leaves the others of its series fit for use.
#[derive(Debug, Clone)]
pub struct Compartment {
    /// The same for a page's frames, and for the controls in one column.
    pub series: String,
    /// The structural selector of the frame or the row.
    pub selector: String,
}

/// One thing that may take a change back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WayBack {
    /// It may have gone by itself, as a menu does on a click.
    Wait,
    Undo,
    Toggle,
    Escape,
    /// Text fields get their earlier text again.
    Retype,
    /// The browser's Back button.
    History,
}

impl Extent {
    pub fn of(seen: &Seen) -> Self {
        let has = |effect| seen.effects.contains(&effect);
        let changes_document = seen.effects.iter().any(|effect| effect.is_in_document());
        match () {
            _ if seen.control.darkens && !seen.routed => Self::InPlace,
            _ if has(Effect::Pixels) || has(Effect::Media) || seen.control.started_worker => Self::Lasting,
            // A handler that threw half way has left things that nothing shows.
            _ if !seen.errors.is_empty() && !seen.effects.is_empty() && seen.held.is_empty() => Self::Lasting,
            // Only what shows in place is stored again when it is taken back.
            _ if has(Effect::Storage) && (has(Effect::Overlay) || seen.routed || !changes_document) => Self::Lasting,
            _ if seen.routed && seen.control.lost_most => Self::Route,
            _ if seen.routed => Self::Address,
            _ if has(Effect::Overlay) => Self::Layer,
            _ if changes_document => Self::InPlace,
            _ => Self::Nothing,
        }
    }

    /// The cheapest first.
    pub fn ways_back(self) -> &'static [WayBack] {
        use WayBack::{Escape, History, Retype, Toggle, Undo, Wait};
        match self {
            Self::Nothing => &[Wait],
            Self::InPlace => &[Wait, Undo, Toggle, Escape, Retype],
            Self::Layer => &[Wait, Toggle, Escape, Undo, Retype],
            Self::Address => &[Wait, Undo, History, Escape],
            Self::Route => &[History],
            Self::Lasting | Self::Context => &[],
        }
    }
}

impl Change {
    /// What a click on `control` changed.
    pub fn of(seen: &Seen, control: &Place) -> Self {
        let extent = Extent::of(seen);
        // A second click would only repeat a request or a move, or land on the layer that the first one opened.
        let repeats = extent == Extent::Layer || seen.address.is_some() || seen.effects.contains(&Effect::Request);
        let toggles = seen.control.expanded || !repeats;
        Self { extent, toggle: toggles.then(|| control.clone()), undo: None, compartment: None }
    }

    pub fn reaching(extent: Extent) -> Self {
        Self { extent, ..Self::default() }
    }
}

impl WayBack {
    /// Takes this way, and gives the deepest of the marked states up to `level` that the page then proves to be in.
    pub(crate) async fn take(
        self,
        page: &dyn Page,
        change: &Change,
        level: usize,
    ) -> Result<Option<usize>, EngineError> {
        let click = async |control: &Option<Place>| match control {
            Some(control) => press_briefly(page, control).await,
            None => Ok(false),
        };
        let was_taken = match self {
            Self::Wait => true,
            Self::Undo => click(&change.undo).await?,
            Self::Toggle => click(&change.toggle).await?,
            Self::Escape => {
                page.input(Input::Move(Point::default())).await?;
                page.input(Input::Press(Key::Escape)).await.map(|()| true)?
            }
            Self::Retype => RESTORE.call("retype", json!(level)).run(page).await?,
            Self::History => RESTORE.call("goBack", json!(level)).run(page).await?,
        };
        if !was_taken {
            return Ok(None);
        }
        let reached = match self {
            Self::History => None,
            _ => level_of(page, level, matches!(self, Self::Undo | Self::Toggle)).await?,
        };
        match (reached, self) {
            (Some(_), _) | (_, Self::Wait | Self::Escape) => Ok(reached),
            _ => level_by_looks(page, level).await,
        }
    }
}

/// A framework may draw the earlier state anew, once its data has come. It is then known by its looks, and not by its elements.
async fn level_by_looks(page: &dyn Page, level: usize) -> Result<Option<usize>, EngineError> {
    page.settle_after_input().await?;
    let frames = page.call_in_frames(&RESTORE.call("lookedLike", json!(level))).await?;
    tracing::debug!(?frames, "its level by looks, or what differs");
    Ok(shallowest(&frames).filter(|_| page.unready().is_none()))
}

fn shallowest(levels: &[Value]) -> Option<usize> {
    levels.iter().map(|level| level.as_u64().map(|level| level as usize)).min().flatten()
}

/// The deepest of the marked states up to `level` that all of the page's frames are in.
pub async fn level_of(page: &dyn Page, level: usize, was_toggled: bool) -> Result<Option<usize>, EngineError> {
    let frames =
        page.call_in_frames(&RESTORE.call("levelOf", json!({"deepest": level, "wasToggled": was_toggled}))).await?;
    Ok(shallowest(&frames))
}

/// Whether all that has changed lies in the clicked control's frame or row.
pub async fn is_confined(page: &dyn Page) -> Result<bool, EngineError> {
    Ok(page.call_in_frames(&RESTORE.call("isConfined", Value::Null)).await?.iter().all(|frame| *frame == true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_has_its_ways_back() {
        use Effect::{Content, HeldRequest, Media, Overlay, Pixels, State, Storage, Url};
        use WayBack::{Escape, History, Retype, Toggle, Undo, Wait};
        for (effects, is_routed, ways) in [
            (&[HeldRequest][..], false, &[Wait][..]),
            (&[State], false, &[Wait, Undo, Toggle, Escape, Retype]),
            (&[State, Storage], false, &[Wait, Undo, Toggle, Escape, Retype]),
            (&[Overlay, Content], false, &[Wait, Toggle, Escape, Undo, Retype]),
            (&[Url, Content], true, &[History]),
            (&[Url], false, &[Wait]),
            (&[Storage], false, &[]),
            (&[Overlay, Storage], false, &[]),
            (&[Content, Pixels], false, &[]),
            (&[Media], false, &[]),
        ] {
            let mut seen = Seen::default();
            seen.effects.extend(effects);
            seen.routed = is_routed;
            seen.control.lost_most = is_routed;
            assert_eq!(Extent::of(&seen).ways_back(), ways, "{effects:?}");
        }
    }
}
