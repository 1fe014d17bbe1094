use std::cmp::Ordering;

use sitegauge_core::evidence::{Control, Operation, Order, Outcome};

use super::aftermath;
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// A column's header that announces a new order reorders the rows.
    ///
    /// The order is announced by `aria-sort`, or by a class that says so. Rows that stay as they are pass only if they
    /// were in that order already; a second click tells. Numbers that are sorted as text fail.
    /// A table that needs a held request is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <table><tr><th><button onclick="this.parentNode.ariaSort = 'ascending'">Tool</button>
    /// <tbody id="rows"><tr><td>Rake<tr><td>Spade<tr><td>Hoe</table>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <table><tr><th><button onclick="this.parentNode.ariaSort = 'ascending'; rows.prepend(hoe)">Tool</button>
    /// <tbody id="rows"><tr><td>Rake<tr><td>Spade<tr id="hoe"><td>Hoe</table>
    /// ```
    "control.sort",
    needs: &[Need::Sorting],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 1,
    fix: "Sort the rows, or ask the server for them, by the column and direction that the header shows.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for control in &evidence.controls.get()?.controls {
        if let Outcome::Operated(click) = &control.outcome
            && let Some(finding) = weigh(control, click)
        {
            findings.add(finding.on(control.target.clone()).at(&control.viewport).via(&control.via));
        }
    }
    Ok(())
}

/// None for a header that announced no new order.
fn weigh(control: &Control, click: &Operation) -> Option<Observation> {
    let (first, later) = click.orders.split_first()?;
    later.iter().find(|order| order.announced.is_some() && order.announced != first.announced)?;
    let was_announced =
        |direction: &str| click.orders.iter().any(|order| order.announced.as_deref() == Some(direction));
    let went_both_ways = was_announced("ascending") && was_announced("descending");
    Some(match aftermath::for_want_of_a_request(control, click) {
        _ if let Some(nth) = later.iter().position(|order| order.rows != first.rows && is_sorted_as_text(order)) => {
            let values = if has_dates_as_text(&later[nth]) { "dates" } else { "numbers" };
            let finding =
                Observation::fail(format!("it sorts its {values} as text")).expected("the rows in that order").since(2);
            let clicks = vec![sitegauge_core::steps::Step::click(control.target.locator()); nth + 1];
            finding.until(Claim::BreaksOrder(later[nth].column.clone())).proof(|proof| proof.steps = clicks)
        }
        _ if later.iter().any(|order| order.rows != first.rows) => Observation::pass("it reorders the rows"),
        Some(skip) => skip,
        None if first.column.windows(2).all(|pair| pair[0] == pair[1]) => {
            Observation::skip("the column has no two values to put in order")
        }
        None if !went_both_ways && is_in_order(first) => Observation::pass("the rows were in that order already"),
        None => Observation::fail("it announces a new order, but the rows stay as they are")
            .expected("the rows in that order")
            .until(Claim::Reorders),
    })
}

/// Whether a column is in the order of its letters, so that 100 comes before 18, or April before March.
pub(super) fn is_sorted_as_text(order: &Order) -> bool {
    order.announced.is_some() && (has_amounts_as_text(order) || has_dates_as_text(order))
}

fn has_dates_as_text(order: &Order) -> bool {
    crate::dates::are_sorted_as_text(&Vec::from_iter(order.column.iter().map(String::as_str)))
}

fn has_amounts_as_text(order: &Order) -> bool {
    let amount = |cell: &String| match numbers_in(cell)[..] {
        [(number, _)] if !cell.contains(|letter: char| letter.is_alphabetic() || "-−(".contains(letter)) => {
            Some(number)
        }
        _ => None,
    };
    let Some(amounts) = order.column.iter().map(amount).collect::<Option<Vec<_>>>() else { return false };
    let is_by_text = order.column.is_sorted() || order.column.iter().rev().is_sorted();
    is_by_text && !amounts.is_sorted() && !amounts.iter().rev().is_sorted()
}

/// By number where every cell has one, otherwise by text; up or down.
fn is_in_order(order: &Order) -> bool {
    let number = |cell: &String| {
        cell.replace(|letter: char| !letter.is_ascii_digit() && !".-".contains(letter), "").parse::<f64>().ok()
    };
    let compare = |pair: &[String]| match number(&pair[0]).zip(number(&pair[1])) {
        Some((a, b)) => a.total_cmp(&b),
        None => pair[0].to_lowercase().cmp(&pair[1].to_lowercase()),
    };
    [Ordering::Less, Ordering::Greater].iter().any(|wrong| order.column.windows(2).all(|pair| compare(pair) != *wrong))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{clicked, statuses};

    #[test]
    fn rows_that_stay_pass_only_if_they_were_in_order() {
        let judged = |column: &[&str], orders: &[(Option<&str>, u32)]| {
            let orders: Vec<_> = orders
                .iter()
                .map(|(announced, rows)| json!({"announced": announced, "rows": rows, "column": column}))
                .collect();
            statuses(&Rule, &clicked("button", json!({"orders": orders})))
        };
        let up = Some("ascending");
        assert_eq!(judged(&["b", "a"], &[(None, 1), (up, 2)]), [Status::Pass]);
        assert_eq!(judged(&["£9", "£10"], &[(None, 1), (up, 1), (None, 1)]), [Status::Pass]);
        assert_eq!(judged(&["b", "a", "c"], &[(None, 1), (up, 1), (None, 1)]), [Status::Fail]);
        assert_eq!(judged(&["a", "b"], &[(None, 1), (up, 1), (Some("descending"), 1)]), [Status::Fail]);
        assert_eq!(judged(&["£100", "£18", "£25"], &[(None, 1), (up, 2)]), [Status::Fail]);
        assert_eq!(judged(&["1 May 2031", "2 Jan 2031", "9 Mar 2031"], &[(None, 1), (up, 2)]), [Status::Fail]);
        assert_eq!(judged(&["a", "a"], &[(None, 1), (up, 1)]), [Status::Skip]);
        assert_eq!(judged(&["b", "a"], &[(None, 1), (None, 1)]), []);
    }
}
