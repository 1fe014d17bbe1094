use crate::prelude::*;

check! {
    /// The page becomes ready to be judged.
    ///
    /// It is ready when its own requests and scripts have answered, its DOM is quiet, and no spinner, skeleton or
    /// `aria-busy` stands in for its content. While something of its own is under way it gets the whole time-out;
    /// with nothing under way, a spinner gets 4 s. Otherwise this warns and names what was pending, and the checks
    /// that need the page's content are skipped.
    "page.ready",
    needs: &[Need::Activity],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    since: 1,
    fix: "Make the named request answer, or raise the time-out if it is only slow.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for (viewport, unready) in evidence.unready.get()? {
        findings.add(Observation::warn(unready.to_string()).expected("its content").at(viewport));
    }
    if findings.is_empty() {
        findings.add(Observation::pass("it became ready"));
    }
    Ok(())
}
