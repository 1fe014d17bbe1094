//! Gathers one page's evidence: the union of what the chosen checks need, once.

mod claims;
mod gathering;
mod trials;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::links::LinkChecker;
use sitegauge_core::evidence::{Content, Manner, Outcome, SourcePattern, State, Untested};
use sitegauge_core::text::Setting;
use sitegauge_core::{Evidence, Need, Page, Part};
use sitegauge_driver::{Budget, ONLY_LOOKED_AT, Visit, scripts};
use sitegauge_explore::{Exit, Pool};
use sitegauge_probes::controls::{Memory, Operator, Wanted};
use sitegauge_probes::states::{Basic, DialogKeys, StateProbe, StateProbes};
use sitegauge_site::Entry;

use self::claims::Claims;
pub(super) use self::claims::{Claimed, Turns};
use self::gathering::Gathering;
use super::changes::Changes;
use super::code_coverage::Counter;
use super::selection::Plan;
use super::servers::Servers;
use super::sighting::Spotter;
use super::{Audit, control_evidence};
use sitegauge_job::session::Session;

/// How many times longer a page may take when it is written to: its tries take turns, and each form is saved many times.
const WRITING: u32 = 3;

pub(super) struct Collector<'a> {
    pub session: &'a Session,
    pub plan: &'a Plan,
    pub changes: &'a Changes,
    pub counter: Option<&'a Counter>,
    pub checker: LinkChecker,
    pub audit: &'a Audit,
    pub memory: Memory,
    servers: Servers,
    sweeps: Claims,
    experiments: Claims,
    /// The time in the names of screenshots.
    stamp: String,
}

pub(super) struct Collected {
    pub evidence: Evidence,
    /// The first view's page, while its findings are still to be traced.
    pub page: Option<Box<dyn Page>>,
    /// Every state that was measured, whether a check judges it or not.
    pub sighted: Vec<Arc<State>>,
    /// What kept the page from being audited in full.
    pub fault: Option<String>,
    /// A digest of the first view as it loaded.
    pub markup: Option<u64>,
    pub claimed: Claimed,
    pub exits: Vec<Exit>,
}

impl Collected {
    /// For a subject that was not opened, for this reason.
    pub fn nothing(url: url::Url, reason: &str, fault: Option<String>) -> Self {
        let mut evidence = Evidence::new(url);
        set_all_missing(&mut evidence, reason);
        Self {
            evidence,
            page: None,
            sighted: Vec::new(),
            fault,
            markup: None,
            claimed: Claimed::default(),
            exits: Vec::new(),
        }
    }
}

impl<'a> Collector<'a> {
    pub fn new(
        session: &'a Session,
        audit: &'a Audit,
        plan: &'a Plan,
        changes: &'a Changes,
        counter: Option<&'a Counter>,
        started: jiff::Timestamp,
    ) -> Self {
        Self {
            session,
            plan,
            changes,
            counter,
            audit,
            checker: LinkChecker::default(),
            memory: Memory::default(),
            servers: Servers::default(),
            sweeps: Claims::default(),
            experiments: Claims::default(),
            stamp: started.strftime("%Y%m%d-%H%M%S").to_string(),
        }
    }

    /// Pages must take theirs in the order in which the report lists them.
    pub fn turns(&self) -> Turns<'_> {
        Turns { sweep: self.sweeps.turn(), experiments: self.experiments.turn() }
    }

    /// `explored` is called once the controls have been tried.
    pub async fn collect(
        &self,
        entry: &Entry,
        mut visit: Visit,
        turns: Turns<'_>,
        explored: impl FnOnce(&Evidence),
    ) -> Collected {
        visit.budget = Budget::new(self.audit.deep);
        if visit.request.safety.writable.is_some() {
            visit.budget.page_time *= WRITING;
        }
        let wanted = control_evidence::wanted(self.plan, self.audit.explores())
            .filter(|_| visit.engine.capabilities().operates && !visit.is_only_looked_at());
        let wanted = wanted.map(|wanted| Wanted {
            // A crawl clicks a shared submenu once for all its pages.
            submenus: self.audit.explores() || self.audit.deep || self.audit.options.crawl,
            submit_forms: self.audit.submit_forms,
            pictures: self.takes_screenshots(),
            ..wanted
        });
        // Even where nothing is clicked, the hooks keep an animated chart from taking most of the CPU.
        visit.request.preload.push(scripts::HOOKS);
        let states = self.state_probes(entry, &visit);
        let operator = wanted
            .map(|wanted| Operator::new(&visit, wanted, sitegauge_checks::wants_second_try, &states, &self.memory));
        let pool = Pool::new(&visit, &self.session.seats, None);
        let mut gathering = Gathering {
            collector: self,
            entry,
            visit: &visit,
            passes: Mutex::default(),
            unready: Mutex::default(),
            operator: operator.as_ref(),
            states: &states,
            pool: &pool,
            turns,
            start: OnceLock::new(),
            markup: OnceLock::new(),
        };
        let mut collected = Collected::nothing(entry.url.clone(), "the run was cut short", None);
        collected.evidence.level = self.audit.level;
        let mut fault = tokio::select! {
            gathered = gathering.gather(&mut collected) => gathered.err().map(|error| error.to_string()),
            reason = self.session.stopped() => Some(reason),
        };
        let mut theme_switch = None;
        if let Some(operated) = operator.as_ref().filter(|_| collected.page.is_some()).map(Operator::operated) {
            let is_too_late = |outcome: &Outcome| matches!(outcome, Outcome::Untested(Untested::TooLate));
            let passes = gathering.passes.get_mut().unwrap_or_else(PoisonError::into_inner);
            for pass in passes.iter_mut().filter(|pass| pass.name == "controls") {
                pass.reached_ceiling = operated.controls.controls.iter().any(|control| is_too_late(&control.outcome));
            }
            theme_switch = operated.theme_switch;
            collected.evidence.controls = Part::of(operated.controls);
            collected
                .evidence
                .states
                .extend(operated.states.into_iter().filter(|_| wanted.is_some_and(|wanted| wanted.states)));
            collected.sighted = operated.sighted;
            collected.exits = operated.exits;
            fault = fault.or(operated.fault.map(|error| error.to_string()));
        }
        explored(&collected.evidence);
        if let Some(page) = &collected.page {
            let following_up = gathering.follow_up(&mut collected.evidence, &**page, theme_switch);
            let late_fault = tokio::select! {
                biased;
                reason = self.session.stopped() => Some(reason),
                followed = following_up => followed.err().map(|error| error.to_string()),
            };
            fault = fault.or(late_fault);
        }
        // A page that crashes every renderer has failed to load, which is a finding.
        let has_failed_to_load = collected.evidence.load.get().is_ok_and(|load| load.error.is_some());
        fault = fault.or(gathering.visit.request.loss.get().filter(|_| !has_failed_to_load).map(ToString::to_string));
        if !self.session.options.cancel.is_cancelled()
            && let Some(loss) = self.servers.loss(&collected.evidence, &entry.site, fault.is_some()).await
        {
            collected.evidence = Evidence::new(entry.url.clone());
            collected.page = None;
            fault = Some(loss);
        }
        if gathering.visit.is_only_looked_at() {
            collected.evidence.controls = Part::missing(ONLY_LOOKED_AT);
        }
        if let Err(missing) = collected.evidence.controls.get() {
            collected.evidence.experiments = Part::missing(missing);
        }
        if let Some(fault) = fault.as_ref().filter(|_| collected.page.is_none()) {
            set_all_missing(&mut collected.evidence, fault);
        }
        if self.plan.needs(Need::SourceFiles) {
            collected.evidence.source_patterns = self.source_patterns(entry).await;
        }
        let restyled = collected.evidence.states.iter().filter(|state| state.manner != Manner::Revealed);
        collected.sighted.extend(restyled.cloned());
        collected.evidence.passes = gathering.passes.into_inner().unwrap_or_else(PoisonError::into_inner);
        Collected { fault, markup: gathering.markup.into_inner(), claimed: gathering.turns.claimed(), ..collected }
    }

    /// What measures each state: what the chosen checks read there, and what their findings are shown with.
    fn state_probes<'b>(&'b self, entry: &'b Entry, visit: &'b Visit) -> StateProbes<'b> {
        let is_judged = self.audit.explores() && self.plan.checks.iter().any(|check| check.info().in_states);
        let passes = Basic::PASSES.map(|pass| (Basic::Access(pass), self.plan.needs(Need::Access(pass))));
        let for_checks = [
            (Basic::Names, true),
            (Basic::Images, true),
            (Basic::Paint, self.plan.needs(Need::TextPaint)),
            (Basic::Flaws, self.plan.needs(Need::Widths)),
        ];
        let basics = for_checks
            .into_iter()
            .chain(passes)
            .filter(|(_, is_needed)| is_judged && *is_needed)
            .map(|(probe, _)| probe);
        let basics = basics.chain(self.takes_screenshots().then_some(Basic::Screen));
        let mut probes: Vec<Box<dyn StateProbe>> = basics.map(|probe| Box::new(probe) as _).collect();
        probes.extend((is_judged && self.plan.needs(Need::Dialogs)).then(|| Box::new(DialogKeys) as _));
        probes.extend(Spotter::new(self.plan, &entry.site, self.takes_screenshots()).map(|probe| Box::new(probe) as _));
        StateProbes::new(visit, self.audit.level, self.styles(), probes)
    }

    /// The source is the whole site's, so it is reported with the first page alone.
    pub async fn source_patterns(&self, entry: &Entry) -> Part<Vec<SourcePattern>> {
        let first = self.session.entries.iter().find(|other| other.site.root == entry.site.root);
        match entry.site.root.clone() {
            Some(root) if first.is_some_and(|first| first.url == entry.url) => {
                let search = move || sitegauge_source::find_patterns(&root, &sitegauge_checks::SOURCE_TERMS);
                tokio::task::spawn_blocking(search).await.unwrap_or_else(Part::missing)
            }
            Some(_) => Part::missing("the source is reported with the first page"),
            None => Part::missing(format!("it needs {}, the site's source folder", Setting("root"))),
        }
    }

    fn styles(&self) -> Vec<&'static str> {
        [&self.plan.styles, Content::STYLES].concat()
    }

    pub fn takes_screenshots(&self) -> bool {
        self.audit.takes_screenshots(self.plan)
    }
}

/// Gives every part that is still missing this reason.
fn set_all_missing(evidence: &mut Evidence, reason: &str) {
    fn set<T>(part: &mut Part<T>, reason: &str) {
        if part.get().is_err() {
            *part = Part::missing(reason);
        }
    }
    set(&mut evidence.load, reason);
    set(&mut evidence.unready, reason);
    set(&mut evidence.views, reason);
    set(&mut evidence.activity, reason);
    set(&mut evidence.links, reason);
    set(&mut evidence.controls, reason);
    set(&mut evidence.experiments, reason);
}
