//! Traces a computed style or an error to the line that a developer would change.

use std::collections::HashSet;

use sitegauge_core::evidence::StackFrame;
use sitegauge_core::site::{same_document, same_site};
use sitegauge_core::styles::{Declaration, Hint, SheetPlace, Via};
use sitegauge_core::{NodeRef, Source};
use sitegauge_engine_http::Fetcher;
use url::{Position, Url};

use crate::cascade::{self, winner};
use crate::maps::Served;
use crate::tree::{self, Tree};
use crate::{Locator, Mark, markup, rules, script_styles};

/// Nobody writes a declaration this far along a line, so its sheet is minified and the line says too little.
const MINIFIED_COLUMN: u32 = 200;
const SCRIPT_ENDINGS: [&str; 9] = ["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte", "astro"];

/// Which style to trace, and what is known of the reference.
pub struct Question<'a> {
    pub node: NodeRef<'a>,
    pub property: &'a str,
    /// Whether an ancestor's declaration may be the answer.
    pub inherited: bool,
    /// With a page for a reference: the custom properties whose definitions differ from it.
    pub changed_variables: Option<&'a HashSet<&'a str>>,
    /// With a page for a reference: the classes of the node's counterpart.
    pub expected_classes: Option<&'a str>,
    /// What a dev server said of the node.
    pub mark: Option<&'a Mark>,
}

impl<'a> Question<'a> {
    /// Where a node's property comes from, with no reference to set it against.
    pub fn about(node: NodeRef<'a>, property: &'a str) -> Self {
        Self { node, property, inherited: true, changed_variables: None, expected_classes: None, mark: None }
    }
}

/// Keeps one page's source maps at hand.
pub struct Tracer<'a> {
    pub(crate) tree: Option<&'a Tree>,
    pub(crate) served: Served<'a>,
}

impl<'a> Tracer<'a> {
    /// `tree` is the site's source folder. Without one, a hint can only name a served file. `fetcher` gets source maps.
    pub fn new(tree: Option<&'a Tree>, fetcher: &'a Fetcher) -> Self {
        Self { tree, served: Served::new(fetcher) }
    }

    /// The innermost call of a stack that is in the user's own code. `as_served` is the place that the browser gave,
    /// which stands where nothing more can be learnt.
    pub async fn thrown_at(&mut self, stack: &[StackFrame], page: &Url, as_served: Option<Source>) -> Option<Source> {
        let mut fallback = as_served;
        for frame in stack.iter().filter(|frame| same_site(&frame.url, page) || frame.map.is_some()) {
            let path = tree::page_path(&frame.url);
            let is_script = frame.map.is_some() || SCRIPT_ENDINGS.contains(&tree::ending(&path));
            // Only a script, or the page itself, is fetched again.
            let may_be_a_file = same_document(&frame.url, page) && self.tree.is_some();
            if !is_script && !may_be_a_file {
                return fallback;
            }
            fallback = None;
            if tree::is_dependency(&path) {
                continue;
            }
            let line = frame.line.checked_sub(1)?;
            let map = match &frame.map {
                Some(address) => self.served.map(page.as_str(), address).await,
                None if is_script => self.served.map_of_script(&frame.url).await,
                None => None,
            };
            let Some(map) = map else { return Some(self.unmapped(frame, &path).await) };
            let original = map.original(line, frame.column.saturating_sub(1))?;
            if !original.is_foreign {
                let in_map = || original.path.trim_start_matches('/').to_owned();
                let file = self.tree.map_or_else(|| Some(in_map()), |tree| original.file_in(tree))?;
                return Some(Source::new(file, original.line));
            }
        }
        fallback
    }

    /// A file under the root is named only if it has the very line that was served.
    async fn unmapped(&mut self, frame: &StackFrame, path: &str) -> Source {
        let text = self.served.text(&frame.url).await;
        let served = text.as_deref().and_then(|text| text.lines().nth(frame.line as usize - 1));
        let file = match self.tree {
            Some(tree) => tree.locate(path, frame.line, |written| Some(written) == served),
            None => Some(path.trim_start_matches('/').into()),
        };
        let mut source = Source::new(file.unwrap_or_else(|| frame.url[..Position::AfterPath].into()), frame.line);
        source.column = Some(frame.column).filter(|column| *column > MINIFIED_COLUMN);
        source
    }

    /// `declarations` are those of the question's node.
    pub async fn trace(&mut self, declarations: &[Declaration], question: &Question<'_>) -> Option<Hint> {
        let won = winner(declarations, question.property, question.inherited);
        let mut lineage = question.node.element().self_and_ancestors();
        let owner = lineage.nth(won.map_or(0, |won| won.depth as usize))?;
        if let Some(class) = won.and_then(|won| markup::class_to_change(won, owner, question.expected_classes))
            && let Some(source) = self.tree.and_then(|tree| markup::find(tree, owner, class))
        {
            return Some(Hint { source, column: 0, via: Via::Class(class.into()) });
        }
        if let Some(class) = question.expected_classes.and_then(|expected| markup::class_to_add(owner, expected)) {
            let source = markup::find(self.tree?, owner, owner.classes().next()?)?;
            return Some(Hint { source, column: 0, via: Via::MissingClass(class.into()) });
        }
        let won = won.filter(|won| !won.built_in)?;
        let variable = cascade::definition(declarations, won, question.changed_variables);
        if let Some(variable) = variable
            && let Some(hint) = self.declared(variable, question, Via::Variable(variable.property.clone())).await
        {
            return Some(hint);
        }
        self.declared(won, question, Via::Declaration).await
    }

    /// The line of an `@media` rule.
    pub async fn condition(&mut self, condition: &str, place: &SheetPlace) -> Option<Hint> {
        let source = match self.mapped(place).await {
            Some(source) => source,
            None => self.in_sheet(place, "@media").filter(|found| !found.1)?.0,
        };
        Some(Hint { source, column: place.column, via: Via::Media(condition.into()) })
    }

    async fn declared(&mut self, declaration: &Declaration, question: &Question<'_>, via: Via) -> Option<Hint> {
        if declaration.selector.is_empty() {
            let owner = question.node.element().self_and_ancestors().nth(declaration.depth as usize)?;
            let written =
                owner.attr("style")?.split(';').find(|part| part.trim().starts_with(&declaration.property))?;
            return Some(Hint { source: markup::find(self.tree?, owner, written.trim())?, column: 0, via });
        }
        let column = declaration.place.as_ref().map_or(0, |place| place.column);
        let mut served = None;
        if let Some(place) = &declaration.place {
            if let Some(source) = self.mapped(place).await {
                return Some(Hint { source, column, via });
            }
            served = self.in_sheet(place, &declaration.property);
        }
        let source = match served {
            Some((source, false)) => with_rule(source, declaration),
            built => {
                let written = self.tree.and_then(|tree| rules::find(tree, declaration));
                let written = written.or_else(|| self.in_script(declaration, question));
                written.or(built.map(|built| with_rule(built.0, declaration)))?
            }
        };
        Some(Hint { source, column, via })
    }

    fn in_script(&self, declaration: &Declaration, question: &Question<'_>) -> Option<Source> {
        let mut locator = Locator::new(self.tree.filter(|_| script_styles::is_generated(declaration))?);
        let owner = question.node.element().self_and_ancestors().nth(declaration.depth as usize)?;
        let located = locator.locate(&owner.into(), question.mark.filter(|_| declaration.depth == 0))?;
        locator.style(&located, &declaration.property)
    }

    /// The place in the sheet as it was served, and whether a source that it was built from may be under the root.
    fn in_sheet(&mut self, place: &SheetPlace, text: &str) -> Option<(Source, bool)> {
        let url = Url::parse(&place.sheet.url).ok().filter(sitegauge_core::site::is_web)?;
        let line = place.sheet.first_line + place.line + 1;
        let Some(tree) = self.tree else { return Some((Source::new(url, line), false)) };
        Some(match tree.locate(&tree::page_path(&url), line, |written| written.contains(text)) {
            Some(file) => (Source::new(&file, line), tree::is_built(&file) || file.contains(".min.")),
            None => (Source::new(url, line), !text.starts_with('@')),
        })
    }

    /// Where the sheet's source map says that a place comes from.
    async fn mapped(&mut self, place: &SheetPlace) -> Option<Source> {
        let map = self.served.map(&place.sheet.url, place.sheet.source_map.as_ref()?).await?;
        let original = map.original(place.line, place.column)?;
        let file = self.tree.map_or(Some(original.address.clone()), |tree| original.file_in(tree))?;
        Some(Source::new(file, original.line))
    }
}

/// A place in a minified sheet, with what finds the rule on its line.
fn with_rule(mut source: Source, declaration: &Declaration) -> Source {
    let is_minified = |place: &&SheetPlace| place.column > MINIFIED_COLUMN || place.sheet.url.contains(".min.");
    if let Some(place) = declaration.place.as_ref().filter(is_minified) {
        source.column = Some(place.column + 1);
        source.selector = Some(declaration.selector.clone());
    }
    source
}
