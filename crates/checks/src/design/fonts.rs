use std::collections::BTreeSet;

use sitegauge_core::Confidence;

use crate::prelude::*;
use crate::text::blocks::blocks;

check! {
    /// The page uses at most 3 font families, in sizes that form a scale.
    ///
    /// The family is the first that a text asks for, and all monospace ones are one. Code, drawings, icon fonts and the
    /// browser's own font for controls do not count. Sizes warn when there are over 10, or five a pixel apart.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="font-family: Arial">Spades</p><p style="font-family: Georgia">Rakes</p>
    /// <p style="font-family: Verdana">Hoes</p><p style="font-family: Impact">Saws</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1 style="font-family: Georgia">Tools</h1><p style="font-family: Arial">Spades</p>
    /// ```
    "design.fonts",
    needs: &[Need::Viewports],
    styles: &["font-family", "font-size"],
    pillar: Pillar::Typography,
    personas: &[Persona::DesignCritic],
    fix: "Keep one family for text and one for headings, and take every size from a short scale.",
}

const MOST_FAMILIES: usize = 3;
const MOST_SIZES: usize = 10;
const ICON_FONTS: [&str; 4] = ["icon", "awesome", "symbols", "emoji"];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.first_view()?;
    let (mut families, mut sizes) = (BTreeSet::new(), BTreeSet::new());
    for block in blocks(&view.snapshot).iter().filter(|block| block.words > 0 && block.main.in_main_frame()) {
        let stack = block.main.style("font-family");
        let stack = if stack.contains("monospace") { "monospace" } else { stack };
        let family = stack.split(',').next().unwrap_or_default().trim_matches(['"', ' ']);
        let is_icon = ICON_FONTS.iter().any(|mark| family.to_lowercase().contains(mark));
        let is_browsers_own = block.setting.control && block.main.style("font-size").starts_with("13.33");
        if !(is_icon || is_browsers_own || block.setting.technical) {
            families.insert(family);
            sizes.insert(block.font_size().round() as u32);
        }
    }
    if families.is_empty() {
        return Err(Missing::new("the page shows no text"));
    }
    let (families, sizes): (Vec<_>, Vec<_>) = (Vec::from_iter(families), Vec::from_iter(sizes));
    let status = |is_over| if is_over { Status::Warn } else { Status::Pass };
    let named = Observation::new(status(families.len() > MOST_FAMILIES), format!("families: {}", families.join(", ")))
        .expected("at most 3 families")
        .cause("over 3 font families");
    findings.add(named.subject("families").measured("families", families).at(&view.viewport));
    let is_unsteady = sizes.len() > MOST_SIZES || sizes.windows(5).any(|run| run[4] - run[0] == 4);
    let listed: Vec<_> = sizes.iter().map(u32::to_string).collect();
    let scale = Observation::new(status(is_unsteady), format!("sizes: {} px", listed.join(", ")))
        .expected("at most 10 sizes, in clear steps")
        .cause("font sizes that form no scale")
        .confidence(Confidence::Low);
    findings.add(scale.subject("sizes").measured("sizes", sizes).at(&view.viewport));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    fn judged(property: &str, values: &[&str]) -> Vec<Status> {
        let texts: String = values.iter().map(|value| format!("<p style='{property}:{value}'>Bikes</p>")).collect();
        statuses(&Rule, &desktop(&texts))
    }

    #[test]
    fn a_fourth_family_warns_unless_it_draws_icons() {
        assert_eq!(judged("font-family", &["A", "B, serif", "C", "D"]), [Status::Warn, Status::Pass]);
        assert_eq!(judged("font-family", &["A", "B, serif", "B", "C", "Material Icons"]), [Status::Pass; 2]);
    }

    #[test]
    fn sizes_a_pixel_apart_are_no_scale() {
        assert_eq!(judged("font-size", &["13px", "14px", "15px", "16px", "17px"]), [Status::Pass, Status::Warn]);
        assert_eq!(judged("font-size", &["12px", "14px", "16px", "20px", "32px"]), [Status::Pass; 2]);
    }
}
