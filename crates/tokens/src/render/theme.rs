//! Tokens as CSS custom properties, plain or as a Tailwind theme.

use super::{css_fonts, size_name};
use crate::{Headline, TokenReport};

pub fn css(report: &TokenReport) -> String {
    let spacings =
        report.spacing_scale.iter().map(|step| format!("--spacing-{}: {}px", size_name(step.value), step.value));
    let unit = report.tokens.spacing_unit.iter().map(|unit| format!("--spacing-unit: {}px", unit.value));
    block(":root", declarations(report).into_iter().chain(unit).chain(spacings), "") + &dark(report)
}

/// Tailwind derives its spacing scale from the unit, and sorts breakpoints only if they are in `rem` like its own.
pub fn tailwind(report: &TokenReport) -> String {
    let unit = report.tokens.spacing_unit.iter().map(|unit| format!("--spacing: {}px", unit.value));
    let breakpoints = report.breakpoints.iter().map(|width| format!("--breakpoint-w{width}: {}rem", width / 16.0));
    block("@theme", declarations(report).into_iter().chain(unit).chain(breakpoints), "") + &dark(report)
}

fn declarations(report: &TokenReport) -> Vec<String> {
    let tokens = &report.tokens;
    let mut all: Vec<String> =
        report.palette.iter().map(|swatch| format!("--color-{}: {}", swatch.name, swatch.value)).collect();
    for (name, font) in [("body", &tokens.body_font), ("heading", &tokens.heading_font)] {
        all.extend(font.iter().map(|font| format!("--font-{name}: {}", css_fonts(&report.font_stack(&font.value)))));
    }
    for step in &report.type_scale {
        let name = size_name(step.size);
        all.push(format!("--text-{name}: {}px", step.size));
        all.extend(step.line_height.map(|height| format!("--text-{name}--line-height: {height}px")));
    }
    all.extend(tokens.radius.iter().map(|radius| format!("--radius-button: {}px", radius.value)));
    all.extend(report.radii.iter().map(|step| format!("--radius-{}: {}px", size_name(step.value), step.value)));
    all.extend(report.shadows.iter().zip(1..).map(|(shadow, number)| format!("--shadow-{number}: {}", shadow.value)));
    all
}

fn dark(report: &TokenReport) -> String {
    let Some(Headline { background, text, accent, .. }) = &report.dark else { return String::new() };
    let colors = [("background", background), ("text", text), ("accent", accent)];
    let colors =
        colors.into_iter().filter_map(|(name, token)| Some(format!("--color-{name}: {}", token.as_ref()?.value)));
    format!("\n@media (prefers-color-scheme: dark) {{\n{}}}\n", block(":root", colors, "  "))
}

fn block(selector: &str, declarations: impl Iterator<Item = String>, indent: &str) -> String {
    let lines: String = declarations.map(|declaration| format!("{indent}  {declaration};\n")).collect();
    format!("{indent}{selector} {{\n{lines}{indent}}}\n")
}
