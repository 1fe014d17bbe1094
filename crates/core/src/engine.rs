//! The seam between sitegauge and whatever opens pages.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use crate::credentials::{Cookie, Credentials};
use crate::evidence::access::AccessibleNode;
use crate::evidence::{Activity, Load, Unready};
use crate::policy::Policy;
use crate::snapshot::{Handle, Snapshot};
use crate::styles::{Declaration, PseudoState};
use crate::{Point, Rect, Viewport};

/// Opens pages. Implement it to audit with another browser, a cache or a recording.
#[async_trait]
pub trait Engine: Send + Sync {
    /// The name that reports show, such as `cdp`.
    fn name(&self) -> &str;

    /// What it can do. Checks that need more are skipped.
    fn capabilities(&self) -> Capabilities;

    /// Opens a page that shares no state with any other, and waits until it has settled.
    ///
    /// A site that does not answer is no error: the page's [`Load`] says what happened. The engine must keep all
    /// traffic within the request's [`Policy`].
    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError>;

    /// Releases whatever the engine holds. Dropping it must do so too.
    async fn close(&self) {}
}

/// What an engine can do beyond reading markup.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// It lays pages out, runs their scripts and records their activity.
    pub renders: bool,
    /// It takes input, and holds back requests that could write once the page is ready.
    pub operates: bool,
}

impl Capabilities {
    /// An engine that reads the HTML as served.
    pub const MARKUP: Self = Self { renders: false, operates: false };
    /// An engine that renders pages and takes input.
    pub const BROWSER: Self = Self { renders: true, operates: true };
}

/// Which page to open, and how.
#[derive(Clone)]
#[non_exhaustive]
pub struct PageRequest {
    /// The page's address.
    pub url: Url,
    /// The size and kind of the screen.
    pub viewport: Viewport,
    /// Which addresses the page may reach.
    pub policy: Policy,
    /// What signs the visitor in.
    pub credentials: Arc<Credentials>,
    /// What no picture may show.
    #[doc(hidden)]
    pub secrets: crate::secrets::Secrets,
    /// How long the site may take to deliver the document.
    pub timeout: Duration,
    /// A locator that must match something that shows, before the page counts as ready.
    #[doc(hidden)]
    pub wait_for: Option<String>,
    /// Emulate `prefers-color-scheme: dark`.
    pub dark: bool,
    /// Scripts to run in the page's own world, in every frame, before the page's scripts.
    pub preload: Vec<&'static str>,
    /// Requests to hold back from the start, by their method and address.
    pub hold: Option<fn(&str, &Url) -> bool>,
    #[doc(hidden)]
    pub safety: Arc<crate::safety::Safety>,
    /// Set once the browser or a renderer has died under a page that was opened with this request or a clone of it.
    #[doc(hidden)]
    pub loss: Arc<OnceLock<EngineError>>,
    /// Where its pages note what they use.
    #[doc(hidden)]
    pub usage: Option<Arc<crate::usage::Usage>>,
}

impl PageRequest {
    /// A request at the desktop viewport, with no credentials.
    pub fn new(url: Url, policy: Policy) -> Self {
        Self {
            url,
            viewport: Viewport::desktop(),
            policy,
            credentials: Arc::default(),
            secrets: Default::default(),
            timeout: Duration::from_secs(30),
            wait_for: None,
            dark: false,
            preload: Vec::new(),
            hold: None,
            loss: Arc::default(),
            usage: None,
            safety: Arc::default(),
        }
    }
}

/// One open page, which closes when dropped. An engine that only reads markup implements the first two methods.
#[async_trait]
pub trait Page: Send + Sync {
    /// How the page's document arrived.
    fn load(&self) -> Load;

    /// The page as it is now, with [`crate::snapshot::BASE_STYLES`] and these further computed styles.
    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError>;

    /// Console messages, requests and browser events since the page was opened. The lists only grow.
    fn activity(&self) -> Result<Activity, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// The cookies that the page's browser holds now.
    async fn cookies(&self) -> Result<Vec<Cookie>, EngineError> {
        Ok(Vec::new())
    }

    /// Waits, within bounds, until the page has stopped loading and changing.
    async fn settle(&self) -> Result<(), EngineError> {
        Ok(())
    }

    /// The same after a click, whose timers the caller follows.
    #[doc(hidden)]
    async fn settle_after_input(&self) -> Result<(), EngineError> {
        self.settle().await
    }

    /// What the latest load or wait gave up on.
    #[doc(hidden)]
    fn unready(&self) -> Option<Unready> {
        None
    }

    /// Waits until the page has settled wherever input has sent it, which [`Page::load`] then tells.
    async fn follow(&self) -> Result<(), EngineError> {
        self.settle().await
    }

    /// Forgets what the page stored and loads it again at this viewport. It stays guarded if it has had input.
    async fn reload(&self, _viewport: &Viewport) -> Result<Load, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Opens an address in place of this document, as a visitor would who keeps what the page has stored.
    #[doc(hidden)]
    async fn revisit(&self, _url: &Url) -> Result<Load, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Treats the page's requests by these from now on, through reloads too. The first that fits counts.
    #[doc(hidden)]
    fn tamper(&self, _tampers: Vec<crate::tamper::Tamper>) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Changes the screen, and does not load the page again.
    async fn resize(&self, _viewport: &Viewport) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    /// A PNG picture, one pixel to a CSS pixel at the page's current zoom.
    async fn screenshot(&self, _area: Area) -> Result<Vec<u8>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// The element that a selector finds; ` >>> ` steps into a shadow root or a frame.
    async fn find(&self, _selector: &str) -> Result<Option<Handle>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Every element that a CSS selector matches, in all frames and open shadow roots.
    async fn find_all(&self, _selector: &str) -> Result<Vec<Handle>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Where the viewport of an element's frame starts within the page's viewport.
    async fn frame_origin(&self, _element: &Handle) -> Result<Point, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Runs a script's function in the frame of the call's elements, or in the main frame.
    async fn call(&self, _call: &Call<'_>) -> Result<Value, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Runs a script's function in every frame, the main frame first. Other frames that fail are left out.
    async fn call_in_frames(&self, _call: &Call<'_>) -> Result<Vec<Value>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Sends trusted input. All but [`Input::Move`] keeps the page under [`Guard`] for the rest of its life, reloads too.
    async fn input(&self, _input: Input<'_>) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Puts the page under guard, or changes the guard's terms.
    async fn guard(&self, _guard: Guard) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Nodes of the browser's accessibility tree: for these elements, or the whole tree of every frame.
    async fn accessibility(&self, _only: Option<&[Handle]>) -> Result<Vec<AccessibleNode>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// Styles an element as if it were in these states; none ends that.
    async fn force_states(&self, _element: &Handle, _states: &[PseudoState]) -> Result<(), EngineError> {
        Err(EngineError::Unsupported)
    }

    /// The author's declarations that apply to an element, its inherited ones too.
    async fn declarations(&self, _element: &Handle) -> Result<Vec<Declaration>, EngineError> {
        Err(EngineError::Unsupported)
    }

    /// For each of these scripts that the page has run, the address that it gives for its source map.
    #[doc(hidden)]
    async fn source_maps(&self, _scripts: &[Url]) -> Result<Vec<Option<String>>, EngineError> {
        Err(EngineError::Unsupported)
    }
}

/// Why an engine could not do something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// This engine cannot do it.
    #[error("it needs a browser")]
    Unsupported,
    /// The named call got no answer in time.
    #[error("the page stopped responding ({0})")]
    Stalled(String),
    /// The page's renderer died.
    #[error("the page crashed the browser's tab")]
    Crashed,
    /// The connection to the browser was lost.
    #[error("the browser went away")]
    Disconnected,
    /// The page is past one of the limits, as this says.
    #[error("{0}")]
    TooLarge(String),
    /// Any other cause, in words.
    #[error("{0}")]
    Failed(String),
    /// This selector is not valid CSS.
    #[error("'{0}' is not a valid CSS selector")]
    BadSelector(String),
    /// Although credentials were given, the page led to the sign-in form at this address.
    #[error("the session is lost: it leads to the sign-in form at {0}")]
    SignedOut(String),
}

/// What a screenshot shows.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Area {
    /// What is on screen.
    Viewport,
    /// Part of what is on screen, in viewport coordinates.
    OnScreen(Rect),
    /// Any part of the page, in page coordinates.
    Page(Rect),
    /// The whole page, down to [`crate::limits::PAGE_HEIGHT`].
    FullPage,
}

/// Something that a visitor does. Points are in viewport coordinates.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Input<'a> {
    /// Moves the pointer to this point of the viewport.
    Move(Point),
    /// A click, or a tap on a touch device.
    Click(Point),
    /// A click with these keys held down.
    #[doc(hidden)]
    ClickWith(Point, &'a [Modifier]),
    /// Two clicks in quick succession.
    DoubleClick(Point),
    /// Presses at one point, moves to another and lets go.
    Drag(Point, Point),
    /// Presses a key and lets it go.
    Press(Key),
    /// Types into the focused field, key by key.
    Type(&'a str),
}

/// A key that changes what a click does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[allow(missing_docs)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

/// A key on the keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// Moves the focus forward.
    Tab,
    /// Moves the focus back.
    ShiftTab,
    /// Activates a link or a button.
    Enter,
    /// Activates a button or a checkbox.
    Space,
    /// Closes what is open.
    Escape,
    /// The left arrow.
    Left,
    /// The up arrow.
    Up,
    /// The right arrow.
    Right,
    /// The down arrow.
    Down,
    /// Deletes backwards.
    Backspace,
    /// Deletes forwards.
    Delete,
    /// Goes to the start.
    Home,
    /// Goes to the end.
    End,
    /// Goes a screen up.
    PageUp,
    /// Goes a screen down.
    PageDown,
}

/// The wire guard's terms. Under any guard, requests and WebSocket messages that could write are held: all but GET,
/// HEAD, OPTIONS, QUERY, GraphQL queries and what keeps a socket going.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Guard {
    /// Keep the page where it is: record a navigation of the main frame, and do not follow it.
    pub stay: bool,
    /// Answer a confirmation with OK, and not with Cancel.
    #[doc(hidden)]
    pub accepts_dialogs: bool,
    /// Let writes through to any site, since a login may be another site's service.
    #[doc(hidden)]
    pub signs_in: bool,
    /// Give the page the newest session, and let it renew that, until it has been followed.
    #[doc(hidden)]
    pub may_renew: bool,
    /// A decoy is being clicked: hold all that scripts send, and leave it out of the report.
    #[doc(hidden)]
    pub is_decoy: bool,
    /// A form is being sent: hold all requests for data but those of the page's load, since any may carry its values.
    #[doc(hidden)]
    pub holds_new_reads: bool,
    /// Hold any request whose address or body carries one of these.
    pub probe_values: Vec<String>,
    /// Let through the requests that carry a probe value, whatever their method.
    pub send_probe_values: bool,
    /// The name and value of each field of the form that is submitted. Given these, only its own request is let through.
    #[doc(hidden)]
    pub form: Vec<(String, String)>,
    /// Let writes and WebSocket messages through to the page's own site, as a login needs.
    pub send_writes: bool,
    /// Hold any request, other than for a script, style, font or media file, that safe mode's words forbid.
    #[doc(hidden)]
    pub words: Option<Arc<crate::safety::SafeMode>>,
}

impl Guard {
    /// The guard under which a page is operated: it stays where it is, and these words hold.
    #[doc(hidden)]
    pub fn staying(words: Option<Arc<crate::safety::SafeMode>>) -> Self {
        Self { stay: true, words, ..Self::default() }
    }
}

/// JavaScript for a page: an expression whose value is an object of functions, evaluated once for each document.
#[derive(Debug)]
pub struct Script {
    /// Other scripts reach this one as `__sitegauge.NAME`.
    pub name: &'static str,
    /// A JavaScript expression whose value is an object of functions.
    pub source: &'static str,
    /// The scripts that must be installed before it.
    pub uses: &'static [&'static Script],
}

/// A call of `script.function(argument, elements)`, which may be async and returns JSON.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The script that holds the function.
    pub script: &'a Script,
    /// The function's name in that script.
    pub function: &'a str,
    /// Its first argument.
    pub argument: Value,
    /// All of one frame. One that has left the page arrives as `null`.
    pub elements: &'a [Handle],
    /// Run among the page's own scripts, not in an isolated world.
    pub main_world: bool,
    /// How long it may take.
    pub timeout: Duration,
}

impl Script {
    /// The source, whose one statement ends in a semicolon, as an expression.
    #[doc(hidden)]
    pub fn expression(&self) -> String {
        format!("({}\n)", self.source.trim_end().trim_end_matches(';'))
    }

    /// A call of one of its functions.
    pub fn call<'a>(&'a self, function: &'a str, argument: Value) -> Call<'a> {
        Call { script: self, function, argument, elements: &[], main_world: false, timeout: Duration::from_secs(10) }
    }
}

impl<'a> Call<'a> {
    /// Passes these elements as the second argument.
    pub fn on(self, elements: &'a [Handle]) -> Self {
        Self { elements, ..self }
    }

    /// Runs it among the page's own scripts, not in the isolated world.
    pub fn in_main_world(self) -> Self {
        Self { main_world: true, ..self }
    }

    /// Sets how long it may take.
    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs the call and reads its result.
    pub async fn run<T: serde::de::DeserializeOwned>(self, page: &dyn Page) -> Result<T, EngineError> {
        let value = page.call(&self).await?;
        serde_json::from_value(value).map_err(|error| EngineError::Failed(format!("{}: {error}", self.function)))
    }
}
