//! Reports and grades for people to read.

use std::fmt::Write;

use sitegauge_core::text::{count, markdown as escape, printable};
use sitegauge_scoring::Color;

use crate::file::TokenValue;
use crate::{Grade, Grades, Headline, MethodGrade, Standing, TokenGrade, TokenReport};

/// A token's name, value, confidence and reason, with its colour if it is one.
pub type Cells = ([String; 4], Option<Color>);

fn cells(headline: &Headline) -> Vec<Cells> {
    let cells = headline.rows().into_iter().map(|row| match row.found {
        Some(token) => {
            let color = if let TokenValue::Color(color) = token.value { Some(color) } else { None };
            let confidence = format!("{:?}", token.confidence).to_lowercase();
            ([row.label.into(), token.value.to_string(), confidence, token.reason], color)
        }
        None => ([row.label, "none", "", "the page gives no evidence"].map(String::from), None),
    });
    cells.collect()
}

/// The tokens of the usual theme, and the colours of the dark one.
pub fn themes(report: &TokenReport) -> Vec<(&'static str, Vec<Cells>)> {
    let dark = report.dark.iter().map(|dark| ("Dark theme", cells(dark).into_iter().take(3).collect()));
    std::iter::once(("Tokens", cells(&report.tokens))).chain(dark).collect()
}

/// The scales that have steps, each on one line.
fn scales(report: &TokenReport) -> Vec<(&'static str, String)> {
    let sizes = |sizes: Vec<f64>| sizes.iter().map(|size| format!("{size}px")).collect::<Vec<_>>().join(" ");
    let scales = [
        ("type", sizes(report.type_scale.iter().map(|step| step.size).collect())),
        ("spacing", sizes(report.spacing_scale.iter().map(|step| step.value).collect())),
        ("radii", sizes(report.radii.iter().map(|step| step.value).collect())),
        ("breakpoints", sizes(report.breakpoints.clone())),
    ];
    let shadows = report.shadows.iter().map(|shadow| ("shadow", shadow.value.clone()));
    scales.into_iter().filter(|scale| !scale.1.is_empty()).chain(shadows).collect()
}

impl std::fmt::Display for TokenGrade {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{}: expected {}, got {}",
            self.token,
            self.expected,
            self.actual.as_deref().unwrap_or("none")
        )
    }
}

fn misses(grade: &Grade) -> Vec<String> {
    grade.misses().map(ToString::to_string).collect()
}

fn matched(grade: &Grade) -> String {
    format!("{} of {} matched", grade.tokens.len() - grade.misses().count(), count(grade.tokens.len(), "token"))
}

pub fn text(report: &TokenReport, swatches: bool) -> String {
    let swatch = |color: Option<Color>| match color.map(Color::bytes) {
        Some([red, green, blue]) if swatches => format!("\x1b[48;2;{red};{green};{blue}m  \x1b[0m "),
        _ if swatches => "   ".into(),
        _ => String::new(),
    };
    let mut out = format!("{} ({})\n", printable(&report.title), count(report.pages.len(), "page"));
    for (title, rows) in themes(report) {
        let width = rows.iter().map(|row| row.0[1].chars().count()).max().unwrap_or_default().min(40);
        let _ = writeln!(out, "\n{title}");
        for (cells, color) in rows {
            let [name, value, confidence, reason] = cells.map(|cell| printable(&cell));
            let _ = writeln!(out, "  {name:<13}{}{value:<width$}  {confidence:<6}  {reason}", swatch(color));
        }
    }
    out.push_str("\nPalette\n");
    for entry in &report.palette {
        let (shown, property) =
            (swatch(Color::parse(&entry.value)), printable(entry.property.as_deref().unwrap_or_default()));
        let _ = writeln!(out, "{}", format!("  {:<13}{shown}{}  {property}", entry.name, entry.value).trim_end());
    }
    out.push_str("\nScales\n");
    out.extend(scales(report).iter().map(|(name, steps)| format!("  {name:<13}{steps}\n")));
    if let Some(grade) = &report.grade {
        let _ = writeln!(out, "\n{}", matched(grade));
        out.extend(misses(grade).iter().map(|miss| format!("  {}\n", printable(miss))));
    }
    out
}

pub fn markdown(report: &TokenReport) -> String {
    let mut out = format!("# Design tokens: {}\n", escape(&report.title));
    let mut table = |title: &str, head: &[&str], rows: Vec<Vec<String>>| {
        if !rows.is_empty() {
            let _ = writeln!(out, "\n## {title}\n\n| {} |\n|{}", head.join(" | "), "---|".repeat(head.len()));
        }
        for row in rows {
            let _ = writeln!(out, "| {} |", row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "));
        }
    };
    for (title, rows) in themes(report) {
        table(title, &["Token", "Value", "Confidence", "Reason"], rows.into_iter().map(|row| row.0.into()).collect());
    }
    if let Some(grade) = &report.grade {
        table("Grade", &[&matched(grade)], misses(grade).into_iter().map(|miss| vec![miss]).collect());
    }
    let palette = report
        .palette
        .iter()
        .map(|swatch| vec![swatch.name.clone(), swatch.value.clone(), swatch.property.clone().unwrap_or_default()]);
    table("Palette", &["Role", "Colour", "Custom property"], palette.collect());
    table(
        "Scales",
        &["Scale", "Steps"],
        scales(report).into_iter().map(|(name, steps)| vec![name.into(), steps]).collect(),
    );
    let properties = report.custom_properties.iter().map(|(name, value)| vec![name.clone(), value.clone()]);
    table("Custom properties", &["Name", "Value"], properties.collect());
    out
}

impl Grades {
    /// Each site's misses, and the verdicts.
    pub fn to_text(&self) -> String {
        let mut out: String = std::iter::once(&self.claims).chain(&self.baseline).map(method).collect();
        if let Some((comparison, baseline)) = self.comparison.zip(self.baseline.as_ref()) {
            let verdict = match comparison {
                Standing::Better => "better than the baseline",
                Standing::Worse => "worse than the baseline",
                Standing::NoEvidence => "no evidence of a difference from the baseline",
            };
            let _ = writeln!(out, "{verdict} ({:+.2})", self.claims.mean_accuracy - baseline.mean_accuracy);
        }
        for (verdict, holds) in [("more useful than the baseline", self.more_useful), ("usable", self.usable)] {
            out.extend(holds.map(|holds| format!("{verdict}: {}\n", if holds { "yes" } else { "no" })));
        }
        out
    }
}

fn method(grade: &MethodGrade) -> String {
    let verdict = if grade.accurate { "accurate" } else { "not accurate" };
    let mut out = format!("{}: mean accuracy {:.2}, {verdict}", printable(&grade.method), grade.mean_accuracy);
    out.extend(grade.ratings.reasons.map(|rating| format!("; reasons {rating:.1}")));
    out.extend(grade.ratings.resemblance.map(|rating| format!("; resemblance {rating:.1}")));
    for site in &grade.sites {
        let result = if site.claimed { matched(&site.grade) } else { "no file, so nothing matched".into() };
        let _ = write!(out, "\n  {}: {result}", printable(&site.site));
        out.extend(
            misses(&site.grade).iter().filter(|_| site.claimed).map(|miss| format!("\n    {}", printable(miss))),
        );
    }
    out + "\n\n"
}
