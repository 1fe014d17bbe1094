use sitegauge_core::evidence::access::{AccessNeed, Graphic};
use sitegauge_core::finding::Basis;
use sitegauge_scoring::contrast::shown;

use super::judge_each;
use crate::prelude::*;

check! {
    /// A field's edge, a lone icon and a focus indicator reach 3:1.
    ///
    /// One of each kind is read from a screenshot, at its strongest pixel. A shortfall warns, since WCAG asks for this only
    /// where nothing else shows the control or its state.
    ///
    /// Bad:
    ///
    /// ```html
    /// <label>Tool <input style="border: 1px solid #eee"></label>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <label>Tool <input style="border: 1px solid #666"></label>
    /// ```
    "a11y.non-text-contrast",
    needs: &[Need::Markup, Need::Access(AccessNeed::Graphics)],
    styles: &["border-bottom-width"],
    wcag: &["1.4.11"],
    pillar: Pillar::Accessibility,
    since: 1,
    in_states: true,
    fix: "Darken or lighten it until it has 3:1 against what lies beside it.",
}

const LEAST: f64 = 3.0;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    let measured = evidence
        .access
        .graphics
        .get()?
        .iter()
        .filter_map(|(index, graphic, ratio)| Some((snapshot.node(*index)?, graphic, *ratio)));
    judge_each(findings, measured, ("graphic", "with 3:1 or more"), |(node, graphic, ratio)| {
        let part = match graphic {
            Graphic::Field => "the field's edge",
            Graphic::Icon => "the icon",
            Graphic::Focus => "the focus indicator",
        };
        let finding = Observation::warn(format!("{part} has {:.2}:1", shown(ratio))).expected("at least 3:1");
        let finding = finding.cause(format!("{part} is too faint")).measured("ratio", shown(ratio));
        (ratio < LEAST).then(|| finding.on(node).subject(part).basis(&[Basis::Screenshot]))
    });
    Ok(())
}
