//! What the dev servers of React, Vue, Svelte and Astro know of where an element was written.

use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Instance, Mark, MarkedLine, ResourceKind};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{NodeRef, Page};
use url::Url;

use crate::Tracer;
use crate::document::Document;
use crate::tree::is_dependency;

static SCRIPT: Script = Script { name: "frameworks", source: include_str!("frameworks.js"), uses: &[] };
const ASTRO_FILE: &str = "data-astro-source-file";
const ASTRO_PLACE: &str = "data-astro-source-loc";
const ASTRO_TOOLBAR: &str = "astro-dev-toolbar";

/// See `frameworks.js`.
#[derive(Deserialize)]
struct Note {
    file: Option<String>,
    url: Option<Url>,
    line: Option<u32>,
    column: Option<u32>,
    /// A compiler counted the line, perhaps in a text that plugins had already added to.
    #[serde(default)]
    compiled: bool,
    instance: Option<Instance>,
}

/// Whether the page runs a framework's development build.
pub async fn has_debug_data(page: &dyn Page) -> bool {
    SCRIPT.call("hasNotes", Value::Null).in_main_world().run(page).await.unwrap_or_default()
}

impl Tracer<'_> {
    /// The user's own line for each of these elements of the main frame.
    pub async fn marks(&mut self, page: &dyn Page, elements: &[Handle]) -> Vec<Option<Mark>> {
        let requests = page.activity().map(|activity| activity.requests).unwrap_or_default();
        let scripts: Vec<_> = requests.iter().filter(|it| it.kind == ResourceKind::Script).map(|it| &it.url).collect();
        let call = SCRIPT.call("notes", Value::Null).on(elements).in_main_world();
        let mut marks = Vec::new();
        let all: Vec<Vec<Note>> = call.run(page).await.unwrap_or_default();
        let named: Vec<_> = all.iter().flatten().filter_map(|note| note.url.clone()).collect();
        self.served.ask_for_maps(page, named.into_iter().filter(|url| !is_dependency(url.path()))).await;
        for notes in all {
            marks.push(self.first_own(notes, &scripts).await);
        }
        marks
    }

    /// Astro writes its notes into the markup, and its toolbar takes them out of the page, so the page is fetched again.
    pub async fn astro_marks(&mut self, nodes: &[NodeRef<'_>]) -> Option<Vec<Option<Mark>>> {
        let snapshot = nodes.first()?.snapshot();
        snapshot.elements().find(|node| node.tag() == ASTRO_TOOLBAR || node.has_attr(ASTRO_FILE))?;
        let url = snapshot.url()?;
        let mut served = Document::parse(&self.served.text(url).await?, url)?;
        let mark = |node: &NodeRef<'_>| {
            let own = served.counterpart(
                Some(*node).filter(|node| node.scope().is_none() && std::ptr::eq(node.snapshot(), snapshot))?,
            )?;
            let line = own.attr(ASTRO_PLACE)?.split(':').next()?.parse().ok()?;
            let path = own.attr(ASTRO_FILE).filter(|path| !is_dependency(path))?;
            Some(Mark { file: self.tree?.locate(path, 1, |_| true)?, place: MarkedLine::OnOrBefore(line) })
        };
        Some(nodes.iter().map(mark).collect())
    }

    /// Notes in packages are passed over. One that cannot be read ends the search, as the next is of an outer tag.
    async fn first_own(&mut self, notes: Vec<Note>, scripts: &[&Url]) -> Option<Mark> {
        let tree = self.tree?;
        for note in notes {
            if is_dependency(note.file.as_deref().or(note.url.as_ref().map(Url::path))?) {
                continue;
            }
            let served = match &note.url {
                Some(url) => Some((url, note.line?.checked_sub(1)?, note.column?.checked_sub(1)?)),
                None => self.compiled_at(&note, scripts).await,
            };
            let original = match served {
                Some((url, line, column)) => {
                    self.served.map_of_script(url).await.and_then(|map| map.original(line, column))
                }
                None => None,
            };
            return match original {
                Some(original) if original.is_foreign => continue,
                Some(original) => Some(Mark { file: original.file_in(tree)?, place: MarkedLine::On(original.line) }),
                None => match (tree.locate(&note.file?, 1, |_| true), note.line) {
                    // A package of Vue components keeps the paths of the machine that built it.
                    (None, None) => continue,
                    (file, line) => Some(Mark {
                        file: file?,
                        place: line.map_or(MarkedLine::Anywhere(note.instance), MarkedLine::On),
                    }),
                },
            };
        }
        None
    }

    /// Where the note itself stands in the served module, counted from 0. The module's map leads from there to the true
    /// line, which under Vite is some twenty before the noted one.
    async fn compiled_at<'a>(&mut self, note: &Note, scripts: &[&'a Url]) -> Option<(&'a Url, u32, u32)> {
        let file = note.file.as_ref().filter(|_| note.compiled)?.replace('\\', "/");
        let name = file.rsplit('/').next()?;
        let noted = format!("lineNumber: {},", note.line?);
        let column = format!("columnNumber: {}\n", note.column?);
        for url in scripts.iter().filter(|url| percent_decoded(url.path()).rsplit('/').next() == Some(name)) {
            let Some(text) = self.served.text(url).await.filter(|text| text.contains(&file)) else { continue };
            let mut places = text.match_indices(&noted).map(|found| found.0);
            let before = &text[..places.find(|at| text[at + noted.len()..].trim_start().starts_with(&column))?];
            let line_start = before.rfind('\n').map_or(0, |at| at + 1);
            return Some((url, before.matches('\n').count() as u32, (before.len() - line_start) as u32));
        }
        None
    }
}
