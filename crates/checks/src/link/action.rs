use sitegauge_core::evidence::Answer;
use sitegauge_core::site;

use crate::prelude::*;

check! {
    /// Outbound links to book, order, schedule, donate, get tickets or find the way open a working page.
    ///
    /// Up to six are opened in a fresh tab. A blank page, a 4xx or a 5xx fails; a bot wall is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="https://example.org/gone.html">Book a visit</a>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="https://example.org/about.html">Book a visit</a>
    /// ```
    "link.action",
    needs: &[Need::ActionLinks],
    severity: Severity::Critical,
    fix_order: FixOrder::Links,
    fix: "Point the link at the provider's current page, and check that the account there is still active.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    evidence.rendered()?;
    for link in &evidence.links.get()?.links {
        let Some(opened) = &link.opened else { continue };
        let name = site::name_of(&link.url, evidence.final_url());
        let finding = match &opened.answer {
            Answer::Untested(reason) => Observation::skip(reason),
            Answer::Received(load) => match load.problem() {
                Some(problem) => Observation::fail(format!("{name}: {problem}")),
                None if opened.content.is_blank() => Observation::fail(format!("{name} is blank")),
                None => Observation::pass(format!("{name} shows a page")),
            },
        };
        findings.add(finding.on(link.target.clone()).measured("url", link.url.as_str()));
    }
    Ok(())
}
