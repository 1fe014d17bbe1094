//! Tracking plans: the CSV that a report writes and a later run is held to.

mod check;

use std::collections::BTreeMap;

use sitegauge_core::sheet::{self, Row};
use sitegauge_core::text::printable;

use crate::{Event, EventReport, Planned};

const GLOBAL: &str = "GLOBAL";
const COLUMNS: [&str; 3] = ["slide", "type", "name"];
const DIVIDERS: [char; 4] = [',', ';', '|', '\n'];
/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The events that a site should fire, each with the names of the parameters that it must carry.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan(BTreeMap<Planned, Vec<String>>);

impl Plan {
    /// Reads CSV with the columns `slide`, `type`, `name` and, if it has one, `parameters`.
    #[doc(hidden)]
    pub fn parse(csv: &str) -> Result<Self, String> {
        let parameters = sheet::read(csv, ["name", "parameters"]).unwrap_or_default();
        let parameters: BTreeMap<u64, String> =
            parameters.into_iter().map(|Row { line, cells: [_, names] }| (line, names)).collect();
        let rows = sheet::read(csv, COLUMNS)?.into_iter().map(|Row { line, cells }| {
            if let Some((column, _)) = COLUMNS.iter().zip(&cells).find(|cell| cell.1.is_empty()) {
                return Err(format!("line {line} has no {column}; fill it in, or remove the line"));
            }
            let [slide, kind, name] = cells
                .map(|cell| if is_formula(&cell) { cell.strip_prefix('\'').unwrap_or(&cell).to_owned() } else { cell });
            let slide = if slide.eq_ignore_ascii_case(GLOBAL) { GLOBAL.into() } else { slide };
            let names = parameters.get(&line).map_or("", String::as_str);
            // A name may have a space in it, so spaces divide only where nothing else does.
            let marks: &[char] = if names.contains(DIVIDERS) { &DIVIDERS } else { &[' '] };
            let names = names.split(marks).map(str::trim).filter(|name| !name.is_empty() && *name != "-");
            Ok((Planned { slide, kind, name, reason: None }, names.map(String::from).collect()))
        });
        rows.collect::<Result<_, _>>().map(Self)
    }
}

fn row_of(event: &Event) -> Planned {
    Planned {
        slide: event.slide.clone().unwrap_or(GLOBAL.into()),
        kind: event.kind.clone(),
        name: event.name.clone(),
        reason: None,
    }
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
        assert!(clean.0.keys().any(|row| row.name == "=1+1"));
        for saved in [
            "\u{feff}Slide;TYPE;Name\r\nglobal;nav-link;logo\r\n;;\r\n\r\nhome;button;a, b\r\nhome;card;=1+1\r\n",
            "Tracking plan\n\nname\towner\t slide \ttype\nlogo\tweb\tGLOBAL\tnav-link\na, b\t\thome\tbutton\n'=1+1\t\thome\tcard",
        ] {
            assert_eq!(Plan::parse(saved).as_ref(), Ok(&clean), "{saved}");
        }
    }

    #[test]
    fn parameters_are_divided_as_people_type_them() {
        for cell in ["id plan", "\"id, plan\"", "id; plan;", "id|plan", "\"id\nplan\""] {
            let plan = Plan::parse(&format!("Parameters,slide,type,name\n{cell},/,ga4,buy\n,/,ga4,look")).unwrap();
            assert_eq!(plan.0.into_values().collect::<Vec<_>>(), [vec!["id", "plan"], vec![]], "{cell}");
        }
    }

    #[test]
    fn a_broken_plan_names_its_line() {
        assert!(Plan::parse("slide,type,name\nhome,,cta").unwrap_err().starts_with("line 2 has no type"));
        assert!(Plan::parse("slide,type,name\nhome,button,a,b").unwrap_err().starts_with("line 2 has more cells"));
        assert!(Plan::parse("home,button,cta").unwrap_err().contains("no header"));
    }
}
