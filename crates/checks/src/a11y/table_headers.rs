use std::collections::HashSet;
use std::ops::Range;

use super::semantics::{is_exposed, is_table_role, role};
use super::{WIDENED, judge_each, quoted};
use crate::prelude::*;

check! {
    /// A table's headers head something, and `headers` points at cells of the same table.
    ///
    /// A screen reader says a cell's headers as it moves through a table. A wrong `headers` fails; a header with no
    /// cell under or beside it is a warning. So are a table of data with no header, an empty header, rows of different
    /// lengths and a table inside another.
    ///
    /// Bad:
    ///
    /// ```html
    /// <table><tr><th id="tool">Tool<tr><td headers="name">Spade</table>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <table><tr><th id="tool">Tool<tr><td headers="tool">Spade</table>
    /// ```
    "a11y.table-headers",
    pillar: Pillar::Accessibility,
    wcag: &["1.3.1"],
    act: &["a25f45", "d0f69e"],
    in_states: true,
    fix: "List in `headers` the ids of the cell's `th` elements, or use `scope`. Make a `th` that heads nothing a `td`.",
}

/// HTML's own limit on `colspan`.
const WIDEST: usize = 1000;

struct Cell<'a> {
    node: NodeRef<'a>,
    rows: Range<usize>,
    columns: Range<usize>,
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let tables = evidence
        .markup()?
        .elements()
        .filter(|node| is_table(*node) && is_table_role(role(*node)) && node.is_shown() && is_exposed(*node));
    judge_each(findings, tables, ("table", "with sound headers"), |table| {
        let cells = cells_of(table);
        let mut faults: Vec<_> = wrong_references(table, &cells).collect();
        faults.extend(idle_headers(&cells));
        faults.extend(shape_faults(table, &cells).into_iter().map(|fault| fault.since(WIDENED)));
        faults
    });
    Ok(())
}

fn is_table(node: NodeRef<'_>) -> bool {
    node.tag() == "table" || (node.has_attr("role") && is_table_role(role(node)))
}

/// The cells with their places in the grid.
fn cells_of(table: NodeRef<'_>) -> Vec<Cell<'_>> {
    let is_own = |node: NodeRef<'_>| node.ancestors().find(|outer| is_table(*outer)) == Some(table);
    let has_role = |node: NodeRef<'_>, roles: &[&str]| node.has_attr("role") && roles.contains(&role(node));
    let rows = table.descendants().filter(|node| (node.tag() == "tr" || has_role(*node, &["row"])) && is_own(*node));
    let mut cells = Vec::new();
    // For each column, the first row that no cell from above reaches into.
    let mut free_from: Vec<usize> = Vec::new();
    for (at, row) in rows.enumerate() {
        let is_cell = |node: &NodeRef<'_>| {
            matches!(node.tag(), "td" | "th") || has_role(*node, &["cell", "gridcell", "columnheader", "rowheader"])
        };
        let mut column = 0;
        for node in row.descendants().filter(is_cell).filter(|node| is_own(*node)) {
            let span = |names: [&str; 2]| {
                names.iter().find_map(|name| node.attr(name)?.trim().parse().ok()).unwrap_or(1_usize).clamp(1, WIDEST)
            };
            column += free_from.iter().skip(column).take_while(|free| **free > at).count();
            let cell = Cell {
                node,
                rows: at..at + span(["rowspan", "aria-rowspan"]),
                columns: column..column + span(["colspan", "aria-colspan"]),
            };
            free_from.resize(free_from.len().max(cell.columns.end.min(WIDEST)), 0);
            free_from.iter_mut().take(cell.columns.end).skip(column).for_each(|free| *free = cell.rows.end);
            column = cell.columns.end;
            cells.push(cell);
        }
    }
    cells
}

fn shape_faults(table: NodeRef<'_>, cells: &[Cell<'_>]) -> Vec<Observation> {
    let is_header = |cell: &Cell<'_>| matches!(role(cell.node), "columnheader" | "rowheader");
    let rows = cells.iter().map(|cell| cell.rows.start + 1).max().unwrap_or_default();
    let mut widths = vec![0; rows];
    for cell in cells {
        widths
            .iter_mut()
            .take(cell.rows.end)
            .skip(cell.rows.start)
            .for_each(|width| *width = cell.columns.end.max(*width));
    }
    // A row of one cell is a caption or a notice, and a grid may draw only some of its columns.
    widths.retain(|width| *width > 1);
    let is_native = table.tag() == "table" && !table.has_attr("role");
    let of_table = [
        (
            widths.len() > 1 && !cells.iter().any(is_header),
            "the table has no header",
            "Make the cells that head a row or a column `th`. A table for layout takes `role=\"none\"`.",
        ),
        (
            widths.len() > 1 && cells.iter().all(is_header),
            "every cell of the table is a header",
            "Make the cells that hold data `td`.",
        ),
        (
            is_native && widths.windows(2).any(|pair| pair[0] != pair[1]),
            "its rows differ in length",
            "Give every row all of its cells, or a `colspan`.",
        ),
        (
            table.ancestors().any(|outer| is_table(outer) && is_table_role(role(outer))),
            "the table lies inside another",
            "Split it into simple tables.",
        ),
    ];
    let of_table = of_table
        .into_iter()
        .filter(|fault| fault.0)
        .map(|(_, fault, fix)| Observation::warn(fault).on(table).subject(fault).fix(fix));
    let is_empty = |cell: &&Cell<'_>| {
        is_header(cell)
            && cell.node.is_shown()
            && cell.node.name().is_empty()
            && !cell.node.descendants().any(NodeRef::is_field)
    };
    let empty = cells.iter().find(is_empty).map(|cell| {
        Observation::warn("the header is empty").on(cell.node).subject("empty").fix("Give it words, or make it a `td`.")
    });
    of_table.chain(empty).collect()
}

fn wrong_references<'a>(table: NodeRef<'a>, cells: &'a [Cell<'a>]) -> impl Iterator<Item = Observation> {
    let own: HashSet<u32> = cells.iter().map(|cell| cell.node.index()).collect();
    cells.iter().filter(move |_| table.tag() == "table").filter_map(move |Cell { node, .. }| {
        let is_other_cell =
            |id: &str| node.by_id(id).is_some_and(|header| header != *node && own.contains(&header.index()));
        let wrong = node.attr("headers")?.split_ascii_whitespace().find(|id| !is_other_cell(id))?;
        let finding =
            Observation::fail(format!("headers names {}, which is no other cell of this table", quoted(wrong)));
        Some(finding.cause("headers names no other cell of the table").on(*node).act("a25f45"))
    })
}

fn idle_headers<'a>(cells: &'a [Cell<'a>]) -> impl Iterator<Item = Observation> {
    let named: HashSet<u32> =
        cells.iter().flat_map(|cell| cell.node.references("headers")).map(NodeRef::index).collect();
    let overlap = |one: &Range<usize>, other: &Range<usize>| one.start < other.end && other.start < one.end;
    // A table that has only its head is waiting for data.
    let has_body = cells.last().is_some_and(|last| last.rows.start > 0);
    let headers = cells.iter().enumerate().filter(move |(_, Cell { node, .. })| {
        has_body
            && node.tag() != "td"
            && matches!(role(*node), "columnheader" | "rowheader")
            && !named.contains(&node.index())
    });
    headers.filter_map(move |(at, header)| {
        let (earlier, later) = cells.split_at(at);
        let in_row = |cell: &&Cell<'_>| cell.rows.start == header.rows.start;
        let beside_data = later.iter().take_while(in_row).any(|cell| role(cell.node).ends_with("cell"));
        let heads_row = role(header.node) == "rowheader" || (beside_data && !header.node.attr_is("scope", "col"));
        let is_headed = |cell: &Cell<'_>| {
            let in_line = overlap(&cell.columns, &header.columns) || (heads_row && overlap(&cell.rows, &header.rows));
            in_line && cell.node != header.node && !cell.node.has_attr("headers")
        };
        // Headers that are repeated at the foot of a table head the cells above them.
        let heads = later.iter().chain(earlier.iter().rev()).any(is_headed);
        (!heads && header.node.is_shown() && is_exposed(header.node) && !header.node.name().is_empty()).then(|| {
            Observation::warn("the header has no cell under or beside it").on(header.node).subject("idle").act("d0f69e")
        })
    })
}
