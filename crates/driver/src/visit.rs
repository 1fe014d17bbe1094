//! Opening one address as often as probes need it fresh.

use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::engine::PageRequest;
use sitegauge_core::evidence::Unready;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Action, Step, Subject};
use sitegauge_core::{Engine, EngineError, Heartbeat, Page, Viewport, site};
use url::Url;

use crate::consent;
use crate::login::{Session, SignIn};
use crate::way::Way;

/// Counts and time ceilings for one page. Counts make runs repeat; the ceilings only stop a runaway.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub deep: bool,
    pub page_time: Duration,
    pub controls: usize,
    pub links: usize,
    pub jumps: usize,
    pub folds: u32,
    pub scroll_time: Duration,
    pub hover_targets: usize,
    pub hover_time: Duration,
    pub focus_stops: usize,
    pub focus_time: Duration,
}

impl Budget {
    pub fn new(deep: bool) -> Self {
        let count = |standard: usize, more: usize| if deep { more } else { standard };
        let seconds = |standard, more| Duration::from_secs(count(standard, more) as u64);
        Self {
            deep,
            page_time: seconds(120, 180),
            controls: count(60, 250),
            links: count(500, 5000),
            jumps: count(8, 25),
            folds: count(10, 20) as u32,
            scroll_time: seconds(8, 16),
            hover_targets: count(15, 75),
            hover_time: seconds(5, 10),
            focus_stops: count(30, 100),
            focus_time: seconds(60, 90),
        }
    }
}

/// One subject, and all that it takes to open and operate it.
#[derive(Clone)]
pub struct Visit {
    pub engine: Arc<dyn Engine>,
    pub request: PageRequest,
    /// The steps from the address to the subject's state, which a [`crate::tour::Tour`] gives.
    pub way: Option<Arc<Way>>,
    /// The login whose session the page is opened with.
    pub sign_in: Option<Arc<SignIn>>,
    pub safe_mode: Arc<SafeMode>,
    /// Selectors of controls that may be operated whatever their words.
    pub allowed: Arc<[String]>,
    /// What the user says to type into the fields with these labels.
    pub values: Arc<[(String, String)]>,
    pub budget: Budget,
    pub heartbeat: Heartbeat,
}

impl Visit {
    /// Opens the page in a fresh context, as it greets a first-time visitor, or one who has just signed in.
    pub async fn open(&self, viewport: &Viewport) -> Result<Box<dyn Page>, EngineError> {
        let Some(sign_in) = &self.sign_in else { return self.open_in(None, viewport).await };
        let session = sign_in.session().await;
        match self.open_in(Some(&session), viewport).await {
            Err(lost @ EngineError::SignedOut(_)) => {
                let renewed = Box::pin(sign_in.renew(&session)).await.ok_or(lost)?;
                self.open_in(Some(&renewed), viewport).await
            }
            page => page,
        }
    }

    /// Opens the page that a link leads to. It is no subject, so it is not worth the one renewal of the session.
    pub async fn peek(&self, viewport: &Viewport) -> Result<Box<dyn Page>, EngineError> {
        match &self.sign_in {
            Some(sign_in) => self.open_in(Some(&*sign_in.session().await), viewport).await,
            None => self.open_in(None, viewport).await,
        }
    }

    /// Whether the user gave credentials or a login.
    pub fn is_signed_in(&self) -> bool {
        self.sign_in.is_some() || !self.request.credentials.is_empty()
    }

    /// With credentials, an address that is sent on to a sign-in form has lost its session.
    async fn require_session(&self, page: &dyn Page) -> Result<(), EngineError> {
        let asked = &self.request.url;
        let reached = page.load().final_url;
        let place = |url: &Url| {
            (url.origin(), url.path().trim_end_matches('/').to_owned(), site::hash_route(url).map(String::from))
        };
        if !self.is_signed_in() || place(asked) == place(&reached) || site::is_login_address(asked) {
            return Ok(());
        }
        let has_login_address = site::is_login_address(&reached);
        let is_sign_in = match page.snapshot(&[]).await.ok().filter(|_| page.load().error.is_none()) {
            Some(snapshot) => {
                let shown = |kinds: &[&str]| {
                    snapshot.elements().filter(|node| kinds.contains(&node.input_type()) && node.is_shown()).count()
                };
                // Two password fields change a password. Some providers ask for the name first.
                shown(&["password"]) == 1
                    || (has_login_address && (shown(&["email", "text"]) > 0 || !snapshot.has_layout()))
            }
            None => has_login_address,
        };
        if is_sign_in {
            Err(EngineError::SignedOut(site::name_of(&reached, asked).split('?').next().unwrap_or_default().into()))
        } else {
            Ok(())
        }
    }

    async fn open_in(&self, session: Option<&Session>, viewport: &Viewport) -> Result<Box<dyn Page>, EngineError> {
        let mut request = self.request.clone();
        request.viewport = viewport.clone();
        if let Some(session) = session {
            request.credentials = Arc::new(session.added_to(&request.credentials));
        }
        let page = self.engine.open(&request).await;
        self.heartbeat.beat();
        let page = page?;
        self.require_session(&*page).await?;
        Ok(page)
    }

    /// Gives the subject's state: the page in a fresh context, without its consent overlay, after the subject's steps.
    pub async fn enter(&self, viewport: &Viewport) -> Result<Box<dyn Page>, EngineError> {
        if let Some(kept) = self.way().and_then(|way| way.kept.as_ref()) {
            return Ok(kept.lend(viewport));
        }
        let page = self.open(viewport).await?;
        let lacks_content = matches!(page.unready(), Some(Unready::Absent(_)));
        if !self.engine.capabilities().operates || page.load().problem().is_some() || lacks_content {
            return Ok(page);
        }
        match self.way() {
            Some(way) => Box::pin(way.go(self, &*page, viewport)).await?,
            // A page whose overlay cannot be dismissed is still worth measuring.
            None => consent::dismiss(&*page).await.unwrap_or_default(),
        }
        Ok(page)
    }

    /// Takes a page that has been reloaded to the subject's state.
    pub async fn enter_again(&self, page: &dyn Page, viewport: &Viewport) -> Result<(), EngineError> {
        self.require_session(page).await?;
        match self.way() {
            Some(way) => Box::pin(way.go(self, page, viewport)).await,
            None => consent::dismiss(page).await,
        }
    }

    /// The name of the journey whose state the subject is.
    pub fn journey(&self) -> Option<&str> {
        self.way().map(|way| way.journey.as_str())
    }

    /// The same page after steps that may be repeated at will. `bought` is what they put into the cart that then shows.
    pub fn after(&self, name: &str, steps: Vec<Step>, viewport: &Viewport, bought: Option<String>) -> Self {
        let subject = Subject { url: self.request.url.clone(), steps };
        let mut way = Way::new(name.into(), subject, viewport.clone(), None);
        way.bought = bought;
        Self { way: Some(Arc::new(way)), ..self.clone() }
    }

    /// The name of the run's own item in the cart that the subject shows.
    pub fn bought(&self) -> Option<&str> {
        self.way()?.bought.as_deref()
    }

    /// Whether one of the subject's steps clicks a control with this label.
    pub fn has_clicked(&self, label: &str) -> bool {
        let mut steps = self.way().into_iter().flat_map(|way| &way.subject.steps);
        steps.any(|step| matches!(&step.action, Action::Click(name) if name.eq_ignore_ascii_case(label)))
    }

    /// Whether the state follows a step that writes. One page then serves every viewport in turn, and takes no clicks.
    pub fn is_only_looked_at(&self) -> bool {
        self.way().is_some_and(|way| way.kept.is_some())
    }

    /// A copy of a visit that is pointed at another address leaves the steps behind.
    fn way(&self) -> Option<&Way> {
        self.way.as_deref().filter(|way| way.subject.url == self.request.url)
    }
}

/// For jobs that can do nothing with a page that did not load, or whose content was still on its way.
pub fn require_loaded(page: &dyn Page) -> Result<(), String> {
    let waiting =
        page.unready().filter(|unready| !matches!(unready, Unready::Spinner(_))).map(|unready| unready.to_string());
    page.load().problem().or(waiting).map_or(Ok(()), Err)
}
