//! Unwraps what analytics clients send.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use url::form_urlencoded;

/// The most that a compressed body may grow to.
const MOST_BYTES: u64 = 8 << 20;

/// A body as text. PostHog compresses it, and says so in no header.
pub fn text_of(body: &[u8]) -> String {
    let mut plain = Vec::new();
    let is_gzip = flate2::read::GzDecoder::new(body).take(MOST_BYTES).read_to_end(&mut plain).is_ok();
    String::from_utf8_lossy(if is_gzip { &plain } else { body }).into_owned()
}

/// JSON as it is, or as PostHog and Mixpanel wrap it: in Base64, which may be the `data` field of a form.
pub fn json_in(text: &str) -> Option<Value> {
    let field = form_urlencoded::parse(text.as_bytes()).find(|pair| pair.0 == "data").map(|pair| pair.1);
    let mut forms = [Some(text), field.as_deref()].into_iter().flatten();
    let parse = |bytes: &[u8]| serde_json::from_slice(bytes).ok();
    forms.find_map(|form| parse(form.as_bytes()).or_else(|| parse(&BASE64_STANDARD.decode(form).ok()?)))
}
