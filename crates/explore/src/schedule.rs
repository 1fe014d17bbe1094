//! Which controls are tried next. It is a pure function of the graph and the budget, so timing never changes what is tried.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use sitegauge_core::steps::Step;

use crate::graph::{Control, Graph, Group, Status, is_typed};

/// How many controls of a page get a try.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// A phone's own controls, which are tried beside the others. They do not count towards `all`.
    pub phone: usize,
    /// The part of `all` that tabs may take first, since they hide the rest.
    pub tabs: usize,
    pub all: usize,
    /// Further ones that only a second try revealed.
    pub late: usize,
}

/// The order of the tries.
pub enum Schedule {
    /// Level by level, so that many pages can work at once.
    Broad { budget: Budget, phase: Phase },
    /// One at a time, and what a try reveals before the rest, as a visitor would go.
    Deep,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    Tabs,
    All,
    Second,
    /// First tries of what second tries revealed.
    Late,
}

impl Schedule {
    pub fn broad(budget: Budget) -> Self {
        Self::Broad { budget, phase: Phase::Tabs }
    }

    /// The places of controls that can be tried side by side. None are left when it gives none.
    ///
    /// Each must be settled or doubted before the next round is asked for.
    pub fn next_round<P>(&mut self, graph: &Graph<P>) -> Vec<usize> {
        let doubted = || places(graph, |control| matches!(control.status, Status::Doubted(_)));
        let Self::Broad { budget, phase } = self else {
            let newest =
                places(graph, Control::is_due).min_by_key(|place| std::cmp::Reverse(graph.controls[*place].depth()));
            return newest.or_else(|| doubted().next()).into_iter().collect();
        };
        loop {
            let mut round =
                if *phase == Phase::Second { doubted().collect() } else { affordable(graph, *phase, budget) };
            // What is typed is the likeliest to cost a load, which the last try of a round may not need.
            let types = |control: &Control<P>| control.found.via.iter().any(is_typed);
            round.sort_by_key(|place| (types(&graph.controls[*place]), &graph.controls[*place].traits.rank, *place));
            *phase = match *phase {
                _ if !round.is_empty() => return round,
                Phase::Tabs => Phase::All,
                Phase::All | Phase::Late if doubted().next().is_some() => Phase::Second,
                Phase::All | Phase::Late => return round,
                Phase::Second => Phase::Late,
            };
        }
    }
}

fn places<P>(graph: &Graph<P>, is_wanted: impl Fn(&Control<P>) -> bool) -> impl Iterator<Item = usize> {
    graph.controls.iter().enumerate().filter(move |(_, control)| is_wanted(control)).map(|(place, _)| place)
}

/// The controls that are due in a phase, distinct shapes first, as far as the budget goes. It is charged for them.
fn affordable<P>(graph: &Graph<P>, phase: Phase, budget: &mut Budget) -> Vec<usize> {
    let is_in_phase = |control: &Control<P>| match phase {
        Phase::Tabs => control.traits.group == Group::Tabs,
        Phase::All => true,
        Phase::Second | Phase::Late => control.depth() > 0,
    };
    let mut shapes: HashMap<&str, usize> = HashMap::new();
    let mut due = Vec::new();
    for place in places(graph, |control| control.is_due() && is_in_phase(control)) {
        let traits = &graph.controls[place].traits;
        let alike = shapes.entry(&traits.shape).or_default();
        *alike += 1;
        due.push((*alike, traits.rank.0, place));
    }
    due.sort_unstable();
    let is_paid = |place: &usize| {
        let traits = &graph.controls[*place].traits;
        traits.is_free || budget.charge(phase, traits.group)
    };
    due.into_iter().map(|(_, _, place)| place).filter(is_paid).collect()
}

impl Budget {
    /// Takes one try from the share that a control has claim to in a phase, if any is left.
    fn charge(&mut self, phase: Phase, group: Group) -> bool {
        let take = |share: &mut usize| share.checked_sub(1).map(|left| *share = left).is_some();
        match phase {
            Phase::Second | Phase::Late => take(&mut self.late),
            Phase::Tabs => take(&mut self.tabs) && take(&mut self.all),
            Phase::All => (group == Group::Phone && take(&mut self.phone)) || take(&mut self.all),
        }
    }
}

/// Of the ways to a round's controls, the one that shares the most steps with where a page is, or else the first.
pub fn nearest<'a>(ways: impl Iterator<Item = &'a [Step]>, position: &[&Step]) -> Option<usize> {
    let shared = |way: &[Step]| way.iter().zip(position).take_while(|(step, taken)| step == *taken).count();
    ways.enumerate().min_by_key(|(_, way)| std::cmp::Reverse(shared(way))).map(|(place, _)| place)
}
