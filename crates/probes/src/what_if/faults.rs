//! Answers a page's reads in the server's place: with an error, with empty lists, or in the wrong order.

use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::{Exchange, Experiment, Observed, Passage, Screen};
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::tamper::{Requests, Tamper, Treatment};
use sitegauge_core::usage::Log;
use sitegauge_core::{EngineError, Page, site, words};
use sitegauge_driver::perform::type_into;
use sitegauge_driver::steps::{find_again, replay};
use sitegauge_driver::{Visit, clock, screen};

use super::{Lab, Lead, Start};

/// The most kinds of read that are tried on one page, and in deep mode.
const KINDS: [usize; 2] = [6, 25];
/// Retries are waited out this often, each time by running the page's timers this far ahead.
const RETRIES: usize = 6;
const BACKOFF: Duration = Duration::from_secs(35);

#[derive(Clone)]
pub struct Fault {
    read: Exchange,
    treatment: Treatment,
    /// The control that makes the read. None if the page does so as it loads.
    lead: Option<Lead>,
    good: Arc<Screen>,
}

/// Two inputs that make reads of one kind.
#[derive(Clone)]
pub struct Race {
    kind: String,
    older: (Lead, Step),
    newer: (Lead, Step),
}

/// Whether a read is the site's own, and none that its session needs.
fn is_fair(read: &Exchange, page: &url::Url) -> bool {
    let is_plain = !read.writes && read.passage == Passage::Sent;
    is_plain && site::same_site(&read.url, page) && !words::SESSION_READ.is_in(&read.name)
}

pub(super) fn faults(visit: &Visit, start: &Start, leads: &[Lead], used: &Log) -> Vec<(String, Fault)> {
    let mut at_load: Vec<_> = start.activity.exchanges.iter().map(|read| (read, None, &start.screen)).collect();
    at_load.sort_by_key(|entry| &entry.0.kind);
    let clicks =
        leads.iter().filter(|lead| lead.words.is_empty()).filter_map(|lead| Some((lead, lead.reads.as_ref()?)));
    let on_click = clicks.flat_map(|(lead, (reads, good))| reads.iter().map(move |read| (read, Some(lead), good)));
    let mut kinds = std::collections::HashSet::new();
    let reads = at_load.into_iter().chain(on_click).filter(|(read, ..)| is_fair(read, &visit.request.url));
    let mut faults = Vec::new();
    for (read, lead, good) in
        reads.filter(|(read, ..)| kinds.insert(&read.kind)).take(KINDS[usize::from(visit.budget.deep)])
    {
        let treatments = [
            Some(Treatment::Status(500)),
            (!used.lacks_list(&read.kind)).then_some(Treatment::Emptied),
            visit.budget.deep.then_some(Treatment::Dropped),
        ];
        for treatment in treatments.into_iter().flatten() {
            let fault = Fault { read: read.clone(), treatment, lead: lead.cloned(), good: good.clone() };
            faults.push((format!("{} {} {treatment}", read.url.authority(), read.kind), fault));
        }
    }
    faults
}

pub(super) fn races(leads: &[Lead]) -> Vec<(String, Race)> {
    let reads: Vec<_> = leads.iter().filter_map(|lead| Some((lead, lead.reads.as_ref()?.0.first()?))).collect();
    let mut races: Vec<(String, Race)> = Vec::new();
    for (place, (lead, read)) in reads.iter().enumerate() {
        let is_rival = |(other, its): &&(&Lead, &Exchange)| {
            other.words.is_empty()
                && other.found.via == lead.found.via
                && its.kind == read.kind
                && its.digest != read.digest
        };
        let typing = |word: &String| {
            ((*lead).clone(), Step::fill(lead.found.place.locator(), word).at(lead.found.place.clone()))
        };
        let pair = match (&lead.words[..], reads.iter().skip(place + 1).find(is_rival)) {
            ([first, second, ..], _) => (typing(first), typing(second)),
            ([], Some((rival, _))) => {
                (((*lead).clone(), lead.found.place.click()), ((*rival).clone(), rival.found.place.click()))
            }
            _ => continue,
        };
        let key = format!("race {} {}", read.url.authority(), read.kind);
        if races.iter().all(|known| known.0 != key) {
            races.push((key, Race { kind: read.kind.clone(), older: pair.0, newer: pair.1 }));
        }
    }
    races
}

impl Lab<'_> {
    pub(super) async fn fail(&mut self, fault: &Fault) -> Result<Option<Experiment>, EngineError> {
        let tampers = vec![Tamper { requests: Requests::Kind(fault.read.kind.clone()), treatment: fault.treatment }];
        let with = match fault.treatment {
            Treatment::Status(status) => status.to_string(),
            Treatment::Emptied => "empty".into(),
            _ => "offline".into(),
        };
        let mut steps = vec![Step::fail(&fault.read.name).with(with)];
        let (page, before) = match &fault.lead {
            None => {
                let before = self.any_page().await?.activity()?;
                steps.push(Step::reload());
                (self.load(tampers).await?, before)
            }
            Some(lead) => {
                let Some(page) = self.reach(lead).await? else { return Ok(None) };
                let before = page.activity()?;
                page.tamper(tampers)?;
                steps.push(lead.found.place.click());
                replay(&*page, &steps[1..]).await?;
                page.settle_after_input().await?;
                (page, before)
            }
        };
        let bad = wait_out(&*page, &fault.good).await?;
        let now = page.activity()?;
        let mut exchanges = now.exchanges.iter().skip(before.exchanges.len());
        let Some(answered) = exchanges.find(|exchange| exchange.passage == Passage::Answered) else { return Ok(None) };
        let request = now.requests.iter().rfind(|request| request.url == answered.url && !request.stack.is_empty());
        let letters_before = screen::letters_at_failure(&*page).await?;
        let observed =
            Observed::Fault { treatment: fault.treatment, good: Screen::clone(&fault.good), bad, letters_before };
        let experiment = self.experiment(fault.lead.as_ref(), fault.read.name.clone(), observed, &before, &now);
        Ok(Some(Experiment {
            steps,
            stack: request.map(|request| request.stack.clone()).unwrap_or_default(),
            ..experiment
        }))
    }

    pub(super) async fn race(&mut self, race: &Race) -> Result<Option<Experiment>, EngineError> {
        let Some(page) = self.reach(&race.older.0).await? else { return Ok(None) };
        let before = page.activity()?;
        let since = |passage| -> Result<Option<Exchange>, EngineError> {
            let mut exchanges = page.activity()?.exchanges.into_iter().skip(before.exchanges.len());
            Ok(exchanges.rfind(|exchange| exchange.passage == passage && exchange.kind == race.kind))
        };
        let stalling = |requests| vec![Tamper { requests, treatment: Treatment::Stalled }];
        page.tamper(stalling(Requests::Kind(race.kind.clone())))?;
        act(&*page, &race.older.1).await?;
        let Some(older) = since(Passage::Stalled)? else { return Ok(None) };
        page.tamper(stalling(Requests::Exactly(older.digest)))?;
        page.settle_after_input().await?;
        act(&*page, &race.newer.1).await?;
        let newer = screen::read(&*page).await?.0;
        if since(Passage::Sent)?.is_none() {
            return Ok(None);
        }
        page.tamper(Vec::new())?;
        page.settle_after_input().await?;
        page.settle_after_input().await?;
        let alone =
            race.older.0.reads.as_ref().filter(|_| race.older.0.words.is_empty()).map(|reads| Screen::clone(&reads.1));
        let observed = Observed::Race { newer, last: screen::read(&*page).await?.0, older: alone };
        let now = page.activity()?;
        let stack = now.requests.iter().rfind(|request| request.url == older.url).map(|request| request.stack.clone());
        let experiment = self.experiment(Some(&race.newer.0), older.name, observed, &before, &now);
        let steps = vec![race.older.1.clone(), race.newer.1.clone()];
        Ok(Some(Experiment { steps, stack: stack.unwrap_or_default(), ..experiment }))
    }
}

/// Clicks or searches, and waits for all but the requests that are stalled.
async fn act(page: &dyn Page, step: &Step) -> Result<(), EngineError> {
    let Some(place) = &step.place else { return Ok(()) };
    match (&step.action, find_again(page, place).await?) {
        (Action::Fill(_), Some(field)) => {
            type_into(page, &field, step.with.as_deref().unwrap_or_default()).await?;
            page.input(Input::Press(Key::Enter)).await?;
            clock::run_ahead(page, clock::DEBOUNCE).await?;
        }
        _ => drop(sitegauge_driver::steps::press_briefly(page, place).await?),
    }
    page.settle_after_input().await
}

/// What the page shows once its retries are over. Its lines include those that came and went, as a toast does.
async fn wait_out(page: &dyn Page, good: &Screen) -> Result<Screen, EngineError> {
    let mut now = screen::read(page).await?.0;
    let mut passing: Vec<String> = Vec::new();
    for _ in 0..RETRIES {
        let has_spoken = now.beyond(good).into_iter().any(|line| words::FAILURE.is_in(line));
        if has_spoken || !clock::run_ahead(page, BACKOFF).await? {
            break;
        }
        passing.extend(now.alerts.iter().filter(|line| !good.alerts.contains(line)).cloned());
        let asked = page.activity()?.exchanges.len();
        page.settle_after_input().await?;
        let earlier = std::mem::replace(&mut now, screen::read(page).await?.0);
        if page.activity()?.exchanges.len() == asked && now.lines == earlier.lines && now.spinners.is_empty() {
            break;
        }
    }
    now.lines.extend(passing.iter().cloned());
    now.alerts.extend(passing);
    Ok(now)
}
