use sitegauge_core::Level;

use super::html_root;
use crate::prelude::*;

check! {
    /// No `meta` tag reloads or leaves the page after a delay.
    ///
    /// It takes the page from a slow reader with no warning. A redirect at once passes, and so does a delay of over
    /// 20 hours, except at level AAA.
    ///
    /// Bad:
    ///
    /// ```html
    /// <meta http-equiv="refresh" content="300"><h1>Loans</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Loans</h1><a href="">Refresh</a>
    /// ```
    "a11y.refresh",
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["2.2.1", "2.2.4", "3.2.5"],
    act: &["bc659a", "bisz58"],
    fix: "Redirect on the server, or let the visitor ask for fresh content.",
}

const TWENTY_HOURS: f64 = 72_000.0;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let elements = html_root(evidence)?.into_iter().flat_map(NodeRef::descendants);
    let mut tags =
        elements.filter(|node| node.tag() == "meta" && node.attr_is("http-equiv", "refresh") && node.in_main_frame());
    let Some((tag, seconds)) = tags.find_map(|tag| Some((tag, delay(tag.attr("content")?)?))) else { return Ok(()) };
    let actual = format!("the page is replaced after {seconds} s");
    let finding = match seconds {
        0.0 => Observation::pass("the page redirects at once"),
        ..=TWENTY_HOURS => Observation::fail(actual).act("bc659a").act("bisz58"),
        _ if evidence.level == Level::Aaa => Observation::fail(actual).act("bisz58"),
        _ => Observation::pass(actual),
    };
    findings.add(finding.on(tag));
    Ok(())
}

/// The whole seconds of a `content` that browsers act on (HTML, "shared declarative refresh steps").
fn delay(content: &str) -> Option<f64> {
    let time = content
        .trim_start()
        .split(|letter: char| matches!(letter, ';' | ',') || letter.is_ascii_whitespace())
        .next()?;
    let is_number = !time.is_empty() && time.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
    is_number.then(|| time.split('.').next().and_then(|whole| whole.parse().ok()).unwrap_or(0.0))
}
