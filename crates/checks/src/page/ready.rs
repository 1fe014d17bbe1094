use sitegauge_core::evidence::Unready;

use crate::prelude::*;

check! {
    /// The page becomes ready to be judged.
    ///
    /// It is ready when its own requests and scripts have answered, its DOM is quiet, and no spinner, skeleton or
    /// `aria-busy` stands in for its content. While something of its own is under way it gets the whole time-out;
    /// with nothing under way, a spinner gets 4 s. Otherwise this warns and names what was pending, and the checks
    /// that need the page's content are skipped. A page that waits for a request which safe mode held is skipped too.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Loans</h1><progress></progress>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Loans</h1><p>You have no loans.</p>
    /// ```
    "page.ready",
    needs: &[Need::Activity],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    since: 1,
    fix: "Make the named request answer, or raise the time-out if it is only slow.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let held = evidence.activity.get().ok().and_then(|activity| activity.hindrance(evidence.final_url()));
    for (viewport, unready) in evidence.unready.get()? {
        let finding = match (unready, &held) {
            (Unready::Spinner(_) | Unready::Absent(_), Some(held)) => held.skip(),
            _ => Observation::warn(unready.to_string()).expected("its content"),
        };
        findings.add(finding.at(viewport));
    }
    if findings.is_empty() {
        findings.add(Observation::pass("it became ready"));
    }
    Ok(())
}
