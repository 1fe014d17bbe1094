//! What every job starts with: its targets made reachable, and an engine to open them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::Engine;
use sitegauge_core::engine::PageRequest;
use sitegauge_core::policy::{Policy, Rules};
use sitegauge_core::safety::SafeMode;
use sitegauge_engine_cdp::CdpEngine;
use sitegauge_engine_http::{Fetcher, HttpEngine, SystemResolver};
use sitegauge_probes::{Budget, Pulse, Visit};
use url::Url;

use crate::dev_server::DevServer;
use crate::folder_server::FolderServer;
use crate::target::Target;
use crate::{EngineChoice, Error, Options, Progress, login};

const LINK_TIMEOUT: Duration = Duration::from_secs(15);

/// Whether a job can make do with markup.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Requires {
    Browser,
    Markup,
}

/// A job's engine and targets. Dropping it ends the browser and the servers that it started.
pub(crate) struct Session {
    pub options: Options,
    pub engine: Arc<dyn Engine>,
    /// One for each target, in the order given.
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    pub pulse: Pulse,
    _servers: Servers,
}

/// One target.
#[derive(Clone)]
pub(crate) struct Entry {
    /// As the user entered it, without a password.
    pub entered: String,
    pub url: Url,
    pub site: Arc<Site>,
}

/// What the pages of one origin share.
pub(crate) struct Site {
    /// The site's source folder.
    pub root: Option<PathBuf>,
    pub fetcher: Fetcher,
    pub safe_mode: Arc<SafeMode>,
    request: PageRequest,
}

#[derive(Default)]
struct Servers {
    folders: HashMap<PathBuf, FolderServer>,
    dev: Option<DevServer>,
}

impl Session {
    pub async fn start(options: &Options, targets: &[String], requires: Requires) -> Result<Self, Error> {
        if let Some(out) = &options.out {
            std::fs::create_dir_all(out)
                .and_then(|()| tempfile::tempfile_in(out))
                .map_err(Error::file("write to", out))?;
        }
        if let Some(root) = &options.root {
            root.read_dir().map_err(Error::file("read the source folder", root))?;
        }
        let starting = async {
            let (entries, servers) = reach(options, targets).await?;
            let (engine, warning) = start_engine(options, requires).await?;
            warning.iter().for_each(|warning| options.tell(Progress::Warning(warning.clone())));
            let (warnings, pulse) = (warning.into_iter().collect(), Pulse::default());
            Ok(Self { options: options.clone(), engine, entries, warnings, pulse, _servers: servers })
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
        Visit {
            engine: self.engine.clone(),
            request,
            safe_mode: site.safe_mode.clone(),
            allowed: self.options.allowed.as_slice().into(),
            budget: Budget::new(false),
            pulse: self.pulse.clone(),
        }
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
        choice => match CdpEngine::launch(options.browser.clone().or_else(from_environment).as_deref()).await {
            Ok(engine) => Arc::new(engine),
            Err(cause) if matches!(choice, EngineChoice::Auto) && requires == Requires::Markup => {
                let warning = format!("using the HTTP engine, which skips every check that needs a browser: {cause}");
                return Ok((Arc::new(HttpEngine::new()), Some(warning)));
            }
            Err(cause) => return Err(Error::Browser(cause.to_string())),
        },
    };
    if requires == Requires::Browser && !engine.capabilities().renders {
        return Err(Error::Browser(format!("this job needs a browser, which the {} engine is not", engine.name())));
    }
    Ok((engine, None))
}

/// Gives each target an address, starting the servers that this takes.
async fn reach(options: &Options, targets: &[String]) -> Result<(Vec<Entry>, Servers), Error> {
    let mut servers = Servers::default();
    let mut located: Vec<(String, Url, Option<PathBuf>)> = Vec::new();
    if let Some((command, folder)) = &options.start {
        let server = servers.dev.insert(DevServer::start(command, folder).await?);
        located.extend(targets.is_empty().then(|| (server.url.to_string(), server.url.clone(), Some(folder.clone()))));
    } else if targets.is_empty() {
        return Err(Error::Input("no target was given; name a URL, a host, a file or a folder".into()));
    }
    for entered in targets {
        let on_dev_server = servers.dev.as_ref().filter(|_| entered.starts_with('/') && !Path::new(entered).is_file());
        let (url, folder) = match on_dev_server.and_then(|server| server.url.join(entered.trim_start_matches('/')).ok())
        {
            Some(url) => (url, options.start.as_ref().map(|start| start.1.clone())),
            None => locate(entered, options, &mut servers).await?,
        };
        located.push((entered.trim().into(), url, folder));
    }
    let mut rules = Rules {
        offline: options.offline,
        public_only: options.public_only,
        insecure: options.insecure,
        targets: Vec::new(),
    };
    rules.targets = located.iter().map(|target| target.1.clone()).collect();
    let mut sites: HashMap<String, Arc<Site>> = HashMap::new();
    let mut entries = Vec::new();
    for (entered, mut url, folder) in located {
        let (has_password, key) = (!url.username().is_empty(), url[..url::Position::BeforePath].to_owned());
        let site = match sites.get(&key) {
            Some(site) => site.clone(),
            None => Arc::new(Site::new(options, &rules, &url, folder).await?),
        };
        sites.insert(key, site.clone());
        let _ = (url.set_username(""), url.set_password(None));
        entries.push(Entry { entered: if has_password { url.to_string() } else { entered }, url, site });
    }
    Ok((entries, servers))
}

/// A target's address, and the folder that is served for it.
async fn locate(entered: &str, options: &Options, servers: &mut Servers) -> Result<(Url, Option<PathBuf>), Error> {
    let path = match Target::parse(entered) {
        Ok(Target::Web(url)) => return Ok((url, None)),
        // Said alike whether or not the path exists, so that a stranger learns nothing about this machine.
        _ if options.public_only => {
            return Err(Error::Input(format!(
                "'{}' is not a public address, and --public-only allows no other",
                entered.escape_debug()
            )));
        }
        Ok(Target::Local(path)) => path,
        Err(error) => return Err(error),
    };
    if path.is_dir() && !path.join("index.html").is_file() {
        return Err(Error::Input(format!("{} has no index.html; name one of its pages instead", path.display())));
    }
    // A page inside the source root is served from there, so that its root-relative addresses work.
    let root = options
        .root
        .as_ref()
        .and_then(|root| root.canonicalize().ok())
        .filter(|root| path.is_file() && path.starts_with(root));
    let folder = root.unwrap_or_else(|| path.parent().filter(|_| path.is_file()).unwrap_or(&path).to_owned());
    if !servers.folders.contains_key(&folder) {
        servers
            .folders
            .insert(folder.clone(), FolderServer::start(&folder).await.map_err(Error::file("serve", &folder))?);
    }
    let mut url = servers.folders[&folder].url.clone();
    if let (Ok(mut segments), Ok(inside)) = (url.path_segments_mut(), path.strip_prefix(&folder)) {
        segments.extend(inside.iter().map(|part| part.to_string_lossy()));
    }
    Ok((url, Some(folder)))
}

impl Site {
    async fn new(options: &Options, rules: &Rules, url: &Url, folder: Option<PathBuf>) -> Result<Self, Error> {
        let mut url = url.clone();
        let credentials = Arc::new(login::credentials(options, &mut url, &rules.targets)?);
        let resolver = options.resolver.clone().unwrap_or_else(|| Arc::new(SystemResolver));
        let policy = Policy::for_target(&url, rules, resolver).await;
        let policy =
            policy.map_err(|refusal| Error::Input(format!("{refusal}, and --public-only allows only public ones")))?;
        let safe_mode = Arc::new(SafeMode::new(&options.unsafe_words, !credentials.is_empty()));
        let mut request = PageRequest::new(url, policy.clone());
        (request.credentials, request.dark) = (credentials.clone(), options.dark);
        request.timeout = options.timeout.unwrap_or(request.timeout);
        let fetcher =
            Fetcher::new(policy, credentials, options.timeout.unwrap_or(LINK_TIMEOUT)).avoiding(safe_mode.clone());
        Ok(Self { root: options.root.clone().or(folder), fetcher, safe_mode, request })
    }
}
