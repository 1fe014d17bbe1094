//! Lists the elements that share a matter of taste, without burying the report under them.

use sitegauge_core::Viewport;

use crate::prelude::*;

pub const MOST_LISTED: usize = 40;

/// Adds a finding for each of the first elements and one with the full count, or `otherwise` when there are none.
pub fn add_listed(
    findings: &mut Findings,
    viewport: &Viewport,
    flagged: Vec<(NodeRef<'_>, Observation)>,
    otherwise: Observation,
) {
    let total = flagged.len();
    findings.extend((total == 0).then(|| otherwise.at(viewport)));
    findings.extend(flagged.into_iter().take(MOST_LISTED).map(|(node, finding)| finding.on(node).at(viewport)));
    if total > MOST_LISTED {
        findings.add(unlisted(total).subject(viewport.name()).at(viewport));
    }
}

pub fn unlisted(total: usize) -> Observation {
    Observation::info(format!("{total} places have this fault; the first {MOST_LISTED} are listed"))
        .measured("count", total)
}
