//! The file in the output folder that holds the last complete run of each site.

use std::path::Path;

use regex::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use sitegauge_core::report::{Report, stable_hash};
use sitegauge_core::safety::HeldRequest;
use sitegauge_core::secrets::Secrets;
use sitegauge_core::site::is_loopback;
use sitegauge_job::Error;
use sitegauge_job::session::Session;
use url::Position;

use super::{Kept, Since};
use crate::Audit;
use crate::selection::Plan;

const NAME: &str = "last-run.json";
const SCHEMA: u32 = 1;
/// One folder may serve several sites, or one site with several settings.
const MOST_RUNS: usize = 4;

#[derive(Default, Serialize, Deserialize)]
struct File {
    schema: u32,
    /// The latest first.
    runs: Vec<Stored>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    identity: Identity,
    id: String,
    held: Vec<HeldRequest>,
    /// Each page as JSON. Only the release that wrote them reads them.
    pages: Vec<String>,
}

/// What two runs must share for one to stand in for the other.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Identity {
    /// The targets, without the host of those on this machine, whose port may change.
    site: Vec<String>,
    /// A digest of the settings and of sitegauge's version.
    settings: String,
    /// The host and port of each target.
    hosts: Vec<String>,
}

pub(super) struct Run {
    pub id: String,
    pub held: Vec<HeldRequest>,
    pub pages: Vec<Kept>,
}

impl Identity {
    pub fn of(audit: &Audit, plan: &Plan, session: &Session) -> Self {
        let options = &audit.options;
        let site = &options.site;
        let names = |pairs: &[(String, String)]| pairs.iter().map(|pair| pair.0.clone()).collect::<Vec<_>>();
        // Builds between two releases have one version.
        let build = std::env::current_exe().and_then(std::fs::metadata).map(|file| file.len()).ok();
        let tool = (env!("CARGO_PKG_VERSION"), build, session.engine.name(), plan.ids());
        let depth = (audit.level, audit.deep, audit.explores(), audit.submit_forms, audit.shard, options.crawl);
        let looks = (audit.viewports(), site.dark, audit.takes_screenshots(plan), site.root.is_some());
        let traffic = (site.offline, site.public_only, site.insecure, site.timeout, &site.allowed_requests);
        let words = (&options.allowed, &site.unsafe_words, &options.wait_for, &options.journeys.values);
        let visitor = (
            names(&site.headers),
            names(&site.cookies),
            site.storage_state.is_some(),
            options.journeys.login.is_some(),
        );
        let settings = stable_hash(&[&format!("{:?}", (tool, depth, looks, traffic, words, visitor))]);
        let urls = session.entries.iter().map(|entry| &entry.url);
        let start = |url| if is_loopback(url) { Position::BeforePath } else { Position::BeforeHost };
        Self {
            site: urls.clone().map(|url| url[start(url)..].into()).collect(),
            settings: format!("{settings:016x}"),
            hosts: urls.map(|url| url.authority().into()).collect(),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.site == other.site && self.settings == other.settings
    }
}

/// The run to compare with, or why there is none.
pub(super) fn find(since: &Since, out: Option<&Path>, identity: &Identity) -> Result<Result<Run, String>, Error> {
    let path = match (since, out) {
        (Since::File(path), _) if path.is_dir() => path.join(NAME),
        (Since::File(path), _) => path.clone(),
        (Since::LastRun, Some(out)) => out.join(NAME),
        (Since::LastRun, None) => return Ok(Err("there is no output folder with an earlier run".into())),
    };
    // A pipeline's first run has no artifact yet.
    if !path.exists() {
        return Ok(Err(format!("{} is not there yet", path.display())));
    }
    let file = match (read(&path), since) {
        (Ok(file), _) => file,
        (Err(_), Since::LastRun) => File::default(),
        // A report stands for the file that its run left beside it, or in the output folder.
        (Err(_), _)
            if sitegauge_job::read_text(&path).is_ok_and(|text| serde_json::from_str::<Report>(&text).is_ok()) =>
        {
            let folders = path.parent().into_iter().chain(out);
            folders.filter_map(|folder| read(&folder.join(NAME)).ok()).next().unwrap_or_default()
        }
        (Err(cause), _) => {
            return Err(Error::Input(format!(
                "{}: {cause}; give the {NAME} of an earlier run's output folder",
                path.display()
            )));
        }
    };
    let has_site = file.runs.iter().any(|run| run.identity.site == identity.site);
    Ok(match file.runs.into_iter().find(|run| run.identity.is_like(identity)) {
        Some(stored) => Ok(stored.moved_to(&identity.hosts)),
        None if has_site => Err("the settings or the version of sitegauge have changed".into()),
        None => Err(format!("no {NAME} with a complete run of this site was found")),
    })
}

fn read(path: &Path) -> Result<File, String> {
    let text = sitegauge_job::read_text(path).map_err(|error| error.to_string())?;
    serde_json::from_str(&text).map_err(|error| format!("it holds no run ({error})"))
}

impl Stored {
    /// The run as it would have been with its targets on these hosts.
    fn moved_to(self, hosts: &[String]) -> Run {
        let mut moves: Vec<_> = self.identity.hosts.iter().zip(hosts).filter(|(old, new)| old != new).collect();
        moves.dedup();
        let pattern = |old: &str| Regex::new(&format!(r"{}(?-u:\b)", regex::escape(old))).ok();
        let moves: Vec<_> = moves.into_iter().filter_map(|(old, new)| Some((pattern(old)?, new))).collect();
        let moved =
            |json: String| moves.iter().fold(json, |json, (old, new)| old.replace_all(&json, NoExpand(new)).into());
        let pages = self.pages.into_iter().filter_map(|json| serde_json::from_str(&moved(json)).ok());
        Run { id: self.id, held: self.held, pages: pages.collect() }
    }
}

pub(super) fn save(
    out: &Path,
    identity: &Identity,
    report: &Report,
    pages: Vec<String>,
    secrets: &Secrets,
) -> std::io::Result<()> {
    let path = out.join(NAME);
    let mut runs = read(&path).unwrap_or_default().runs;
    runs.retain(|run| !run.identity.is_like(identity));
    runs.truncate(MOST_RUNS - 1);
    let hidden = |json: String| Ok(secrets.hide_in(serde_json::from_str::<serde_json::Value>(&json)?)?.to_string());
    let pages = pages.into_iter().map(hidden).collect::<serde_json::Result<_>>()?;
    let (identity, held) = secrets.hide_in((identity.clone(), report.held.clone()))?;
    runs.insert(0, Stored { identity, id: report.run.id.clone(), held, pages });
    sitegauge_site::write_whole(&path, &serde_json::to_vec(&File { schema: SCHEMA, runs })?)
}
