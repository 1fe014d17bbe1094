use sitegauge_core::evidence::View;

use super::blocks::{Block, blocks};
use crate::design::listing::add_listed;
use crate::prelude::*;

check! {
    /// Body text is at least 14 px, and the opening heading leaves room on a phone.
    ///
    /// Body text is a paragraph of four words or more, or any other block of ten. Captions, labels, footers, code and
    /// `small` are left alone. On a phone, a heading of 40 px or more warns when it fills over a third of the first
    /// screen or runs off its edge. The worst viewport counts.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="font-size: 11px">We lend tools for a week.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="font-size: 16px">We lend tools for a week.</p>
    /// ```
    "text.size",
    needs: &[Need::Viewports],
    styles: &["font-size"],
    severity: Severity::High,
    pillar: Pillar::Typography,
    personas: &[Persona::LowVisionUser],
    fix: "Set body text to 16 px, or to 14 px at the least.",
}

const SMALLEST: f64 = 14.0;
const HERO: f64 = 40.0;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in evidence.rendered()? {
        let blocks = blocks(&view.snapshot);
        let body: Vec<_> = blocks.iter().filter(|block| is_body_text(block)).collect();
        let mut flagged: Vec<_> = blocks.iter().filter_map(|block| overwhelming(block, view)).collect();
        flagged.extend(body.iter().filter_map(|block| too_small(block)));
        let fine = match body.iter().map(|block| block.font_size()).reduce(f64::min) {
            Some(size) => Observation::pass(format!("body text is {} px or more", tenths(size))).measured("px", size),
            None => Observation::info("the page has no body text"),
        };
        add_listed(findings, &view.viewport, flagged, fine);
    }
    Ok(())
}

fn tenths(size: f64) -> f64 {
    (size * 10.0).round() / 10.0
}

fn is_body_text(block: &Block<'_>) -> bool {
    let least_words = if block.element.tag() == "p" { 4 } else { 10 };
    block.words >= least_words && !block.setting.small_print && block.is_prose()
}

/// The element whose `font-size` is to blame.
fn sized_element<'a>(block: &Block<'a>) -> NodeRef<'a> {
    if block.element.number("font-size") == Some(block.font_size()) { block.element } else { block.main.element() }
}

fn too_small<'a>(block: &Block<'a>) -> Option<(NodeRef<'a>, Observation)> {
    let size = tenths(block.font_size());
    (size < SMALLEST).then(|| {
        let finding = Observation::warn(format!("body text at {size} px")).expected("at least 14 px");
        (sized_element(block), finding.measured("px", size).property("font-size"))
    })
}

fn overwhelming<'a>(block: &Block<'a>, view: &View) -> Option<(NodeRef<'a>, Observation)> {
    let size = block.setting.heading.filter(|_| view.viewport.is_phone()).map(|_| tenths(block.font_size()))?;
    let (screen, text) = (view.snapshot.viewport(), block.rect());
    let share = text.height / screen.height;
    let fault = match () {
        () if size < HERO || !screen.overlaps(text) => return None,
        () if share > 1.0 / 3.0 => format!("fills {:.0}% of the screen's height", share * 100.0),
        () if text.width > screen.width => "is wider than the screen".into(),
        () => return None,
    };
    let finding = Observation::warn(format!("a heading at {size} px {fault}"))
        .expected("a heading that leaves room for what follows")
        .fix("Scale the heading with the screen, as in font-size: clamp(2rem, 8vw, 4.5rem).");
    Some((sized_element(block), finding.measured("px", size).property("font-size")))
}

#[cfg(test)]
mod tests {
    use crate::design::sketch::{flagged, phone};

    #[test]
    fn small_paragraphs_warn_and_small_print_does_not() {
        let page = phone(
            "<p id=tiny style='font-size:12px'>We fix old bikes</p><p style='font-size:14px'>We fix old bikes</p>
             <p><small style='font-size:11px'>Prices include all taxes</small></p>
             <footer><p style='font-size:11px'>All rights are reserved</p></footer>",
        );
        assert_eq!(flagged(&super::Rule, &page), ["warn #tiny"]);
    }

    #[test]
    fn a_heading_may_be_large_until_it_takes_the_screen() {
        let heading = |height| phone(&format!("<h1 id=hero box='0 0 375 {height}' style='font-size:72px'>Hello</h1>"));
        assert_eq!(flagged(&super::Rule, &heading(400)), ["warn #hero"]);
        assert!(flagged(&super::Rule, &heading(90)).is_empty());
    }
}
