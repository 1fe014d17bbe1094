//! Finds a declaration in the Sass, Less or CSS that a sheet without a source map was built from.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use raffia::ast::{Statement, Stylesheet};
use raffia::{Parser, Span, Spanned, Syntax};
use regex::Regex;
use sitegauge_core::Source;
use sitegauge_core::styles::Declaration;

use crate::tree::{Lines, Tree, ending};

const STYLE_ENDINGS: [&str; 8] = ["scss", "sass", "less", "css", "pcss", "vue", "svelte", "astro"];
/// The classes by which Svelte scopes a rule: in a build, and on its dev server.
static SCOPING_CLASSES: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\.svelte-\w+|\.s-[\w-]{12}").ok());
/// Nested lists multiply, and no real rule has more selectors than this.
const MOST_SELECTORS: usize = 200;

/// A declaration as it was written.
#[derive(Debug, Clone, PartialEq)]
struct Written {
    /// With nesting resolved.
    selectors: Vec<String>,
    /// It stands in an `@media` rule or in a mixin's block.
    is_conditional: bool,
    property: String,
    value: String,
    line: u32,
}

/// The declarations of each file, parsed when first needed.
#[derive(Default)]
pub struct Sheets(Mutex<HashMap<String, Arc<[Written]>>>);

impl Sheets {
    fn of(&self, file: &str, text: &str) -> Arc<[Written]> {
        let mut sheets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sheets.entry(file.into()).or_insert_with(|| declarations(file, text).into()).clone()
    }
}

/// The one place under the root with this declaration's selector and property.
pub fn find(tree: &Tree, declaration: &Declaration) -> Option<Source> {
    let selectors: Vec<_> = declaration.selector.split(',').map(plain_selector).collect();
    let is_variable = declaration.property.starts_with("--");
    let mut found = Vec::new();
    for (file, text) in tree.written(&STYLE_ENDINGS).into_iter().filter(|file| file.1.contains(&declaration.property)) {
        let is_module = file.contains(".module.") || text.contains("<style module");
        let fits = |written: &&Written| {
            let is_served = |selector: &String| {
                selectors.contains(selector)
                    || (is_module && selectors.iter().any(|served| is_renamed(selector, served)))
            };
            written.property == declaration.property
                && (written.selectors.iter().any(is_served) || (is_variable && written.selectors.is_empty()))
        };
        found.extend(tree.sheets.of(&file, &text).iter().filter(fits).map(|written| (file.clone(), written.clone())));
    }
    let tie_breaks: [&dyn Fn(&Written) -> bool; 2] =
        [&|written| written.is_conditional != declaration.media.is_empty(), &|written| {
            written.value.replace(' ', "") == declaration.value.replace(' ', "")
        }];
    for holds in tie_breaks {
        if found.len() > 1 {
            found.retain(|entry| holds(&entry.1));
        }
    }
    found.pop().filter(|_| found.is_empty()).map(|(file, written)| Source::new(file, written.line))
}

/// Whether a CSS module made `served` of `written`, as it makes `._card_1x2y3_1` or `.Plots_card__1x2y3` of `.card`.
fn is_renamed(written: &str, served: &str) -> bool {
    let is_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let is_same = |(written, served): (&str, &str)| {
        let (name, rest) = written.split_at(written.find(|letter| !is_name(letter)).unwrap_or(written.len()));
        written == served || (served.contains(&format!("_{name}_")) && served.trim_start_matches(is_name) == rest)
    };
    written.matches('.').count() == served.matches('.').count()
        && written.split('.').zip(served.split('.')).all(is_same)
}

/// The declarations of a style sheet, or of each `style` element of a component file.
fn declarations(file: &str, text: &str) -> Vec<Written> {
    let syntax_of = |language: &str| match language {
        _ if language.contains("less") => Syntax::Less,
        _ if language.contains("sass") => Syntax::Sass,
        _ if language.contains("scss") => Syntax::Scss,
        _ => Syntax::Css,
    };
    if file.ends_with("ss") {
        return parse(text, syntax_of(ending(file)), 0);
    }
    let lines = Lines::of(text);
    let in_element = |(start, _): (usize, &str)| {
        let (tag, rest) = text[start..].split_once('>')?;
        Some(parse(rest.split_once("</style")?.0, syntax_of(tag), lines.at(start + tag.len()) - 1))
    };
    text.match_indices("<style").filter_map(in_element).flatten().collect()
}

/// A selector without what minifiers and scoped styles change.
fn plain_selector(selector: &str) -> String {
    let mut plain =
        selector.split_whitespace().collect::<Vec<_>>().join(" ").replace("::", ":").replace(['"', '\''], "");
    for combinator in [">", "+", "~"] {
        plain = plain.split(combinator).map(str::trim).collect::<Vec<_>>().join(combinator);
    }
    for mark in ["[data-v-", "[data-astro-cid-"] {
        while let Some((start, length)) = plain.find(mark).and_then(|start| Some((start, plain[start..].find(']')?))) {
            plain.replace_range(start..=start + length, "");
        }
    }
    SCOPING_CLASSES.as_ref().map_or(plain.clone(), |classes| classes.replace_all(&plain, "").replace(":where()", ""))
}

/// A sheet that cannot be parsed has none.
fn parse(text: &str, syntax: Syntax, lines_before: u32) -> Vec<Written> {
    let mut reader = Reader { text, lines: Lines::of(text), lines_before, found: Vec::new() };
    if let Ok(sheet) = Parser::new(text, syntax).parse::<Stylesheet<'_>>() {
        reader.read(&sheet.statements, &[], false);
    }
    reader.found
}

struct Reader<'a> {
    text: &'a str,
    lines: Lines,
    lines_before: u32,
    found: Vec<Written>,
}

impl<'a> Reader<'a> {
    fn at(&self, span: &Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    fn read(&mut self, statements: &[Statement<'_>], selectors: &[String], is_conditional: bool) {
        for statement in statements {
            match statement {
                Statement::Declaration(declaration) => {
                    let value = Span { start: declaration.colon_span.end, end: declaration.span.end };
                    self.found.push(Written {
                        selectors: selectors.to_vec(),
                        is_conditional,
                        property: self.at(declaration.name.span()).into(),
                        value: self.at(&value).trim().trim_end_matches("!important").into(),
                        line: self.lines_before + self.lines.at(declaration.span.start),
                    });
                }
                Statement::QualifiedRule(rule) => {
                    self.read(&rule.block.statements, &nest(selectors, self.at(&rule.selector.span)), is_conditional);
                }
                Statement::AtRule(rule) => {
                    let is_conditional = is_conditional || matches!(&*rule.name.name, "media" | "include");
                    rule.block.iter().for_each(|block| self.read(&block.statements, selectors, is_conditional));
                }
                Statement::SassIfAtRule(rule) => {
                    let clauses = std::iter::once(&rule.if_clause).chain(&rule.else_if_clauses);
                    for block in clauses.map(|clause| &clause.block).chain(&rule.else_clause) {
                        self.read(&block.statements, selectors, is_conditional);
                    }
                }
                _ => {}
            }
        }
    }
}

fn nest(outer: &[String], inner: &str) -> Vec<String> {
    if outer.is_empty() {
        return inner.split(',').map(plain_selector).collect();
    }
    let join = |outer: &str, inner: &str| {
        if inner.contains('&') { inner.replace('&', outer) } else { format!("{outer} {inner}") }
    };
    outer
        .iter()
        .flat_map(|outer| inner.split(',').map(move |inner| plain_selector(&join(outer, inner))))
        .take(MOST_SELECTORS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_rules_resolve_to_their_selectors_and_lines() {
        let sass = "$gap: 4px; // it's {\n.card, .tile {\n  /* a;\n  b */ background: url(//x/y;z.png);\n  &__title > b { margin: #{$gap} }\n  @media (min-width: 5em) {\n    &:hover { color: red; }\n  }\n}";
        let found: Vec<_> = parse(sass, Syntax::Scss, 0)
            .iter()
            .map(|it| format!("{} {} {} {}", it.line, it.selectors[1], it.property, it.is_conditional))
            .collect();
        assert_eq!(found, ["4 .tile background false", "5 .tile__title>b margin false", "7 .tile:hover color true"]);
    }

    #[test]
    fn each_style_element_of_a_component_is_read_on_its_own_lines() {
        let component =
            "<p>{ a: b }</p>\n<style>p { top: 0 }</style>\n<style\n lang=\"scss\">\n// {\nb { left: 0 }</style>";
        let found: Vec<_> = declarations("a.vue", component).into_iter().map(|it| (it.property, it.line)).collect();
        assert_eq!(found, [("top".into(), 2), ("left".into(), 6)]);
    }

    #[test]
    fn scoping_and_renaming_are_seen_through() {
        assert_eq!(plain_selector(".note.svelte-1x2y b:where(.svelte-1x2y)"), ".note b");
        assert!(is_renamed(".card:hover b", "._card_1x2y3_1:hover b") && is_renamed(".card", ".Plots_card__1x2y3"));
        assert!(!is_renamed(".card", "._card_1x2y3_1:hover") && !is_renamed(".card", "._cards_1x2y3_1"));
    }
}
