//! Finds a file's functions and statements. They are those that Istanbul counts, so that the shares can be compared.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, Parser};

use crate::tree::ending;

const FUNCTIONS: [&str; 6] = [
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];
/// Kinds of node that are named like statements, and do nothing when they are reached.
const DECLARATIONS: [&str; 3] = ["empty_statement", "export_statement", "import_statement"];
/// Files that hold their code in `<script>` elements.
const WITH_MARKUP: [&str; 5] = ["vue", "svelte", "astro", "html", "htm"];

static SCRIPT_ELEMENT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?is)<script\b([^>]*)>(.*?)</script").ok());

/// Ranges are in bytes, and lines are counted from 1.
#[derive(Debug, Default)]
pub struct Outline {
    /// An outer one comes before those in it.
    pub functions: Vec<Function>,
    pub statements: Vec<Statement>,
}

#[derive(Debug, Clone)]
pub struct Function {
    /// Its own name, or that of what it is assigned to.
    pub name: Option<String>,
    pub lines: (u32, u32),
    pub whole: Range<usize>,
    pub body: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub line: u32,
    pub whole: Range<usize>,
    /// The block or the statement that holds it.
    pub around: Range<usize>,
}

impl Outline {
    pub fn of(path: &str, text: &str) -> Self {
        let mut outline = Self::default();
        let mut parser = Parser::new();
        // The grammar with JSX reads plain JavaScript too, but not TypeScript's `<Type>value`.
        let is_typescript = matches!(ending(path), "ts" | "mts" | "cts");
        let grammar = match is_typescript {
            true => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            false => tree_sitter_typescript::LANGUAGE_TSX,
        };
        let code = if WITH_MARKUP.contains(&ending(path)) { without_markup(text) } else { text.into() };
        let Some(tree) = parser.set_language(&grammar.into()).ok().and_then(|()| parser.parse(&code, None)) else {
            return outline;
        };
        let mut cursor = tree.walk();
        let mut ancestors = Vec::new();
        loop {
            let node = cursor.node();
            outline.add(node, &ancestors, text);
            if cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return outline;
                }
                ancestors.pop();
            }
        }
    }

    fn add(&mut self, node: Node<'_>, ancestors: &[Node<'_>], text: &str) {
        let Some(parent) = ancestors.last().filter(|_| node.is_named()) else { return };
        let line = |node: Node<'_>| node.start_position().row as u32 + 1;
        let mut statement = |line, whole: Node<'_>, around: &Node<'_>| {
            self.statements.push(Statement { line, whole: whole.byte_range(), around: around.byte_range() });
        };
        match node.kind() {
            "variable_declarator" | "public_field_definition" => {
                let is_wrapper = |outer: &&Node<'_>| {
                    matches!(outer.kind(), "lexical_declaration" | "variable_declaration" | "export_statement")
                };
                let around = ancestors.iter().rev().find(|outer| !is_wrapper(outer)).unwrap_or(parent);
                node.child_by_field_name("value").into_iter().for_each(|value| statement(line(value), node, around));
            }
            kind if kind.ends_with("_statement") && !DECLARATIONS.contains(&kind) => {
                statement(line(node), node, parent)
            }
            kind if FUNCTIONS.contains(&kind) => {
                let Some(body) = node.child_by_field_name("body") else { return };
                if body.kind() != "statement_block" {
                    let is_wrapped = body.kind() == "parenthesized_expression";
                    statement(line(body.named_child(0).filter(|_| is_wrapped).unwrap_or(body)), body, &body);
                }
                self.functions.push(Function {
                    name: name_of(node, ancestors).and_then(|name| text.get(name.byte_range())).map(String::from),
                    lines: (line(node), node.end_position().row as u32 + 1),
                    whole: node.byte_range(),
                    body: body.byte_range(),
                });
            }
            _ => {}
        }
    }
}

fn name_of<'t>(function: Node<'t>, ancestors: &[Node<'t>]) -> Option<Node<'t>> {
    let given = |outer: &Node<'t>| match outer.kind() {
        "variable_declarator" | "public_field_definition" => outer.child_by_field_name("name"),
        "pair" => outer.child_by_field_name("key"),
        "jsx_attribute" => outer.named_child(0),
        _ => None,
    };
    function.child_by_field_name("name").or_else(|| ancestors.iter().rev().take(2).find_map(given))
}

/// The ranges of a document's inline scripts, without its blocks of data.
pub fn inline_scripts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let elements = SCRIPT_ELEMENT.iter().flat_map(|element| element.captures_iter(text));
    let is_code = |attributes: &str| !["json", "importmap", "template"].iter().any(|kind| attributes.contains(kind));
    elements.filter(move |found| is_code(&found[1])).filter_map(|found| Some(found.get(2)?.range()))
}

/// The text with all but its scripts blanked, so that they keep their places.
fn without_markup(text: &str) -> Vec<u8> {
    let mut code: Vec<u8> = text.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    inline_scripts(text).for_each(|script| code[script.clone()].copy_from_slice(&text.as_bytes()[script]));
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_and_statements_are_found_as_istanbul_counts_them() {
        let text = "import a from 'a'\nlet unset\nexport const Row = (props: Props) => (\n  <p onClick={() => save()} />\n)\n\
                    function save() {\n  if (a)\n    return 1\n}";
        let outline = Outline::of("Row.tsx", text);
        let names: Vec<_> = outline.functions.iter().map(|it| (it.name.as_deref().unwrap(), it.lines)).collect();
        assert_eq!(names, [("Row", (3, 5)), ("onClick", (4, 4)), ("save", (6, 9))]);
        assert_eq!(outline.statements.iter().map(|it| it.line).collect::<Vec<_>>(), [3, 4, 4, 7, 8]);
    }

    #[test]
    fn a_component_is_read_for_its_script_alone() {
        let outline = Outline::of("Row.vue", "<template>é; run()</template>\n<script setup>\nstart()\n</script>");
        assert_eq!(outline.statements.iter().map(|it| it.line).collect::<Vec<_>>(), [3]);
    }
}
