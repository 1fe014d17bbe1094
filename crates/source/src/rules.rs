//! Finds a declaration in the Sass, Less or CSS that a sheet without a source map was built from.

use sitegauge_core::Source;
use sitegauge_core::styles::Declaration;

use crate::tree::Tree;

const STYLE_ENDINGS: [&str; 7] = ["scss", "less", "css", "pcss", "vue", "svelte", "astro"];
/// Nested lists multiply, and no real rule has more selectors than this.
const MOST_SELECTORS: usize = 200;

/// A declaration as it was written.
#[derive(Debug, PartialEq)]
struct Written {
    /// With nesting resolved.
    selectors: Vec<String>,
    /// It stands in an `@media` rule or in a mixin's block.
    is_conditional: bool,
    property: String,
    value: String,
    line: u32,
}

/// The one place under the root with this declaration's selector and property.
pub fn find(tree: &mut Tree, declaration: &Declaration) -> Option<Source> {
    let selectors: Vec<_> = declaration.selector.split(',').map(plain_selector).collect();
    let is_variable = declaration.property.starts_with("--");
    let mut found = Vec::new();
    for (file, text) in tree.written(&STYLE_ENDINGS).into_iter().filter(|file| file.1.contains(&declaration.property)) {
        let fits = |written: &Written| {
            let same_rule = written.selectors.iter().any(|selector| selectors.contains(selector));
            written.property == declaration.property && (same_rule || (is_variable && written.selectors.is_empty()))
        };
        found.extend(parse(&styles_of(&file, &text)).into_iter().filter(fits).map(|written| (file.clone(), written)));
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

/// A component file's `style` element, on the lines that it has there.
fn styles_of(file: &str, text: &str) -> String {
    let start =
        text.find("<style").filter(|_| !file.ends_with("ss")).and_then(|tag| Some(tag + text[tag..].find('>')? + 1));
    let (before, styles) = text.split_at(start.unwrap_or(0));
    "\n".repeat(before.matches('\n').count()) + styles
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
    plain
}

fn parse(text: &str) -> Vec<Written> {
    let mut found = Vec::new();
    let mut blocks: Vec<(Vec<String>, bool)> = Vec::new();
    let (mut statement, mut first_line, mut line, mut rest) = (String::new(), 1, 1, text);
    while let Some(letter) = rest.chars().next() {
        let through =
            |end: &str| rest.get(1..).and_then(|after| after.find(end)).map_or(rest.len(), |at| at + 1 + end.len());
        let (length, is_comment) = match letter {
            '/' if rest.starts_with("/*") => (through("*/"), true),
            '/' if rest.starts_with("//") => (through("\n"), true),
            '#' | '@' if rest[1..].starts_with('{') => (through("}"), false),
            'u' if rest.starts_with("url(") => (through(")"), false),
            '"' => (through("\""), false),
            '\'' => (through("'"), false),
            _ => (letter.len_utf8(), false),
        };
        let (token, after) = rest.split_at(length);
        let (outer, is_conditional) = blocks.last().map_or((&[][..], false), |block| (&block.0, block.1));
        match token {
            "{" if statement.starts_with('@') => {
                blocks.push((
                    outer.to_vec(),
                    is_conditional || statement.starts_with("@media") || statement.starts_with("@include"),
                ));
            }
            "{" => blocks.push((nest(outer, &statement), is_conditional)),
            ";" | "}" => {
                if let Some((property, value)) = statement.split_once(':').filter(|_| !blocks.is_empty()) {
                    let (property, value) =
                        (property.trim().into(), value.trim().trim_end_matches("!important").into());
                    found.push(Written {
                        selectors: outer.to_vec(),
                        is_conditional,
                        property,
                        value,
                        line: first_line,
                    });
                }
                blocks.truncate(blocks.len().saturating_sub(usize::from(token == "}")));
            }
            _ if is_comment || (statement.is_empty() && letter.is_whitespace()) => {}
            _ => {
                first_line = if statement.is_empty() { line } else { first_line };
                statement.push_str(token);
            }
        }
        if matches!(token, "{" | ";" | "}") {
            statement.clear();
        }
        (line, rest) = (line + token.matches('\n').count() as u32, after);
    }
    found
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
        let found: Vec<_> = parse(sass)
            .iter()
            .map(|it| format!("{} {} {} {}", it.line, it.selectors[1], it.property, it.is_conditional))
            .collect();
        assert_eq!(found, ["4 .tile background false", "5 .tile__title>b margin false", "7 .tile:hover color true"]);
    }
}
