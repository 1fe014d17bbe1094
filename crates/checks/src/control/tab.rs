use sitegauge_core::evidence::ControlKind;

use super::{dead, excuses, judge_each, worked};
use crate::prelude::*;

check! {
    /// Each tab can be activated, and so can the tabs inside its panel.
    ///
    /// Tabs are taken in A to Z order. One passes when the address or the shown content changes, and fails when it is
    /// selected and no new panel shows. One that needs a request which safe mode held is skipped.
    /// `measured.path` reads `Parent > Child`, and the report holds the tree of tabs found and activated.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button role="tab">Fees</button><p id="panel">Rules</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button role="tab" onclick="panel.innerText = 'Fees'">Fees</button><p id="panel">Rules</p>
    /// ```
    "control.tab",
    needs: &[Need::Tabs],
    severity: Severity::High,
    fix_order: FixOrder::Tabs,
    fix: "Wire the tab to its panel: select it and show the panel on a click.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Tab, |control, click| {
        match (click.effects.is_empty(), click.selected) {
            _ if click.newly_selected && !click.shows_new && excuses::doubt(click).is_none() => {
                Observation::fail("it is selected, but no new panel shows").expected("its panel").until(Claim::Reveals)
            }
            (false, _) => worked(click),
            (true, true) => Observation::pass("it is selected"),
            (true, false) => {
                dead(evidence, control, click, "a click on the tab").expected("the tab selected, or its panel shown")
            }
        }
    })
}
