use sitegauge_core::finding::Basis;

use super::judge_each;
use super::semantics::has_words;
use crate::prelude::*;

check! {
    /// A `style` attribute does not lock letters, words or lines closer together than a reader may need.
    ///
    /// A reader's own style sheet cannot override `!important` there. Such a value must be at least 0.12 times the
    /// font size between letters, 0.16 between words, and 1.5 for the height of lines that wrap.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="letter-spacing: 0 !important">Opening hours</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="letter-spacing: 0">Opening hours</p>
    /// ```
    "a11y.text-spacing",
    styles: &["font-size", "letter-spacing", "word-spacing", "line-height"],
    pillar: Pillar::Accessibility,
    wcag: &["1.4.12"],
    act: &["24afc2", "9e45ec", "78fd32"],
    fix: "Remove `!important`, or move the declaration to a style sheet.",
}

/// Each property, its least value in font sizes, and its ACT rule.
const SPACINGS: [(&str, f64, &str); 3] =
    [("letter-spacing", 0.12, "24afc2"), ("word-spacing", 0.16, "9e45ec"), ("line-height", 1.5, "78fd32")];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let styled = evidence
        .first_view()?
        .snapshot
        .elements()
        .filter(|node| node.attr("style").is_some_and(|style| style.contains('!')));
    let locks = styled.flat_map(|node| {
        SPACINGS.into_iter().filter(move |spacing| is_locked(node, spacing.0)).map(move |spacing| (node, spacing))
    });
    judge_each(findings, locks, ("locked spacing", "wide enough"), |(holder, (property, least, rule))| {
        let inherits = |text: &NodeRef<'_>| {
            let same_length = text.style(property) == holder.style(property);
            let same_share = (share(*text, property) - share(holder, property)).abs() < 0.001;
            text.ancestors().find(|outer| is_locked(*outer, property)) == Some(holder) && (same_length || same_share)
        };
        let wraps = |text: &NodeRef<'_>| {
            text.lines().windows(2).any(|pair| pair.first().map(|line| line.y) != pair.last().map(|line| line.y))
        };
        let texts = holder.descendants().filter(|node| has_words(*node) && node.is_shown()).filter(inherits);
        let shares = texts.filter(|text| property != "line-height" || wraps(text)).map(|text| share(text, property));
        let narrowest = shares.min_by(f64::total_cmp).filter(|share| *share < least - 0.0005)?;
        let finding = Observation::fail(format!("{property} is locked at {narrowest:.2} times the font size"));
        Some(
            finding
                .expected(format!("at least {least}"))
                .on(holder)
                .subject(property)
                .basis(&[Basis::Markup, Basis::ComputedStyle])
                .act(rule),
        )
    });
    Ok(())
}

/// Whether the `style` attribute gives a property an important value of its own.
fn is_locked(node: NodeRef<'_>, property: &str) -> bool {
    let style = node.attr("style").unwrap_or_default().to_ascii_lowercase().replace(char::is_whitespace, "");
    let mut important = style
        .split(';')
        .filter_map(|declaration| declaration.strip_prefix(property)?.strip_prefix(':')?.strip_suffix("!important"));
    important.next_back().is_some_and(|value| !matches!(value, "inherit" | "unset" | "revert" | "revert-layer"))
}

/// A spacing in font sizes. Fonts make a `normal` line about 1.2 high.
fn share(node: NodeRef<'_>, property: &str) -> f64 {
    let normal = if property == "line-height" { 1.2 } else { 0.0 };
    let percent = node.style(property).strip_suffix('%').and_then(|percent| percent.parse::<f64>().ok());
    let length = || Some(node.number(property)? / node.number("font-size").filter(|size| *size > 0.0)?);
    percent.map(|percent| percent / 100.0).or_else(length).unwrap_or(normal)
}
