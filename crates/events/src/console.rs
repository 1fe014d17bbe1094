//! Tracking events in console lines.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::event::{Fired, field};
use crate::literal::{Reader, tokens};

const FIELDS: [&str; 3] = ["slide", "type", "name"];

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d([.,:]\d+)?(\s?[AP]M|Z|[+-]\d\d:?\d\d)?";
    crate::pattern(&format!(r"^\s*(\[{time}\]|{time}\s)\s*"))
});

/// What marks a console line as a tracking event.
#[derive(Debug, Clone)]
pub struct Marker(Regex);

impl Default for Marker {
    fn default() -> Self {
        Self(crate::pattern(r"DEBUG:\s*track\b"))
    }
}

impl Marker {
    /// Plain text, or a regular expression between slashes.
    pub fn new(text: &str) -> Result<Self, String> {
        let expression = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        match Regex::new(&expression.map_or_else(|| regex::escape(text.trim()), String::from)) {
            Ok(marker) if marker.is_match("") => {
                Err(format!("the pattern '{text}' matches every line; give the text that marks an event"))
            }
            Ok(marker) => Ok(Self(marker)),
            Err(cause) => {
                let cause = cause.to_string();
                Err(format!(
                    "the pattern '{text}' is not valid ({}); without slashes it is plain text",
                    cause.lines().last().unwrap_or_default()
                ))
            }
        }
    }

    /// The event in a line that has the marker and a payload.
    pub(crate) fn event(&self, line: &str) -> Option<Fired> {
        let found = self.0.find(line)?;
        let braced = line.get(found.start()..)?.find('{').and_then(|at| line.get(found.start() + at..));
        let bare = format!("{{{}}}", line.get(found.end()..)?.trim_start_matches([':', ' ']));
        let payload = Reader::new(&|_| None).value(&tokens(braced.unwrap_or(&bare)));
        let has_field = |value: &&Value| FIELDS.iter().any(|name| value.get(name).is_some());
        let fields = std::iter::once(&payload).chain(payload.as_object()?.values()).find(has_field);
        let fields = fields.or(braced.map(|_| &payload))?;
        let [slide, kind, name] = FIELDS.map(|name| field(&fields[name]));
        Some(Fired { slide, kind, name, payload, ..Fired::default() })
    }
}

pub fn without_timestamp(line: &str) -> String {
    TIMESTAMP.replace(line, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(marker: &Marker, line: &str) -> Option<String> {
        marker.event(line).map(|event| [event.slide, event.kind, event.name].join("|"))
    }

    #[test]
    fn payloads_are_read_however_they_are_written() {
        for (line, expected) in [
            ("[10:42:07.118] DEBUG: track {slide: 'home', type: 'button', name: 'cta'}", Some("home|button|cta")),
            (r#"DEBUG: track {"meta":{"name":"no"},"name":"a, \"b\"","slide":3}"#, Some("3||a, \"b\"")),
            ("DEBUG: track {slide: home, type: nav-link, name: undefined}", Some("home|nav-link|")),
            ("DEBUG: track: slide=home, name='x'", Some("home||x")),
            ("DEBUG: track {data: {name: 'x'}}", Some("||x")),
            ("DEBUG: track {}", Some("||")),
            ("DEBUG: track started", None),
            ("DEBUG: tracker {name: 'x'}", None),
        ] {
            assert_eq!(read(&Marker::default(), line).as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn a_pattern_is_text_unless_it_has_slashes() {
        assert_eq!(read(&Marker::new("[evt]").unwrap(), "event {name: 'x'}"), None);
        assert!(read(&Marker::new("[evt]").unwrap(), "[evt] {name: 'x'}").is_some());
        assert!(read(&Marker::new("/^ev(en)?t/").unwrap(), "event {name: 'x'}").is_some());
        assert!(Marker::new("/(/").is_err() && Marker::new(" ").is_err());
    }

    #[test]
    fn only_a_leading_timestamp_is_dropped() {
        assert_eq!(without_timestamp("[10:42:07.118] at 10:42:07"), "at 10:42:07");
        assert_eq!(without_timestamp("2026-01-02T10:42:07.118Z ready"), "ready");
    }
}
