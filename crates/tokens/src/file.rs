//! Token files: plain JSON, a sitegauge report, or the Design Tokens Community Group's format.

mod dtcg;

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use sitegauge_core::text::{shorten, words};
use sitegauge_scoring::Color;
use sitegauge_scoring::tokens::{PILL, families};

use crate::report::SCHEMA;
use crate::sheets::length;
use crate::{Headline, Token};

/// Keys that describe a file and are no tokens.
const NOTES: [&str; 7] = ["schema", "site", "url", "name", "method", "comment", "description"];

/// One of the headline tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Background,
    Text,
    Accent,
    BodyFont,
    HeadingFont,
    Radius,
    SpacingUnit,
}

const NAMES: [(Name, &str); 7] = [
    (Name::Background, "background"),
    (Name::Text, "text"),
    (Name::Accent, "accent"),
    (Name::BodyFont, "body_font"),
    (Name::HeadingFont, "heading_font"),
    (Name::Radius, "radius"),
    (Name::SpacingUnit, "spacing_unit"),
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum TokenValue {
    Color(Color),
    Font(String),
    Pixels(f64),
}

impl std::fmt::Display for TokenValue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Color(color) => formatter.write_str(&color.hex()),
            Self::Font(family) => formatter.write_str(family),
            Self::Pixels(pixels) => write!(formatter, "{pixels}px"),
        }
    }
}

/// Values for some of the seven headline tokens, to grade or to grade against.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TokenSet(pub(crate) BTreeMap<Name, TokenValue>);

impl Name {
    pub fn key(self) -> &'static str {
        NAMES.iter().find(|name| name.0 == self).map_or("", |name| name.1)
    }

    /// `key` is what the file calls it.
    fn read(self, key: &str, value: &Value) -> Result<TokenValue, String> {
        let text = value.as_str().map(|text| text.trim().trim_end_matches(';'));
        let (read, wanted) = match self {
            Self::Background | Self::Text | Self::Accent => {
                let color = text.map(str::to_lowercase).or_else(|| dtcg::color_as_css(value));
                (color.and_then(|css| Color::parse(&css)).map(TokenValue::Color), "a CSS colour such as \"#0f766e\"")
            }
            Self::BodyFont | Self::HeadingFont => {
                let list = value.get("fontFamily").unwrap_or(value);
                let family = list.get(0).unwrap_or(list).as_str().and_then(|list| families(list).into_iter().next());
                (family.map(TokenValue::Font), "a font family such as \"Inter\"")
            }
            Self::Radius | Self::SpacingUnit => {
                let with_unit = || Some(format!("{}{}", value["value"].as_f64()?, value["unit"].as_str()?));
                let pixels =
                    value.as_f64().or_else(|| match text.map(str::to_lowercase).or_else(with_unit)?.as_str() {
                        "pill" | "full" | "50%" if self == Self::Radius => Some(PILL),
                        text => text.parse().ok().or_else(|| length(text)),
                    });
                let is_size =
                    |pixels: &f64| pixels.is_finite() && (*pixels > 0.0 || (*pixels == 0.0 && self == Self::Radius));
                (pixels.filter(is_size).map(TokenValue::Pixels), "a size such as 8, \"8px\" or \"0.5rem\"")
            }
        };
        read.ok_or_else(|| format!("'{key}' is {}; give {wanted}", shorten(&value.to_string(), 60)))
    }
}

impl TokenSet {
    /// Reads the text of a token file. The error names the key that was not understood.
    #[doc(hidden)]
    pub fn parse(json: &str) -> Result<Self, String> {
        let example = "write an object such as {\"accent\": \"#0f766e\"}";
        let file: Value = serde_json::from_str(json).map_err(|cause| format!("it is not JSON ({cause}); {example}"))?;
        if let Some(schema) = file["schema"].as_u64().filter(|schema| *schema > u64::from(SCHEMA)) {
            return Err(format!("'schema' is {schema}, and this sitegauge reads {SCHEMA}; upgrade sitegauge"));
        }
        match file["tokens"].as_object().or(file.as_object()) {
            _ if dtcg::holds_tokens(&file) => dtcg::read(&file),
            Some(entries) => Self::read_plain(entries),
            None => Err(format!("it holds no tokens; {example}")),
        }
    }

    /// Whether it has no value for any token.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn read_plain(entries: &Map<String, Value>) -> Result<Self, String> {
        let mut set = Self::default();
        for (key, entry) in
            entries.iter().filter(|entry| !entry.0.starts_with('$') && !NOTES.contains(&entry.0.as_str()))
        {
            let Some((name, _)) = NAMES.iter().find(|name| name.1 == words(key).join("_")) else {
                return Err(format!("'{key}' is not a token; the keys are {}", NAMES.map(|name| name.1).join(", ")));
            };
            let value = entry.get("value").filter(|_| entry.get("unit").is_none()).unwrap_or(entry);
            if !value.is_null() && set.0.insert(*name, name.read(key, value)?).is_some() {
                return Err(format!("'{key}' gives {} a second time; keep one", name.key()));
            }
        }
        Ok(set)
    }
}

/// One headline token, whatever its type.
pub(crate) struct Row {
    pub name: Name,
    pub found: Option<Token<TokenValue>>,
    pub label: &'static str,
}

impl Headline {
    pub(crate) fn rows(&self) -> [Row; 7] {
        fn typed<T>(token: &Option<Token<T>>, read: fn(&T) -> Option<TokenValue>) -> Option<Token<TokenValue>> {
            let Token { value, confidence, reason, property } = token.as_ref()?;
            Some(Token {
                value: read(value)?,
                confidence: *confidence,
                reason: reason.clone(),
                property: property.clone(),
            })
        }
        let color = |hex: &String| Color::parse(hex).map(TokenValue::Color);
        let font = |family: &String| Some(TokenValue::Font(family.clone()));
        let pixels = |size: &f64| Some(TokenValue::Pixels(*size));
        NAMES.map(|(name, label)| {
            let found = match name {
                Name::Background => typed(&self.background, color),
                Name::Text => typed(&self.text, color),
                Name::Accent => typed(&self.accent, color),
                Name::BodyFont => typed(&self.body_font, font),
                Name::HeadingFont => typed(&self.heading_font, font),
                Name::Radius => typed(&self.radius, pixels),
                Name::SpacingUnit => typed(&self.spacing_unit, pixels),
            };
            Row { name, found, label }
        })
    }
}

impl From<&Headline> for TokenSet {
    fn from(headline: &Headline) -> Self {
        Self(headline.rows().into_iter().filter_map(|row| Some((row.name, row.found?.value))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_file_gives_the_same_tokens() {
        let plain =
            TokenSet::parse(r##"{"accent": "#ff0000", "body_font": "Inter", "radius": 8, "text": null}"##).unwrap();
        assert_eq!(plain.0.len(), 3);
        for other in [
            r#"{"Accent": " HSL(0 100% 50%);", "bodyFont": "'Inter', serif", "radius": "0.5rem"}"#,
            r#"{"schema": 1, "palette": [], "tokens": {"accent": {"value": "red"}, "body-font": {"value": "Inter"},
                "radius": {"value": "8 px"}, "text": {"value": null}}}"#,
            r#"{"color": {"$type": "color", "red": {"$value": {"colorSpace": "srgb", "components": [1, 0, 0]}},
                "brand": {"primary": {"$value": "{color.red}"}}}, "font": {"family": {"body": {"$value": ["Inter"]}}},
                "radius": {"button": {"$value": {"value": 0.5, "unit": "rem"}}}}"#,
        ] {
            assert_eq!(TokenSet::parse(other).as_ref(), Ok(&plain), "{other}");
        }
    }

    #[test]
    fn errors_name_the_key() {
        for (file, named) in [
            (r#"{"acent": "red"}"#, "'acent'"),
            (r#"{"accent": "reddish"}"#, "'accent'"),
            (r#"{"radius": "8pt"}"#, "'radius'"),
            (r#"{"spacing_unit": -4}"#, "'spacing_unit'"),
            (r#"{"schema": 2, "tokens": {}}"#, "'schema'"),
            (r#"{"color": {"text": {"$value": "{color.text}"}}}"#, "'color.text'"),
            (r#"{"color": {"text": {"$value": "{color.gone}"}}}"#, "{color.gone}"),
            (r#"{"color": {"sky": {"$value": "blue"}}}"#, "'color.sky'"),
        ] {
            let error = TokenSet::parse(file).unwrap_err();
            assert!(error.contains(named), "{file}: {error}");
        }
    }
}
