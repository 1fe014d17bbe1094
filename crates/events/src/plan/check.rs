//! Holds what a run heard to a plan.

use sitegauge_core::recording::{Clicked, Obstacle};
use sitegauge_core::text::{Setting, printable, words};
use unicode_normalization::UnicodeNormalization;

use super::{GLOBAL, Plan, row_of};
use crate::event::Fired;
use crate::{Event, EventReport, PlanResult, Planned, Visited, page_views};

/// Words that begin with this many of the same letters are taken for one, as "delete" and "deleted".
const STEM: usize = 4;

impl Plan {
    /// Whether an event is global depends on which pages were visited, so a row of either kind covers it. `twice` are
    /// the firings that repeat another of the same click.
    pub(crate) fn check(
        &self,
        report: &EventReport,
        pages: &[Visited],
        fired: &[&Fired],
        twice: &[Fired],
    ) -> PlanResult {
        let firings: Vec<_> = fired.iter().map(|fired| (written(fired), *fired)).collect();
        let rows: Vec<_> = self.0.keys().map(|row| as_written(&row.slide, &row.kind, &row.name)).collect();
        let is_planned = |event: &Event| {
            firings.iter().any(|(firing, fired)| {
                fired.kind == event.kind
                    && fired.name == event.name
                    && event.slide.as_ref().is_none_or(|slide| *slide == fired.slide)
                    && rows.iter().any(|row| covers(row, firing))
            })
        };
        let unplanned =
            report.events.iter().filter(|event| !event.automatic && !is_planned(event)).map(row_of).collect();
        let mut result = PlanResult { missing: Vec::new(), unplanned, faulty: Vec::new(), not_tested: Vec::new() };
        for ((planned, parameters), row) in self.0.iter().zip(&rows) {
            let own: Vec<&Fired> =
                firings.iter().filter(|firing| covers(row, &firing.0)).map(|firing| firing.1).collect();
            let because = |reason| Planned { reason: Some(reason), ..planned.clone() };
            if !own.is_empty() {
                let is_doubled = twice.iter().any(|fired| covers(row, &written(fired)));
                result.faulty.extend(fault(&own, parameters, is_doubled, report).map(because));
            } else if let Some(reason) = excuse(row, report, pages) {
                result.not_tested.push(because(reason));
            } else {
                result.missing.push(planned.clone());
            }
        }
        result
    }
}

fn fault(firings: &[&Fired], parameters: &[String], is_doubled: bool, report: &EventReport) -> Option<String> {
    if let Some(name) = parameters.iter().find(|name| firings.iter().any(|fired| !fired.carries(name))) {
        return Some(format!("it lacks the parameter {name}"));
    }
    let is_view = firings.iter().any(|fired| page_views::is_one(fired));
    let faults = [
        (firings.iter().any(|fired| fired.has_undefined_parameter()), "a parameter is undefined"),
        (is_view && report.page_views.iter().any(|views| views.count == 0), "a change of route does not fire it"),
        (is_doubled, "one click fires it twice"),
    ];
    faults.into_iter().find(|fault| fault.0).map(|fault| fault.1.into())
}

/// Why a row that never fired may still be right.
fn excuse(row: &Planned, report: &EventReport, pages: &[Visited]) -> Option<String> {
    let is_its_page = |route: &str| row.slide == GLOBAL || crate::judge::is_slide_of(&row.slide, route);
    if row.slide.starts_with('/') && !report.pages.iter().any(|route| is_its_page(route)) {
        return Some(format!("its page was not visited; name it as a target, or give {}", Setting("crawl")));
    }
    let clicked = || pages.iter().filter(|page| is_its_page(&page.route)).flat_map(|page| &page.recording.controls);
    let is_namesake = |label: &str| shares_a_word(&row.name, label);
    let mut skipped = report.not_tested.iter().filter(|control| is_its_page(&control.page));
    if let Some(control) = skipped.find(|control| is_namesake(&control.target.label)) {
        return Some(format!("“{}” was not clicked: {}", control.target.label, control.reason.as_deref()?));
    }
    let stopped = || clicked().filter(|control| control.obstacle.is_some());
    let is_silent = |control: &Clicked| report.untracked.iter().any(|other| other.target == control.target);
    // The control that the event is named for went through, and stayed silent.
    let is_plainly_missing = clicked().any(|control| is_namesake(&control.target.label) && is_silent(control));
    let other = || stopped().find(|control| is_silent(control)).filter(|_| row.slide != GLOBAL && !is_plainly_missing);
    let control = stopped().find(|control| is_namesake(&control.target.label)).or_else(other)?;
    Some(match control.obstacle? {
        Obstacle::HeldWrite => {
            format!("the request of “{}” was held; {} sends it", control.target.label, Setting("allow-writes"))
        }
        Obstacle::EmptyForm => format!("“{}” has an empty form; a journey can fill it", control.target.label),
    })
}

fn shares_a_word(name: &str, label: &str) -> bool {
    let stems = |text| {
        words(text).into_iter().filter(|word| word.len() > 2).map(|word| word.chars().take(STEM).collect::<String>())
    };
    stems(name).any(|stem| stems(label).any(|other| other == stem))
}

fn covers(row: &Planned, firing: &Planned) -> bool {
    row.kind == firing.kind && row.name == firing.name && (row.slide == GLOBAL || row.slide == firing.slide)
}

fn written(fired: &Fired) -> Planned {
    as_written(&fired.slide, &fired.kind, &fired.name)
}

/// A row as it comes back from a CSV file, which keeps neither control characters nor the space around a cell.
fn as_written(slide: &str, kind: &str, name: &str) -> Planned {
    let cell = |text| printable(text).trim().nfc().collect();
    Planned { slide: cell(slide), kind: cell(kind), name: cell(name), reason: None }
}
