//! Tables as spreadsheets save them.

/// How far down the header may be, under a title or a `sep=` line.
const HEADER_WITHIN: usize = 20;

/// One row, with its cells in the order of the columns asked for.
#[derive(Debug, PartialEq)]
pub struct Row<const N: usize> {
    /// Where it starts in the file, counted from 1.
    pub line: u64,
    /// Trimmed, and empty where the row is too short.
    pub cells: [String; N],
}

/// The rows under the header that has these columns, in any order and letter case. Cells are split at commas,
/// semicolons or tabs, as the header is. Other columns, empty rows, `#` comments and repeats of the header are left out.
pub fn read<const N: usize>(text: &str, columns: [&str; N]) -> Result<Vec<Row<N>>, String> {
    for delimiter in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records().filter_map(Result::ok);
        let places_in = |record: &csv::StringRecord| -> Option<Vec<usize>> {
            columns.iter().map(|column| record.iter().position(|cell| cell.eq_ignore_ascii_case(column))).collect()
        };
        let header = records.by_ref().take(HEADER_WITHIN).find_map(|record| Some((places_in(&record)?, record.len())));
        let Some((places, width)) = header else { continue };
        let mut rows = Vec::new();
        for record in records.filter(|record| places_in(record).is_none()) {
            let line = record.position().map_or(0, csv::Position::line);
            if record.get(0).is_some_and(|first| first.starts_with("# ")) {
                continue;
            }
            if record.iter().skip(width).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header; quote a cell that holds '{}'",
                    delimiter as char
                ));
            }
            let cells = std::array::from_fn(|column| {
                places.get(column).and_then(|place| record.get(*place)).unwrap_or_default().to_owned()
            });
            rows.extend(Some(Row { line, cells }).filter(|row| row.cells.iter().any(|cell| !cell.is_empty())));
        }
        return Ok(rows);
    }
    Err(format!("it has no header with the columns {}; add one as its first line", columns.join(",")))
}
