//! Finds where a link's address is written, for a menu that is drawn from a list.

use sitegauge_core::Source;

use crate::tree::Tree;

/// In an object of several lines, a label stands this near to its address.
const NEAR: usize = 2;

/// The one line that has this address as a whole string, with the link's label at or beside it.
pub fn link_line(tree: &Tree, href: &str, label: &str) -> Option<Source> {
    // A router writes `/orders` for the address `#/orders`.
    let address = href.strip_prefix('#').filter(|route| route.starts_with('/')).unwrap_or(href);
    let quotes = |line: &str| ['"', '\'', '`'].iter().any(|quote| line.contains(&format!("{quote}{address}{quote}")));
    let mut found = Vec::new();
    for template in
        tree.templates().all().iter().filter(|template| !label.is_empty() && template.text.contains(address))
    {
        let lines: Vec<_> = template.text.lines().collect();
        for at in (0..lines.len()).filter(|at| quotes(lines[*at])) {
            let around = at.saturating_sub(NEAR)..lines.len().min(at + NEAR + 1);
            let distance = around.filter(|near| lines[*near].contains(label)).map(|near| near.abs_diff(at)).min();
            // A router's table has the address too, and may name a component as the link is named.
            let is_route =
                lines[at].contains("import(") || lines[at].contains("component") || lines[at].contains("element");
            found.extend(
                distance.filter(|_| !is_route).map(|distance| (distance, Source::new(&template.file, at as u32 + 1))),
            );
        }
    }
    let nearest = found.iter().map(|entry| entry.0).min()?;
    found.retain(|entry| entry.0 == nearest);
    found.pop().filter(|_| found.is_empty()).map(|entry| entry.1)
}
