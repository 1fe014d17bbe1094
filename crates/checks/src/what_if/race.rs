use sitegauge_core::evidence::{Experiment, Observed};
use sitegauge_core::words::EMPTINESS;

use super::judge_experiments;
use crate::prelude::*;

check! {
    /// A slow answer does not replace a newer one.
    ///
    /// Two clicks or searches make reads of one kind, and the first is answered last. It fails when what the second showed
    /// is then replaced.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="show('tools.json?shelf=garden', 'Spade')">Garden</button>
    /// <button onclick="show('tools.json?shelf=house', 'Ladder')">House</button><p id="tools"></p>
    /// <script>let latest;
    /// async function show(address, name) {
    ///   latest = address;
    ///   await fetch(address);
    ///   tools.textContent = name;
    /// }</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="show('tools.json?shelf=garden', 'Spade')">Garden</button>
    /// <button onclick="show('tools.json?shelf=house', 'Ladder')">House</button><p id="tools"></p>
    /// <script>let latest;
    /// async function show(address, name) {
    ///   latest = address;
    ///   await fetch(address);
    ///   if (latest === address) tools.textContent = name;
    /// }</script>
    /// ```
    "fault.race",
    needs: &[Need::Faults],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    since: 2,
    fix: "Abort the earlier request, or drop an answer that is no longer the latest.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_experiments(evidence, findings, weigh)
}

pub(super) fn weigh(experiment: &Experiment) -> Option<Observation> {
    let Observed::Race { newer, last, older } = &experiment.observed else { return None };
    let (gained, lost) = (last.beyond(newer), newer.beyond(last));
    // The older read may have had a place of its own, which it has now filled.
    let has_filled_a_gap = last.spinners.len() < newer.spinners.len() || lost.iter().all(|line| EMPTINESS.is_in(line));
    let is_the_older = |line: &&&str| older.as_ref().is_none_or(|older| older.count_of(&[line]) > 0);
    Some(match gained.iter().find(is_the_older).filter(|_| !has_filled_a_gap) {
        Some(line) => Observation::fail(format!(
            "when an older {} is answered last, it replaces the newer answer",
            experiment.subject
        ))
        .expected("the newer answer")
        .until(Claim::OutlastsOlder(experiment.subject.clone(), line.to_string()))
        .measured("shown", *line)
        .measured("request", experiment.subject.as_str()),
        None => Observation::pass("an older answer does not replace a newer one"),
    })
}
