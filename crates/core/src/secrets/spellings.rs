//! The ways in which a page may write a secret.

use std::ops::Range;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::SHORTEST;

/// A value of fewer characters turns up inside other words by chance, so it counts only as a whole word.
const DISTINCTIVE: usize = 8;
/// The same for Base64, which is less like words.
const DISTINCTIVE_BASE64: usize = 5;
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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling {
    pub text: String,
    /// It counts inside a word too.
    is_distinctive: bool,
}

impl Spelling {
    /// A value as it may be written in text, an address, JSON, markup or Base64.
    pub fn all_of(value: &str) -> Vec<Self> {
        let as_json = Value::from(value).to_string();
        // A script may put any of these in Base64, as part of a longer text.
        let sent = [
            value.to_owned(),
            utf8_percent_encode(value, COMPONENT).to_string(),
            form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            as_json[1..as_json.len() - 1].into(),
        ];
        let mut shown = vec![
            crate::text::collapse(value),
            value.to_lowercase(),
            value.to_uppercase(),
            value.replace(' ', "+"),
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        ];
        // An address escapes other characters in its path than in its query.
        if let Ok(mut address) = Url::parse("http://host/") {
            address.set_path(value);
            address.set_query(Some(value));
            shown.push(address.path().trim_start_matches('/').into());
            shown.extend(address.query().map(String::from));
        }
        // `btoa` takes each character for one byte.
        let latin1: Option<Vec<u8>> = value.chars().map(|letter| u8::try_from(letter).ok()).collect();
        let bytes = sent.iter().map(String::as_bytes).chain(latin1.as_deref());
        let encoded = bytes.flat_map(in_base64).map(|text| Self::new(text, DISTINCTIVE_BASE64));
        let plain = sent.iter().cloned().chain(shown).map(|text| Self::new(text, DISTINCTIVE));
        plain.chain(encoded).filter(|spelling| spelling.text.chars().count() >= SHORTEST).collect()
    }

    fn new(text: String, distinctive_length: usize) -> Self {
        Self { is_distinctive: text.chars().count() >= distinctive_length, text }
    }

    /// Where a text holds it, whole or cut off.
    pub fn places_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let is_letter = |letter: char| letter.is_ascii_alphanumeric();
        let is_in_word = move |place: &Range<usize>| {
            text[..place.start].ends_with(is_letter) || text[place.end..].starts_with(is_letter)
        };
        let whole = text.match_indices(&self.text).map(|(start, found)| start..start + found.len());
        // A long label is shortened with an ellipsis, which may fall in the middle of a secret.
        let cut_off = text.match_indices('…').filter_map(|(end, _)| {
            let lengths = self.text.char_indices().skip(SHORTEST + 1).map(|(length, _)| length);
            let length = lengths.filter(|length| text[..end].ends_with(&self.text[..*length])).last()?;
            Some(end - length..end)
        });
        whole.filter(move |place| self.is_distinctive || !is_in_word(place)).chain(cut_off)
    }
}

/// Bytes in both alphabets of Base64: on their own, and at each of the three places in a group of a longer text.
fn in_base64(bytes: &[u8]) -> Vec<String> {
    let within = |offset: usize| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&vec![0; offset], bytes].concat());
        // A letter at either end may hold bits of the neighbouring bytes too.
        let own = (offset * 8).div_ceil(6)..(offset + bytes.len()) * 8 / 6;
        encoded.get(own).unwrap_or_default().to_owned()
    };
    let alone = [BASE64_STANDARD.encode(bytes), BASE64_STANDARD_NO_PAD.encode(bytes)];
    let standard = alone.into_iter().chain((0..3).map(within));
    standard.flat_map(|text| [text.replace('+', "-").replace('/', "_"), text]).collect()
}
