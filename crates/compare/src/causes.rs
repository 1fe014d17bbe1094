//! Reduces differences to their causes, and scores them.

use std::collections::{HashMap, HashSet};

use sitegauge_core::Severity;
use sitegauge_core::styles::{Hint, Via};
use sitegauge_scoring::verdict::{self, Gap, PASS, REVISE};

use crate::capture::{State, View};
use crate::diff::{Difference, Differences};
use crate::{Comparison, Dimension, Mismatch, Verdict};

/// The most mismatches that a report lists. All of them count in the score.
const MOST_MISMATCHES: usize = 200;
/// The most places of one cause that are marked in the pictures.
const MOST_BOXES: usize = 300;

/// Differences that one change would mend. The first speaks for them all.
struct Cause<'a> {
    members: Vec<&'a Difference>,
    views: u32,
    dimension: Dimension,
    gap: Gap,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Line(&'a Hint),
    /// A whole state is missing from elements of one kind.
    State(&'static str, Option<&'a str>),
    Values(String, Option<&'static str>, &'a str, &'a str),
}

/// The report on these differences of the actual page's views.
pub fn judge(differences: &Differences, views: &[View]) -> Comparison {
    let mut causes = group(&differences.list);
    let gaps = |causes: &[Cause<'_>], dimension| -> Vec<Gap> {
        causes.iter().filter(|cause| cause.dimension == dimension).map(|cause| cause.gap).collect()
    };
    let scores = |causes: &[Cause<'_>]| {
        Dimension::ALL.map(|dimension| {
            (!differences.unanswered.contains(&dimension)).then(|| verdict::dimension_score(&gaps(causes, dimension)))
        })
    };
    causes.sort_by_cached_key(|cause| {
        let alone = verdict::total(scores(std::slice::from_ref(cause)));
        (cause.members[0].doubtful, cause.severity(), (alone * 100.0) as u32, std::cmp::Reverse(cause.elements()))
    });
    let score = verdict::total(scores(&causes));
    let mut comparison = Comparison { schema: 1, score, warnings: differences.warnings.clone(), ..Default::default() };
    comparison.verdict = match score {
        PASS.. if !Dimension::ALL.into_iter().any(|dimension| verdict::holds_back(&gaps(&causes, dimension))) => {
            Verdict::Pass
        }
        REVISE.. => Verdict::Revise,
        _ => Verdict::Fail,
    };
    comparison.viewports = views.iter().map(|view| view.viewport.name().into()).collect();
    comparison.dimensions =
        Dimension::ALL.into_iter().zip(scores(&causes).map(|score| score.map(|score| score as u32))).collect();
    crate::parts::add_masked(&mut comparison, views);
    for (at, cause) in causes.iter().enumerate().take(MOST_MISMATCHES) {
        comparison.mismatches.push(cause.mismatch(views, verdict::total(scores(&causes[at + 1..]))));
    }
    if causes.len() > MOST_MISMATCHES {
        comparison.warnings.push(format!("only the first {MOST_MISMATCHES} of {} causes are listed", causes.len()));
    }
    comparison
}

fn group<'a>(differences: &'a [Difference]) -> Vec<Cause<'a>> {
    let values = |difference: &'a Difference| {
        let parts = difference.property.split('-').filter(|part| !matches!(*part, "top" | "right" | "bottom" | "left"));
        Key::Values(parts.collect(), difference.forced.map(State::name), &difference.actual, &difference.expected)
    };
    // What could not be traced joins a traced difference with the same values.
    let traced: HashMap<_, _> =
        differences.iter().rev().filter_map(|known| Some((values(known), known.hint.as_ref()?))).collect();
    let mut groups: Vec<Vec<&Difference>> = Vec::new();
    let mut places = HashMap::new();
    for difference in differences {
        let key =
            match (difference.hint.as_ref().or_else(|| traced.get(&values(difference)).copied()), difference.forced) {
                (Some(hint), _) => Key::Line(hint),
                (None, Some(state)) if difference.lacks_state() => {
                    Key::State(state.name(), difference.expected_classes.as_deref())
                }
                _ => values(difference),
            };
        let place = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(difference),
            None => groups.push(vec![difference]),
        }
    }
    groups.into_iter().map(Cause::of).collect()
}

impl<'a> Cause<'a> {
    fn of(mut members: Vec<&'a Difference>) -> Self {
        members.sort_by_key(|member| {
            let score = verdict::dimension_score(&[member.gap]) as u32;
            (member.view, member.hint.is_none(), member.dimension == Dimension::Interactive, score)
        });
        let (first, views) = (members[0], members.iter().fold(0, |views, member| views | member.views));
        let shows_or_hides =
            first.dimension == Dimension::Content && matches!(first.property, "display" | "visibility" | "element");
        match first.view > 0 && (first.dimension == Dimension::Layout || shows_or_hides) {
            true => Self { members, views, dimension: Dimension::Responsive, gap: Gap::Broken(views) },
            false => Self { members, views, dimension: first.dimension, gap: first.gap },
        }
    }

    fn severity(&self) -> Severity {
        match self.gap {
            gap if gap.is_severe() => Severity::High,
            gap if gap.is_slight() => Severity::Low,
            _ => Severity::Medium,
        }
    }

    fn elements(&self) -> usize {
        let in_first_view = self.members.iter().filter(|member| member.view == self.members[0].view);
        in_first_view.flat_map(|member| &member.nodes).collect::<HashSet<_>>().len()
    }

    fn mismatch(&self, views: &[View], score_after_fix: f64) -> Mismatch {
        let first = self.members[0];
        let shown = views.iter().zip(0..32).filter(|(_, bit)| self.views >> bit & 1 == 1);
        Mismatch {
            dimension: self.dimension,
            severity: self.severity(),
            target: first.target(views),
            pages: Vec::new(),
            journey: None,
            look: None,
            property: first.property.into(),
            state: first.forced.map(State::name).or(first.condition).map(String::from),
            expected: first.expected.clone(),
            actual: first.actual.clone(),
            viewports: shown.map(|(view, _)| view.viewport.name().into()).collect(),
            elements: self.elements(),
            source: first.hint.as_ref().map(|hint| hint.source.clone()),
            fix: self.fix(views),
            score_after_fix,
            boxes: self.members.iter().flat_map(|member| &member.boxes).take(MOST_BOXES).cloned().collect(),
            expected_boxes: self
                .members
                .iter()
                .flat_map(|member| &member.expected_boxes)
                .take(MOST_BOXES)
                .cloned()
                .collect(),
        }
    }

    fn fix(&self, views: &[View]) -> String {
        let first = self.members[0];
        let mut named = HashSet::new();
        let own = self
            .members
            .iter()
            .filter(|member| (member.node, member.view) == (first.node, first.view) && named.insert(member.property));
        let mut wanted: Vec<_> = own
            .take(4)
            .map(|member| {
                member.declared.clone().unwrap_or_else(|| {
                    format!("{}: {}", member.written_as.as_deref().unwrap_or(member.property), member.expected)
                })
            })
            .collect();
        // The parts of one shorthand all quote it.
        wanted.dedup();
        let wanted = wanted.join("; ");
        let width = views.get(first.view).map_or(0, |view| view.viewport.width());
        match (first.hint.as_ref().map(|hint| &hint.via), &first.advice) {
            (Some(Via::Variable(name)), _) => format!("change {name} to give {wanted}"),
            (Some(Via::Media(condition)), _) => {
                format!("change the condition {condition} to give {wanted} at {width}px")
            }
            (Some(Via::MissingClass(class)), _) => format!("add the class {class} ({wanted})"),
            (Some(Via::Class(class)), _) => match expected_class(first, class, views) {
                Some(expected) => format!("change the class {class} to {expected} ({wanted})"),
                None => format!("change the class {class} to give {wanted}"),
            },
            (None, Some(advice)) if first.lacks_state() => format!("{advice} with {wanted}"),
            (None, Some(advice)) => advice.clone(),
            _ if first.view > 0 => format!("set {wanted} at {width}px"),
            _ => format!("set {wanted}"),
        }
    }
}

/// The class of the same family that the reference has in place of this one, such as `px-6` for `px-3`.
fn expected_class<'a>(difference: &'a Difference, class: &str, views: &[View]) -> Option<&'a str> {
    let node = views.get(difference.view)?.snapshot.node(difference.node)?.element();
    let is_stand_in =
        |other: &&str| other.split('-').next() == class.split('-').next() && !node.classes().any(|own| own == *other);
    let mut candidates = difference.expected_classes.as_deref()?.split_ascii_whitespace().filter(is_stand_in);
    candidates.next().filter(|_| candidates.next().is_none())
}
