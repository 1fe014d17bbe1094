//! The log and the inventory. They can run to tens of thousands of rows, so the page gets them as data and
//! `report.js` draws the rows that are asked for.

use std::collections::HashMap;

use serde::Serialize;
use sitegauge_core::report::Report;

use crate::log;
use crate::wording::{self, Places, line};

/// Rows of positions in `texts`, since most cells repeat.
#[derive(Default, Serialize)]
struct Table {
    texts: Vec<String>,
    rows: Vec<Vec<usize>>,
    #[serde(skip)]
    positions: HashMap<String, usize>,
}

impl Table {
    fn add(&mut self, cells: &[&str]) {
        let row = cells.iter().map(|cell| match self.positions.get(*cell) {
            Some(position) => *position,
            None => {
                self.positions.insert((*cell).into(), self.texts.len());
                self.texts.push(line(cell, 2000));
                self.texts.len() - 1
            }
        });
        let row = row.collect();
        self.rows.push(row);
    }

    /// JSON that cannot end the `script` element that holds it.
    fn into_script(self) -> String {
        serde_json::to_string(&self).unwrap_or_default().replace('<', "\\u003c")
    }
}

/// Status, check, page, label, selector, expected, actual and notes; the worst first. After these, a row lists the
/// further pages that it is on, which are not drawn and which the filters read.
pub(super) fn log(report: &Report) -> String {
    let (mut table, places, mut pages) = (Table::default(), Places::of(report), HashMap::new());
    let mut entries: Vec<_> = log::entries(report).collect();
    entries.sort_by_key(|entry| (entry.0 == "ignored", entry.1.status));
    for (status, record, note) in entries {
        let (label, selector) = record.target.as_ref().map_or(("", ""), |target| (&target.label, &target.selector));
        let also_on: Vec<_> = record.also_on.iter().map(|page| places.page(page)).collect();
        let notes = [
            record.state().map(|state| format!("journey {state}")),
            (status == "ignored").then(|| note.to_owned()),
            places.viewports(record),
            wording::way(record),
            wording::source_or_reason(record),
            record.carried.as_ref().map(|run| format!("carried from run {run}")),
            (!also_on.is_empty()).then(|| format!("also on {}", line(&also_on.join(", "), 200))),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let page = pages.entry(&record.page).or_insert_with(|| places.page(&record.page));
        let page = if wording::is_about_a_file(record) { "source files" } else { page };
        let expected = record.expected.as_deref().unwrap_or_default();
        let mut cells = vec![status, &record.check, page, label, selector, expected, &record.actual, &notes];
        cells.extend(also_on.iter().map(String::as_str));
        table.add(&cells);
    }
    table.into_script()
}

/// Kind, page, label, selector and what the control does, where the run found any.
pub(super) fn inventory(report: &Report) -> Option<String> {
    let (mut table, places) = (Table::default(), Places::of(report));
    for page in &report.pages {
        let name = places.subject(&page.url, page.state());
        for item in &page.inventory {
            table.add(&[&item.kind, &name, &item.label, &item.selector, &item.does]);
        }
    }
    (!table.rows.is_empty()).then(|| table.into_script())
}
