use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;
use sitegauge_core::site;

use super::repeats::Repeats;
use crate::prelude::*;

check! {
    /// Where a page repeats blocks from other pages, a heading and a landmark mark where its own content is.
    ///
    /// One linked page of the site is fetched, and text that both have counts as repeated. WCAG asks for any one way
    /// past it: a heading, a landmark, a skip link or a control that folds the block. The finding says whether the
    /// page has one.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>The Mill Lane tool library: <a href="about.html">About</a></p>
    /// <div>We lend spades, rakes and ladders.</div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>The Mill Lane tool library: <a href="about.html">About</a></p>
    /// <main><h1>Tools</h1>We lend spades, rakes and ladders.</main>
    /// ```
    "a11y.bypass",
    needs: &[Need::Markup, Need::Access(AccessNeed::LinkedPage)],
    pillar: Pillar::Accessibility,
    wcag: &["2.4.1"],
    act: &["cf77f2", "047fe0", "b40fd1", "3e12e1"],
    fix: "Put the page's own content in `main`, and start it with a visible heading.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(repeats) = Repeats::of(evidence)? else { return Ok(()) };
    let other = site::name_of(&repeats.linked.url, evidence.final_url());
    let (heading, landmark) = (repeats.has_heading(), repeats.has_landmark());
    let lacking = match (heading, landmark) {
        (true, true) => {
            findings.add(Observation::pass(format!("a heading and a landmark follow what it shares with {other}")));
            return Ok(());
        }
        (true, false) => "no landmark",
        (false, true) => "no visible heading",
        (false, false) => "no visible heading and no landmark",
    };
    let may_fold = repeats.has_scripted_control();
    let no_way = !heading && !landmark && !may_fold && !repeats.has_link();
    let more = if no_way { ", and nothing else leads past it" } else { "" };
    let finding = Observation::warn(format!("{lacking} marks the content after what it shares with {other}{more}"))
        .expected("a heading and a landmark")
        .cause(lacking)
        .basis(&[Basis::Markup]);
    let rules = [("047fe0", !heading), ("b40fd1", !landmark), ("3e12e1", !may_fold), ("cf77f2", no_way)];
    findings.add(rules.iter().filter(|(_, failed)| *failed).fold(finding, |finding, (rule, _)| finding.act(rule)));
    Ok(())
}
