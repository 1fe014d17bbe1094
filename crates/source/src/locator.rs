//! From an element to the tag that wrote it, by whichever way is surest.

use std::collections::HashMap;
use std::sync::Arc;

use sitegauge_core::{NodeRef, Source};

use crate::document::Document;
use crate::element::Element;
use crate::fit::{self, Template};
use crate::script_styles;
use crate::tags::Tag;
use crate::tree::{Tree, ending, is_built, page_path};
use sitegauge_core::evidence::{Instance, Mark, MarkedLine};

/// A file is a page's own if the page has this share of its elements and texts. Scripts may have replaced the rest.
const LEAST_LIKENESS: f64 = 0.5;
const ONE_COMPONENT_A_FILE: [&str; 3] = ["vue", "svelte", "astro"];

/// Finds the tags of one page's elements. It reads files, so it blocks.
pub struct Locator<'a> {
    tree: &'a Tree,
    /// The HTML file of each document, by its snapshot's address in memory and its root element.
    documents: HashMap<(usize, u32), Option<(String, Document)>>,
    marked: HashMap<String, Option<Arc<Template>>>,
}

/// Where an element's tag opens.
pub struct Located {
    /// The file and the line.
    pub source: Source,
    tag: Option<(Arc<Template>, usize)>,
}

impl<'a> Locator<'a> {
    /// Looks under this source folder.
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, documents: HashMap::new(), marked: HashMap::new() }
    }

    /// `mark` is what a dev server said of the element.
    pub fn locate(&mut self, element: &Element<'_>, mark: Option<&Mark>) -> Option<Located> {
        if let Some(tag) = mark.and_then(|mark| self.marked(element, mark)) {
            return Some(Located::at(tag));
        }
        if let Some(source) = element.node.and_then(|node| self.in_document(node)) {
            return Some(Located { source, tag: None });
        }
        let found = self.tree.templates().find(element)?;
        mark.is_none_or(|mark| mark.file == found.0.file).then(|| Located::at(found))
    }

    /// The line on which the tag itself, or the styled component that it names, sets a property.
    pub fn style(&self, located: &Located, property: &str) -> Option<Source> {
        let (template, index) = located.tag.as_ref()?;
        script_styles::find(self.tree, template, &template.tags[*index], property)
    }

    fn marked(&mut self, element: &Element<'_>, mark: &Mark) -> Option<(Arc<Template>, usize)> {
        let read = || Some(Arc::new(Template::new(mark.file.clone(), self.tree.text(&mark.file)?)));
        let template = self.marked.entry(mark.file.clone()).or_insert_with(read).clone()?;
        let is_same = |tag: &Tag| tag.name.eq_ignore_ascii_case(element.tag);
        let mut tags = template.tags.iter();
        let index = match mark.place.clone() {
            MarkedLine::Anywhere(instance) => instance
                .and_then(|instance| tag_of(&template, &instance))
                .or_else(|| fit::find_within(&template, element)),
            MarkedLine::On(line) => tags.position(|tag| tag.line == line && (is_same(tag) || tag.is_component())),
            MarkedLine::OnOrBefore(line) => tags.rposition(|tag| tag.line <= line && is_same(tag)),
        };
        Some((template.clone(), index?))
    }

    fn in_document(&mut self, node: NodeRef<'_>) -> Option<Source> {
        let root = node.self_and_ancestors().find(|outer| outer.is_document_root())?;
        // What a shadow root holds stands in no HTML file, or in a template that is not parsed.
        if node.scope() != root.scope() {
            return None;
        }
        let key = (std::ptr::from_ref(node.snapshot()).addr(), root.index());
        let (file, document) = self.documents.entry(key).or_insert_with(|| own_file(self.tree, root)).as_mut()?;
        Some(Source::new(&*file, document.line(node)?))
    }
}

/// The tag that drew a component: the only one of its name or, if each has drawn one, the one in the same place.
fn tag_of(template: &Template, instance: &Instance) -> Option<usize> {
    let is_named = |index: &usize| template.tags[*index].name.replace('-', "").eq_ignore_ascii_case(&instance.name);
    match (0..template.tags.len()).filter(is_named).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        ref all => all.get(instance.nth).copied().filter(|_| all.len() == instance.count),
    }
}

/// The HTML file that a document was served from. An app's shell, `index.html`, may be served for any address.
fn own_file(tree: &Tree, root: NodeRef<'_>) -> Option<(String, Document)> {
    let url = root.frame()?.url.as_ref()?;
    let path = page_path(url);
    let paths = match ending(&path) {
        "html" | "htm" | "xhtml" => vec![path],
        _ => vec![format!("{path}.html"), format!("{path}/index.html")],
    };
    let files = paths.iter().flat_map(|path| tree.namesakes(path)).filter(|file| !is_built(file));
    let mut found: Vec<_> = files
        .filter_map(|file| {
            let document = Document::parse(&tree.text(&file)?, url)?;
            Some((document.likeness(root), file, document))
        })
        .collect();
    // Of equals the first wins, which is the one whose path is nearest to the address.
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().next().filter(|best| best.0 >= LEAST_LIKENESS).map(|best| (best.1, best.2))
}

impl Located {
    fn at((template, index): (Arc<Template>, usize)) -> Self {
        let tag = &template.tags[index];
        let mut source = Source::new(&template.file, tag.line);
        source.component = component(&template, tag).map(String::from);
        Self { source, tag: Some((template, index)) }
    }
}

/// The component that a tag stands in: its file's, or the last that the script declares before it.
fn component<'a>(template: &'a Template, tag: &Tag) -> Option<&'a str> {
    if ONE_COMPONENT_A_FILE.contains(&ending(&template.file)) {
        return Some(template.file.rsplit('/').next()?.rsplit_once('.')?.0);
    }
    let declared = |line: &'a str| {
        let line = ["export ", "default ", "async "].iter().fold(line, |line, word| line.trim_start_matches(word));
        let rest = ["function ", "const ", "class "].iter().find_map(|word| line.strip_prefix(word))?;
        rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
    };
    template.text[..tag.start].lines().rev().find_map(declared).filter(|name| name.starts_with(char::is_uppercase))
}
