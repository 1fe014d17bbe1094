use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

use super::judge_each;
use crate::prelude::*;

check! {
    /// The page does not turn itself back when the device is turned.
    ///
    /// A screen that is fixed to a wheelchair cannot be turned to suit a page. Elements that a style rule transforms
    /// in one orientation are measured in both. Style sheets from another origin cannot be searched for such rules.
    ///
    /// Bad:
    ///
    /// ```html
    /// <style>@media (orientation: portrait) { body { transform: rotate(90deg) } }</style><h1>Tools</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <style>@media (orientation: portrait) { body { margin: 0 } }</style><h1>Tools</h1>
    /// ```
    "a11y.orientation",
    needs: &[Need::Markup, Need::Access(AccessNeed::Rotation)],
    pillar: Pillar::Accessibility,
    wcag: &["1.3.4"],
    act: &["b33eff"],
    fix: "Remove the rotation, and let the layout adapt to both orientations.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    judge_each(findings, evidence.access.rotations.get()?, ("element", "turning with the device"), |rotation| {
        let turn = (rotation.landscape - rotation.portrait).rem_euclid(180.0);
        let node = snapshot.node(rotation.node).filter(|_| (turn - 90.0).abs() < 1.0)?;
        // An arrow that points along the layout may well turn with it.
        let status = if node.text().is_empty() && node.rect().area() < 10_000.0 { Status::Warn } else { Status::Fail };
        let finding = Observation::new(status, "it is turned by 90 degrees between portrait and landscape");
        Some(finding.on(node).basis(&[Basis::ComputedStyle]).act("b33eff"))
    });
    Ok(())
}
