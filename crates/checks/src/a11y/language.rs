use super::languages::{declares_language, governed_text, primary_language};
use super::semantics::stated;
use super::{html_root, judge_each, quoted};
use crate::prelude::*;

check! {
    /// The page declares its language, and every `lang` names a language that exists.
    ///
    /// A screen reader picks its voice by it. Only the first part of a tag is checked, against the IANA registry:
    /// `en-GB` passes, and `eng` and `english` do not.
    ///
    /// Bad:
    ///
    /// ```html
    /// <!doctype html>
    /// <html lang="english"><h1>Loans</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <!doctype html>
    /// <html lang="en"><h1>Loans</h1>
    /// ```
    "a11y.language",
    pillar: Pillar::Accessibility,
    wcag: &["3.1.1", "3.1.2"],
    act: &["b5c3f8", "bf051a", "de46e4"],
    fix: "Set `lang` to the language's code, as in `<html lang=\"en\">` or `<q lang=\"pt-BR\">`.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(root) = html_root(evidence)? else { return Ok(()) };
    let unknown =
        |tag: &str| Observation::fail(format!("{} is no language code", quoted(tag))).expected("a code such as \"en\"");
    findings.add(match stated(root, "lang") {
        None => {
            Observation::fail("the page declares no language").expected("`lang` on `html`").act("b5c3f8").wcag("3.1.1")
        }
        Some(tag) if primary_language(tag).is_none() => unknown(tag).act("bf051a").wcag("3.1.1"),
        Some(tag) if stated(root, "xml:lang").is_some_and(|other| primary_language(other) != primary_language(tag)) => {
            Observation::warn("`lang` and `xml:lang` name different languages").wcag("3.1.1").since(super::WIDENED)
        }
        Some(tag) => Observation::pass(format!("the page's language is {}", quoted(tag))),
    });
    let parts = root.descendants().filter(|node| declares_language(*node) && governed_text(*node).next().is_some());
    judge_each(findings, parts, ("passage", "with a valid language"), |part| {
        let tag = part.attr("lang")?;
        primary_language(tag.trim()).is_none().then(|| unknown(tag).on(part).act("de46e4").wcag("3.1.2"))
    });
    Ok(())
}
