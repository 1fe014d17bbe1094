//! The audit's probe for controls. It finds them, and says what a try of one consists of.
//!
//! Every control gets a quick try. Whatever does not plainly work gets a thorough second try on a fresh page, and only
//! that decides a failure.

mod attempt;
mod discover;
mod fields;
mod kinds;
mod media;
mod menu;
mod operate;
mod pixels;
mod plan;
mod record;
mod reveal;
mod search;
mod using;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use sitegauge_core::evidence::{Control, ControlKind, Controls, Effect, Outcome, State, Untested, follows_a_save};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, NodeRef, Page, Viewport};
use sitegauge_driver::scripts::HOOKS;
use sitegauge_driver::{Visit, click, decoy};
use sitegauge_explore::look::Known;
use sitegauge_explore::restore::{Change, Extent};
use sitegauge_explore::schedule::{Budget, Schedule};
use sitegauge_explore::{ControlProbe, Explorer, Need, Pool, Seats, Stage, Survey, Task, Tried};
use tokio::sync::OnceCell;
use url::Url;

use self::attempt::Attempt;
use self::discover::Discovery;
pub use self::discover::Wanted;
pub use self::kinds::is_in_navigation;
pub(crate) use self::kinds::is_selected;
use self::plan::{Candidate, Plan};
use crate::states::StateProbes;
use crate::what_if::Lead;

/// How many clicks deep a hidden control is still sought.
const DEEPEST: usize = 4;
/// Dead controls of one page that get pictures.
const PICTURED: usize = 2;
/// Controls past the budget that are still listed by name.
const MOST_LISTED: usize = 100;

/// What came of the controls that a site's pages share.
pub type Memory = sitegauge_explore::Memory<Plan>;

/// Whether whoever judges a control wants these facts confirmed by a second try.
pub type Doubts = fn(ControlKind, &Outcome) -> bool;

/// One page's controls while they are operated.
pub struct Operator<'a> {
    visit: &'a Visit,
    wanted: Wanted,
    doubts: Doubts,
    /// What measures each state that a control reveals.
    states: &'a StateProbes<'a>,
    explorer: Explorer<'a, Plan>,
    pictures_left: AtomicUsize,
    /// Set once decoys have been clicked on this page.
    decoys: OnceCell<()>,
}

/// What came of a page's controls.
pub struct Operated {
    pub controls: Controls,
    /// Each distinct state once.
    pub states: Vec<Arc<State>>,
    /// Every state as it was sighted, repeats too.
    pub sighted: Vec<Arc<State>>,
    /// The steps that turn the page dark, if a control did that.
    pub theme_switch: Option<Vec<Step>>,
    /// The shared links that this page was the first to follow.
    pub exits: Vec<sitegauge_explore::Exit>,
    /// Why the page could not be opened again, if it could not.
    pub fault: Option<EngineError>,
}

impl<'a> Operator<'a> {
    /// The visit's pages must be opened with [`sitegauge_driver::scripts::HOOKS`].
    pub fn new(
        visit: &'a Visit,
        wanted: Wanted,
        doubts: Doubts,
        states: &'a StateProbes<'a>,
        memory: &'a Memory,
    ) -> Self {
        let explorer = Explorer::new(memory, visit.heartbeat.clone(), visit.budget.page_time);
        let pictures_left = AtomicUsize::new(if wanted.pictures { PICTURED } else { 0 });
        Self { visit, wanted, doubts, states, explorer, pictures_left, decoys: OnceCell::new() }
    }

    /// Finds the controls of the page as loaded: at the first viewport, and then on the first phone.
    pub async fn discover(
        &self,
        page: &dyn Page,
        viewport: &Viewport,
        survey: Survey<'_>,
        is_first: bool,
    ) -> Result<(), EngineError> {
        let known = Known::default().with(survey.snapshot).0;
        let wanted = self.wanted;
        let discovery = Discovery {
            survey,
            viewport,
            wanted,
            known,
            new_part: &[],
            opened_navigation: false,
            is_second_screen: !is_first,
        };
        let menu = discovery.menu().filter(|_| viewport.is_phone());
        if is_first || !wanted.explore {
            let found = if is_first { discovery.controls() } else { Vec::new() };
            self.explorer.graph().controls.extend(found.into_iter().chain(menu));
            return Ok(());
        }
        self.add_from_phone(discovery.controls(), menu);
        if wanted.cover {
            let is_control = |node: &NodeRef<'_>| match kinds::kind_of(*node) {
                Some(ControlKind::Link) => kinds::has_button_class(*node) || !node.is_inline(),
                kind => matches!(kind, Some(ControlKind::Button | ControlKind::Tab | ControlKind::Navigation)),
            };
            let usable = discovery
                .survey
                .elements()
                .filter(|node| node.in_main_frame() && node.is_shown() && !node.is_disabled());
            let controls: Vec<_> = usable.filter(is_control).take(self.visit.budget.controls * 2).collect();
            let handles: Vec<_> = controls.iter().map(|control| control.handle()).collect();
            let covered = controls.into_iter().zip(click::may_be_covered(page, &handles).await?);
            let suspects =
                covered.filter(|(_, is_covered)| *is_covered).map(|(control, _)| discovery.aimed_at(control));
            self.explorer.graph().controls.extend(suspects);
        }
        Ok(())
    }

    /// Adds the controls that show only on a phone, and its menu button.
    fn add_from_phone(&self, controls: Vec<Candidate>, menu: Option<Candidate>) {
        let mut graph = self.explorer.graph();
        let is_menu = |other: &Candidate| {
            menu.as_ref().is_some_and(|menu| menu.plan.record.target.selector == other.plan.record.target.selector)
        };
        graph.controls.retain(|known| !(known.traits.is_hidden && is_menu(known)));
        // A script may lay a page out anew for a phone, which moves its controls.
        let look = |candidate: &Candidate| (candidate.traits.shape.clone(), candidate.plan.label().to_owned());
        let shown: HashSet<_> = graph.controls.iter().filter(|known| !known.traits.is_hidden).map(look).collect();
        let usable = controls.into_iter().filter(|candidate| !candidate.traits.is_hidden && !candidate.traits.is_free);
        for mut candidate in usable.filter(|candidate| !is_menu(candidate) && !shown.contains(&look(candidate))) {
            candidate.traits.is_new = true;
            graph.adopt(candidate);
        }
        graph.controls.extend(menu);
    }

    /// Operates what was discovered.
    pub async fn run(&self, pool: &Pool<'_>) {
        let usual = self.visit.budget.controls;
        let all = if self.wanted.explore { usual * 2 } else { usual };
        let budget = Budget { phone: usual / 2, tabs: all - all / 3, all, late: usual / 2 };
        self.explorer.run(self, Schedule::broad(budget), pool).await;
    }

    /// What has come of the controls so far.
    pub fn operated(&self) -> Operated {
        let graph = self.explorer.graph();
        let mut controls = Controls::default();
        for candidate in &graph.controls {
            let outcome = candidate.outcome().cloned().unwrap_or(Outcome::Untested(Untested::CutShort));
            let is_over_budget = matches!(outcome, Outcome::Untested(Untested::OverBudget));
            controls.over_budget.extend(is_over_budget.then_some(candidate.plan.kind()));
            if !is_over_budget || controls.over_budget.len() <= MOST_LISTED {
                controls.controls.push(Control { outcome, ..candidate.plan.record.clone() });
            }
        }
        controls.controls.sort_by_cached_key(|control| {
            let path = control.path.iter().chain([&control.target.label]).map(|part| part.to_lowercase());
            (control.kind, (control.kind == ControlKind::Tab).then(|| path.collect::<Vec<_>>()))
        });
        let switch =
            graph.controls.iter().find(|candidate| !candidate.viewport.is_phone() && switches_theme(candidate));
        Operated {
            controls,
            states: graph.states(),
            sighted: graph.edges.values().filter_map(|edge| edge.state.clone()).collect(),
            theme_switch: switch.map(|switch| switch.found.way_through()),
            exits: self.explorer.exits(),
            fault: self.explorer.fault().cloned(),
        }
    }

    /// The clicks and searches that worked, at this viewport, for experiments to start from.
    pub fn leads(&self, viewport: &Viewport) -> Vec<Lead> {
        let graph = self.explorer.graph();
        let lead = |candidate: &Candidate| {
            let Some(Outcome::Operated(click)) = candidate.outcome() else { return None };
            let is_plain = matches!(candidate.plan.action, plan::Action::Click | plan::Action::Search);
            let has_worked = click.errors.is_empty() && click.failed_requests.is_empty() && click.held.is_empty();
            (is_plain && has_worked).then(|| Lead {
                found: candidate.found.clone(),
                target: candidate.plan.record.target.clone(),
                words: candidate.plan.search_words.clone(),
                address: click.address.clone().filter(|_| click.is_routed),
                reads: click.reads.clone(),
            })
        };
        graph.controls.iter().filter(|candidate| candidate.viewport == *viewport).filter_map(lead).collect()
    }

    /// Has the page's decoys clicked, once. A request that follows any click is no control's effect.
    async fn click_decoys(&self, stage: &mut Stage<'_>, attempt: &Attempt<'_>) -> Result<(), EngineError> {
        let way = sitegauge_explore::Way { steps: &[], compartment: None, ..attempt.way() };
        let page = stage.enter(way, Need::State, &attempt.guard(false)).await?.page;
        if !decoy::learn(self.visit, &*page).await? {
            stage.leave(Change::reaching(Extent::Lasting), None);
        }
        Ok(())
    }
}

impl ControlProbe for Operator<'_> {
    type Plan = Plan;

    async fn try_control(&self, stage: &mut Stage<'_>, task: &Task<Plan>) -> Result<Tried<Plan>, EngineError> {
        let attempt = Attempt::new(self, task);
        let ledger = &self.visit.request.safety.ledger;
        let known = ledger.ambient_count();
        let tried = attempt.run(stage).await?;
        if matches!(&tried.outcome, Outcome::Operated(click) if !click.held.is_empty() || click.effects == [Effect::Request])
        {
            self.decoys.get_or_try_init(|| self.click_decoys(stage, &attempt)).await?;
            if ledger.ambient_count() > known {
                return Box::pin(attempt.run(stage)).await;
            }
        }
        Ok(tried)
    }
}

fn switches_theme(candidate: &Candidate) -> bool {
    let Some(Outcome::Operated(click)) = candidate.outcome() else { return false };
    click.darkens && click.address.is_none() && click.choice.as_ref().is_none_or(|choice| choice.opened.is_none())
}

/// The addresses that clicks on buttons and rows led to, with the labels of those.
pub fn routes(controls: &Controls) -> impl Iterator<Item = (Url, String)> {
    let leading = controls
        .controls
        .iter()
        .filter(|control| matches!(control.kind, ControlKind::Button | ControlKind::Navigation))
        .filter(|control| !follows_a_save(&control.via));
    leading.filter_map(|control| match &control.outcome {
        Outcome::Operated(click) if click.held.is_empty() => {
            Some((click.address.clone()?, control.target.label.clone()))
        }
        _ => None,
    })
}

/// Clicks a page's buttons and rows, only to learn which addresses they lead to.
pub async fn find_routes(
    visit: &Visit,
    viewport: &Viewport,
    seats: &Seats,
    memory: &Memory,
) -> Result<Vec<(Url, String)>, EngineError> {
    let mut visit = visit.clone();
    visit.request.preload.push(HOOKS);
    let states = StateProbes::new(&visit, Default::default(), Vec::new(), Vec::new());
    let wanted = Wanted { buttons: true, tabs: true, explore: true, ..Wanted::default() };
    let operator = Operator::new(&visit, wanted, |_, _| false, &states, memory);
    let pool = Pool::new(&visit, seats, None);
    let mut stage = pool.take(viewport);
    let page = stage.as_it_is().await?;
    pool.put(stage);
    let snapshot = page.snapshot(&[]).await?;
    operator.discover(&*page, viewport, Survey::new(&visit, &*page, &snapshot, &[]).await?, true).await?;
    operator.run(&pool).await;
    Ok(routes(&operator.operated().controls).collect())
}
