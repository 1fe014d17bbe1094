use sitegauge_core::evidence::FlawKind;

use super::flaws::judge_flaws;
use crate::prelude::*;

check! {
    /// No text is cut off or spills out of its box, at any width from 320 to 1,920 px.
    ///
    /// Text with an ellipsis or a line clamp, text that can be scrolled to, and text for screen readers are fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="width: 60px; white-space: nowrap; overflow: hidden">Opening hours</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="width: 60px; white-space: nowrap; overflow: hidden; text-overflow: ellipsis">Opening hours</p>
    /// ```
    "layout.clipped",
    needs: &[Need::Viewports, Need::Widths],
    severity: Severity::High,
    pillar: Pillar::Responsiveness,
    fix_order: FixOrder::Layout,
    in_states: true,
    since: 2,
    fix: "Let the box grow or the text wrap, or end the text with an ellipsis.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_flaws(evidence, findings, [FlawKind::Cut, FlawKind::Spill], "no text is cut off")
}
