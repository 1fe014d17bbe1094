//! Names the largest parts of the code that did not run, and what stands in front of them.

use sitegauge_core::report::Gap;
use sitegauge_core::text::printable;

use super::coverage::{Counted, Tally};

const MOST_NAMED: usize = 10;
/// A control's label stands at most this many lines from its handler, or from the handler's name.
const NEAR: usize = 4;

/// A control whose work a run has not seen.
pub struct Barrier {
    pub label: String,
    /// What would get past it.
    pub setting: &'static str,
}

pub(super) fn largest(tally: &Tally, barriers: &[Barrier], is_crawl: bool) -> Vec<Gap> {
    let mut gaps: Vec<Gap> = tally.counted().flat_map(|(path, file)| in_file(path, file)).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.lines));
    gaps.truncate(MOST_NAMED);
    for gap in &mut gaps {
        let by_control = control_before(gap, &tally.files[&gap.file], barriers)
            .map(|barrier| (format!("the control \"{}\"", barrier.label), barrier.setting));
        let by_route =
            || Some((format!("the route {}", route_to(gap, tally)?), if is_crawl { "targets" } else { "crawl" }));
        let (behind, setting) = by_control.or_else(by_route).unzip();
        gap.behind = behind;
        gap.setting = setting.map(String::from);
    }
    gaps
}

/// The whole file if none of it ran, or else its outermost functions that were not called.
fn in_file(path: &str, file: &Counted) -> Vec<Gap> {
    if file.lines.values().all(|has_run| !has_run) {
        let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
        return vec![Gap::new(path, 1, file.text.lines().count() as u32, stem.map(String::from))];
    }
    let mut reached = 0;
    let mut gaps = Vec::new();
    for (function, _) in file.functions.values().filter(|function| !function.1) {
        if function.whole.start >= reached {
            reached = function.whole.end;
            let (first, last) = function.lines;
            gaps.push(Gap::new(path, first, last - first + 1, function.name.as_deref().map(printable)));
        }
    }
    gaps
}

fn mentions(line: &str, name: &str) -> bool {
    line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
}

/// The control whose label is nearest to the function or to a use of its name.
fn control_before<'a>(gap: &Gap, file: &Counted, barriers: &'a [Barrier]) -> Option<&'a Barrier> {
    let lines: Vec<&str> = file.text.lines().collect();
    let first = gap.line as usize - 1;
    let last = first + gap.lines as usize - 1;
    // `onClick` names the handlers of all controls.
    let name = gap.name.as_deref().filter(|name| !name.starts_with("on"));
    let is_use = |at: &usize| *at != first && name.is_some_and(|name| mentions(lines[*at], name));
    let uses: Vec<usize> = (0..lines.len()).filter(is_use).collect();
    let anchors = if uses.is_empty() { vec![first, last] } else { uses };
    let distance = |barrier: &Barrier| {
        let labelled = (0..lines.len()).filter(|at| barrier.label.len() > 1 && lines[*at].contains(&barrier.label));
        labelled.flat_map(|at| anchors.iter().map(move |anchor| anchor.abs_diff(at))).min()
    };
    let near = barriers.iter().filter_map(|barrier| Some((distance(barrier).filter(|it| *it <= NEAR)?, barrier)));
    near.min_by_key(|entry| entry.0).map(|entry| entry.1)
}

/// The path that a router's table gives on the line that names this component.
fn route_to(gap: &Gap, tally: &Tally) -> Option<String> {
    let name = gap.name.as_deref().filter(|name| name.starts_with(char::is_uppercase))?;
    let mut lines = tally.files.values().flat_map(|file| file.text.lines()).filter(|line| mentions(line, name));
    lines.find_map(|line| {
        let path = line.split_once("path")?.1.split(['"', '\'']).nth(1)?;
        Some(printable(&format!("/{}", path.trim_start_matches('/'))))
    })
}
