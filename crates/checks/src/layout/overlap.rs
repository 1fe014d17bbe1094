use sitegauge_core::evidence::FlawKind;

use super::flaws::judge_flaws;
use crate::prelude::*;

check! {
    /// No text is drawn over other text, a control, an icon or a bar, and no text or control is partly hidden by a neighbour,
    /// at any width from 320 to 1,920 px.
    ///
    /// Boxes raise a doubt, and pixels decide it on a fresh load. Badges, captions on pictures, carousels, sticky bars, open
    /// menus and dialogs are meant.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>Opening hours</p><p style="margin-top: -34px">Tuesday and Saturday</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>Opening hours</p><p>Tuesday and Saturday</p>
    /// ```
    "layout.overlap",
    needs: &[Need::Viewports, Need::Widths],
    severity: Severity::High,
    pillar: Pillar::Responsiveness,
    fix_order: FixOrder::Layout,
    in_states: true,
    since: 2,
    fix: "Let the two wrap or stack at these widths, in place of a fixed size, offset or position.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_flaws(evidence, findings, [FlawKind::Overlap, FlawKind::Covered], "no text lies under or over anything")
}
