//! Can everyone use it?

mod aria;
mod aria_attributes;
mod aria_required;
mod aria_structure;
mod autocomplete;
mod bypass;
mod captions;
mod context_change;
mod decorative;
mod dialog;
mod focus_obscured;
mod focus_order;
mod focus_visible;
mod form_errors;
mod form_groups;
mod headings;
mod hidden_focus;
mod hover_content;
mod image_alt;
mod keyboard;
mod label_in_name;
mod landmarks;
mod language;
mod language_match;
mod languages;
mod link_in_text;
mod link_purpose;
mod lookalikes;
mod motion;
mod name;
mod naming;
mod nested_controls;
mod non_text_contrast;
mod orientation;
mod references;
mod reflow;
mod refresh;
mod repeats;
mod role;
mod semantics;
mod skip_link;
mod status;
mod table_headers;
#[cfg(test)]
mod tests;
mod text_spacing;
mod title;
mod zoom;
mod zoom_clipping;

use crate::prelude::*;

/// In the order in which reports list them.
pub const CHECKS: &[&dyn sitegauge_core::Check] = &[
    &title::Rule,
    &language::Rule,
    &language_match::Rule,
    &headings::Rule,
    &landmarks::Rule,
    &skip_link::Rule,
    &bypass::Rule,
    &image_alt::Rule,
    &decorative::Rule,
    &name::Rule,
    &label_in_name::Rule,
    &link_in_text::Rule,
    &link_purpose::Rule,
    &keyboard::Rule,
    &focus_visible::Rule,
    &focus_order::Rule,
    &focus_obscured::Rule,
    &hidden_focus::Rule,
    &dialog::Rule,
    &hover_content::Rule,
    &status::Rule,
    &context_change::Rule,
    &nested_controls::Rule,
    &role::Rule,
    &aria_attributes::Rule,
    &aria_required::Rule,
    &aria_structure::Rule,
    &references::Rule,
    &table_headers::Rule,
    &form_groups::Rule,
    &form_errors::Rule,
    &autocomplete::Rule,
    &zoom::Rule,
    &zoom_clipping::Rule,
    &reflow::Rule,
    &non_text_contrast::Rule,
    &text_spacing::Rule,
    &orientation::Rule,
    &refresh::Rule,
    &motion::Rule,
    &captions::Rule,
];

/// The generation of releases that widened the first release's checks.
const WIDENED: u32 = 1;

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
