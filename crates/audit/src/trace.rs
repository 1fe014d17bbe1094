//! Finds the declaration behind each style finding.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use sitegauge_core::evidence::Trace;
use sitegauge_core::report::Record;
use sitegauge_core::styles::Declaration;
use sitegauge_core::{Evidence, NodeRef, Page, Snapshot, Target};
use sitegauge_source::{Question, Tracer};

use super::pictures::view_index;
use super::sighting::has_other_styles;
use sitegauge_site::Site;

/// How many findings are traced for one cause, and on one page.
const MOST_FOR_A_CAUSE: usize = 4;
const MOST_TRACES: usize = 40;
/// Each costs the browser about 25 ms, and without the source it can only name a line of a served sheet.
const MOST_TRACES_WITHOUT_ROOT: usize = 12;

/// `page` is that of the first view. It is resized for findings that hold only in another.
pub(super) async fn trace(records: &[Record], evidence: &Evidence, page: &dyn Page, site: &Site) -> Vec<Trace> {
    let Ok(views) = evidence.rendered() else { return Vec::new() };
    let mut by_cause = HashMap::new();
    let mut seen = HashSet::new();
    let mut wanted = Vec::new();
    for record in records
        .iter()
        .filter(|record| record.status.is_flagged() && record.source.is_none() && !has_other_styles(record))
    {
        let Some((target, property)) = record.target.as_ref().zip(record.property.as_ref()) else { continue };
        let rank = by_cause.entry((&record.check, record.cause.as_ref().unwrap_or(&record.actual))).or_insert(0);
        if *rank < MOST_FOR_A_CAUSE && seen.insert((&target.selector, property)) {
            wanted.push((*rank, view_index(record, views), target, property));
            *rank += 1;
        }
    }
    // Every cause gets its first trace before any gets a second.
    wanted.sort_by_key(|entry| entry.0);
    wanted.truncate(if site.root.is_some() { MOST_TRACES } else { MOST_TRACES_WITHOUT_ROOT });
    let mut tracer = Tracer::new(site.tree.as_deref(), &site.fetcher);
    let mut traces = Vec::new();
    for (index, view) in views.iter().enumerate() {
        let here: Vec<_> = wanted.iter().filter(|entry| entry.1 == Some(index)).collect();
        if here.is_empty() || (index > 0 && page.resize(&view.viewport).await.is_err()) {
            continue;
        }
        let asked = join_all(here.iter().map(|entry| declarations(page, &views[0].snapshot, entry.2))).await;
        for ((_, _, target, property), answer) in here.into_iter().zip(asked) {
            let Some((node, declarations)) = answer else { continue };
            let question = Question::about(node, property);
            if let Some(hint) = tracer.trace(&declarations, &question).await {
                traces.push(Trace {
                    selector: target.selector.clone(),
                    property: (*property).clone(),
                    source: hint.source,
                });
            }
        }
    }
    traces
}

async fn declarations<'a>(
    page: &dyn Page,
    snapshot: &'a Snapshot,
    target: &Target,
) -> Option<(NodeRef<'a>, Vec<Declaration>)> {
    let element = page.find(&target.selector).await.ok()??;
    // A script may build another page for another screen, where the selector finds something else.
    let node = snapshot.node_of(&element).filter(|node| node.describe() == target.element)?;
    Some((node, page.declarations(&element).await.ok()?))
}
