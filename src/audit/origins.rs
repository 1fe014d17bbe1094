//! Finds the line on which each finding's element was written, and the line that threw each error.

mod nodes;
mod states;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use sitegauge_core::evidence::{Origin, ResourceKind};
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, NodeRef, Page, Source};
use sitegauge_driver::Visit;
use sitegauge_site::Site;
use sitegauge_source::{Element, Locator, Mark, Tracer, Tree, has_debug_data};

use self::nodes::Nodes;
pub(super) use self::states::has_other_styles;

/// The most elements of one state that a dev server is asked about, and the most errors of a page that are traced.
const MOST_MARKS: usize = 400;
const MOST_ERRORS: usize = 40;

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

/// `page` is that of the first view.
pub(super) async fn ask(records: &[Record], evidence: &Evidence, page: &dyn Page, site: &Site, visit: &Visit) -> Clues {
    let mut tracer = Tracer::new(site.tree.as_deref(), &site.fetcher);
    let mut clues = Clues::default();
    for record in flagged(records).filter(|record| !record.stack.is_empty()).take(MOST_ERRORS) {
        let thrown_at = tracer.thrown_at(&record.stack, evidence.final_url(), record.source.clone()).await;
        clues.sources.insert(record.fingerprint.clone(), thrown_at);
    }
    let on_elements: Vec<_> = flagged(records).filter(|record| record.target.is_some()).collect();
    let Some(first) = evidence.first_view().ok().filter(|_| site.tree.is_some() && !on_elements.is_empty()) else {
        return clues;
    };
    let nodes = Nodes::of(&on_elements, [&first.snapshot]);
    let (in_page, elsewhere): (Vec<_>, Vec<_>) = on_elements.into_iter().partition(|it| nodes.get(it).is_some());
    let is_development = has_debug_data(page).await;
    clues.add_marks(&mut tracer, page, &nodes.with(&in_page), is_development).await;
    states::add_forced_styles(&mut clues, &mut tracer, page, &nodes.with(&in_page)).await;

    // A page that is opened again costs as much as a click, so it is only for what nothing else can tell.
    let is_styled = |record: &&Record| record.property.is_some();
    let dark = in_page.into_iter().filter(is_styled).filter(|record| record.scheme.is_some());
    let wanted = elsewhere.into_iter().filter(|record| is_development || is_styled(record)).chain(dark);
    states::revisit(&mut clues, &mut tracer, visit, evidence, wanted.collect(), is_development).await;
    clues
}

impl Clues {
    /// The nodes are of a snapshot of `page`.
    async fn add_marks(
        &mut self,
        tracer: &mut Tracer<'_>,
        page: &dyn Page,
        found: &[(&Record, NodeRef<'_>)],
        is_development: bool,
    ) {
        let asked = found.iter().filter(|entry| entry.1.in_main_frame()).take(MOST_MARKS);
        let (records, nodes): (Vec<&Record>, Vec<_>) = asked.copied().unzip();
        let mut marks = tracer.astro_marks(&nodes).await.unwrap_or_default();
        if is_development && !nodes.is_empty() {
            let requests = page.activity().map(|activity| activity.requests).unwrap_or_default();
            let scripts: Vec<_> =
                requests.iter().filter(|it| it.kind == ResourceKind::Script).map(|it| &it.url).collect();
            let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
            // An Astro page may hold islands of another framework.
            let mut of_astro = marks.into_iter();
            let noted = tracer.marks(page, &handles, &scripts).await.into_iter();
            marks = noted.map(|mark| mark.or(of_astro.next().flatten())).collect();
        }
        let marked = records.into_iter().zip(marks);
        self.marks.extend(marked.filter_map(|(record, mark)| Some((record.fingerprint.clone(), mark?))));
    }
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
        let source = match (clues.sources.get(&record.fingerprint), &record.property) {
            (Some(traced), _) => traced.clone(),
            (_, Some(_)) if states::forced_state(record).is_some() => None,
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

/// A source root as a path from the top of its repository or, outside one, from the working folder.
pub(super) fn root_in_repository(root: &Path) -> Option<String> {
    let root = root.canonicalize().ok()?;
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let top = top.or_else(|| std::env::current_dir().ok()?.canonicalize().ok())?;
    Some(root.strip_prefix(top).ok()?.to_str()?.replace('\\', "/"))
}
