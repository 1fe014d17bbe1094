//! Finds the line on which each finding's element was written, and the line that threw each error.

mod nodes;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use sitegauge_core::evidence::Origin;
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, NodeRef, Page, Source};
use sitegauge_site::Site;
use sitegauge_source::{Element, Locator, Mark, Question, Tracer, Tree, has_debug_data};

pub(super) use self::nodes::Nodes;
use super::revisit::{forced_state, while_forced};

/// The most elements of one state that a dev server is asked about, and the most errors of a page that are traced.
const MOST_MARKS: usize = 400;
const MOST_ERRORS: usize = 40;
/// The most styles that are traced in one state.
const MOST_STYLES: usize = 10;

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

/// Asks a page and its server what they know.
pub(super) struct Asker<'a> {
    site: &'a Site,
    evidence: &'a Evidence,
    tracer: Tracer<'a>,
    is_development: bool,
    pub clues: Clues,
}

impl<'a> Asker<'a> {
    pub fn new(site: &'a Site, evidence: &'a Evidence) -> Self {
        let tracer = Tracer::new(site.tree.as_deref(), &site.fetcher);
        Self { site, evidence, tracer, is_development: false, clues: Clues::default() }
    }

    /// Asks the page of the first view. Gives the fingerprints for which only their own state can answer.
    pub async fn ask(&mut self, records: &[Record], page: &dyn Page) -> HashSet<String> {
        let evidence = self.evidence;
        for record in flagged(records).filter(|record| !record.stack.is_empty()).take(MOST_ERRORS) {
            let mut stack = record.stack.clone();
            sitegauge_driver::click::add_source_maps(page, &mut stack).await;
            let thrown_at = self.tracer.thrown_at(&stack, evidence.final_url(), record.source.clone()).await;
            self.clues.sources.insert(record.fingerprint.clone(), thrown_at);
        }
        let on_elements: Vec<_> = flagged(records).filter(|record| record.target.is_some()).collect();
        let Some(first) = evidence.first_view().ok().filter(|_| self.site.tree.is_some() && !on_elements.is_empty())
        else {
            return HashSet::new();
        };
        let nodes = Nodes::of(&on_elements, [&first.snapshot]);
        let (in_page, elsewhere): (Vec<_>, Vec<_>) = on_elements.into_iter().partition(|it| nodes.get(it).is_some());
        self.is_development = has_debug_data(page).await;
        let mut found = nodes.with(&in_page);
        self.add_marks(page, &found).await;
        found.retain(|entry| forced_state(entry.0).is_some());
        self.add_styles(page, &found).await;

        // A page that is opened again costs as much as a click, so it is only for what nothing else can tell.
        let is_styled = |record: &&Record| record.property.is_some();
        let dark = in_page.into_iter().filter(is_styled).filter(|record| record.scheme.is_some());
        let wanted = elsewhere.into_iter().filter(|record| self.is_development || is_styled(record)).chain(dark);
        wanted.map(|record| record.fingerprint.clone()).collect()
    }

    /// Asks a page that is in the state in which these findings hold.
    pub async fn ask_in_state(&mut self, page: &dyn Page, found: &[(&Record, NodeRef<'_>)]) {
        self.add_marks(page, found).await;
        self.add_styles(page, found).await;
    }

    async fn add_styles(&mut self, page: &dyn Page, found: &[(&Record, NodeRef<'_>)]) {
        for &(record, node) in found.iter().filter(|entry| entry.0.property.is_some()).take(MOST_STYLES) {
            let Some(property) = &record.property else { continue };
            let handle = node.handle();
            let declarations = while_forced(page, record, node, page.declarations(&handle)).await.unwrap_or_default();
            let question = Question {
                node,
                property,
                inherited: true,
                changed_variables: None,
                expected_classes: None,
                mark: None,
            };
            if let Some(hint) = self.tracer.trace(&declarations, &question).await {
                self.clues.sources.insert(record.fingerprint.clone(), Some(hint.source));
            }
        }
    }

    /// The nodes are of a snapshot of `page`.
    async fn add_marks(&mut self, page: &dyn Page, found: &[(&Record, NodeRef<'_>)]) {
        let asked = found.iter().filter(|entry| entry.1.in_main_frame()).take(MOST_MARKS);
        let (records, nodes): (Vec<&Record>, Vec<_>) = asked.copied().unzip();
        let mut marks = self.tracer.astro_marks(&nodes).await.unwrap_or_default();
        if self.is_development && !nodes.is_empty() {
            let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
            // An Astro page may hold islands of another framework.
            let mut of_astro = marks.into_iter();
            let noted = self.tracer.marks(page, &handles).await.into_iter();
            marks = noted.map(|mark| mark.or(of_astro.next().flatten())).collect();
        }
        let marked = records.into_iter().zip(marks);
        self.clues.marks.extend(marked.filter_map(|(record, mark)| Some((record.fingerprint.clone(), mark?))));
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
            (_, Some(_)) if forced_state(record).is_some() => None,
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
