use sitegauge_core::evidence::{Item, ListAct, ListChange, ListTrial};

use super::{answered, judge_lists};
use crate::prelude::*;

check! {
    /// A list's search and filters keep the right items.
    ///
    /// It fails when no search for a shown item's own words finds that item, when a filter that names a shown value keeps
    /// items with another, and when clearing either does not bring the list back.
    ///
    /// Bad:
    ///
    /// ```html
    /// <input type="search" id="query" aria-label="Search">
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>query.oninput = () => {
    ///   for (const item of list.children) item.hidden = !item.innerHTML.includes(query.value.toLowerCase());
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <input type="search" id="query" aria-label="Search">
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>query.oninput = () => {
    ///   for (const item of list.children) item.hidden = !item.innerHTML.toLowerCase().includes(query.value.toLowerCase());
    /// };</script>
    /// ```
    "list.filter",
    needs: &[Need::Lists],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Compare the query and each item in the same letter case, and filter the whole list each time.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_lists(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &ListTrial) -> Vec<(&ListChange, Observation)> {
    let changes: Vec<_> = answered(trial).collect();
    let verdict = |place: usize| {
        let (change, after) = changes[place];
        let finding = match &change.act {
            // A search need not look at names, so only the last of an item's texts decides.
            ListAct::Search { .. } if changes.get(place + 1).is_none_or(|next| next.0.act != ListAct::Clear) => {
                return None;
            }
            ListAct::Search { item, .. } if after.items.iter().any(|other| other.name == *item) => {
                Observation::pass("a search for an item's words finds it")
            }
            ListAct::Search { item, .. } => Observation::fail(format!("a search for \"{item}\" loses that item"))
                .expected("the item")
                .until(Claim::shows(item)),
            ListAct::Filter { chosen, .. } if after.items == trial.first.items || chosen.contains(char::is_numeric) => {
                return None;
            }
            ListAct::Filter { chosen, options } => {
                let mentions =
                    |item: &Item| item.cells.iter().any(|cell| cell.1.to_lowercase().contains(&chosen.to_lowercase()));
                let mut strays = after.items.iter().filter(|item| !mentions(item));
                match strays.find_map(|item| Some((item, options.iter().find(|option| item.has_cell(option))?))) {
                    Some((item, other)) => Observation::fail(format!(
                        "choosing \"{chosen}\" keeps \"{}\", which is \"{other}\"",
                        item.name
                    ))
                    .expected(format!("only items that are \"{chosen}\""))
                    .until(Claim::Hides(item.name.clone())),
                    None => Observation::pass("it keeps the items with the chosen value"),
                }
            }
            ListAct::Clear => {
                let means_all = match &changes.get(place.checked_sub(1)?)?.0.act {
                    ListAct::Filter { options, .. } => sitegauge_core::words::EVERYTHING.is_in(options.first()?),
                    _ => true,
                };
                let (now, first) = (after.items.len(), trial.first.items.len());
                let lost = trial.first.items.iter().filter(|item| !after.items.contains(item));
                let earlier = &changes.get(place - 1)?.0.steps;
                (means_all && now < first).then(|| {
                    Observation::fail(format!("clearing it brings back {now} of {first} items"))
                        .expected("the whole list")
                        .until(Claim::Shows(lost.take(1).map(|item| item.name.clone()).collect()))
                        .proof(|proof| proof.steps = [&earlier[..], &change.steps].concat())
                })?
            }
            ListAct::Sort(_) => return None,
        };
        // A lost item is shown by the search for its name.
        let is_for_name = |other: &&ListChange| {
            other.control == change.control && matches!(&other.act, ListAct::Search { text, item } if text == item)
        };
        let by_name = trial.changes.iter().find(is_for_name).filter(|_| matches!(change.act, ListAct::Search { .. }));
        Some((by_name.unwrap_or(change), finding))
    };
    (0..changes.len()).filter_map(verdict).collect()
}
