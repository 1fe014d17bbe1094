use sitegauge_core::site::is_loopback;

use crate::prelude::*;

check! {
    /// The page answers with a document.
    ///
    /// A 4xx or 5xx status, a redirect or reload loop, a TLS or connection error and a time-out each fail, with
    /// the cause. An address that the traffic policy refuses is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <script>location.reload()</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tool library</h1>
    /// ```
    "page.load",
    needs: &[],
    severity: Severity::Critical,
    fix_order: FixOrder::Load,
    fix: "Make the address answer with its page, or correct the address.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let load = evidence.load.get()?;
    let elsewhere = if load.final_url == evidence.url { String::new() } else { format!(" at {}", load.final_url) };
    let finding = match load.problem() {
        Some(reason) if load.refused => Observation::skip(reason),
        Some(problem) => {
            let failure = Observation::fail(format!("{problem}{elsewhere}")).expected("a page with a 2xx status");
            match load.status.is_none() && is_loopback(&load.final_url) {
                true => {
                    failure.fix("Start your server if it is not running, and see that this is its address and port.")
                }
                false => failure,
            }
        }
        None => Observation::pass(format!("HTTP {}{elsewhere}", load.status.unwrap_or_default())),
    };
    findings.add(finding.measured("status", load.status).measured("final_url", load.final_url.as_str()));
    Ok(())
}
