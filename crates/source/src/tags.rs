//! Reads the tags of a template or a component, in any of the languages that are HTML with expressions in it.
//!
//! No parser covers JSX, Vue, Svelte, Astro, Jinja, ERB and PHP alike. They agree on what a tag looks like, and each
//! brackets its expressions, so every tag is read by itself and an expression is a gap.

use std::ops::Range;

use crate::tree::{Lines, ending};
use crate::wording::Wording;

const SCRIPT_ENDINGS: [&str; 4] = ["js", "jsx", "ts", "tsx"];
const WITHOUT_CONTENT: [&str; 11] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"];
/// Expressions whose brackets do not nest.
const BRACKETS: [(&str, &str); 5] = [("{%", "%}"), ("{# ", "#}"), ("<%", "%>"), ("<?", "?>"), ("<!--", "-->")];
/// These keep the reading of a file linear, whatever is in it.
const LONGEST_TAG: usize = 6000;
const LONGEST_CONTENT: usize = 1500;
const LONGEST_ENTITY: usize = 10;

/// An opening tag, with the text that it holds.
#[derive(Debug)]
pub struct Tag {
    pub name: String,
    /// Where its `<` stands: in bytes, and counted from 1 as a line.
    pub start: usize,
    pub line: u32,
    pub attributes: Vec<Attribute>,
    /// Its own text, in which each child is a gap.
    pub own_text: Wording,
    /// Its text with that of its children.
    pub all_text: Wording,
    /// Its content as it is written, if it has no child.
    pub content: Option<Range<usize>>,
}

#[derive(Debug)]
pub struct Attribute {
    /// As HTML names it: `class` for `className` and for `:class`.
    pub name: String,
    pub value: Wording,
    /// Where the value is written.
    pub written: Range<usize>,
}

impl Tag {
    /// A component renders other tags than its own.
    pub fn is_component(&self) -> bool {
        self.name.starts_with(char::is_uppercase) || self.name.contains(['.', '-', ':'])
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

pub fn read(file: &str, text: &str) -> Vec<Tag> {
    let is_script = SCRIPT_ENDINGS.contains(&ending(file));
    let lines = Lines::of(text);
    let mut tags = Vec::new();
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        // As in `useState<string>`.
        let is_type = is_script && before.ends_with(char::is_alphanumeric);
        if letter == '<' && !is_type {
            tags.extend(tag(text, at, lines.at(at)));
        }
        at += comment(before, rest, is_script).unwrap_or(letter.len_utf8());
    }
    tags
}

/// The length of the comment that `rest` starts with.
fn comment(before: &str, rest: &str, is_script: bool) -> Option<usize> {
    let end = match rest.as_bytes() {
        [b'<', b'!', b'-', b'-', ..] => "-->",
        [b'{', b'#', b' ', ..] => "#}",
        [b'/', b'*', ..] if before.ends_with('{') || (is_script && starts_line(before)) => "*/",
        [b'/', b'/', ..] if is_script && starts_line(before) => "\n",
        _ => return None,
    };
    Some(rest.find(end).map_or(rest.len(), |at| at + end.len()))
}

fn starts_line(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|letter| letter == '\n')
}

/// A place in a part of a file.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str, at: usize, reach: usize) -> Self {
        Self { text: &text[..text.floor_char_boundary(at + reach)], at }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.at += letter.len_utf8())
    }

    fn take(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    fn take_while(&mut self, holds: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|letter| !holds(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Passes over an expression or a character reference, if one starts here.
    fn take_gap(&mut self) -> bool {
        let length = gap(self.rest());
        self.at += length.unwrap_or_default();
        length.is_some()
    }
}

fn gap(rest: &str) -> Option<usize> {
    if let Some((_, end)) = BRACKETS.iter().find(|brackets| rest.starts_with(brackets.0)) {
        return Some(rest.find(end).map_or(rest.len(), |at| at + end.len()));
    }
    match rest.as_bytes() {
        [b'&', name @ ..] => name.iter().take(LONGEST_ENTITY).position(|byte| *byte == b';').map(|at| at + 2),
        [b'{', ..] => Some(braces(rest)),
        _ => None,
    }
}

/// The length up to the brace that closes the first one.
fn braces(text: &str) -> usize {
    let mut cursor = Cursor { text, at: 0 };
    let mut depth = 0;
    while let Some(letter) = cursor.next() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 1 => break,
            '}' => depth -= 1,
            // An apostrophe in nested markup follows a letter, and opens no string.
            '"' | '\'' if !text[..cursor.at - 1].ends_with(char::is_alphanumeric) => {
                let line = cursor.rest().split('\n').next().unwrap_or_default();
                cursor.at += line.find(letter).map_or(0, |at| at + 1);
            }
            _ => {}
        }
    }
    cursor.at
}

fn tag(text: &str, start: usize, line: u32) -> Option<Tag> {
    let mut cursor = Cursor::new(text, start, LONGEST_TAG);
    let (name, attributes, has_content) = opening(&mut cursor)?;
    let mut tag = Tag {
        name: name.into(),
        start,
        line,
        attributes,
        own_text: Wording::default(),
        all_text: Wording::default(),
        content: None,
    };
    if has_content {
        read_content(&mut tag, Cursor::new(text, cursor.at, LONGEST_CONTENT));
    }
    Some(tag)
}

/// Its name, its attributes, and whether content follows.
fn opening<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, Vec<Attribute>, bool)> {
    cursor.take("<");
    let name = cursor.take_while(|letter| letter.is_ascii_alphanumeric() || "-_.:".contains(letter));
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        return None;
    }
    let mut attributes = Vec::new();
    loop {
        cursor.take_while(char::is_whitespace);
        if cursor.take("/>") {
            return Some((name, attributes, false));
        } else if cursor.take(">") {
            return Some((name, attributes, !WITHOUT_CONTENT.contains(&name)));
        } else if !cursor.take_gap() {
            attributes.push(attribute(cursor)?);
        }
    }
}

fn attribute(cursor: &mut Cursor<'_>) -> Option<Attribute> {
    let written = cursor.take_while(|letter| letter.is_alphanumeric() || "-_.:@#[]()*|$".contains(letter));
    if written.is_empty() {
        return None;
    }
    let bound = [":", "v-bind:", "["].iter().find_map(|mark| written.strip_prefix(mark));
    let name = match bound.unwrap_or(written).trim_end_matches(']') {
        "className" => "class".into(),
        "htmlFor" => "for".into(),
        name => name.to_lowercase(),
    };
    let has_value = cursor.take("=");
    let start = cursor.at;
    let mut value = if has_value { value(cursor)? } else { Wording::default() };
    if bound.is_some() {
        value = Wording::default();
        value.push_gap();
    }
    Some(Attribute { name, value, written: start..cursor.at })
}

fn value(cursor: &mut Cursor<'_>) -> Option<Wording> {
    let mut value = Wording::default();
    let quotes = [("\"", "\""), ("'", "'"), ("{`", "`}")];
    let is_template_string = |rest: &str| rest[..braces(rest)].ends_with("`}");
    let end = quotes.iter().find(|(start, _)| {
        cursor.rest().starts_with(start) && (*start != "{`" || is_template_string(cursor.rest())) && cursor.take(start)
    });
    loop {
        let has_ended = match end {
            Some((_, end)) => cursor.take(end),
            None => cursor.rest().starts_with([' ', '\t', '\r', '\n', '>']) || cursor.rest().starts_with("/>"),
        };
        if has_ended {
            return Some(value);
        } else if cursor.take_gap() {
            value.push_gap();
        } else {
            value.push(cursor.next()?);
        }
    }
}

fn read_content(tag: &mut Tag, mut cursor: Cursor<'_>) {
    let start = cursor.at;
    let mut depth = 0;
    let mut has_child = false;
    loop {
        let mut ahead = Cursor { ..cursor };
        if cursor.rest().starts_with("</") {
            if depth == 0 {
                tag.content = (!has_child).then_some(start..cursor.at);
                return;
            }
            depth -= 1;
            cursor.take_while(|letter| letter != '>');
        } else if cursor.take_gap() {
            tag.own_text.push_gap();
            tag.all_text.push_gap();
        } else if let Some((name, _, has_content)) =
            cursor.rest().starts_with('<').then(|| opening(&mut ahead)).flatten()
        {
            cursor = ahead;
            depth += usize::from(has_content);
            has_child = true;
            tag.own_text.push_gap();
            if name.starts_with(char::is_uppercase) || name.contains('-') || name == "slot" {
                tag.all_text.push_gap();
            }
        } else if let Some(letter) = cursor.next() {
            tag.all_text.push(letter);
            if depth == 0 {
                tag.own_text.push(letter);
            }
        } else {
            tag.own_text.push_gap();
            tag.all_text.push_gap();
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn tags_are_found_in_expressions_and_not_in_comments_or_types() {
        let source = "useState<Plot>()\n// <i>old</i>\n<Card id={`plot-${id}`}\n action={a > b && <b>Don't</b>}>Plot {name} is <em>free</em></Card>";
        let tags = read("a.tsx", source);
        let found: Vec<_> = tags.iter().map(|tag| (tag.name.as_str(), tag.line)).collect();
        assert_eq!(found, [("Card", 3), ("b", 4), ("em", 4)]);
        assert!(tags[0].attribute("id").unwrap().value.can_give("plot7"));
        assert!(tags[0].all_text.can_give("plotmeadowisfree") && !tags[0].all_text.can_give("plotmeadowistaken"));
        assert!(tags[0].own_text.can_give("plotmeadowistaken"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 256, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_can_be_read(text in "(<a|<B |</|/>|[<>{}%#&;=:'\"` \né-]|\\{`|`\\}){0,40}") {
            for tag in read("a.jsx", &text) {
                prop_assert!(text[tag.start + 1..].starts_with(&tag.name));
                prop_assert!(tag.attributes.iter().all(|attribute| text.get(attribute.written.clone()).is_some()));
            }
        }
    }
}
