use sitegauge_core::site::{registrable_domain, same_site};

use crate::prelude::*;

check! {
    /// The page stays on its own site.
    ///
    /// Warns when redirects end on another registrable domain, by the public suffix list. `www.` and other
    /// subdomains are the same site.
    ///
    /// Bad:
    ///
    /// ```html
    /// <script>location.replace("https://example.org/about.html")</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <script>location.replace("about.html")</script>
    /// ```
    "page.redirect",
    needs: &[],
    fix_order: FixOrder::Page,
    fix: "If the site has moved, audit and link to its new address. Otherwise check who controls the domain.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let load = evidence.load.get()?;
    let (asked, reached) = (registrable_domain(&evidence.url), registrable_domain(&load.final_url));
    findings.add(match &load.error {
        _ if !same_site(&evidence.url, &load.final_url) => {
            Observation::warn(format!("it redirects to {reached}")).expected(format!("a page on {asked}"))
        }
        Some(_) => Observation::skip("the page did not load"),
        None => Observation::pass(format!("it stays on {asked}")),
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use sitegauge_core::Part;
    use sitegauge_core::evidence::Load;

    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn only_another_domain_warns() {
        for (end, status) in [("https://www.example.com/", Status::Pass), ("https://example.org/", Status::Warn)] {
            let mut evidence = page("");
            evidence.load = Part::of(Load::answered(end.parse().unwrap(), 200));
            assert_eq!(statuses(&Rule, &evidence), [status]);
        }
    }
}
