//! HTML into a snapshot without layout.

use encoding_rs::{Encoding, UTF_8};
use scraper::{Html, Node as Parsed};
use sitegauge_core::snapshot::{Frame, Node};
use sitegauge_core::text::collapse;
use sitegauge_core::{EngineError, Snapshot, libraries, limits};
use url::Url;

use crate::fetch::Body;

/// The HTML standard looks this far for a `meta` that declares the encoding.
const PRESCAN_BYTES: usize = 1024;

impl Body {
    /// The text in its declared encoding: by byte order mark, header or `meta`, and otherwise UTF-8.
    pub fn text(&self) -> String {
        let in_header = self.charset.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
        in_header.or_else(|| declared_in_markup(&self.bytes)).unwrap_or(UTF_8).decode(&self.bytes).0.into_owned()
    }

    /// Reads it as the HTML page at this address.
    pub fn parse(&self, url: &Url) -> Result<Snapshot, EngineError> {
        parse_html(&self.text(), url)
    }
}

pub(crate) fn charset_parameter(content_type: &str) -> Option<&str> {
    Some(content_type.split_once("charset=")?.1.split(';').next()?.trim_matches(['"', '\'', ' ']))
}

fn declared_in_markup(bytes: &[u8]) -> Option<&'static Encoding> {
    let start =
        Html::parse_document(&String::from_utf8_lossy(&bytes[..bytes.len().min(PRESCAN_BYTES)]).to_ascii_lowercase());
    let mut metas = start.tree.values().filter_map(Parsed::as_element).filter(|element| element.name() == "meta");
    let label = metas.find_map(|meta| meta.attr("charset").or_else(|| charset_parameter(meta.attr("content")?)))?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

/// Parses as a browser does, into a snapshot with no boxes or styles.
pub fn parse_html(html: &str, url: &Url) -> Result<Snapshot, EngineError> {
    refuse_oversized(html)?;
    let document = Html::parse_document(html);
    let mut snapshot = Snapshot::new(Vec::new());
    let mut frame = Frame::default();
    // An SVG picture has a `title` of its own.
    let html_elements =
        || document.root_element().descendent_elements().filter(|element| element.value().name.ns.ends_with("xhtml"));
    let first = |tag: &str| html_elements().find(|element| element.value().name() == tag);
    frame.title = first("title").map(|title| collapse(&title.text().collect::<String>())).unwrap_or_default();
    frame.base = first("base").and_then(|base| url.join(base.attr("href")?).ok());
    frame.url = Some(url.clone());
    frame.content_type = "text/html".into();
    snapshot.add_frame(frame);
    let mut waiting = vec![(*document.root_element(), None)];
    while let Some((parsed, parent)) = waiting.pop() {
        match parsed.value() {
            Parsed::Text(text) => drop(snapshot.add_node(Node::text(parent, &**text))),
            Parsed::Element(element) => {
                let attributes = element.attrs().map(|(name, value)| (name.into(), value.into())).collect();
                let node = Node::element(parent, element.name(), attributes);
                let is_dev_tool = libraries::is_dev_tool(&node.tag, &node.attributes);
                let index = snapshot.add_node(node);
                if !is_dev_tool && !matches!(element.name(), "script" | "style" | "template" | "noscript" | "iframe") {
                    waiting.extend(parsed.children().rev().map(|child| (child, Some(index))));
                }
            }
            _ => {}
        }
    }
    Ok(snapshot)
}

/// Counts tags before parsing, since the parser takes quadratic time on very deep nesting.
fn refuse_oversized(html: &str) -> Result<(), EngineError> {
    const NEVER_SELF_CLOSING: [&str; 8] = ["div", "span", "section", "article", "ul", "table", "blockquote", "b"];
    let (mut elements, mut depth) = (0, 0_usize);
    let mut in_script = false;
    for tag in html.split('<').skip(1) {
        let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        // Markup in a script's strings is no markup.
        if name.eq_ignore_ascii_case("script") {
            in_script = !tag.starts_with('/');
        } else if in_script {
            continue;
        }
        let nests = usize::from(NEVER_SELF_CLOSING.iter().any(|known| known.eq_ignore_ascii_case(name)));
        match tag.starts_with('/') {
            true => depth = depth.saturating_sub(nests),
            false => (elements, depth) = (elements + usize::from(!name.is_empty()), depth + nests),
        }
        limits::require_within(elements, depth)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_selector_matches_exactly_its_element(tags in prop::collection::vec(("/?(div|p|span|x-a)", "[-a1 >:é.#]{0,3}"), 1..30)) {
            let markup = tags.iter().enumerate().map(|(at, (tag, id))| format!("<{tag} id='{id}' data-at={at}>"));
            let html = format!("<!doctype html><body>{}", markup.collect::<String>());
            let (snapshot, document) = (parse_html(&html, &"http://localhost/".parse().unwrap()).unwrap(), Html::parse_document(&html));
            for element in snapshot.elements() {
                let selector = element.selector();
                let found: Vec<_> = document.select(&scraper::Selector::parse(&selector).unwrap()).map(|found| found.attr("data-at")).collect();
                prop_assert_eq!(found, [element.attr("data-at")], "{}", selector);
            }
        }
    }

    fn text(bytes: &[u8], header: Option<&str>) -> String {
        Body { bytes: bytes.into(), charset: header.map(String::from) }.text()
    }

    #[test]
    fn the_declared_encoding_is_honoured_and_none_is_guessed() {
        assert!(text(b"<meta charset=windows-1252>f\xe4hre", None).ends_with("fähre"));
        assert!(text(b"<META http-equiv=Content-Type content='text/html; Charset=latin1'>\xe4", None).ends_with('ä'));
        assert!(text(b"<meta charset=utf-8>\xe4", Some("windows-1252")).ends_with('ä'));
        assert!(text(b"<!-- <meta charset=latin1> -->\xe4", None).ends_with('\u{fffd}'));
    }

    #[test]
    fn markup_in_a_script_and_a_pictures_title_are_not_the_pages() {
        let html = format!("<script>{}</script><svg><title>Icon</title></svg>", r#""<div><\/div>","#.repeat(600));
        assert_eq!(parse_html(&html, &"http://localhost/".parse().unwrap()).unwrap().title(), "");
    }

    #[test]
    fn runaway_nesting_is_refused() {
        let parsed = parse_html(&"<div>".repeat(100_000), &"http://localhost/".parse().unwrap());
        assert!(matches!(parsed, Err(EngineError::TooLarge(_))));
    }
}
