use sitegauge_core::evidence::{ListChange, ListTrial, Listing};

use super::{answered, judge_lists};
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// A count that follows a list keeps following it.
    ///
    /// A text such as "12 results" is taken for the list's count once it has changed with the list. It fails when a later
    /// search or filter leaves it behind.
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
    needs: &[Need::Lists],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Work the count out from the items that are shown.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_lists(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &ListTrial) -> Vec<(&ListChange, Observation)> {
    let text_at = |listing: &Listing, place: &String| {
        listing.counts.iter().find(|count| count.0 == *place).map(|count| count.1.clone())
    };
    let agrees =
        |text: &str, listing: &Listing| numbers_in(text).iter().any(|number| number.0 == listing.items.len() as f64);
    let mut verdicts = Vec::new();
    for (place, first) in trial.first.counts.iter().filter(|count| agrees(&count.1, &trial.first)) {
        let others =
            answered(trial).filter(|(_, after)| !after.items.is_empty() && after.items.len() < trial.first.items.len());
        let later: Vec<_> =
            others.filter_map(|(change, after)| Some((change, after, text_at(after, place)?))).collect();
        if later.iter().any(|(_, after, text)| text != first && agrees(text, after)) {
            verdicts.extend(later.into_iter().map(|(change, after, text)| match agrees(&text, after) {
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
            }));
        }
    }
    verdicts
}
