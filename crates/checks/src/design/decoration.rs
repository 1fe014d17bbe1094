use std::collections::{BTreeMap, HashMap};

use sitegauge_core::{Confidence, Snapshot};
use sitegauge_scoring::Color;

use crate::prelude::*;

check! {
    /// Stock effects are not piled up.
    ///
    /// It looks for gradient text, glass blur, neon glow on a near-black page, purple-to-blue gradients and cards
    /// inside cards. Any of them can be a choice; three on one page warn.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1 style="background: linear-gradient(red, orange) text; color: transparent">Tools</h1>
    /// <p style="height: 200px; background: linear-gradient(#80f, #06f)">Spades</p>
    /// <p style="height: 200px; background: #fff8; backdrop-filter: blur(12px)">Rakes</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tools</h1><p>Spades and rakes</p>
    /// ```
    "design.decoration",
    needs: &[Need::Viewports],
    styles: &[
        "background-color",
        "background-image",
        "background-clip",
        "backdrop-filter",
        "box-shadow",
        "text-shadow",
        "border-top-width",
        "border-top-left-radius",
    ],
    severity: Severity::High,
    pillar: Pillar::Color,
    personas: &[Persona::DesignCritic],
    fix: "Keep the one effect that serves the brand, and let plain colour and spacing do the rest.",
}

const MOST_EFFECTS: usize = 2;

/// What one set of computed styles paints.
#[derive(Clone, Copy)]
struct Paint {
    gradient_text: bool,
    blur: bool,
    glow: bool,
    purple_to_blue: bool,
    shadow: bool,
    large_radius: bool,
    card: bool,
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let view = evidence.first_view()?;
    let painted = painted(&view.snapshot);
    let having = |has: fn(&Paint) -> bool| painted.iter().filter(move |one| has(&one.1)).map(|one| one.0);
    let cards = having(|paint| paint.card).filter(|node| node.rect().height >= 72.0 && is_container(*node));
    let effects = BTreeMap::from([
        ("gradient text", having(|paint| paint.gradient_text).next()),
        ("glass blur", having(|paint| paint.blur).next()),
        ("neon glow on near-black", having(|paint| paint.glow).find(|node| is_on_near_black(*node))),
        ("a purple-to-blue gradient", having(|paint| paint.purple_to_blue).next()),
        ("nested cards", cards.clone().zip(cards.skip(1)).find(|pair| pair.0.contains(pair.1)).map(|pair| pair.1)),
    ]);
    let found: Vec<_> =
        effects.into_iter().filter_map(|(name, node)| Some(format!("{name} ({})", node?.describe()))).collect();
    let status = if found.len() > MOST_EFFECTS { Status::Warn } else { Status::Pass };
    let listed = if found.is_empty() { "none".into() } else { found.join(", ") };
    let finding = Observation::new(status, format!("stock effects: {listed}"))
        .expected("at most 2 stock effects")
        .cause("stock effects piled up")
        .confidence(if found.len() > MOST_EFFECTS + 1 { Confidence::Medium } else { Confidence::Low })
        .measured("shadows", having(|paint| paint.shadow).count())
        .measured("backdrop_blurs", having(|paint| paint.blur).count())
        .measured("radii_over_12px", having(|paint| paint.large_radius).count())
        .measured("gradient_texts", having(|paint| paint.gradient_text).count());
    findings.add(finding.at(&view.viewport));
    Ok(())
}

fn painted(snapshot: &Snapshot) -> Vec<(NodeRef<'_>, Paint)> {
    let mut by_style = HashMap::new();
    let shown = snapshot.nodes().filter(|node| !node.is_text() && node.in_main_frame() && node.is_shown());
    shown.map(|node| (node, *by_style.entry(node.style_id()).or_insert_with(|| Paint::of(node)))).collect()
}

impl Paint {
    fn of(node: NodeRef<'_>) -> Self {
        let image = node.style("background-image");
        let stops: Vec<_> = colors(image).map(|stop| stop.0).filter(|color| is_vivid(*color)).collect();
        let has_hue = |hues: std::ops::Range<f64>| stops.iter().any(|stop| hues.contains(&stop.hue()));
        let (radius, shadow) = (node.number("border-top-left-radius"), node.style("box-shadow").contains("px"));
        Self {
            gradient_text: image.contains("gradient(") && node.style("background-clip").contains("text"),
            blur: node.style("backdrop-filter").contains("blur("),
            glow: glows(node.style("box-shadow")) || glows(node.style("text-shadow")),
            purple_to_blue: has_hue(190.0..250.0) && has_hue(255.0..300.0),
            shadow,
            large_radius: radius > Some(12.0),
            card: radius > Some(0.0) && (shadow || node.number("border-top-width") > Some(0.0)),
        }
    }
}

fn is_container(node: NodeRef<'_>) -> bool {
    matches!(node.tag(), "div" | "section" | "article" | "aside" | "li")
}

fn is_vivid(color: Color) -> bool {
    color.alpha >= 0.2 && color.chroma() >= 35.0
}

/// Each colour function in a computed value, with the text that follows it.
fn colors(value: &str) -> impl Iterator<Item = (Color, &str)> {
    // A picture given as data may hold any number of brackets.
    value.match_indices(')').take(64).filter_map(|(end, _)| {
        let open = value[..end].rfind('(')?;
        let start = value[..open].trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len();
        Some((Color::parse(&value[start..=end])?, &value[end + 1..]))
    })
}

/// A computed shadow is a colour, two offsets and then the blur.
fn glows(shadows: &str) -> bool {
    colors(shadows).any(|(color, rest)| {
        let blur = rest.split([' ', ',']).nth(3).and_then(|blur| blur.trim_end_matches("px").parse().ok());
        is_vivid(color) && blur >= Some(10.0)
    })
}

fn is_on_near_black(node: NodeRef<'_>) -> bool {
    let backdrop = node.ancestors().filter_map(|outer| outer.color("background-color")).find(|color| color.is_opaque());
    backdrop.is_some_and(|color| color.luminance() < 0.02)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    #[test]
    fn a_glow_is_the_third_effect_only_on_near_black() {
        let judged = |backdrop: &str| {
            let page = format!(
                "<main style='background-color:{backdrop}'>
                 <p style='background-image:linear-gradient(rgb(139, 92, 246), rgb(59, 130, 246))'></p>
                 <p style='backdrop-filter:blur(8px)'></p><p style='box-shadow:rgb(0, 255, 255) 0px 0px 20px 0px'></p>"
            );
            statuses(&Rule, &desktop(&page))[0]
        };
        assert_eq!([judged("#0a0a0f"), judged("white")], [Status::Warn, Status::Pass]);
    }
}
