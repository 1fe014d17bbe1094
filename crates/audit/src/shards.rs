//! Joins the reports of an audit that was split between machines.

use std::collections::HashSet;

use sitegauge_core::check::Persona;
use sitegauge_core::report::{Report, SCHEMA};
use sitegauge_core::text::Setting;

use sitegauge_job::shards::require_valid;

use super::summary;
use sitegauge_job::Error;

/// Shard numbers that one message names.
const MOST_NAMED: usize = 12;

/// Joins the reports of every [`Audit::shard`](super::Audit::shard) of one audit, in any order, into the report that
/// a single run would have given.
///
/// It is an error when a shard is missing or repeated, or when the shards differ in their targets or settings.
pub fn merge(reports: impl IntoIterator<Item = Report>) -> Result<Report, Error> {
    let mut reports: Vec<Report> = reports.into_iter().collect();
    require_one_of_each(&reports).map_err(Error::Input)?;
    reports.sort_by_key(|report| report.run.shard);
    let named: HashSet<_> = reports.iter().flat_map(|report| &report.personas).map(|one| one.name.clone()).collect();
    let joined = reports.into_iter().reduce(|mut joined, shard| {
        joined.complete &= shard.complete;
        joined.run.started = joined.run.started.min(shard.run.started);
        joined.run.duration_ms = joined.run.duration_ms.max(shard.run.duration_ms);
        joined.warnings.extend(shard.warnings);
        shard.held.into_iter().for_each(|request| request.add_to(&mut joined.held));
        shard.written.into_iter().for_each(|request| request.add_to(&mut joined.written));
        joined.pages.extend(shard.pages);
        joined.findings.extend(shard.findings);
        joined.ignored.extend(shard.ignored);
        joined
    });
    let mut joined =
        joined.ok_or_else(|| Error::Input("there is no report to merge; give one for each shard".into()))?;
    let mut said = HashSet::new();
    joined.warnings.retain(|warning| said.insert(warning.clone()));
    joined.run.id = summary::run_id(jiff::Timestamp::now());
    joined.run.shard = None;
    if joined.coverage.take().is_some() {
        joined.warnings.push("code coverage is not joined; `lcov --add-tracefile` joins the shards' lcov.info".into());
    }
    summary::require_an_opened_page(&mut joined);
    summary::add_caveat(&mut joined);
    joined.set_aside(|_| None);
    summary::score(&mut joined, Persona::ALL.into_iter().filter(|persona| named.contains(persona.name())));
    Ok(joined)
}

fn require_one_of_each(reports: &[Report]) -> Result<(), String> {
    let Some(first) = reports.first() else { return Ok(()) };
    let (mut seen, mut repeated, mut shards) = (HashSet::new(), Vec::new(), 0);
    for (report, place) in reports.iter().zip(1..) {
        if report.schema > SCHEMA {
            return Err(format!("report {place} is from a newer sitegauge (schema {}); upgrade", report.schema));
        }
        let Some((index, total)) = report.run.shard.filter(|shard| require_valid(*shard, false).is_ok()) else {
            return Err(format!(
                "report {place} is not a shard; merge takes the reports of audits with {}",
                Setting("shard")
            ));
        };
        if let Some(setting) = difference(first, report) {
            return Err(format!("reports 1 and {place} differ in their {setting}; run all shards with one command"));
        }
        repeated.extend((!seen.insert(index) && !repeated.contains(&index)).then_some(index));
        shards = total;
    }
    let missing: Vec<_> = (1..=shards).filter(|index| !seen.contains(index)).take(MOST_NAMED + 1).collect();
    let faults = [("missing", missing), ("given more than once", repeated)];
    let faults: Vec<_> = faults.iter().filter_map(|(fault, indices)| name(indices, shards, fault)).collect();
    if faults.is_empty() { Ok(()) } else { Err(format!("{}; give each shard's report once", faults.join(", and "))) }
}

fn name(indices: &[usize], total: usize, fault: &str) -> Option<String> {
    let names: Vec<_> = indices.iter().take(MOST_NAMED).map(|index| format!("{index}/{total}")).collect();
    let more = if indices.len() > MOST_NAMED { " and more" } else { "" };
    match &names[..] {
        [] => None,
        [one] => Some(format!("shard {one} is {fault}")),
        several => Some(format!("shards {}{more} are {fault}", several.join(", "))),
    }
}

fn difference(first: &Report, other: &Report) -> Option<&'static str> {
    let (one, two) = (&first.run, &other.run);
    let settings = [
        ("number of shards", one.shard.map(|shard| shard.1) == two.shard.map(|shard| shard.1)),
        ("targets", one.targets == two.targets),
        ("engine", first.engine == other.engine),
        ("level", one.level == two.level),
        ("checks", one.checks == two.checks),
        ("viewports", one.viewports == two.viewports),
        ("depth", one.deep == two.deep),
    ];
    settings.into_iter().find(|setting| !setting.1).map(|setting| setting.0)
}

#[cfg(test)]
mod tests {
    use sitegauge_job::shards::part;

    use super::*;

    fn shard(index: usize, total: usize) -> Report {
        let mut report = Report::default();
        report.run.shard = Some((index, total));
        report
    }

    #[test]
    fn the_parts_make_up_the_list_and_differ_by_one_at_most() {
        for (length, total) in [(0, 1), (1, 3), (10, 3), (12, 4), (7, 7)] {
            let items: Vec<usize> = (0..length).collect();
            let parts: Vec<_> = (1..=total).map(|index| part(&items, (index, total))).collect();
            assert_eq!(parts.concat(), items);
            assert!(parts.iter().all(|part| part.len().abs_diff(length / total) <= 1));
        }
        assert!(part(&[1, 2], (usize::MAX, usize::MAX)).is_empty());
    }

    #[test]
    fn missing_and_repeated_shards_are_named() {
        let error = merge([shard(1, 4), shard(3, 4), shard(3, 4)]).unwrap_err().to_string();
        assert!(error.starts_with("shards 2/4, 4/4 are missing, and shard 3/4 is given more than once"), "{error}");
        assert!(merge([shard(1, usize::MAX)]).unwrap_err().to_string().contains("and more are missing"));
    }

    #[test]
    fn shards_that_opened_nothing_between_them_are_no_pass() {
        let merged = |refused: [bool; 2]| {
            let shards = refused.into_iter().zip(1..).map(|(refused, index)| {
                let mut report = shard(index, 2);
                report.complete = true;
                report.pages.push(Default::default());
                report.pages[0].refused = refused;
                report
            });
            merge(shards).unwrap()
        };
        assert!(merged([true, false]).complete);
        assert!(!merged([true, true]).complete);
    }

    #[test]
    fn reports_of_different_runs_are_refused() {
        let mut other = shard(2, 2);
        other.run.targets.push("example.com".into());
        assert!(merge([shard(1, 2), other]).unwrap_err().to_string().contains("differ in their targets"));
        assert!(merge([Report::default()]).unwrap_err().to_string().contains("not a shard"));
        assert!(merge([]).is_err());
    }
}
