//! The browser's accessibility tree.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use headless_chrome::protocol::cdp::Accessibility;
use serde::Deserialize;
use serde_json::json;
use sitegauge_core::EngineError;
use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::snapshot::Handle;

use crate::script;
use crate::tab::Tab;

const MAIN_DEADLINE: Duration = Duration::from_secs(30);
const FRAME_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct Tree {
    nodes: Vec<Node>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Node {
    ignored: bool,
    role: Text,
    name: Text,
    #[serde(rename = "backendDOMNodeId")]
    key: Option<i64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Text {
    value: String,
}

/// The elements that the browser exposes. Text nodes, and what it ignores, are left out.
pub async fn nodes(tab: &Tab, only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
    let mut asked: HashMap<&str, Vec<i64>> = HashMap::new();
    only.into_iter().flatten().for_each(|element| asked.entry(&element.frame).or_default().push(element.key));
    let frames = script::frames(tab);
    let trees = frames.iter().enumerate().map(|(index, frame)| {
        let keys = only.map(|_| asked.get(frame.as_str()).map_or(&[][..], Vec::as_slice));
        of_frame(tab, frame, keys, if index == 0 { MAIN_DEADLINE } else { FRAME_DEADLINE })
    });
    let mut trees = join_all(trees).await.into_iter();
    // A frame that hangs or has gone must not cost the page its tree.
    let main = trees.next().transpose()?;
    Ok(main.into_iter().chain(trees.flatten()).flatten().collect())
}

async fn of_frame(
    tab: &Tab,
    frame: &str,
    keys: Option<&[i64]>,
    deadline: Duration,
) -> Result<Vec<AccessibleNode>, EngineError> {
    let session = script::session_of(tab, frame)?;
    let trees: Vec<Tree> = match keys {
        None => vec![
            session.call_within::<Accessibility::GetFullAXTree>(json!({"frameId": frame}), deadline).await?.parse()?,
        ],
        Some([]) => Vec::new(),
        Some(keys) => {
            // While the domain is off, the browser builds the tree anew for each question. While it is on, it keeps
            // the tree up to date, which slows all that follows.
            session.fire::<Accessibility::Enable>(json!({}));
            let ask = |key| {
                let element = json!({"backendNodeId": key, "fetchRelatives": false});
                session.call_within::<Accessibility::GetPartialAXTree>(element, deadline)
            };
            let replies: Vec<_> = keys.iter().map(ask).collect();
            session.fire::<Accessibility::Disable>(json!({}));
            // An element that has left the page has no answer.
            let answered =
                join_all(replies).await.into_iter().filter(|reply| !matches!(reply, Err(EngineError::Failed(_))));
            answered.map(|reply| reply?.parse()).collect::<Result<_, _>>()?
        }
    };
    let exposed =
        trees.into_iter().flat_map(|tree| tree.nodes).filter(|node| !node.ignored && node.role.value != "StaticText");
    let named = exposed.filter_map(|node| {
        let element = Handle { frame: frame.into(), key: node.key? };
        Some(AccessibleNode::new(element, node.role.value, node.name.value))
    });
    Ok(named.collect())
}
