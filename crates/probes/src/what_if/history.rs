//! Presses Back after a click that changed the address, and opens that address afresh.

use sitegauge_core::evidence::{Activity, Experiment, Observed, Screen, Trip};
use sitegauge_core::steps::Step;
use sitegauge_core::{EngineError, Page, site};
use sitegauge_driver::perform::go_back;
use sitegauge_driver::screen;
use sitegauge_driver::steps::replay;
use url::Url;

use super::{Lab, Lead, Start};

/// A click that writes an address.
#[derive(Clone)]
pub struct Move {
    lead: Lead,
    to: Url,
}

/// One move of each kind. Addresses that differ in their numbers and values alone are of one kind.
pub(super) fn moves(start: &Start, leads: &[Lead]) -> Vec<(String, Move)> {
    let mut moves: Vec<(String, Move)> = Vec::new();
    for (lead, to) in
        leads.iter().filter(|lead| lead.words.is_empty()).filter_map(|lead| Some((lead, lead.address.as_ref()?)))
    {
        let path = [to.path(), site::hash_route(to).unwrap_or_default()].concat().replace(char::is_numeric, "");
        let names: Vec<_> = to.query_pairs().map(|pair| pair.0).collect();
        let key = format!("{} {path} {names:?}", to.authority());
        // The first of several may only write down what shows already.
        let is_new = start.screen.address.as_ref() != Some(to)
            && moves.iter().filter(|known| known.0.starts_with(&key)).count() < 2;
        let is_second = moves.iter().any(|known| known.0 == key);
        if is_new && (!is_second || start.screen.address.as_ref().is_some_and(|from| from.path() == to.path())) {
            moves.push((if is_second { key + " again" } else { key }, Move { lead: lead.clone(), to: to.clone() }));
        }
    }
    moves
}

impl Lab<'_> {
    /// Clicks, and gives the page with the screens before and after. None if it went elsewhere this time.
    async fn make(&mut self, step: &Move) -> Result<Option<(std::sync::Arc<dyn Page>, Screen, Screen)>, EngineError> {
        let page = self.load(Vec::new()).await?;
        let from = screen::read(&*page).await?.0;
        if !replay(&*page, &step.lead.found.way_through()).await? {
            return Ok(None);
        }
        page.settle().await?;
        let to = screen::read(&*page).await?.0;
        if to.address.as_ref() != Some(&step.to) || page.unready().is_some() {
            return Ok(None);
        }
        // What differs from load to load is not expected to come back.
        let mut steady = from;
        steady.lines.retain(|line| self.start.screen.count_of(&[line]) > 0);
        self.trips.push((step.to.clone(), steady.clone(), to.clone()));
        Ok(Some((page, steady, to)))
    }

    pub(super) async fn go_back(&mut self, step: &Move) -> Result<Option<Experiment>, EngineError> {
        let Some((page, from, to)) = self.make(step).await? else { return Ok(None) };
        let before = page.activity()?;
        // An address that was written over the last one leaves nothing to go back to.
        if !go_back(&*page).await? {
            return Ok(None);
        }
        page.follow().await?;
        let then = screen::read(&*page).await?.0;
        let now = page.activity()?;
        self.is_at_start =
            then.address == from.address && then.beyond(&self.start.screen).is_empty() && from.beyond(&then).is_empty();
        let was_hindered = now.holds.len() > before.holds.len() || page.unready().is_some();
        let observed = Observed::Back(Trip { from, to, then, problem: None, was_hindered });
        let experiment = self.experiment(Some(&step.lead), site::name_of(&step.to, &step.to), observed, &before, &now);
        Ok(Some(Experiment { steps: vec![step.lead.found.place.click(), Step::back()], ..experiment }))
    }

    pub(super) async fn reload(&mut self, step: &Move) -> Result<Option<Experiment>, EngineError> {
        if self.visit.safe_mode.forbids_url(&step.to).is_some() {
            return Ok(None);
        }
        let known = self.trips.iter().position(|trip| trip.0 == step.to).map(|place| self.trips.remove(place));
        let (from, to) = match known {
            Some((_, from, to)) => (from, to),
            None => match self.make(step).await? {
                Some((_, from, to)) => (from, to),
                None => return Ok(None),
            },
        };
        let trip = Trip { from, to, then: Screen::default(), problem: None, was_hindered: false };
        // Another load could only show the same again.
        let shows_it_all = |then: &Screen| then.address == trip.to.address && trip.to.beyond(then).is_empty();
        let (trip, before, now) = match (self.opened)(&step.to).filter(shows_it_all) {
            Some(then) => (Trip { then, ..trip }, Activity::default(), Activity::default()),
            None => self.open_afresh(&step.to, trip).await?,
        };
        let subject = site::name_of(&step.to, &step.to);
        let experiment = self.experiment(Some(&step.lead), subject, Observed::Reload(trip), &before, &now);
        Ok(Some(Experiment { steps: vec![step.lead.found.place.click(), Step::reload()], ..experiment }))
    }

    /// Completes a trip with a load of its address. Also gives the page's activity before and after.
    async fn open_afresh(&mut self, address: &Url, trip: Trip) -> Result<(Trip, Activity, Activity), EngineError> {
        let page = self.any_page().await?;
        self.is_at_start = false;
        page.tamper(Vec::new())?;
        let before = page.activity()?;
        let load = page.revisit(address).await?;
        let then = if load.error.is_none() { screen::read(&*page).await?.0 } else { Screen::default() };
        let now = page.activity()?;
        let was_hindered = load.refused || now.holds.len() > before.holds.len() || page.unready().is_some();
        Ok((Trip { then, problem: load.problem(), was_hindered, ..trip }, before, now))
    }
}
