use std::collections::BTreeSet;

use sitegauge_core::evidence::{CartLook, Deed, FormTrial, ListChange, ListTrial, Listing, Tally};

use super::{answered, judge_carts, judge_lists};
use crate::form::judge_trials;
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// A count that follows a list keeps following it.
    ///
    /// A text such as "12 results" is taken for the list's count once it has changed with the list. It fails when a search,
    /// a filter, a save or a removal leaves it behind. With `--throwaway`, a cart's badge must follow the run's own item.
    ///
    /// Bad:
    ///
    /// ```html
    /// <input type="search" id="query" aria-label="Search">
    /// <select id="room" aria-label="Room"><option value="">All<option>Garden<option>House</select><p id="total">4 tools</p>
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>const show = () => [...list.children].filter(
    ///   (item) => !(item.hidden = ![query.value, room.value].every((text) => item.innerHTML.includes(text))));
    /// query.oninput = () => total.textContent = `${show().length} tools`;
    /// room.onchange = show;</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <input type="search" id="query" aria-label="Search">
    /// <select id="room" aria-label="Room"><option value="">All<option>Garden<option>House</select><p id="total">4 tools</p>
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>const show = () => [...list.children].filter(
    ///   (item) => !(item.hidden = ![query.value, room.value].every((text) => item.innerHTML.includes(text))));
    /// query.oninput = () => total.textContent = `${show().length} tools`;
    /// room.onchange = query.oninput;</script>
    /// ```
    "list.count",
    needs: &[Need::Lists, Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Work the count out from the items that are shown.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_lists(evidence, findings, weigh)?;
    judge_trials(evidence, findings, weigh_saves)?;
    judge_carts(evidence, findings, weigh_cart)
}

fn agrees(text: &str, size: usize) -> bool {
    numbers_in(text).iter().any(|number| number.0 == size as f64)
}

fn in_words(deed: Deed) -> &'static str {
    match deed {
        Deed::Raising => "a quantity is raised",
        Deed::Removing => "an item is removed",
        _ => "an item is added",
    }
}

/// The counts around the list that takes a form's items.
pub(crate) fn weigh_saves(trial: &FormTrial) -> Option<Observation> {
    let saved = trial.sendings.iter().rfind(|sending| sending.tallies.len() > 2)?;
    let mut verdict = None;
    for (place, _) in &saved.tallies.first()?.counts {
        let text_in =
            |tally: &'_ Tally| tally.counts.iter().find(|count| count.0 == *place).map(|count| count.1.clone());
        let is_right = |tally: &&Tally| text_in(tally).is_some_and(|text| agrees(&text, tally.size));
        let texts: BTreeSet<_> = saved.tallies.iter().filter(is_right).filter_map(text_in).collect();
        if texts.len() < 2 {
            continue;
        }
        let is_left_behind =
            |pair: &&[Tally]| is_right(&&pair[0]) && !is_right(&&pair[1]) && text_in(&pair[0]) == text_in(&pair[1]);
        let Some([_, stale]) = saved.tallies.windows(2).find(is_left_behind) else {
            verdict = Some(Observation::pass("the count follows the list"));
            continue;
        };
        let text = text_in(stale)?;
        let removal = trial.removal.iter().filter(|_| stale.after == Deed::Removing).flat_map(|it| &it.steps);
        let steps: Vec<_> = saved.steps.iter().chain(removal).cloned().collect();
        let finding = Observation::fail(format!("a count stays as it is when {}", in_words(stale.after)));
        return Some(finding.expected(stale.size.to_string()).measured("count", text).steps(&steps));
    }
    verdict
}

/// A badge may count lines, pieces or money, so it is held against what it says itself at another moment.
pub(super) fn weigh_cart(trial: &ListTrial) -> Option<Observation> {
    let number = |look: &CartLook| look.badge.trim_start_matches('0').to_owned();
    let is_gone = trial.removal.as_ref().is_some_and(|removal| !removal.remains && !removal.was_held);
    let returns = trial.removal.as_ref().is_some_and(|removal| removal.returns);
    let looks: Vec<_> = trial.cart.iter().filter(|look| look.link.is_some()).collect();
    let stale = looks.windows(2).find_map(|pair| match (pair[0].after, pair[1].after) {
        (Deed::Adding, _) if pair[0].badge == "0" => Some(pair[0]),
        (Deed::Removing, Deed::Reloading) if returns => None,
        (_, Deed::Reloading) if pair[0].lines == pair[1].lines && number(pair[0]) != number(pair[1]) => Some(pair[0]),
        (_, Deed::Removing) if is_gone && !number(pair[0]).is_empty() && pair[0].badge == pair[1].badge => {
            Some(pair[1])
        }
        _ => None,
    });
    let mut link = looks.iter().find(|look| !look.badge.is_empty())?.link.clone()?;
    link.label = sitegauge_core::text::collapse(&link.label.replace(char::is_numeric, ""));
    Some(match stale {
        None if looks.iter().all(|look| look.badge == looks[0].badge) => return None,
        None => Observation::pass("the cart's badge follows its items").on(link),
        Some(look) => Observation::fail(format!("the cart's badge stays as it is when {}", in_words(look.after)))
            .expected("the new number")
            .steps(&look.steps)
            .picture(look.picture.as_ref())
            .on(link),
    })
}

pub(super) fn weigh(trial: &ListTrial) -> Vec<(&ListChange, Observation)> {
    let text_at = |listing: &Listing, place: &String| {
        listing.counts.iter().find(|count| count.0 == *place).map(|count| count.1.clone())
    };
    let mut verdicts = Vec::new();
    for (place, first) in trial.first.counts.iter().filter(|count| agrees(&count.1, trial.first.items.len())) {
        let others = answered(trial).filter(|(_, after)| after.items.len() < trial.first.items.len());
        let later: Vec<_> =
            others.filter_map(|(change, after)| Some((change, after, text_at(after, place)?))).collect();
        if later.iter().any(|(_, after, text)| text != first && agrees(text, after.items.len())) {
            // A list that seems empty may only be drawn in another way.
            verdicts.extend(later.into_iter().filter(|(_, after, _)| !after.items.is_empty()).map(
                |(change, after, text)| match agrees(&text, after.items.len()) {
                    true => (change, Observation::pass("the count follows the list")),
                    false => {
                        let shown = after.items.len();
                        (
                            change,
                            Observation::fail(format!("it says \"{text}\" over a list of {shown}"))
                                .expected(shown.to_string())
                                .until(Claim::Hides(text)),
                        )
                    }
                },
            ));
        }
    }
    verdicts
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use sitegauge_core::{Finding, Target};

    use super::*;

    #[test]
    fn a_count_that_has_followed_once_must_follow_a_save_and_a_removal() {
        for (texts, status) in [
            (["3 plots", "4 plots", "4 plots", "3 plots"], Some(Status::Pass)),
            (["3 plots", "3 plots", "4 plots", "3 plots"], Some(Status::Fail)),
            (["3 plots", "4 plots", "4 plots", "4 plots"], Some(Status::Fail)),
            (["Top 3", "Top 3", "Top 3", "Top 3"], None),
        ] {
            let moments = [("nothing", 3), ("adding", 4), ("reloading", 4), ("removing", 3)].into_iter().zip(texts);
            let tallies: Vec<_> = moments
                .map(|((after, size), text)| json!({"after": after, "size": size, "counts": [["p", text]]}))
                .collect();
            let trial = serde_json::from_value(json!({"sendings": [{"tallies": tallies}]})).unwrap();
            assert_eq!(weigh_saves(&trial).map(|finding| finding.status()), status, "{texts:?}");
        }
    }

    #[test]
    fn a_badge_may_count_lines_or_pieces_but_not_lag() {
        for (badges, status) in [
            (["1", "1", "2", "2", "", "0"], Some(Status::Pass)),
            (["1", "1", "1", "1", "0", "0"], Some(Status::Pass)),
            (["", "1", "2", "2", "0", "0"], Some(Status::Fail)),
            (["1", "1", "1", "2", "0", "0"], Some(Status::Fail)),
            (["1", "1", "2", "2", "2", "0"], Some(Status::Fail)),
            (["", "", "", "", "", ""], None),
        ] {
            let deeds = ["adding", "reloading", "raising", "reloading", "removing", "reloading"];
            let link = Target::new("a", "Cart");
            let look = |(place, (after, badge)): (usize, (&str, &str))| json!({"after": after, "steps": [], "lines": [(place / 2).to_string()], "link": link, "badge": badge});
            let cart: Vec<_> = deeds.into_iter().zip(badges).enumerate().map(look).collect();
            let trial = serde_json::from_value(json!({"cart": cart, "removal": {}})).unwrap();
            assert_eq!(weigh_cart(&trial).map(|finding| finding.status()), status, "{badges:?}");
        }
    }
}
