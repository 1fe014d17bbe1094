//! Which declaration wins, and which custom property stands behind it.

use std::collections::HashSet;

use sitegauge_core::styles::Declaration;

const INHERITED: [&str; 14] = [
    "--",
    "color",
    "font",
    "line-height",
    "letter-spacing",
    "word-spacing",
    "text-align",
    "text-transform",
    "text-indent",
    "text-shadow",
    "white-space",
    "visibility",
    "list-style",
    "cursor",
];
/// Logical properties, as they fall on a page that is written left to right.
const LOGICAL: [(&str, &str); 7] = [
    ("inline-start", "left"),
    ("inline-end", "right"),
    ("block-start", "top"),
    ("block-end", "bottom"),
    ("inline-size", "width"),
    ("block-size", "height"),
    ("inset-", ""),
];
const DEEPEST_VARIABLE: u32 = 8;

/// The declaration that gives a property its value: the element's own or, if `inherited`, an ancestor's.
pub fn winner<'a>(declarations: &'a [Declaration], property: &str, inherited: bool) -> Option<&'a Declaration> {
    from_depth(declarations, property, 0, inherited)
}

fn from_depth<'a>(
    declarations: &'a [Declaration],
    property: &str,
    depth: u32,
    inherited: bool,
) -> Option<&'a Declaration> {
    let inherits =
        inherited && (INHERITED.iter().any(|name| property.starts_with(name)) || matches!(property, "fill" | "stroke"));
    let reaches = |declaration: &&Declaration| declaration.depth == depth || (inherits && declaration.depth > depth);
    let candidates = declarations.iter().filter(reaches).filter(|declaration| sets(declaration, property));
    let won = candidates.min_by_key(|declaration| (declaration.depth, !declaration.important))?;
    if inherited && won.value == "inherit" {
        from_depth(declarations, property, won.depth + 1, true)
    } else {
        Some(won)
    }
}

/// A logical property's physical twin, or any other property itself.
pub fn physical(name: &str) -> String {
    match name.contains("inline") || name.contains("block") {
        true => LOGICAL.iter().fold(name.to_owned(), |name, (logical, physical)| name.replace(logical, physical)),
        false => name.to_owned(),
    }
}

fn sets(declaration: &Declaration, property: &str) -> bool {
    // The second case is a shorthand that is asked about, such as `outline`, and set by its parts.
    let is_part = |name: String| {
        name == property
            || (!property.starts_with("--")
                && name.strip_prefix(property).is_some_and(|rest| rest.starts_with('-'))
                && !matches!(property, "color" | "transform" | "fill" | "stroke" | "content" | "position"))
    };
    // The browser does not expand a shorthand whose value has a variable in it.
    let is_unexpanded = declaration.longhands.is_empty() && declaration.value.contains("var(");
    (is_unexpanded && covers(&declaration.property, property))
        || declaration.longhands.iter().chain([&declaration.property]).map(|name| physical(name)).any(is_part)
}

/// Whether a shorthand sets a property, by their names.
fn covers(shorthand: &str, property: &str) -> bool {
    for (axis, sides) in [("-inline", ["-left", "-right"]), ("-block", ["-top", "-bottom"])] {
        if shorthand.contains(axis) && !shorthand.ends_with("start") && !shorthand.ends_with("end") {
            let names = sides.map(|side| shorthand.replace(axis, side).replace("inset-", ""));
            return names.iter().any(|name| name == property || covers(name, property));
        }
    }
    let mut words = property.split('-');
    match shorthand {
        "gap" => property.ends_with("-gap"),
        "inset" => matches!(property, "top" | "right" | "bottom" | "left"),
        "flex" => matches!(property, "flex-grow" | "flex-shrink" | "flex-basis"),
        "font" => property.starts_with("font-") || property == "line-height",
        "background" | "margin" | "padding" | "outline" | "text-decoration" | "list-style" => {
            property.starts_with(shorthand)
        }
        _ => {
            shorthand.starts_with("border")
                && shorthand.ends_with("radius") == property.ends_with("radius")
                && shorthand.split('-').all(|word| words.any(|own| own == word))
        }
    }
}

/// The definition of the custom property that gives a declaration its value.
///
/// With `changed`, it is the one of those that the value leads to. Without, the value must be nothing but one variable.
pub fn definition<'a>(
    declarations: &'a [Declaration],
    used_in: &Declaration,
    changed: Option<&HashSet<&str>>,
) -> Option<&'a Declaration> {
    follow(declarations, used_in, changed, 0)
}

fn follow<'a>(
    declarations: &'a [Declaration],
    used_in: &Declaration,
    changed: Option<&HashSet<&str>>,
    steps: u32,
) -> Option<&'a Declaration> {
    let mut names: Vec<_> = used_in
        .value
        .split("var(")
        .skip(1)
        .filter_map(|rest| rest.split([',', ')']).next())
        .map(str::trim)
        .take(6)
        .collect();
    names.dedup();
    let is_alias = used_in.value.starts_with("var(") && used_in.value.ends_with(')') && names.len() == 1;
    if steps == DEEPEST_VARIABLE || (changed.is_none() && !is_alias) {
        return None;
    }
    let mut found = names.into_iter().filter_map(|name| {
        let defined =
            from_depth(declarations, name, used_in.depth, true).filter(|defined| !std::ptr::eq(*defined, used_in))?;
        follow(declarations, defined, changed, steps + 1)
            .or(changed.is_none_or(|changed| changed.contains(name)).then_some(defined))
    });
    found.next().filter(|first| found.all(|other| std::ptr::eq(other, *first)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Declarations as `depth property value`, strongest first.
    fn declarations(lines: &[&str]) -> Vec<Declaration> {
        let read = |line: &&str| {
            let (mut words, mut declaration) = (line.splitn(3, ' '), Declaration::default());
            declaration.depth = words.next().unwrap().parse().unwrap();
            declaration.property = words.next().unwrap().into();
            declaration.value = words.next().unwrap().into();
            declaration.important = declaration.value.ends_with('!');
            declaration
        };
        lines.iter().map(read).collect()
    }

    #[test]
    fn importance_inheritance_and_logical_sides_decide() {
        let all = declarations(&[
            "0 color inherit",
            "0 margin-left 1px",
            "0 margin-inline-start 2px!",
            "1 width 5px",
            "2 color red",
        ]);
        let value = |property, inherited| winner(&all, property, inherited).map(|won| won.value.as_str());
        assert_eq!([value("margin-left", true), value("color", true)], [Some("2px!"), Some("red")]);
        assert_eq!([value("color", false), value("width", true)], [Some("inherit"), None]);
    }

    #[test]
    fn a_shorthand_with_a_variable_sets_its_own_parts_alone() {
        let all = declarations(&["0 padding-inline var(--a)", "0 border-top var(--b)", "0 border-color var(--c)"]);
        let asked = ["padding-left", "padding-top", "border-top-width", "border-left-color", "border-top-left-radius"];
        let won = asked.map(|property| winner(&all, property, false).map_or("", |won| &won.property));
        assert_eq!(won, ["padding-inline", "", "border-top", "border-color", ""]);
    }

    #[test]
    fn a_variable_is_blamed_only_if_it_has_changed() {
        let all = declarations(&["0 color var(--text)", "0 --text var(--brand)", "0 --a var(--a)", "1 --brand red"]);
        let blamed = |changed: Option<&[&str]>| {
            let changed = changed.map(|names| names.iter().copied().collect());
            definition(&all, &all[0], changed.as_ref()).map(|defined| defined.property.as_str())
        };
        assert_eq!(
            [blamed(None), blamed(Some(&["--text"])), blamed(Some(&[]))],
            [Some("--brand"), Some("--text"), None]
        );
        assert!(definition(&all, &all[2], None).is_none());
    }
}
