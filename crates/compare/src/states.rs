//! Joins the comparison of a page with those of its journeys' states.

use sitegauge_core::evidence::state_name;

use crate::{Comparison, Mismatch, Verdict};

/// Marks a comparison as that of one state of a journey.
pub fn of_state(mut comparison: Comparison, journey: &str, look: Option<&str>) -> Comparison {
    let rename = |viewport: &mut String| *viewport = format!("{viewport}, {}", state_name(journey, look));
    comparison.pictures.iter_mut().for_each(|pictures| rename(&mut pictures.viewport));
    for mismatch in &mut comparison.mismatches {
        mismatch.journey = Some(journey.into());
        mismatch.look = look.map(String::from);
        mismatch.boxes.iter_mut().for_each(|(viewport, _)| rename(viewport));
    }
    comparison
}

/// One comparison for a page and its states, which is as good as the worst of them. A mismatch that several have is
/// listed with the first.
pub fn joined(page: Comparison, states: Vec<Comparison>) -> Comparison {
    if states.is_empty() {
        return page;
    }
    let mut whole = page;
    // For each part, the score at first and after each of its fixes, with that fix's place in the whole list.
    let mut progress = vec![(whole.score, whole.mismatches.iter().map(|own| own.score_after_fix).zip(0..).collect())];
    for state in states {
        whole.score = whole.score.min(state.score);
        whole.verdict = std::cmp::max_by_key(whole.verdict, state.verdict, badness);
        for (dimension, score) in state.dimensions {
            let lowest = whole.dimensions.entry(dimension).or_default();
            *lowest = lowest.iter().copied().chain(score).min();
        }
        let mut fixes: Vec<(f64, usize)> = Vec::new();
        for mismatch in state.mismatches {
            let earlier = whole.mismatches.iter().position(|earlier| is_same(earlier, &mismatch));
            fixes.push((mismatch.score_after_fix, earlier.unwrap_or(whole.mismatches.len())));
            whole.mismatches.extend(earlier.is_none().then_some(mismatch));
        }
        progress.push((state.score, fixes));
        let new_warnings: Vec<_> = state.warnings.into_iter().filter(|new| !whole.warnings.contains(new)).collect();
        whole.warnings.extend(new_warnings);
        whole.pictures.extend(state.pictures);
    }
    for (place, mismatch) in whole.mismatches.iter_mut().enumerate() {
        let reached = |(first, fixes): &(f64, Vec<(f64, usize)>)| {
            fixes.iter().take_while(|fix| fix.1 <= place).last().map_or(*first, |fix| fix.0)
        };
        mismatch.score_after_fix = progress.iter().map(reached).fold(f64::INFINITY, f64::min);
    }
    whole
}

fn badness(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::Pass => 0,
        Verdict::Revise => 1,
        Verdict::Fail => 2,
    }
}

fn is_same(first: &Mismatch, second: &Mismatch) -> bool {
    let is_same_place =
        first.target.selector == second.target.selector || (first.source.is_some() && first.source == second.source);
    is_same_place
        && first.property == second.property
        && first.state == second.state
        && first.actual == second.actual
        && first.expected == second.expected
}
