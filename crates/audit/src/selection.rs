//! Which checks run, what they need, and which findings are set aside.

use std::collections::HashSet;
use std::sync::Arc;

use sitegauge_core::check::{Persona, id_matches};
use sitegauge_core::evidence::access::AccessNeed;
use sitegauge_core::finding::Basis;
use sitegauge_core::report::{Record, Report, Stale, judge};
use sitegauge_core::text::Setting;
use sitegauge_core::{Check, CheckInfo, Evidence, Findings, Missing, Need, Status};

use super::{Audit, digest, personas};
use sitegauge_job::Error;
use sitegauge_job::Place;

/// The chosen checks and the union of what they need.
#[derive(Clone)]
pub(super) struct Plan {
    pub checks: Arc<[Arc<dyn Check>]>,
    pub styles: Vec<&'static str>,
    /// Those that were asked for by name.
    pub personas: Vec<Persona>,
    needs: HashSet<Need>,
}

struct BuiltIn(&'static dyn Check);

impl Check for BuiltIn {
    fn info(&self) -> CheckInfo {
        self.0.info()
    }

    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
        self.0.run(evidence, findings)
    }
}

impl Audit {
    /// Tells where a file names these checks, so that an unknown one can be reported with its line.
    #[doc(hidden)]
    pub fn named_at(self, named_in_file: Vec<(String, Place)>) -> Self {
        Self { named_in_file, ..self }
    }
}

impl Plan {
    pub fn of(audit: &Audit) -> Result<Self, Error> {
        let built_in = sitegauge_checks::all().map(|check| Arc::new(BuiltIn(check)) as Arc<dyn Check>);
        let mut checks: Vec<_> = built_in.chain(audit.custom_checks.iter().cloned()).collect();
        let infos: Vec<_> = checks.iter().map(|check| check.info()).collect();
        for (id, place) in &audit.named_in_file {
            require_known(id, &infos).map_err(|error| place.blame(error))?;
        }
        let ignored = audit.ignores.iter().filter_map(|rule| rule.check.as_ref());
        audit.only.iter().chain(&audit.skip).chain(ignored).try_for_each(|id| require_known(id, &infos))?;
        let personas: Vec<_> = audit.personas.iter().map(|name| personas::named(name)).collect::<Result<_, _>>()?;
        checks.retain(|check| {
            let info = check.info();
            let listed = |ids: &[String]| ids.iter().any(|id| info.matches(id));
            let in_level = info.level <= audit.level || audit.only.iter().any(|id| id == info.id);
            let picked = listed(&audit.only) || personas.iter().any(|persona| personas::needs(*persona, &info));
            let explores =
                [Need::Saves, Need::Lists, Need::Faults, Need::History].iter().any(|need| info.needs.contains(need));
            let is_default = audit.only.is_empty() && personas.is_empty() && (audit.explores() || !explores);
            (picked || is_default) && !listed(&audit.skip) && in_level
        });
        if checks.is_empty() {
            return Err(Error::Input(format!("{} leaves no check to run", Setting("skip"))));
        }
        let infos = || checks.iter().map(|check| check.info());
        let needs = infos().flat_map(|info| info.needs).copied().collect();
        let summarised = digest::styles().filter(|_| audit.evidence_file.is_some());
        let styles = infos().flat_map(|info| info.styles).copied().chain(summarised).collect();
        Ok(Self { checks: checks.into(), styles, personas, needs })
    }

    pub fn ids(&self) -> Vec<String> {
        self.checks.iter().map(|check| check.info().id.into()).collect()
    }

    pub fn needs(&self, need: Need) -> bool {
        self.needs.contains(&need)
    }

    pub fn access_needs(&self) -> Vec<AccessNeed> {
        self.needs.iter().filter_map(|need| if let Need::Access(need) = need { Some(*need) } else { None }).collect()
    }

    pub fn judge(&self, evidence: &Evidence) -> Vec<Record> {
        self.checks.iter().flat_map(|check| judge(&**check, evidence)).collect()
    }
}

/// An unknown id is an error that suggests the nearest.
pub fn require_known(id: &str, known: &[CheckInfo]) -> Result<(), Error> {
    if known.iter().any(|info| info.matches(id)) {
        return Ok(());
    }
    let names = known.iter().flat_map(|info| [info.id, info.id.split('.').next().unwrap_or_default()]);
    let distance = |name: &&str| {
        let last_part = name.rsplit('.').next().unwrap_or_default();
        strsim::damerau_levenshtein(name, id).min(strsim::damerau_levenshtein(last_part, id) + 1)
    };
    let nearest = names.min_by_key(distance).unwrap_or_default();
    Err(Error::Input(format!(
        "there is no check '{}'; did you mean '{nearest}'? `sitegauge checks` lists them",
        id.escape_debug()
    )))
}

/// A rule that sets known findings aside. It applies where all of its parts match.
#[derive(Debug, Clone)]
pub struct Ignore {
    reason: String,
    check: Option<String>,
    selector: Option<String>,
    page: Option<String>,
}

impl Ignore {
    /// A rule for every finding, until it is narrowed. Reports show the reason.
    pub fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), check: None, selector: None, page: None }
    }

    /// A check id or a family.
    pub fn check(self, id: impl Into<String>) -> Self {
        Self { check: Some(id.into()), ..self }
    }

    /// A finding's selector or element as the report shows it, its `.class`, or the start of its selector.
    pub fn selector(self, selector: impl Into<String>) -> Self {
        Self { selector: Some(selector.into()), ..self }
    }

    /// A page's address or path. `*` at the end stands for anything.
    pub fn page(self, page: impl Into<String>) -> Self {
        Self { page: Some(page.into()), ..self }
    }

    /// The rule's reason, if it applies to this finding.
    pub(super) fn reason_for(&self, record: &Record) -> Option<String> {
        let element_matches = |wanted: &String| {
            record.target.as_ref().is_some_and(|target| {
                let within =
                    target.selector.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(" >"));
                let has_class = |class: &str| target.element.split('.').skip(1).any(|own| own == class);
                within || target.element == *wanted || wanted.strip_prefix('.').is_some_and(has_class)
            })
        };
        let applies = self.covers_check(&record.check)
            && self.selector.as_ref().is_none_or(element_matches)
            && self.covers_page(&record.page);
        applies.then(|| self.reason.clone())
    }

    fn covers_check(&self, check: &str) -> bool {
        self.check.as_ref().is_none_or(|id| id_matches(check, id))
    }

    fn covers_page(&self, page: &str) -> bool {
        let Some(wanted) = &self.page else { return true };
        let url = url::Url::parse(page).ok();
        [page, url.as_ref().map_or("", url::Url::path)].iter().any(|page| match wanted.strip_suffix('*') {
            Some(start) => page.starts_with(start),
            None => page.trim_end_matches('/') == wanted.trim_end_matches('/'),
        })
    }

    /// The rule as a stale one, if it matches nothing in a run that tested its checks on its pages.
    pub(super) fn stale_in(&self, report: &Report) -> Option<Stale> {
        let is_wanted = |info: &CheckInfo| self.covers_check(info.id) && info.level <= report.run.level;
        let has_run = |info: CheckInfo| report.run.checks.iter().any(|id| id == info.id);
        let is_whole = report.complete && report.run.shard.is_none();
        let has_checks = crate::built_in().into_iter().filter(is_wanted).all(has_run)
            && report.run.checks.iter().any(|id| self.covers_check(id));
        let pages: Vec<_> = report.pages.iter().filter(|page| self.covers_page(&page.url)).collect();
        let there = report.findings.iter().filter(|it| self.covers_check(&it.check) && self.covers_page(&it.page));
        // A skip of the whole check, or of the rule's element, leaves the rule's place untested.
        let is_untested = |record: &Record| {
            record.status == Status::Skip
                && ((record.target.is_none() && self.check.as_ref() == Some(&record.check))
                    || (self.selector.is_some() && self.reason_for(record).is_some()))
        };
        let is_in_use = |record: &Record| record.status.is_flagged() && self.reason_for(record).is_some();
        let has_loaded = !pages.is_empty() && pages.iter().all(|page| page.basis.contains(&Basis::Markup));
        let is_stale =
            is_whole && has_checks && has_loaded && !there.into_iter().any(|it| is_untested(it) || is_in_use(it));
        let parts = [("check", &self.check), ("selector", &self.selector), ("page", &self.page)];
        let parts = parts.iter().filter_map(|(name, part)| Some(format!("{name} {}, ", part.as_ref()?)));
        is_stale.then(|| Stale::new("ignore", format!("{}because {}", parts.collect::<String>(), self.reason), None))
    }
}
