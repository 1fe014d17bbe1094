use std::sync::LazyLock;

use regex::Regex;
use sitegauge_core::text::{collapse, has_phrase};

use super::leftover::{is_sample, pattern};
use crate::prelude::*;

check! {
    /// No translation key shows in place of its text.
    ///
    /// It warns of a text, a name or a placeholder such as `orders.status.refunded`, `common:save` or `CHECKOUT_TITLE`, and
    /// fails where the page's console names the same key. Hosts, file names, versions, product codes and code are fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>tools.list.title</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Our tools</h1><p>tools.example.org</p>
    /// ```
    "text.raw-key",
    needs: &[Need::Markup],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    in_states: true,
    since: 2,
    fix: "Add the key to the catalogue of each language, or load its namespace.",
}

static KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([a-zA-Z][a-zA-Z_-]+([.:][a-zA-Z][\w-]*)+|[A-Z]{2,}(_[A-Z]{2,})+)$"));
/// Hosts, file names, packages and addresses.
static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(www|com|org|mailto|tel|urn)[.:]|\.([a-z]{2}|com|org|net|edu|gov|app|dev|info|biz|example|test|local|pdf|png|jpe?g|gif|svg|webp|html?|s?css|[jt]sx|json|xml|csv|txt|zip|docx?|xlsx?|ya?ml|toml|ini|conf|log|lock|exe|php|java|vue|mp[34]|ipynb|sql)$",
    )
});
/// The parts of an interface that catalogues name their texts by. Events, rights and settings have dots too.
const PARTS: &[&str] = &[
    "title",
    "subtitle",
    "heading",
    "label",
    "labels",
    "button",
    "buttons",
    "btn",
    "placeholder",
    "hint",
    "tooltip",
    "caption",
    "description",
    "cta",
    "common",
    "errors",
    "messages",
    "nav",
    "actions",
    "validation",
    "help",
    "dialog",
    "modal",
];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    let console = evidence.activity.get().map_or(&[][..], |activity| &activity.console);
    // A manual names settings and functions in its headings and links.
    let is_manual = snapshot.elements().any(|node| node.tag() == "pre" && node.is_shown());
    for node in snapshot.nodes() {
        let texts = match node.is_text() {
            true => vec![node.data()],
            false => ["placeholder", "aria-label", "alt"].iter().filter_map(|name| node.attr(name)).collect(),
        };
        for key in texts.into_iter().map(str::trim).filter(|text| KEY.is_match(text) && !LOOKALIKE.is_match(text)) {
            let element = node.element();
            let is_alone = !node.is_text() || collapse(&element.text()) == key;
            if !is_alone || !node.is_shown() || node.ancestors().any(is_sample) {
                continue;
            }
            let is_logged = console.iter().any(|message| {
                message.level <= sitegauge_core::evidence::ConsoleLevel::Warning && message.text.contains(key)
            });
            let spaced = key.replace(['.', ':', '_', '-'], " ");
            let names_a_part =
                has_phrase(&spaced, PARTS) || (key.matches('.').count() > 1 && has_phrase(&spaced, &["status"]));
            let is_a_label = key.contains(['.', ':'])
                && element.self_and_ancestors().take(2).any(|outer| matches!(outer.tag(), "button" | "label" | "th"));
            if is_logged || (!is_manual && (names_a_part || is_a_label)) {
                let status = if is_logged { Status::Fail } else { Status::Warn };
                findings.add(
                    Observation::new(status, format!("it shows the key \"{key}\"")).expected("its text").on(element),
                );
            }
        }
    }
    if findings.is_empty() {
        findings.add(Observation::pass("no text is a translation key"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn keys_are_told_from_names_with_dots() {
        for html in [
            "<p>orders.status.refunded</p>",
            "<button>cart:save</button>",
            "<h1>CHECKOUT_TITLE</h1>",
            "<input placeholder=search.hint>",
        ] {
            assert_eq!(statuses(&Rule, &page(html)), [Status::Warn], "{html}");
        }
        for text in [
            "nav.example.org",
            "title.png",
            "v2.4.1",
            "invoice.paid",
            "ada.lovelace",
            "IN_PROGRESS",
            "<code>app.title</code>",
        ] {
            assert_eq!(statuses(&Rule, &page(&format!("<p>{text}</p>"))), [Status::Pass], "{text}");
        }
    }
}
