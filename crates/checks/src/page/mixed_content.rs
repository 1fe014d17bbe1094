use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::site;
use url::Url;

use crate::prelude::*;

check! {
    /// An `https:` page loads nothing over `http:`.
    ///
    /// Browsers block such scripts, styles, frames and fetches, which fails. They try pictures and media over
    /// `https:` instead, which warns. Loopback addresses count as secure.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Loans</h1><script src="http://cdn.example.com/app.js"></script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Loans</h1><script src="https://cdn.example.com/app.js"></script>
    /// ```
    "page.mixed-content",
    severity: Severity::High,
    fix_order: FixOrder::Page,
    fix: "Load it from an https: address.",
    needs: &[Need::Markup, Need::Activity],
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    if evidence.final_url().scheme() != "https" {
        findings.add(Observation::info("the page is not served over https:"));
        return Ok(());
    }
    let mut named = Vec::new();
    for node in snapshot.elements() {
        let (attribute, blocked) = match node.tag() {
            "script" | "iframe" | "embed" => ("src", true),
            "object" => ("data", true),
            "link" if node.attr("rel").is_some_and(|rel| rel.to_lowercase().contains("stylesheet")) => ("href", true),
            "img" | "audio" | "video" | "source" => ("src", false),
            _ => continue,
        };
        if let Some(url) = node.url_attr(attribute).filter(is_insecure) {
            findings.add(observe(&url, blocked).on(node));
            named.push(url);
        }
    }
    let requests = evidence.activity.get().into_iter().flat_map(|activity| &activity.requests);
    for request in requests.filter(|request| request.kind != ResourceKind::Document && is_insecure(&request.url)) {
        if !named.contains(&request.url) {
            findings.add(observe(&request.url, !matches!(request.kind, ResourceKind::Image | ResourceKind::Media)));
        }
    }
    if findings.is_empty() {
        let seen = if evidence.activity.get().is_ok() { "everything loads" } else { "all that the markup names loads" };
        findings.add(Observation::pass(format!("{seen} over https:")));
    }
    Ok(())
}

fn observe(url: &Url, blocked: bool) -> Observation {
    let (status, fate) = if blocked { (Status::Fail, "block it") } else { (Status::Warn, "try https: instead") };
    Observation::new(status, format!("{url} is insecure, so browsers {fate}"))
        .subject(url.as_str())
        .expected("an https: address")
}

fn is_insecure(url: &Url) -> bool {
    url.scheme() == "http" && !site::is_loopback(url)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{page, statuses};

    #[test]
    fn blocked_assets_fail_upgraded_ones_warn_and_links_are_fine() {
        let html = "<script src=http://example.org/a.js></script><img src=http://example.org/a.png>";
        assert_eq!(statuses(&Rule, &page(html)), [Status::Fail, Status::Warn]);
        assert_eq!(statuses(&Rule, &page("<a href=http://example.org/>a</a><img src=/a.png>")), [Status::Pass]);
    }
}
