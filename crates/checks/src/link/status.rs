use sitegauge_core::evidence::{Answer, Fault, Outcome, Untested};
use sitegauge_core::site;
use sitegauge_core::text::count;

use crate::page::error_screen::{error_message, is_meant};
use crate::prelude::*;

check! {
    /// Every link leads to a page.
    ///
    /// Each distinct address is asked for once a run, following redirects, with the page's cookies and those set on
    /// the way. The site's own links get a GET; outside links get a HEAD, and a GET when that does not succeed.
    /// An app's own routes are opened in the browser, and fail if they show a not-found or crash screen.
    /// `Retry-After` is honoured. A bot wall, a login and a lasting 429 are skipped, and an outside host that only
    /// times out is a warning.
    ///
    /// Bad:
    ///
    /// ```html
    /// <a href="abuot.html">About</a>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <a href="about.html">About</a>
    /// ```
    "link.status",
    needs: &[Need::LinkStatus],
    severity: Severity::High,
    fix_order: FixOrder::Links,
    fix: "Correct the address, restore the page, or remove the link.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let (links, page) = (evidence.links.get()?, evidence.final_url());
    // A script may complete the address of a link that exploring never brought into view.
    let never_shows = |selector: &str| {
        let mut controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
        !evidence.states.is_empty()
            && controls
                .any(|it| it.target.selector == selector && matches!(it.outcome, Outcome::Untested(Untested::Hidden)))
    };
    for link in &links.links {
        let name = site::name_of(&link.url, page);
        let finding = match &link.answer {
            None => continue,
            Some(Answer::Untested(reason)) => Observation::skip(reason),
            Some(Answer::Received(load)) => {
                let redirected = !site::same_document(&load.final_url, &link.url);
                let end =
                    if redirected { format!(" at {}", site::name_of(&load.final_url, page)) } else { String::new() };
                let finding = match load.problem() {
                    None if let Some(message) =
                        link.route.as_ref().and_then(error_message).filter(|_| !is_meant(&link.url)) =>
                    {
                        Observation::fail(format!("{name}: an error screen, \"{message}\"")).expected("a page")
                    }
                    None => Observation::pass(format!("{name}: HTTP {}{end}", load.status.unwrap_or_default())),
                    Some(problem) => {
                        let may_be_a_tarpit = load.fault == Some(Fault::TimedOut) && !site::same_site(&link.url, page);
                        let status = if may_be_a_tarpit || never_shows(&link.target.selector) {
                            Status::Warn
                        } else {
                            Status::Fail
                        };
                        Observation::new(status, format!("{name}: {problem}{end}")).expected("a page")
                    }
                };
                finding.measured("status", load.status)
            }
        };
        findings.add(finding.on(link.target.clone()).via(&link.via).measured("url", link.url.as_str()));
    }
    if links.over_budget > 0 {
        let left = count(links.over_budget, "link");
        findings.add(
            Observation::info(format!("{left} over budget; --deep tests more"))
                .measured("count", links.over_budget)
                .measured("over_budget", links.over_budget),
        );
    }
    Ok(())
}
