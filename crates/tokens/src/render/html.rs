//! One page that needs nothing else: a specimen, and a mock made from the tokens beside the site's screenshot.

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sitegauge_report::shell::{Assets, Shell};
use sitegauge_scoring::Color;

use super::{css_fonts, prose};
use crate::{Component, TokenReport, TypeStep};

#[derive(Template)]
#[template(path = "specimen.html")]
struct Specimen<'a> {
    report: &'a TokenReport,
    screenshot: Option<String>,
}

pub fn render(report: &TokenReport) -> String {
    let screenshot = report.screenshot.as_ref().map(|png| BASE64_STANDARD.encode(png));
    let body = Specimen { report, screenshot }.to_string();
    let assets = Assets::Inline { style: include_str!("specimen.css"), script: None };
    Shell { title: &format!("Design tokens: {}", report.title), assets, body: &body }.to_string()
}

impl Specimen<'_> {
    fn themes(&self) -> Vec<(&'static str, Vec<prose::Cells>)> {
        prose::themes(self.report)
    }

    fn part(&self, name: &str) -> Option<&Component> {
        self.report.components.get(name)
    }

    fn is_centered(&self) -> bool {
        self.part("heading").is_some_and(|heading| heading.centered)
    }

    /// A component's type, as declarations.
    fn lettering(&self, name: &str) -> String {
        let Some(Component { color, font, font_size, font_weight, uppercase, .. }) = self.part(name) else {
            return String::new();
        };
        let case = if *uppercase { "uppercase" } else { "none" };
        format!(
            "color:{color};font-family:{};font-size:{font_size}px;font-weight:{font_weight};text-transform:{case};",
            css_fonts(font)
        )
    }

    /// A component's box, as declarations. A picture is stood in for by a tone that its text can be read on.
    fn surface(&self, name: &str) -> String {
        let Some(Component { background, color, border, radius, shadow, .. }) = self.part(name) else {
            return String::new();
        };
        let has_light_text = Color::parse(color).is_some_and(|ink| ink.luminance() > 0.4);
        let fill = background.as_deref().unwrap_or(if has_light_text { "#4a4a4a" } else { "#dddddd" });
        let (border, shadow) = (border.as_deref().unwrap_or("transparent"), shadow.as_deref().unwrap_or("none"));
        format!("background:{fill};border-color:{border};border-radius:{radius}px;box-shadow:{shadow};")
    }

    /// A bar whose text cannot be read on its own backdrop floats over the hero.
    fn top_bar(&self) -> String {
        let parse = |hex: &str| Color::parse(hex);
        let contrast =
            self.part("top_bar").and_then(|bar| Some(parse(&bar.color)?.contrast(parse(bar.background.as_deref()?)?)));
        let floats = self.part("hero").is_some() && contrast.is_none_or(|contrast| contrast < 2.0);
        self.surface(if floats { "hero" } else { "top_bar" }) + &self.lettering("top_bar")
    }

    /// The mock's tokens, as custom properties.
    fn variables(&self) -> String {
        let tokens = &self.report.tokens;
        let accent = tokens.accent.as_ref().map_or("currentColor", |accent| &accent.value);
        let link = self.part("link").map_or(accent, |link| &link.color);
        let unit = tokens.spacing_unit.as_ref().map_or(8.0, |unit| unit.value);
        format!("--accent:{accent};--link:{link};--gap:{}px;", (24.0 / unit).round().max(1.0) * unit)
    }

    fn screen(&self) -> (u32, u32) {
        self.report.screen.unwrap_or((1440, 900))
    }

    /// The headings' font from a quarter over the body's size, and the body's below.
    fn font_of(&self, step: &TypeStep) -> String {
        let is_large = self.part("body").is_some_and(|body| step.size >= body.font_size * 1.25);
        self.font(if is_large && self.part("heading").is_some() { "heading" } else { "body" })
    }

    fn font(&self, name: &str) -> String {
        self.part(name).map(|part| css_fonts(&part.font)).unwrap_or_default()
    }
}
