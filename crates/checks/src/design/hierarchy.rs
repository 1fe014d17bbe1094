use std::collections::BTreeMap;

use sitegauge_core::Confidence;

use super::actions::desktop_and_phone;
use crate::prelude::*;
use crate::text::blocks::{Block, blocks};

check! {
    /// Headings get smaller as their level gets deeper.
    ///
    /// Each level is judged by the middle size among its headings in the main content. A level warns when it is larger
    /// than the one above it. The `h1` must be larger than the next level and than the body text.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1 style="font-size: 18px">Tools</h1><h2>Spades</h2>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tools</h1><h2>Spades</h2>
    /// ```
    "design.hierarchy",
    needs: &[Need::Viewports],
    styles: &["font-size"],
    severity: Severity::High,
    pillar: Pillar::Hierarchy,
    personas: &[Persona::DesignCritic],
    fix: "Give each heading level one size, each a clear step below the last. Choose the level by rank, not by look.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in desktop_and_phone(evidence)? {
        let blocks = blocks(&view.snapshot);
        let levels = typical_headings(&blocks);
        let mut faults: Vec<_> = levels.windows(2).filter_map(|pair| out_of_order(pair[0], pair[1])).collect();
        let body = middle(blocks.iter().filter(|block| block.words >= 10 && block.is_prose()).collect());
        if let Some(((1, title), body)) = levels.first().copied().zip(body)
            && title.font_size() <= body.font_size()
        {
            let fault = format!("the h1, at {:.0} px, is no larger than the body text", title.font_size());
            faults.push(Observation::warn(fault).on(title.element).subject("body").property("font-size"));
        }
        if faults.is_empty() {
            let sizes: Vec<_> =
                levels.iter().map(|(level, one)| format!("h{level} {:.0} px", one.font_size())).collect();
            faults.push(match sizes.is_empty() {
                true => Observation::info("the main content has no heading"),
                false => Observation::pass(sizes.join(", ")),
            });
        }
        findings
            .extend(faults.into_iter().map(|fault| fault.expected("sizes that fall with level").at(&view.viewport)));
    }
    Ok(())
}

type Typical<'a> = (u32, &'a Block<'a>);

fn typical_headings<'a>(blocks: &'a [Block<'a>]) -> Vec<Typical<'a>> {
    let mut levels: BTreeMap<u32, Vec<&Block<'_>>> = BTreeMap::new();
    for block in blocks.iter().filter(|block| !block.setting.aside && block.words > 0) {
        // A page's title often stands in its banner; other headings there only label a menu.
        if let Some(level) = block.setting.heading.filter(|level| *level == 1 || !block.setting.furniture) {
            levels.entry(level).or_default().push(block);
        }
    }
    levels.into_iter().filter_map(|(level, headings)| Some((level, middle(headings)?))).collect()
}

fn middle<'a>(mut blocks: Vec<&'a Block<'a>>) -> Option<&'a Block<'a>> {
    blocks.sort_by_cached_key(|block| (block.font_size() * 100.0) as u32);
    blocks.get(blocks.len() / 2).copied()
}

fn out_of_order((upper_level, upper): Typical<'_>, (level, lower): Typical<'_>) -> Option<Observation> {
    let (above, size) = (upper.font_size().round(), lower.font_size().round());
    (size > above || (size == above && upper_level == 1)).then(|| {
        // Below the title, a small heading over a large one is a common device.
        let confidence = if upper_level == 1 { Confidence::Medium } else { Confidence::Low };
        Observation::warn(format!("h{level} is {size} px, and h{upper_level} above it is {above} px"))
            .cause(format!("h{level} is not smaller than h{upper_level}"))
            .on(lower.element)
            .confidence(confidence)
            .property("font-size")
    })
}

#[cfg(test)]
mod tests {
    use crate::design::sketch::{desktop, flagged};

    #[test]
    fn a_deeper_heading_may_match_the_level_above_but_not_the_title() {
        let judged = |sizes: [u32; 3]| {
            let heading = |(size, level)| format!("<h{level} id=h{level} style='font-size:{size}px'>Bikes</h{level}>");
            flagged(&super::Rule, &desktop(&sizes.into_iter().zip(1..).map(heading).collect::<String>()))
        };
        assert!(judged([32, 20, 20]).is_empty());
        assert_eq!(judged([32, 20, 24]), ["warn #h3"]);
        assert_eq!(judged([24, 24, 20]), ["warn #h2"]);
    }
}
