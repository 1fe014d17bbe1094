//! Forced states, and the declarations behind computed styles.

use headless_chrome::protocol::cdp::{CSS, DOM};
use serde_json::{Value, json};
use sitegauge_core::EngineError;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState};

use crate::script;
use crate::tab::Tab;
use crate::transport::Session;

/// What a tab knows about its style sheets.
#[derive(Default)]
pub struct Sheets {
    /// Sessions in which the `CSS` domain is on, with the main document that it was turned on for.
    enabled: tokio::sync::Mutex<Vec<(Session, Option<usize>)>>,
}

/// The element's session, and the id that the `CSS` domain knows it by.
async fn css_node(tab: &Tab, element: &Handle) -> Result<(Session, Value), EngineError> {
    let session = script::session_of(tab, &element.frame)?;
    let document = tab.shared.read(|state| state.document.request);
    let mut enabled = tab.styles.enabled.lock().await;
    if !enabled.iter().any(|known| known.0.id() == session.id() && known.1 == document) {
        session.fire::<DOM::GetDocument>(json!({"depth": 0}));
        session.call::<CSS::Enable>(json!({})).await?;
        enabled.push((session.clone(), document));
    }
    drop(enabled);
    let pushed = session.call::<DOM::PushNodesByBackendIdsToFrontend>(json!({"backendNodeIds": [element.key]})).await?;
    Ok((session, pushed["nodeIds"][0].clone()))
}

pub async fn force_states(tab: &Tab, element: &Handle, states: &[PseudoState]) -> Result<(), EngineError> {
    let (session, node) = css_node(tab, element).await?;
    let classes = states.iter().flat_map(|state| match state {
        PseudoState::Hover => &["hover"][..],
        PseudoState::Focus => &["focus", "focus-visible", "focus-within"],
        _ => &["active"],
    });
    let params = json!({"nodeId": node, "forcedPseudoClasses": classes.collect::<Vec<_>>()});
    session.call::<CSS::ForcePseudoState>(params).await.map(drop)
}

pub async fn declarations(_tab: &Tab, _element: &Handle) -> Result<Vec<Declaration>, EngineError> {
    Err(EngineError::Unsupported)
}
