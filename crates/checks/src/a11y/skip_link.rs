use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;
use sitegauge_core::site;
use sitegauge_core::text::{count, percent_decoded};
use sitegauge_core::words::SKIP_LINK;

use super::html_root;
use super::repeats::Repeats;
use super::semantics::{has_words, is_tab_stop, role, tab_index};
use crate::prelude::*;

check! {
    /// One of the first five Tab stops is a link that skips to the content, and it works.
    ///
    /// A skip link leads to the start of `main` or to the `h1`, or says that it skips. In a browser, Enter is pressed
    /// on it, and the next Tab must land at or after its target. A page whose content comes first needs none.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="#content">Skip to content</a><nav><a href="about.html">About</a> <a href="about.html#hours">Hours</a></nav>
    /// <main><h1>Tools</h1></main>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="#content">Skip to content</a><nav><a href="about.html">About</a> <a href="about.html#hours">Hours</a></nav>
    /// <main id="content"><h1>Tools</h1></main>
    /// ```
    "a11y.skip-link",
    needs: &[Need::Markup, Need::Access(AccessNeed::SkipLink), Need::Access(AccessNeed::LinkedPage)],
    pillar: Pillar::Accessibility,
    wcag: &["2.4.1"],
    act: &["ye5d6e"],
    personas: &[Persona::ScreenReaderUser, Persona::KeyboardUser],
    fix: "Start the page with `<a href=\"#main\">Skip to content</a>`, shown on focus, and give the content that id.",
}

const FIRST_STOPS: usize = 5;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(root) = html_root(evidence)? else { return Ok(()) };
    let mut stops: Vec<_> =
        root.descendants().filter(|node| node.is_element() && is_tab_stop(*node, evidence)).collect();
    if evidence.access.modal.is_some() {
        return Err(Missing::new("a modal dialog holds the focus"));
    }
    stops.sort_by_key(|stop| tab_index(*stop).filter(|index| *index > 0).unwrap_or(i64::MAX));
    let own = || root.descendants().filter(|node| node.in_main_frame());
    let main = own()
        .find(|node| (node.tag() == "main" || node.has_attr("role")) && role(*node) == "main" && node.is_rendered());
    let h1 =
        own().find(|node| node.tag() == "h1" && node.is_rendered() && main.is_none_or(|main| main.contains(*node)));
    let is_content_start = |target: NodeRef<'_>| {
        [main, h1].into_iter().flatten().any(|start| {
            target.contains(start) || (target.index() <= start.index() && !has_words_between(target, start))
        }) || main.zip(h1).is_some_and(|(main, h1)| main.contains(target) && target.index() <= h1.index())
    };
    let skips = |stop: &NodeRef<'_>| {
        SKIP_LINK.is_in(&stop.name()) && stop.attr("href").is_none_or(|address| address.contains('#'))
            || destination(*stop).is_some_and(|target| target.index() > stop.index() && is_content_start(target))
    };
    let start = main.or(h1).map_or(u32::MAX, NodeRef::index);
    let before = stops.iter().filter(|stop| stop.index() < start).count();
    let repeats = Repeats::of(evidence).ok().flatten();
    let lacks_any = repeats.is_some_and(|repeats| !repeats.has_link() && !repeats.has_scripted_control());
    let finding = match stops.iter().take(FIRST_STOPS).copied().find(skips) {
        Some(link) if lacks_any && destination(link).is_some_and(|target| !is_content_start(target)) => {
            Observation::warn("the skip link leads to a block that other pages repeat").on(link).basis(&[Basis::Markup])
        }
        Some(link) => try_link(evidence, link).on(link),
        None if before == 0 => Observation::pass("no Tab stop comes before the content"),
        None => Observation::warn(format!(
            "no skip link is among the first {}",
            count(FIRST_STOPS.min(stops.len()), "Tab stop")
        ))
        .expected("a link to the content")
        .basis(&[Basis::Markup]),
    };
    findings.add(if lacks_any { finding.act("ye5d6e") } else { finding });
    Ok(())
}

fn has_words_between(from: NodeRef<'_>, to: NodeRef<'_>) -> bool {
    (from.index()..to.index())
        .filter_map(|index| from.snapshot().node(index))
        .any(|node| has_words(node) && node.is_rendered())
}

/// The element on this page that a link leads to.
pub fn destination(link: NodeRef<'_>) -> Option<NodeRef<'_>> {
    link.attr("href").filter(|address| address.contains('#'))?;
    let url = link.href().filter(|url| link.snapshot().url().is_some_and(|here| site::same_document(url, here)))?;
    let fragment = percent_decoded(site::element_fragment(&url)?);
    let named = || link.snapshot().elements().find(|node| node.tag() == "a" && node.attr("name") == Some(&fragment));
    link.snapshot().root()?.by_id(&fragment).or_else(named)
}

fn try_link(evidence: &Evidence, link: NodeRef<'_>) -> Observation {
    let trial =
        evidence.access.skip_trial.get().ok().and_then(Option::as_ref).filter(|trial| trial.link == link.index());
    let stops = evidence.access.focus.get().map_or(&[][..], |walk| &walk.stops);
    let next = stops.iter().skip_while(|stop| **stop != link.index()).nth(1).copied();
    let has_stop_from = |target: NodeRef<'_>| {
        target.snapshot().elements().any(|node| node.index() >= target.index() && is_tab_stop(node, evidence))
    };
    let broken = |actual: &str| Observation::warn(actual).expected("the focus moves to the content");
    match (destination(link), trial.map(|trial| trial.landed)) {
        // With no stop in or after the content, Tab rightly starts again at the top.
        (Some(target), Some(Some(landed))) if landed < target.index() && has_stop_from(target) => {
            broken("after the skip link, Tab still stops before the content").basis(&[Basis::Interaction])
        }
        (Some(_), Some(_)) => Observation::pass("the skip link moves the focus to the content"),
        (Some(_), None) => Observation::pass("the skip link leads to the content"),
        (None, Some(landed)) if landed != next => Observation::pass("a script moves the focus for the skip link"),
        (None, None) if link.attr("href").is_none_or(|address| address == "#") => {
            Observation::skip("the skip control has no address, and what its script does was not tried")
        }
        (None, _) => broken("the skip link's target does not exist").basis(&[Basis::Markup]),
    }
}
