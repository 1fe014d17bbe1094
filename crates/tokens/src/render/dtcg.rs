//! Tokens in the Design Tokens Community Group's format.
//!
//! Colours and sizes are strings, which Style Dictionary 4 needs, or the objects of version 2025.10.

use serde_json::{Value, json};
use sitegauge_scoring::Color;

use super::size_name;
use crate::file::{Name, TokenValue};
use crate::{Headline, TokenReport};

pub fn with_strings(report: &TokenReport) -> String {
    format!("{:#}\n", tokens(report))
}

pub fn with_objects(report: &TokenReport) -> String {
    let mut file = tokens(report);
    make_objects(&mut file);
    format!("{file:#}\n")
}

fn make_objects(part: &mut Value) {
    match part {
        Value::Object(entries) if entries.get("$type").is_some_and(|kind| kind == "fontFamily") => {}
        Value::Object(entries) => entries
            .iter_mut()
            .filter(|entry| entry.0 != "$description" && entry.0 != "$type")
            .for_each(|entry| make_objects(entry.1)),
        Value::Array(items) => items.iter_mut().for_each(make_objects),
        Value::String(text) => {
            if let Some(pixels) = text.strip_suffix("px").and_then(|number| number.parse::<f64>().ok()) {
                *part = json!({"value": pixels, "unit": "px"});
            } else if let Some(color) = Color::parse(text) {
                let rounded = |share: f64| (share * 10_000.0).round() / 10_000.0;
                let components = color.bytes().map(|byte| rounded(f64::from(byte) / 255.0));
                let hex = crate::tally::color(color.bytes()).hex();
                *part =
                    json!({"colorSpace": "srgb", "components": components, "alpha": rounded(color.alpha), "hex": hex});
            }
        }
        _ => {}
    }
}

fn tokens(report: &TokenReport) -> Value {
    let mut file = json!({});
    for swatch in &report.palette {
        file["color"][&swatch.name] = token("color", json!(swatch.value));
    }
    add_headline(&mut file, report, &report.tokens, |_| true);
    if let Some(dark) = &report.dark {
        add_headline(&mut file["dark"], report, dark, |value| matches!(value, TokenValue::Color(_)));
    }
    let sizes = (report.type_scale.iter().map(|step| ("font-size", step.size)))
        .chain(report.spacing_scale.iter().map(|step| ("spacing", step.value)))
        .chain(report.radii.iter().map(|step| ("radius", step.value)))
        .chain(report.breakpoints.iter().map(|width| ("breakpoint", *width)));
    for (group, size) in sizes {
        file[group][size_name(size)] = token("dimension", dimension(size));
    }
    for (shadow, number) in report.shadows.iter().zip(1..) {
        let layers = shadow.layers.iter().map(|layer| {
            json!({
                "color": layer.color, "offsetX": dimension(layer.x), "offsetY": dimension(layer.y),
                "blur": dimension(layer.blur), "spread": dimension(layer.spread), "inset": layer.inset,
            })
        });
        file["shadow"][format!("{number}")] = token("shadow", layers.collect());
    }
    file
}

fn add_headline(file: &mut Value, report: &TokenReport, headline: &Headline, keep: fn(&TokenValue) -> bool) {
    for row in headline.rows() {
        let Some(found) = row.found.filter(|found| keep(&found.value)) else { continue };
        let (group, name) = match row.name {
            Name::BodyFont => ("font", "body"),
            Name::HeadingFont => ("font", "heading"),
            Name::Radius => ("radius", "button"),
            Name::SpacingUnit => ("spacing", "unit"),
            _ => ("color", row.label),
        };
        file[group][name] = match &found.value {
            TokenValue::Color(value) => token("color", value.hex().into()),
            TokenValue::Font(family) => {
                token("fontFamily", report.font_stack(family).iter().map(|name| inert(name)).collect())
            }
            TokenValue::Pixels(pixels) => token("dimension", dimension(*pixels)),
        };
        file[group][name]["$description"] = inert(&found.reason).into();
    }
}

/// Braces would be read as an alias, and build tools copy this text into comments and rules unescaped.
fn inert(text: &str) -> String {
    text.replace(['{', '}', '*', '<', '\\', '"'], "").replace(char::is_control, " ")
}

fn token(kind: &str, value: Value) -> Value {
    json!({"$type": kind, "$value": value})
}

fn dimension(pixels: f64) -> Value {
    format!("{pixels}px").into()
}
