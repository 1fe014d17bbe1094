use sitegauge_core::evidence::{Content, ResourceKind};
use sitegauge_core::text::count;

use crate::prelude::*;

check! {
    /// The page shows something.
    ///
    /// Fails for a page that loads and then shows next to nothing, such as an app that never draws into its `#app`,
    /// `#root` or `#__next`. A page that is all picture or canvas is not blank. Navigation and a footer around an
    /// empty app are a warning.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div id="root"></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <div id="root"><h1>Tool library</h1></div>
    /// ```
    "page.blank",
    needs: &[Need::Markup, Need::Activity],
    styles: Content::STYLES,
    severity: Severity::Critical,
    fix_order: FixOrder::Page,
    fix: "Look at the script errors and failed resources of this page: one of them usually stops the app from drawing.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let content = Content::of(&evidence.first_view()?.snapshot);
    let activity = evidence.activity.get()?;
    let refused = activity.refused(ResourceKind::Script).or_else(|| activity.refused(ResourceKind::Fetch));
    let mount = content.empty_mount.as_ref().map(|mount| format!("; {mount} is empty")).unwrap_or_default();
    let letters = count(content.letters, "letter");
    let finding = match refused.and_then(|request| request.url.host_str()) {
        _ if !content.is_blank() && !content.is_only_furniture() => Observation::pass("it shows content"),
        _ if let Some(held) = activity.hindrance(evidence.final_url()) => held.skip(),
        Some(host) => Observation::skip(format!("it may need {host}, which was not contacted")),
        None if content.is_blank() => Observation::fail(format!("it shows {letters} and no picture{mount}")),
        None => Observation::warn(format!("it shows only its navigation, banner and footer{mount}")),
    };
    findings.add(finding.expected("visible content").measured("letters", content.letters));
    Ok(())
}
