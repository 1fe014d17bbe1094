use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::text::{count, words};

use super::lookalikes::looks_like_heading;
use super::naming::Names;
use super::semantics::{is_exposed, role, stated};
use super::{WIDENED, html_root, quoted};
use crate::prelude::*;

check! {
    /// The page has exactly one `h1`, skips no heading level, and has no empty or generic heading.
    ///
    /// People who use a screen reader find their way by the headings. Hidden headings do not count, and a frame's
    /// headings are no part of the page's outline. A short, bold or large block before a paragraph is reported as a
    /// heading that is not marked as one.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Tools</h1><h3>Spades</h3>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tools</h1><h2>Spades</h2>
    /// ```
    "a11y.headings",
    needs: &[Need::Markup, Need::Access(AccessNeed::Tree)],
    styles: &["font-size", "font-weight"],
    pillar: Pillar::Hierarchy,
    wcag: &["1.3.1", "2.4.6"],
    act: &["ffd0e9"],
    personas: &[Persona::ScreenReaderUser, Persona::KeyboardUser, Persona::FirstTimeVisitor, Persona::DesignCritic],
    fix: "Give the page one `h1`, go down one level at a time, and let each heading say what follows. Set sizes in CSS.",
}

const GENERIC: [&str; 9] =
    ["read more", "learn more", "click here", "more", "here", "untitled", "heading", "lorem ipsum", "see more"];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(root) = html_root(evidence)? else { return Ok(()) };
    let names = Names::of(evidence)?;
    let is_heading =
        |node: &NodeRef<'_>| (node.has_attr("role") || node.tag().starts_with('h')) && role(*node) == "heading";
    let mut levels = Vec::new();
    for heading in root.descendants().filter(is_heading).filter(|node| is_exposed(*node)) {
        let name = names.get(heading);
        let fault = |actual: String, subject: &str| {
            Observation::warn(actual).on(heading).subject(subject).basis(names.basis(heading))
        };
        if name.is_empty() {
            findings.add(fault("the heading is empty".into(), "text").expected("text").act("ffd0e9"));
        } else if GENERIC.contains(&words(&name).join(" ").as_str()) {
            findings.add(fault(format!("{} does not say what follows", quoted(&name)), "text"));
        }
        if !heading.in_main_frame() {
            continue;
        }
        let level = level(heading);
        if let Some(above) = levels.last().filter(|above| level - 1 > **above) {
            let skip =
                fault(format!("level {level} follows level {above}"), "level").cause("a heading level is skipped");
            findings.add(skip.expected(format!("level {} at most", above + 1)));
        } else if level == 1 && levels.contains(&1) {
            findings.add(fault("the page has more than one h1".into(), "level").expected("one h1"));
        }
        levels.push(level);
    }
    for node in root.descendants().filter(|node| node.is_element() && looks_like_heading(*node)) {
        findings.add(
            Observation::warn("it looks like a heading, and is not marked as one")
                .on(node)
                .wcag("1.3.1")
                .since(WIDENED),
        );
    }
    if !levels.contains(&1) {
        let actual = if levels.is_empty() { "the page has no headings" } else { "the page has no h1" };
        findings.add(Observation::warn(actual).expected("one h1"));
    }
    if findings.is_empty() {
        findings.add(Observation::pass(format!("{} in order, with one h1", count(levels.len(), "heading"))));
    }
    Ok(())
}

fn level(heading: NodeRef<'_>) -> u32 {
    let number = |text: &str| text.parse().ok().filter(|level| *level > 0);
    stated(heading, "aria-level").and_then(number).or_else(|| number(heading.tag().strip_prefix('h')?)).unwrap_or(2)
}
