use sitegauge_core::evidence::{ControlKind, Outcome};

use crate::prelude::*;

check! {
    /// No other layer takes a control's clicks.
    ///
    /// Fails when something lies over a control wherever it is scrolled to, on a desktop or a phone, and names that layer. The control's own
    /// label or child, a layer that lets clicks through, and an open dialog do not count.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button>Borrow</button><div style="position: fixed; inset: 0"></div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button>Borrow</button><div style="position: fixed; inset: 0; pointer-events: none"></div>
    /// ```
    "control.covered",
    needs: &[Need::Cover],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    fix: "Give the named layer pointer-events: none, or move it below the control.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let mut reachable = 0;
    for control in evidence
        .controls
        .get()?
        .controls
        .iter()
        .filter(|control| !matches!(control.kind, ControlKind::Media | ControlKind::Field | ControlKind::List))
    {
        let finding = match &control.outcome {
            Outcome::Covered(layer) => Observation::fail(format!("{layer} takes its clicks"))
                .measured("layer", layer.as_str())
                .until(Claim::Lands),
            Outcome::Reachable | Outcome::Operated(_) | Outcome::Used(_) => {
                reachable += 1;
                Observation::pass("a click reaches it")
            }
            _ => continue,
        };
        findings.add(finding.on(control.target.clone()).at(&control.viewport).via(&control.via));
    }
    if reachable == 0 && findings.is_empty() {
        findings.add(Observation::info("no control could be aimed at"));
    }
    Ok(())
}
