//! Judges a saved bundle again, with no browser and no network.

use std::collections::HashSet;
use std::path::Path;

use sitegauge_core::evidence::Content;
use sitegauge_core::report::{Record, Report, judge};
use sitegauge_core::text::Setting;
use sitegauge_core::{Check, CheckInfo, Evidence, Findings, Missing, Need};

use super::bundle::{self, Header, SavedPage};
use super::selection::Plan;
use super::{Audit, summary};
use sitegauge_job::{Error, Progress};

/// It blocks.
pub(super) fn run(mut audit: Audit, file: &Path) -> Result<Report, Error> {
    let Header { version, engine, complete, mut warnings, held, written, run: saved } = bundle::read_header(file)?;
    let built_in = sitegauge_checks::all().map(|check| check.info());
    let known: Vec<_> = built_in.chain(audit.custom_checks.iter().map(|check| check.info())).collect();
    let ran = |info: &&CheckInfo| saved.checks.iter().any(|id| id == info.id);
    let collected: HashSet<Need> =
        known.iter().filter(ran).flat_map(|info| info.needs).copied().chain([Need::Markup]).collect();
    audit.level = audit.level.max(saved.level);
    if audit.only.is_empty() && audit.personas.is_empty() {
        let is_added = |info: &CheckInfo| {
            (info.level > saved.level && info.level <= audit.level)
                || audit.custom_checks.iter().any(|check| check.info().id == info.id)
        };
        audit.only = known.iter().filter(|info| ran(info) || is_added(info)).map(|info| info.id.into()).collect();
    }
    let plan = Plan::of(&audit)?;
    if !audit.targets.is_empty() || audit.evidence_file.is_some() || audit.shard.is_some() {
        let warning = format!(
            "a replay judges the bundle's own pages; targets, {} and {} are not used",
            Setting("evidence"),
            Setting("shard")
        );
        audit.options.tell(Progress::Warning(warning.clone()));
        warnings.push(warning);
    }
    let mut report = summary::begin(&audit, &plan, jiff::Timestamp::now());
    report.engine = engine;
    report.complete = complete;
    report.warnings = warnings;
    report.held = held;
    report.written = written;
    let run = &mut report.run;
    run.targets = saved.targets;
    run.viewports = saved.viewports;
    run.shard = saved.shard;
    run.deep = saved.deep;
    run.crawl = saved.crawl;
    run.explore &= saved.explore;
    run.generation = saved.generation;
    let read = bundle::read_pages(file, version, &mut |mut page: SavedPage| {
        if audit.options.cancel.is_cancelled() {
            return Err("the run was cancelled");
        }
        page.evidence.level = audit.level;
        page.evidence.states.retain(|_| audit.explores());
        for state in page.evidence.states.iter_mut().filter_map(std::sync::Arc::get_mut) {
            state.evidence.level = audit.level;
        }
        let records = judge_page(&page, &plan, &collected);
        let mut summary = summary::page(&page.evidence);
        summary.map = std::mem::take(&mut page.map);
        report.pages.push(summary);
        report.findings.extend(records);
        Ok(())
    });
    read.map_err(|error| if audit.options.cancel.is_cancelled() { Error::Cancelled } else { error })?;
    summary::conclude(&mut report, &audit, &plan);
    Ok(report)
}

fn judge_page(page: &SavedPage, plan: &Plan, collected: &HashSet<Need>) -> Vec<Record> {
    let evidence = &page.evidence;
    let has_styles = |styles| evidence.views.get().into_iter().flatten().all(|view| bundle::has_styles(view, styles));
    let mut records = Vec::new();
    for check in plan.checks.iter() {
        let info = check.info();
        let has_needs = info.needs.iter().all(|need| collected.contains(need));
        records.extend(match has_needs && has_styles(info.styles) && has_styles(Content::STYLES) {
            true => judge(&**check, evidence),
            false => judge(&Uncollected(info), evidence),
        });
    }
    summary::add_sources(&mut records, evidence);
    for record in records.iter_mut().filter(|record| record.status.is_flagged()) {
        record.pictures = page.pictures.get(&record.fingerprint).cloned().unwrap_or_default();
    }
    records
}

/// Stands in for a check that would read a part of its evidence as the whole.
struct Uncollected(CheckInfo);

impl Check for Uncollected {
    fn info(&self) -> CheckInfo {
        self.0
    }

    fn run(&self, _: &Evidence, _: &mut Findings) -> Result<(), Missing> {
        Err(Missing::new("the bundle was saved without the evidence that this check needs"))
    }
}
