use std::collections::HashMap;

use sitegauge_core::evidence::{Anchor, Effect, Operation, Outcome};
use sitegauge_core::site;
use sitegauge_core::text::percent_decoded;

use crate::prelude::*;

check! {
    /// A link's `#fragment` has a target, on this page or the linked one.
    ///
    /// Targets are ids and `a` names, as in the HTML standard. Hash routes, `#!`, `#top` and text fragments need
    /// none. A linked page is rendered before it is failed, since scripts make anchors. On this page a click must
    /// bring the target into view; a link without a target passes if a script answers its click.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="#hours">Hours</a><h2>Hours</h2>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="#hours">Hours</a><h2 id="hours">Hours</h2>
    /// ```
    "link.fragment",
    needs: &[Need::Fragments, Need::Jumps],
    fix_order: FixOrder::Links,
    fix: "Give the target that id, or change the link to an id that exists.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let (links, page) = (evidence.links.get()?, evidence.final_url());
    let controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
    // Links with one address behave alike, so one click answers for all.
    let clicks: HashMap<_, &Operation> = controls
        .filter_map(|control| match &control.outcome {
            Outcome::Operated(operation) => Some((control.href.as_ref()?, &**operation)),
            _ => None,
        })
        .collect();
    for link in &links.links {
        let Some((anchor, fragment)) = link.anchor.as_ref().zip(site::element_fragment(&link.url)) else { continue };
        let fragment = percent_decoded(fragment);
        let here = site::same_document(&link.url, page);
        let place = if here { "this page".into() } else { site::name_of(&link.url, page) };
        let click = clicks.get(&link.url);
        let scripted = click.is_some_and(|click| click.effects.iter().any(|effect| *effect != Effect::Url));
        let missing = format!("{place} has no #{fragment}");
        let finding = match anchor {
            Anchor::Untested(reason) => Observation::skip(reason),
            Anchor::Present
                if !scripted && click.is_some_and(|click| click.jump.as_ref().is_some_and(|jump| !jump.in_view)) =>
            {
                Observation::fail(format!("#{fragment} exists, but a click does not bring it into view"))
            }
            Anchor::Present => Observation::pass(format!("{place} has #{fragment}")),
            _ if scripted => Observation::pass(format!("{missing}, but a script answers the click")),
            Anchor::AbsentFromMarkup => Observation::warn(format!("{missing} in its markup; a script might add it")),
            Anchor::Absent if !site::same_site(&link.url, page) => Observation::warn(missing),
            Anchor::Absent if here && click.is_none() && link.scripted => {
                Observation::skip("it has no target, but a script may answer it, and it was not clicked")
            }
            Anchor::Absent => Observation::fail(missing),
        };
        findings.add(finding.on(link.target.clone()).measured("url", link.url.as_str()));
    }
    Ok(())
}
