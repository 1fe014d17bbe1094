//! Audits each state of each journey like a page.

use std::collections::HashSet;

use futures_util::FutureExt;
use sitegauge_core::evidence::{JourneyProgress, JourneyState, StepFailure};
use sitegauge_core::journey::Journey;
use sitegauge_core::report::Record;
use sitegauge_core::steps::Step;
use sitegauge_core::{Evidence, Status};
use sitegauge_driver::Visit;
use sitegauge_driver::perform::Halt;
use sitegauge_driver::tour::Stop;
use sitegauge_site::Entry;

use super::collect::{Collected, Collector};
use super::{Audit, Judged, Saved};

/// The check that says how a journey went.
const STEP_CHECK: &str = "journey.step";

/// What is known of a state before it is measured.
pub(super) struct Arrival {
    look: Option<String>,
    progress: JourneyProgress,
    /// The way there, if the audit made it up.
    steps: Vec<Step>,
    /// None if the state was not reached.
    visit: Option<Visit>,
    /// It makes the run incomplete.
    fault: Option<String>,
}

impl Arrival {
    /// For a state that the audit has found its own way to.
    pub fn by(steps: Vec<Step>, visit: Visit) -> Self {
        Self { look: None, progress: JourneyProgress::UnderWay, steps, visit: Some(visit), fault: None }
    }

    fn cut_short(reason: String) -> Self {
        Self { fault: Some(reason.clone()), ..Self::not_run(reason) }
    }

    fn not_run(reason: String) -> Self {
        Self { look: None, progress: JourneyProgress::NotRun(reason), steps: Vec::new(), visit: None, fault: None }
    }
}

impl Audit {
    /// Runs the journeys one after another, since one may depend on what another wrote.
    pub(super) async fn audit_journeys(
        &self,
        collector: &Collector<'_>,
        add: &mut (dyn FnMut((Judged, Option<Saved>)) + Send),
    ) {
        let session = collector.session;
        for journey in session.options.journeys.chosen() {
            let Some(target) = session.target_of(journey) else { return };
            let page = session.first_page(journey, target);
            if let Some(reason) = session.refusal_of(journey, target) {
                add(self.audit_state(collector, &journey.name, &page, Arrival::not_run(reason)).await);
                continue;
            }
            let mut tour = session.tour(journey, &page, &self.viewports()[0]);
            loop {
                let next = tokio::select! {
                    biased;
                    reason = session.stopped() => Err(reason),
                    stop = tour.next() => Ok(stop),
                };
                match next {
                    Ok(Some(stop)) => {
                        let arrival = arrival(collector, journey, stop);
                        add(self.audit_state(collector, &journey.name, &page, arrival).await);
                    }
                    Ok(None) => break,
                    Err(reason) => {
                        return add(self
                            .audit_state(collector, &journey.name, &page, Arrival::cut_short(reason))
                            .await);
                    }
                }
            }
        }
    }

    pub(super) async fn audit_state(
        &self,
        collector: &Collector<'_>,
        journey: &str,
        page: &Entry,
        Arrival { look, progress, steps, visit, fault }: Arrival,
    ) -> (Judged, Option<Saved>) {
        let mut collected = match visit {
            Some(visit) => collector.collect(page, visit, collector.turns(), |_| {}).boxed().await,
            None => {
                let reason = format!("the journey '{journey}' did not get there");
                Collected::nothing(page.url.clone(), &reason, fault)
            }
        };
        collected.evidence.journey = Some(JourneyState { name: journey.into(), look, progress, steps });
        let (judged, evidence) = Box::pin(self.judge_page(collector, page, collected)).await;
        self.with_evidence(collector, judged, evidence).await
    }
}

fn arrival(collector: &Collector<'_>, journey: &Journey, stop: Stop) -> Arrival {
    let Stop { look, is_last, reached, picture, held } = stop;
    match reached {
        Ok(visit) => {
            let finished = JourneyProgress::Finished { steps: journey.steps.len(), held };
            let progress = if is_last { finished } else { JourneyProgress::UnderWay };
            Arrival { look, progress, ..Arrival::by(Vec::new(), visit) }
        }
        Err(Halt::Step(failure)) => {
            // Without its check, nothing would fail, and the run would read as a pass.
            let is_judged = collector.plan.ids().iter().any(|id| id == STEP_CHECK);
            let fault = (!is_judged).then(|| format!("the journey '{}' failed at {failure}", journey.name));
            let picture = picture.and_then(|png| collector.session.save_picture(&png));
            let progress = JourneyProgress::Failed(StepFailure { picture, ..failure });
            Arrival { look, progress, steps: Vec::new(), visit: None, fault }
        }
        Err(Halt::Engine(error)) => Arrival { look, ..Arrival::cut_short(error.to_string()) },
    }
}

/// Gives a failed step its picture.
pub(super) fn add_picture(records: &mut [Record], evidence: &Evidence) {
    let Some(JourneyState { progress: JourneyProgress::Failed(failure), .. }) = &evidence.journey else { return };
    for record in records.iter_mut().filter(|record| record.check == STEP_CHECK && record.status == Status::Fail) {
        record.pictures.extend(failure.picture.clone());
    }
}

/// A fault that its page has as loaded, or had in an earlier state, is reported there alone.
pub(super) fn drop_repeats(findings: &mut Vec<Record>) {
    let mut seen = HashSet::new();
    findings.retain(|record| {
        if !record.status.is_flagged() || record.check == STEP_CHECK {
            return true;
        }
        let element = record.target.as_ref().map(|target| (&target.selector, &target.label));
        let circumstances =
            (&record.viewports, &record.scheme, record.via.iter().map(Step::to_string).collect::<Vec<_>>());
        let fault = format!("{:?}", (&record.page, &record.check, element, &record.actual, circumstances));
        seen.insert(fault) || record.journey.is_none()
    });
}
