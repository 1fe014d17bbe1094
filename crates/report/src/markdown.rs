//! The report for a pull request comment or an issue.

use std::collections::HashSet;

use sitegauge_core::Status;
use sitegauge_core::report::{Problem, Record, Report};
use sitegauge_core::text::{count, markdown, markdown_code};

use crate::diff::Diff;
use crate::outline::{self, Group, Reason};
use crate::wording::{self, LOW_CONFIDENCE, Places, line};

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for what follows the problems.
const PROBLEM_BYTES: usize = 42_000;
const CAUSES: usize = 5;
const PLACES: usize = 3;
const REASONS: usize = 8;
const LONGEST_TEXT: usize = 300;

/// An audit as a task list.
pub fn report(report: &Report) -> String {
    let run = &report.run;
    let mut out = format!("## {}: {}\n\n", text(&wording::title(report)), wording::verdict(report));
    let arrived = report.pages.first().filter(|page| page.final_url != page.url && run.targets.len() == 1);
    let arrived = arrived.map(|page| format!(" → {}", code(&page.final_url))).unwrap_or_default();
    let facts = text(&format!("{} · run {}", wording::run_facts(report), run.id));
    out += &format!(
        "{}{arrived} · {facts}\n\n{}.\n\n",
        code(&wording::targets(&run.targets)),
        wording::other_counts(report)
    );
    if !report.complete {
        out += "> **The run was cut short, so this report is incomplete.**\n\n";
    }
    for warning in report.warnings.iter().take(REASONS) {
        out += &format!("> Note: {}\n\n", text(warning));
    }
    out += &wording::changes(report).map(|changes| format!("{}.\n\n", text(&changes))).unwrap_or_default();
    out += &scores(report);
    let (failures, warnings): (Vec<_>, Vec<_>) =
        outline::groups(report).into_iter().partition(|group| group.status == Status::Fail);
    let places = Places::of(report);
    if !failures.is_empty() {
        out += &format!("### Fix in this order\n\n{}", groups(&failures, &places, PROBLEM_BYTES));
    }
    let room = PROBLEM_BYTES.saturating_sub(out.len());
    out += &folded(&count(report.counts.warn, "warning"), &groups(&warnings, &places, room));
    out += &folded("Coverage and visitors", &coverage(report));
    if let Some(coverage) = &report.coverage {
        let gaps =
            coverage.unreached.iter().map(wording::gap).map(|gap| format!("- {} {}\n", code(&gap.0), text(&gap.1)));
        let summary = format!("{} of the code's lines ran", coverage.lines);
        out += &folded(&summary, &format!("{}.\n\n{}", text(&wording::code_share(coverage)), gaps.collect::<String>()));
    }
    let stale: String =
        report.stale.iter().take(REASONS).map(|it| format!("- {}\n", text(&wording::stale(it)))).collect();
    out += &folded(
        &format!("{} stale, to remove", report.stale.len()),
        &(stale + &more("", report.stale.len(), REASONS, "line")),
    );
    out += &folded(&format!("{} not tested", report.counts.skip), &reasons(&outline::reasons(report, Status::Skip)));
    out + &folded(&format!("{} set aside", report.counts.ignored), &reasons(&outline::set_aside(report)))
}

/// What changed between two audits.
pub fn diff(diff: &Diff) -> String {
    let list = |part: &Report, room| groups(&outline::groups(part), &Places::of(part), room);
    let mut out = format!("## {}: {}\n\n{}\n\n", text(&wording::title(&diff.new)), diff.summary(), text(&diff.runs()));
    if !diff.new.findings.is_empty() {
        out += &format!("### New\n\n{}", list(&diff.new, PROBLEM_BYTES));
    }
    for (heading, part) in
        [("Not tested before", &diff.not_tested_before), ("Fixed", &diff.fixed), ("Not tested again", &diff.untested)]
    {
        out += &folded(heading, &list(part, PROBLEM_BYTES / 5));
    }
    out
}

/// Every problem as a task, in the order to fix them in.
pub(crate) fn checklist(report: &Report) -> String {
    let places = Places::of(report);
    let task = |problem: &Problem<'_>| {
        let mut listed = HashSet::new();
        let each = problem.findings.iter().map(|record| place(record, &places));
        let each: Vec<_> = each.filter(|place| !place.is_empty() && listed.insert(place.clone())).collect();
        let places = match &each[..] {
            [only] => format!(": {only}"),
            _ => each.iter().map(|place| format!("\n  - [ ] {place}")).collect(),
        };
        format!("- [ ] {} {} {}{places}\n", problem.status.name(), code(problem.check), text(problem.cause))
    };
    report.problems().iter().map(task).collect()
}

fn scores(report: &Report) -> String {
    let scores = &report.scores;
    if scores.pillars.values().all(Option::is_none) {
        return String::new();
    }
    let mut columns: Vec<(String, String)> = Vec::new();
    for (pillar, score) in &scores.pillars {
        let score = score.as_ref().map_or("not measured".into(), |score| format!("{}/4", score.score));
        columns.push((wording::pillar_name(*pillar), score));
    }
    let rating = text(scores.rating.as_deref().unwrap_or_default());
    columns.extend(scores.total.map(|total| ("total".into(), format!("**{total}/20** {rating}"))));
    let doubt = if scores.confidence < LOW_CONFIDENCE { ", on little evidence" } else { "" };
    columns.push(("confidence".into(), format!("{}%{doubt}", scores.confidence)));
    let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    format!("| {} |\n|{}\n| {} |\n\n", names.join(" | "), "---|".repeat(names.len()), values.join(" | "))
}

/// As many groups as fit in `room` bytes.
fn groups(groups: &[Group<'_>], places: &Places, room: usize) -> String {
    let mut out = String::new();
    for (index, group) in groups.iter().enumerate() {
        let mut part = format!("**{}. {}** ({})\n\n", index + 1, code(group.check), group.size());
        let fix = outline::shared_fix(group.findings());
        for cause in group.problems.iter().take(CAUSES) {
            part += &problem(cause, places, fix.is_none());
        }
        part += &more("", group.problems.len(), CAUSES, "cause");
        part += &fix.map_or("\n".into(), |fix| format!("\nFix: {}\n\n", advice(fix)));
        if out.len() + part.len() > room {
            return out + &format!("… and {}, in the HTML report.\n\n", count(groups.len() - index, "more check"));
        }
        out += &part;
    }
    out
}

fn problem(problem: &Problem<'_>, places: &Places, with_fix: bool) -> String {
    let first = problem.findings.first();
    let expected = first.and_then(|record| record.expected.as_deref());
    let expected = expected.map(|expected| format!(" (expected {})", text(expected))).unwrap_or_default();
    let mut out = format!("- [ ] {}{expected}\n", text(problem.cause));
    for record in problem.findings.iter().take(PLACES) {
        let actual = (record.actual != problem.cause).then(|| format!("({})", text(&record.actual)));
        let entry = format!("{} {}", place(record, places), actual.unwrap_or_default());
        if !entry.trim().is_empty() {
            out += &format!("  - {}\n", entry.trim());
        }
    }
    out += &more("  ", problem.findings.len(), PLACES, "place");
    out += &wording::signs(problem).map(|signs| format!("  - {}\n", text(&signs))).unwrap_or_default();
    let fix = first.and_then(|record| record.fix.as_deref()).filter(|_| with_fix);
    out + &fix.map(|fix| format!("  - Fix: {}\n", advice(fix))).unwrap_or_default()
}

fn place(record: &Record, places: &Places) -> String {
    let parts = [
        wording::label(record).map(|label| text(&label)),
        wording::selector(record).map(|selector| code(&selector)),
        places.pages(record).map(|pages| format!("on {}", text(&pages))),
        places.viewports(record).map(|viewports| format!("at {}", text(&viewports))),
        wording::way(record).map(|way| text(&way)),
        wording::source(record).map(|source| format!("in {}", code(&source))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn coverage(report: &Report) -> String {
    let personas = report.personas.iter().take(REASONS).map(|persona| {
        let parts = [("unmet", &persona.unmet), ("not tested", &persona.untested)];
        let lists = parts.into_iter().filter(|part| !part.1.is_empty());
        let lists: String = lists.map(|(word, checks)| format!("; {word}: {}", text(&checks.join(", ")))).collect();
        format!("- {}: {} met{lists}\n", code(&persona.name), persona.met.len())
    });
    let facts = wording::reach(report).into_iter().chain(outline::tab_summary(report));
    facts.map(|fact| format!("- {}\n", text(&fact))).chain(personas).collect()
}

fn reasons(reasons: &[Reason<'_>]) -> String {
    let entry = |reason: &Reason<'_>| {
        format!("- {} × {} ({})\n", reason.findings.len(), text(&line(reason.reason, 120)), text(&reason.checks(3)))
    };
    reasons.iter().take(REASONS).map(entry).collect::<String>() + &more("", reasons.len(), REASONS, "reason")
}

fn more(indent: &str, total: usize, shown: usize, noun: &str) -> String {
    let left = total.checked_sub(shown).filter(|left| *left > 0);
    left.map(|left| format!("{indent}- … and {}\n", count(left, &format!("more {noun}")))).unwrap_or_default()
}

fn folded(summary: &str, body: &str) -> String {
    match body.trim_end() {
        "" => String::new(),
        body => format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>\n\n"),
    }
}

fn text(text: &str) -> String {
    markdown(&line(text, LONGEST_TEXT))
}

/// Advice keeps its code spans.
fn advice(advice: &str) -> String {
    let set = |(is_code, part): (bool, String)| {
        let space = |is_there: bool| if is_there { " " } else { "" };
        match is_code {
            true => code(&part),
            false => [space(part.starts_with(' ')), &text(&part), space(part.ends_with(' '))].concat(),
        }
    };
    wording::code_spans(advice).into_iter().map(set).collect()
}

fn code(text: &str) -> String {
    markdown_code(&line(text, LONGEST_TEXT))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{finding, report_of};

    #[test]
    fn markup_links_and_mentions_stay_text() {
        assert_eq!(text("<b>*a*</b> | [x](y)\n@all"), "&lt;b&gt;\\*a\\*&lt;/b&gt; \\| \\[x\\](y) `@all`");
        assert_eq!(advice("Use `alt` or #fff, *now*."), "Use `alt` or `#fff`, \\*now\\*.");
        assert_eq!(code("a`b http://c"), "<code>a\\`b http\\://c</code>");
    }

    #[test]
    fn a_task_counts_pages_and_places_apart_and_puts_no_source_file_on_a_page() {
        let shared = json!({"also_on": ["http://localhost/a", "http://localhost/b"]});
        let in_file = json!({"target": null, "basis": ["source-file"], "source": {"file": "a.html", "line": 3}});
        let tasks = checklist(&report_of([
            finding("a.b", "fail", "#a", shared),
            finding("a.b", "fail", "#b", json!({})),
            finding("design.source", "warn", "", in_file),
        ]));
        assert!(tasks.contains("`#a` on / and 2 more pages\n  - [ ] “Label” `#b` on /\n"), "{tasks}");
        assert!(tasks.ends_with("measured: in `a.html:3`\n"), "{tasks}");
    }

    #[test]
    fn a_huge_report_fits_in_a_comment() {
        let long = "<".repeat(500);
        let findings = (0..3000).map(|n| {
            let status = ["fail", "warn", "skip"][n % 3];
            finding(&format!("check.n{}", n % 100), status, &long, json!({"actual": format!("{n}{long}")}))
        });
        let comment = report(&report_of(findings));
        assert!(comment.len() < 65_536 && comment.contains("more checks"), "{}", comment.len());
    }
}
