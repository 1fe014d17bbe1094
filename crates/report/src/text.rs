//! The report for a terminal.

use std::fmt::Write;

use sitegauge_core::report::Report;

/// The problems, worst first, and the counts.
pub fn text(report: &Report) -> String {
    let mut out = String::new();
    for problem in report.problems() {
        let _ = writeln!(
            out,
            "{} {}: {}",
            problem.status.name(),
            problem.check,
            problem.cause.replace(char::is_control, " ")
        );
        for target in problem.findings.iter().filter_map(|record| record.target.as_ref()).take(3) {
            let _ = writeln!(out, "     {} {:?}", target.element.replace(char::is_control, " "), target.label);
        }
    }
    let counts = report.counts;
    let _ = writeln!(
        out,
        "{} failed, {} warned, {} passed, {} skipped",
        counts.fail, counts.warn, counts.pass, counts.skip
    );
    out
}
