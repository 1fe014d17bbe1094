use std::collections::HashMap;

use sitegauge_core::words::VAGUE_LINK;

use super::semantics::{has_words, is_exposed, stated};
use super::{judge_each, quoted};
use crate::prelude::*;

check! {
    /// A link's name says where it leads.
    ///
    /// It warns of a name such as "click here" or a lone full stop, of one name for different places with nothing around
    /// the links to tell them apart, of two neighbours that lead to one place, and of a picture that repeats its link's words.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="about.html">Click here</a>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="about.html">Our opening hours</a>
    /// ```
    "a11y.link-purpose",
    severity: Severity::Low,
    wcag: &["2.4.4"],
    in_states: true,
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Name the destination in the link's own words, and join neighbours that lead to one place.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let links =
        evidence.markup()?.elements().filter(|node| node.is_link() && node.role() == "link" && is_exposed(*node));
    let mut destinations = HashMap::new();
    let mut last: Option<NodeRef<'_>> = None;
    judge_each(findings, links, ("link", "with a telling name"), |link| {
        let (name, before) = (link.name(), last.replace(link));
        let address = link.href().filter(|_| !matches!(link.attr("href").map(str::trim), Some("#" | "")));
        let is_described = stated(link, "aria-describedby").is_some();
        let is_only_punctuation = !name.is_empty() && name.chars().all(|letter| ".,;:".contains(letter));
        let finding = if is_only_punctuation || (VAGUE_LINK.whole(&name).is_some() && !is_described) {
            Observation::warn(format!("{} does not say where it leads", quoted(&name))).cause("a link's name is vague")
        } else if before
            .is_some_and(|before| address.is_some() && before.href() == address && are_doubled(before, link))
        {
            Observation::warn("the link before it leads to the same place")
        } else if repeats_its_words(link) {
            Observation::warn("its picture's text alternative repeats its words").fix("Give the picture `alt=\"\"`.")
        } else {
            let key = (name.to_lowercase(), context(link));
            let first = destinations.entry(key).or_insert_with(|| address.clone());
            let differs = first.is_some() && address.is_some() && *first != address;
            if !differs || is_described || !name.contains(char::is_alphabetic) {
                return None;
            }
            // One finding for a name is enough.
            *first = None;
            Observation::warn(format!("{} also names a link to another place", quoted(&name)))
                .cause("one name leads to different places")
        };
        Some(finding.on(link))
    });
    Ok(())
}

/// What a screen reader can offer beside a link: the words of its paragraph, item or row, or those of the item above.
fn context(link: NodeRef<'_>) -> Option<u32> {
    let holders = link.ancestors().filter(|outer| {
        matches!(outer.tag(), "p" | "li" | "tr" | "dt" | "dd" | "article" | "figure" | "nav" | "footer")
            || outer.heading_level().is_some()
    });
    let has_more = |outer: &NodeRef<'_>| {
        let is_prose =
            |text: NodeRef<'_>| has_words(text) && text.data().contains(char::is_alphabetic) && !link.contains(text);
        outer.descendants().any(is_prose) && (outer.tag() != "p" || outer.text().len() > link.text().len() * 2 + 10)
    };
    let card = || {
        link.ancestors().take(3).find(|outer| {
            outer.children().filter(|it| it.heading_level().is_some()).count() == 1
                && !matches!(outer.tag(), "body" | "main")
        })
    };
    holders.take(3).find(has_more).or_else(card).map(NodeRef::index)
}

/// Whether both are Tab stops with no words between them.
fn are_doubled(first: NodeRef<'_>, second: NodeRef<'_>) -> bool {
    let mut between = (first.index()..second.index()).filter_map(|index| first.snapshot().node(index));
    let is_near = first.ancestors().take(2).any(|outer| second.ancestors().take(2).any(|other| other == outer));
    let are_stops = [first, second].iter().all(|link| link.is_shown() && !link.attr_is("tabindex", "-1"));
    is_near && are_stops && !between.any(|node| has_words(node) && !first.contains(node))
}

fn repeats_its_words(link: NodeRef<'_>) -> bool {
    let words = || {
        link.descendants().filter(|node| has_words(*node)).map(|text| text.data().trim()).collect::<Vec<_>>().join(" ")
    };
    let mut alternatives = link.descendants().filter(|node| is_exposed(*node)).filter_map(|node| stated(node, "alt"));
    !link.has_attr("aria-label") && alternatives.any(|alt| alt.eq_ignore_ascii_case(&words()))
}
