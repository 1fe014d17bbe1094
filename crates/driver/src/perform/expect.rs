//! The `expect` step: waits until the page shows what the user says, or tells what it showed instead.

use std::time::Instant;

use sitegauge_core::steps::Step;
use sitegauge_core::text::{collapse, shorten};
use sitegauge_core::{EngineError, NodeRef};

use super::seek::Use;
use super::{Performer, locators_of};
use crate::clock;
use crate::locator::Kind;

/// How far above a label its value is looked for.
const LEVELS: usize = 3;

impl Performer<'_> {
    pub(super) async fn expect(&self, step: &Step) -> Result<(), EngineError> {
        let started = Instant::now();
        loop {
            let is_last_look = started.elapsed() >= self.patience;
            let miss = match self.miss(step).await {
                Ok(None) => return Ok(()),
                Ok(Some(miss)) | Err(EngineError::Failed(miss)) => miss,
                Err(error) => return Err(error),
            };
            if is_last_look {
                return Err(EngineError::Failed(miss));
            }
            self.visit.heartbeat.beat();
            clock::pause("what a step expects", clock::BETWEEN_LOOKS).await;
        }
    }

    /// What is there instead. None if the page is as expected.
    async fn miss(&self, step: &Step) -> Result<Option<String>, EngineError> {
        let snapshot = self.page.snapshot(&[]).await?;
        let wanted = step.with.as_deref().map(collapse);
        if let Some(wanted) = wanted.as_ref().filter(|_| step.action.parts().1 == "url") {
            let address = snapshot.url().map(ToString::to_string).unwrap_or_default();
            return Ok((!address.contains(wanted)).then(|| format!("the address is {address}, without {wanted}")));
        }
        let search = self.hand().search(locators_of(step), Kind::Anything, Use::See);
        let found = search.best(&snapshot).await?;
        Ok(match (wanted, step.count) {
            (_, Some(count)) => (found.len() != count).then(|| format!("it shows {}, and not {count}", found.len())),
            _ if found.is_empty() => Some(search.absence(&snapshot, true).to_string()),
            (Some(wanted), _) => {
                let values: Vec<_> = found.iter().flat_map(|node| values_of(*node)).collect();
                let shown = shorten(values.last().map_or("", String::as_str), 120);
                (!values.iter().any(|value| holds(value, &wanted)))
                    .then(|| format!("it shows \"{shown}\", and not \"{wanted}\""))
            }
            (None, None) => None,
        })
    }
}

/// What an element holds and, if it is a label, what it stands for.
fn values_of(node: NodeRef<'_>) -> Vec<String> {
    let value = |node: NodeRef<'_>| match node.tag() {
        "select" => {
            node.descendants().find(|it| it.has_attr("selected")).map_or_else(|| node.data().into(), NodeRef::text)
        }
        _ if node.is_field() => collapse(node.data()),
        _ => node.descendants().find(|it| it.is_field()).map_or_else(|| node.shown_text(), |it| collapse(it.data())),
    };
    let after = |label: NodeRef<'_>| {
        let mut later = label.parent()?.children().filter(|it| it.index() > label.index() && it.is_shown());
        later.find(|it| it.is_field() || !it.shown_text().is_empty()).map(value)
    };
    let is_label = !node.is_field() && !node.shown_text().contains(char::is_numeric);
    let labelled = node.self_and_ancestors().take(LEVELS).find_map(after).filter(|_| is_label);
    std::iter::once(value(node)).chain(labelled).collect()
}

/// Whether a text has another in it, and not as part of a longer number: 142.00 does not hold 42.00.
fn holds(text: &str, wanted: &str) -> bool {
    let is_apart = |start: usize| {
        let joins_before = wanted.starts_with(char::is_numeric) && text[..start].ends_with(char::is_numeric);
        let joins_after =
            wanted.ends_with(char::is_numeric) && text[start + wanted.len()..].starts_with(char::is_numeric);
        !joins_before && !joins_after
    };
    if wanted.is_empty() { text.is_empty() } else { text.match_indices(wanted).any(|(start, _)| is_apart(start)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_not_found_inside_another() {
        assert!(holds("£42.00", "42.00") && holds("Total: 42.00 due", "42.00") && holds("", ""));
        assert!(!holds("£142.00", "42.00") && !holds("420", "42") && !holds("x", ""));
    }
}
