use sitegauge_core::evidence::{Item, ListAct, ListChange, ListTrial};
use sitegauge_core::words::{DESCENDING, MONEY, NAMING, RATING};

use super::{answered, judge_lists};
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// A list is in the order that was chosen for it.
    ///
    /// Orders by price, rating or name are judged, where every item shows that value. An item with several prices may be
    /// placed by any of them.
    ///
    /// Bad:
    ///
    /// ```html
    /// <select id="order" aria-label="Sort"><option>Featured<option>Price: low to high</select>
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>const price = (item) => item.children[2].innerText.slice(1);
    /// order.onchange = () => list.append(...[...list.children].sort((a, b) => price(a).localeCompare(price(b))));</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <select id="order" aria-label="Sort"><option>Featured<option>Price: low to high</select>
    /// <ul id="list"><li><h2>Spade</h2><p>Garden</p><p>£9</p><li><h2>Ladder</h2><p>House</p><p>£100</p>
    /// <li><h2>Rake</h2><p>Garden</p><p>£18</p><li><h2>Drill</h2><p>House</p><p>£25</p></ul>
    /// <script>const price = (item) => item.children[2].innerText.slice(1);
    /// order.onchange = () => list.append(...[...list.children].sort((a, b) => price(a) - price(b)));</script>
    /// ```
    "list.sort",
    needs: &[Need::Lists],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 2,
    fix: "Compare numbers as numbers, and in the direction that the order names.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_lists(evidence, findings, weigh)
}

pub(super) fn weigh(trial: &ListTrial) -> Vec<(&ListChange, Observation)> {
    let verdicts = answered(trial).filter(|(_, after)| after.items.len() > 2).filter_map(|(change, after)| {
        let ListAct::Sort(order) = &change.act else { return None };
        let mut items: Vec<_> = after.items.iter().collect();
        if DESCENDING.is_in(order) {
            items.reverse();
        }
        let finding = match is_rising(order, &items)? {
            true => Observation::pass("the items are in the chosen order"),
            false => Observation::fail(format!("after choosing \"{order}\", the items are not in that order"))
                .expected("the items in that order")
                .measured("items", after.items.iter().take(10).map(|item| item.name.as_str()).collect::<Vec<_>>())
                .until(Claim::BreaksOrder(after.items.iter().map(|item| item.name.clone()).collect())),
        };
        Some((change, finding))
    });
    verdicts.collect()
}

/// None if the order names no value that every item shows.
fn is_rising(order: &str, items: &[&Item]) -> Option<bool> {
    let is_price = |text: &str| text.contains(['$', '£', '€', '¥', '₹']);
    let is_rating =
        |text: &str| numbers_in(text).first().is_some_and(|(number, decimals)| *number <= 10.0 && *decimals == 1);
    let shows_it: &dyn Fn(&str) -> bool = match () {
        () if MONEY.is_in(order) => &is_price,
        () if RATING.is_in(order) => &is_rating,
        () => return (NAMING.is_in(order)).then(|| is_alphabetical(items)),
    };
    let values = |item: &&Item| -> Vec<f64> {
        item.cells
            .iter()
            .filter(|cell| shows_it(&cell.1))
            .flat_map(|cell| numbers_in(&cell.1))
            .map(|number| number.0)
            .collect()
    };
    let values: Vec<_> = items.iter().map(values).collect();
    let next = |least: f64, own: &Vec<f64>| own.iter().copied().filter(|value| *value >= least).reduce(f64::min);
    values.iter().all(|own| !own.is_empty()).then(|| values.iter().try_fold(0.0, next).is_some())
}

/// By the first letter of each name: locales differ on the rest, and people are listed by either name.
fn is_alphabetical(items: &[&Item]) -> bool {
    let initial = |word: Option<&str>| {
        word?.chars().next().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase())
    };
    let rises = |texts: Vec<&str>| {
        let firsts = texts.iter().filter_map(|text| initial(text.strip_prefix("The ").or(Some(text))));
        let lasts = texts.iter().filter_map(|text| initial(text.rsplit(' ').next()));
        firsts.is_sorted() || lasts.is_sorted() || texts.iter().filter_map(|text| initial(Some(text))).is_sorted()
    };
    rises(items.iter().map(|item| item.name.as_str()).collect())
}
