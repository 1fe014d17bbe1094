use std::collections::{BTreeSet, HashSet};

use sitegauge_core::Confidence;

use crate::prelude::*;

check! {
    /// Margins and paddings are multiples of one unit.
    ///
    /// It takes the distinct whole-pixel values from 4 to 128 px and tries units of 4, 5 and 6 px. It warns when the
    /// best unit leaves at least six values, and over half of them, unexplained. Fractions come from `em` and
    /// percentages, which follow a scale of their own.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="margin: 7px; padding: 9px">Spades</p><p style="margin: 11px; padding: 13px">Rakes</p>
    /// <p style="margin: 17px; padding: 19px">Hoes</p><p style="margin: 23px; padding: 29px">Saws</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="margin: 8px; padding: 12px">Spades</p><p style="margin: 16px; padding: 24px">Rakes</p>
    /// ```
    "design.spacing",
    needs: &[Need::Viewports],
    styles: &STYLES,
    pillar: Pillar::Hierarchy,
    personas: &[Persona::DesignCritic],
    fix: "Take every margin, padding and gap from one scale, such as 4, 8, 12, 16, 24, 32 and 48 px.",
}

const STYLES: [&str; 3] = ["margin-bottom", "padding-top", "padding-left"];
const FEW_STRAYS: usize = 5;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.first_view()?;
    let mut seen = HashSet::new();
    let shown = view.snapshot.elements().filter(|node| node.in_main_frame() && node.is_shown());
    let lengths =
        shown.filter(|node| seen.insert(node.style_id())).flat_map(|node| STYLES.map(|side| node.number(side)));
    let whole = lengths.flatten().filter(|length| (4.0..=128.0).contains(length) && length.fract() == 0.0);
    let values: BTreeSet<u32> = whole.map(|length| length as u32).collect();
    let strays = |unit: u32| values.iter().filter(move |value| !value.is_multiple_of(unit));
    let unit = [4, 5, 6].into_iter().min_by_key(|unit| strays(*unit).count()).unwrap_or(4);
    let (off, all) = (strays(unit).count(), values.len());
    let finding = if off > FEW_STRAYS && off * 2 > all {
        let listed: Vec<_> = strays(unit).take(12).map(u32::to_string).collect();
        Observation::warn(format!("{off} of {all} spacings fit no unit, such as {} px", listed.join(", ")))
            .expected("spacing on one unit")
            .cause("spacing that follows no unit")
            .confidence(if off * 3 > all * 2 { Confidence::Medium } else { Confidence::Low })
    } else {
        Observation::pass(format!("{} of {all} spacings are multiples of {unit} px", all - off))
    };
    findings.add(finding.measured("unit_px", unit).measured("values", Vec::from_iter(values)).at(&view.viewport));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    #[test]
    fn a_scale_may_have_a_few_strays() {
        let judged = |values: [u32; 8]| {
            statuses(&Rule, &desktop(&values.map(|px| format!("<p style='padding-top:{px}px'></p>")).concat()))[0]
        };
        assert_eq!(judged([5, 10, 15, 25, 30, 50, 7, 13]), Status::Pass);
        assert_eq!(judged([7, 11, 13, 17, 19, 23, 8, 16]), Status::Warn);
    }
}
