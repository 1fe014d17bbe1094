use sitegauge_core::evidence::ControlKind;

use super::{dead, excuses, judge_each, worked};
use crate::prelude::*;

check! {
    /// A click on each button does something.
    ///
    /// Covers buttons, `role=button`, `summary`, links to `#`, and whatever else looks and listens like a button.
    /// It fails when nothing follows but a ripple or the closing of its menu; when its own request answers 5xx or 404;
    /// and when it throws, or leaves a blank page or an error screen. Each failure is seen twice, the second time on a
    /// fresh page. A write that safe mode held passes as wired. One that announces `aria-expanded` must show its panel. A disabled button is `info`; one that is
    /// unsafe, hidden or has nothing to do in the page's first state is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button>Show fees</button><p id="fees" hidden>£20</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="fees.hidden = false">Show fees</button><p id="fees" hidden>£20</p>
    /// ```
    "control.button",
    needs: &[Need::Buttons],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    fix: "Attach the handler that it is missing, or remove the button.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Button, |control, click| match () {
        _ if excuses::lacks_panel(click) && excuses::doubt(click).is_none() => {
            Observation::fail("it says that it is expanded, but shows no panel")
                .expected("its panel")
                .until(Claim::Reveals)
        }
        _ if click.effects.is_empty() => dead(evidence, control, click, "a click").expected("some effect"),
        _ => worked(click),
    })
}
