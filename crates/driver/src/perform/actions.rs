//! Finds a user's step its element, and carries out the steps that have none.

use serde_json::json;
use sitegauge_core::engine::Input;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::tamper::{Requests, Tamper, Treatment};
use sitegauge_core::{EngineError, Target, site};

use super::seek::{Search, Use};
use super::{Hand, PERFORM, Performer, failed, locators_of};
use crate::locator::Kind;

impl Performer<'_> {
    /// Does what the step says, without waiting for what follows from it.
    pub(super) async fn act(&self, step: &Step) -> Result<Option<Target>, EngineError> {
        let (kind, usage) = match &step.action {
            Action::Look(_) => return Ok(None),
            Action::Expect(_) => return self.expect(step).await.map(|()| None),
            Action::Fail(_) => return self.fail_from_now_on(step).map(|()| None),
            Action::Back(_) => {
                self.permit(step).await?;
                let went = super::go_back(self.page).await?;
                return if went { Ok(None) } else { Err(failed("there is no earlier page of this site")) };
            }
            Action::Reload(_) => {
                self.permit(step).await?;
                return self.page.revisit(&self.page.load().final_url).await.map(|_| None);
            }
            Action::Upload(_) => (Kind::Anything, Use::Scroll),
            Action::Drag(_) => (Kind::Anything, Use::Hover),
            Action::DoubleClick(_) => (Kind::Anything, Use::Click),
            Action::Goto(address) => {
                self.permit(step).await?;
                return self.go_to(address).await.map(|()| None);
            }
            Action::Press(name) => {
                self.permit(step).await?;
                return self.hand().press(name).await.map(|()| None);
            }
            Action::Click(_) => (Kind::Control, Use::Click),
            Action::Hover(_) => (Kind::Anything, Use::Hover),
            Action::Fill(_) => (Kind::Field, Use::Type),
            Action::Select(_) => (Kind::Choice, Use::Click),
            Action::Check(_) => (Kind::Toggle, Use::Click),
            Action::Scroll(_) => (Kind::Anything, Use::Scroll),
            Action::Wait(_) => (Kind::Anything, Use::See),
        };
        let search = Search { offset: step.offset, ..self.hand().search(locators_of(step), kind, usage) };
        let found = search.within(self.patience).await?.map_err(failed)?;
        if usage == Use::See {
            return Ok(None);
        }
        if found.is_password && usage == Use::Type {
            self.visit.request.secrets.add(step.with.as_deref().unwrap_or_default());
        }
        self.permit(step).await?;
        // A pointer arrives before it clicks, and a page may count on that.
        if let Some(point) = found.element.point.filter(|_| usage == Use::Click && found.element.tag != "select") {
            self.page.input(Input::Move(point)).await?;
        }
        self.hand().apply(step, &found.element).await?;
        Ok(Some(found.target))
    }

    pub(super) fn hand(&self) -> Hand<'_> {
        Hand { page: self.page, heartbeat: &self.visit.heartbeat, patience: self.patience }
    }

    pub(super) async fn go_to(&self, address: &str) -> Result<(), EngineError> {
        let url = self.page.load().final_url.join(address).ok().filter(site::is_web);
        let url = url.ok_or_else(|| failed("it is no http or https address"))?;
        self.visit.request.policy.allows(&url).map_err(failed)?;
        self.page.call(&PERFORM.call("goTo", json!(url))).await.map(drop)
    }

    /// The steps before this one have named requests too, and the latest word on a request counts.
    fn fail_from_now_on(&self, last: &Step) -> Result<(), EngineError> {
        let done = self.steps.iter().take_while(|step| !std::ptr::eq(*step, last)).chain([last]);
        let tamper = |step: &Step| {
            let Action::Fail(request) = &step.action else { return None };
            let treatment = Treatment::named(step.with.as_deref())?;
            Some(Tamper { requests: Requests::Named(request.parse().ok()?), treatment })
        };
        let mut tampers: Vec<_> = done.filter_map(tamper).collect();
        tampers.reverse();
        self.page.tamper(tampers)
    }
}
