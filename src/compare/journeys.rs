//! Takes the sides of a comparison through the states of the journeys.

use sitegauge_compare::capture::Capture;
use sitegauge_compare::{Comparison, states};
use sitegauge_core::evidence::state_name;
use sitegauge_core::journey::Journey;
use sitegauge_driver::tour::Tour;

use super::baseline::Captures;
use super::design::Picture;
use super::record::Recorder;
use super::{Compare, Expected};
use crate::journeys::made_portable;
use crate::session::Session;
use crate::{Error, Progress};

/// Adds each state to the page's comparison, and gives the actual side's captures by name. `stored` are a baseline's.
pub(super) async fn compare(
    job: &Compare,
    session: &Session,
    mut page: Comparison,
    mut stored: Option<Vec<(String, Capture)>>,
) -> Result<(Comparison, Vec<(String, Capture)>), Error> {
    let (journeys, warnings) = runnable(session);
    page.warnings.extend(warnings);
    let mut actual = States::new(job, session, 0, &journeys);
    let mut reference = States::new(job, session, 1, &journeys);
    let mut comparisons = Vec::new();
    let mut captures = Vec::new();
    while let (Some(state), other) = tokio::try_join!(actual.next(), reference.next())? {
        let name = state.name();
        let in_baseline = stored.as_mut().and_then(|all| Some(all.remove(all.iter().position(|one| one.0 == name)?).1));
        let live = other.map(|other| Expected::Live(Box::new(other.recorder)));
        let Some(expected) = live.or(in_baseline.map(Expected::Stored)) else {
            page.warnings.push(format!("the baseline has no state '{name}', so it was not compared; save it again"));
            if job.save_on_pass.is_some() {
                captures.push((name, state.recorder.record(&job.viewports(), true).await?.capture));
            }
            continue;
        };
        let (comparison, capture) = job.compare_subject(&state.recorder, expected).await?;
        comparisons.push(states::of_state(comparison, &state.journey, state.look.as_deref()));
        captures.push((name, capture));
    }
    let unvisited = stored.into_iter().flatten().filter(|_| session.options.journeys.named.is_empty());
    page.warnings.extend(unvisited.map(|(name, _)| format!("no journey leads to the baseline's state '{name}'")));
    Ok((states::joined(page, comparisons), captures))
}

/// Each state by its name, for a baseline.
pub(super) async fn record(job: &Compare, session: &Session) -> Result<Vec<(String, Capture)>, Error> {
    let (journeys, warnings) = runnable(session);
    warnings.into_iter().for_each(|warning| job.options.tell(Progress::Warning(warning)));
    let mut states = States::new(job, session, 0, &journeys);
    let mut captures = Vec::new();
    while let Some(state) = states.next().await? {
        captures.push((state.name(), state.recorder.record(&job.viewports(), true).await?.capture));
    }
    Ok(captures)
}

/// A picture shows one state: the last of the journey that is named, or else the page as it loads.
pub(super) async fn compare_with_picture(
    job: &Compare,
    session: &Session,
    picture: Picture,
) -> Result<(Comparison, Captures), Error> {
    let mut recorder = Recorder::new(job, session, 0)?;
    let named = &session.options.journeys.named;
    if named.len() > 1 || (!named.is_empty() && job.save_on_pass.is_some()) {
        return Err(Error::Input("a picture shows one state; name one journey, and save a baseline on its own".into()));
    }
    let mut states = States::new(job, session, 0, named);
    while let Some(state) = states.next().await? {
        if state.is_last {
            recorder = state.recorder;
        }
    }
    let (comparison, page) = picture.compare(job, &recorder).await?;
    Ok((comparison, Captures { page, states: Vec::new() }))
}

/// A state that one side has reached.
struct State<'a> {
    journey: String,
    look: Option<String>,
    is_last: bool,
    recorder: Recorder<'a>,
}

impl State<'_> {
    fn name(&self) -> String {
        state_name(&self.journey, self.look.as_deref())
    }
}

struct States<'a> {
    job: &'a Compare,
    session: &'a Session,
    /// The place of this side among the session's targets.
    side: usize,
    journeys: std::slice::Iter<'a, Journey>,
    current: Option<(&'a Journey, Tour)>,
}

/// The journeys that may run on every side, and a warning for each of the others.
fn runnable(session: &Session) -> (Vec<Journey>, Vec<String>) {
    let origins: Vec<_> = session.entries.iter().map(|entry| entry.url.origin()).collect();
    let mut journeys = Vec::new();
    let mut warnings = Vec::new();
    for journey in session.options.journeys.chosen() {
        match session.entries.iter().find_map(|entry| session.refusal_of(journey, entry)) {
            Some(reason) => warnings.push(format!("the journey '{}' was not run: {reason}", journey.name)),
            // With a full address, both sides would show the same site.
            None => journeys.push(made_portable(journey, &origins)),
        }
    }
    (journeys, warnings)
}

impl<'a> States<'a> {
    fn new(job: &'a Compare, session: &'a Session, side: usize, journeys: &'a [Journey]) -> Self {
        Self { job, session, side, journeys: journeys.iter(), current: None }
    }

    /// Goes on to the next state. A step that fails leaves nothing to compare, so it is an error.
    async fn next(&mut self) -> Result<Option<State<'a>>, Error> {
        let Some(target) = self.session.entries.get(self.side) else { return Ok(None) };
        loop {
            if let Some((journey, tour)) = &mut self.current
                && let Some(stop) = tour.next().await
            {
                let visit = stop.reached.map_err(|halt| {
                    let cause = self.session.explain(&halt, stop.picture.as_deref());
                    Error::Job(format!("the journey '{}' failed on {}: {cause}", journey.name, target.entered))
                })?;
                let mut recorder = Recorder::new(self.job, self.session, self.side)?;
                recorder.visit = visit;
                return Ok(Some(State {
                    journey: journey.name.clone(),
                    look: stop.look,
                    is_last: stop.is_last,
                    recorder,
                }));
            }
            let Some(journey) = self.journeys.next() else { return Ok(None) };
            let first_page = self.session.first_page(journey, target);
            self.current = Some((journey, self.session.tour(journey, &first_page, &self.job.viewports()[0])));
        }
    }
}
