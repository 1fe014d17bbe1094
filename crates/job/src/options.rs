//! Settings that all four jobs share.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sitegauge_core::journey::{Journey, Login};
use sitegauge_core::policy::Resolver;
use sitegauge_core::secrets::Secrets;
use sitegauge_core::{Engine, Viewport};
use tokio_util::sync::CancellationToken;

use crate::Error;
use crate::journeys::Journeys;

/// How many files this process and its browser may have open. The first use raises that as far as is allowed, since
/// macOS starts with 256.
pub static OPEN_FILES: LazyLock<usize> =
    LazyLock::new(|| rlimit::increase_nofile_limit(1 << 16).map_or(usize::MAX, |limit| limit as usize));
/// The sockets and shared memory of one page's tabs, with room to spare.
const FILES_OF_A_PAGE: usize = 256;

/// Which engine opens pages.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum EngineChoice {
    /// Chromium, or for an audit the HTTP engine, with a warning, when no browser starts.
    #[default]
    Auto,
    /// Chromium, or an error if it does not start.
    Cdp,
    /// The markup as served, with no browser and no scripts.
    Http,
    /// An engine that you own. Jobs do not close it, so several can share one browser.
    Custom(Arc<dyn Engine>),
}

/// What a running job is doing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A step began on a page, such as "loading" or "controls".
    #[non_exhaustive]
    Step {
        /// The page's address.
        page: String,
        /// What is being done, such as `scrolling`.
        step: String,
    },
    /// A page is done. During a crawl the total grows as pages are found.
    #[non_exhaustive]
    PageDone {
        /// The page's address.
        page: String,
        /// How many pages are finished.
        done: usize,
        /// How many are known so far.
        total: usize,
    },
    /// Something that the user should know at once. Reports repeat it.
    Warning(String),
}

/// Stops a job from another task or thread. An audit then returns what it has, marked incomplete.
#[derive(Debug, Clone, Default)]
pub struct Cancel(CancellationToken);

impl Cancel {
    /// A handle that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every job that was given this handle or a clone of it.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// Resolves once it has been cancelled.
    pub async fn cancelled(&self) {
        self.0.cancelled().await;
    }
}

/// Settings that all four jobs share.
#[derive(Clone, Default)]
pub struct Options {
    #[doc(hidden)]
    pub engine: EngineChoice,
    #[doc(hidden)]
    pub browser: Option<String>,
    #[doc(hidden)]
    pub no_sandbox: bool,
    #[doc(hidden)]
    pub viewports: Vec<Viewport>,
    #[doc(hidden)]
    pub site: sitegauge_site::Settings,
    #[doc(hidden)]
    pub out: Option<PathBuf>,
    #[doc(hidden)]
    pub crawl: bool,
    /// For a comparison with a version 1 baseline.
    #[doc(hidden)]
    pub lacks_mouse: bool,
    #[doc(hidden)]
    pub max_pages: Option<usize>,
    #[doc(hidden)]
    pub jobs: Option<usize>,
    #[doc(hidden)]
    pub allowed: Vec<String>,
    #[doc(hidden)]
    pub wait_for: Option<String>,
    #[doc(hidden)]
    pub journeys: Journeys,
    #[doc(hidden)]
    pub secrets: Secrets,
    #[doc(hidden)]
    pub cancel: Cancel,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Options {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses what opens pages.
    pub fn engine(self, engine: EngineChoice) -> Self {
        Self { engine, ..self }
    }

    /// A Chromium binary, or the `ws://` address of a running one.
    ///
    /// The default is `SITEGAUGE_BROWSER`, then `CHROME`, then the first that starts of those on `PATH`, in the usual
    /// places and in Playwright's and Puppeteer's caches.
    pub fn browser(self, browser: impl Into<String>) -> Self {
        Self { browser: Some(browser.into()), ..self }
    }

    /// Starts the browser without its sandbox, for containers that allow none. Open only pages that you trust.
    pub fn no_sandbox(self, no_sandbox: bool) -> Self {
        Self { no_sandbox, ..self }
    }

    /// Adds a viewport. Without any, each job uses its own default.
    pub fn viewport(mut self, viewport: Viewport) -> Self {
        if !self.viewports.contains(&viewport) {
            self.viewports.push(viewport);
        }
        self
    }

    /// Opens pages as a visitor who prefers a dark colour scheme.
    pub fn dark(mut self, dark: bool) -> Self {
        self.site.dark = dark;
        self
    }

    /// Contacts only the targets' own hosts.
    pub fn offline(mut self, offline: bool) -> Self {
        self.site.offline = offline;
        self
    }

    /// Refuses private targets and local files: the setting for services that take addresses from strangers.
    pub fn public_only(mut self, public_only: bool) -> Self {
        self.site.public_only = public_only;
        self
    }

    /// Accepts certificates that do not verify.
    pub fn insecure(mut self, insecure: bool) -> Self {
        self.site.insecure = insecure;
        self
    }

    /// Also believes the certificates in this PEM or DER file: a private authority's, or a server's own.
    pub fn ca_cert(mut self, file: impl Into<PathBuf>) -> Self {
        self.site.ca_certs.push(file.into());
        self
    }

    /// Reaches every host but this machine through an HTTP proxy, such as `http://name:password@proxy.example:3128`.
    pub fn proxy(mut self, address: impl Into<String>) -> Self {
        self.site.proxy = Some(address.into());
        self
    }

    /// Looks up host names in place of the operating system.
    pub fn resolver(mut self, resolver: Arc<dyn Resolver>) -> Self {
        self.site.resolver = Some(resolver);
        self
    }

    /// Adds a header to requests for the target's own origin.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.site.headers.push((name.into(), value.into()));
        self
    }

    /// Sets a cookie for the target's own host.
    pub fn cookie(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.site.cookies.push((name.into(), value.into()));
        self
    }

    /// Takes the target's cookies, local storage and IndexedDB from a file in Playwright's format.
    pub fn storage_state(mut self, file: impl Into<PathBuf>) -> Self {
        self.site.storage_state = Some(file.into());
        self
    }

    /// Signs in by these steps before anything else, once for each origin. A session that is lost is renewed once.
    pub fn login(mut self, login: Login) -> Self {
        self.journeys.login = Some(login);
        self
    }

    /// Waits on each page until something shows that this locator matches: a name, a text, `css=…` or `testid=…`.
    pub fn wait_for(self, locator: impl Into<String>) -> Self {
        Self { wait_for: Some(locator.into()), ..self }
    }

    /// For a server, whose clients choose the targets and give steps.
    #[doc(hidden)]
    pub fn served(mut self) -> Self {
        self.journeys.is_served = true;
        self
    }

    /// Runs this journey, in place of those of the settings file.
    #[doc(hidden)]
    pub fn journey(mut self, journey: Journey) -> Self {
        self.journeys.named.push(journey);
        self
    }

    /// The folder for screenshots, baselines and history. Without one, a job writes no files.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// The site's source, for file and line hints. The default is the target, if that is a folder.
    pub fn root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.site.root = Some(folder.into());
        self
    }

    /// Runs a shell command in a folder to start a server, and stops it when the job ends.
    ///
    /// The address that the server prints is the default target, and targets that start with `/` are its paths.
    pub fn start(mut self, command: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        self.site.start = Some((command.into(), folder.into()));
        self
    }

    /// How long a site may take to deliver a document. The default is 30 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.site.timeout = Some(timeout);
        self
    }

    /// Walks each target's origin.
    pub fn crawl(self, crawl: bool) -> Self {
        Self { crawl, ..self }
    }

    /// The most pages that a crawl visits. The default is 80.
    pub fn max_pages(self, pages: usize) -> Self {
        Self { max_pages: Some(pages), ..self }
    }

    /// How many pages are worked on at once. The default is the number of cores, up to 4.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Lets controls that match a CSS selector be operated whatever their words. The wire guard still holds.
    pub fn allow(mut self, selector: impl Into<String>) -> Self {
        self.allowed.push(selector.into());
        self
    }

    /// Sends requests such as `POST /api/search`, which you know only read. `*` stands for any part.
    pub fn allow_request(mut self, pattern: impl Into<String>) -> Self {
        self.site.allowed_requests.push(pattern.into());
        self
    }

    /// Sends writes to the target's own origin, which must be a throwaway server on loopback. The words still hold.
    pub fn allow_writes(mut self, allow_writes: bool) -> Self {
        self.site.allow_writes = allow_writes;
        self
    }

    /// Allows writes, and also lifts the words for buying, and for removing what the run itself has made.
    pub fn throwaway(mut self, throwaway: bool) -> Self {
        self.site.throwaway = throwaway;
        self
    }

    /// What an audit types into the fields with this label, such as a coupon's code. `${NAME}` stands for an environment variable.
    pub fn value(mut self, label: impl Into<String>, text: impl Into<String>) -> Self {
        self.journeys.values.push((label.into(), text.into()));
        self
    }

    /// Adds a word or a phrase to those that safe mode leaves alone.
    pub fn unsafe_word(mut self, word: impl Into<String>) -> Self {
        self.site.unsafe_words.push(word.into());
        self
    }

    /// Lets this handle stop the job.
    pub fn cancel_with(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Calls `listener` as the job goes on. It must return quickly.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }

    /// These options in place of a builder's, with the journeys that the builder has been given.
    #[doc(hidden)]
    pub fn replacing(mut self, earlier: Self) -> Self {
        let own = std::mem::replace(&mut self.journeys.named, earlier.journeys.named);
        self.journeys.named.retain(|journey| !own.contains(journey));
        self.journeys.named.extend(own);
        self
    }

    /// A job's result with the secrets of its steps hidden.
    #[doc(hidden)]
    pub fn without_secrets<T: Serialize + DeserializeOwned>(&self, result: T) -> Result<T, Error> {
        self.secrets.hide_in(result).map_err(|_| {
            Error::Job("a value of the steps cannot be kept out of the report; write what is no secret as it is".into())
        })
    }

    /// A job's error with the secrets of its steps hidden.
    #[doc(hidden)]
    pub fn redacted(&self, error: Error) -> Error {
        match error {
            Error::Input(text) => Error::Input(self.secrets.hide_in_text(&text)),
            Error::Job(text) => Error::Job(self.secrets.hide_in_text(&text)),
            error => error,
        }
    }

    #[doc(hidden)]
    pub fn tell(&self, mut progress: Progress) {
        let Some(listener) = &self.progress else { return };
        let (Progress::Step { page: text, .. } | Progress::PageDone { page: text, .. } | Progress::Warning(text)) =
            &mut progress;
        *text = self.secrets.hide_in_text(text);
        listener(progress);
    }

    #[doc(hidden)]
    pub fn step(&self, page: &url::Url, step: &str) {
        self.tell(Progress::Step { page: page.to_string(), step: step.into() });
    }

    #[doc(hidden)]
    pub fn parallel_pages(&self) -> usize {
        let wanted = self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(2, usize::from).min(4));
        wanted.min(*OPEN_FILES / FILES_OF_A_PAGE).max(1)
    }
}
