//! Puts the pages' findings together into a report.

use std::collections::{BTreeSet, HashMap};

use sitegauge_core::check::Persona;
use sitegauge_core::evidence::{Control, ControlKind, Fault, Outcome};
use sitegauge_core::finding::Basis;
use sitegauge_core::report::{
    Coverage, GENERATION, InventoryItem, PageSummary, Record, Report, SCHEMA, Scores, TabCoverage,
};
use sitegauge_core::{Evidence, Need, Status};

use super::selection::Plan;
use super::{Audit, Judged, journeys, personas};
use sitegauge_site::crawl::Walked;

pub(super) fn run_id(started: jiff::Timestamp) -> String {
    let unique = (started.subsec_microsecond() as u32 ^ std::process::id().rotate_left(12)) & 0xff_ffff;
    format!("{}-{unique:06x}", started.strftime("%Y%m%d-%H%M%S"))
}

pub(super) fn begin(audit: &Audit, plan: &Plan, started: jiff::Timestamp) -> Report {
    let mut report = Report::default();
    report.schema = SCHEMA;
    report.complete = true;
    let run = &mut report.run;
    run.id = run_id(started);
    run.shard = audit.shard;
    run.version = env!("CARGO_PKG_VERSION").into();
    run.started = format!("{started:.0}");
    run.viewports = audit.viewports().iter().map(|viewport| viewport.name().into()).collect();
    run.level = audit.level;
    run.deep = audit.deep;
    run.crawl = audit.options.crawl;
    run.dark = audit.options.site.dark;
    run.checks = plan.ids();
    run.explore = audit.explores();
    run.generation = GENERATION;
    report
}

pub(super) fn add(report: &mut Report, judged: Judged) {
    if let Some(fault) = judged.fault {
        report.complete = false;
        report.warnings.push(format!("{} was not audited in full: {fault}", judged.page.url));
    }
    report
        .warnings
        .extend(judged.ceilings.iter().map(|pass| format!("{}: {pass} reached its time ceiling", judged.page.url)));
    report.pages.push(judged.page);
    report.findings.extend(judged.records);
}

pub(super) fn add_walk(report: &mut Report, walked: &Walked) {
    report.complete &= walked.stopped.is_none();
    report.warnings.extend(walked.warnings());
}

/// A run that was allowed to open nothing must not read as a pass. One shard cannot tell, so that waits for the merge.
pub(super) fn require_an_opened_page(report: &mut Report) {
    if report.run.shard.is_none() && !report.pages.is_empty() && report.pages.iter().all(|page| page.refused) {
        report.complete = false;
        report.warnings.push("no page could be opened; page.load says why".into());
    }
}

/// Puts first that most controls were not judged. One shard cannot tell, so that waits for the merge.
pub(super) fn add_caveat(report: &mut Report) {
    let caveat = report.caveat().filter(|_| report.run.shard.is_none());
    report.warnings.splice(..0, caveat);
}

/// Markup alone cannot pass what a browser was to judge, unless the user asked for that engine.
pub(super) fn require_a_browser(report: &mut Report, plan: &Plan) {
    let is_met_by_markup =
        |need: &Need| matches!(need, Need::Markup | Need::LinkStatus | Need::Fragments | Need::SourceFiles);
    let infos = plan.checks.iter().map(|check| check.info());
    let in_need: Vec<_> = infos.filter(|info| !info.needs.iter().all(is_met_by_markup)).map(|info| info.id).collect();
    let was_skipped = |record: &Record| record.status == Status::Skip && in_need.contains(&record.check.as_str());
    report.complete &= !report.findings.iter().any(was_skipped);
}

/// Sets aside, counts and scores, once every page is in.
pub(super) fn conclude(report: &mut Report, audit: &Audit, plan: &Plan) {
    journeys::drop_repeats(&mut report.findings);
    report.stale = audit.ignores.iter().filter_map(|rule| rule.stale_in(report)).collect();
    let ignored = |record: &Record| audit.ignores.iter().find_map(|rule| rule.reason_for(record));
    report.set_aside(ignored);
    if report.run.crawl {
        fold_repeats(&mut report.findings);
        report.set_aside(|_| None);
    }
    tie_to_broken_links(&mut report.findings);
    let is_summed_up = |persona: &Persona| match plan.personas.is_empty() {
        true => plan.checks.iter().any(|check| personas::needs(*persona, &check.info())),
        false => plan.personas.contains(persona),
    };
    add_caveat(report);
    score(report, Persona::ALL.into_iter().filter(is_summed_up));
}

pub(super) fn score(report: &mut Report, personas: impl Iterator<Item = Persona>) {
    let ran = if report.pages.is_empty() { &[][..] } else { &report.run.checks };
    report.personas = personas.map(|persona| personas::summary(persona, ran, &report.findings)).collect();
    report.scores = Scores::of(report, &crate::built_in());
}

/// The very same fault on several pages, as in a shared header, is kept once, with its pages.
fn fold_repeats(findings: &mut Vec<Record>) {
    let mut first: HashMap<_, usize> = HashMap::new();
    for record in std::mem::take(findings) {
        let element = record.target.as_ref().filter(|_| record.status.is_flagged());
        let key = element.map(|target| {
            (
                record.check.clone(),
                target.selector.clone(),
                target.label.clone(),
                record.actual.clone(),
                record.scheme.clone(),
                record.journey.clone(),
            )
        });
        let place = key.map_or(findings.len(), |key| *first.entry(key).or_insert(findings.len()));
        match findings.get_mut(place) {
            Some(earlier) if earlier.page != record.page => earlier.also_on.push(record.page),
            _ => findings.push(record),
        }
    }
}

/// A link to a missing page also fails as a control, and as the page that a crawl finds there.
fn tie_to_broken_links(findings: &mut [Record]) {
    let address = |record: &Record| record.measured.get("url")?.as_str().map(String::from);
    let flagged = |check: &'static str| findings.iter().filter(move |it| it.status.is_flagged() && it.check == check);
    let links: HashMap<_, _> = flagged("link.status")
        .filter(|it| it.status == Status::Fail)
        .rev()
        .filter_map(|it| Some((address(it)?, it.fingerprint.clone())))
        .collect();
    // A page that throws is there, and is itself what has to be mended.
    let crashed: BTreeSet<_> = flagged("page.script-error").map(|record| record.page.clone()).collect();
    for record in findings.iter_mut().filter(|record| record.status == Status::Fail && record.journey.is_none()) {
        let destination = match record.check.as_str() {
            "control.nav" => address(record),
            "page.error-screen" | "page.load" if !crashed.contains(&record.page) => Some(record.page.clone()),
            _ => None,
        };
        record.follows = destination.and_then(|destination| links.get(&destination).cloned());
    }
}

pub(super) fn add_sources(records: &mut [Record], evidence: &Evidence) {
    let traces: HashMap<_, _> =
        evidence.traces.iter().map(|trace| ((&trace.selector, &trace.property), &trace.source)).collect();
    for record in records.iter_mut().filter(|record| record.source.is_none()) {
        let key = record.target.as_ref().map(|target| &target.selector).zip(record.property.as_ref());
        record.source = key.and_then(|key| traces.get(&key)).map(|source| (*source).clone());
    }
    for record in records.iter_mut().filter(|record| record.status.is_flagged()) {
        let Some(origin) = evidence.origins.get(&record.fingerprint) else { continue };
        record.source = origin.source.clone();
        record.written_at = origin.written_at.clone();
        record.no_source = origin.no_source.clone();
    }
}

pub(super) fn page(evidence: &Evidence) -> PageSummary {
    let mut page = PageSummary::default();
    page.url = evidence.url.to_string();
    page.final_url = evidence.final_url().to_string();
    page.journey = evidence.journey.as_ref().map(|state| state.name.clone());
    page.look = evidence.journey.as_ref().and_then(|state| state.look.clone());
    page.steps = evidence.journey.iter().flat_map(|state| state.steps.clone()).collect();
    page.status = evidence.load.get().ok().and_then(|load| load.status);
    page.refused = evidence.load.get().is_ok_and(|load| load.refused && load.fault != Some(Fault::Throttled));
    page.coverage = Coverage::of(evidence);
    page.title = evidence.markup().map(|snapshot| snapshot.title().into()).unwrap_or_default();
    for view in evidence.views.get().into_iter().flatten() {
        let file = view.screenshot.get().map(|file| file.to_string_lossy().replace('\\', "/"));
        page.screenshots.extend(file.map(|file| (view.viewport.name().into(), file)));
    }
    let controls = evidence.controls.get().map_or(&[][..], |controls| &controls.controls);
    let collected = [
        (Basis::Markup, evidence.markup().is_ok()),
        (Basis::ComputedStyle, evidence.rendered().is_ok()),
        (Basis::Screenshot, !page.screenshots.is_empty()),
        (Basis::AccessibilityTree, evidence.access.tree.get().is_ok()),
        (Basis::Console, evidence.activity.get().is_ok()),
        (Basis::Network, evidence.load.get().is_ok()),
        (Basis::Interaction, evidence.controls.get().is_ok()),
        (Basis::SourceFile, evidence.source_patterns.get().is_ok()),
    ];
    page.basis = collected.into_iter().filter(|kind| kind.1).map(|kind| kind.0).collect();
    page.tabs = tab_tree(controls, &[]);
    page.inventory = controls
        .iter()
        .filter(|control| !matches!(control.kind, ControlKind::Jump | ControlKind::List))
        .map(inventory_item)
        .collect();
    page
}

pub(super) fn ceilings(evidence: &Evidence) -> Vec<String> {
    let scrolls = evidence.views.get().into_iter().flatten().filter_map(|view| view.scroll.get().ok());
    let scrolling = scrolls.filter(|scroll| scroll.reached_ceiling).map(|_| "scrolling");
    let others = evidence.passes.iter().filter(|pass| pass.reached_ceiling).map(|pass| pass.name.as_str());
    scrolling.chain(others).collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}

fn tab_tree(controls: &[Control], path: &[String]) -> Vec<TabCoverage> {
    let tabs = controls.iter().filter(|control| control.kind == ControlKind::Tab && control.path == path);
    let branch = |tab: &Control| {
        let mut coverage = TabCoverage::default();
        coverage.label = tab.target.label.clone();
        coverage.activated =
            matches!(&tab.outcome, Outcome::Operated(click) if click.selected || !click.effects.is_empty());
        coverage.tabs = tab_tree(controls, &[path, std::slice::from_ref(&coverage.label)].concat());
        coverage
    };
    tabs.map(branch).collect()
}

fn inventory_item(control: &Control) -> InventoryItem {
    let mut item = InventoryItem::default();
    item.kind = format!("{:?}", control.kind).to_lowercase();
    item.does = control.promise.clone();
    item.label = control.target.label.clone();
    item.selector = control.target.selector.clone();
    item
}
