use std::collections::{BTreeMap, HashSet};

use sitegauge_core::Confidence;
use sitegauge_scoring::Color;

use crate::prelude::*;
use crate::text::blocks::Setting;

check! {
    /// The page keeps to a few accent hues.
    ///
    /// Vivid text and background colours within 20° of hue are one accent. A brand colour and four status colours make
    /// five; more warns. Greys, pale tints, pictures, drawings and highlighted code do not count.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="color: red">Spades</p><p style="color: orange">Rakes</p><p style="color: green">Hoes</p>
    /// <p style="color: teal">Saws</p><p style="color: blue">Drills</p><p style="color: purple">Axes</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="color: green">Spades</p><p style="color: darkgreen">Rakes</p>
    /// ```
    "design.palette",
    needs: &[Need::Viewports],
    styles: &["color", "background-color"],
    pillar: Pillar::Color,
    personas: &[Persona::DesignCritic],
    fix: "Choose one or two accent colours, and keep other hues for status alone.",
}

const MOST_HUES: usize = 5;
const SAME_HUE: f64 = 20.0;
/// The CIELAB chroma from which a colour reads as an accent.
const VIVID: f64 = 25.0;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.first_view()?;
    let (mut seen, mut vivid) = (HashSet::new(), BTreeMap::new());
    for (node, setting) in view.snapshot.nodes().zip(Setting::of_all(&view.snapshot)) {
        let property = if node.is_text() { "color" } else { "background-color" };
        let paints = !node.is_text() || !node.data().trim().is_empty();
        if paints && !setting.technical && node.in_main_frame() && node.is_shown() && seen.insert(node.style(property))
        {
            let color = node.color(property).filter(|color| color.alpha > 0.5 && color.chroma() >= VIVID);
            vivid.extend(color.map(|color| (color.hue() as u32, color)));
        }
    }
    let accents = accents(vivid.into_values());
    let status = if accents.len() > MOST_HUES { Status::Warn } else { Status::Pass };
    let listed = if accents.is_empty() { "none".into() } else { accents.join(", ") };
    let finding = Observation::new(status, format!("accent hues: {listed}"))
        .expected("at most 5 accent hues")
        .cause("over 5 accent hues")
        .confidence(if accents.len() > MOST_HUES + 1 { Confidence::Medium } else { Confidence::Low });
    findings.add(finding.measured("accents", accents).at(&view.viewport));
    Ok(())
}

/// One colour for each group of hues.
fn accents(by_hue: impl Iterator<Item = Color>) -> Vec<String> {
    let mut accents: Vec<Color> = Vec::new();
    for color in by_hue {
        let is_near = |other: &Color| 180.0 - ((color.hue() - other.hue()).abs() - 180.0).abs() <= SAME_HUE;
        if !accents.iter().any(is_near) {
            accents.push(color);
        }
    }
    accents.into_iter().map(Color::hex).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    #[test]
    fn shades_of_a_hue_are_one_accent() {
        let judged = |tag: &str, hues: [u32; 6]| {
            let text = |hue| format!("<{tag} style='color:hsl({hue} 90% 45%)'>Bikes</{tag}>");
            statuses(&Rule, &desktop(&hues.map(text).concat()))[0]
        };
        assert_eq!(judged("p", [0, 50, 120, 190, 240, 300]), Status::Warn);
        assert_eq!(judged("p", [5, 50, 120, 190, 240, 355]), Status::Pass);
        assert_eq!(judged("code", [0, 50, 120, 190, 240, 300]), Status::Pass);
    }
}
