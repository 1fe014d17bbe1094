//! Values that must be in nothing that a run writes: passwords, and what came from the environment.
//!
//! They are hidden in a job's results, after judging. Hiding them in the page's own text and addresses would change
//! what is judged and where a crawl goes.

mod escapes;
mod spellings;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use self::spellings::Spelling;

/// It is valid in every part of an address.
const MARK: &str = "***";
/// A value of fewer characters, such as `1`, is in every report anyway.
const SHORTEST: usize = 3;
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

    /// The values as they were given.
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

    /// Each value as a page may show it, encoded or not. The longest come first.
    pub fn texts(&self) -> Vec<String> {
        let mut texts: Vec<_> = self.spellings().into_iter().map(|spelling| spelling.text).collect();
        texts.sort_by_key(|text| Reverse(text.len()));
        texts
    }

    fn spellings(&self) -> BTreeSet<Spelling> {
        self.values().iter().flat_map(|value| Spelling::all_of(value)).collect()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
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

fn hide(text: &str, spellings: &BTreeSet<Spelling>) -> String {
    let find = |text: &str| spellings.iter().flat_map(|spelling| spelling.places_in(text)).collect();
    let mut places = escapes::find_under(text, &find);
    places.sort_by_key(|place| place.start);
    let mut hidden = String::new();
    let mut read = 0;
    for place in places {
        // Places that overlap share one mark.
        if let Some(before) = text.get(read..place.start) {
            hidden.extend([before, MARK]);
        }
        read = read.max(place.end);
    }
    hidden + &text[read..]
}

#[cfg(test)]
mod tests {
    use base64::engine::GeneralPurpose;
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};

    use super::*;
    use crate::Status;

    const ENGINES: [&GeneralPurpose; 2] = [&BASE64_STANDARD, &BASE64_URL_SAFE_NO_PAD];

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
    fn a_secret_is_hidden_whatever_an_encoder_escapes_and_however_often() {
        let secrets = knowing("é/spade & fork's🌱");
        for spelt in [
            "%c3%a9%2fspade%20%26%20fork%27s%f0%9f%8c%b1",
            "%C3%A9/spade%20&%20fork's%F0%9F%8C%B1",
            "%25C3%25A9%252Fspade%2B%2526%2Bfork%2527s%25F0%259F%258C%25B1",
            r"\u00e9\/spade \u0026 fork\u0027s\ud83c\udf31",
            r"\\u00E9\\/spade & fork's\\uD83C\\uDF31",
            "%5Cu00e9%5C%2Fspade%20%26%20fork's🌱",
            "&#233;&#x2F;spade &amp; fork&#39;s🌱",
        ] {
            assert_eq!(secrets.hide_in_text(&format!(r"5% \n?a={spelt}&b=%20")), r"5% \n?a=***&b=%20", "{spelt}");
        }
    }

    #[test]
    fn a_secret_is_hidden_in_base64_at_every_alignment() {
        for secret in ["spade>>>fork???42", "secret", "grüne \"Gabel\""] {
            let secrets = knowing(secret);
            assert_eq!(secrets.hide_in_text(&format!("key {}.", BASE64_STANDARD.encode(secret))), "key ***.");
            for (user, engine) in ["ann:", "anne:", "annie:"].iter().flat_map(|user| ENGINES.map(|it| (user, it))) {
                let encoded = engine.encode(format!("{user}{secret}:end"));
                for text in [encoded.replace('+', "%2B").replace('/', "%2F"), encoded.clone()] {
                    let hidden = secrets.hide_in_text(&text);
                    let (before, after) = hidden.split_once(MARK).unwrap();
                    let shown = crate::text::percent_decoded(&[before, after].concat()).replace('=', "").len();
                    assert!(before.starts_with("YW5u") && shown <= (user.len() + 4) * 8 / 6 + 3, "{hidden}");
                }
            }
        }
        let secrets = knowing("grüne \"Gabel\"");
        assert_eq!(secrets.hide_in_text("Z3L8bmUgIkdhYmVsIg=="), MARK, "as btoa writes it");
        assert!(secrets.hide_in_text(&BASE64_STANDARD.encode(r#"{"key":"grüne \"Gabel\""}"#)).contains(MARK));
    }

    proptest::proptest! {
        #[test]
        fn text_without_a_secret_stays_as_it_is(text in r"(%[0-9a-fA-F]{0,2}|\\[ux]?[d0-9]{0,4}|&#?x?[0-9]{0,3};?|[é…+🌱])*") {
            proptest::prop_assert_eq!(knowing("rhubarb-42").hide_in_text(&text), text);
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
