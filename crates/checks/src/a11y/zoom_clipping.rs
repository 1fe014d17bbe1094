use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;

use super::quoted;
use crate::prelude::*;

check! {
    /// No text is cut off at 200% zoom.
    ///
    /// The page is laid out 640 by 512 px, as a window of 1280 by 1024 px is at that zoom. Text that ends in an
    /// ellipsis or after a whole line is cut on purpose, and passes. So does text that is wholly hidden.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="width: 30vw; overflow: hidden; white-space: nowrap">We lend garden tools for a whole week.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="width: 30vw">We lend garden tools for a whole week.</p>
    /// ```
    "a11y.zoom-clipping",
    needs: &[Need::Markup, Need::Access(AccessNeed::Zoom)],
    pillar: Pillar::Accessibility,
    wcag: &["1.4.4"],
    act: &["59br37"],
    personas: &[Persona::LowVisionUser],
    fix: "Let the box grow with its text: use `min-height` in place of `height`, let lines wrap, or let it scroll.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    for clipping in evidence.access.clipped.get()? {
        let across = if clipping.marks_cut { 0.0 } else { clipping.across };
        let lost = across.max(if clipping.whole_lines { 0.0 } else { clipping.down }).ceil();
        let Some(node) = snapshot.node(clipping.node).filter(|_| lost > 0.0) else { continue };
        let finding = Observation::warn(format!("at 200% zoom it cuts {lost} px off {}", quoted(&clipping.text)))
            .cause(format!("{} cuts off text at 200% zoom", node.describe()))
            .property(if across > 0.0 { "overflow-x" } else { "overflow-y" });
        findings.add(finding.on(node).measured("pixels", lost).basis(&[Basis::ComputedStyle]).act("59br37"));
    }
    if findings.is_empty() {
        findings.add(Observation::pass("no text is cut off at 200% zoom"));
    }
    Ok(())
}
