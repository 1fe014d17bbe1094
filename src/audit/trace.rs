//! Finds the declaration behind each style finding.

use std::collections::{HashMap, HashSet};

use sitegauge_core::evidence::Trace;
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, Page};

use crate::session::Site;
use crate::source::{Question, Tracer};

/// How many findings are traced for one cause, and on one page.
const MOST_FOR_A_CAUSE: usize = 4;
const MOST_TRACES: usize = 40;
/// Each costs the browser about 25 ms, and without the source it can only name a line of a served sheet.
const MOST_TRACES_WITHOUT_ROOT: usize = 12;

/// `pages` are still open, one for each of the evidence's views.
pub(super) async fn trace(records: &[Record], evidence: &Evidence, pages: &[Box<dyn Page>], site: &Site) -> Vec<Trace> {
    let Ok(views) = evidence.rendered() else { return Vec::new() };
    let (mut by_cause, mut seen, mut wanted) = (HashMap::new(), HashSet::new(), Vec::new());
    for record in records.iter().filter(|record| record.status.is_flagged() && record.source.is_none()) {
        let Some((target, property)) = record.target.as_ref().zip(record.property.as_ref()) else { continue };
        let rank = by_cause.entry((&record.check, record.cause.as_ref().unwrap_or(&record.actual))).or_insert(0);
        if *rank < MOST_FOR_A_CAUSE && seen.insert((&target.selector, property)) {
            wanted.push((*rank, record, &target.selector, property));
            *rank += 1;
        }
    }
    // Every cause gets its first trace before any gets a second.
    wanted.sort_by_key(|entry| entry.0);
    wanted.truncate(if site.root.is_some() { MOST_TRACES } else { MOST_TRACES_WITHOUT_ROOT });
    let (mut tracer, mut traces) = (Tracer::new(site), Vec::new());
    for (_, record, selector, property) in wanted {
        let at = views.iter().position(|view| record.viewports.first().is_none_or(|name| name == view.viewport.name()));
        let Some((view, page)) = at.and_then(|at| views.get(at).zip(pages.get(at))) else { continue };
        let Ok(Some(element)) = page.find(selector).await else { continue };
        let Some(node) = view.snapshot.node_of(&element) else { continue };
        let declarations = page.declarations(&element).await.unwrap_or_default();
        let question = Question { node, property, inherited: true, changed_variables: None, expected_classes: None };
        if let Some(hint) = tracer.trace(&declarations, &question).await {
            traces.push(Trace { selector: selector.clone(), property: property.clone(), source: hint.source });
        }
    }
    traces
}
