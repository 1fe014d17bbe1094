//! Styles that are written in scripts: in a tag's `sx`, `css` or `style`, or in a styled component.

use std::ops::Range;

use sitegauge_core::Source;
use sitegauge_core::styles::Declaration;

use crate::fit::Template;
use crate::tags::Tag;
use crate::tree::{Lines, Tree};

const STYLE_ATTRIBUTES: [&str; 3] = ["style", "sx", "css"];
/// How the class names start that Emotion and styled-components make up.
const GENERATED_CLASSES: [&str; 2] = [".css-", ".sc-"];
/// The short names that the `sx` of MUI, Chakra and Theme UI has for a property.
const SHORT_NAMES: [(&str, &[&str]); 10] = [
    ("background-color", &["bgcolor", "bg"]),
    ("padding-top", &["pt", "py", "p"]),
    ("padding-bottom", &["pb", "py", "p"]),
    ("padding-left", &["pl", "px", "p"]),
    ("padding-right", &["pr", "px", "p"]),
    ("margin-top", &["mt", "my", "m"]),
    ("margin-bottom", &["mb", "my", "m"]),
    ("margin-left", &["ml", "mx", "m"]),
    ("margin-right", &["mr", "mx", "m"]),
    ("width", &["w"]),
];

/// Whether a script made the rule, so that it stands in no style sheet under the root.
pub fn is_generated(declaration: &Declaration) -> bool {
    let is_in_no_file = declaration.place.as_ref().is_none_or(|place| place.sheet.url.is_empty());
    is_in_no_file || GENERATED_CLASSES.iter().any(|start| declaration.selector.contains(start))
}

pub fn find(tree: &Tree, template: &Template, tag: &Tag, property: &str) -> Option<Source> {
    let names = names_of(property);
    let line = |template: &Template, at| Source::new(&template.file, Lines::of(&template.text).at(at));
    let mut given = STYLE_ATTRIBUTES.iter().filter_map(|name| tag.attribute(name));
    let is_property = |name: &String| tag.attribute(&name.to_lowercase()).filter(|_| tag.is_component());
    let own = given.find_map(|styles| key(&template.text, styles.written.clone(), &names));
    if let Some(at) = own.or_else(|| names.iter().find_map(is_property).map(|attribute| attribute.written.start)) {
        return Some(line(template, at));
    }
    let mut elsewhere = tree.templates().all().iter().filter(|other| definition(&other.text, &tag.name).is_some());
    let home = match definition(&template.text, &tag.name) {
        Some(_) => template,
        None => elsewhere.next().filter(|_| elsewhere.next().is_none())?,
    };
    Some(line(home, key(&home.text, definition(&home.text, &tag.name)?, &names)?))
}

/// What a script may call a property, the most exact name first.
fn names_of(property: &str) -> Vec<String> {
    let camel_case = |name: &str| {
        let mut words = name.split('-');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |name, word| {
            let mut letters = word.chars();
            name + &letters.next().map(|first| first.to_uppercase().to_string()).unwrap_or_default() + letters.as_str()
        })
    };
    let mut names = vec![camel_case(property), property.to_owned()];
    let short = SHORT_NAMES.iter().filter(|entry| entry.0 == property).flat_map(|entry| entry.1);
    names.extend(short.map(|name| (*name).to_owned()));
    names.extend(property.ends_with("-radius").then(|| "borderRadius".into()));
    let shorthand =
        property.split('-').next().filter(|first| ["background", "padding", "margin", "border"].contains(first));
    names.extend(shorthand.map(String::from));
    names
}

/// The statement `const Name = styled…`, up to the next line that is not indented and closes nothing.
fn definition(text: &str, component: &str) -> Option<Range<usize>> {
    let start = text.find(&format!("const {component} = styled"))?;
    let mut breaks = text[start..].match_indices('\n').map(|found| start + found.0);
    Some(start..breaks.find(|at| text[at + 1..].starts_with(char::is_alphabetic)).unwrap_or(text.len()))
}

/// Where one of these names stands before a colon, outside any nested rule such as `'&:hover': { … }`.
fn key(text: &str, within: Range<usize>, names: &[String]) -> Option<usize> {
    let styles = &text[within.clone()];
    let is_key = |at: &usize, name: &str| {
        let before = styles[..*at].trim_end_matches(['"', '\'']);
        let after = styles[at + name.len()..].trim_start_matches(['"', '\'', ' ']);
        (before.is_empty() || before.ends_with([' ', '\t', '\n', '{', ',', ';', '`'])) && after.starts_with(':')
    };
    let found = names.iter().find_map(|name| {
        let mut places = styles.match_indices(name.as_str()).map(|found| found.0);
        places.find(|at| is_key(at, name) && !is_nested(&styles[..*at]))
    });
    found.map(|at| within.start + at)
}

/// Whether a brace is open that a selector or a media query stands before.
fn is_nested(before: &str) -> bool {
    let mut open = Vec::new();
    for (at, brace) in before.match_indices(['{', '}']) {
        if brace == "}" {
            open.pop();
        } else {
            let head = before[..at].rsplit(['{', '}', ',', ';', '\n']).next().unwrap_or_default().replace("&&", "");
            open.push(head.contains(['&', '@', '[']));
        }
    }
    open.contains(&true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_is_found_in_sx_or_a_styled_component_and_not_in_a_nested_rule() {
        let text = "const Badge = styled('b')({\n  '&:hover': { color: 'red' },\n  color: 'grey',\n})\n\
                    const Note = styled.p`\n  font-size: 9px;\n`\n\
                    show(<Badge\n sx={{ bgcolor: 'white' }}><Note/></Badge>)";
        let template = Template::new("a.jsx".into(), text.into());
        let folder = tempfile::tempdir().unwrap();
        let line = |tag: usize, property| {
            find(&Tree::new(folder.path()), &template, &template.tags[tag], property).map(|source| source.line)
        };
        assert_eq!([line(0, "background-color"), line(0, "color"), line(0, "font-size")], [Some(9), Some(3), None]);
        assert_eq!([line(1, "font-size"), line(1, "color")], [Some(6), None]);
    }
}
