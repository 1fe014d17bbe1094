//! Gives each target an address, and each origin its traffic rules and credentials.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sitegauge_core::engine::PageRequest;
use sitegauge_core::policy::{Policy, Resolver, Rules, SystemResolver};
use sitegauge_core::safety::{SafeMode, Safety};
use sitegauge_core::site;
use sitegauge_core::text::Setting;
use sitegauge_engine_http::{Ask, Fetcher};
use sitegauge_source::Tree;
use url::Url;

use crate::dev_server::DevServer;
use crate::folder_server::FolderServer;
use crate::target::Target;
use crate::{Error, credentials, network};

const LINK_TIMEOUT: Duration = Duration::from_secs(15);

/// How sites are reached. `sitegauge::Options` documents each field.
#[derive(Clone, Default)]
pub struct Settings {
    pub dark: bool,
    pub offline: bool,
    pub public_only: bool,
    pub insecure: bool,
    pub ca_certs: Vec<PathBuf>,
    pub proxy: Option<String>,
    pub resolver: Option<Arc<dyn Resolver>>,
    pub headers: Vec<(String, String)>,
    pub cookies: Vec<(String, String)>,
    pub storage_state: Option<PathBuf>,
    /// A login will add its session to the credentials.
    pub signs_in: bool,
    /// Where the login and the journeys start, as written. The user has named these pages like targets.
    pub first_pages: Vec<String>,
    pub root: Option<PathBuf>,
    pub start: Option<(String, PathBuf)>,
    pub timeout: Option<Duration>,
    pub unsafe_words: Vec<String>,
    pub allowed_requests: Vec<String>,
    pub allow_writes: bool,
    pub throwaway: bool,
}

/// One target.
#[derive(Clone)]
pub struct Entry {
    /// As the user entered it, without a password.
    pub entered: String,
    pub url: Url,
    pub site: Arc<Site>,
}

/// What the pages of one origin share.
pub struct Site {
    /// The site's source folder.
    pub root: Option<PathBuf>,
    /// sitegauge serves it from a folder.
    pub is_folder: bool,
    /// The files under it.
    pub tree: Option<Arc<Tree>>,
    pub fetcher: Fetcher,
    pub safe_mode: Arc<SafeMode>,
    /// How its pages are opened, but for their address.
    pub request: PageRequest,
    /// What the user gave for it that cannot be used.
    pub warnings: Vec<String>,
}

/// Servers that were started for a job. They stop when this is dropped.
#[derive(Default)]
pub struct Servers {
    folders: HashMap<PathBuf, FolderServer>,
    dev: Option<DevServer>,
}

/// Gives each target an address, starting the servers that this takes.
pub async fn reach(settings: &Settings, targets: &[String]) -> Result<(Vec<Entry>, Servers), Error> {
    let mut servers = Servers::default();
    let mut located: Vec<(String, Url, Option<PathBuf>)> = Vec::new();
    if let Some((command, folder)) = &settings.start {
        let server = servers.dev.insert(DevServer::start(command, folder).await?);
        located.extend(targets.is_empty().then(|| (server.url.to_string(), server.url.clone(), Some(folder.clone()))));
    } else if targets.is_empty() {
        return Err(Error::Input("no target was given; name a URL, a host, a file or a folder".into()));
    }
    for entered in targets {
        let on_dev_server = servers.dev.as_ref().filter(|_| entered.starts_with('/') && !Path::new(entered).is_file());
        let (url, folder) = match on_dev_server.and_then(|server| server.url.join(entered.trim_start_matches('/')).ok())
        {
            Some(url) => (url, settings.start.as_ref().map(|start| start.1.clone())),
            None => locate(entered, settings, &mut servers).await?,
        };
        located.push((entered.trim().into(), url, folder));
    }
    let mut rules = Rules {
        offline: settings.offline,
        public_only: settings.public_only,
        insecure: settings.insecure,
        authorities: network::authorities(&settings.ca_certs)?,
        proxy: settings.proxy.as_deref().map(|text| network::proxy(text, settings.public_only)).transpose()?,
        targets: Vec::new(),
    };
    rules.targets = located.iter().map(|target| target.1.clone()).collect();
    let mut sites: HashMap<String, Arc<Site>> = HashMap::new();
    let mut entries = Vec::new();
    for (entered, mut url, folder) in located {
        let (has_password, key) = (!url.username().is_empty(), url[..url::Position::BeforePath].to_owned());
        let site = match sites.get(&key) {
            Some(site) => site.clone(),
            None => Arc::new(Site::new(settings, &rules, &servers, &url, folder).await?),
        };
        sites.insert(key, site.clone());
        let _ = (url.set_username(""), url.set_password(None));
        entries.push(Entry { entered: if has_password { url.to_string() } else { entered }, url, site });
    }
    Ok((entries, servers))
}

/// A target's address, and the folder that is served for it.
async fn locate(entered: &str, settings: &Settings, servers: &mut Servers) -> Result<(Url, Option<PathBuf>), Error> {
    let path = match Target::parse(entered) {
        Ok(Target::Web(url)) => return Ok((url, None)),
        // Said alike whether or not the path exists, so that a stranger learns nothing about this machine.
        _ if settings.public_only => {
            return Err(Error::Input(format!(
                "'{}' is not a public address, and {} allows no other",
                entered.escape_debug(),
                Setting("public-only")
            )));
        }
        Ok(Target::Local(path)) => path,
        Err(cause) => return Err(Error::Input(cause)),
    };
    if path.is_dir() && !path.join("index.html").is_file() {
        return Err(Error::Input(format!("{} has no index.html; name one of its pages instead", path.display())));
    }
    // A page inside the source root is served from there, so that its root-relative addresses work.
    let root = settings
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
    async fn new(
        settings: &Settings,
        rules: &Rules,
        servers: &Servers,
        url: &Url,
        folder: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let mut url = url.clone();
        let (mut credentials, warnings) = credentials::credentials(settings, &mut url, &rules.targets)?;
        let resolver = settings.resolver.clone().unwrap_or_else(|| Arc::new(SystemResolver));
        let policy = Policy::for_target(&url, rules, resolver).await;
        let policy = policy.map_err(|refusal| {
            Error::Input(format!("{refusal}, and {} allows only public ones", Setting("public-only")))
        })?;
        // The driver's proxy signs a plain WebSocket's handshake. An encrypted one only the browser can sign.
        if url.scheme() == "https" && credentials.basic_login().is_some() {
            let stranger = Fetcher::new(policy.clone(), Arc::default(), LINK_TIMEOUT);
            credentials.is_challenged = stranger.fetch(&url, Ask::Head, &[]).await.load.status == Some(401);
        }
        let credentials = Arc::new(credentials);
        let safe_mode = SafeMode::new(&settings.unsafe_words, settings.signs_in || !credentials.is_empty());
        let safe_mode = Arc::new(safe_mode.buying(settings.throwaway));
        let mut safety = safety(settings, rules, &url, &safe_mode)?;
        let server = servers.folders.values().find(|server| server.url.origin() == url.origin());
        if let Some(server) = server {
            safety.ledger.has_router = server.has_router.clone();
        }
        let safety = Arc::new(safety);
        let mut request = PageRequest::new(url, policy.clone());
        request.safety = safety.clone();
        request.credentials = credentials.clone();
        request.dark = settings.dark;
        request.timeout = settings.timeout.unwrap_or(request.timeout);
        let fetcher = Fetcher::new(policy, credentials, settings.timeout.unwrap_or(LINK_TIMEOUT)).under(safety);
        let root = settings.root.clone().or(folder);
        let tree = root.as_deref().map(Tree::new).map(Arc::new);
        Ok(Self { root, is_folder: server.is_some(), tree, fetcher, safe_mode, request, warnings })
    }
}

fn safety(settings: &Settings, rules: &Rules, target: &Url, words: &Arc<SafeMode>) -> Result<Safety, Error> {
    let may_write = settings.allow_writes || settings.throwaway;
    if may_write && !site::is_loopback(target) {
        let setting = Setting(if settings.throwaway { "throwaway" } else { "allow-writes" });
        let host = target.host_str().unwrap_or_default();
        return Err(Error::Input(format!("{setting} is for a throwaway server on loopback, which {host} is not")));
    }
    let reads = settings.allowed_requests.iter().map(|text| text.parse().map_err(Error::Input));
    let first_pages = settings.first_pages.iter().filter_map(|page| target.join(page).ok());
    Ok(Safety {
        words: words.clone(),
        reads: reads.collect::<Result<_, _>>()?,
        writable: may_write.then(|| target.origin()),
        is_throwaway: settings.throwaway,
        named: Some(rules.targets.iter().cloned().chain(first_pages).collect()),
        ledger: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_are_allowed_on_loopback_alone() {
        let settings = Settings { allow_writes: true, ..Settings::default() };
        let is_taken =
            |target: &str| safety(&settings, &Rules::default(), &target.parse().unwrap(), &Arc::default()).is_ok();
        assert!(is_taken("http://localhost:3000") && is_taken("http://[::1]"));
        assert!(
            !is_taken("https://example.com")
                && !is_taken("http://192.168.1.5")
                && !is_taken("http://localhost.example.com")
        );
    }
}
