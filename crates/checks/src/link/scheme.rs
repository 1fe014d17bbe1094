use std::sync::LazyLock;

use regex::Regex;
use sitegauge_core::text::{percent_decoded, shorten};

use crate::prelude::*;

check! {
    /// `mailto:` and `tel:` links are well formed, and no link is a `javascript:` address.
    ///
    /// A malformed address fails, and `javascript:` warns. Nothing is ever contacted. A `mailto:` with only a
    /// subject or a body, as share buttons use, is fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="mailto:desk">Write to us</a>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="mailto:desk@example.com">Write to us</a>
    /// ```
    "link.scheme",
    fix_order: FixOrder::Links,
    in_states: true,
    fix: "Write mailto:name@example.com or tel:+15550100. Use a button for what runs a script.",
}

static MAILBOX: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^([^<>@]*<)?[^\s@<>:/]+@[^\s@<>.,/]+(\.[^\s@<>.,/]+)+>?$").ok());

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for link in evidence.markup()?.elements().filter(|node| node.is_link()) {
        let Some(url) = link.href() else {
            let href = shorten(link.attr("href").unwrap_or_default(), 80);
            if link.frame().is_some_and(|frame| frame.base.iter().chain(&frame.url).any(|url| !url.cannot_be_a_base()))
            {
                findings.add(Observation::fail(format!("\"{href}\" is not an address")).on(link));
            }
            continue;
        };
        let address = percent_decoded(&url[url::Position::BeforeUsername..url::Position::AfterPath]);
        let (well_formed, what) = match url.scheme() {
            "javascript" => {
                let finding =
                    Observation::warn("a javascript: link cannot be opened in a new tab, shared or bookmarked");
                findings.add(finding.expected("a real address, or a button").on(link));
                continue;
            }
            "mailto" if address.trim().is_empty() => {
                (url.query().is_some_and(|query| query.contains('=')), "mail address")
            }
            "mailto" => (
                address.trim_end_matches([',', ';', ' ']).split([',', ';']).all(|mailbox| is_mailbox(mailbox.trim())),
                "mail address",
            ),
            "tel" => (is_phone_number(&address), "phone number"),
            _ => continue,
        };
        let shown = shorten(url.as_str(), 80);
        let finding = match well_formed {
            true => Observation::pass(format!("{shown} is well formed")),
            false => Observation::fail(format!("{shown} holds no valid {what}")).expected(format!("a {what}")),
        };
        findings.add(finding.on(link));
    }
    Ok(())
}

fn is_mailbox(text: &str) -> bool {
    MAILBOX.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// RFC 3966, with the spaces, pauses and capital letters of vanity numbers that phones also accept.
fn is_phone_number(text: &str) -> bool {
    let number = text.split(';').next().unwrap_or_default().to_owned();
    let number = number.replace("ext", "").replace(['x', 'p', 'w'], ",");
    let digits = number.chars().filter(char::is_ascii_digit).count();
    let allowed = |letter: char| {
        letter.is_ascii_digit()
            || letter.is_ascii_uppercase()
            || letter.is_whitespace()
            || "-‐‑‒–.()/*#,".contains(letter)
    };
    (3..=24).contains(&digits) && number.trim_start_matches(['(', ' ']).trim_start_matches('+').chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn addresses_are_judged_by_their_form() {
        let good = [
            "mailto:a@example.com,b@example.org?subject=Hi",
            "mailto:?body=Look",
            "tel:+1 (555) 010-0100;ext=4",
            "tel:112",
            "mailto:%20?subject=Hi",
            "mailto:a@example.com;",
            "tel:555\u{2011}0100",
        ];
        let bad = ["mailto:", "mailto:a@example", "mailto:a b@example.com", "tel:call us", "tel:undefined", "http://"];
        for (addresses, status) in [(&good[..], Status::Pass), (&bad[..], Status::Fail)] {
            for address in addresses {
                assert_eq!(statuses(&Rule, &page(&format!("<a href='{address}'>a</a>"))), [status], "{address}");
            }
        }
    }
}
