//! Runs a check on a page's other states, and keeps what is new there.

use std::collections::HashMap;

use super::Record;
use super::judging::record;
use crate::evidence::{Manner, State};
use crate::steps::Step;
use crate::{Check, Evidence, Findings, Need, NodeRef, Status};

/// The first generation of releases that judged states.
const FIRST_WITH_STATES: u32 = 1;

/// Adds the records of each state to those of the page. A record goes with its subject.
pub(super) fn add(check: &dyn Check, page: &Evidence, records: &mut Vec<(Record, String)>) {
    let info = check.info();
    let judges_dialogs = info.needs.contains(&Need::Dialogs);
    for state in &page.states {
        let findings = findings_in(check, state);
        let mut elements = None;
        for finding in findings.iter().filter(|finding| finding.status().is_flagged() || judges_dialogs) {
            let (mut found, subject) = record(&info, page, finding);
            let node = match &found.target {
                Some(target) => match elements.get_or_insert_with(|| by_selector(state)).get(&target.selector) {
                    Some(node) => Some(*node),
                    None => continue,
                },
                None => None,
            };
            let is_known = |records: &[(Record, String)], found: &Record| {
                records.iter().any(|known| known.1 == subject && is_same(&known.0, found))
            };
            if is_known(records, &found) {
                continue;
            }
            place_in(&mut found, state, node);
            if !is_known(records, &found) {
                records.push((found, subject));
            }
        }
    }
}

fn findings_in(check: &dyn Check, state: &State) -> Findings {
    let info = check.info();
    let mut findings = Findings::default();
    // The other manners change nothing but colours.
    if info.in_states && (state.manner == Manner::Revealed || info.needs.contains(&Need::TextPaint)) {
        // What a state's evidence lacks has been judged on the page, or skipped there.
        let _ = check.run(&state.evidence, &mut findings);
    }
    findings
}

/// The elements of a state's new part that these checks fault, each with the property to blame, if there is one.
#[doc(hidden)]
pub fn faulted_in<'a>(checks: &[std::sync::Arc<dyn Check>], state: &'a State) -> Vec<(NodeRef<'a>, Option<String>)> {
    let all: Vec<_> = checks.iter().map(|check| findings_in(&**check, state)).collect();
    let mut flagged: Vec<_> =
        all.iter().flat_map(Findings::iter).filter(|finding| finding.status().is_flagged()).collect();
    flagged.sort_by_key(|finding| finding.status());
    let elements = if flagged.is_empty() { HashMap::new() } else { by_selector(state) };
    flagged
        .iter()
        .filter_map(|finding| Some((*elements.get(&finding.target()?.selector)?, finding.details().property)))
        .collect()
}

fn by_selector(state: &State) -> HashMap<String, NodeRef<'_>> {
    let Ok(snapshot) = state.evidence.markup() else { return HashMap::new() };
    let nodes = state.new_part.iter().filter_map(|index| snapshot.node(*index));
    nodes.map(|node| (node.selector(), node.element())).collect()
}

/// Whether two records are about one fault of one element. A state may have moved the element.
fn is_same(known: &Record, found: &Record) -> bool {
    let is_one_element = match (&known.target, &found.target) {
        (Some(known), Some(found)) => {
            known.element == found.element && (known.selector == found.selector || known.label == found.label)
        }
        (known, found) => known.is_none() && found.is_none(),
    };
    is_one_element && (known.status.is_flagged() || found.status == Status::Pass)
}

fn place_in(record: &mut Record, state: &State, node: Option<NodeRef<'_>>) {
    record.since = record.since.max(FIRST_WITH_STATES);
    record.via = state.via.clone();
    if let Some((target, node)) = record.target.as_mut().zip(node) {
        node.drop_made_up_ids(target);
    }
    let control = node.and_then(|node| node.self_and_ancestors().find(|outer| outer.is_interactive()));
    let label = control.map(|control| control.target().label).unwrap_or_default();
    match state.manner {
        Manner::Revealed => {}
        Manner::Dark => record.scheme = Some("dark".into()),
        Manner::Hovered => record.via.push(Step::hover(label)),
        Manner::Focused => {
            record.cause.get_or_insert_with(|| record.actual.clone());
            record.actual += ", with the keyboard's focus";
            record.measured.insert("state".into(), "focus".into());
        }
    }
}
