//! Traces each difference to its line, on the page as it was when the difference showed.

use std::collections::HashSet;

use sitegauge_compare::Difference;
use sitegauge_compare::capture::{Rules, State, View};
use sitegauge_core::styles::{Declaration, Hint};
use sitegauge_core::{NodeRef, Page, Viewport};
use sitegauge_probes::compare::force;
use sitegauge_source::{Mark, Question, Tracer, has_debug_data, physical, winner};

use super::record::{Recorded, Recorder};

/// The most elements whose declarations are asked for.
const MOST_ELEMENTS: usize = 120;
/// The most differences for which a reference is asked what it declares.
const MOST_DECLARED: usize = 30;
/// The most changed media conditions that are tried as the cause.
const MOST_CONDITIONS: usize = 3;

struct Blame<'a> {
    tracer: Tracer<'a>,
    /// Custom properties that the reference gives other values.
    variables: Option<HashSet<&'a str>>,
    /// Media conditions that the page has more often than its reference, while that has others in their place.
    conditions: Vec<&'a str>,
}

pub(super) async fn add_hints(
    differences: &mut [Difference],
    actual: &Recorded,
    expected: Option<&Rules>,
    recorder: &Recorder<'_>,
) {
    recorder.step("tracing");
    let (capture, rules) = (&actual.capture, &actual.capture.rules);
    let variables = expected.map(|expected| {
        let changed = rules.variables.iter().filter(|(name, digest)| expected.variables.get(*name) != Some(digest));
        changed.map(|(name, _)| name.as_str()).collect()
    });
    let mut conditions = expected
        .filter(|expected| surplus(expected, rules).next().is_some())
        .map_or(Vec::new(), |expected| surplus(rules, expected).collect());
    if conditions.len() > MOST_CONDITIONS {
        conditions.clear();
    }
    let site = &recorder.entry.site;
    let mut blame = Blame { tracer: Tracer::new(site.tree.as_deref(), &site.fetcher), variables, conditions };
    let mut wanted: Vec<_> = differences.iter_mut().filter(|difference| difference.is_style).collect();
    wanted.sort_by_key(|difference| (difference.view, difference.forced.map(State::name), difference.node));
    let by_element = wanted.chunk_by_mut(|a, b| (a.view, a.forced, a.node) == (b.view, b.forced, b.node));
    let mut shown = capture.views.len().saturating_sub(1);
    let mut open = Vec::new();
    let is_development = match actual.pages.first().filter(|_| site.tree.is_some()) {
        Some(page) => has_debug_data(&**page).await,
        None => false,
    };
    for group in by_element.take(MOST_ELEMENTS) {
        let (index, state) = (group[0].view, group[0].forced);
        let (Some(view), Some(page)) = (capture.views.get(index), actual.pages.get(index)) else {
            continue;
        };
        let Some(node) = view.snapshot.node(group[0].node) else { continue };
        if std::mem::replace(&mut shown, index) != index && page.resize(&view.viewport).await.is_err() {
            return;
        }
        let forced = capture.states.iter().filter(|forced| Some(forced.state) == state);
        let subjects = forced.flat_map(|forced| &forced.subjects).filter_map(|index| view.snapshot.node(*index));
        let subjects: Vec<_> = subjects
            .filter(|subject| subject.contains(node) || subject.parent() == node.parent())
            .map(NodeRef::handle)
            .collect();
        let _ = force(&**page, &subjects, &Vec::from_iter(state.map(State::pseudo))).await;
        let declarations = page.declarations(&node.handle()).await.unwrap_or_default();
        let _ = force(&**page, &subjects, &[]).await;
        let mark = match is_development && node.in_main_frame() {
            true => blame.tracer.marks(&**page, &[node.element().handle()]).await.pop().flatten(),
            false => None,
        };
        for difference in group.iter_mut() {
            difference.hint = blame.hint(difference, node, &declarations, mark.as_ref()).await;
            let own = winner(&declarations, difference.property, false).filter(|own| !own.built_in);
            difference.written_as =
                own.map(|own| own.property.clone()).filter(|name| physical(name) == difference.property);
        }
        recorder.visit.heartbeat.beat();
        open.extend(state.is_none().then_some((group, node, &**page)));
    }
    blame.dormant_rules(open, &capture.views).await;
}

/// Notes a live reference's own values, such as `1.5rem`, for advice that can be pasted.
pub(super) async fn add_declared(differences: &mut [Difference], reference: &Recorded) {
    let is_length = |difference: &&mut Difference| difference.forced.is_none() && difference.expected.contains("px");
    let mut shown = reference.capture.views.len().saturating_sub(1);
    for difference in differences.iter_mut().filter(is_length).take(MOST_DECLARED) {
        let index = difference.view;
        let Some((view, page)) = reference.capture.views.get(index).zip(reference.pages.get(index)) else { return };
        let Some(node) = difference.counterpart.and_then(|node| view.snapshot.node(node)) else { continue };
        if std::mem::replace(&mut shown, index) != index && page.resize(&view.viewport).await.is_err() {
            return;
        }
        let declarations = page.declarations(&node.handle()).await.unwrap_or_default();
        // The browser's own sheet has values in `em` too, which nobody has written.
        let own = winner(&declarations, difference.property, false).filter(|own| !own.built_in);
        if let Some(own) = own.filter(|own| is_relative(&own.value)) {
            let is_twin = physical(&own.property) == difference.property;
            let name = difference.written_as.as_ref().filter(|_| is_twin).unwrap_or(&own.property);
            difference.declared = Some(format!("{name}: {}", own.value));
        }
    }
}

/// Whether a value has a unit other than `px`, and means the same on a page without the reference's variables.
fn is_relative(value: &str) -> bool {
    let mut units = value.split([' ', ',', '(', ')', '/']).filter_map(|word| {
        let unit = word.trim_start_matches(|letter: char| letter.is_ascii_digit() || "-.".contains(letter));
        (unit.len() < word.len() && word.contains(|letter: char| letter.is_ascii_digit())).then_some(unit)
    });
    !value.contains("var(") && units.any(|unit| !matches!(unit, "px" | ""))
}

fn surplus<'a>(own: &'a Rules, other: &'a Rules) -> impl Iterator<Item = &'a str> {
    own.media
        .iter()
        .filter(|(condition, count)| other.media.get(*condition) < Some(count))
        .map(|entry| entry.0.as_str())
}

impl Blame<'_> {
    async fn hint(
        &mut self,
        difference: &Difference,
        node: NodeRef<'_>,
        declarations: &[Declaration],
        mark: Option<&Mark>,
    ) -> Option<Hint> {
        // With a page for a reference, the difference is already at the element where it starts.
        let inherited = self.variables.is_none();
        let winner = winner(declarations, difference.property, inherited);
        if let Some(state) = difference.forced.filter(|_| difference.lacks_state())
            && !winner?.selector.contains(&format!(":{}", state.name()))
        {
            return None;
        }
        if let Some(hint) = self.changed_condition(winner).await {
            return Some(hint);
        }
        let question = Question {
            node,
            property: difference.property,
            inherited,
            changed_variables: self.variables.as_ref(),
            expected_classes: difference.expected_classes.as_deref(),
            mark,
        };
        self.tracer.trace(declarations, &question).await
    }

    async fn changed_condition(&mut self, winner: Option<&Declaration>) -> Option<Hint> {
        let (condition, place) = winner?.media.iter().find(|media| self.conditions.contains(&media.0.as_str()))?;
        self.tracer.condition(condition, place.as_ref()?).await
    }

    /// A moved breakpoint leaves the right rule asleep. It is found at a width that wakes it.
    async fn dormant_rules(&mut self, mut open: Vec<(&mut [&mut Difference], NodeRef<'_>, &dyn Page)>, views: &[View]) {
        open.retain(|entry| entry.0.iter().any(|difference| !difference.is_everywhere(views.len())));
        let widths: Vec<u32> = self.conditions.iter().flat_map(|condition| widths_in(condition)).collect();
        for width in widths.into_iter().flat_map(|width| [width.saturating_sub(1), width.saturating_add(1)]) {
            for (group, node, page) in &mut open {
                if page.resize(&Viewport::new(width.clamp(100, 8000), 900)).await.is_err() {
                    return;
                }
                let declarations = page.declarations(&node.handle()).await.unwrap_or_default();
                for difference in group.iter_mut() {
                    if let Some(hint) = self.changed_condition(winner(&declarations, difference.property, false)).await
                    {
                        difference.hint = Some(hint);
                    }
                }
            }
        }
    }
}

/// The lengths in a media condition, in pixels.
fn widths_in(condition: &str) -> impl Iterator<Item = u32> {
    condition.split([' ', '(', ')', ':']).filter_map(|word| {
        let (number, unit) = [("px", 1.0), ("rem", 16.0), ("em", 16.0)]
            .iter()
            .find_map(|(name, unit)| Some((word.strip_suffix(name)?, unit)))?;
        Some((number.parse::<f64>().ok()? * unit).round() as u32)
    })
}
