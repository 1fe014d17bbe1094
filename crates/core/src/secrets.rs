//! Values that must be in nothing that a run writes: passwords, and what came from the environment.
//!
//! They are hidden in a job's results, after judging. Hiding them in the page's own text and addresses would change
//! what is judged and where a crawl goes.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Url, form_urlencoded};

/// It is valid in every part of an address.
const MARK: &str = "***";
/// A value of fewer characters, such as `1`, is in every report anyway.
const SHORTEST: usize = 3;
/// A value of fewer characters turns up inside other words by chance, so it counts only as a whole word.
const DISTINCTIVE: usize = 8;
/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
/// How a PNG file starts in Base64. Its letters spell short words by chance.
const PNG_IN_BASE64: &str = "iVBORw0KGgo";

/// A run's secrets. Clones share them.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    values: Vec<String>,
    targets: Vec<String>,
}

impl Secrets {
    /// Keeps this value out of all output, unless it is so short that any text may hold it.
    pub fn add(&self, value: &str) {
        let mut known = self.known();
        if value.trim().chars().count() >= SHORTEST && !known.values.iter().any(|earlier| earlier == value) {
            known.values.push(value.into());
        }
    }

    /// Every report names its targets, so a part of one, such as its host, is no secret.
    pub fn spare(&self, target: &Url) {
        let mut known = self.known();
        if !known.targets.iter().any(|earlier| earlier == target.as_str()) {
            known.targets.push(target.to_string());
        }
    }

    /// The values as a page would show them.
    pub fn values(&self) -> Vec<String> {
        let known = self.known();
        let is_secret = |value: &&String| !known.targets.iter().any(|target| target.contains(*value));
        known.values.iter().filter(is_secret).cloned().collect()
    }

    /// The text with each secret hidden, however it is spelt.
    pub fn hide_in_text(&self, text: &str) -> String {
        hide(text, &self.spellings())
    }

    /// The same value with the secrets hidden in all of its text. Fields that are not serialised may be lost.
    pub fn hide_in<T: Serialize + DeserializeOwned>(&self, value: T) -> serde_json::Result<T> {
        let spellings = self.spellings();
        if spellings.is_empty() {
            return Ok(value);
        }
        let mut json = serde_json::to_value(&value)?;
        if !hide_in_json(&mut json, &|text| hide(text, &spellings)) {
            return Ok(value);
        }
        serde_json::from_value(json).or_else(|_| {
            // The secret is one of the format's own words, such as "pass", which must stay where it stands alone.
            let is_a_word = |text: &str| text.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '-');
            let mut json = serde_json::to_value(&value)?;
            hide_in_json(&mut json, &|text| if is_a_word(text) { text.into() } else { hide(text, &spellings) });
            serde_json::from_value(json)
        })
    }

    /// Each value as it may be written in text, an address, JSON or markup. The longest come first.
    fn spellings(&self) -> Vec<String> {
        let mut all: Vec<String> = self.values().iter().flat_map(|value| spellings_of(value)).collect();
        all.sort_by(|first, second| (Reverse(first.len()), first).cmp(&(Reverse(second.len()), second)));
        all.dedup();
        all
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn spellings_of(value: &str) -> Vec<String> {
    let as_json = Value::from(value).to_string();
    let mut spellings = vec![
        value.into(),
        crate::text::collapse(value),
        value.to_lowercase(),
        value.to_uppercase(),
        utf8_percent_encode(value, COMPONENT).to_string(),
        form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        as_json[1..as_json.len() - 1].into(),
        value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
    ];
    // An address escapes other characters in its path than in its query.
    if let Ok(mut address) = Url::parse("http://host/") {
        address.set_path(value);
        address.set_query(Some(value));
        spellings.push(address.path().trim_start_matches('/').into());
        spellings.extend(address.query().map(String::from));
    }
    spellings.retain(|spelling| spelling.chars().count() >= SHORTEST);
    spellings
}

/// Says whether anything changed.
fn hide_in_json(json: &mut Value, hide: &dyn Fn(&str) -> String) -> bool {
    let inner: Vec<&mut Value> = match json {
        Value::String(text) if !text.starts_with(PNG_IN_BASE64) => {
            let hidden = hide(text);
            let has_changed = hidden != *text;
            *text = hidden;
            return has_changed;
        }
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().fold(false, |has_changed, item| hide_in_json(item, hide) | has_changed)
}

fn hide(text: &str, spellings: &[String]) -> String {
    let mut text = text.to_owned();
    for spelling in spellings {
        if text.contains(spelling) {
            text = hide_whole(&text, spelling);
        }
        if text.contains('…') {
            text = hide_cut_off(&text, spelling);
        }
    }
    text
}

fn hide_whole(text: &str, secret: &str) -> String {
    let is_distinctive = secret.chars().count() >= DISTINCTIVE;
    let is_letter = |letter: char| letter.is_ascii_alphanumeric();
    let mut hidden = String::new();
    let mut read = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        if is_distinctive || !(text[..start].ends_with(is_letter) || text[end..].starts_with(is_letter)) {
            hidden.extend([&text[read..start], MARK]);
            read = end;
        }
    }
    hidden + &text[read..]
}

/// A long label is shortened with an ellipsis, which may fall in the middle of a secret.
fn hide_cut_off(text: &str, secret: &str) -> String {
    let starts = secret.char_indices().skip(SHORTEST + 1).map(|(end, _)| format!("{}…", &secret[..end]));
    starts.fold(text.to_owned(), |text, start| text.replace(&start, &format!("{MARK}…")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status;

    fn knowing(value: &str) -> Secrets {
        let secrets = Secrets::default();
        secrets.add(value);
        secrets
    }

    #[test]
    fn a_secret_is_hidden_in_every_spelling() {
        let secrets = knowing("Rhu barb&\"42");
        for (text, hidden) in [
            ("xRhu barb&\"42x", "x***x"),
            ("/login?p=Rhu+barb%26%2242&next=/", "/login?p=***&next=/"),
            ("/login/Rhu%20barb%26%2242", "/login/***"),
            ("{\"p\":\"Rhu barb&\\\"42\"}", "{\"p\":\"***\"}"),
            ("you typed rhu barb&\"42", "you typed ***"),
            ("Your password is Rhu ba…", "Your password is ***…"),
        ] {
            assert_eq!(secrets.hide_in_text(text), hidden);
        }
    }

    #[test]
    fn a_short_secret_counts_as_a_whole_word_and_a_targets_own_part_not_at_all() {
        let secrets = knowing("demo");
        assert_eq!(secrets.hide_in_text("demo@shop, a demolition"), "***@shop, a demolition");
        secrets.spare(&"https://demo.example/".parse().unwrap());
        assert_eq!(secrets.hide_in_text("demo"), "demo");
        assert_eq!(knowing("1").hide_in_text("127.0.0.1"), "127.0.0.1");
    }

    #[test]
    fn a_secret_that_is_one_of_the_formats_words_breaks_nothing() {
        let hidden = knowing("pass").hide_in((Status::Pass, String::from("you typed pass"))).unwrap();
        assert_eq!(hidden, (Status::Pass, "you typed ***".into()));
    }
}
