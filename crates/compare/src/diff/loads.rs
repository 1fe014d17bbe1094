//! Fonts and pictures that failed to load on one side, as the cause of what looks different.

use sitegauge_core::NodeRef;
use sitegauge_scoring::verdict::Gap;

use super::Difference;
use super::look::origin;
use crate::capture::Loads;
use crate::pairing::{Pair, Pairing};
use crate::side::Ink;
use crate::values::file_name;

/// `loads` are those of the actual page and of the reference.
pub fn explain(pairing: &Pairing<'_>, loads: (&Loads, &Loads), found: &mut Vec<Difference>) {
    for pair in pairing.shown_pairs() {
        if matches!(pairing.actual.ink(pair.0), Some(Ink::Text | Ink::Glyph | Ink::Field)) {
            found.extend(font(pairing, pair, loads));
        }
        if let Some(difference) = picture(pair, loads) {
            found.retain(|other| (other.node, other.property) != (difference.node, difference.property));
            found.push(difference);
        }
    }
}

fn font<'a>(pairing: &Pairing<'a>, pair: Pair<'a>, (own, other): (&Loads, &Loads)) -> Option<Difference> {
    let families = pair.0.style("font-family");
    if own.fonts == other.fonts || families != pair.1.style("font-family") {
        return None;
    }
    let family = families.split(',').next()?.trim_matches('"');
    let name = family.to_lowercase();
    let (has_it, is_expected) = (own.fonts.contains(&name), other.fonts.contains(&name));
    // With no failure to show for it, the same font may be installed on this machine.
    let (rect, expected_rect) = pairing.rects(pair);
    let shows = own.failed_fonts.contains(&name)
        || other.failed_fonts.contains(&name)
        || (rect.width - expected_rect.width).abs() > 1.0;
    if has_it == is_expected || !shows {
        return None;
    }
    let fallback = format!("a fallback, as {family} did not load");
    let node = origin(pairing, pair, "font-family").0;
    Some(match is_expected {
        true => Difference::new(node, "font", Gap::Family, fallback, family.into())
            .advising(format!("make the font {family} load: check its @font-face rule and its file")),
        false => Difference::new(node, "font", Gap::Family, family.into(), fallback)
            .advising(format!("make the font {family} load in the reference")),
    })
}

fn picture(pair: Pair<'_>, (own, other): (&Loads, &Loads)) -> Option<Difference> {
    if pair.0.is_text() || (own.failed_pictures.is_empty() && other.failed_pictures.is_empty()) {
        return None;
    }
    let (files, expected_files) = (files(pair.0), files(pair.1));
    let failed = |files: &[&str], loads: &Loads| {
        files.iter().find(|file| loads.failed_pictures.contains(**file)).map(ToString::to_string)
    };
    let property = if pair.0.tag() == "img" { "picture" } else { "background-image" };
    let lost = |file: &str| format!("{file}, which did not load");
    match (failed(&files, own), failed(&expected_files, other)) {
        (Some(file), None) => {
            let difference =
                Difference::new(pair.0, property, Gap::MajorContent, lost(&file), expected_files.first()?.to_string());
            Some(difference.advising(format!("make {file} load")))
        }
        (None, Some(file)) => {
            let difference =
                Difference::new(pair.0, property, Gap::MinorContent, files.first()?.to_string(), lost(&file));
            Some(difference.advising(format!("make {file} load in the reference")))
        }
        _ => None,
    }
}

/// The names of the files that an element shows.
fn files(node: NodeRef<'_>) -> Vec<&str> {
    let behind = node.style("background-image").split("url(\"").skip(1).filter_map(|rest| rest.split('"').next());
    node.attr("src").filter(|_| node.tag() == "img").into_iter().chain(behind).map(file_name).collect()
}
