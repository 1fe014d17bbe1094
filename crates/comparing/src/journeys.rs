//! Takes the sides of a comparison through the states of the journeys.

use sitegauge_compare::capture::Capture;
use sitegauge_compare::{Comparison, parts};
use sitegauge_core::evidence::state_name;
use sitegauge_core::journey::Journey;
use sitegauge_driver::tour::Tour;

use super::Compare;
use super::design::Picture;
use super::folder::Subject;
use super::record::Recorder;
use super::run::{Outcome, Run};
use sitegauge_job::Error;
use sitegauge_job::journeys::made_portable;
use sitegauge_job::session::Session;

/// A comparison of each state, which counts as one of the page at `path`, and one more for any warnings.
pub(super) async fn compare(run: &Run<'_>, path: &str) -> Result<Vec<Comparison>, Error> {
    let (journeys, mut warnings) = runnable(run.session);
    let mut actual = States::new(run.job, run.session, 0, &journeys);
    let mut reference = States::new(run.job, run.session, 1, &journeys);
    let mut unvisited = run.baseline().map(|stored| stored.states()).transpose()?.unwrap_or_default();
    let mut comparisons = Vec::new();
    while let (Some(state), other) = tokio::try_join!(actual.next(), reference.next())? {
        let name = state.name();
        unvisited.retain(|stored| *stored != name);
        let subject = Subject { path: path.into(), state: Some(name.clone()) };
        match run.subject(&subject, &state.recorder, other.as_ref().map(|other| &other.recorder), None).await?.0 {
            Outcome::Compared(it) => comparisons.push(parts::of_state(*it, &state.journey, state.look.as_deref())),
            _ => warnings.push(format!(
                "the baseline has no state '{name}', so it was not compared; approve it, or save it again"
            )),
        }
    }
    let unvisited = unvisited.into_iter().filter(|_| run.session.options.journeys.named.is_empty());
    warnings.extend(unvisited.map(|name| format!("no journey leads to the baseline's state '{name}'")));
    if !warnings.is_empty() {
        let mut notes = parts::joined(Vec::new());
        notes.warnings = warnings;
        comparisons.push(notes);
    }
    Ok(comparisons)
}

/// A picture shows one state: the last of the journey that is named, or else the page as it loads.
pub(super) async fn compare_with_picture(
    job: &Compare,
    session: &Session,
    picture: &Picture,
) -> Result<(Comparison, Capture), Error> {
    let mut recorder = Recorder::of_target(job, session, 0).ok_or_else(|| Error::Input("no page was given".into()))?;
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
    picture.compare(job, &recorder).await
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
                let recorder = Recorder::new(self.job, self.session, target.clone(), self.side > 0).by_way_of(visit);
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
