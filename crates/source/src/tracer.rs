//! Traces a computed style to the line that a developer would change. No hint is better than a wrong one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_core::styles::{Declaration, Hint, SheetPlace, Via};
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{NodeRef, Source};
use sitegauge_engine_http::{Ask, Fetcher};
use sourcemap::DecodedMap;
use url::Url;

use crate::cascade::{self, winner};
use crate::tree::{self, Tree};
use crate::{markup, rules};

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
}

/// Keeps one site's source maps and source files at hand.
pub struct Tracer<'a> {
    fetcher: &'a Fetcher,
    tree: Option<Tree>,
    /// By the sheet's address and the map's.
    maps: HashMap<(String, String), Option<DecodedMap>>,
}

impl<'a> Tracer<'a> {
    /// `root` is the site's source folder. Without one, a hint can only name a served sheet. `fetcher` gets source maps.
    pub fn new(root: Option<&Path>, fetcher: &'a Fetcher) -> Self {
        Self { fetcher, tree: root.map(Tree::new), maps: HashMap::new() }
    }

    /// `declarations` are those of the question's node.
    pub async fn trace(&mut self, declarations: &[Declaration], question: &Question<'_>) -> Option<Hint> {
        let won = winner(declarations, question.property, question.inherited);
        let mut lineage = question.node.element().self_and_ancestors();
        let owner = lineage.nth(won.map_or(0, |won| won.depth as usize))?;
        if let Some(class) = won.and_then(|won| markup::class_to_change(won, owner, question.expected_classes))
            && let Some(source) = self.tree.as_mut().and_then(|tree| markup::find(tree, owner, class))
        {
            return Some(Hint { source, column: 0, via: Via::Class(class.into()) });
        }
        if let Some(class) = question.expected_classes.and_then(|expected| markup::class_to_add(owner, expected)) {
            let source = markup::find(self.tree.as_mut()?, owner, owner.classes().next()?)?;
            return Some(Hint { source, column: 0, via: Via::MissingClass(class.into()) });
        }
        let won = won.filter(|won| !won.built_in)?;
        let variable = cascade::definition(declarations, won, question.changed_variables);
        if let Some(variable) = variable
            && let Some(hint) = self.declared(variable, question.node, Via::Variable(variable.property.clone())).await
        {
            return Some(hint);
        }
        self.declared(won, question.node, Via::Declaration).await
    }

    /// The line of an `@media` rule.
    pub async fn condition(&mut self, condition: &str, place: &SheetPlace) -> Option<Hint> {
        let source = match self.mapped(place).await {
            Some(source) => source,
            None => self.in_sheet(place, "@media").filter(|found| !found.1)?.0,
        };
        Some(Hint { source, column: place.column, via: Via::Media(condition.into()) })
    }

    async fn declared(&mut self, declaration: &Declaration, node: NodeRef<'_>, via: Via) -> Option<Hint> {
        if declaration.selector.is_empty() {
            let owner = node.element().self_and_ancestors().nth(declaration.depth as usize)?;
            let written =
                owner.attr("style")?.split(';').find(|part| part.trim().starts_with(&declaration.property))?;
            return Some(Hint { source: markup::find(self.tree.as_mut()?, owner, written.trim())?, column: 0, via });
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
            Some((source, false)) => source,
            built => {
                self.tree.as_mut().and_then(|tree| rules::find(tree, declaration)).or(built.map(|built| built.0))?
            }
        };
        Some(Hint { source, column, via })
    }

    /// The place in the sheet as it was served, and whether a source that it was built from may be under the root.
    fn in_sheet(&mut self, place: &SheetPlace, text: &str) -> Option<(Source, bool)> {
        let url = Url::parse(&place.sheet.url).ok().filter(sitegauge_core::site::is_web)?;
        let line = place.sheet.first_line + place.line + 1;
        let Some(tree) = &mut self.tree else { return Some((Source::new(url, line), false)) };
        Some(match tree.locate(&tree::page_path(&url), line, |written| written.contains(text)) {
            Some(file) => (Source::new(&file, line), tree::is_built(&file)),
            None => (Source::new(url, line), !text.starts_with('@')),
        })
    }

    /// Where the sheet's source map says that a place comes from.
    async fn mapped(&mut self, place: &SheetPlace) -> Option<Source> {
        let address = place.sheet.source_map.as_ref()?;
        let key = (place.sheet.url.clone(), address.clone());
        let url = Url::parse(&place.sheet.url)
            .and_then(|sheet| sheet.join(address))
            .ok()
            .filter(sitegauge_core::site::is_web);
        if !self.maps.contains_key(&key) {
            let bytes = match (address.strip_prefix("data:").and_then(|data| data.split_once(',')), &url) {
                (Some((kind, data)), _) if kind.ends_with("base64") => BASE64_STANDARD.decode(data).ok(),
                (Some((_, data)), _) => Some(percent_decoded(data).into()),
                (None, Some(url)) => self.fetcher.fetch(url, Ask::File, &[]).await.body.map(|body| body.bytes.to_vec()),
                (None, None) => None,
            };
            self.maps.insert(key.clone(), bytes.and_then(|bytes| sourcemap::decode_slice(&bytes).ok()));
        }
        let token = self.maps.get(&key)?.as_ref()?.lookup_token(place.line, place.column);
        let token = token.filter(|token| token.get_dst_line() == place.line)?;
        let name = token.get_source()?;
        let line = token.get_src_line().checked_add(1)?;
        let original = url.or_else(|| Url::parse(&place.sheet.url).ok()).and_then(|base| base.join(name).ok());
        let Some(tree) = &mut self.tree else {
            return Some(Source::new(original.map_or(name.into(), String::from), line));
        };
        // A file that has changed since the build no longer has that line there.
        let built_from = token.get_source_view().and_then(|text| text.get_line(line - 1));
        let is_current = |written: &str| built_from.is_none_or(|built_from| built_from.trim() == written.trim());
        let path = percent_decoded(original.as_ref().map_or(name, Url::path));
        Some(Source::new(tree.locate(&path, line, is_current)?, line))
    }
}
