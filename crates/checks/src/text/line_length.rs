use super::blocks::{Block, blocks};
use crate::design::listing::add_listed;
use crate::prelude::*;

check! {
    /// Running text has at most 85 characters a line.
    ///
    /// Long lines make it hard to find the start of the next. The figure is the mean of a paragraph's full lines as
    /// they are laid out. Text that fits on one line has no next line to find, and warns only past 120 characters.
    /// Code, headings, navigation and footers are left alone.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>We lend tools for a week, and open on Tuesdays and Saturdays. Bring each tool
    /// back clean and dry, and tell us at the desk if anything broke while you had it.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="max-width: 60ch">We lend tools for a week, and open on Tuesdays and Saturdays. Bring each tool
    /// back clean and dry, and tell us at the desk if anything broke while you had it.</p>
    /// ```
    "text.line-length",
    needs: &[Need::Viewports],
    pillar: Pillar::Typography,
    fix: "Limit the width of running text, as in max-width: 65ch.",
}

const LONGEST: usize = 85;
const LONGEST_ALONE: usize = 120;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in evidence.rendered()? {
        let (mut flagged, mut longest) = (Vec::new(), None);
        for block in blocks(&view.snapshot).iter().filter(|block| block.words >= 10 && block.is_prose()) {
            let Some((length, limit)) = characters_a_line(block) else { continue };
            longest = longest.max(Some(length));
            if length > limit {
                let finding = Observation::warn(format!("{length} characters a line"))
                    .expected("at most 85 characters a line")
                    .cause("running text with over 85 characters a line");
                flagged.push((block.element, finding.measured("characters", length)));
            }
        }
        let fine = longest.map_or(Observation::info("the page has no running text"), |longest| {
            Observation::pass(format!("lines have up to {longest} characters")).measured("characters", longest)
        });
        add_listed(findings, &view.viewport, flagged, fine);
    }
    Ok(())
}

/// The mean length of a block's full lines, and the limit for it.
fn characters_a_line(block: &Block<'_>) -> Option<(usize, usize)> {
    let widths: Vec<f64> = block.lines().iter().map(|line| line.width).collect();
    let widest = widths.iter().copied().reduce(f64::max).filter(|widest| *widest > 0.0)?;
    let full: Vec<f64> = widths.iter().copied().filter(|width| *width >= widest * 0.8).collect();
    let share = full.iter().sum::<f64>() / widths.iter().sum::<f64>();
    let length = (block.characters() as f64 * share / full.len() as f64).round() as usize;
    Some((length, if widths.len() > 1 { LONGEST } else { LONGEST_ALONE }))
}

#[cfg(test)]
mod tests {
    use crate::design::sketch::{desktop, flagged};

    #[test]
    fn the_same_text_warns_on_two_lines_and_passes_on_three() {
        let text = "word ".repeat(40);
        let page = desktop(&format!("<p id=wide lines=2>{text}</p><p lines=3>{text}</p><pre lines=2>{text}</pre>"));
        assert_eq!(flagged(&super::Rule, &page), ["warn #wide"]);
    }
}
