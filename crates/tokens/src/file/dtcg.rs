//! Finds the headline tokens in a file in the Design Tokens Community Group's format.

use serde_json::{Value, json};
use sitegauge_core::text::words;

use super::{Name, TokenSet};

const ALIAS_DEPTH: usize = 16;
const DEEPEST_PART: usize = 3;
const MOST_GROUPS: usize = 200_000;
/// Words of a token's path that say nothing about which one it is.
const FILLER: [&str; 14] = [
    "color", "colors", "colour", "colours", "family", "families", "default", "root", "semantic", "tokens", "theme",
    "global", "light", "sys",
];
/// What design systems call each token, the likeliest first.
const PATHS: [(Name, &[&str]); 7] = [
    (Name::Background, &["background", "bg", "background page", "background primary", "background base", "canvas"]),
    (Name::Text, &["text", "foreground", "fg", "text body", "text primary", "text base"]),
    (Name::Accent, &["accent", "primary", "brand primary", "brand", "action primary"]),
    (
        Name::BodyFont,
        &["font body", "body font", "typography body", "typography font body", "font base", "font sans", "font"],
    ),
    (
        Name::HeadingFont,
        &["font heading", "heading font", "typography heading", "typography font heading", "font display"],
    ),
    (
        Name::Radius,
        &["radius button", "button radius", "border radius button", "radius", "border radius", "radius base"],
    ),
    (Name::SpacingUnit, &["spacing unit", "space unit", "spacing base", "space base", "spacing"]),
];

pub fn holds_tokens(group: &Value) -> bool {
    group.as_object().is_some_and(|group| {
        group.contains_key("$value") || group.contains_key("$ref") || group.values().any(holds_tokens)
    })
}

pub fn read(file: &Value) -> Result<TokenSet, String> {
    let file = &extended(file, file, "", 0, &mut 0)?;
    let mut tokens = Vec::new();
    gather(file, "", &mut tokens);
    let meaning =
        |path: &str| words(path).into_iter().filter(|word| !FILLER.contains(&word.as_str())).collect::<Vec<_>>();
    let meanings: Vec<String> = tokens.iter().map(|token| meaning(&token.0).join(" ")).collect();
    let mut set = TokenSet::default();
    for (name, paths) in PATHS {
        let found = paths.iter().find_map(|wanted| tokens.iter().zip(&meanings).find(|token| token.1 == wanted));
        if let Some(((path, value), _)) = found {
            let value = resolve(file, path, value)?;
            let value = value.get("fontFamily").map_or(Ok(value), |family| resolve(file, path, family))?;
            set.0.insert(name, name.read(path, &with_parts_resolved(file, path, value, 0)?)?);
        }
    }
    match tokens.first().filter(|_| set.is_empty()) {
        Some((path, _)) => Err(format!(
            "neither '{path}' nor any other token is one that can be graded; name them color.background, color.text, \
             color.accent, font.body, font.heading, radius.button and spacing.unit"
        )),
        None => Ok(set),
    }
}

/// A group with what it inherits through `$extends`, or through a `$ref` in place of a token or a group, written out.
fn extended(file: &Value, group: &Value, path: &str, depth: usize, made: &mut usize) -> Result<Value, String> {
    let Some(own) = group.as_object() else { return Ok(group.clone()) };
    *made += 1;
    if depth > ALIAS_DEPTH || *made > MOST_GROUPS {
        return Err(format!("'{path}' extends itself, or too much; write its tokens out"));
    }
    let mut whole = match own.get("$extends").or(own.get("$ref").map(|_| group)) {
        Some(parent) => {
            let found = target(file, parent).flatten();
            match found.ok_or_else(|| format!("'{path}' extends {parent}, which the file does not define"))? {
                found if holds_tokens(found) || found.get("$extends").is_some() => {
                    extended(file, found, path, depth + 1, made)?
                }
                value => json!({"$value": value}),
            }
        }
        None => json!({}),
    };
    for (key, inner) in own.iter().filter(|entry| !["$extends", "$ref"].contains(&entry.0.as_str())) {
        let inner = match key.starts_with('$') && key != "$root" {
            true => inner.clone(),
            false => extended(file, inner, format!("{path}.{key}").trim_start_matches('.'), depth, made)?,
        };
        lay_over(&mut whole[key], inner, key.starts_with('$'));
    }
    Ok(whole)
}

/// Groups merge, and a token replaces the one that it inherits.
fn lay_over(inherited: &mut Value, own: Value, replaces: bool) {
    match own {
        Value::Object(own)
            if !replaces
                && inherited.is_object()
                && inherited.get("$value").is_none()
                && !own.contains_key("$value") =>
        {
            own.into_iter().for_each(|(key, inner)| lay_over(&mut inherited[&key], inner, key.starts_with('$')))
        }
        own => *inherited = own,
    }
}

/// What a `{group.token}` or a `$ref` points at. The outer `None` means that the value is neither.
fn target<'a>(file: &'a Value, value: &Value) -> Option<Option<&'a Value>> {
    let pointer = value["$ref"].as_str().or(value.as_str().filter(|text| text.starts_with("#/")));
    match value.as_str().and_then(|text| text.strip_prefix('{')?.strip_suffix('}')) {
        Some(alias) => Some(alias.split('.').try_fold(file, |group, key| group.get(key))),
        None => pointer.map(|pointer| file.pointer(pointer.strip_prefix('#')?)),
    }
}

/// A value whose parts, such as one component of a colour, may be references too.
fn with_parts_resolved(file: &Value, path: &str, value: &Value, depth: usize) -> Result<Value, String> {
    let part = |inner| with_parts_resolved(file, path, inner, depth + 1);
    match resolve(file, path, value)? {
        _ if depth > DEEPEST_PART => Err(format!("'{path}' refers to itself; give it a value")),
        Value::Array(parts) => parts.iter().map(part).collect(),
        Value::Object(parts) => parts.iter().map(|(key, inner)| Ok((key.clone(), part(inner)?))).collect(),
        plain => Ok(plain.clone()),
    }
}

fn gather<'a>(group: &'a Value, path: &str, tokens: &mut Vec<(String, &'a Value)>) {
    if let Some(value) = group.get("$value") {
        return tokens.push((path.into(), value));
    }
    for (key, inner) in
        group.as_object().into_iter().flatten().filter(|entry| !entry.0.starts_with('$') || entry.0 == "$root")
    {
        gather(inner, format!("{path}.{key}").trim_start_matches('.'), tokens);
    }
}

/// Follows `{group.token}` and `$ref` aliases.
fn resolve<'a>(file: &'a Value, path: &str, mut value: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..ALIAS_DEPTH {
        let Some(target) = target(file, value) else { return Ok(value) };
        let target = target.ok_or_else(|| format!("'{path}' refers to {value}, which the file does not define"))?;
        value = target.get("$value").or(target["$root"].get("$value")).unwrap_or(target);
    }
    Err(format!("'{path}' refers to itself; give it a value"))
}

/// A colour object as CSS.
pub fn color_as_css(color: &Value) -> Option<String> {
    let components: Vec<f64> = color["components"]
        .as_array()?
        .iter()
        .map(|part| part.as_f64().or((part == "none").then_some(0.0)))
        .collect::<Option<_>>()?;
    let [first, second, third] = components[..] else { return None };
    let alpha = color["alpha"].as_f64().unwrap_or(1.0);
    Some(match color["colorSpace"].as_str()? {
        space @ ("hsl" | "hwb") => format!("{space}({first} {second}% {third}% / {alpha})"),
        space @ ("lab" | "lch" | "oklab" | "oklch") => format!("{space}({first} {second} {third} / {alpha})"),
        space => format!("color({space} {first} {second} {third} / {alpha})"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inherited_and_partly_referred_values_equal_plain_ones() {
        let red = json!({"colorSpace": "srgb", "components": [{"$ref": "#/base/full/$value"}, 0, "none"]});
        let file = json!({
            "base": {
                "full": {"$value": 1},
                "paint": {"accent": {"$value": red}, "text": {"$value": "#000"}},
                "four": {"$value": {"value": 4, "unit": "px"}},
            },
            "color": {"$extends": "{base.paint}", "text": {"$value": "#222"}},
            "radius": {"button": {"$ref": "#/base/four"}},
        });
        let plain = json!({"accent": {"$value": "#f00"}, "text": {"$value": "#222"}, "radius": {"$value": "4px"}});
        assert_eq!(format!("{:?}", read(&file).unwrap()), format!("{:?}", read(&plain).unwrap()));
        let refusal = |group: Value| read(&json!({"color": group})).unwrap_err();
        assert!(refusal(json!({"$extends": "{color}"})).contains("extends itself"));
        assert!(refusal(json!({"$extends": "{gone}"})).contains("does not define"));
    }
}
