//! Can everyone use it?

mod aria;
mod languages;
mod naming;
mod repeats;
mod semantics;
#[cfg(test)]
mod tests;

use crate::prelude::*;

family!(
    title,
    language,
    language_match,
    headings,
    landmarks,
    skip_link,
    bypass,
    image_alt,
    decorative,
    name,
    label_in_name,
    link_in_text,
    keyboard,
    focus_visible,
    hidden_focus,
    nested_controls,
    role,
    aria_attributes,
    aria_required,
    aria_structure,
    table_headers,
    autocomplete,
    zoom,
    zoom_clipping,
    text_spacing,
    orientation,
    refresh,
);

/// Judges each subject, and adds one pass for all that have no fault. Where there is no subject there is no finding.
///
/// `noun` names one subject, and `quality` what those that pass have.
fn judge_each<S, F: IntoIterator<Item = Observation>>(
    findings: &mut Findings,
    subjects: impl IntoIterator<Item = S>,
    (noun, quality): (&str, &str),
    mut faults: impl FnMut(S) -> F,
) {
    let mut sound = 0;
    for subject in subjects {
        let found: Vec<_> = faults(subject).into_iter().collect();
        sound += usize::from(found.is_empty());
        findings.extend(found);
    }
    if sound > 0 {
        let passed = format!("{} {quality}", sitegauge_core::text::count(sound, noun));
        findings.add(Observation::pass(passed).subject(noun).measured("count", sound));
    }
}

/// The root element of an HTML page. A picture or an XML file that is opened as a page has none.
fn html_root(evidence: &Evidence) -> Result<Option<NodeRef<'_>>, Missing> {
    let is_html = |root: &NodeRef<'_>| root.frame().is_some_and(|frame| frame.content_type.contains("html"));
    Ok(evidence.markup()?.root().filter(|root| root.tag() == "html" && is_html(root)))
}

/// A page's text in quotes, short enough for a message.
fn quoted(text: &str) -> String {
    format!("\"{}\"", sitegauge_core::text::shorten(&sitegauge_core::text::collapse(text), 60))
}
