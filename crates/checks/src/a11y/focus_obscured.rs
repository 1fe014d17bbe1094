use crate::prelude::*;
use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

check! {
    /// No fixed or sticky bar wholly hides the control that has the focus.
    ///
    /// The first 200 stops get the focus in turn, forwards and then backwards. A browser does not scroll to what is already
    /// within the window, so a stop under a bar stays there. Each bar is reported once.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="about.html">About</a>
    /// <header style="position: fixed; inset: 0 0 auto; height: 60px; background: tan">Tools</header>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <header style="position: sticky; top: 0; height: 60px; background: tan">Tools</header>
    /// <a href="about.html">About</a>
    /// ```
    "a11y.focus-obscured",
    needs: &[Need::Markup, Need::Access(AccessNeed::Obscured)],
    wcag: &["2.4.11"],
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Set `scroll-padding-top` or `scroll-padding-bottom` on `html` to the height of the bar.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    for (index, obscuring) in evidence.access.obscured.get()? {
        let key = if obscuring.backwards { "Shift+Tab" } else { "Tab" };
        let finding = Observation::fail(format!("{} hides it when {key} reaches it", obscuring.bar))
            .cause(format!("{} hides the focus", obscuring.bar))
            .basis(&[Basis::Interaction, Basis::ComputedStyle]);
        findings.extend(snapshot.node(*index).map(|node| finding.on(node)));
    }
    if findings.is_empty() {
        findings.add(Observation::pass("no bar hides the focus"));
    }
    Ok(())
}
