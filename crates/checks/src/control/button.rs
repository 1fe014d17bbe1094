use sitegauge_core::evidence::ControlKind;

use super::{dead, excuses, judge_each, worked};
use crate::prelude::*;

check! {
    /// A click on each button does something.
    ///
    /// Covers buttons, `role=button`, `summary`, links to `#`, and whatever else looks and listens like a button.
    /// Any effect passes. A button fails only when the click landed and nothing followed, twice, the second time on a
    /// fresh page. One that announces `aria-expanded` must show its panel. A disabled button is `info`; one that is
    /// unsafe, hidden or has nothing to do in the page's first state is skipped.
    "control.button",
    needs: &[Need::Buttons],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    fix: "Attach the handler that it is missing, or remove the button.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Button, |control, click| match () {
        _ if excuses::lacks_panel(click) && excuses::doubt(click).is_none() => {
            Observation::fail("it says that it is expanded, but shows no panel").expected("its panel")
        }
        _ if click.effects.is_empty() => dead(evidence, control, click, "a click").expected("some effect"),
        _ => worked(click),
    })
}
