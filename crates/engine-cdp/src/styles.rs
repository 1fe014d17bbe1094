//! Forced states, and the declarations behind computed styles.

use std::collections::HashMap;
use std::sync::Arc;

use headless_chrome::protocol::cdp::{CSS, DOM};
use serde_json::{Value, json};
use sitegauge_core::EngineError;
use sitegauge_core::snapshot::Handle;
use sitegauge_core::styles::{Declaration, PseudoState, Sheet, SheetPlace};

use crate::script;
use crate::tab::{Tab, text};
use crate::transport::Session;

/// What a tab knows about its style sheets.
#[derive(Default)]
pub struct Sheets {
    /// Sessions in which the `CSS` domain is on, with the main document that it was turned on for.
    enabled: tokio::sync::Mutex<Vec<(Session, usize)>>,
}

/// The element's session, and the id that the `CSS` domain knows it by.
async fn css_node(tab: &Tab, element: &Handle) -> Result<(Session, Value), EngineError> {
    let session = script::session_of(tab, &element.frame)?;
    let document = tab.shared.read(|state| state.documents);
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
    if states.is_empty() {
        // A snapshot of shadow roots makes the browser forget what was forced and keep its styles. It restyles only
        // on a change, so it is given one.
        session.fire::<CSS::ForcePseudoState>(json!({"nodeId": node, "forcedPseudoClasses": ["visited"]}));
    }
    let classes = states.iter().flat_map(|state| match state {
        PseudoState::Hover => &["hover"][..],
        PseudoState::Focus => &["focus", "focus-visible", "focus-within"],
        _ => &["active"],
    });
    let params = json!({"nodeId": node, "forcedPseudoClasses": classes.collect::<Vec<_>>()});
    session.call::<CSS::ForcePseudoState>(params).await.map(drop)
}

pub async fn declarations(tab: &Tab, element: &Handle) -> Result<Vec<Declaration>, EngineError> {
    let (session, node) = css_node(tab, element).await?;
    let matched = session.call::<CSS::GetMatchedStylesForNode>(json!({"nodeId": node})).await?;
    Ok(tab.shared.read(|state| state.sheets.declarations(&session, &matched)))
}

/// The style sheets that the browser has announced, by session and id.
#[derive(Default)]
pub struct Headers(HashMap<(Option<String>, String), Arc<Sheet>>);

impl Headers {
    pub fn add(&mut self, session: &Session, header: &Value) {
        let mut sheet = Sheet::default();
        // A sheet that a script made or changed bears its document's address, yet is not in that document's text.
        if header["isConstructed"] != true && (header["isInline"] == true || header["isMutable"] != true) {
            sheet.url = text(&header["sourceURL"]);
        }
        sheet.source_map = header["sourceMapURL"].as_str().filter(|url| !url.is_empty()).map(String::from);
        sheet.first_line = number(&header["startLine"]);
        self.0.insert((session.id().map(String::from), text(&header["styleSheetId"])), Arc::new(sheet));
    }

    fn declarations(&self, session: &Session, matched: &Value) -> Vec<Declaration> {
        let mut found = Vec::new();
        for (level, depth) in std::iter::once(matched).chain(list(&matched["inherited"])).zip(0..) {
            let rules = list(&level["matchedCSSRules"]).rev().map(|entry| (&entry["rule"], &entry["rule"]["style"]));
            for (rule, style) in std::iter::once((&Value::Null, &level["inlineStyle"])).chain(rules) {
                // After what was written, the browser lists the longhands that it made of it, without a range.
                let is_written = |property: &&Value| property["range"].is_object() == style["range"].is_object();
                let counts = |property: &&Value| property["parsedOk"] != false && property["disabled"] != true;
                for property in list(&style["cssProperties"]).rev().filter(is_written).filter(counts) {
                    let mut declaration = Declaration::default();
                    declaration.property = text(&property["name"]);
                    declaration.value = text(&property["value"]).trim_end_matches("!important").trim().into();
                    declaration.important = property["important"] == true;
                    declaration.longhands =
                        list(&property["longhandProperties"]).map(|longhand| text(&longhand["name"])).collect();
                    declaration.selector = text(&rule["selectorList"]["text"]);
                    declaration.depth = depth;
                    declaration.built_in = rule["origin"] == "user-agent";
                    declaration.place = self.place(session, &style["styleSheetId"], &property["range"]);
                    let condition = |media: &Value| {
                        (text(&media["text"]), self.place(session, &media["styleSheetId"], &media["range"]))
                    };
                    declaration.media = list(&rule["media"]).map(condition).collect();
                    found.push(declaration);
                }
            }
        }
        found
    }

    fn place(&self, session: &Session, sheet: &Value, range: &Value) -> Option<SheetPlace> {
        let mut place = SheetPlace::default();
        place.sheet = self.0.get(&(session.id().map(String::from), text(sheet)))?.clone();
        place.line = number(range.get("startLine")?);
        place.column = number(&range["startColumn"]);
        Some(place)
    }
}

fn list(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn number(value: &Value) -> u32 {
    value.as_f64().unwrap_or_default() as u32
}
