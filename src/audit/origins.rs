//! Finds the line on which each finding's element was written, and the line that threw each error.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use futures_util::future::join_all;
use sitegauge_core::evidence::{Origin, ResourceKind};
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, NodeRef, Page, Snapshot, Source, Target};
use sitegauge_site::Site;
use sitegauge_source::{Element, Locator, Mark, Tracer, Tree, has_debug_data};

/// The most elements of one page that a dev server is asked about, and the most errors that are traced.
const MOST_MARKS: usize = 400;
const MOST_ERRORS: usize = 40;

/// What only the page or its server can tell, by fingerprint.
#[derive(Default)]
pub(super) struct Clues {
    marks: HashMap<String, Mark>,
    throws: HashMap<String, Option<Source>>,
}

fn flagged(records: &[Record]) -> impl Iterator<Item = &Record> {
    records.iter().filter(|record| record.status.is_flagged())
}

/// `page` is that of the first view.
pub(super) async fn ask(records: &[Record], evidence: &Evidence, page: &dyn Page, site: &Site) -> Clues {
    let mut tracer = Tracer::new(site.tree.as_deref(), &site.fetcher);
    let mut clues = Clues::default();
    for record in flagged(records).filter(|record| !record.stack.is_empty()).take(MOST_ERRORS) {
        let thrown_at = tracer.thrown_at(&record.stack, evidence.final_url(), record.source.clone()).await;
        clues.throws.insert(record.fingerprint.clone(), thrown_at);
    }
    let nodes = Nodes::of(records.iter().filter(|_| site.tree.is_some()), evidence);
    let on_elements = flagged(records).filter_map(|record| Some((record, nodes.get(record.target.as_ref()?)?)));
    let (asked, nodes): (Vec<_>, Vec<_>) = on_elements.filter(|entry| entry.1.in_main_frame()).take(MOST_MARKS).unzip();
    let marks = tracer.astro_marks(&nodes).await.unwrap_or_default();
    let marked = asked.iter().zip(marks).filter_map(|(record, mark)| Some((record.fingerprint.clone(), mark?)));
    clues.marks.extend(marked);
    if !nodes.is_empty() && has_debug_data(page).await {
        let requests = evidence.activity.get().into_iter().flat_map(|activity| &activity.requests);
        let scripts: Vec<_> = requests.filter(|it| it.kind == ResourceKind::Script).map(|it| &it.url).collect();
        let first = evidence.markup().ok();
        // Another screen may have another page, where a selector finds something else.
        let handle = async |node: &NodeRef<'_>| {
            let found = page.find(&node.selector()).await.ok()??;
            first?.node_of(&found).filter(|same| is_meant(*same, &node.target())).map(NodeRef::handle)
        };
        let found = asked.iter().zip(join_all(nodes.iter().map(handle)).await);
        let (asked, handles): (Vec<&&Record>, Vec<_>) = found.filter_map(|(record, it)| Some((record, it?))).unzip();
        let marks = asked.into_iter().zip(tracer.marks(page, &handles, &scripts).await);
        clues.marks.extend(marks.filter_map(|(record, mark)| Some((record.fingerprint.clone(), mark?))));
    }
    clues
}

/// `records` already have the declarations that were traced. It reads files, so it blocks.
pub(super) fn find(
    records: &[Record],
    evidence: &Evidence,
    clues: &Clues,
    tree: Option<&Tree>,
) -> BTreeMap<String, Origin> {
    let nodes = Nodes::of(records.iter().filter(|_| tree.is_some()), evidence);
    let mut locator = tree.map(Locator::new);
    let mut origins = BTreeMap::new();
    for record in flagged(records) {
        let located = locator.as_mut().zip(record.target.as_ref()).and_then(|(locator, target)| {
            let element = nodes.get(target).map_or_else(|| Element::from(target), Element::from);
            locator.locate(&element, clues.marks.get(&record.fingerprint))
        });
        let written_at = located.as_ref().map(|located| located.source.clone());
        let source = match (clues.throws.get(&record.fingerprint), &record.property) {
            (Some(thrown_at), _) => thrown_at.clone(),
            _ if record.source.is_some() => record.source.clone(),
            (_, Some(property)) => locator.as_ref().zip(located).and_then(|(locator, it)| locator.style(&it, property)),
            (_, None) => written_at.clone(),
        };
        if source != record.source || written_at.is_some() {
            origins.insert(record.fingerprint.clone(), Origin { source, written_at });
        }
    }
    origins
}

/// The elements that findings are about, by their selectors.
struct Nodes<'a>(HashMap<String, Vec<NodeRef<'a>>>);

impl<'a> Nodes<'a> {
    fn of<'r>(records: impl Iterator<Item = &'r Record>, evidence: &'a Evidence) -> Self {
        let targets = records.filter(|record| record.status.is_flagged()).filter_map(|record| record.target.as_ref());
        let wanted: HashSet<&str> = targets.map(|target| target.element.as_str()).collect();
        let mut nodes: HashMap<_, Vec<_>> = HashMap::new();
        let elements = snapshots(evidence).filter(|_| !wanted.is_empty()).flat_map(Snapshot::elements);
        for node in elements.filter(|node| wanted.contains(node.describe().as_str())) {
            nodes.entry(node.selector()).or_default().push(node);
        }
        Self(nodes)
    }

    fn get(&self, target: &Target) -> Option<NodeRef<'a>> {
        self.0.get(&target.selector)?.iter().copied().find(|node| is_meant(*node, target))
    }
}

fn snapshots(evidence: &Evidence) -> impl Iterator<Item = &Snapshot> {
    evidence.views.get().into_iter().flatten().map(|view| &view.snapshot)
}

/// In another state of the page, a selector may find another element. A finding about text is labelled with that text.
fn is_meant(node: NodeRef<'_>, target: &Target) -> bool {
    let mut labelled = std::iter::once(node).chain(node.children().filter(|child| !child.is_element()));
    let is_by_id = target.element.contains('#');
    node.describe() == target.element && (is_by_id || labelled.any(|it| it.target().label == target.label))
}

/// A source root as a path from the top of its repository or, outside one, from the working folder.
pub(super) fn root_in_repository(root: &Path) -> Option<String> {
    let root = root.canonicalize().ok()?;
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let top = top.or_else(|| std::env::current_dir().ok()?.canonicalize().ok())?;
    Some(root.strip_prefix(top).ok()?.to_str()?.replace('\\', "/"))
}
