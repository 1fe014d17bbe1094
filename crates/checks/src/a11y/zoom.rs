use super::{html_root, judge_each};
use crate::prelude::*;

check! {
    /// The viewport tag lets a visitor zoom to 200%.
    ///
    /// `user-scalable=no`, or a `maximum-scale` under 2, stops pinch zoom in many mobile browsers.
    ///
    /// Bad:
    ///
    /// ```html
    /// <!doctype html>
    /// <meta name="viewport" content="width=device-width, user-scalable=no">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <!doctype html>
    /// <meta name="viewport" content="width=device-width">
    /// ```
    "a11y.zoom",
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["1.4.4"],
    act: &["b4f0c3"],
    personas: &[Persona::LowVisionUser],
    fix: "Remove `user-scalable` and `maximum-scale` from the viewport tag.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let elements = html_root(evidence)?.into_iter().flat_map(NodeRef::descendants);
    let tags = elements.filter(|node| node.tag() == "meta" && node.attr_is("name", "viewport") && node.in_main_frame());
    judge_each(findings, tags, ("viewport tag", "allowing zoom"), |tag| {
        let content = tag.attr("content")?.to_ascii_lowercase().split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let setting =
            content.split([',', ';', ' ']).find(|setting| setting.split_once('=').is_some_and(limits_zoom))?;
        Some(
            Observation::fail(format!("{} limits zoom", super::quoted(setting)))
                .expected("zoom to 200% or more")
                .on(tag)
                .act("b4f0c3"),
        )
    });
    Ok(())
}

/// Browsers read `yes` as 1, the device's size as 10, and any other word as 0.
fn limits_zoom((name, value): (&str, &str)) -> bool {
    let number = match value {
        "yes" => 1.0,
        "device-width" | "device-height" => 10.0,
        _ => value.trim_end_matches(char::is_alphabetic).parse().unwrap_or(0.0_f64),
    };
    (name == "user-scalable" && number.abs() < 1.0) || (name == "maximum-scale" && (0.0..2.0).contains(&number))
}
