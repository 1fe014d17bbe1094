//! Tracking plans: the CSV that a report writes and a later run is held to.

use std::collections::BTreeSet;

use sitegauge_core::sheet::{self, Row};
use sitegauge_core::text::printable;

use crate::event::Fired;
use crate::{Event, EventReport, PlanResult, Planned};

const GLOBAL: &str = "GLOBAL";
const COLUMNS: [&str; 3] = ["slide", "type", "name"];
/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The events that a site should fire.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan(BTreeSet<Planned>);

impl Plan {
    /// Reads CSV with the columns `slide`, `type` and `name`.
    #[doc(hidden)]
    pub fn parse(csv: &str) -> Result<Self, String> {
        let rows = sheet::read(csv, COLUMNS)?.into_iter().map(|Row { line, cells }| {
            if let Some((column, _)) = COLUMNS.iter().zip(&cells).find(|cell| cell.1.is_empty()) {
                return Err(format!("line {line} has no {column}; fill it in, or remove the line"));
            }
            let [slide, kind, name] = cells
                .map(|cell| if is_formula(&cell) { cell.strip_prefix('\'').unwrap_or(&cell).to_owned() } else { cell });
            Ok(Planned { slide: if slide.eq_ignore_ascii_case(GLOBAL) { GLOBAL.into() } else { slide }, kind, name })
        });
        rows.collect::<Result<_, _>>().map(Self)
    }

    /// Whether an event is global depends on which pages were visited, so a row of either kind covers it.
    pub(crate) fn check(&self, events: &[Event], fired: &[&Fired]) -> PlanResult {
        let rows: Vec<_> = self.0.iter().map(|row| as_written(&row.slide, &row.kind, &row.name)).collect();
        let firings: Vec<_> = fired.iter().map(|fired| as_written(&fired.slide, &fired.kind, &fired.name)).collect();
        let covers = |row: &Planned, firing: &Planned| {
            row.kind == firing.kind && row.name == firing.name && (row.slide == GLOBAL || row.slide == firing.slide)
        };
        let is_planned = |event: &Event| {
            fired.iter().zip(&firings).any(|(fired, firing)| {
                fired.kind == event.kind
                    && fired.name == event.name
                    && event.slide.as_ref().is_none_or(|slide| *slide == fired.slide)
                    && rows.iter().any(|row| covers(row, firing))
            })
        };
        let missing = self.0.iter().zip(&rows).filter(|(_, row)| !firings.iter().any(|firing| covers(row, firing)));
        PlanResult {
            missing: missing.map(|(planned, _)| planned.clone()).collect(),
            unplanned: events.iter().filter(|event| !event.automatic && !is_planned(event)).map(row_of).collect(),
        }
    }
}

/// A row as it comes back from a CSV file, which keeps neither control characters nor the space around a cell.
fn as_written(slide: &str, kind: &str, name: &str) -> Planned {
    let cell = |text| printable(text).trim().to_owned();
    Planned { slide: cell(slide), kind: cell(kind), name: cell(name) }
}

fn row_of(event: &Event) -> Planned {
    Planned { slide: event.slide.clone().unwrap_or(GLOBAL.into()), kind: event.kind.clone(), name: event.name.clone() }
}

/// Apostrophes in front are looked past, so that adding one can always be undone.
fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(FORMULA_STARTS)
}

impl EventReport {
    /// The unambiguous events as CSV, which also serves as a plan.
    pub fn to_csv(&self) -> String {
        let cell = |text: String| {
            let text = printable(&text);
            let text = if is_formula(&text) { format!("'{text}") } else { text };
            // A spreadsheet may split at semicolons instead of commas.
            if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
        };
        let rows = self.events.iter().map(row_of).map(|row| [row.slide, row.kind, row.name].map(cell).join(","));
        std::iter::once(COLUMNS.join(",")).chain(rows).map(|row| row + "\n").collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_the_same_however_it_was_saved() {
        let clean =
            Plan::parse("slide,type,name\nGLOBAL,nav-link,logo\nhome,button,\"a, b\"\nhome,card,'=1+1\n").unwrap();
        assert!(clean.0.iter().any(|row| row.name == "=1+1"));
        for saved in [
            "\u{feff}Slide;TYPE;Name\r\nglobal;nav-link;logo\r\n;;\r\n\r\nhome;button;a, b\r\nhome;card;=1+1\r\n",
            "Tracking plan\n\nname\towner\t slide \ttype\nlogo\tweb\tGLOBAL\tnav-link\na, b\t\thome\tbutton\n'=1+1\t\thome\tcard",
        ] {
            assert_eq!(Plan::parse(saved).as_ref(), Ok(&clean), "{saved}");
        }
    }

    #[test]
    fn a_broken_plan_names_its_line() {
        assert!(Plan::parse("slide,type,name\nhome,,cta").unwrap_err().starts_with("line 2 has no type"));
        assert!(Plan::parse("slide,type,name\nhome,button,a,b").unwrap_err().starts_with("line 2 has more cells"));
        assert!(Plan::parse("home,button,cta").unwrap_err().contains("no header"));
    }
}
