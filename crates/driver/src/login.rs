//! Signs in by the user's steps, and keeps the session for all pages of an origin.

use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::credentials::{Credentials, Newest, Stored};
use sitegauge_core::engine::Area;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::{EngineError, Page, site};
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use crate::perform::{Halt, Performer};
use crate::{Visit, clock, session};

/// How long a sign-in form may stay after the last step, once the page is ready. Some show a welcome first.
const FAREWELL: Duration = Duration::from_secs(4);

/// A login that has been done.
pub struct SignIn {
    /// For the login's first page.
    visit: Visit,
    steps: Vec<Step>,
    target: Url,
    state: Mutex<State>,
}

struct State {
    session: Arc<Session>,
    is_renewed: bool,
}

/// What the browser held after a login.
#[derive(Default)]
pub(crate) struct Session {
    stored: Stored,
    newest: Arc<Mutex<Newest>>,
}

/// A login that did not work.
pub struct Refused {
    pub halt: Halt,
    /// What the screen showed.
    pub picture: Option<Vec<u8>>,
}

impl SignIn {
    /// Signs in for the pages of `target`. `visit` is for the login's first page.
    pub async fn start(visit: Visit, steps: Vec<Step>, target: Url) -> Result<Self, Refused> {
        let state = Mutex::new(State { session: Arc::default(), is_renewed: false });
        let mut sign_in = Self { visit, steps, target, state };
        sign_in.state.get_mut().session = Arc::new(sign_in.run().await?);
        Ok(sign_in)
    }

    pub(crate) async fn session(&self) -> Arc<Session> {
        self.state.lock().await.session.clone()
    }

    /// A session in place of one that was lost. The login is repeated once in a run, however many pages ask.
    pub(crate) async fn renew(&self, lost: &Arc<Session>) -> Option<Arc<Session>> {
        let mut state = self.state.lock().await;
        if Arc::ptr_eq(&state.session, lost) {
            if std::mem::replace(&mut state.is_renewed, true) {
                return None;
            }
            state.session = Arc::new(self.run().await.ok()?);
        }
        Some(state.session.clone())
    }

    async fn run(&self) -> Result<Session, Refused> {
        let opened = self.visit.engine.open(&self.visit.request).await;
        let page = opened.map_err(|error| Refused { halt: error.into(), picture: None })?;
        match self.run_on(&*page).await {
            Ok(session) => Ok(session),
            Err(halt) => Err(Refused { halt, picture: page.screenshot(Area::Viewport).await.ok() }),
        }
    }

    async fn run_on(&self, page: &dyn Page) -> Result<Session, Halt> {
        let mut performer = Performer::new(&self.visit, page, &self.steps).signing_in();
        performer.require_loaded()?;
        let mut form_page = None;
        for (index, step) in self.steps.iter().enumerate() {
            performer.step(index).await?;
            if matches!(step.action, Action::Fill(_)) {
                form_page = Some(page.load().final_url);
            }
        }
        // A last step that waits says itself what success looks like.
        let is_confirmed =
            self.steps.last().is_some_and(|last| matches!(last.action, Action::Wait(_) | Action::Expect(_)));
        if let Some(form_page) = form_page.filter(|_| !is_confirmed)
            && stays_on_the_form(page, &form_page).await?
        {
            return Err(performer.failure(self.steps.len() - 1, "the sign-in form still shows"));
        }
        // Storage can only be read on the site itself, where a login on another site need not end.
        if !site::same_site(&page.load().final_url, &self.target) {
            let back = [Step::goto(self.target.as_str())];
            Performer::new(&self.visit, page, &back).signing_in().step(0).await?;
        }
        Ok(Session { stored: session::read(page, true).await?, newest: Arc::default() })
    }
}

impl Session {
    /// The user's own headers, cookies and storage, with the session on top.
    pub(crate) fn added_to(&self, given: &Credentials) -> Credentials {
        let mut credentials = given.clone();
        let Stored { cookies, origin, local, session, databases } = self.stored.clone();
        credentials.cookies.extend(cookies);
        // An item is restored only where none is there yet, so the first of a name counts.
        credentials.local_storage.splice(..0, local);
        credentials.databases.splice(..0, databases);
        credentials.session_storage = session;
        credentials.storage_origin = Some(origin);
        credentials.newest = self.newest.clone();
        credentials
    }
}

async fn stays_on_the_form(page: &dyn Page, form_page: &Url) -> Result<bool, EngineError> {
    let deadline = Instant::now() + FAREWELL;
    loop {
        page.follow().await?;
        let snapshot = page.snapshot(&[]).await?;
        let asks_again = snapshot.elements().any(|node| node.input_type() == "password" && node.is_shown());
        if !asks_again || page.load().final_url.path() != form_page.path() {
            return Ok(false);
        }
        if Instant::now() >= deadline {
            return Ok(true);
        }
        clock::pause("the sign-in form to go", clock::BETWEEN_LOOKS).await;
    }
}
