use sitegauge_core::evidence::access::{AccessNeed, Strain};
use sitegauge_core::finding::Basis;

use super::quoted;
use crate::prelude::*;

check! {
    /// No text is lost at 320 px, at 200% text size or with WCAG's wider spacing, and at 320 px none needs sideways scrolling.
    ///
    /// Text that the page scrolls sideways for fails; tables, grids, code and what has a picture's role may. Text that a
    /// box newly cuts off warns, unless it ends in an ellipsis.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="width: 500px">We lend garden tools for a week, and open on Tuesdays and Saturdays.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="max-width: 500px">We lend garden tools for a week, and open on Tuesdays and Saturdays.</p>
    /// ```
    "a11y.reflow",
    needs: &[Need::Markup, Need::Access(AccessNeed::Reflow)],
    wcag: &["1.4.10", "1.4.4", "1.4.12"],
    pillar: Pillar::Accessibility,
    since: 1,
    in_states: true,
    fix: "Let boxes follow their text: `max-width` for `width`, `min-height` for `height`, and lines that wrap.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = &evidence.first_view()?.snapshot;
    for (node, loss) in
        evidence.access.reflow.get()?.iter().filter_map(|(index, loss)| Some((snapshot.node(*index)?, loss)))
    {
        let (strain, criterion) = match loss.strain {
            Strain::Narrow => ("at 320 px", "1.4.10"),
            Strain::Large => ("with text at 200%", "1.4.4"),
            Strain::Spaced => ("with wider spacing", "1.4.12"),
        };
        let (pixels, text) = (loss.pixels.ceil(), quoted(&loss.text));
        let finding = match loss.scrolls {
            true => Observation::fail(format!("{strain} the page scrolls sideways by {pixels} px for {text}")),
            false => Observation::warn(format!("{strain} it cuts {pixels} px off {text}"))
                .cause(format!("{} cuts off text {strain}", node.describe())),
        };
        findings.add(
            finding
                .on(node)
                .subject(criterion)
                .wcag(criterion)
                .measured("pixels", pixels)
                .basis(&[Basis::ComputedStyle]),
        );
    }
    if findings.is_empty() {
        findings.add(Observation::pass("no text is lost at 320 px, at 200% or with wider spacing"));
    }
    Ok(())
}
