use std::collections::HashSet;

use sitegauge_core::evidence::{Content, Request, RequestEnd, ResourceKind};
use sitegauge_core::site;
use sitegauge_core::text::count;
use sitegauge_core::words::FAILURE;

use crate::prelude::*;

check! {
    /// Everything that the page loads arrives.
    ///
    /// Fails for a script, style sheet, font or image from any host, and for a fetch from the site's own, that did
    /// not. Preflights, ads, trackers and the browser's own favicon request are ignored. A fetch answered with 401
    /// or 403 only warns, since a page may ask who is signed in. A request that safe mode held is skipped, if the
    /// page tells of a failure.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Loans</h1><link rel="stylesheet" href="stlye.css">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Loans</h1><link rel="stylesheet" href="style.css">
    /// ```
    "page.resource",
    needs: &[Need::Activity, Need::Scroll],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    fix: "Correct the address or restore the file. Remove the reference if the page does not need it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let activity = evidence.activity.get()?;
    let (requests, page) = (&activity.requests, evidence.final_url());
    let arrived = |request: &&Request| request.end == RequestEnd::Finished && request.problem().is_none();
    let arrived: HashSet<_> = requests.iter().filter(arrived).map(|request| &request.url).collect();
    // A page that does not know where its server is mounted tries several folders.
    let was_found_higher_up = |request: &Request| {
        let is_its_end = |url: &&url::Url| url.path().len() > 1 && request.url.path().ends_with(url.path());
        request.status == Some(404) && arrived.iter().any(|url| url.path() != request.url.path() && is_its_end(url))
    };
    for request in
        requests.iter().filter(|request| !arrived.contains(&request.url) && !activity.is_tracker(&request.url))
    {
        let (what, cost) = match request.kind {
            _ if request.method == "OPTIONS" || request.url.path().contains("favicon") => continue,
            ResourceKind::Script => ("script", "what it drives does not work"),
            ResourceKind::Style => ("style sheet", "its styles are missing"),
            ResourceKind::Font => ("font", "text shows in a fallback font"),
            ResourceKind::Image => ("image", "the picture is missing"),
            ResourceKind::Fetch if was_found_higher_up(request) => continue,
            ResourceKind::Fetch if site::same_site(&request.url, page) => ("request", "its data is missing"),
            _ => continue,
        };
        let name = site::name_of(&request.url, page);
        if request.status == Some(429) {
            findings.add(
                Observation::skip(format!("the server kept answering 429, too many requests, for {name}"))
                    .subject(name),
            );
        } else if let Some(problem) = request.problem() {
            let asks_who = request.kind == ResourceKind::Fetch && matches!(request.status, Some(401 | 403));
            let status = if asks_who { Status::Warn } else { Status::Fail };
            let finding = Observation::new(status, format!("the {what} {name} failed ({problem}), so {cost}"));
            findings
                .add(finding.subject(name).measured("url", request.url.as_str()).measured("status", request.status));
        } else if let RequestEnd::Refused(reason) = &request.end {
            findings.add(Observation::skip(reason).subject(reason));
        }
    }
    let tells_of_a_failure = || evidence.markup().is_ok_and(|page| FAILURE.is_in(&Content::of(page).text));
    if let Some(held) = activity.hindrance(page).filter(|_| tells_of_a_failure()) {
        findings.add(held.skip().subject(held.request.pattern()));
    }
    if findings.iter().all(|finding| !finding.status().is_flagged()) {
        // A page that was not seen to its end may ask for more.
        evidence.markup()?;
        findings.add(Observation::pass(format!("{} arrived", count(arrived.len(), "resource"))));
    }
    Ok(())
}
