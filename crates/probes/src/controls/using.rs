//! The tries that take more than one click: those of a form, a list and a cart.

use sitegauge_core::evidence::{FormTrial, Outcome, Purpose, Sending, Untested, follows_a_save};
use sitegauge_core::{EngineError, Page};
use sitegauge_driver::click::Seen;
use sitegauge_explore::restore::{Change, Extent};
use sitegauge_explore::{Entered, Stage, Tried};

use super::attempt::Attempt;
use super::plan::{Action, Plan};
use crate::forms::{Bench, OnSave};
use crate::{cart, lists};

/// Takes what a form's first save leads to for a state.
struct Sequel<'a, 'b> {
    attempt: &'a Attempt<'b>,
    edge: Option<sitegauge_explore::graph::Edge<Plan>>,
}

#[async_trait::async_trait]
impl OnSave for Sequel<'_, '_> {
    async fn saved(&mut self, page: &dyn Page, saved: &Sending) -> Result<(), EngineError> {
        let found = &self.attempt.candidate.found;
        // A state is reached again by its steps, which must not write to a server each time.
        if self.attempt.operator.wanted.explore && saved.writes.is_empty() && !follows_a_save(&found.via) {
            let via = [&found.via[..], &saved.steps].concat();
            let mut change = Change::reaching(Extent::Lasting);
            let revealed = self.attempt.revealed_by(page, via, &Seen::default(), &mut change, None).await?;
            self.edge = revealed.map(|revealed| revealed.0);
        }
        Ok(())
    }
}

impl Attempt<'_> {
    pub async fn use_form(&self, stage: &mut Stage<'_>, entered: Entered) -> Result<Tried<Plan>, EngineError> {
        let found = &self.candidate.found;
        let mut sequel = Sequel { attempt: self, edge: None };
        let mut bench = Bench::new(self.operator.visit, stage, self.way(), &found.place, &entered);
        bench.guard = self.guard(false);
        bench.round = usize::from(self.is_second());
        bench.is_thorough = self.operator.wanted.saves;
        if let Some(Outcome::Used(first)) = self.earlier {
            bench.cleared = first.sendings.iter().filter(|sending| self.is_clear(first, sending)).cloned().collect();
        }
        let trial = bench.try_form(&mut sequel).await?;
        stage.leave(Change::reaching(Extent::Lasting), None);
        let Some(mut trial) = trial else { return Ok(self.not_reached(entered.is_new)) };
        if let Some(Outcome::Used(first)) = self.earlier {
            trial.earlier = Some(first.clone());
        }
        let outcome = Outcome::Used(Box::new(trial));
        Ok(Tried { is_doubtful: (self.operator.doubts)(self.plan.kind(), &outcome), outcome, edge: sequel.edge })
    }

    pub async fn use_list(&self, stage: &mut Stage<'_>, entered: Entered) -> Result<Tried<Plan>, EngineError> {
        let visit = self.operator.visit;
        let trial = match self.plan.action {
            Action::Cart => cart::try_cart(visit, &*entered.page, &self.candidate.viewport).await?,
            _ => lists::try_list(visit, &*entered.page, self.is_second()).await?,
        };
        stage.leave(Change::reaching(Extent::Lasting), None);
        let Some(mut trial) = trial else { return Ok(self.not_reached(entered.is_new)) };
        if let Some(Outcome::Listed(first)) = self.earlier {
            trial.earlier = Some(first.clone());
        }
        let outcome = Outcome::Listed(Box::new(trial));
        Ok(Tried { is_doubtful: (self.operator.doubts)(self.plan.kind(), &outcome), outcome, edge: None })
    }

    /// Whether a sending that can be judged by itself gives no reason for a second try.
    fn is_clear(&self, trial: &FormTrial, sending: &Sending) -> bool {
        let stands_alone = match sending.purpose {
            Purpose::Full | Purpose::OneField => false,
            Purpose::Cancelled(_) => sending.writes.is_empty(),
            Purpose::RequiredOnly | Purpose::Invalid(_) => true,
        };
        let alone = FormTrial { is_edit: trial.is_edit, sendings: vec![sending.clone()], ..FormTrial::default() };
        stands_alone && !(self.operator.doubts)(self.plan.kind(), &Outcome::Used(Box::new(alone)))
    }

    fn not_reached(&self, was_fresh: bool) -> Tried<Plan> {
        Tried { outcome: Outcome::Untested(Untested::Unreachable), is_doubtful: !was_fresh, edge: None }
    }
}
