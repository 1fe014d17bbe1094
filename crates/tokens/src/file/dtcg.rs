//! Finds the headline tokens in a file in the Design Tokens Community Group's format.

use serde_json::Value;
use sitegauge_core::text::words;

use super::{Name, TokenSet};

const ALIAS_DEPTH: usize = 16;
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
    group.as_object().is_some_and(|group| group.contains_key("$value") || group.values().any(holds_tokens))
}

pub fn read(file: &Value) -> Result<TokenSet, String> {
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
            set.0.insert(name, name.read(path, value)?);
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
        let alias = value.as_str().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
        let target = match (alias, value["$ref"].as_str()) {
            (Some(alias), _) => alias.split('.').try_fold(file, |group, key| group.get(key)),
            (None, Some(pointer)) => file.pointer(pointer.trim_start_matches('#')),
            (None, None) => return Ok(value),
        };
        let target = target.ok_or_else(|| format!("'{path}' refers to {value}, which the file does not define"))?;
        value = target.get("$value").unwrap_or(target);
    }
    Err(format!("'{path}' refers to itself; give it a value"))
}

/// A colour object as CSS.
pub fn color_as_css(color: &Value) -> Option<String> {
    let components: Vec<f64> =
        color["components"].as_array()?.iter().map(|part| part.as_f64().unwrap_or(0.0)).collect();
    let [first, second, third] = components[..] else { return None };
    let alpha = color["alpha"].as_f64().unwrap_or(1.0);
    Some(match color["colorSpace"].as_str()? {
        space @ ("hsl" | "hwb") => format!("{space}({first} {second}% {third}% / {alpha})"),
        space @ ("lab" | "lch" | "oklab" | "oklch") => format!("{space}({first} {second} {third} / {alpha})"),
        space => format!("color({space} {first} {second} {third} / {alpha})"),
    })
}
