//! How much of a page was reached.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Evidence;
use crate::evidence::{ControlKind, Manner, Outcome, Untested};
use crate::steps::Step;

/// How much of a page was reached.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Coverage {
    /// Controls that were found, without disabled ones and those that are only aimed at.
    pub controls: usize,
    /// Those of them that were operated.
    pub operated: usize,
    /// Those of the operated ones whose request or message safe mode held, so that what comes of it was not seen.
    pub held: usize,
    /// The steps to each state that was judged besides the page as loaded.
    pub states: Vec<Vec<Step>>,
    /// Whether the page was judged in a dark theme too.
    pub dark: bool,
    /// The controls that were not operated, by reason.
    pub unreached: Vec<Unreached>,
}

/// Controls that were not operated for one reason.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Unreached {
    /// `hidden`, `unsafe`, `budget`, `covered` or `other`.
    pub reason: String,
    /// How many there are.
    pub count: usize,
    /// The setting that would reach them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
}

/// One state of a page, on the map.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct MapState {
    /// The steps to it; none for the page as loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Step>,
    /// A small picture of it, relative to the output folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    /// Its controls beyond which the run did not get.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<Stop>,
}

/// A control beyond which a run did not get.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stop {
    /// Its name or text.
    pub label: String,
    /// Why not.
    pub reason: String,
}

impl MapState {
    #[doc(hidden)]
    pub fn new(via: &[Step]) -> Self {
        Self { via: via.into(), ..Self::default() }
    }

    /// The place of the last of a page's states that these steps lead to, or through. The first is the page as loaded.
    #[doc(hidden)]
    pub fn last_on(states: &[Self], way: &[Step]) -> usize {
        let lies_on = |state: &Self| {
            state.via.len() <= way.len() && state.via.iter().zip(way).all(|(own, step)| own.action == step.action)
        };
        let on_the_way = states.iter().enumerate().rev().filter(|(_, state)| lies_on(state));
        on_the_way.max_by_key(|(_, state)| state.via.len()).map_or(0, |(place, _)| place)
    }
}

impl Stop {
    #[doc(hidden)]
    pub fn new(label: &str, reason: &str) -> Self {
        Self { label: label.into(), reason: reason.into() }
    }
}

impl super::Report {
    /// What a reader must know first, if most of the controls that the words allow were not judged.
    #[doc(hidden)]
    pub fn caveat(&self) -> Option<String> {
        let sum = Coverage::sum(self.pages.iter().filter_map(|page| page.coverage.as_ref()));
        let left = |reason: &str| sum.unreached.iter().find(|left| left.reason == reason).map_or(0, |left| left.count);
        let allowed = sum.controls.saturating_sub(left("unsafe") + left("hidden"));
        let causes = [
            (sum.held, "sent something that safe mode held (--allow-writes judges them, on a throwaway server)"),
            (left("budget"), "were over the budget (--deep raises it)"),
            (left("other") + left("covered"), "could not be tried"),
        ];
        let unjudged: usize = causes.iter().map(|cause| cause.0).sum();
        let causes: Vec<_> =
            causes.iter().filter(|cause| cause.0 > 0).map(|(count, why)| format!("{count} {why}")).collect();
        (unjudged * 2 > allowed)
            .then(|| format!("Most controls were not judged. Of {allowed}, {}.", causes.join(", and ")))
    }
}

impl Coverage {
    #[doc(hidden)]
    pub fn of(evidence: &Evidence) -> Option<Self> {
        let controls = evidence.controls.get().ok()?;
        let mut coverage = Self::default();
        for control in
            controls.controls.iter().filter(|control| !matches!(control.kind, ControlKind::Link | ControlKind::List))
        {
            coverage.held +=
                usize::from(matches!(&control.outcome, Outcome::Operated(click) if !click.held.is_empty()));
            match &control.outcome {
                Outcome::Operated(_) | Outcome::Played(_) | Outcome::Used(_) | Outcome::Listed(_) => {
                    coverage.operated += 1
                }
                Outcome::Disabled | Outcome::Reachable | Outcome::Untested(Untested::OverBudget) => {}
                Outcome::Covered(_) => coverage.leave("covered", None, 1),
                Outcome::Untested(Untested::Hidden | Untested::Unreachable) => {
                    coverage.leave("hidden", Some("journey"), 1)
                }
                Outcome::Untested(Untested::Unsafe(_)) => coverage.leave("unsafe", Some("allow"), 1),
                Outcome::Untested(_) => coverage.leave("other", None, 1),
            }
        }
        coverage.leave("budget", Some("deep"), controls.over_budget.len());
        coverage.controls = coverage.operated + coverage.unreached.iter().map(|left| left.count).sum::<usize>();
        let revealed = evidence.states.iter().filter(|state| state.manner == Manner::Revealed);
        coverage.states = revealed.map(|state| state.via.clone()).collect();
        coverage.dark = evidence.states.iter().any(|state| state.manner == Manner::Dark);
        Some(coverage)
    }

    /// The sum of several pages. A state that they share counts once.
    #[doc(hidden)]
    pub fn sum<'a>(pages: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for page in pages {
            sum.controls += page.controls;
            sum.operated += page.operated;
            sum.held += page.held;
            sum.dark |= page.dark;
            for state in &page.states {
                if !sum.has_state(state) {
                    sum.states.push(state.clone());
                }
            }
            page.unreached.iter().for_each(|left| sum.leave(&left.reason, left.setting.as_deref(), left.count));
        }
        sum
    }

    /// Whether the state behind these steps was judged.
    #[doc(hidden)]
    pub fn has_state(&self, via: &[Step]) -> bool {
        self.states.iter().any(|state| state.iter().map(|step| &step.action).eq(via.iter().map(|step| &step.action)))
    }

    fn leave(&mut self, reason: &str, setting: Option<&str>, count: usize) {
        match self.unreached.iter_mut().find(|left| left.reason == reason) {
            Some(left) => left.count += count,
            None if count == 0 => {}
            None => self.unreached.push(Unreached { reason: reason.into(), count, setting: setting.map(String::from) }),
        }
    }
}
