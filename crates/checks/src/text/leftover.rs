use std::sync::LazyLock;

use regex::Regex;
use sitegauge_core::text::collapse;
use sitegauge_core::words::TEMPLATE_TALK;

use crate::prelude::*;

check! {
    /// No shown text holds a value that was never filled in.
    ///
    /// Fails for `[object Object]`, `Invalid Date` and `{{name}}`, and for `NaN` or `undefined` where a value belongs:
    /// alone, beside a currency or a unit, or after a colon. Code samples, quotations and prose that uses the word
    /// are fine. On a page that shows code, a word that merely stands alone is taken as documentation.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>Deposit: £NaN</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>Deposit: £4.50</p>
    /// ```
    "text.leftover",
    needs: &[Need::Markup, Need::Scroll],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    in_states: true,
    since: 1,
    fix: "Give the value a source, or a fallback for when it is missing.",
}

/// What only a program writes.
static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\[object [A-Z]\w+\]|\p{Sc} ?(NaN|undefined)\b|\b(NaN|undefined) ?[\p{Sc}%]|\b(NaN[ /:.-]NaN|undefined undefined)\b",
    )
});
/// What a program writes, and a manual for programmers too.
static LIKELY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Invalid Date\b|^(NaN|undefined)[.!]?$|[:,] (NaN|undefined)[.!]?$|^(NaN|undefined) \w+( ago| left)?$|\b(of|have|has) NaN\b|\bNaN (of|items|results|days|hours|minutes)\b|^(Hello|Hi|Dear|Welcome)( back)?,? undefined\b",
    )
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{ ?[\w.$]+( ?\|[^{}]*)? ?\}\}"));
/// A longer text is prose.
const MOST_WORDS: usize = 14;

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    let shows_code = snapshot.elements().any(|node| matches!(node.tag(), "pre" | "code") && node.is_shown());
    let may_hold = |node: &NodeRef<'_>| {
        ["NaN", "undefined", "[object", "Invalid Date", "{{"].iter().any(|mark| node.data().contains(mark))
    };
    // Without a browser, a script may be about to fill a placeholder in.
    let texts = snapshot.nodes().filter(|node| {
        node.is_text() && may_hold(node) && node.is_shown() && (snapshot.has_layout() || !node.data().contains("{{"))
    });
    for text in texts.filter(|text| !text.ancestors().any(is_sample)) {
        if let Some(leftover) = leftover(text, shows_code) {
            let finding = Observation::fail(format!("it shows \"{leftover}\"")).expected("a value");
            findings.add(finding.on(text.element()));
        }
    }
    if findings.is_empty() {
        findings.add(Observation::pass("no text holds a value that was never filled in"));
    }
    Ok(())
}

/// The value that was never filled in, in a line of a page that shows no code.
pub(crate) fn leftover_in(line: &str) -> Option<&str> {
    line.split(|letter: char| !letter.is_alphanumeric())
        .find(|word| matches!(*word, "NaN" | "undefined" | "Infinity"))
        .or_else(|| CERTAIN.find(line).or_else(|| LIKELY.find(line)).map(|found| found.as_str()))
}

pub(super) fn is_sample(node: NodeRef<'_>) -> bool {
    let is_code = || {
        node.classes()
            .any(|class| ["code", "highlight", "hljs", "language-", "editor"].iter().any(|mark| class.contains(mark)))
    };
    matches!(node.tag(), "code" | "pre" | "kbd" | "samp" | "var" | "tt" | "q" | "textarea" | "script" | "style")
        || node.has_attr("contenteditable")
        || is_code()
}

fn leftover(text: NodeRef<'_>, shows_code: bool) -> Option<String> {
    // A framework draws each value as a text node of its own, between the words around it.
    let own = collapse(text.data());
    let siblings = || text.element().children().filter(|child| child.is_text());
    let line = collapse(&siblings().map(NodeRef::data).collect::<String>());
    let is_unquoted = |found: &regex::Match<'_>| !line[..found.start()].ends_with(['"', '“', '‘', '\'', '`', '«']);
    let is_value = matches!(&*own, "NaN" | "undefined") && line != own;
    let is_short = line.split(' ').count() <= MOST_WORDS;
    let is_emphasised = matches!(text.element().tag(), "em" | "i" | "dfn" | "a") && line == own;
    let certain = CERTAIN.find(&line).filter(|_| is_short || !shows_code);
    let likely = || LIKELY.find(&line).filter(|_| is_short && !shows_code && !is_emphasised);
    let placeholder = || PLACEHOLDER.find(&line).filter(|_| !shows_code && !TEMPLATE_TALK.is_in(&line));
    let found = certain.or_else(likely).or_else(placeholder).filter(is_unquoted);
    found
        .map(|found| found.as_str().trim_start_matches([':', ',', ' ']).to_owned())
        .or((is_value && !shows_code).then_some(own))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn values_that_were_never_filled_in_are_told_from_words() {
        for html in [
            "<p>Rent: £NaN a year</p>",
            "<table><td>undefined</table>",
            "<p>Due Invalid Date</p>",
            "<p>By [object Object]</p>",
            "<p>Hello, undefined!</p>",
            "<p>NaN days ago</p>",
            "<p>On the <!---->undefined<!----> plan</p>",
        ] {
            assert_eq!(statuses(&Rule, &page(html)), [Status::Fail], "{html}");
        }
        for html in [
            "<p>The border is undefined on old maps.</p>",
            "<pre>£NaN</pre>",
            "<h2>NaN</h2><code>0 / 0</code>",
            "<p>It says “Invalid Date” then.</p>",
            "<p>Fresh naan</p>",
        ] {
            assert_eq!(statuses(&Rule, &page(html)), [Status::Pass], "{html}");
        }
    }
}
