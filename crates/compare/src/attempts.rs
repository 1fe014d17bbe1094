//! The loop of fixing and comparing: attempts since the last pass, and what to say after five.

use serde::{Deserialize, Serialize};

use crate::{Comparison, Escalation, Mismatch};

pub(crate) const MOST_ATTEMPTS: u32 = 5;

/// The attempts under one name since its last pass.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Attempts {
    attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Attempt {
    score: f64,
    /// Its first mismatches, by impact.
    mismatches: Vec<String>,
}

impl Attempts {
    /// Counts a comparison as the next attempt, and notes that in it.
    pub fn record(&mut self, comparison: &mut Comparison) {
        let name = |mismatch: &Mismatch| format!("{} of {}", mismatch.property, mismatch.target.element);
        comparison.previous_score = self.attempts.last().map(|attempt| attempt.score);
        let mismatches = comparison.mismatches.iter().take(20).map(name).collect();
        self.attempts.push(Attempt { score: comparison.score, mismatches });
        comparison.attempt = Some(self.attempts.len() as u32);
        if comparison.passed() {
            self.attempts.clear();
        } else if self.attempts.len() >= MOST_ATTEMPTS as usize {
            let times = |mismatch: &&Mismatch| {
                self.attempts.iter().filter(|attempt| attempt.mismatches.contains(&name(mismatch))).count()
            };
            let recurring = comparison.mismatches.iter().rev().max_by_key(times).filter(|mismatch| times(mismatch) > 1);
            let best = self
                .attempts
                .iter()
                .zip(1..self.attempts.len() as u32 + 1)
                .rev()
                .max_by(|a, b| a.0.score.total_cmp(&b.0.score));
            let (best_score, best_attempt) =
                best.map_or((comparison.score, 1), |(attempt, number)| (attempt.score, number));
            let recommendation = match recurring.map(|mismatch| &mismatch.source) {
                _ if best_score > comparison.score => format!("Go back to attempt {best_attempt}, then change one thing at a time."),
                Some(Some(source)) => format!("Check that edits to {}:{} reach the page, or ask whether the reference is still wanted.", source.file, source.line),
                Some(None) => "No one line causes it: ask someone to look at the markup, or mask the element if it is meant to differ.".into(),
                None => "Each attempt brings new mismatches: compare one component at a time with --selector.".into(),
            };
            comparison.escalation =
                Some(Escalation { best_score, best_attempt, recurring: recurring.map(name), recommendation });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;

    fn next(attempts: &mut Attempts, score: f64) -> Comparison {
        let verdict = if score >= 90.0 { Verdict::Pass } else { Verdict::Revise };
        let mut comparison = Comparison { score, verdict, ..Default::default() };
        attempts.record(&mut comparison);
        comparison
    }

    #[test]
    fn the_fifth_miss_escalates_and_a_pass_starts_again() {
        let mut attempts = Attempts::default();
        let runs = [72.0, 85.55, 80.0, 70.0, 75.0, 95.0, 60.0].map(|score| next(&mut attempts, score));
        assert!(runs[1].to_text().contains("attempt 2 of 5, was 72, +13"));
        assert_eq!(
            runs.each_ref().map(|run| run.escalation.is_some()),
            [false, false, false, false, true, false, false]
        );
        let escalation = runs[4].escalation.as_ref().unwrap();
        assert_eq!((escalation.best_score, escalation.best_attempt), (85.55, 2));
        assert_eq!((runs[6].attempt, runs[6].previous_score), (Some(1), None));
    }
}
