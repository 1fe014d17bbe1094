use sitegauge_core::evidence::{ControlKind, Outcome};

use crate::prelude::*;

check! {
    /// Fixed and sticky bars leave the page readable.
    ///
    /// Warns when they take over a third of a phone's screen, and when a link to a place on the page leaves the start
    /// of its target under one.
    ///
    /// Bad:
    ///
    /// ```html
    /// <header style="position: sticky; top: 0; height: 50vh; background: tan">Tools</header>
    /// <p style="height: 300vh">Spades</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <header style="position: sticky; top: 0; height: 3em; background: tan">Tools</header>
    /// <p style="height: 300vh">Spades</p>
    /// ```
    "layout.sticky-cover",
    needs: &[Need::Viewports, Need::Scroll, Need::Jumps],
    severity: Severity::High,
    pillar: Pillar::Responsiveness,
    fix_order: FixOrder::Layout,
    fix: "Set scroll-padding-top on the root to the height of the bar.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    evidence.rendered()?;
    findings.add(on_a_phone(evidence).unwrap_or_else(|missing| Observation::skip(missing.to_string())));
    for control in evidence.controls.get()?.controls.iter().filter(|control| control.kind == ControlKind::Jump) {
        let Outcome::Operated(operation) = &control.outcome else { continue };
        let finding = match operation.jump.as_ref().map(|jump| (&jump.hidden_by, jump.in_view)) {
            Some((Some(bar), _)) => {
                Observation::warn(format!("its target lands under {bar}")).expected("the target below the bar")
            }
            Some((None, true)) => Observation::pass("no bar hides its target"),
            _ => continue,
        };
        findings.add(finding.on(control.target.clone()).at(&control.viewport));
    }
    Ok(())
}

fn on_a_phone(evidence: &Evidence) -> Result<Observation, Missing> {
    let view = evidence.phone_view()?;
    let scroll = view.scroll.get()?;
    let percent = (scroll.pinned_share * 100.0).round();
    let finding = match scroll.pinned_share > 1.0 / 3.0 {
        true => Observation::warn(format!("{percent}% of the screen stays under {}", scroll.pinned.join(", ")))
            .expected("at most a third of the screen")
            .fix("Make the bars shorter on a phone, or let them scroll away there."),
        false => Observation::pass(format!("fixed and sticky bars take {percent}% of the screen")),
    };
    Ok(finding.measured("share", scroll.pinned_share).at(&view.viewport))
}

#[cfg(test)]
mod tests {
    use sitegauge_core::Part;
    use sitegauge_core::evidence::{Controls, Scroll};

    use super::*;
    use crate::design::sketch::phone;
    use crate::testing::statuses;

    #[test]
    fn bars_may_take_a_third_of_a_phone() {
        for (pinned_share, status) in [(0.3, Status::Pass), (0.4, Status::Warn)] {
            let mut page = phone("<p>Hello</p>");
            page.controls = Part::of(Controls::default());
            page.views.get_mut().unwrap()[0].scroll = Part::of(Scroll { pinned_share, ..Scroll::default() });
            assert_eq!(statuses(&Rule, &page), [status]);
        }
    }
}
