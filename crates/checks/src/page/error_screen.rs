use sitegauge_core::evidence::Content;
use sitegauge_core::text::{shorten, words};
use sitegauge_core::words::{ERROR_ADDRESS, ERROR_FILLER, ERROR_PAGE};
use url::Url;

use crate::prelude::*;

check! {
    /// The page is no not-found or crash screen, though its status is 200.
    ///
    /// Fails when the main content is short and its title or first heading only says that something went wrong or was
    /// not found. An article about errors is not such a screen, nor is the site's own `/404.html`.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Something went wrong</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tool library</h1>
    /// ```
    "page.error-screen",
    needs: &[Need::Markup, Need::Activity],
    styles: Content::STYLES,
    severity: Severity::Critical,
    fix_order: FixOrder::Page,
    since: 1,
    fix: "Look at this page's script errors and failed requests, or add the route that is missing.",
}

/// A screen whose heading says nothing but "error" may go on to show a stack trace.
const WITH_TRACE_BYTES: usize = 2500;
/// "Customer not found" heads an error screen only if little follows. Otherwise it heads an article.
const BRIEF_BYTES: usize = 300;
const MOST_OTHER_WORDS: usize = 3;
/// Without a heading, a sentence or two.
const BARE_BYTES: usize = 160;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let content = Content::of(evidence.markup()?);
    let activity = evidence.activity.get().ok();
    let withheld = activity.and_then(|activity| activity.withheld());
    findings.add(match (error_message(&content), withheld) {
        (None, _) => Observation::pass("it is no error screen"),
        (Some(_), _) if is_meant(&evidence.url) => Observation::info("it is the site's own error page"),
        _ if let Some(held) = activity.and_then(|activity| activity.hindrance(&evidence.url)) => held.skip(),
        (Some(_), Some(request)) => {
            Observation::skip(format!("it shows an error, but may need {}, which was not sent", request.url.path()))
        }
        (Some(message), None) => {
            Observation::fail(format!("it shows an error screen: \"{message}\"")).expected("its content")
        }
    });
    Ok(())
}

/// Whether an address is that of an error page which the site has on purpose.
pub(crate) fn is_meant(url: &Url) -> bool {
    let route = [url.path(), url.fragment().unwrap_or_default()].concat();
    let mut parts = route.split('/').filter(|part| !part.is_empty()).rev();
    // In `/orders/404`, the number is an id.
    let is_id = |last: &str| last.parse::<u32>().is_ok() && route.trim_matches('/').contains('/');
    parts.next().is_some_and(|last| ERROR_ADDRESS.is_in(last) && !is_id(last))
        || parts.any(|part| ERROR_ADDRESS.whole(part).is_some())
}

/// What the page says, if it is a not-found or crash screen.
pub(crate) fn error_message(content: &Content) -> Option<String> {
    let heading = content.lead_heading.as_deref().or(content.headings.first().map(String::as_str));
    // A title also holds the site's name.
    let title = content.title.split(['|', '–', '—', '·', '•']).flat_map(|part| part.split(" - "));
    let length = content.text.len();
    let announces = |line: &&str| match other_words(line) {
        Some(0) => length < WITH_TRACE_BYTES && (length < BRIEF_BYTES * 4 || content.headings.len() <= 3),
        Some(others) => others <= MOST_OTHER_WORDS && length < BRIEF_BYTES,
        None => false,
    };
    let bare = Some(content.text.as_str())
        .filter(|text| length < BARE_BYTES && ERROR_PAGE.is_in(text) && (heading.is_none() || !content.has_media));
    heading.into_iter().chain(title).find(announces).or(bare).map(|message| shorten(message.trim(), 80))
}

/// How many words a line has besides those that speak of an error, if it speaks of one.
fn other_words(line: &str) -> Option<usize> {
    let phrase = ERROR_PAGE.find(line);
    let all = words(line);
    let is_of_phrase = |word: &str| phrase.is_some_and(|phrase| phrase.split(' ').any(|own| own == word));
    let others = all.iter().filter(|word| !is_of_phrase(word) && ERROR_FILLER.whole(word).is_none()).count();
    let is_status = others == 0 && all.iter().any(|word| word == "404" || word == "500");
    (phrase.is_some() || is_status).then_some(others)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn error_screens_are_told_from_pages_about_errors() {
        let article = "<p>Ask at the shed on a Saturday morning.</p>".repeat(12);
        for (html, status) in [
            ("<header><h1>Shop</h1></header><h2>Oops, something went wrong</h2>".to_owned(), Status::Fail),
            ("<title>Page not found | Shop</title><p>Try the search.</p>".into(), Status::Fail),
            ("<h1>Customer not found</h1>".into(), Status::Fail),
            (format!("<h1>Error 404</h1>{article}"), Status::Fail),
            (format!("<h1>Key not found</h1>{article}"), Status::Pass),
            (format!("<h1>Help</h1>{article}<h2>Something went wrong</h2>"), Status::Pass),
            ("<h1>Room 404</h1><p>On the fourth floor.</p>".into(), Status::Pass),
        ] {
            assert_eq!(statuses(&Rule, &page(&html)), [status], "{html}");
        }
    }

    #[test]
    fn a_site_has_its_own_error_pages() {
        let is_meant = |path: &str| is_meant(&format!("https://example.com{path}").parse().unwrap());
        assert!(["/404.html", "/404", "/error-500.html", "/errors/404"].into_iter().all(is_meant));
        assert!(!["/orders/404", "/team", "/"].into_iter().any(is_meant));
    }
}
