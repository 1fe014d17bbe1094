//! Every finding, as JSON and as a table.

use serde::Serialize;
use sitegauge_core::report::{Record, Report};
use sitegauge_core::text::is_unprintable;

use crate::wording::{self, line};

/// Pretty JSON. Characters that JSON allows and a terminal would obey are written as escapes.
pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).unwrap_or_default();
    let must_escape = |letter| letter >= '\u{7f}' && is_unprintable(letter);
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for (at, letter) in text.match_indices(must_escape) {
        out += &text[done..at];
        out.extend(letter.chars().map(|letter| format!("\\u{:04x}", u32::from(letter))));
        done = at + letter.len();
    }
    out + &text[done..] + "\n"
}

/// Every finding with its status, which for one that was set aside is `ignored`, and a note: the reason, or the fix.
pub(crate) fn entries(report: &Report) -> impl Iterator<Item = (&'static str, &Record, &str)> {
    let found =
        report.findings.iter().map(|record| (record.status.name(), record, record.fix.as_deref().unwrap_or("")));
    found.chain(report.ignored.iter().map(|ignored| ("ignored", &ignored.finding, &*ignored.reason)))
}

/// One row for each finding, for a spreadsheet.
pub fn csv(report: &Report) -> String {
    const HEADER: &str = "status,check,page,also_on,viewports,label,selector,expected,actual,source,notes,fingerprint";
    // Where a spreadsheet splits at semicolons, an unquoted `x;=1+1` would end in a formula.
    let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = table.write_record(HEADER.split(','));
    for (status, record, note) in entries(report) {
        let (label, selector) = record.target.as_ref().map_or(("", ""), |target| (&target.label, &target.selector));
        let cells = [
            status,
            &record.check,
            &record.page,
            &record.also_on.join(" "),
            &record.viewports.join(" "),
            label,
            selector,
            record.expected.as_deref().unwrap_or_default(),
            &record.actual,
            &wording::source(record).unwrap_or_default(),
            note,
            &record.fingerprint,
        ];
        let _ = table.write_record(cells.map(cell));
    }
    String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn cell(text: &str) -> String {
    let text = line(text, 32_000);
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
