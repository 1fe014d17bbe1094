use super::html_root;
use super::semantics::{is_exposed, role};
use crate::prelude::*;

check! {
    /// The page marks its main content, its navigation and its footer as landmarks.
    ///
    /// A screen reader can jump between landmarks. A missing banner is counted but is no fault. `measured.present`
    /// is how many of the four the page has.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div><h1>Tools</h1></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <nav><a href="about.html">About</a></nav><main><h1>Tools</h1></main><footer>Mill Lane</footer>
    /// ```
    "a11y.landmarks",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.1", "2.4.1"],
    personas: &[Persona::ScreenReaderUser, Persona::KeyboardUser],
    good_enough: GoodEnough { measure: "present", least: 3 },
    fix: "Wrap the page's parts in `header`, `nav`, `main` and `footer`.",
}

/// Each landmark's role, and what to call it.
const LANDMARKS: [(&str, &str); 4] =
    [("main", "main"), ("navigation", "navigation"), ("banner", "banner"), ("contentinfo", "footer")];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let Some(root) = html_root(evidence)? else { return Ok(()) };
    let may_be =
        |node: &NodeRef<'_>| node.has_attr("role") || matches!(node.tag(), "main" | "nav" | "header" | "footer");
    let found: Vec<_> =
        root.descendants().filter(may_be).filter(|node| node.in_main_frame() && is_exposed(*node)).map(role).collect();
    let named = |present: bool| -> Vec<_> {
        LANDMARKS.iter().filter(|(role, _)| found.contains(role) == present).map(|(_, name)| *name).collect()
    };
    let (present, missing) = (named(true), named(false));
    let needed: Vec<_> = missing.iter().copied().filter(|name| *name != "banner").collect();
    let finding = match needed.is_empty() {
        true => Observation::pass(format!("it has these landmarks: {}", present.join(", "))),
        false => {
            Observation::warn(format!("no landmark for: {}", needed.join(", "))).expected("main, navigation and footer")
        }
    };
    findings.add(finding.measured("present", present.len()).measured("missing", missing));
    Ok(())
}
