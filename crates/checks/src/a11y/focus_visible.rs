use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

use super::judge_each;
use crate::prelude::*;

check! {
    /// Focus changes what is painted.
    ///
    /// Any change counts: a ring, a shadow, a colour, a caret, on the element or around it. Where computed styles
    /// leave a doubt, pictures with and without the focus are compared, so a ring that is transparent, clipped or
    /// covered fails. How strong the change is, is not judged.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="about.html" style="outline: none">About</a>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="about.html">About</a>
    /// ```
    "a11y.focus-visible",
    needs: &[Need::Markup, Need::Access(AccessNeed::Indicators)],
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["2.4.7"],
    act: &["oj04fd"],
    personas: &[Persona::KeyboardUser],
    fix: "Remove `outline: none`, or draw a ring of your own with `:focus-visible`, where nothing clips it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    let stops = evidence
        .access
        .indicators
        .get()?
        .iter()
        .filter_map(|indicator| Some((snapshot.node(indicator.node)?, indicator)));
    judge_each(findings, stops, ("Tab stop", "with visible focus"), |(node, indicator)| {
        let finding = match indicator.shows.get() {
            Ok(true) => return None,
            Ok(false) if indicator.out_of_sight => Observation::fail("it takes the focus while out of sight")
                .fix("Show it when it has the focus, or hide it with `visibility: hidden` or `inert` so that Tab passes it by."),
            Ok(false) => Observation::fail("nothing changes when it takes the focus").property("outline-style"),
            Err(reason) => return Some(Observation::skip(reason.to_string()).on(node)),
        };
        let seen_in = if indicator.by_pixels { Basis::Screenshot } else { Basis::ComputedStyle };
        Some(finding.expected("a visible change").on(node).basis(&[Basis::Interaction, seen_in]).act("oj04fd"))
    });
    Ok(())
}
