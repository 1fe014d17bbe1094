//! The probes that run in each state, while it shows.

mod dialog;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use sitegauge_core::engine::Area;
use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::evidence::{Manner, State};
use sitegauge_core::report::stable_hash;
use sitegauge_core::{EngineError, Level, NodeRef, Page, Probe};
use sitegauge_driver::Visit;
use sitegauge_driver::scripts::ACT;
use sitegauge_explore::look;
use tracing::{Instrument, debug_span};

pub use self::dialog::DialogKeys;
use crate::images::{self, ImageProbe};
use crate::text_paint::PaintProbe;
use crate::{access, widths};

/// How many of a state's controls and pictures the browser is asked to name.
const MOST_NAMED: usize = 80;

/// What a probe does to the page. The milder ones run first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Looks,
    Scrolls,
    /// It reads what those before it have recorded.
    Reviews,
    /// It resizes, points or presses keys, and may leave the state.
    Operates,
    /// It leaves the state.
    Closes,
}

/// Adds its facts to the evidence of each state that it applies to.
#[async_trait]
pub trait StateProbe: Send + Sync {
    fn name(&self) -> &'static str;

    fn touch(&self) -> Touch;

    /// By default, the states that steps reveal, and not those that only restyle the page.
    fn applies_to(&self, state: &State) -> bool {
        state.manner == Manner::Revealed
    }

    /// Says whether it found anything to do.
    async fn gather(&self, visit: &Visit, page: &dyn Page, state: &mut State) -> Result<bool, EngineError>;
}

/// All that measures one subject's states.
pub struct StateProbes<'a> {
    visit: &'a Visit,
    level: Level,
    /// The computed styles that a revealed state's snapshot must hold.
    pub styles: Vec<&'static str>,
    probes: Vec<Box<dyn StateProbe + 'a>>,
}

impl<'a> StateProbes<'a> {
    pub fn new(
        visit: &'a Visit,
        level: Level,
        styles: Vec<&'static str>,
        mut probes: Vec<Box<dyn StateProbe + 'a>>,
    ) -> Self {
        probes.sort_by_key(|probe| probe.touch());
        Self { visit, level, styles, probes }
    }

    pub fn is_empty(&self) -> bool {
        self.probes.is_empty()
    }

    /// Completes a state that `page` shows. Also says whether the page may have left it.
    pub async fn measure(&self, page: &dyn Page, mut state: State) -> Result<(Arc<State>, bool), EngineError> {
        // Each frame is a page of its own, however alike two of them look.
        let frame = state.new_nodes().next().and_then(|first| first.ancestors().find(|outer| outer.tag() == "iframe"));
        let place = frame.map_or(0, |frame| stable_hash(&[&frame.structural_selector()]));
        state.identity = look::identity(state.new_nodes()) ^ place;
        state.evidence.level = self.level;
        let mut is_left = false;
        for probe in &self.probes {
            if probe.applies_to(&state) {
                let has_acted = probe
                    .gather(self.visit, page, &mut state)
                    .instrument(debug_span!("probe", name = probe.name()))
                    .await?;
                is_left |= has_acted && probe.touch() >= Touch::Operates;
            }
        }
        Ok((Arc::new(state), is_left))
    }
}

/// The probes that have nothing to keep between states.
#[derive(Debug, Clone, Copy)]
pub enum Basic {
    /// A picture of the screen, for the state's findings.
    Screen,
    /// The browser's names for the new controls.
    Names,
    Images,
    /// The pixels behind the new text.
    Paint,
    /// Text that overlaps or is cut off.
    Flaws,
    /// One of the passes of the accessibility probe.
    Access(AccessNeed),
}

impl Basic {
    /// The passes that say something about a part of a page.
    pub const PASSES: [AccessNeed; 3] = [AccessNeed::Graphics, AccessNeed::Reflow, AccessNeed::HoverContent];
}

#[async_trait]
impl StateProbe for Basic {
    fn name(&self) -> &'static str {
        match self {
            Self::Screen => "screen",
            Self::Names => "names",
            Self::Images => "images",
            Self::Paint => "paint",
            Self::Flaws => "flaws",
            Self::Access(_) => "accessibility",
        }
    }

    fn touch(&self) -> Touch {
        match self {
            Self::Screen | Self::Names => Touch::Looks,
            Self::Images | Self::Paint | Self::Flaws | Self::Access(AccessNeed::Graphics) => Touch::Scrolls,
            Self::Access(_) => Touch::Operates,
        }
    }

    fn applies_to(&self, state: &State) -> bool {
        let has_mouse = state.view().is_some_and(|view| !view.viewport.is_touch());
        match self {
            Self::Paint => true,
            _ if state.manner != Manner::Revealed => false,
            Self::Images => state.new_nodes().any(|node| node.tag() == "img"),
            // A menu closes when its window is resized, and a panel reflows with the page.
            Self::Access(AccessNeed::Reflow) => has_mouse && state.dialog().is_some(),
            Self::Access(AccessNeed::HoverContent) => has_mouse,
            _ => true,
        }
    }

    async fn gather(&self, visit: &Visit, page: &dyn Page, state: &mut State) -> Result<bool, EngineError> {
        let Some(view) = state.evidence.views.get_mut().and_then(|views| views.first_mut()) else { return Ok(false) };
        match self {
            Self::Screen => state.sighting.screen = page.screenshot(Area::Viewport).await.ok(),
            Self::Names => {
                let named = state.new_nodes().filter(|node| node.is_interactive() || node.role() == "img");
                let named: Vec<_> = named.take(MOST_NAMED).map(NodeRef::handle).collect();
                state.evidence.access.tree = page.accessibility(Some(&named)).await.into();
            }
            Self::Images => {
                images::load(page).await?;
                view.images = ImageProbe.gather(page, &view.snapshot).await.into();
            }
            Self::Paint => {
                let only = (state.manner != Manner::Dark).then_some(&state.new_part[..]);
                view.text_paint =
                    PaintProbe { heartbeat: &visit.heartbeat, only }.gather(page, &view.snapshot).await.into();
            }
            Self::Flaws => view.flaws = widths::flaws(page, &view.snapshot, Some(&state.new_part), None).await.into(),
            Self::Access(need) => {
                // The keys are tried in a dialog afterwards, from where its focus began.
                page.call(&ACT.call("keepFocus", json!(false))).await?;
                let subject = access::Subject { visit, page, snapshot: &view.snapshot, part: Some(&state.new_part) };
                let has_acted = access::in_state(subject, *need, &mut state.evidence.access).await;
                page.call(&ACT.call("keepFocus", json!(true))).await?;
                return Ok(has_acted);
            }
        }
        Ok(true)
    }
}
