use sitegauge_core::evidence::{Item, ListAct, ListChange, ListTrial};
use sitegauge_core::words::{DATED, DESCENDING, MONEY, NAMING, RATING};

use super::{answered, judge_lists};
use crate::dates;
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// A list is in the order that was chosen for it.
    ///
    /// Orders by price, rating, date or name are judged, where every item shows that value. An item with several prices may be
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

/// Fewer dates than this are often in a wrong order by chance.
const TELLING_ITEMS: usize = 5;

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
        () if DATED.is_in(order) => return is_chronological(items),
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

/// "Newest" may go by a date that does not show, so only an order that is backwards or by letters counts as wrong.
fn is_chronological(items: &[&Item]) -> Option<bool> {
    let column = |key: &String| -> Option<Vec<&str>> {
        items.iter().map(|item| item.cells.iter().find(|cell| cell.0 == *key).map(|cell| &*cell.1)).collect()
    };
    let columns = items.first()?.cells.iter().filter_map(|cell| column(&cell.0));
    let dated: Vec<_> = columns.filter(|texts| !dates::readings(texts).is_empty()).collect();
    let differs = |days: &Vec<dates::Day>| days.first() != days.last();
    if dated.iter().flat_map(|texts| dates::readings(texts)).any(|days| days.is_sorted() && differs(&days)) {
        return Some(true);
    }
    let [texts] = &dated[..] else { return None };
    let falls = dates::readings(texts).iter().all(|days| days.is_sorted_by(|earlier, later| earlier > later));
    (texts.len() >= TELLING_ITEMS && (falls || dates::are_sorted_as_text(texts))).then_some(false)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_wrong_when_they_run_backwards_or_by_their_letters() {
        for (days, verdict) in [
            ("3 Jan,1 Feb,9 Feb,2 Mar,5 May", Some(true)),
            ("5 May,2 Mar,9 Feb,1 Feb,3 Jan", Some(false)),
            ("1 Feb,2 Mar,3 Jan,5 May,9 Feb", Some(false)),
            ("2 Mar,1 Feb,5 May,3 Jan,9 Feb", None),
        ] {
            let item = |day| Item { name: "Order".into(), cells: vec![("td".into(), format!("{day} 2031"))] };
            let items: Vec<_> = days.split(',').map(item).collect();
            assert_eq!(is_rising("Oldest first", &Vec::from_iter(&items)), verdict, "{days}");
        }
    }
}
