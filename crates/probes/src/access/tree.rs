//! Asks the browser what assistive technology gets.

use sitegauge_core::evidence::access::AccessibleNode;
use sitegauge_core::{EngineError, NodeRef};

use super::Subject;

/// The whole tree costs about 0.2 ms an element, and more on very large pages.
const WHOLE_TREE_ELEMENTS: usize = 500;

pub async fn nodes(subject: Subject<'_>) -> Result<Vec<AccessibleNode>, EngineError> {
    if subject.snapshot.elements().nth(WHOLE_TREE_ELEMENTS).is_none() {
        return subject.page.accessibility(None).await;
    }
    let doubtful =
        subject.snapshot.elements().filter(|node| takes_name(*node) && !is_plainly_named(*node) && node.is_rendered());
    subject.page.accessibility(Some(&doubtful.map(NodeRef::handle).collect::<Vec<_>>())).await
}

fn takes_name(node: NodeRef<'_>) -> bool {
    node.is_interactive()
        || node.has_attr("role")
        || matches!(node.tag(), "img" | "iframe" | "object" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}

/// Whether the markup leaves no doubt, so that the browser need not be asked.
fn is_plainly_named(node: NodeRef<'_>) -> bool {
    let states = |name: &str| node.attr(name).is_some_and(|value| !value.trim().is_empty());
    let has_words = |outer: NodeRef<'_>| {
        let is_heard = |text: NodeRef<'_>| {
            text.ancestors().take_while(|inner| *inner != outer).all(|inner| !inner.has_attr("aria-hidden"))
        };
        outer
            .descendants()
            .any(|text| text.is_text() && !text.data().trim().is_empty() && text.is_rendered() && is_heard(text))
    };
    let by_content = || if node.is_field() { node.labels().any(has_words) } else { has_words(node) };
    !node.has_attr("aria-labelledby")
        && (states("aria-label") || (node.tag() == "img" && node.has_attr("alt")) || by_content())
}

/// The open modal dialog, if there is one.
pub async fn modal(subject: Subject<'_>) -> Option<u32> {
    subject.snapshot.elements().find(|node| node.tag() == "dialog" && node.has_attr("open"))?;
    let dialogs = subject.matching("dialog:modal").await.ok()?;
    dialogs.iter().rfind(|dialog| dialog.in_main_frame()).map(|dialog| dialog.index())
}
