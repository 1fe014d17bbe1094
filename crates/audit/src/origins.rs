//! Finds the line on which each finding's element was written, and the line that threw each error.

mod nodes;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use sitegauge_core::evidence::{Manner, Origin};
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, NodeRef, Page, Source, Status};
use sitegauge_site::Site;
use sitegauge_source::{Element, Locator, Mark, Tracer, Tree, has_debug_data, link_line};

pub(super) use self::nodes::Nodes;
use super::sighting::{InStates, manner_of};

/// The most elements of one state that a dev server is asked about, and the most errors of a page that are traced.
const MOST_MARKS: usize = 400;
const MOST_ERRORS: usize = 40;
/// What these find is mended where the link's address is written.
const LINK_CHECKS: [&str; 3] = ["link.status", "link.fragment", "control.nav"];

/// What only the page or its server can tell, by fingerprint.
#[derive(Default)]
pub(super) struct Clues {
    marks: HashMap<String, Mark>,
    /// The line that threw an error, or that declares a style of another state.
    sources: HashMap<String, Option<Source>>,
}

fn flagged(records: &[Record]) -> impl Iterator<Item = &Record> {
    records.iter().filter(|record| record.status.is_flagged())
}

impl From<&InStates<'_>> for Clues {
    fn from(in_states: &InStates<'_>) -> Self {
        let mut clues = Self::default();
        for (fingerprint, (sighting, node, property)) in &in_states.0 {
            let source = property.clone().and_then(|property| sighting.sources.get(&(node.index(), property)));
            clues.sources.extend(source.map(|source| (fingerprint.clone(), Some(source.clone()))));
            clues.marks.extend(sighting.marks.get(&node.index()).map(|mark| (fingerprint.clone(), mark.clone())));
        }
        clues
    }
}

impl Clues {
    /// Asks the page of the first view, and its server, what they know.
    pub async fn ask(&mut self, records: &[Record], evidence: &Evidence, page: &dyn Page, site: &Site) {
        let mut tracer = Tracer::new(site.tree.as_deref(), &site.fetcher);
        for record in flagged(records).filter(|record| !record.stack.is_empty()).take(MOST_ERRORS) {
            let mut stack = record.stack.clone();
            sitegauge_driver::click::add_source_maps(page, &mut stack).await;
            let thrown_at = tracer.thrown_at(&stack, evidence.final_url(), record.source.clone()).await;
            self.sources.insert(record.fingerprint.clone(), thrown_at);
        }
        let unmarked: Vec<_> = flagged(records)
            .filter(|record| record.target.is_some() && !self.marks.contains_key(&record.fingerprint))
            .collect();
        let Some(first) = evidence.first_view().ok().filter(|_| site.tree.is_some() && !unmarked.is_empty()) else {
            return;
        };
        let found = Nodes::of(&unmarked, [&first.snapshot]).with(&unmarked);
        let marks =
            marks_of(&mut tracer, page, has_debug_data(page).await, found.iter().map(|entry| entry.1).collect()).await;
        for (record, node) in found {
            let mark = marks.iter().find(|(marked, _)| *marked == node);
            self.marks.extend(mark.map(|(_, mark)| (record.fingerprint.clone(), mark.clone())));
        }
    }
}

/// What a dev server says of these nodes of a snapshot of `page`.
pub(super) async fn marks_of<'a>(
    tracer: &mut Tracer<'_>,
    page: &dyn Page,
    is_development: bool,
    mut nodes: Vec<NodeRef<'a>>,
) -> Vec<(NodeRef<'a>, Mark)> {
    nodes.retain(|node| node.in_main_frame());
    nodes.truncate(MOST_MARKS);
    let mut marks = tracer.astro_marks(&nodes).await.unwrap_or_default();
    if is_development && !nodes.is_empty() {
        let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
        // An Astro page may hold islands of another framework.
        let mut of_astro = marks.into_iter();
        marks = tracer.marks(page, &handles).await.into_iter().map(|mark| mark.or(of_astro.next().flatten())).collect();
    }
    nodes.into_iter().zip(marks).filter_map(|(node, mark)| Some((node, mark?))).collect()
}

/// `records` already have the declarations that were traced. It reads files, so it blocks.
pub(super) fn find(
    records: &[Record],
    evidence: &Evidence,
    clues: &Clues,
    tree: Option<&Tree>,
) -> BTreeMap<String, Origin> {
    let wanted: Vec<_> = flagged(records).filter(|_| tree.is_some()).collect();
    let all = std::iter::once(evidence).chain(evidence.states.iter().map(|state| &state.evidence));
    let views = all.flat_map(|evidence| evidence.views.get().into_iter().flatten());
    let nodes = Nodes::of(&wanted, views.map(|view| &view.snapshot));
    let mut locator = tree.map(Locator::new);
    let mut origins = BTreeMap::new();
    for record in flagged(records) {
        let located = locator.as_mut().zip(record.target.as_ref()).and_then(|(locator, target)| {
            let element = nodes.get(record).map_or_else(|| Element::from(target), Element::from);
            locator.locate(&element, clues.marks.get(&record.fingerprint))
        });
        let written_at = located.as_ref().map(|located| located.source.clone());
        let href =
            nodes.get(record).and_then(|node| node.attr("href")).filter(|_| LINK_CHECKS.contains(&&*record.check));
        let quoted =
            tree.zip(href).zip(record.target.as_ref()).and_then(|((tree, href), it)| link_line(tree, href, &it.label));
        let source = match (clues.sources.get(&record.fingerprint), &record.property) {
            (Some(traced), _) => traced.clone(),
            (_, Some(_)) if matches!(manner_of(record), Some(Manner::Hovered | Manner::Focused)) => None,
            _ if record.source.is_some() => record.source.clone(),
            (_, Some(property)) => locator.as_ref().zip(located).and_then(|(locator, it)| locator.style(&it, property)),
            (_, None) => quoted.or(written_at.clone()),
        };
        let is_lacking = tree.is_some() && record.status == Status::Fail && source.is_none() && written_at.is_none();
        let no_source = is_lacking.then(|| why_no_line(record, clues.marks.get(&record.fingerprint)));
        if source != record.source || written_at.is_some() || is_lacking {
            origins.insert(record.fingerprint.clone(), Origin { source, written_at, no_source });
        }
    }
    origins
}

fn why_no_line(record: &Record, mark: Option<&Mark>) -> String {
    match (&record.target, mark) {
        (None, _) => "it is about the page as a whole".into(),
        (_, Some(mark)) => format!("no single tag in {} fits its element", mark.file),
        (_, None) => "no single tag in the source folder fits its element, which a package or data may draw".into(),
    }
}

/// A source root as a path from the top of its repository or, outside one, from the working folder.
pub(super) fn root_in_repository(root: &Path) -> Option<String> {
    let root = root.canonicalize().ok()?;
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let top = top.or_else(|| std::env::current_dir().ok()?.canonicalize().ok())?;
    Some(root.strip_prefix(top).ok()?.to_str()?.replace('\\', "/"))
}
