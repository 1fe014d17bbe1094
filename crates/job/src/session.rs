//! What every job starts with: its targets made reachable, and an engine to open them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sitegauge_core::safety::HeldRequest;
use sitegauge_core::text::Setting;
use sitegauge_core::usage::Usage;
use sitegauge_core::{Engine, shortage};
use sitegauge_driver::login::SignIn;
use sitegauge_driver::{Budget, Heartbeat, Visit};
use sitegauge_engine_cdp::{CdpEngine, Launch};
use sitegauge_engine_http::HttpEngine;
use sitegauge_explore::Seats;
use sitegauge_site::crawl::{Crawl, Leads, Signpost, Walked};
use sitegauge_site::{Entry, Servers, Site};
use url::Url;

use crate::options::OPEN_FILES;
use crate::{EngineChoice, Error, Options, Progress};

/// The watchdog stops a run that has got nowhere for this long.
const STALL: Duration = Duration::from_secs(55);

/// Whether a job can make do with markup.
#[derive(Clone, Copy, PartialEq)]
pub enum Requires {
    Browser,
    Markup,
}

/// A job's engine and targets. Dropping it ends the browser and the servers that it started.
pub struct Session {
    pub options: Options,
    pub engine: Arc<dyn Engine>,
    /// One for each target, in the order given.
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    /// No browser started, so the HTTP engine stands in for it.
    pub has_fallen_back: bool,
    pub heartbeat: Heartbeat,
    /// For the pages on which controls are tried.
    pub seats: Seats,
    /// The login's session for each origin.
    pub sign_ins: HashMap<url::Origin, Arc<SignIn>>,
    /// Where pages note what they use, unless their job gives them a place of their own.
    pub usage: Option<Arc<Usage>>,
    /// Changes if this process runs out of files or memory.
    shortage: tokio::sync::watch::Receiver<()>,
    _servers: Servers,
}

impl Session {
    /// Reaches the targets, starts the engine and signs in.
    pub async fn start(options: &Options, targets: &[String], requires: Requires) -> Result<Self, Error> {
        let mut session = Self::start_signed_out(options, targets, requires).await?;
        let Err(cause) = session.sign_in().await else { return Ok(session) };
        session.close().await;
        Err(if options.cancel.is_cancelled() { Error::Cancelled } else { Error::Job(cause) })
    }

    /// For a job that reports a failed [`Session::sign_in`] itself.
    pub async fn start_signed_out(options: &Options, targets: &[String], requires: Requires) -> Result<Self, Error> {
        LazyLock::force(&OPEN_FILES);
        let shortage = shortage::watch();
        let mut prepared = options.clone();
        prepared.journeys = options.journeys.prepared(&options.secrets).map_err(|error| options.redacted(error))?;
        prepared.site.signs_in = options.journeys.login.is_some();
        prepared.site.first_pages = prepared.journeys.first_pages();
        let options = &prepared;
        if let Some(out) = &options.out {
            std::fs::create_dir_all(out)
                .and_then(|()| tempfile::tempfile_in(out))
                .map_err(Error::file("write to", out))?;
        }
        if let Some(root) = &options.site.root {
            root.read_dir().map_err(Error::file("read the source folder", root))?;
        }
        let starting = async {
            let (entries, servers) = sitegauge_site::reach(&options.site, targets).await?;
            entries.iter().for_each(|entry| options.secrets.spare(&entry.url));
            let (engine, warning) = start_engine(options, requires).await?;
            let has_fallen_back = warning.is_some();
            let left_out = entries.iter().flat_map(|entry| entry.site.warnings.iter().cloned());
            let mut warnings: Vec<_> = warning.into_iter().chain(left_out).collect();
            warnings.dedup();
            warnings.iter().for_each(|warning| options.tell(Progress::Warning(warning.clone())));
            let heartbeat = Heartbeat::default();
            let sign_ins = HashMap::new();
            Ok(Self {
                options: options.clone(),
                engine,
                entries,
                warnings,
                has_fallen_back,
                seats: Seats::new(options.parallel_pages()),
                heartbeat,
                sign_ins,
                usage: None,
                shortage,
                _servers: servers,
            })
        };
        tokio::select! {
            session = starting => session,
            () = options.cancel.cancelled() => Err(Error::Cancelled),
        }
    }

    /// What probes need to open `url`, under the traffic policy and the credentials of `site`.
    pub fn visit(&self, site: &Site, url: &Url) -> Visit {
        let mut request = site.request.clone();
        request.url = url.clone();
        request.loss = Arc::default();
        request.usage = self.usage.clone();
        request.secrets = self.options.secrets.clone();
        request.wait_for = self.options.wait_for.clone();
        Visit {
            engine: self.engine.clone(),
            request,
            way: None,
            sign_in: self.sign_ins.get(&site.request.url.origin()).cloned(),
            safe_mode: site.safe_mode.clone(),
            allowed: self.options.allowed.as_slice().into(),
            values: self.options.journeys.values.as_slice().into(),
            budget: Budget::new(false),
            heartbeat: self.heartbeat.clone(),
        }
    }

    /// Resolves with the reason once the run is cancelled, has stalled, or lacks what it needs to measure truly.
    pub async fn stopped(&self) -> String {
        let limit = STALL.max(self.options.site.timeout.unwrap_or_default() * 2);
        let stalled = async {
            while self.heartbeat.last().elapsed() < limit {
                tokio::time::sleep_until(self.heartbeat.last() + limit).await;
            }
        };
        let mut notice = self.shortage.clone();
        tokio::select! {
            _ = notice.changed() => format!("{}; raise `ulimit -n`, or lower {}", shortage::REASON, Setting("jobs")),
            () = self.options.cancel.cancelled() => "the run was cancelled".into(),
            () = stalled => format!("the run was stopped after {} s without progress", limit.as_secs()),
        }
    }

    /// Runs `work` on each target, and in a crawl on each page found, several at once. `done` gets the results in
    /// an order that does not depend on timing.
    ///
    /// `work` must end soon after [`Session::stopped`] resolves; no further page is begun then.
    pub async fn walk<T, F>(&self, work: impl Fn(Entry) -> F, done: impl FnMut(T)) -> Walked
    where
        F: Future<Output = (T, Leads)> + Send,
    {
        let posting = |entry, signpost: Signpost| {
            let work = work(entry);
            async {
                let (result, leads) = Box::pin(work).await;
                signpost.post(leads);
                result
            }
        };
        self.walk_from(&self.entries, posting, done).await
    }

    /// [`Session::walk`] over some of the targets, for work that may know a page's leads before it ends.
    pub async fn walk_from<T, F>(
        &self,
        entries: &[Entry],
        work: impl Fn(Entry, Signpost) -> F,
        mut done: impl FnMut(T),
    ) -> Walked
    where
        F: Future<Output = T> + Send,
    {
        let options = &self.options;
        let crawl = Crawl {
            follows_links: options.crawl,
            max_pages: options.max_pages,
            at_once: options.parallel_pages(),
            heartbeat: &self.heartbeat,
        };
        let tell = |result, page: &Url, finished, total| {
            options.tell(Progress::PageDone { page: page.to_string(), done: finished, total });
            done(result);
        };
        crawl.walk(entries, self.stopped(), work, tell).await
    }

    /// What safe mode has held so far, on all targets.
    pub fn held(&self) -> Vec<HeldRequest> {
        self.listed(|site| site.request.safety.ledger.held())
    }

    /// The writes that have been sent.
    pub fn written(&self) -> Vec<HeldRequest> {
        self.listed(|site| site.request.safety.ledger.written())
    }

    fn listed(&self, of: impl Fn(&Site) -> Vec<HeldRequest>) -> Vec<HeldRequest> {
        let mut seen = HashSet::new();
        let sites = self.entries.iter().map(|entry| &entry.site).filter(|site| seen.insert(Arc::as_ptr(site)));
        let mut listed = Vec::new();
        sites.flat_map(|site| of(site)).for_each(|request| request.add_to(&mut listed));
        listed
    }

    /// Ends the browser, unless the user owns it.
    pub async fn close(self) {
        if !matches!(self.options.engine, EngineChoice::Custom(_)) {
            self.engine.close().await;
        }
    }
}

async fn start_engine(options: &Options, requires: Requires) -> Result<(Arc<dyn Engine>, Option<String>), Error> {
    let from_environment = || {
        ["SITEGAUGE_BROWSER", "CHROME"]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    };
    let engine: Arc<dyn Engine> = match &options.engine {
        EngineChoice::Custom(engine) => engine.clone(),
        EngineChoice::Http => Arc::new(HttpEngine::new()),
        choice => {
            let browser = options.browser.clone().or_else(from_environment);
            let launch = Launch { browser, lacks_mouse: options.lacks_mouse, no_sandbox: options.no_sandbox };
            if launch.is_remote() && (options.site.proxy.is_some() || !options.site.ca_certs.is_empty()) {
                let (proxy, ca_cert) = (Setting("proxy"), Setting("ca-cert"));
                return Err(Error::Input(format!("{proxy} and {ca_cert} need a browser that sitegauge starts itself")));
            }
            match CdpEngine::start(launch).await {
                Ok(engine) => Arc::new(engine),
                Err(cause) if matches!(choice, EngineChoice::Auto) && requires == Requires::Markup => {
                    let warning =
                        format!("using the HTTP engine, which skips every check that needs a browser: {cause}");
                    return Ok((Arc::new(HttpEngine::new()), Some(warning)));
                }
                Err(cause) => return Err(Error::Browser(cause.to_string())),
            }
        }
    };
    if requires == Requires::Browser && !engine.capabilities().renders {
        return Err(Error::Browser(format!("this job needs a browser, which the {} engine is not", engine.name())));
    }
    Ok((engine, None))
}
